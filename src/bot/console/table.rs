//! One game against a console program: the opponent's moves go in, and its own are read back.

use super::screen::{LONG_QUIET, QUIET, Screen};
use crate::game::{Cell, Mark, Outcome, Position};
use crate::os::Exit;
use crate::protocol::console::Form;
use crate::protocol::console::drawing::{Drawn, Layout};
use crate::protocol::console::prompts::{self, Answers, Prompt};
use crate::protocol::{Answer, Failure};
use crate::transport::{Stopwatch, hung_up};
use std::time::Duration;
use tokio::time::timeout;

/// For its next prompt, after it has moved. The opponent's move is typed in any case.
const TIME_TO_ASK: Duration = Duration::from_secs(3);

/// How a game takes moves and shows them.
#[derive(Debug, Clone)]
pub struct Format {
    pub form: Form,
    /// Those that have agreed with every move so far.
    pub layouts: Vec<Layout>,
    /// The answer to a menu whose meaning is not known.
    pub guess: Option<&'static str>,
}

pub struct Table {
    pub screen: Screen,
    pub format: Format,
    /// What it printed before it first asked for a move.
    pub opening: String,
    seat: Mark,
    /// How it draws the side that moved first, once that is known.
    first_mark: Option<Mark>,
}

impl Table {
    pub fn new(screen: Screen, format: Format, opening: String, seat: Mark) -> Table {
        Table { screen, format, opening, seat, first_mark: None }
    }

    /// The cell that it took before it asked for a move, if it moved first.
    pub fn first_move(&self) -> Option<Cell> {
        let only_mark = |layout: &Layout| {
            let board = layout.boards(&self.opening).pop()?;
            let mut marked = (0..board.len()).filter(|&cell| board[cell].is_some());
            marked.next().filter(|_| marked.next().is_none())
        };
        self.format.layouts.iter().find_map(only_mark)
    }

    /// Types the last move of `position`, and waits for a board with the game's own move too.
    pub async fn exchange(
        &mut self,
        position: &Position,
        answers: &Answers,
        watch: &Stopwatch,
    ) -> Result<Answer, Failure> {
        let Some(&ours) = position.moves().last() else {
            return self.first_move().map(Answer::from).ok_or_else(hung_up);
        };
        watch.uncharged(self.type_move(ours, position, answers)).await?;
        let mut earlier = String::new();
        loop {
            self.screen.read_until_quiet(QUIET, watch).await?;
            let text = self.screen.text();
            let all = format!("{earlier}{text}");
            if let Some(board) = self.read_move(&all, position, ours) {
                return Ok(Answer::Board(board));
            }
            if self.screen.has_ended() {
                return self.last_move(&all, position).await;
            }
            match prompts::read(&text, answers, self.seat) {
                Some(Prompt::Menu(answer)) if answer.is_empty() => {
                    earlier = all + "\n";
                    self.screen.type_line("").await;
                }
                Some(_) if !self.shows(&all, position, ours) => {
                    let waiting = Stopwatch::start();
                    let more = self.screen.read_until_quiet(LONG_QUIET, &waiting);
                    if !watch.uncharged(more).await? {
                        return Err(self.misplaced(ours));
                    }
                }
                _ => {}
            }
        }
    }

    async fn type_move(
        &mut self,
        cell: Cell,
        position: &Position,
        answers: &Answers,
    ) -> Result<(), Failure> {
        let has_moved_since_opening = position.moves().len() > 2;
        if has_moved_since_opening {
            let asked =
                timeout(TIME_TO_ASK, self.screen.reach_move(answers, self.seat, None)).await;
            asked.unwrap_or(Ok(String::new()))?;
        }
        for (index, line) in self.format.form.write(cell).lines().enumerate() {
            if index > 0 {
                // Its second prompt must not be taken for a refusal of the move.
                let watch = Stopwatch::start();
                for _ in 0..LONG_QUIET.as_millis() / QUIET.as_millis() {
                    if self.screen.read_until_quiet(QUIET, &watch).await? {
                        break;
                    }
                }
            }
            self.screen.type_line(line).await;
        }
        Ok(())
    }

    /// The boards in `text` that have a mark on the cell that was typed, with X as the first side.
    fn boards(
        &self,
        layout: Layout,
        text: &str,
        position: &Position,
        ours: Cell,
    ) -> Vec<(Mark, Vec<Option<Mark>>)> {
        let our_side = position.turn().other();
        let in_sides = |drawn: Drawn| {
            let at_ours = drawn[ours]?;
            let first = self.first_mark.unwrap_or(if our_side == Mark::X {
                at_ours
            } else {
                at_ours.other()
            });
            let side = |mark: Mark| if mark == first { Mark::X } else { Mark::O };
            Some((first, drawn.map(|cell| cell.map(side)).to_vec()))
        };
        layout.boards(text).into_iter().filter_map(in_sides).collect()
    }

    fn shows(&self, text: &str, position: &Position, ours: Cell) -> bool {
        let shows = |&layout: &Layout| {
            self.boards(layout, text, position, ours)
                .iter()
                .any(|(_, board)| board == position.cells())
        };
        self.format.layouts.iter().any(shows)
    }

    /// A board with anything but one more mark counts only if the typed move was shown first. Then
    /// what is wrong with it is the game's own doing.
    fn read_move(
        &mut self,
        text: &str,
        position: &Position,
        ours: Cell,
    ) -> Option<Vec<Option<Mark>>> {
        let known = position.cells();
        let adds_one = |board: &[Option<Mark>]| {
            let changed: Vec<usize> =
                (0..known.len()).filter(|&it| board[it] != known[it]).collect();
            matches!(changed[..], [cell] if known[cell].is_none() && board[cell] == Some(position.turn()))
        };
        let reading = |layout: Layout| {
            let boards = self.boards(layout, text, position, ours);
            let shown = boards.iter().position(|(_, board)| board == known);
            let after = shown.and_then(|at| boards[at..].iter().find(|(_, board)| board != known));
            after.or(boards.iter().find(|(_, board)| adds_one(board))).cloned()
        };
        let readings: Vec<_> =
            self.format.layouts.iter().filter_map(|&it| Some((it, reading(it)?))).collect();
        let (_, best) =
            readings.iter().find(|(_, (_, board))| adds_one(board)).or(readings.first())?.clone();
        self.format.layouts =
            readings.iter().filter(|(_, it)| *it == best).map(|(layout, _)| *layout).collect();
        self.first_mark = Some(best.0);
        Some(best.1)
    }

    /// Many a game announces its last move, and does not draw it.
    async fn last_move(&self, text: &str, position: &Position) -> Result<Answer, Failure> {
        let (legal, text) = (position.legal_moves(), text.to_lowercase());
        let has_won = ["win", "won", "lose", "lost"].iter().any(|word| text.contains(word));
        let wins =
            |cell: &&Cell| position.after(**cell).outcome() == Some(Outcome::Won(position.turn()));
        let cell = legal
            .iter()
            .find(wins)
            .filter(|_| has_won)
            .or(legal.first().filter(|_| legal.len() == 1));
        let is_sound = self.screen.process.exit_soon().await == Some(Exit::Status(0));
        cell.filter(|_| is_sound).map(|&cell| cell.into()).ok_or_else(hung_up)
    }

    fn misplaced(&self, cell: Cell) -> Failure {
        let typed = self.format.form.write(cell).replace('\n', "\" and \"");
        Failure::Unplayed(format!(
            "was typed \"{typed}\", and did not draw that move where it was meant, on cell {cell}"
        ))
    }
}
