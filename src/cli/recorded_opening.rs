//! `--opening RECORD:GAME:MOVES`: the start of a recorded game.

use super::play_options::RunArgs;
use crate::error::{Error, Result};
use crate::game::Cell;
use crate::record::Merge;
use crate::spec::openings::Notation;
use crate::text::count;

impl RunArgs {
    /// Puts the moves in place of such a reference, and takes the board from its record.
    pub fn look_up_opening(&mut self) -> Result<()> {
        let Some((record, number, plies)) = self.opening.as_deref().and_then(reference) else {
            return Ok(());
        };
        let refuse = |problem: String| Error::Usage(format!("--opening: {problem}"));
        let mut merge = Merge::open(&[record.into()])?;
        let game = loop {
            match merge.next_game()? {
                Some(game) if game.game == number => break game,
                Some(_) => {}
                None => return Err(refuse(format!("{record} has no game {number}"))),
            }
        };
        let moves = game.moves.get(..plies).ok_or_else(|| {
            refuse(format!("game {number} has only {}", count(game.moves.len(), "move")))
        })?;
        let rules = merge.header.rules;
        if !self.board.adopt(rules) {
            return Err(refuse(format!(
                "{record} is played on {rules}; leave out the board's options"
            )));
        }
        let cells: Vec<String> = moves.iter().map(Cell::to_string).collect();
        self.opening = (!cells.is_empty()).then(|| cells.join(" "));
        self.notation = Some(Notation::Cells);
        Ok(())
    }
}

fn reference(text: &str) -> Option<(&str, u64, usize)> {
    let (rest, plies) = text.rsplit_once(':')?;
    let (record, game) = rest.rsplit_once(':')?;
    Some((record, game.parse().ok()?, plies.parse().ok()?))
}
