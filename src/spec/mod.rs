//! What users write (addresses, rosters, openings), parsed into checked values.

mod address;
mod address_error;
mod each;
mod entry;
mod fields;
mod names;
pub mod openings;
mod program;
mod roster;
mod settings;
mod student;
pub mod values;
mod variables;
mod vary;
mod web_address;

pub use address::{Address, Endpoint, Transport};
pub use entry::{Described, entry_text, read_calling, read_format};
pub use fields::RosterError;
pub use names::{check as check_name, is_named_after_host, name_distinctly};
pub use program::{Build, FailedBuild, Program, Sandbox, Submission};
pub use roster::{Roster, RosterOption};
pub use student::Handed;
pub use web_address::WebAddress;

use crate::protocol::console::prompts::Answers;
use crate::protocol::dialect::Dialect;
use crate::protocol::stream::LineEnd;
use crate::protocol::{Coordinates, quiz};
use crate::record::{Clock, Seats, Varied};
use crate::secrets::{Redactor, Secrets, public_address};
use address_error::AddressError;
use settings::Settings;
use std::sync::Arc;
use std::time::Duration;

/// All that is known about a bot before it is made.
#[derive(Debug, Clone)]
pub struct BotSpec {
    pub name: String,
    /// The user chose the name, so it must not be changed.
    pub is_named: bool,
    pub address: Address,
    /// The address as written, without credentials.
    pub public_address: String,
    /// `roster.toml line 12`, for a bot from a roster.
    pub defined_at: Option<String>,
    pub start: Option<Program>,
    pub sandbox: Option<bool>,
    pub memory: Option<u64>,
    pub timeout: Option<Duration>,
    pub margin: Option<Duration>,
    pub clock: Option<Clock>,
    pub info: Vec<(String, String)>,
    pub line_end: Option<LineEnd>,
    pub seats: Seats,
    pub concurrency: Option<usize>,
    pub from_position: bool,
    pub coordinates: Coordinates,
    /// For a `board` bot on a stream.
    pub line_format: Option<Dialect>,
    /// For a console game.
    pub answers: Answers,
    /// For a function.
    pub described: Described,
    /// It gets a new process for each game.
    pub restart: bool,
    pub varied: Option<Varied>,
    /// Neither its address nor its entry says how to talk to it.
    pub is_bare: bool,
    /// Its own, and those of the rest of its roster, which a launched bot can read.
    pub secrets: Arc<Secrets>,
    pub settings: Settings,
    /// The keys that it has from `[defaults]`, and not from its own entry.
    pub default_keys: Vec<String>,
}

impl BotSpec {
    /// A bot with nothing but an address.
    pub fn at(text: &str) -> Result<BotSpec, AddressError> {
        BotSpec::with_secrets(text, Secrets::default())
    }

    fn with_secrets(text: &str, mut secrets: Secrets) -> Result<BotSpec, AddressError> {
        let address = Address::parse(text, &mut secrets);
        let redactor = Redactor::new([&secrets]);
        let mut public_address = redactor.hide(&public_address(text.trim()));
        let address = address.map_err(|problem| AddressError::Invalid {
            address: public_address.clone(),
            problem: redactor.hide(&problem.to_string()),
        })?;
        if let Address::Web(web) = &address
            && let Some(model) = &web.model
        {
            public_address += &redactor.hide(&format!("#{}", model.name));
        }
        let names_protocol =
            text.split([':', '/', '?']).next().is_some_and(|head| head.contains('+'));
        let is_bare = match &address {
            Address::Web(web) => web.target.is_fixed(),
            Address::Stream(protocol, _) => **protocol == quiz::PROTOCOL,
            _ => false,
        };
        Ok(BotSpec {
            is_bare: is_bare && !names_protocol,
            line_format: None,
            described: (None, None),
            answers: Vec::new(),
            restart: false,
            varied: None,
            name: redactor.hide(&names::short_name(&address)),
            is_named: false,
            address,
            public_address,
            defined_at: None,
            start: None,
            sandbox: None,
            memory: None,
            timeout: None,
            margin: None,
            clock: None,
            info: Vec::new(),
            line_end: None,
            seats: Seats::Both,
            concurrency: None,
            from_position: true,
            coordinates: Coordinates::RowCol,
            secrets: secrets.into(),
            settings: Settings::of_address(text),
            default_keys: Vec::new(),
        })
    }

    /// Refuses the addresses that only `serve` can use, and placeholders that nothing fills.
    fn check_playable(&self) -> Result<(), AddressError> {
        if let Address::Web(web) = &self.address {
            web.target.check(&web.dialect.kept_names().collect::<Vec<_>>())?;
        }
        match (&self.address, self.address.endpoint().map(|endpoint| endpoint.port)) {
            (Address::Stream(_, Transport::Stdio), _) => Err(AddressError::Stdio),
            (_, Some(None)) if self.start.is_none() => Err(AddressError::PortWithoutStart),
            (_, Some(Some(0))) if !self.dials_in() => Err(AddressError::PortZero),
            _ => Ok(()),
        }
    }

    /// Takes on the secrets of its whole roster, and keeps the others' variables from its program.
    fn join_roster(&mut self, all: Arc<Secrets>) {
        let others = all.variables.difference(&self.secrets.variables).cloned().collect();
        if let Some(program) = self.program_mut() {
            program.withhold(others);
        }
        self.secrets = all;
    }

    /// Drops what `[defaults]` gave it for an option that is on the command line.
    fn yield_to(&mut self, key: &str) {
        match key {
            _ if !self.default_keys.iter().any(|default| default == key) => {}
            "timeout" => self.timeout = None,
            "margin" => self.margin = None,
            "clock" => self.clock = None,
            "sandbox" => self.sandbox = None,
            "memory" => self.memory = None,
            _ => {}
        }
    }

    pub fn is_model(&self) -> bool {
        matches!(&self.address, Address::Web(web) if web.model.is_some())
    }

    pub fn is_function(&self) -> bool {
        self.address.protocol().is_some_and(|protocol| protocol.is_function)
    }

    /// Whether the referee listens, and the bot calls it.
    pub fn dials_in(&self) -> bool {
        matches!(self.address, Address::Stream(_, Transport::Listen(_)))
    }

    /// Whether its protocol on a stream has this roster key.
    pub fn takes_key(&self, key: &str) -> bool {
        self.address.protocol().is_some_and(|protocol| protocol.keys.contains(&key))
    }

    /// What the referee launches for it, if anything.
    pub fn program(&self) -> Option<&Program> {
        match &self.address {
            Address::Stream(_, Transport::Exec(program)) => Some(program),
            _ => self.start.as_ref(),
        }
    }

    pub fn submission(&self) -> Option<&Submission> {
        self.program()?.submission.as_deref()
    }

    pub fn program_mut(&mut self) -> Option<&mut Program> {
        match &mut self.address {
            Address::Stream(_, Transport::Exec(program)) => Some(program),
            _ => self.start.as_mut(),
        }
    }

    /// Its line in the roster, or else its address.
    pub fn origin(&self) -> &str {
        self.defined_at.as_ref().unwrap_or(&self.public_address)
    }
}
