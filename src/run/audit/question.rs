//! Getting a bot's answers to one question: directly, or by playing games that lead there.

use super::Plan;
use crate::arbiter::{Move, Player, Solo, Stop};
use crate::bot::Game;
use crate::error::{Error, Result};
use crate::game::{Cell, Dice, Position};
use crate::record::FaultKind;
use crate::score::audit::{OPPONENT, Reply};
use crate::strategy::solver;

/// A bot that varies can stray on the way to a position, so it gets this many games a sample.
pub const TRIES_PER_SAMPLE: u32 = 2;

/// Everything the bot said, in order, including on the way to the question and after it.
pub type Answers = Vec<(Position, Reply)>;

pub struct Question<'a> {
    pub player: &'a Player,
    pub plan: &'a Plan,
    /// The number of the first game that it may play.
    pub first_game: u64,
    pub target: Position,
    /// How many more answers the question needs.
    pub wanted: u32,
    /// The bot plays its way to the question, rather than being asked it out of the blue.
    pub is_led: bool,
}

pub struct Transcript {
    pub answers: Answers,
    /// The games that never reached the question.
    pub strays: usize,
}

impl Question<'_> {
    pub async fn ask(self) -> Result<Transcript> {
        let (mut answers, mut strays) = (Answers::new(), 0);
        let can_start_there = self.player.abilities.from_position;
        let mut heard = 0;
        for game in (self.first_game..).take((self.wanted * TRIES_PER_SAMPLE) as usize) {
            let is_direct = !self.is_led || (can_start_there && strays > 0);
            self.play(game, is_direct, &mut answers).await?;
            let before = heard;
            heard = answers.iter().filter(|(position, _)| *position == self.target).count();
            strays += usize::from(heard == before);
            if heard == self.wanted as usize || ends_in_silence(&answers) {
                break;
            }
        }
        Ok(Transcript { answers, strays: if can_start_there { 0 } else { strays } })
    }

    /// One move from the target if `is_direct`, and otherwise a game through it.
    async fn play(&self, number: u64, is_direct: bool, answers: &mut Answers) -> Result<()> {
        let seat = self.target.turn();
        // On a large board the rest of a game is long, and holds no question of the audit.
        let stops_at_target = is_direct
            || (self.player.abilities.from_position && !solver::can_solve(self.plan.rules));
        let mut bot = Solo::new(self.player, self.game(number), seat, self.plan.terms);
        let mut position =
            if is_direct { self.target.clone() } else { Position::new(self.plan.rules) };
        let mut dice = Dice::new(self.plan.seed, &[number]);
        while position.outcome().is_none() {
            let cell = if position.turn() == seat {
                match bot.ask(&position).await {
                    Ok(Move { cell, time }) => {
                        answers.push((position.clone(), Reply::Move(cell, time)));
                        cell
                    }
                    Err(Stop::Forfeit(fault)) => {
                        answers.push((position.clone(), Reply::Forfeit(fault)));
                        return Ok(());
                    }
                    Err(Stop::Void(error)) => return Err(error),
                }
            } else if stops_at_target && position.moves().len() > self.target.moves().len() {
                break;
            } else {
                bot.show(&position).await;
                self.opponents_move(&position, &mut dice)
            };
            position.play(cell).map_err(|error| Error::Run(error.to_string()))?;
        }
        bot.finish(&position).await;
        Ok(())
    }

    /// The opponent's move: towards the target, and past it always the same, so that each sample
    /// also serves the questions further on. Once the bot has strayed, any move will do.
    fn opponents_move(&self, position: &Position, dice: &mut Dice) -> Cell {
        let (played, route) = (position.moves(), self.target.moves());
        if route.starts_with(played) {
            route[played.len()]
        } else if played.starts_with(route) {
            position.legal_moves()[0]
        } else {
            position.random_move(dice)
        }
    }

    fn game(&self, number: u64) -> Game {
        let Plan { rules, seed, .. } = *self.plan;
        Game::new(number, rules, seed, self.player.against(OPPONENT, self.target.turn()))
    }
}

/// Whether the bot was waited for in vain, which costs the whole time limit.
pub fn ends_in_silence(answers: &Answers) -> bool {
    matches!(answers.last(), Some((_, Reply::Forfeit(fault)))
        if matches!(fault.kind, FaultKind::Timeout | FaultKind::Unreachable))
}
