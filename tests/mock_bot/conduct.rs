//! How the mock behaves, and misbehaves.

use crate::system;
use std::fs::File;
use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::process::exit;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::sleep;
use std::time::Duration;

pub struct Conduct {
    options: Vec<String>,
    quirk: String,
    from: usize,
    pause: Option<usize>,
    first_pause: AtomicUsize,
    is_random: bool,
    dice: AtomicU64,
    replies_left: AtomicUsize,
}

impl Conduct {
    pub fn new(options: &[String]) -> Conduct {
        let mut conduct = Conduct {
            options: options.to_vec(),
            quirk: String::new(),
            from: 0,
            pause: None,
            first_pause: AtomicUsize::new(0),
            is_random: options.iter().any(|option| option == "random"),
            dice: AtomicU64::new(std::process::id().into()),
            replies_left: AtomicUsize::new(0),
        };
        conduct.quirk = conduct.value("quirk").unwrap_or_default().into();
        conduct.from = conduct.number("from").unwrap_or(0);
        conduct.pause = conduct.number("sleep");
        conduct.first_pause = conduct.number("slow-first").unwrap_or(0).into();
        conduct.replies_left = conduct.number("games").unwrap_or(usize::MAX).into();
        conduct
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.options.iter().find_map(|option| option.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn number(&self, key: &str) -> Option<usize> {
        self.value(key)?.parse().ok()
    }

    pub fn has(&self, quirk: &str) -> bool {
        self.quirk == quirk
    }

    pub fn at_start(&self) -> io::Result<()> {
        let mut pids = vec![std::process::id()];
        match self.quirk.as_str() {
            "grandchild" | "grandchild-and-crash" => pids.push(system::grandchild(false)?.id()),
            "daemon" => pids.push(system::grandchild(true)?.id()),
            _ => {}
        }
        if let Some(path) = self.value("pids") {
            let lines: String = pids.iter().map(|pid| format!("{pid}\n")).collect();
            File::options().append(true).create(true).open(path)?.write_all(lines.as_bytes())?;
        }
        if self.has("crash-at-start") {
            eprintln!("cannot find my model");
            exit(7);
        }
        pause(self.number("slow-start"));
        Ok(())
    }

    /// Unbuffered, unless the quirk is to forget to flush.
    pub fn stdout(&self) -> io::Result<Box<dyn Write>> {
        let file = system::stdout()?;
        Ok(if self.has("unflushed") { Box::new(io::BufWriter::new(file)) } else { Box::new(file) })
    }

    pub fn at_greeting(&self) {
        if self.has("mute") {
            hang();
        }
    }

    pub fn at_end(&self) {
        if self.has("ignore-end") {
            hang();
        }
    }

    /// Exits once it has given the replies that `games` allows.
    pub fn count_reply(&self) {
        if self.replies_left.fetch_sub(1, Relaxed) == 1 {
            exit(0);
        }
    }

    fn quirk_on(&self, board: &[u8]) -> &str {
        let is_due =
            self.from == 0 || board.iter().filter(|&&cell| cell != b' ').count() >= self.from;
        if is_due { &self.quirk } else { "" }
    }

    /// The cell to play on a board of spaces and marks.
    pub fn choose(&self, board: &[u8]) -> usize {
        pause(self.pause);
        if self.first_pause.load(Relaxed) > 0 {
            pause(Some(self.first_pause.swap(0, Relaxed)));
        }
        let is_free = |cell: &usize| board[*cell] == b' ';
        let start = if self.is_random { self.roll() % board.len() } else { 0 };
        let mut cells = (start..board.len()).chain(0..start);
        match self.quirk_on(board) {
            "taken" => cells.find(|cell| !is_free(cell)).unwrap_or(0),
            "off-board" => board.len(),
            _ => cells.find(is_free).unwrap_or(0),
        }
    }

    fn roll(&self) -> usize {
        let value = self.dice.fetch_add(0x9e37_79b9_7f4a_7c15, Relaxed);
        ((value ^ (value >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize
    }

    /// Sends a reply, or does what the quirk says instead. `noise` is a line that means nothing.
    pub fn send(
        &self,
        board: &[u8],
        reply: &[u8],
        noise: &str,
        out: &mut dyn Write,
        socket: Option<&TcpStream>,
    ) -> io::Result<()> {
        match self.quirk_on(board) {
            "silent" => Ok(()),
            "stuck" => hang(),
            "trickle" => loop {
                out.write_all(&noise.as_bytes()[..1])?;
                sleep(Duration::from_millis(20));
            },
            "messages" => loop {
                out.write_all(noise.repeat(100).as_bytes())?;
            },
            "endless-line" => loop {
                out.write_all(&[noise.as_bytes()[0]; 4096])?;
            },
            "garbage" => out.write_all(b"\x1b[2Jwhat?\r\n\r\n"),
            "stray" => out.write_all(
                &[b"[0, 0, 0]\nERROR Unknown command\nMESSAGE a\nMESSAGE depth 3\n", reply]
                    .concat(),
            ),
            "twice" => out.write_all(&reply.repeat(2)),
            "hang-up" => Err(io::ErrorKind::ConnectionAborted.into()),
            "half-close" => socket.map_or(Ok(()), |socket| socket.shutdown(Shutdown::Write)),
            "crash" | "grandchild-and-crash" => {
                eprintln!("index out of range");
                exit(9)
            }
            "flood-and-crash" => {
                io::stderr().write_all(&[b'.'; 10_000_000])?;
                eprintln!("the last words");
                exit(9)
            }
            "flood" => io::stderr().write_all(&[b'.'; 200_000]).and_then(|()| out.write_all(reply)),
            _ => out.write_all(reply),
        }
    }
}

fn pause(milliseconds: Option<usize>) {
    if let Some(milliseconds) = milliseconds {
        sleep(Duration::from_millis(milliseconds as u64));
    }
}

fn hang() -> ! {
    sleep(Duration::from_secs(600));
    exit(1)
}
