//! The referee's own cost on each transport.

use crate::bare;
use crate::measure::{Run, Yardstick, compare, referee, referee_command};
use crate::mock::{MockServer, mock, mock_command};
use std::cell::Cell;
use std::process::Command;

pub fn gomocup() {
    const GAMES: usize = 1000;
    let brain = shlex::split(&mock_command("gomocup stdio random")).expect("the quotes match");
    // The peer wants a command without spaces in its path.
    let folder = tempfile::tempdir().expect("a temporary folder");
    let copy = folder.path().join("brain");
    std::fs::copy(&brain[0], &copy).expect("the brain is copied");
    for (concurrency, target) in [(1, 1.6), (2, 1.5)] {
        let moves = Cell::new(0.0);
        let ours = || {
            let bot = mock("gomocup", "random");
            let run = referee(&format!(
                "--x {bot} --o {bot} --size 15x15 --games {GAMES} --swap --concurrency {concurrency}"
            ));
            moves.set(run.moves());
            run.moves_per_second()
        };
        // It does not count moves; the same brains make as many in as many games, to about 1%.
        let peer = || {
            let mut peer = Command::new(std::env::var_os("C_GOMOKU_CLI")?);
            peer.args(["-each", "tc=0/5", &format!("cmd={} gomocup stdio random", copy.display())]);
            peer.args(format!("-engine name=a -engine name=b -rule 0 -boardsize 15 -games {GAMES} -concurrency {concurrency}").split(' '));
            let run = Run::of(&mut peer);
            assert_eq!(run.stdout.matches("by five").count(), GAMES, "every game is played out");
            Some(moves.get() / run.seconds)
        };
        let yardsticks = [
            Yardstick {
                name: "c-gomoku-cli (set C_GOMOKU_CLI to its path)",
                target: Some(target),
                rate: &peer,
            },
            Yardstick {
                name: "a bare loop on the pipes",
                target: None,
                rate: &|| Some(bare::pipes(&brain, GAMES, concurrency)),
            },
        ];
        compare(&format!("15x15, {concurrency} at once"), &ours, &yardsticks);
    }
}

pub fn http() {
    const GAMES: usize = 8000;
    let bot = MockServer::start("http", "");
    let url = format!("{}/?board=%7CXOX%20%20%20%20%20%20%7C", bot.address);
    for concurrency in [1, 16] {
        let ours = || {
            referee(&format!(
                "--x {0} --o {0} --games {GAMES} --concurrency {concurrency}",
                bot.address
            ))
            .moves_per_second()
        };
        let wrk = || {
            let output = Command::new("wrk")
                .args(["-t1", &format!("-c{concurrency}"), "-d2s", &url])
                .output()
                .ok()?;
            String::from_utf8_lossy(&output.stdout)
                .split("Requests/sec:")
                .nth(1)?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        let yardsticks = [
            Yardstick {
                name: "a bare reqwest loop",
                target: Some(0.9),
                rate: &|| Some(bare::reqwest(&url, 5 * GAMES, concurrency)),
            },
            Yardstick { name: "wrk -t1", target: None, rate: &wrk },
        ];
        compare(&format!("3x3, {concurrency} at once"), &ours, &yardsticks);
    }
}

pub fn quiz() {
    const GAMES: usize = 2000;
    let bots = [(); 2].map(|()| MockServer::start("quiz", ""));
    let ours = || {
        referee(&format!("--x {} --o {} --games {GAMES}", bots[0].address, bots[1].address))
            .moves_per_second()
    };
    let addresses = [0, 1].map(|index| bots[index].address.trim_start_matches("quiz+tcp://"));
    let yardstick = Yardstick {
        name: "a bare loop",
        target: Some(0.6),
        rate: &|| Some(bare::quiz(addresses, GAMES)),
    };
    compare("3x3 over TCP", &ours, &[yardstick]);
}

pub fn codingame() {
    const GAMES: usize = 300;
    let (bot, command) = (mock("codingame", ""), mock_command("codingame stdio"));
    let command = shlex::split(&command).expect("the quotes match");
    let arguments =
        format!("--x a={bot} --o b={bot} --rules ultimate --games {GAMES} --seed 1 --timeout 5s");
    let trace = referee_command(&format!("{arguments} --trace")).output().expect("it runs").stderr;
    let mut games = vec![Vec::new(); GAMES];
    for line in String::from_utf8_lossy(&trace).lines() {
        if let Some((label, sent)) = line.split_once(" <- ") {
            let game: usize =
                label.split(' ').nth(1).and_then(|game| game.parse().ok()).expect("a game");
            games[game - 1].push(sent.trim_matches('"').replace(r"\n", "\n"));
        }
    }
    let yardstick = Yardstick {
        name: "a bare loop that starts the same processes and sends the same bytes",
        target: Some(0.8),
        rate: &|| Some(bare::process_for_each_game(&command, &games)),
    };
    compare(
        "Ultimate, a process for each game",
        &|| referee(&arguments).moves_per_second(),
        &[yardstick],
    );
}
