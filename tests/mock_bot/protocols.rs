//! The bot's side of each protocol. A board is bytes: spaces, `X` and `O`.

use crate::conduct::Conduct;
use std::io::{self, BufRead, Write};
use std::net::TcpStream;

pub struct Channel<'a> {
    conduct: &'a Conduct,
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    socket: Option<&'a TcpStream>,
    dialled: bool,
    line: String,
}

impl<'a> Channel<'a> {
    pub fn new(
        conduct: &'a Conduct,
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        socket: Option<&'a TcpStream>,
        dialled: bool,
    ) -> Channel<'a> {
        Channel { conduct, input, output, socket, dialled, line: String::new() }
    }

    fn next_line(&mut self) -> bool {
        self.line.clear();
        self.input.read_line(&mut self.line).is_ok_and(|length| length > 0)
    }

    fn send(&mut self, board: &[u8], reply: &str, noise: &str) -> io::Result<()> {
        self.conduct.send(board, reply.as_bytes(), noise, self.output, self.socket)
    }

    /// The board with a move added; a taken cell is given to the other side.
    fn next_board(&self, board: &[u8]) -> String {
        let mut next = board.to_vec();
        let marks = board.iter().filter(|&&cell| cell != b' ').count();
        if let Some(cell) = next.get_mut(self.conduct.choose(board)) {
            *cell = if *cell == b'X' || (*cell == b' ' && marks % 2 == 1) { b'O' } else { b'X' };
        }
        format!("|{}|", String::from_utf8_lossy(&next))
    }
}

pub fn named(protocol: &str) -> fn(&mut Channel<'_>) -> io::Result<()> {
    match protocol {
        "board" => board,
        "quiz" => quiz,
        "gomocup" => gomocup,
        "apl" => apl,
        "codingame" => codingame,
        "http" => http,
        _ => panic!("no protocol {protocol}"),
    }
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn board(channel: &mut Channel<'_>) -> io::Result<()> {
    channel.conduct.at_greeting();
    while channel.next_line() {
        let board = channel.line.trim_end().trim_matches('|').as_bytes().to_vec();
        channel.send(&board, &(channel.next_board(&board) + "\n"), "x\n")?;
        channel.conduct.count_reply();
    }
    Ok(())
}

fn http(channel: &mut Channel<'_>) -> io::Result<()> {
    channel.conduct.at_greeting();
    while channel.next_line() {
        let board =
            channel.line.split("%7C").nth(1).unwrap_or_default().replace("%20", " ").into_bytes();
        while channel.next_line() && channel.line != "\r\n" {}
        let body = channel.next_board(&board);
        let reply = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        if ["trickle", "endless-line", "messages"].iter().any(|quirk| channel.conduct.has(quirk)) {
            channel.output.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        }
        channel.send(&board, &reply, "x\n")?;
        channel.conduct.count_reply();
    }
    Ok(())
}

fn quiz(channel: &mut Channel<'_>) -> io::Result<()> {
    channel.conduct.at_greeting();
    if !(channel.next_line() && channel.next_line()) {
        return Ok(());
    }
    let (sides, mut board) = (numbers(&channel.line), Vec::new());
    let (rows, cols) = (sides[sides.len() - 2], sides[sides.len() - 1]);
    channel.output.write_all(b"hello my name is mock\n")?;
    while channel.next_line() {
        match channel.line.trim() {
            "move" => {
                let cell = channel.conduct.choose(&board);
                let (line, col) = (cell / cols, cell % cols);
                let reply = match sides.len() {
                    3 => format!("{},{},{col}\n", line / rows, line % rows),
                    _ if channel.conduct.has("swapped") => format!("{col},{line}\n"),
                    _ if channel.conduct.has("from-one") => format!("{},{}\n", line + 1, col + 1),
                    _ => format!("{line},{col}\n"),
                };
                channel.send(&board, &reply, " \n")?;
            }
            "win" | "lose" | "draw" => break,
            state => board = state.replace(' ', "").replace('_', " ").into_bytes(),
        }
    }
    Ok(())
}

fn gomocup(channel: &mut Channel<'_>) -> io::Result<()> {
    channel.conduct.at_greeting();
    let (mut cols, mut board) = (0, Vec::new());
    while channel.next_line() {
        let given = numbers(&channel.line);
        let command = channel.line.split_whitespace().next().unwrap_or_default();
        match command {
            "RESTART" if channel.conduct.has("no-restart") => {
                channel.output.write_all(b"UNKNOWN\r\n")?
            }
            "RESTART" if channel.conduct.has("exit-between-games") => break,
            "START" | "RECTSTART" | "RESTART" => {
                if let (Some(&width), Some(&height)) = (given.first(), given.last()) {
                    (cols, board) = (width, vec![b' '; width * height]);
                }
                board.fill(b' ');
                channel.output.write_all(b"OK\r\n")?;
            }
            "ABOUT" => channel.output.write_all(b"name=\"mock\", version=\"1\"\r\n")?,
            "END" => break,
            "INFO" | "BOARD" | "PLAY" | "" => {}
            _ => {
                if let [x, y, ..] = given[..] {
                    board[y * cols + x] = b'X';
                }
                if matches!(command, "BEGIN" | "TURN" | "DONE") {
                    let cell = channel.conduct.choose(&board);
                    let (before, end) = if channel.conduct.has("suggest") {
                        ("DEBUG hm\r\r\nSUGGEST ", "\r")
                    } else {
                        ("", "\r\n")
                    };
                    channel.send(
                        &board,
                        &format!("{before}{},{}{end}", cell % cols, cell / cols),
                        "MESSAGE thinking\r\n",
                    )?;
                    board.get_mut(cell).into_iter().for_each(|cell| *cell = b'O');
                }
            }
        }
    }
    Ok(())
}

/// Plays the first move that is listed.
fn codingame(channel: &mut Channel<'_>) -> io::Result<()> {
    while channel.next_line() && channel.next_line() {
        let mut reply = String::new();
        for _ in 0..numbers(&channel.line)[0] {
            if channel.next_line() && reply.is_empty() {
                reply.clone_from(&channel.line);
            }
        }
        channel.send(&[], &reply, "x\n")?;
    }
    Ok(())
}

/// It never sees that a game is won, and so moves until the referee hangs up.
fn apl(channel: &mut Channel<'_>) -> io::Result<()> {
    let mut board = vec![b' '; channel.conduct.number("cells").unwrap_or(27)];
    let mut has_turn = channel.dialled;
    loop {
        if has_turn {
            let cell = channel.conduct.choose(&board);
            channel.send(&board, &format!("{cell}\n"), "chatter\n")?;
            board.get_mut(cell).into_iter().for_each(|cell| *cell = b'X');
        }
        let mut packet = [0; 64];
        let length = channel.input.read(&mut packet)?;
        let [cell] = numbers(&String::from_utf8_lossy(&packet[..length]))[..] else {
            return Ok(());
        };
        (board[cell], has_turn) = (b'O', true);
    }
}
