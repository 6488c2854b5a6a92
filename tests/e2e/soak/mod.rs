//! Long tournaments among honest and misbehaving bots of every kind, and a referee kept short.
//!
//! `SOAK_GAMES=100000 cargo test --release soak -- --nocapture` is the long form.

#[cfg(target_os = "linux")]
mod footprint;
#[cfg(target_os = "linux")]
mod rule_sets;
#[cfg(target_os = "linux")]
mod servers;

use crate::support::*;
use std::process::Command;

/// The place, the quirk, and the verdict that it must get every time.
const BROKEN: [(&str, &str, &str); 14] = [
    ("http+http", "taken from=1", "overwrite"),
    ("http+http", "endless-line", "oversized"),
    ("http+http", "half-close", "disconnected"),
    ("quiz+tcp", "garbage", "malformed"),
    ("quiz+tcp", "twice", "out-of-turn"),
    ("quiz+listen", "crash", "disconnected"),
    ("quiz+exec", "off-board", "out-of-range"),
    ("board+tcp", "endless-line", "oversized"),
    ("board+exec", "crash", "disconnected"),
    ("gomocup+exec", "grandchild-and-crash", "disconnected"),
    ("apl+tcp", "taken", "overwrite"),
    ("gomocup+exec", "messages", "timeout"),
    ("quiz+exec", "stuck", "timeout"),
    ("http+http", "trickle", "timeout"),
];

const HONEST: [(&str, &str); 10] = [
    ("http+http", ""),
    ("quiz+tcp", ""),
    ("quiz+listen", ""),
    ("quiz+exec", "quirk=flood from=22"),
    ("board+tcp", ""),
    ("board+exec", ""),
    ("gomocup+exec", ""),
    ("gomocup+exec", "quirk=no-restart"),
    ("apl+tcp", ""),
    ("apl+listen", ""),
];

/// The referee under a shell's `ulimit`.
fn limited(limit: &str, arguments: &str) -> Referee {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("ulimit {limit} && exec \"$0\" {arguments}"),
        env!("CARGO_BIN_EXE_referee"),
    ]);
    Referee(shell)
}

#[test]
#[cfg(target_os = "linux")]
fn every_misbehaviour_gets_its_verdict_and_nothing_grows() {
    let wanted = footprint::games_wanted();
    let folder = Folder::new();
    let honest = HONEST.iter().enumerate().map(|(index, (place, options))| {
        mock_entry(&format!("honest{index}"), place, &format!("{options} cells=36"))
    });
    let broken = BROKEN.iter().enumerate().map(|(index, (place, quirk, kind))| {
        let limit = if *kind == "timeout" { "timeout = '100ms'\n" } else { "" };
        mock_entry(&format!("broken{index}"), place, &format!("quirk={quirk} cells=36")) + limit
    });
    let builtin = "[[bot]]\nname = 'honest'\naddress = 'builtin:random'\n".to_string();
    let roster = folder.write("r.toml", honest.chain(broken).chain([builtin]).collect::<String>());
    let record = folder.path("games.jsonl");
    // 25 bots make 530 pairings, since three of them have one seat.
    let arguments = format!(
        "tournament --roster {roster} --games {} --size 6x6 --k 5 --seed 1 --concurrency 16 --timeout 1m \
        --retries 0 --wait 10s --withdraw-after 0 --workers 4 --record {record} --format json",
        wanted.div_ceil(530)
    );
    let (summary, [early, late]) =
        footprint::measure(limited("-d 64000", &arguments), &record, 25 * 16);

    assert!(summary["games"].as_u64().unwrap() >= wanted);
    let mut expected: Vec<String> = BROKEN
        .iter()
        .enumerate()
        .map(|(index, (.., kind))| format!("broken{index} {kind}"))
        .collect();
    expected.sort();
    assert_eq!(footprint::verdicts(&summary), expected, "{:#}", summary["faults"]);
    for index in 0..BROKEN.len() {
        assert_eq!(
            results(&summary, &format!("broken{index}"))[1..3],
            [0, 0],
            "no game is played out"
        );
    }
    assert!(
        late[0] < 2 * early[0] && late[1] < 2 * early[1] && late[2] < early[2] + 8000,
        "{early:?} grew to {late:?}"
    );
}

#[test]
fn short_of_descriptors_it_slows_down_or_stops_but_blames_nobody() {
    let (web, quiz) = (MockServer::start("http", ""), MockServer::start("quiz", ""));
    let mut codes = std::collections::BTreeSet::new();
    for limit in [5, 8, 10, 11, 12, 13, 14, 16, 18, 20, 24, 40, 100] {
        for bots in [
            format!("{} {}", web.address.replace("127.0.0.1", "localhost"), quiz.address),
            mock("quiz", "") + " " + &mock("board", ""),
        ] {
            let output = limited(
                &format!("-n {limit}"),
                &format!("tournament {bots} --games 30 --concurrency 50 --format json"),
            )
            .run();
            match output.code {
                Some(0) => assert_eq!(output.json()["games"], 60),
                _ => assert!(
                    output.code == Some(3) && output.stderr.contains("ulimit"),
                    "{limit}: {output:?}"
                ),
            }
            assert!(
                output.stdout.is_empty() || faults(&output.json()).is_empty(),
                "{limit}: {output:?}"
            );
            codes.insert(output.code);
        }
    }
    assert_eq!(codes, [Some(0), Some(3)].into());
}

#[test]
#[ignore = "needs unshare and ip, for a network of its own"]
fn short_of_ports_it_slows_down_and_blames_nobody() {
    let folder = Folder::new();
    let bot = |name: &str, scheme: &str, protocol: &str, port: u16| {
        let start = mock_command(&format!("{protocol} listen:{port} sleep=5"));
        format!(
            "[[bot]]\nname = '{name}'\naddress = '{scheme}://127.0.0.1:{port}'\nstart = '{start}'\n"
        )
    };
    let roster =
        folder.write("r.toml", bot("a", "tcp", "quiz", 7001) + &bot("b", "http", "http", 7002));
    // Four ports for sixteen games at once, and a limit far shorter than the wait for one.
    let script = format!(
        "ip link set lo up && echo 40000 40003 > /proc/sys/net/ipv4/ip_local_port_range && \
        exec \"$0\" --roster {roster} --x a --o b --games 20 --concurrency 16 --timeout 2s"
    );
    let mut isolated = Command::new("unshare");
    isolated.args([
        "-rn",
        "sh",
        "-c",
        &format!("{script} --format json"),
        env!("CARGO_BIN_EXE_referee"),
    ]);
    assert_eq!(results(&Referee(isolated).run().expect(0).json(), "a"), [20, 0, 0, 0]);
}
