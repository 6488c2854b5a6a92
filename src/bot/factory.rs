//! Joins a protocol to a transport, as an address asks.

use super::apl::AplBot;
use super::board_lines::BoardBot;
use super::browser::Browser;
use super::builtin::{Builtin, Script};
use super::gomocup::GomocupBot;
use super::human::Human;
use super::link::{Caller, Launcher, Link, Patience, Route, Server};
use super::web::WebBot;
use super::{Bot, QuizBot};
use crate::record::Seats;
use crate::spec::{Address, BotSpec, Protocol, Transport};
use crate::transport::Tap;
use crate::transport::http::Trust;
use std::rc::Rc;
use std::time::Duration;

/// What a bot that is launched or dials in gets by default.
const USUAL_WAIT: Duration = Duration::from_secs(30);
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(5);

/// What the command line says about reaching bots.
#[derive(Clone, Default)]
pub struct Reach {
    pub wait: Option<Duration>,
    pub trace: bool,
    pub trust: Rc<Trust>,
}

/// Makes a bot without starting it. `timeout` is its limit for a move, if it has one.
pub fn make(
    spec: &BotSpec,
    timeout: Option<Duration>,
    reach: &Reach,
) -> Result<Rc<dyn Bot>, String> {
    let tap = Tap::new(&spec.name, reach.trace, spec.secrets.clone());
    let launcher = spec.start.clone().map(|program| Launcher::new(program, tap.clone()));
    let comes_up_later = launcher.is_some()
        || matches!(spec.address, Address::Stream(_, Transport::Listen(_) | Transport::Exec(_)));
    let wait = reach.wait.unwrap_or(if comes_up_later { USUAL_WAIT } else { Duration::ZERO });
    let patience = Patience::new(wait, timeout.unwrap_or(USUAL_TIMEOUT));
    let (protocol, transport) = match &spec.address {
        Address::Builtin(strategy) => return Ok(Rc::new(Builtin(*strategy))),
        Address::Script(cells) => return Ok(Rc::new(Script(cells.clone()))),
        Address::Human => return Ok(Rc::new(Human)),
        Address::Browser => return Ok(Rc::new(Browser::new(&spec.name))),
        Address::Web(web) => {
            let server = Server::new(&web.endpoint, launcher, patience);
            return Ok(Rc::new(WebBot::new(
                (**web).clone(),
                spec.coordinates,
                server,
                reach.trust.clone(),
                tap,
            )));
        }
        Address::Stream(protocol, transport) => (protocol, transport),
    };
    let route = match transport {
        Transport::Dial(endpoint) => Route::Dial(Server::new(endpoint, launcher, patience)),
        Transport::Listen(endpoint) => {
            Route::Listen(Caller::new(&spec.name, endpoint, launcher, patience))
        }
        Transport::Exec(program) => Route::Exec(program.clone(), patience),
        Transport::Stdio => {
            return Err("is on stdio, which only `referee serve --on` can use".into());
        }
    };
    let link = Link::new(route, tap);
    Ok(match (protocol, transport) {
        (Protocol::Board, _) => Rc::new(BoardBot::new(link)),
        (Protocol::Quiz, _) => Rc::new(QuizBot::new(link, spec.coordinates)),
        (Protocol::Gomocup, _) => Rc::new(GomocupBot::new(link)),
        (Protocol::Apl, Transport::Dial(_)) => Rc::new(AplBot::new(link, Seats::O)),
        (Protocol::Apl, Transport::Listen(_)) => Rc::new(AplBot::new(link, Seats::X)),
        (Protocol::Apl, _) => {
            return Err("speaks apl, which runs over apl+tcp:// or apl+listen:// only".into());
        }
    })
}
