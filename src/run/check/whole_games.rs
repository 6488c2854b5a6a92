//! Whole games, for a bot that follows a game from the moves that it is told.

use super::Checker;
use crate::arbiter::{Solo, Stop, Terms};
use crate::bot::Game;
use crate::error::{Error, Result};
use crate::game::{Dice, Mark, Position, Rules, Variant};
use crate::report::check::{Status, Step};
use crate::spec::BotSpec;
use crate::text::count;

impl Checker<'_> {
    /// One in each seat, against random moves. No steps for any other bot.
    pub(super) async fn whole_games(&mut self, spec: &BotSpec, rules: Rules) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        let protocol = spec.address.protocol().filter(|it| !it.from_position && it.lines.is_some());
        let Some(protocol) = protocol else { return Ok(steps) };
        for (name, seat) in
            [("plays a whole game as X", Mark::X), ("plays a whole game as O", Mark::O)]
        {
            if self.player.abilities.seats.allows(seat) {
                steps.push(self.whole_game(name, seat, rules).await?);
            }
        }
        let has_failed = steps.iter().any(|step| step.status == Status::Failed);
        if has_failed && rules.variant.is_plain() && protocol.variants.contains(&Variant::Ultimate)
        {
            self.advice.push("If it plays Ultimate tic-tac-toe, give --rules ultimate.".into());
        }
        Ok(steps)
    }

    async fn whole_game(&mut self, name: &'static str, seat: Mark, rules: Rules) -> Result<Step> {
        self.games += 1;
        let game = Game::new(self.games, rules, self.seed, self.player.against("check", seat));
        let mut solo = Solo::new(self.player, game, seat, Terms::default());
        let (mut position, mut dice) = (Position::new(rules), Dice::new(self.seed, &[self.games]));
        while position.outcome().is_none() {
            let cell = if position.turn() == seat {
                match solo.ask(&position).await {
                    Ok(chosen) => {
                        self.slowest = self.slowest.max(Some(chosen.time));
                        chosen.cell
                    }
                    Err(Stop::Forfeit(fault)) => {
                        let step = Step::new(name, Status::Failed, fault.message.clone());
                        return Ok(Step {
                            board: Some(fault.board.clone()),
                            fault: Some(*fault),
                            ..step
                        });
                    }
                    Err(Stop::Void(error)) => return Err(error),
                }
            } else {
                solo.show(&position).await;
                position.random_move(&mut dice)
            };
            position.play(cell).map_err(Error::bug)?;
        }
        solo.finish(&position).await;
        let message = format!("The game took {}.", count(position.moves().len(), "move"));
        Ok(Step::new(name, Status::Passed, message))
    }
}
