//! The bot being served. Its moves pass through the arbiter, so only legal ones go out.

use crate::arbiter::{Contestant, Player, Stop, Terms};
use crate::bot::Game;
use crate::console;
use crate::game::{BySeat, Cell, Position, Rules};
use crate::transport::Tap;
use std::cell::Cell as Counter;
use std::rc::Rc;
use tokio::sync::{Semaphore, SemaphorePermit};

pub struct Host {
    pub player: Rc<Player>,
    /// For a protocol that does not say.
    pub rules: Rules,
    /// The k that was asked for, if one was.
    pub k: Option<usize>,
    pub tap: Tap,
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
        tap: Tap,
    ) -> Host {
        let seats = Semaphore::new(
            player.abilities.games_at_once.unwrap_or(usize::MAX).min(Semaphore::MAX_PERMITS),
        );
        Host { player, rules, k, tap, terms, seed, games: Counter::new(0), seats }
    }

    /// One move, in a game of its own.
    pub async fn choose_once(&self, position: &Position) -> Result<Cell, String> {
        let mut follower = Follower::new(self);
        let chosen = follower.choose(position).await;
        follower.finish(None).await;
        chosen
    }
}

/// Keeps the bot in one session for as long as the positions it is shown make one game.
pub struct Follower<'a> {
    host: &'a Host,
    game: Option<Followed<'a>>,
}

struct Followed<'a> {
    contestant: Contestant<'a>,
    /// After the bot's last move, in the order that was really played.
    position: Position,
    _seat: Option<SemaphorePermit<'a>>,
}

impl<'a> Follower<'a> {
    pub fn new(host: &'a Host) -> Follower<'a> {
        Follower { host, game: None }
    }

    pub fn supports(&self, rules: Rules) -> Result<(), String> {
        let player = &self.host.player;
        player.bot.supports(rules).map_err(|problem| format!("{} {problem}", player.name))
    }

    /// The bot's move. What keeps it from making one is also given as a warning.
    pub async fn choose(&mut self, position: &Position) -> Result<Cell, String> {
        self.ask(position).await.inspect_err(|problem| console::warn(problem))
    }

    /// Ends the game, at `last` if that follows from it.
    pub async fn finish(&mut self, last: Option<&Position>) {
        if let Some(mut game) = self.game.take() {
            if let Some(last) = last {
                game.advance_to(last);
            }
            game.contestant.finish(&game.position, &[]).await;
        }
    }

    async fn ask(&mut self, position: &Position) -> Result<Cell, String> {
        if position.outcome().is_some() {
            return Err("a move was asked for in a finished game".into());
        }
        let is_new = !self.game.as_mut().is_some_and(|game| game.advance_to(position));
        let mut game = match self.game.take_if(|_| !is_new) {
            Some(game) => game,
            None => self.new_game(position).await?,
        };
        let begun = if is_new { game.contestant.begin(position).await } else { Ok(()) };
        let asked = match begun {
            Ok(()) => game.contestant.ask(&game.position).await,
            Err(stop) => Err(stop),
        };
        match asked {
            Ok(chosen) => {
                game.position.play(chosen.cell).map_err(|error| error.to_string())?;
                self.game = Some(game);
                Ok(chosen.cell)
            }
            Err(Stop::Forfeit(fault)) => {
                game.contestant.finish(&game.position, std::slice::from_ref(&fault)).await;
                Err(fault.message)
            }
            Err(Stop::Void(error)) => Err(error.to_string()),
        }
    }

    async fn new_game(&mut self, position: &Position) -> Result<Followed<'a>, String> {
        self.finish(None).await;
        let Host { player, terms, seed, games, seats, .. } = self.host;
        let (name, seat) = (&player.name, position.turn());
        self.supports(position.rules())?;
        if !player.abilities.seats.allows(seat) {
            return Err(format!("{name} cannot play {seat}"));
        }
        if !player.abilities.from_position && position.moves().len() > 1 {
            return Err(format!("{name} cannot start from a position"));
        }
        games.set(games.get() + 1);
        let names =
            BySeat::from_fn(|mark| if mark == seat { name.clone() } else { "opponent".into() });
        let game = Game::new(games.get(), position.rules(), *seed, names);
        let _seat = seats.acquire().await.ok();
        Ok(Followed {
            contestant: Contestant::new(player, game.into(), seat, *terms),
            position: position.clone(),
            _seat,
        })
    }
}

impl Followed<'_> {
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
