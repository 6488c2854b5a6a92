//! The brain's side of `gomocup`.

use super::{K, OWN_INFO, RULES, UNLIMITED, read_point, split_word};
use crate::game::notation::parse_integer;
use crate::game::{Mark, Point, Position, Rules, RulesError, Size};
use crate::protocol::stream::{Limits, Reaction, Responder, ServedBot};
use crate::protocol::{ServeError, decode};
use crate::text::{from_bytes, printable};
use async_trait::async_trait;
use std::time::Duration;

const MAX_INFO_KEYS: usize = 64;

/// A line from a manager.
#[derive(Debug, PartialEq, Eq)]
pub enum Command {
    Start(Result<Size, RulesError>),
    Restart,
    Rule(i64),
    /// A key of `OWN_INFO`, with its milliseconds.
    Time(&'static str, u64),
    /// Any other `INFO`.
    Info(String, String),
    Begin,
    Turn(Point),
    Board,
    Stone {
        point: Point,
        own: bool,
    },
    Done,
    TakeBack(Point),
    About,
    End,
    Ignored,
    Unknown,
}

pub fn read_command(line: &[u8]) -> Command {
    let (word, rest) = split_word(line);
    let number = |text: &[u8]| parse_integer(decode(text).ok()?);
    let start = |[_, rows, cols]: Point| {
        let [rows, cols] = [rows, cols].map(|side| usize::try_from(side).unwrap_or(0));
        Command::Start(Size::new(1, rows, cols))
    };
    let stone = || {
        let comma = line.iter().rposition(|&byte| byte == b',')?;
        let own = number(&line[comma + 1..])? == 1;
        Some(Command::Stone { point: read_point(&line[..comma])?, own })
    };
    let command = match word.to_ascii_uppercase().as_slice() {
        b"" => Some(Command::Ignored),
        // Yixin's board gives two sides.
        b"START" => {
            let (cols, rows) = split_word(rest);
            number(cols).map(|cols| start([0, number(rows).unwrap_or(cols), cols]))
        }
        b"RECTSTART" => read_point(rest).map(start),
        b"RESTART" => Some(Command::Restart),
        b"INFO" => {
            let (key, value) = split_word(rest);
            let key = from_bytes(key).to_lowercase();
            match OWN_INFO.into_iter().find(|own| *own == key) {
                Some("rule") => number(value).map(Command::Rule),
                Some(key) => Some(
                    number(value)
                        .map_or(Command::Ignored, |time| Command::Time(key, time.max(0) as u64)),
                ),
                None => Some(Command::Info(key, printable(&from_bytes(value.trim_ascii())).into())),
            }
        }
        b"BEGIN" => Some(Command::Begin),
        b"TURN" => read_point(rest).map(Command::Turn),
        b"BOARD" => Some(Command::Board),
        b"DONE" => Some(Command::Done),
        b"TAKEBACK" => read_point(rest).map(Command::TakeBack),
        b"ABOUT" => Some(Command::About),
        b"END" => Some(Command::End),
        _ => stone(),
    };
    command.unwrap_or(Command::Unknown)
}

/// What a manager has said so far. The brain's own stones are kept as X.
#[derive(Default)]
pub struct Brain {
    rules: Option<Rules>,
    rule: i64,
    limits: Limits,
    stones: Vec<Option<Mark>>,
    /// An unknown command has begun a list, which ends with `DONE`.
    is_skipping: bool,
}

#[async_trait(?Send)]
impl Responder for Brain {
    async fn respond(&mut self, line: &[u8], bot: &mut dyn ServedBot) -> Reaction {
        let command = read_command(line);
        if self.is_skipping && command != Command::End {
            self.is_skipping = command != Command::Done;
            return Reaction::Wait;
        }
        self.is_skipping = command == Command::Unknown
            && split_word(line).0.to_ascii_uppercase().ends_with(b"BOARD");
        let obeyed = self.obey(command, bot).await;
        obeyed.unwrap_or_else(|problem| {
            Reaction::Reply(format!("ERROR {}", printable(&problem.to_string())))
        })
    }

    fn has_played(&self) -> bool {
        self.rules.is_some()
    }
}

impl Brain {
    async fn obey(
        &mut self,
        command: Command,
        bot: &mut dyn ServedBot,
    ) -> Result<Reaction, ServeError> {
        let reply = |line: &str| Ok(Reaction::Reply(line.into()));
        match command {
            Command::Start(size) => {
                let rules = Rules::new(size?, Some(K), false)?;
                bot.supports(rules)?;
                (self.rules, self.stones) = (Some(rules), vec![None; rules.size.cells()]);
                return reply("OK");
            }
            Command::Restart => {
                self.stones.fill(None);
                return reply("OK");
            }
            Command::TakeBack(point) => {
                *self.stone(point)? = None;
                return reply("OK");
            }
            Command::About => {
                let (name, version) =
                    (printable(bot.name()).replace('"', "'"), env!("CARGO_PKG_VERSION"));
                return reply(&format!("name=\"{name}\", version=\"{version}\""));
            }
            Command::Unknown => return reply("UNKNOWN command"),
            Command::Rule(rule) => self.rule = rule,
            Command::Time(key, millis) => {
                let time = (u128::from(millis) < UNLIMITED).then(|| Duration::from_millis(millis));
                match key {
                    "timeout_turn" => self.limits.per_move = time,
                    "timeout_match" => self.limits.per_game = time.filter(|time| !time.is_zero()),
                    _ => self.limits.left = time,
                }
            }
            Command::Info(key, value) => {
                let info = &mut self.limits.info;
                info.retain(|(known, _)| *known != key);
                if info.len() < MAX_INFO_KEYS && !key.is_empty() {
                    info.push((key, value));
                }
            }
            Command::Board => self.stones.fill(None),
            Command::Stone { point, own } => {
                *self.stone(point)? = Some(if own { Mark::X } else { Mark::O })
            }
            Command::Turn(point) => {
                let stone = self.stone(point)?;
                if stone.is_some() {
                    return Err(ServeError::Taken);
                }
                *stone = Some(Mark::O);
                return self.play(bot).await;
            }
            Command::Begin | Command::Done => return self.play(bot).await,
            Command::End => return Ok(Reaction::End(None)),
            Command::Ignored => {}
        }
        Ok(Reaction::Wait)
    }

    fn stone(&mut self, point: Point) -> Result<&mut Option<Mark>, ServeError> {
        let cell = self.rules.ok_or(ServeError::NotStarted)?.size.cell(point);
        Ok(&mut self.stones[cell.ok_or(ServeError::OffBoard)?])
    }

    async fn play(&mut self, bot: &mut dyn ServedBot) -> Result<Reaction, ServeError> {
        let Some((_, variant, exact)) = RULES.into_iter().find(|&(number, ..)| number == self.rule)
        else {
            return Err(ServeError::RuleNumber(bot.name().into(), self.rule));
        };
        let size = self.rules.ok_or(ServeError::NotStarted)?.size;
        let rules = Rules::of(variant, Some(size), Some(K), exact)?;
        bot.set_limits(self.limits.clone());
        let cell = bot.choose(&Position::from_sides(rules, &self.stones, Mark::X)?).await?;
        self.stones[cell] = Some(Mark::X);
        let [_, row, col] = rules.size.point(cell);
        Ok(Reaction::Reply(format!("{col},{row}")))
    }
}
