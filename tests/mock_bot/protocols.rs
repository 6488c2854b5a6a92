//! The bot's side of each protocol. A board is bytes: spaces, `X` and `O`.

use crate::conduct::Conduct;
use std::io::{self, BufRead, Write};
use std::net::TcpStream;

pub struct Table<'a> {
    conduct: &'a Conduct,
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    socket: Option<&'a TcpStream>,
    dialled: bool,
    line: String,
}

impl<'a> Table<'a> {
    pub fn new(
        conduct: &'a Conduct,
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        socket: Option<&'a TcpStream>,
        dialled: bool,
    ) -> Table<'a> {
        Table { conduct, input, output, socket, dialled, line: String::new() }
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

pub fn named(protocol: &str) -> fn(&mut Table<'_>) -> io::Result<()> {
    match protocol {
        "board" => board,
        "quiz" => quiz,
        "gomocup" => gomocup,
        "apl" => apl,
        "http" => http,
        _ => panic!("no protocol {protocol}"),
    }
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn board(table: &mut Table<'_>) -> io::Result<()> {
    table.conduct.at_greeting();
    while table.next_line() {
        let board = table.line.trim_end().trim_matches('|').as_bytes().to_vec();
        table.send(&board, &(table.next_board(&board) + "\n"), "x\n")?;
        table.conduct.count_reply();
    }
    Ok(())
}

fn http(table: &mut Table<'_>) -> io::Result<()> {
    table.conduct.at_greeting();
    while table.next_line() {
        let board =
            table.line.split("%7C").nth(1).unwrap_or_default().replace("%20", " ").into_bytes();
        while table.next_line() && table.line != "\r\n" {}
        let body = table.next_board(&board);
        let reply = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        if ["trickle", "endless-line", "messages"].iter().any(|quirk| table.conduct.has(quirk)) {
            table.output.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        }
        table.send(&board, &reply, "x\n")?;
        table.conduct.count_reply();
    }
    Ok(())
}

fn quiz(table: &mut Table<'_>) -> io::Result<()> {
    table.conduct.at_greeting();
    if !(table.next_line() && table.next_line()) {
        return Ok(());
    }
    let (sides, mut board) = (numbers(&table.line), Vec::new());
    let (rows, cols) = (sides[sides.len() - 2], sides[sides.len() - 1]);
    table.output.write_all(b"hello my name is mock\n")?;
    while table.next_line() {
        match table.line.trim() {
            "move" => {
                let cell = table.conduct.choose(&board);
                let (line, col) = (cell / cols, cell % cols);
                let reply = match sides.len() {
                    3 => format!("{},{},{col}\n", line / rows, line % rows),
                    _ if table.conduct.has("swapped") => format!("{col},{line}\n"),
                    _ if table.conduct.has("from-one") => format!("{},{}\n", line + 1, col + 1),
                    _ => format!("{line},{col}\n"),
                };
                table.send(&board, &reply, " \n")?;
            }
            "win" | "lose" | "draw" => break,
            state => board = state.replace(' ', "").replace('_', " ").into_bytes(),
        }
    }
    Ok(())
}

fn gomocup(table: &mut Table<'_>) -> io::Result<()> {
    table.conduct.at_greeting();
    let (mut cols, mut board) = (0, Vec::new());
    while table.next_line() {
        let given = numbers(&table.line);
        let command = table.line.split_whitespace().next().unwrap_or_default();
        match command {
            "RESTART" if table.conduct.has("no-restart") => {
                table.output.write_all(b"UNKNOWN\r\n")?
            }
            "RESTART" if table.conduct.has("exit-between-games") => break,
            "START" | "RECTSTART" | "RESTART" => {
                if let (Some(&width), Some(&height)) = (given.first(), given.last()) {
                    (cols, board) = (width, vec![b' '; width * height]);
                }
                board.fill(b' ');
                table.output.write_all(b"OK\r\n")?;
            }
            "ABOUT" => table.output.write_all(b"name=\"mock\", version=\"1\"\r\n")?,
            "END" => break,
            "INFO" | "BOARD" | "PLAY" | "" => {}
            _ => {
                if let [x, y, ..] = given[..] {
                    board[y * cols + x] = b'X';
                }
                if matches!(command, "BEGIN" | "TURN" | "DONE") {
                    let cell = table.conduct.choose(&board);
                    let (before, end) = if table.conduct.has("suggest") {
                        ("DEBUG hm\r\r\nSUGGEST ", "\r")
                    } else {
                        ("", "\r\n")
                    };
                    table.send(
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

/// It never sees that a game is won, and so moves until the referee hangs up.
fn apl(table: &mut Table<'_>) -> io::Result<()> {
    let mut board = vec![b' '; table.conduct.number("cells").unwrap_or(27)];
    let mut has_turn = table.dialled;
    loop {
        if has_turn {
            let cell = table.conduct.choose(&board);
            table.send(&board, &format!("{cell}\n"), "chatter\n")?;
            board.get_mut(cell).into_iter().for_each(|cell| *cell = b'X');
        }
        let mut packet = [0; 64];
        let length = table.input.read(&mut packet)?;
        let [cell] = numbers(&String::from_utf8_lossy(&packet[..length]))[..] else {
            return Ok(());
        };
        (board[cell], has_turn) = (b'O', true);
    }
}
