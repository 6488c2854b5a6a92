//! A bot served on a stream: the player's side of `board`, `quiz`, `apl` and `gomocup`.

use super::host::{Follower, Host};
use crate::bot::next_apl_message;
use crate::console;
use crate::game::{Mark, Point, Position, Rules};
use crate::protocol::apl::Message;
use crate::protocol::gomocup::{self, Command};
use crate::protocol::quiz::{self, ServerLine};
use crate::protocol::{Answer, board};
use crate::spec::Protocol;
use crate::transport::{Stopwatch, Wire};

/// Plays until the connection is done with, and returns whether it got as far as a game.
pub async fn talk(host: &Host, protocol: Protocol, wire: &mut Wire, dialled: bool) -> bool {
    let mut follower = Follower::new(host);
    let has_played = match protocol {
        Protocol::Board => board_lines(host, wire).await,
        Protocol::Quiz => quiz_player(host, &mut follower, wire).await,
        Protocol::Apl => apl_peer(host.rules, &mut follower, wire, dialled).await,
        Protocol::Gomocup => gomocup_brain(&mut follower, wire).await,
    };
    follower.finish(None).await;
    has_played
}

/// The reply to a board, which may be one of the protocol's two error replies.
pub async fn answer_board(host: &Host, rules: Rules, text: &str) -> Result<String, String> {
    let Ok(Answer::Board(cells)) = board::read(text.as_bytes(), rules.size) else {
        return Ok(board::BAD_INPUT.into());
    };
    let Ok(mut position) = Position::from_cells(rules, &cells) else {
        return Ok(board::BAD_INPUT.into());
    };
    if position.outcome().is_some() {
        return Ok(board::NO_MOVE.into());
    }
    position.play(host.choose_once(&position).await?).map_err(|error| error.to_string())?;
    Ok(board::write(position.cells()))
}

async fn board_lines(host: &Host, wire: &mut Wire) -> bool {
    let mut has_played = false;
    while let Ok(line) = wire.line().await {
        let reply = answer_board(host, host.rules, &String::from_utf8_lossy(line)).await;
        wire.send(&(reply.unwrap_or(board::NO_MOVE.into()) + "\n")).await;
        has_played = true;
    }
    has_played
}

async fn quiz_player(host: &Host, follower: &mut Follower<'_>, wire: &mut Wire) -> bool {
    // The server's hello may be anything, so it is never read as protocol.
    if wire.line().await.is_err() {
        return false;
    }
    let (mut rules, mut position) = (host.rules, None);
    while let Ok(line) = wire.line().await {
        match quiz::read_server_line(line) {
            ServerLine::Seat(size) => {
                match Rules::new(size, host.k.or(Some(quiz::ASSUMED_K)), host.rules.exact) {
                    Ok(announced) => rules = announced,
                    Err(problem) => return give_up(&problem),
                }
                wire.send(&quiz::hello(&host.player.name)).await;
            }
            ServerLine::State(cells) => position = Position::from_cells(rules, &cells).ok(),
            ServerLine::Prompt => {
                let Some(position) = &position else {
                    return give_up("the server asked for a move without a valid board");
                };
                let Ok(cell) = follower.choose(position).await else { return false };
                wire.send(&quiz::write_move(rules.size, cell)).await;
            }
            ServerLine::Verdict(verdict) => {
                console::note(&format!("{}: {verdict}", host.player.name));
                follower.finish(position.as_ref()).await;
                break;
            }
            ServerLine::Other => {}
        }
    }
    position.is_some()
}

fn give_up(problem: &str) -> bool {
    console::warn(problem);
    false
}

async fn apl_peer(
    rules: Rules,
    follower: &mut Follower<'_>,
    wire: &mut Wire,
    dialled: bool,
) -> bool {
    let seat = if dialled { Mark::X } else { Mark::O };
    let mut position = Position::new(rules);
    while position.outcome().is_none() {
        let cell = if position.turn() == seat {
            let Ok(cell) = follower.choose(&position).await else { return false };
            wire.send(&cell.to_string()).await;
            cell
        } else {
            match next_apl_message(wire, rules.size, &Stopwatch::start()).await {
                Ok(Message::Move(cell)) => cell as usize,
                Ok(Message::Chat(words)) if words.is_empty() => continue,
                Ok(Message::Chat(words)) => {
                    console::note(&format!("The other side says {}", crate::text::quoted(&words)));
                    continue;
                }
                Err(_) => break,
            }
        };
        if let Err(error) = position.play(cell) {
            return give_up(&format!(
                "the other side's move is not legal on {}: {error}",
                rules.size
            ));
        }
    }
    follower.finish(Some(&position)).await;
    position.moves().len() > 1
}

/// What a Gomocup manager has said so far. The brain's own stones are kept as X.
#[derive(Default)]
struct Brain {
    rules: Option<Rules>,
    exact: bool,
    stones: Vec<Option<Mark>>,
}

async fn gomocup_brain(follower: &mut Follower<'_>, wire: &mut Wire) -> bool {
    wire.cr_ends_line = true;
    let mut brain = Brain::default();
    while let Ok(line) = wire.line().await {
        let command = gomocup::read_command(line);
        if command == Command::End {
            break;
        }
        if let Some(reply) = brain.obey(command, follower).await.transpose() {
            let reply = reply
                .unwrap_or_else(|problem| format!("ERROR {}", crate::text::printable(&problem)));
            wire.send(&(reply + "\r\n")).await;
        }
    }
    brain.rules.is_some()
}

impl Brain {
    async fn obey(
        &mut self,
        command: Command,
        follower: &mut Follower<'_>,
    ) -> Result<Option<String>, String> {
        let ok = || Ok(Some("OK".into()));
        match command {
            Command::Start(size) => {
                let rules = Rules::new(size?, Some(gomocup::K), false)?;
                follower.supports(rules)?;
                (self.rules, self.stones) = (Some(rules), vec![None; rules.size.cells()]);
                return ok();
            }
            Command::Restart => {
                self.stones.fill(None);
                return ok();
            }
            Command::TakeBack(point) => return self.stone(point).map(Option::take).and(ok()),
            Command::About => {
                return Ok(Some(format!(
                    "name=\"referee\", version=\"{}\"",
                    env!("CARGO_PKG_VERSION")
                )));
            }
            Command::Unknown => return Ok(Some("UNKNOWN command".into())),
            Command::Rule { exact } => self.exact = exact,
            Command::Board => self.stones.fill(None),
            Command::Stone { point, own } => {
                *self.stone(point)? = Some(if own { Mark::X } else { Mark::O })
            }
            Command::Turn(point) => {
                let stone = self.stone(point)?;
                if stone.is_some() {
                    return Err("that cell is taken".into());
                }
                *stone = Some(Mark::O);
                return self.play(follower).await.map(Some);
            }
            Command::Begin | Command::Done => return self.play(follower).await.map(Some),
            Command::End | Command::Ignored => {}
        }
        Ok(None)
    }

    fn stone(&mut self, point: Point) -> Result<&mut Option<Mark>, String> {
        let cell = self.rules.ok_or("send START first")?.size.cell(point);
        Ok(&mut self.stones[cell.ok_or("that cell is off the board")?])
    }

    async fn play(&mut self, follower: &mut Follower<'_>) -> Result<String, String> {
        let rules = Rules { exact: self.exact, ..self.rules.ok_or("send START first")? };
        let cell = follower.choose(&Position::from_sides(rules, &self.stones, Mark::X)?).await?;
        self.stones[cell] = Some(Mark::X);
        Ok(gomocup::move_text(rules.size, cell))
    }
}
