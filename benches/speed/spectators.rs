//! What an audience on the live page costs a run.

use crate::measure::{ROUNDS, Run, median, referee, referee_command, verdict};
use crate::mock::MockServer;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

const SPECTATORS: usize = 100;
const NEVER_READING: usize = 10;

pub fn spectators() {
    const GAMES: usize = 3000;
    let bot = MockServer::start("http", "");
    let bots: String = (1..=4).map(|number| format!("bot-{number}={} ", bot.address)).collect();
    let run = |games: usize| format!("tournament {bots} --games {games} --concurrency 16");
    let round = |_| {
        let alone = referee(&run(GAMES)).moves_per_second();
        watched(&run(GAMES)).0.moves_per_second() / alone
    };
    let ratio = median((0..2 * ROUNDS + 1).map(round).collect());
    println!(
        "  {SPECTATORS} spectators, {NEVER_READING} of whom never read: {ratio:.2} x the rate \
         without --watch, and no forfeit{}",
        verdict(ratio > 0.9, "above 0.9")
    );
    let [(short, _), (long, updates)] = [GAMES, 10 * GAMES].map(|games| watched(&run(games)));
    println!(
        "  {:.0} s to {:.0} s, with {updates} updates read: {:.1} MB to {:.1} MB{}",
        short.seconds,
        long.seconds,
        short.megabytes,
        long.megabytes,
        verdict(long.megabytes < short.megabytes + 2.0, "flat")
    );
}

/// The run, timed up to its result, and how many updates its spectators read.
fn watched(arguments: &str) -> (Run, usize) {
    let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
    let address = free.expect("a port is free");
    let dial = move || {
        loop {
            match TcpStream::connect(address) {
                Ok(stream) => return stream,
                Err(_) => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    };
    let spectate = |index: usize| {
        std::thread::spawn(
            move || if index < NEVER_READING { flood(dial()) } else { follow(dial()) },
        )
    };
    let audience: Vec<_> = (0..SPECTATORS).map(spectate).collect();
    let mut command = referee_command(&format!("{arguments} --watch http://{address}"));
    let run = Run::of(command.stderr(Stdio::null()));
    let updates = audience.into_iter().map(|it| it.join().expect("a spectator ends")).sum();
    (Run { seconds: run.seconds_to_output, ..run }, updates)
}

/// Asks for the page over and over, and reads none of it.
fn flood(mut stream: TcpStream) -> usize {
    while stream.write_all(b"GET / HTTP/1.1\r\nHost: referee\r\n\r\n").is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    0
}

/// Asks for each update as the page does, until the referee has gone.
fn follow(stream: TcpStream) -> usize {
    let (mut stream, mut seen) = (BufReader::new(stream), String::new());
    let mut next_update = || {
        let request = format!("GET /state?seen={seen} HTTP/1.1\r\nHost: referee\r\n\r\n");
        stream.get_mut().write_all(request.as_bytes()).ok()?;
        let head: Vec<_> =
            (&mut stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
        let mut body = String::new();
        (&mut stream).take(length.parse().ok()?).read_to_string(&mut body).ok()?;
        seen = body.strip_prefix("{\"version\":")?.split(',').next()?.into();
        Some(())
    };
    std::iter::from_fn(&mut next_update).count()
}
