//! The bot being served. Its moves pass through the arbiter, so only legal ones go out.

use crate::arbiter::{Player, Solo, Stop, Terms};
use crate::bot::Game;
use crate::console;
use crate::game::{Cell, Position, Rules, RulesError, Size};
use crate::protocol::ServeError;
use crate::protocol::stream::{Limits, ServedBot};
use crate::transport::Tracer;
use async_trait::async_trait;
use std::cell::Cell as Counter;
use std::rc::Rc;
use tokio::sync::{Semaphore, SemaphorePermit};

pub struct Host {
    pub player: Rc<Player>,
    /// For a protocol that does not say.
    pub rules: Rules,
    /// The k that was asked for, if one was.
    pub k: Option<usize>,
    pub tracer: Tracer,
    terms: Terms,
    seed: u64,
    games: Counter<u64>,
    seats: Semaphore,
}

impl Host {
    pub fn new(
        player: Rc<Player>,
        rules: Rules,
        k: Option<usize>,
        terms: Terms,
        seed: u64,
        tracer: Tracer,
    ) -> Host {
        let seats = Semaphore::new(
            player.abilities.games_at_once.unwrap_or(usize::MAX).min(Semaphore::MAX_PERMITS),
        );
        Host { player, rules, k, tracer, terms, seed, games: Counter::new(0), seats }
    }
}

/// Keeps the bot in one session for as long as the positions it is shown make one game.
pub struct HostedBot<'a> {
    host: &'a Host,
    game: Option<HostedGame<'a>>,
    limits: Option<Limits>,
}

struct HostedGame<'a> {
    solo: Solo<'a>,
    /// After the bot's last move, in the order that was really played.
    position: Position,
    _seat: Option<SemaphorePermit<'a>>,
}

#[async_trait(?Send)]
impl ServedBot for HostedBot<'_> {
    fn name(&self) -> &str {
        &self.host.player.name
    }

    fn default_rules(&self) -> Rules {
        self.host.rules
    }

    fn rules_on(&self, size: Size, assumed_k: Option<usize>) -> Result<Rules, RulesError> {
        Rules::new(size, self.host.k.or(assumed_k), self.host.rules.exact)
    }

    fn supports(&self, rules: Rules) -> Result<(), ServeError> {
        let Player { abilities, bot, .. } = &*self.host.player;
        abilities
            .check_variant(rules.variant)
            .and_then(|()| bot.supports(rules))
            .map_err(|problem| ServeError::Unsupported(self.name().into(), problem))
    }

    fn set_limits(&mut self, limits: Limits) {
        self.limits = Some(limits);
    }

    async fn choose(&mut self, position: &Position) -> Result<Cell, ServeError> {
        self.ask(position).await.inspect_err(|problem| console::warn(&problem.to_string()))
    }

    async fn finish(&mut self, last: Option<&Position>) {
        if let Some(mut game) = self.game.take() {
            if let Some(last) = last {
                game.advance_to(last);
            }
            game.solo.finish(&game.position).await;
        }
    }
}

impl<'a> HostedBot<'a> {
    pub fn new(host: &'a Host) -> HostedBot<'a> {
        HostedBot { host, game: None, limits: None }
    }

    async fn ask(&mut self, position: &Position) -> Result<Cell, ServeError> {
        if position.outcome().is_some() {
            return Err(ServeError::Finished);
        }
        let follows = self.game.as_mut().map(|game| game.advance_to(position));
        if follows == Some(false) {
            self.finish(None).await;
        }
        let mut game = match self.game.take() {
            Some(game) => game,
            None => self.new_game(position).await?,
        };
        if let Some(limits) = &self.limits {
            game.solo.contestant.timing.impose(limits);
        }
        let chosen = game.solo.ask(&game.position).await.map_err(|stop| match stop {
            Stop::Forfeit(fault) => ServeError::Forfeit(fault.message),
            Stop::Void(error) => ServeError::Void(error),
        })?;
        game.position.play(chosen.cell)?;
        self.game = Some(game);
        Ok(chosen.cell)
    }

    async fn new_game(&mut self, position: &Position) -> Result<HostedGame<'a>, ServeError> {
        let Host { player, terms, seed, games, seats, .. } = self.host;
        let (name, seat) = (&player.name, position.turn());
        self.supports(position.rules())?;
        if !player.abilities.seats.allows(seat) {
            return Err(ServeError::Seat(name.to_string(), seat));
        }
        if !player.abilities.from_position && position.moves().len() > 1 {
            return Err(ServeError::MidGame(name.to_string()));
        }
        games.set(games.get() + 1);
        let game =
            Game::new(games.get(), position.rules(), *seed, player.against("opponent", seat));
        let _seat = seats.acquire().await.ok();
        let solo = Solo::new(player, game, seat, *terms);
        Ok(HostedGame { solo, position: position.clone(), _seat })
    }
}

impl HostedGame<'_> {
    /// Plays the opponent's move, if `next` is one move on from here.
    fn advance_to(&mut self, next: &Position) -> bool {
        let is_new = |&cell: &Cell| next.cells().get(cell).is_some_and(Option::is_some);
        let Some(cell) = self.position.free_cells().find(is_new) else { return false };
        let mut advanced = self.position.clone();
        let follows = advanced.play(cell).is_ok()
            && advanced.rules() == next.rules()
            && advanced.cells() == next.cells();
        if follows {
            self.position = advanced;
        }
        follows
    }
}
