//! Settles which function of a file is the bot, and how it is called.

use super::LineBot;
use crate::bot::link::Connection;
use crate::console;
use crate::discovery::function::{Found, Host, Search};
use crate::game::Rules;
use crate::protocol::function::{self, Calling, Contents, Outcome, Request, Way};
use crate::protocol::{Failure, malformed};
use crate::record::FaultKind;
use crate::text::printable;
use crate::transport::{Stopwatch, Wire};
use async_trait::async_trait;
use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};
use tokio::time::timeout;

const MAX_TIME: Duration = Duration::from_secs(20);
/// The host stops a call well before this, unless the call is stuck in compiled code.
const STUCK_AFTER: Duration = Duration::from_secs(5);
/// A function that hangs or ends its process this often is not the bot.
const MAX_STRIKES: u32 = 2;
/// A call that was stopped after this long has hung, and not merely asked for input.
const HUNG_AFTER: Duration = Duration::from_millis(900);

impl LineBot {
    /// Loads the file. If that fails, the error says why in the file's own words.
    async fn load(&self, slot: &mut Option<Connection>) -> Result<Contents, Failure> {
        let contents = RefCell::new(Contents::default());
        let greet = async |wire: &mut Wire, _: &Stopwatch| {
            wire.send(function::GREETING).await;
            let listed = serde_json::from_slice(wire.line().await?);
            contents.replace(listed.map_err(|_| malformed("wrote to the referee's own pipe"))?);
            Ok(())
        };
        match self.link.load(slot, greet).await {
            Ok(()) => Ok(contents.take()),
            Err(failed) => Err(self.failed_load.get_or_init(|| *failed).explained.clone()),
        }
    }

    pub(super) async fn settle_calling(&self, rules: Rules) -> Result<(), Failure> {
        let (started, strikes) = (Instant::now(), HashMap::new());
        let mut trials = Trials { bot: self, connection: None, started, strikes, calls: 0 };
        let mut contents = self.load(&mut trials.connection).await?;
        let (order, is_python) = (self.options.coordinates, *self.protocol == function::PYTHON);
        let (name, description) = self.described.take();
        if let Some(name) = &name {
            contents.functions.retain(|it| it.name == *name);
            contents
                .functions
                .resize_with(1, || function::Function { name: name.clone(), ..Default::default() });
            (contents.is_chosen, contents.last) = (true, Some(name.clone()));
        }
        trials.started = Instant::now();
        let search = Search { contents: &contents, rules, order, is_python };
        let found = match description {
            Some((description, order)) => {
                let calling = search.function_for(&mut trials, &description).await;
                calling.map_or(Found::Nothing(None), |it| Found::Usual(Calling { order, ..it }))
            }
            None => search.run(&mut trials).await,
        };
        if let Some(connection) = trials.connection.take() {
            // Calls in a wrong format may have left something behind in the process.
            match (&found, trials.calls) {
                (Found::Usual(_), ..=UNHARMED_CALLS) => self.link.keep_as_first(connection),
                _ => self.link.close(connection, true).await,
            }
        }
        let calling = self.accept(found, &contents)?;
        self.options.calling.get_or_init(|| calling);
        Ok(())
    }

    fn accept(&self, found: Found, contents: &Contents) -> Result<Calling, Failure> {
        match found {
            Found::Usual(calling) => Ok(calling),
            Found::Own(calling) => self.finder.accept(calling.keys()).map(|()| calling),
            Found::Two(both) => Err(Failure::Usage(format!(
                "can be called in two ways, which give different games. Put one of them in its roster \
                 entry:\n\n{}\n{}",
                printable(&both[0].keys()).replace("\\n", "\n"),
                printable(&both[1].keys()).replace("\\n", "\n")
            ))),
            Found::Nothing(Some(calling)) => {
                self.finder.note_nothing_found();
                if let Way::Documented(_) = calling.way {
                    console::note(&format!(
                        "{} gave no legal moves however {} was called. If its code is sound, \
                         give its `args` in a roster",
                        self.link.tracer.name, calling.function
                    ));
                }
                Ok(calling)
            }
            Found::Nothing(None) => {
                self.finder.note_nothing_found();
                let names: Vec<&str> =
                    contents.functions.iter().map(|it| it.name.as_str()).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                let problem = format!(
                    "has no function that gave legal moves; name it, as in {}:FILE:FUNCTION, and give \
                     its `args` in a roster. The candidates are {}. If it reads boards from stdin, \
                     give its command after exec:",
                    self.protocol.name,
                    printable(&crate::text::shorten(&names, 300))
                );
                Err(self.refuse_to_load(FaultKind::Unreachable.because(problem).into()))
            }
        }
    }
}

/// The first look, in the documented way.
const UNHARMED_CALLS: usize = 8;

struct Trials<'a> {
    bot: &'a LineBot,
    connection: Option<Connection>,
    started: Instant,
    strikes: HashMap<String, u32>,
    calls: usize,
}

#[async_trait(?Send)]
impl Host for Trials<'_> {
    async fn call(&mut self, function: &str, request: &Request) -> Option<Outcome> {
        let is_struck_out = self.strikes.get(function).is_some_and(|&it| it >= MAX_STRIKES);
        if is_struck_out || self.started.elapsed() > MAX_TIME {
            return None;
        }
        if self.connection.is_none() {
            self.bot.load(&mut self.connection).await.ok()?;
        }
        let (wire, asked) = (&mut self.connection.as_mut()?.wire, Instant::now());
        self.calls += 1;
        let exchange = async {
            wire.send(&request.line()).await;
            serde_json::from_slice::<Outcome>(wire.line().await.ok()?).ok()
        };
        let outcome = timeout(STUCK_AFTER, exchange).await.ok().flatten();
        let has_hung =
            |it: &Outcome| it.raised.as_deref() == Some("") && asked.elapsed() > HUNG_AFTER;
        if outcome.as_ref().is_none_or(has_hung) {
            *self.strikes.entry(function.into()).or_default() += 1;
        }
        if outcome.is_none() {
            self.bot.link.close(self.connection.take()?, true).await;
        }
        Some(outcome.unwrap_or_default())
    }
}
