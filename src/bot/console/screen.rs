//! One run of a console game on a pseudo-terminal: what it has printed, and what it is typed.
//!
//! A game does not say when it waits for input. It is taken to, once it has printed something that
//! reads as a prompt and then been quiet for a moment.

use crate::bot::Evidence;
use crate::game::Mark;
use crate::protocol::console::prompts::{self, Answers, Prompt};
use crate::protocol::{Failure, MAX_REPLY, oversized};
use crate::spec::Program;
use crate::text::last_line;
use crate::transport::process::Process;
use crate::transport::{Stopwatch, Stream, Tracer, Wire, hung_up};
use std::time::Duration;
use tokio::time::timeout;

/// After which a burst of output is taken to be whole.
pub const QUIET: Duration = Duration::from_millis(15);
/// After which a prompt that has no known meaning is taken to be one.
pub const LONG_QUIET: Duration = Duration::from_millis(400);
const MAX_MENUS: usize = 12;
const SHOWN_BYTES: usize = 900;

pub struct Screen {
    pub process: Process,
    wire: Wire,
    /// Since it was last typed something.
    printed: Vec<u8>,
    typed: Option<String>,
    /// The menus that it has shown, each with its answer.
    pub answered: Vec<(String, String)>,
}

impl Screen {
    pub fn open(program: &Program, tracer: &Tracer) -> Result<Screen, Failure> {
        let (process, keyboard, output) = Process::piped(program, tracer)?;
        let wire = Wire::new(Stream::Pipes(keyboard, output), tracer.clone());
        Ok(Screen { process, wire, printed: Vec::new(), typed: None, answered: Vec::new() })
    }

    /// Without colours. Clearing the screen starts a new line.
    pub fn text(&self) -> String {
        let text =
            String::from_utf8_lossy(&self.printed).replace("\x1b[2J", "\n").replace('\r', "");
        anstream::adapter::strip_str(&text).to_string()
    }

    pub fn has_ended(&self) -> bool {
        self.wire.has_ended()
    }

    pub async fn type_line(&mut self, line: &str) {
        self.wire.send(format!("{line}\n").as_bytes()).await;
        self.typed = Some(line.into());
        self.printed.clear();
    }

    /// Reads until the game has been quiet for so long, or has ended. Returns whether it printed
    /// anything. `watch` is charged up to the last byte.
    pub async fn read_until_quiet(
        &mut self,
        quiet: Duration,
        watch: &Stopwatch,
    ) -> Result<bool, Failure> {
        let length = self.printed.len();
        let mut at_last_byte = None;
        while timeout(quiet, self.wire.fill()).await == Ok(true) {
            self.printed.extend(self.wire.unread());
            self.wire.consume(self.wire.unread().len());
            at_last_byte = Some(watch.elapsed());
            if self.printed.len() > MAX_REPLY {
                return Err(oversized(MAX_REPLY));
            }
        }
        if let Some(elapsed) = at_last_byte {
            watch.rewind_to(elapsed);
        }
        Ok(self.printed.len() > length)
    }

    /// Answers its menus until it asks for a move. Returns all that it has printed on the way.
    /// `guess` answers the first prompt that has no known meaning; any other is taken to ask for a move.
    pub async fn reach_move(
        &mut self,
        answers: &Answers,
        seat: Mark,
        mut guess: Option<&str>,
    ) -> Result<String, Failure> {
        let (mut earlier, watch) = (String::new(), Stopwatch::start());
        let mut menus = 0;
        loop {
            self.read_until_quiet(QUIET, &watch).await?;
            let text = self.text();
            let answer = match prompts::read(&text, answers, seat) {
                _ if self.has_ended() => return Err(hung_up()),
                None => continue,
                Some(Prompt::Menu(answer)) => answer,
                // Instructions may read like a prompt, but more follows them.
                Some(_)
                    if self.typed.is_none()
                        && text.ends_with('\n')
                        && self.read_until_quiet(LONG_QUIET, &watch).await? =>
                {
                    continue;
                }
                Some(Prompt::Move) => return Ok(earlier + &text),
                Some(Prompt::Unknown) => match guess.take() {
                    Some(answer) => answer.into(),
                    None => return Ok(earlier + &text),
                },
            };
            let prompt = last_line(&text).unwrap_or_default().trim();
            // A game that asks again did not take the answer, and may want it in the other case.
            let is_repeat =
                self.answered.last().is_some_and(|it| *it == (prompt.into(), answer.clone()));
            let answer = if is_repeat { in_other_case(&answer) } else { answer };
            menus += 1;
            if menus > MAX_MENUS {
                return Err(Failure::Unplayed(format!(
                    "did not take \"{answer}\" for an answer to its menu; give it `answers` in a roster"
                )));
            }
            self.answered.push((prompt.into(), answer.clone()));
            earlier += &format!("{text}\n");
            self.type_line(&answer).await;
        }
    }

    pub async fn evidence(&self, tracer: &Tracer) -> Evidence {
        let text = tracer.hide(&self.text());
        let start =
            (text.len().saturating_sub(SHOWN_BYTES)..).find(|&at| text.is_char_boundary(at));
        let exit = if self.has_ended() { self.process.exit_soon().await } else { None };
        Evidence {
            sent: self.typed.as_deref().map(|line| tracer.hide(line)),
            reply: start.and_then(|start| tracer.excerpt(&text.as_bytes()[start..], 0)),
            stderr: None,
            exit: exit.map(|exit| self.process.describe(exit)),
        }
    }
}

fn in_other_case(answer: &str) -> String {
    let lower = answer.to_lowercase();
    if lower == answer { answer.to_uppercase() } else { lower }
}
