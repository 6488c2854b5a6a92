//! Linux, made to lack what macOS lacks.

use crate::support::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// For this thread and the programs that it starts, no pipe tells how much it holds.
fn refuse_fionread() {
    let request = SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, 0x541B);
    let rules = [(libc::SYS_ioctl, vec![SeccompRule::new(vec![request.unwrap()]).unwrap()])];
    let refusal = SeccompAction::Errno(libc::ENOTTY as u32);
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, refusal, processor);
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
    assert!(rustix::io::ioctl_fionread(std::io::pipe().unwrap().1).is_err());
}

#[test]
fn a_piped_bots_start_up_is_not_charged_and_its_crash_is() {
    in_parallel(
        [("slow-start=3000", None), ("quirk=crash from=2", Some("m disconnected 1"))],
        |(options, fault)| {
            let bot = mock("board", options);
            refuse_fionread();
            let summary =
                referee(&format!("--x m={bot} --o builtin:first --timeout 2s --wait 1m")).json();
            assert_eq!(faults(&summary), Vec::from_iter(fault));
        },
    );
}
