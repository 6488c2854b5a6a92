//! The caps on memory, processes and files, and ordinary work that stays within them.

use super::*;

/// The fault of a bot that does `attempt` and then waits.
fn fault_of(attempt: &str, memory: &str) -> String {
    let imports = "import ctypes, mmap, os, signal, socket, subprocess, tempfile, threading, time";
    let source = format!("{imports}\ndef move(board):\n  {attempt}\n  time.sleep(600)");
    let folder = class(&source, &format!("memory = '{memory}'"));
    unprivileged(&folder, "--x bot --o builtin:first --sandbox")["faults"][0].to_string()
}

#[test]
#[ignore = "needs Python"]
fn passing_a_cap_forfeits_and_names_it() {
    for (attempt, cap) in [
        ("[subprocess.Popen(['sleep', '600']) for _ in range(80)]", "64 processes"),
        (
            "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); tempfile.TemporaryFile().truncate(10**9)",
            "file of more than 100 MB",
        ),
    ] {
        let fault = fault_of(attempt, "1GB");
        assert!(fault.contains(cap), "{fault}");
    }
}

#[test]
#[ignore = "needs Python"]
fn the_cap_on_memory_holds_wherever_the_memory_is_kept() {
    let mut hoards = vec![
        "hoard = b'x' * 200_000_000",
        "threading.Thread(target=lambda: (time.sleep(1), b'x' * 200_000_000, time.sleep(600))).start(); \
            ctypes.CDLL(None).pthread_exit(0)",
        "os.fork(); os.fork(); hoard = b'x' * 40_000_000",
        "maps = [mmap.mmap(-1, 10**7) for _ in range(20)]; \
            [(it.write(b'x' * 10**7), it.madvise(mmap.MADV_DONTNEED)) for it in maps]",
        "pairs = [socket.socketpair() for _ in range(400)]; [it.send(b'x' * 150_000) for pair in pairs for it in pair]",
    ];
    if has_namespaces() {
        hoards.push("f = [tempfile.TemporaryFile() for _ in range(9)]; [it.write(b'x' * 10**7) for it in f]; hoard = b'x' * 20_000_000");
    }
    for hoard in hoards {
        let fault = fault_of(hoard, "100MB");
        assert!(fault.contains("more than 100.0 MB of memory"), "{hoard}: {fault}");
    }
    let fault = fault_of("os.memfd_create('hoard')", "100MB");
    assert!(fault.contains("PermissionError") && fault.contains("in the sandbox"), "{fault}");
}

#[test]
#[ignore = "needs Python"]
fn memory_that_is_shared_or_given_back_counts_once() {
    let attempt = "[mmap.mmap(-1, 10**7).close() for _ in range(30)]; hoard = b'x' * 40_000_000\n  \
        for _ in range(4): os.fork() or time.sleep(600)\n  \
        sum(range(10**7)); raise ValueError('still here')";
    let fault = fault_of(attempt, "100MB");
    assert!(fault.contains("ValueError: still here") && !fault.contains("sandbox"), "{fault}");
}

#[test]
#[ignore = "needs Python"]
fn multiprocessing_works_or_its_fault_names_the_sandbox() {
    let source = "import multiprocessing\ndef move(board, legal):\n  \
        with multiprocessing.get_context(METHOD).Pool(2) as pool: return pool.map(tuple, legal)[0]";
    for method in ["'fork'", "'forkserver'"] {
        let folder = class(&source.replace("METHOD", method), "");
        let summary = unprivileged(&folder, "--x bot --o script:3,4 --sandbox");
        match has_namespaces() {
            true => assert_eq!(results(&summary, "bot"), [1, 0, 0, 0], "{summary}"),
            false => assert!(summary["faults"].to_string().contains("in the sandbox"), "{summary}"),
        }
    }
}
