//! Loops that only exchange the bytes, judging nothing. Each returns moves a second.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

/// Runs `work`, which returns its moves, on `threads` threads.
fn rate(threads: usize, work: impl Fn() -> usize + Sync) -> f64 {
    let started = Instant::now();
    let moves: usize = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(&work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("the loop ends")).sum()
    });
    moves as f64 / started.elapsed().as_secs_f64()
}

fn ask(output: &mut impl Write, input: &mut impl BufRead, request: &[u8], end: u8) -> Vec<u8> {
    let mut reply = Vec::new();
    output
        .write_all(request)
        .and_then(|()| input.read_until(end, &mut reply))
        .expect("the bot answers");
    reply
}

fn start(command: &[String]) -> (ChildStdin, BufReader<ChildStdout>, Child) {
    let mut program = Command::new(&command[0]);
    program.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = program.spawn().expect("it starts");
    (child.stdin.take().expect("piped"), BufReader::new(child.stdout.take().expect("piped")), child)
}

/// Each game is the requests that its two bots get in turn.
pub fn process_for_each_game(command: &[String], games: &[Vec<String>]) -> f64 {
    rate(1, || {
        for requests in games {
            let mut bots = [(); 2].map(|()| start(command));
            for (ply, request) in requests.iter().enumerate() {
                let (output, input, _) = &mut bots[ply % 2];
                ask(output, input, request.as_bytes(), b'\n');
            }
            for mut child in bots.map(|(.., child)| child) {
                child.wait().expect("it ends");
            }
        }
        games.iter().map(Vec::len).sum()
    })
}

/// Passes moves between two brains, starting again after about as many as a random game has.
pub fn pipes(brain: &[String], games: usize, concurrency: usize) -> f64 {
    const PLIES: usize = 100;
    rate(concurrency, || {
        let mut brains = [(); 2].map(|()| start(brain));
        for _ in 0..games / concurrency {
            for (output, input, _) in &mut brains {
                ask(output, input, b"START 15\r\n", b'\n');
            }
            let mut request = b"BEGIN\r\n".to_vec();
            for ply in 0..PLIES {
                let (output, input, _) = &mut brains[ply % 2];
                request = [b"TURN ", &ask(output, input, &request, b'\n')[..]].concat();
            }
        }
        for (output, _, mut child) in brains {
            drop(output);
            child.wait().expect("it ends");
        }
        games / concurrency * PLIES
    })
}

/// The bytes of the 3x3 game between two bots that take the lowest free cell, a connection each.
pub fn quiz(addresses: [&str; 2], games: usize) -> f64 {
    const PLIES: usize = 7;
    rate(1, || {
        for _ in 0..games {
            let mut bots = addresses.map(|address| {
                let stream = TcpStream::connect(address).expect("the bot listens");
                stream.set_nodelay(true).expect("it is connected");
                (stream.try_clone().expect("a descriptor is free"), BufReader::new(stream))
            });
            for ((output, input), mark) in bots.iter_mut().zip(["X", "O"]) {
                ask(
                    output,
                    input,
                    format!("referee tic-tac-toe server\n{mark} 3x3\n").as_bytes(),
                    b'\n',
                );
            }
            let mut state = *b"___ ___ ___\n";
            for ply in 0..PLIES {
                bots[1 - ply % 2].0.write_all(&state).expect("the bot is there");
                let (output, input) = &mut bots[ply % 2];
                ask(output, input, &[&state[..], b"move\n"].concat(), b'\n');
                state[ply + ply / 3] = b"XO"[ply % 2];
            }
            for ((output, _), verdict) in bots.iter_mut().zip([&b"win\n"[..], b"lose\n"]) {
                output.write_all(&[&state[..], verdict].concat()).expect("the bot is there");
            }
        }
        games * PLIES
    })
}

pub fn reqwest(url: &str, requests: usize, concurrency: usize) -> f64 {
    #[allow(deprecated, reason = "the provider that the referee is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client =
        reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("a client");
    let url = reqwest::Url::parse(url).expect("a URL");
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    let started = Instant::now();
    runtime.block_on(async {
        let mut loops = tokio::task::JoinSet::new();
        for _ in 0..concurrency {
            let (client, url) = (client.clone(), url.clone());
            loops.spawn(async move {
                for _ in 0..requests / concurrency {
                    client
                        .get(url.clone())
                        .send()
                        .await
                        .expect("a reply")
                        .bytes()
                        .await
                        .expect("a body");
                }
            });
        }
        loops.join_all().await;
    });
    requests as f64 / started.elapsed().as_secs_f64()
}
