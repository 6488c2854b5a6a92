//! The bots of a run: made, and checked against each other and the board.

use crate::arbiter::{Player, Readiness};
use crate::bot::{self, BotOptions, DEFAULT_MODEL_TIMEOUT, DEFAULT_TIMEOUT, Settled};
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::os::sandbox;
use crate::protocol::Coordinates;
use crate::record::{Entrant, Fingerprint, FoundFormat, GameRecord, MAX_BOTS};
use crate::secrets::Redactor;
use crate::spec::{Address, BotSpec, Sandbox, name_distinctly};
use crate::supervise::{Policy, Supervisor};
use futures_util::future::join_all;
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_MEMORY: u64 = 1_000_000_000;

/// Long enough for a friend to be told the address.
const PERSONS_WAIT: Duration = Duration::from_secs(3600);
/// For the network, so that a friend's own referee is the first to see their time run out.
const PERSONS_MARGIN: Duration = Duration::from_secs(5);

/// What the command line says about every bot.
#[derive(Clone)]
pub struct Conditions {
    pub timeout: Option<Duration>,
    pub margin: Option<Duration>,
    /// A game clock takes the place of the default timeout.
    pub has_clock: bool,
    pub sandbox: Option<bool>,
    pub memory: Option<u64>,
    pub options: BotOptions,
}

impl Conditions {
    /// Makes the same on another thread, for bots that are built in or piped.
    pub(super) fn for_thread(&self) -> impl FnOnce() -> Conditions + Send + use<> {
        let Conditions { timeout, margin, has_clock, sandbox, memory, .. } = *self;
        let options = self.options.for_thread();
        move || Conditions { timeout, margin, has_clock, sandbox, memory, options: options() }
    }

    /// Puts a launched bot in a sandbox: as its entry says, or else the command line, or else if it
    /// is a submission.
    pub fn confine(&self, spec: &mut BotSpec) -> Result<()> {
        let Some(program) = spec.program() else { return Ok(()) };
        let memory = spec.memory.or(self.memory);
        match spec.sandbox.or(self.sandbox).or(program.submission.as_ref().map(|_| true)) {
            None if memory.is_some() => {
                let problem =
                    "has a limit on memory, which only the sandbox enforces; add --sandbox";
                return Err(Error::Usage(describe(spec, problem)));
            }
            None | Some(false) => return Ok(()),
            Some(true) => {}
        }
        sandbox::check_kernel(spec.start.is_some()).map_err(|missing| {
            let also = if spec.sandbox.is_some() { " and remove its `sandbox` key" } else { "" };
            Error::Run(describe(spec, format!(
                "needs the sandbox, but this system cannot enforce it: it lacks {missing}. No bot was run. \
                 To let it run as you, with your files and your network, give --no-sandbox{also}"
            )))
        })?;
        let dials = spec.dials_in();
        let is_on_loopback = spec.address.endpoint().is_some_and(|it| it.is_loopback());
        let memory = memory.unwrap_or(DEFAULT_MEMORY);
        let sandbox = Sandbox { memory, dials, is_on_loopback, ..Sandbox::default() };
        // An engine sizes its tables by what it is told.
        if spec.takes_key("info") && spec.info.iter().all(|(key, _)| key != "max_memory") {
            spec.info.push(("max_memory".into(), sandbox.memory.to_string()));
        }
        if let Some(program) = spec.program_mut() {
            program.sandbox = Some(sandbox.into());
        }
        Ok(())
    }
}

/// All that another thread needs to play a bot as this one would.
pub struct Twin {
    spec: BotSpec,
    settled: Settled,
}

impl Twin {
    pub fn player(&self, conditions: &Conditions) -> Result<Player> {
        player(&self.spec, conditions, false).inspect(|player| player.bot.take_on(&self.settled))
    }
}

pub struct Lineup {
    pub players: Vec<Rc<Player>>,
    pub specs: Vec<BotSpec>,
    by_name: HashMap<String, usize>,
    pub(super) conditions: Conditions,
}

impl Lineup {
    pub fn new(mut specs: Vec<BotSpec>, conditions: &Conditions) -> Result<Lineup> {
        if specs.len() > MAX_BOTS {
            return Err(Error::Usage("a run may have at most 1,000 bots".into()));
        }
        name_distinctly(&mut specs).map_err(Error::usage)?;
        check_ports(&specs)?;
        specs.iter_mut().try_for_each(|spec| conditions.confine(spec))?;
        let has_person = specs.iter().any(is_person);
        // The entries of a roster share theirs, which need be read only once.
        let secrets: HashMap<_, _> =
            specs.iter().map(|spec| (Arc::as_ptr(&spec.secrets), &*spec.secrets)).collect();
        let mut conditions = conditions.clone();
        conditions.options.redactor = Redactor::new(secrets.into_values()).into();
        let players = specs.iter().map(|spec| player(spec, &conditions, has_person).map(Rc::new));
        let players = players.collect::<Result<_>>()?;
        let by_name = specs.iter().map(|spec| spec.name.clone()).zip(0..).collect();
        Ok(Lineup { players, specs, by_name, conditions })
    }

    /// For a run that guards a bot, where a changed format is a regression.
    pub fn require_saved_formats(&self) {
        self.conditions.options.discovery.must_be_saved.set(true);
    }

    /// Whether a search for this bot's format found none, or more than one.
    pub fn has_unknown_format(&self, name: &str) -> bool {
        self.conditions.options.discovery.unknown.borrow().contains(name)
    }

    /// Those found since the last call.
    pub fn take_found_formats(&self) -> Vec<FoundFormat> {
        self.conditions.options.discovery.found.take()
    }

    /// Tells the bots of a recorded game, and holds them to the formats in which they played it.
    pub fn recall(&self, game: &GameRecord) -> Result<()> {
        for seat in Mark::BOTH {
            if let Some(&index) = self.by_name.get(game.name(seat)) {
                self.players[index].bot.recall(game, seat);
            }
        }
        let found =
            game.formats.iter().map(|found| (found.bot.as_str(), Some(found.keys.as_str())));
        let moved = Mark::BOTH.into_iter().filter(|&seat| game.has_moved(seat));
        for (name, keys) in found.chain(moved.map(|seat| (game.name(seat), None))) {
            if let Some(&index) = self.by_name.get(name) {
                let changed = |problem| {
                    format!("game {} of the record has been changed: {problem}", game.game)
                };
                self.players[index]
                    .bot
                    .keep_format(keys)
                    .map_err(|problem| Error::Usage(changed(problem)))?;
            }
        }
        Ok(())
    }

    /// `ada (roster.toml line 3) speaks gomocup, which …`
    pub fn describe(&self, index: usize, problem: impl Display) -> String {
        describe(&self.specs[index], problem)
    }

    /// Refuses a board that some bot cannot play on.
    pub fn check_rules(&self, rules: Rules) -> Result<()> {
        (self.players.iter().enumerate()).try_for_each(|(index, player)| {
            player
                .bot
                .supports(rules)
                .map_err(|problem| Error::Usage(self.describe(index, problem)))
        })
    }

    pub fn assumes_k(&self) -> bool {
        self.specs
            .iter()
            .filter_map(|spec| spec.address.protocol())
            .any(|protocol| protocol.assumes_k)
    }

    /// `rules`, with the k that some bot's protocol has for this board. For when `--k` is not given.
    pub fn with_own_k(&self, rules: Rules) -> Rules {
        let own_k = |spec: &BotSpec| match &spec.address {
            Address::Web(web) => web.preset.own_k(rules.size),
            _ => None,
        };
        Rules { k: self.specs.iter().find_map(own_k).unwrap_or(rules.k), ..rules }
    }

    pub fn has_person(&self) -> bool {
        self.specs.iter().any(is_person)
    }

    pub fn entrants(&self) -> Vec<Entrant> {
        let entrant = |(player, spec): (&Rc<Player>, &BotSpec)| Entrant {
            name: player.name.to_string(),
            address: player.address.clone(),
            seats: player.abilities.seats,
            timeout_us: player.timeout.map(|timeout| timeout.as_micros() as u64),
            margin_us: player.margin.map(|margin| margin.as_micros() as u64),
            clock: player.clock,
            varied: spec.varied.clone(),
            fingerprint: None,
            edition: 0,
        };
        self.players.iter().zip(&self.specs).map(entrant).collect()
    }

    /// Reads the bots' programs, so it is called only for a run that is recorded.
    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        self.specs.iter().map(super::fingerprint::of)
    }

    /// A bot that could move once always has one, even if a later process fails its warm-up.
    pub(super) fn twin(&self, index: usize) -> Option<Twin> {
        Some(Twin { settled: self.players[index].bot.settled()?, spec: self.specs[index].clone() })
    }

    pub async fn stop(&self) {
        join_all(self.players.iter().map(|player| player.bot.stop())).await;
    }
}

fn is_person(spec: &BotSpec) -> bool {
    matches!(spec.address, Address::Human | Address::Browser(_))
}

fn describe(spec: &BotSpec, problem: impl Display) -> String {
    format!("{} ({}) {problem}", spec.name, spec.origin())
}

fn player(spec: &BotSpec, conditions: &Conditions, has_person: bool) -> Result<Player> {
    let is_remote_person = has_person
        && spec.start.is_none()
        && spec.address.protocol().is_some_and(|protocol| protocol.is_for_people);
    let has_default =
        !(conditions.has_clock || spec.clock.is_some() || is_person(spec) || is_remote_person);
    let limits = spec.address.protocol().and_then(|protocol| protocol.default_limits);
    let usual = if spec.is_model() { DEFAULT_MODEL_TIMEOUT } else { DEFAULT_TIMEOUT };
    let default = limits.map_or(usual, |limits| limits.later);
    let timeout = spec.timeout.or(conditions.timeout).or(has_default.then_some(default));
    let mut options = conditions.options.clone();
    if is_remote_person && spec.dials_in() {
        options.wait.get_or_insert(PERSONS_WAIT);
    }
    // An unscored question would be a game to a person.
    let policy = if is_remote_person { Policy::default() } else { options.policy(spec) };
    let supervisor = Rc::new(Supervisor::new(policy));
    let bot = bot::make(spec, timeout, supervisor.clone(), &options)
        .map_err(|problem| Error::Usage(describe(spec, problem)))?;
    let mut abilities = bot.abilities();
    abilities.seats = abilities.seats.and(spec.seats);
    abilities.games_at_once = abilities.games_at_once.into_iter().chain(spec.concurrency).min();
    abilities.from_position &= spec.from_position;
    abilities.sees_history |= !spec.from_position;
    abilities.is_column_first |= spec.coordinates == Coordinates::ColRow;
    Ok(Player {
        margin: spec.margin.or(conditions.margin).or(is_remote_person.then_some(PERSONS_MARGIN)),
        first_timeout: timeout
            .map(|timeout| limits.map_or(timeout, |limits| limits.first.max(timeout))),
        has_default_timeout: spec.timeout.or(conditions.timeout).is_none(),
        clock: spec.clock,
        sandbox: spec.program().and_then(|program| program.sandbox.clone()),
        build: spec.program().and_then(|program| program.build.clone()),
        supervisor,
        readiness: Readiness::default(),
        name: spec.name.as_str().into(),
        address: spec.public_address.clone(),
        bot,
        abilities,
        timeout,
    })
}

/// A port on which the referee or a launched bot listens can serve one bot only.
fn check_ports(specs: &[BotSpec]) -> Result<()> {
    let mut listeners = HashMap::new();
    for spec in specs {
        let listens = spec.start.is_some() || spec.dials_in();
        let port = spec.address.endpoint().and_then(|endpoint| endpoint.port);
        let (Some(port @ 1..), true) = (port, listens) else { continue };
        if let Some(first) = listeners.insert(port, spec) {
            let problem = format!(
                "and {}",
                describe(spec, format!("both need port {port}; give each its own"))
            );
            return Err(Error::Usage(describe(first, problem)));
        }
    }
    Ok(())
}
