//! The Ruby Quiz server: bots and people dial in, and are paired as they come.

mod announcer;
mod greeter;
mod names;
mod waiting;

use crate::arbiter::{self, Events, Played, Player, Readiness, Terms};
use crate::bot::{self, Abilities, Game};
use crate::console;
use crate::error::{Error, Result};
use crate::game::{BySeat, Mark, Position};
use crate::protocol::Coordinates;
use crate::record::Header;
use crate::run::Outputs;
use crate::spec::Endpoint;
use crate::transport::tcp;
use announcer::Announcer;
use greeter::{Greeter, Guest};
use names::Names;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::JoinSet;
use waiting::{Seating, WaitingRoom};

const TICK: Duration = Duration::from_millis(100);

pub struct Settings {
    pub endpoint: Endpoint,
    pub timeout: Duration,
    pub margin: Option<Duration>,
    pub hello_timeout: Duration,
    pub max_connections: usize,
    pub coordinates: Coordinates,
    pub house: Option<Rc<Player>>,
    pub house_after: Duration,
    pub pace: Duration,
    pub trace: bool,
}

struct Lobby<'a> {
    header: &'a Header,
    settings: &'a Settings,
    events: &'a Events,
    names: Names,
    started: u64,
    /// Each with whether the house plays in it.
    games: JoinSet<(bool, Result<Played>)>,
    house_games: usize,
}

/// Hosts games until the header's number of them is played, or for ever.
pub async fn host(header: &Header, settings: &Settings, outputs: &Outputs) -> Result<()> {
    let (listener, at) = super::listen(&settings.endpoint).await?;
    console::note(&format!(
        "The lobby is open on {at} ({}); to play: nc {} {}",
        header.rules,
        at.ip(),
        at.port()
    ));
    let names = Names::new(settings.house.as_ref().map(|house| house.name.clone()));
    let (events, _announcer) = (&outputs.events, outputs.events.subscribe(Announcer::new(header)));
    let mut lobby = Lobby {
        header,
        settings,
        events,
        names,
        started: 0,
        games: JoinSet::new(),
        house_games: 0,
    };
    let (mut greeter, mut room) =
        (Greeter::new(header.rules.size, settings), WaitingRoom::default());
    let mut ticks = tokio::time::interval(TICK);
    while header.games != Some(outputs.tally.borrow().games()) {
        let opens_at = greeter.opens_at();
        let caller = async {
            if let Some(time) = opens_at {
                tokio::time::sleep_until(time).await;
            }
            tcp::accept_retrying(&listener).await
        };
        tokio::select! {
            biased;
            Some(joined) = lobby.games.join_next() => {
                let (had_house, played) = joined.map_err(Error::bug)?;
                lobby.house_games -= usize::from(had_house);
                outputs.add(vec![played?.record])?;
            }
            guest = greeter.next_guest() => room.enter(guest),
            _ = ticks.tick() => room.see_who_left(),
            stream = caller, if lobby.has_games_left() => {
                let inside = room.len() + 2 * lobby.games.len() - lobby.house_games;
                greeter.admit(stream, room.wanted_mark(), inside);
            }
        }
        while lobby.has_games_left()
            && let Some(seating) = room.next_game(lobby.house_wait())
        {
            lobby.start(seating);
        }
    }
    Ok(())
}

impl Lobby<'_> {
    fn has_games_left(&self) -> bool {
        self.header.games != Some(self.started)
    }

    /// How long a guest waits for the house, if that is free.
    fn house_wait(&self) -> Option<Duration> {
        let house = self.settings.house.as_ref()?;
        let is_free = house.abilities.games_at_once.is_none_or(|max| self.house_games < max);
        is_free.then_some(self.settings.house_after)
    }

    fn start(&mut self, seating: Seating) {
        let has_house = matches!(seating, Seating::Alone(_));
        let players = match (seating, &self.settings.house) {
            (Seating::Pair(BySeat { x, o }), _) => {
                let x = self.player(x, None);
                BySeat { o: self.player(o, Some(&x.name)), x }
            }
            (Seating::Alone(guest), Some(house)) => {
                let wanted = guest.told.other();
                let seat = if house.abilities.seats.allows(wanted) { wanted } else { guest.told };
                let guest = self.player(guest, Some(&house.name));
                BySeat::from_fn(
                    |mark: Mark| if mark == seat { house.clone() } else { guest.clone() },
                )
            }
            (Seating::Alone(_), None) => return,
        };
        self.started += 1;
        self.house_games += usize::from(has_house);
        let Header { rules, seed, retries, clock, .. } = *self.header;
        let names = BySeat::from_fn(|seat| players[seat].name.clone());
        let (game, terms) = (
            Game::new(self.started, rules, seed, names),
            Terms {
                retries,
                clock,
                tests_winner: false,
                keeps_logs: false,
                pace: self.settings.pace,
            },
        );
        let events = self.events.clone();
        self.games.spawn_local(async move {
            let (players, opening) =
                (BySeat::from_fn(|seat| &*players[seat]), Position::new(rules));
            (
                has_house,
                arbiter::play(players, game, opening, terms, BySeat::default(), &events).await,
            )
        });
    }

    fn player(&mut self, guest: Guest, opponent: Option<&str>) -> Rc<Player> {
        let name = self.names.for_hello(&guest.hello, opponent);
        let bot = bot::make_guest(*guest.wire, guest.told, self.settings.coordinates);
        Rc::new(Player {
            build: None,
            name,
            address: String::new(),
            abilities: Abilities {
                is_column_first: self.settings.coordinates == Coordinates::ColRow,
                ..bot.abilities()
            },
            bot,
            timeout: Some(self.settings.timeout),
            margin: self.settings.margin,
            first_timeout: Some(self.settings.timeout),
            clock: None,
            sandbox: None,
            has_default_timeout: false,
            supervisor: Rc::default(),
            readiness: Readiness::default(),
        })
    }
}
