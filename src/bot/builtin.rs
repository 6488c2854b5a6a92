//! Bots that live inside the referee: the built-in players, and `script:`.

use super::{Abilities, Bot, Game, Session, Settled, Turn};
use crate::game::{Cell, Dice, Mark, Rules};
use crate::protocol::Unsupported;
use crate::protocol::{Answer, Failure};
use crate::strategy::Strategy;
use async_trait::async_trait;
use std::rc::Rc;
use std::sync::LazyLock;
use tokio::sync::Semaphore;

/// One thinker a core: more would only slow each other, and the threads that time bots.
static CORES: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(crate::os::cores()));

pub struct Builtin(pub Strategy);

#[async_trait(?Send)]
impl Bot for Builtin {
    fn abilities(&self) -> Abilities {
        Abilities { is_timed: false, variants: None, ..Abilities::default() }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        Ok(self.0.supports(rules)?)
    }

    fn settled(&self) -> Option<Settled> {
        Some(Settled::default())
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        Box::new(Thinker { strategy: self.0, dice: Dice::for_seat(game.seed, game.number, seat) })
    }
}

struct Thinker {
    strategy: Strategy,
    dice: Dice,
}

#[async_trait(?Send)]
impl Session for Thinker {
    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let strategy = self.strategy;
        if strategy.is_instant(turn.position.rules()) {
            return Ok(strategy.choose(turn.position, &mut self.dice).into());
        }
        let (position, mut dice) = (turn.position.clone(), Dice::new(self.dice.roll(), &[]));
        let core = turn.watch.uncharged(CORES.acquire()).await;
        let chosen = tokio::task::spawn_blocking(move || {
            let _core = core;
            strategy.choose(&position, &mut dice)
        });
        let failed =
            |error| Failure::Referee(format!("builtin:{} failed: {error}", strategy.name()));
        chosen.await.map(Answer::from).map_err(failed)
    }
}

/// Plays its cells in order. Where one is taken or none is left, it plays the lowest legal one.
pub struct Script(pub Vec<Cell>);

#[async_trait(?Send)]
impl Bot for Script {
    fn abilities(&self) -> Abilities {
        Abilities { is_timed: false, variants: None, ..Abilities::default() }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        let outside = self.0.iter().find(|&&cell| cell >= rules.size.cells());
        outside.map_or(Ok(()), |&cell| Err(Unsupported::ScriptedCell(cell, rules.size)))
    }

    fn settled(&self) -> Option<Settled> {
        Some(Settled::default())
    }

    fn session(self: Rc<Self>, _game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        Box::new(self)
    }
}

#[async_trait(?Send)]
impl Session for Rc<Script> {
    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let position = turn.position;
        let scripted = self.0.get(position.moves().len() / 2).copied();
        let free = scripted.filter(|&cell| position.cells()[cell].is_none());
        Ok(free.or_else(|| position.first_legal_move()).unwrap_or_default().into())
    }
}
