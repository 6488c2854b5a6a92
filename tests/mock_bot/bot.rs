//! A bot for tests and benchmarks, on the standard library alone. It shares no code with the referee.
//!
//! `mock-bot PROTOCOL TRANSPORT [OPTION…]`
//!
//! - protocols: `board`, `quiz`, `gomocup`, `apl`, `codingame`, `http`
//! - transports: `stdio`, `listen:PORT` (prints the port), `dial:PORT`
//! - `random`: plays at random, not the lowest free cell
//! - `sleep=MS`, `slow-start=MS`, `slow-first=MS` (its first move); `cells=N`: the size of an `apl` board
//! - `games=N`: exits after that many connections, or over `http` and `board` replies
//! - `pids=FILE`: adds the id of each process that it is or starts to the file
//! - `quirk=NAME`: misbehaves; see `conduct.rs`. `from=N`: only once N marks are on the board

mod conduct;
mod protocols;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use conduct::Conduct;
use std::io::{self, BufReader};
use std::net::{TcpListener, TcpStream};
use std::sync::{Mutex, mpsc};

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [protocol, transport, options @ ..] = arguments.as_slice() else {
        panic!("too few arguments")
    };
    let conduct = Conduct::new(options);
    conduct.at_start()?;
    let talk = protocols::named(protocol);
    let over_tcp = move |conduct: &Conduct, stream: TcpStream, dialled: bool| {
        stream.set_nodelay(true)?;
        let (mut input, mut output) = (BufReader::new(&stream), &stream);
        talk(&mut protocols::Channel::new(conduct, &mut input, &mut output, Some(&stream), dialled))
    };
    let games = conduct.number("games").unwrap_or(usize::MAX);
    match transport.split_once(':') {
        Some(("listen", port)) => {
            let listener = TcpListener::bind(format!("127.0.0.1:{port}"))?;
            println!("{}", listener.local_addr()?.port());
            if games == usize::MAX {
                return serve_all(&listener, |stream| over_tcp(&conduct, stream, false));
            }
            for stream in listener.incoming().take(games) {
                over_tcp(&conduct, stream?, false)?;
            }
        }
        Some(("dial", port)) => {
            for _ in 0..games {
                // A game that the referee cuts short is no reason to stay away from the next.
                let _ = over_tcp(&conduct, TcpStream::connect(format!("127.0.0.1:{port}"))?, true);
            }
        }
        _ => {
            let (mut input, mut output) = (io::stdin().lock(), conduct.stdout()?);
            talk(&mut protocols::Channel::new(&conduct, &mut input, &mut output, None, false))?;
        }
    }
    conduct.at_end();
    Ok(())
}

/// A thread a connection. Threads are used again, since starting one costs more than a game.
fn serve_all(
    listener: &TcpListener,
    talk: impl Fn(TcpStream) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let (idle, talk) = (&Mutex::new(Vec::new()), &talk);
    std::thread::scope(|scope| {
        for stream in listener.incoming() {
            let waiting = idle.lock().unwrap().pop();
            let thread = waiting.unwrap_or_else(|| {
                let (thread, streams) = mpsc::channel();
                let itself = thread.clone();
                scope.spawn(move || {
                    for stream in streams {
                        let _ = talk(stream);
                        idle.lock().unwrap().push(itself.clone());
                    }
                });
                thread
            });
            let _ = thread.send(stream?);
        }
        Ok(())
    })
}
