//! A person at a local web page.

mod room;
mod score;
mod site;

use super::{Abilities, Bot, Ending, Game, Session, Turn, person};
use crate::console;
use crate::game::Rules;
use crate::game::{Mark, Position};
use crate::protocol::{Answer, Failure};
use crate::record::GameRecord;
use crate::report::headline::Headline;
use crate::spec::Endpoint;
use crate::transport::{server, tcp};
use async_trait::async_trait;
use room::Room;
use site::Site;
use std::cell::Cell;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::JoinHandle;

/// How long an open page gets to fetch the final result before the referee exits.
const FAREWELL: Duration = Duration::from_secs(2);

pub struct Browser {
    name: String,
    endpoint: Endpoint,
    room: Rc<Room>,
    server: Cell<Option<JoinHandle<Infallible>>>,
}

impl Browser {
    pub fn new(name: &str, endpoint: Endpoint) -> Browser {
        Browser { name: name.into(), endpoint, room: Rc::default(), server: Cell::new(None) }
    }
}

#[async_trait(?Send)]
impl Bot for Browser {
    fn abilities(&self) -> Abilities {
        person::abilities()
    }

    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        let Endpoint { host, port } = &self.endpoint;
        let (listener, address) =
            tcp::listen(host, port.unwrap_or(0)).await.map_err(Failure::Referee)?;
        let site = Site::new(address, self.room.clone())
            .map_err(|error| Failure::Referee(format!("cannot open a page to play on: {error}")))?;
        console::invite(&format!("To play as {}, open {}", self.name, site.url()));
        console::note_if_wildcard(address, host);
        let serving = server::serve(listener, async move |request| site.answer(&request).await);
        self.server.set(Some(tokio::task::spawn_local(serving)));
        Ok(())
    }

    fn recall(&self, game: &GameRecord, seat: Mark) {
        self.room.count(game.result, seat);
    }

    fn announce(&self, headline: &Headline) {
        self.room.announce(headline);
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        game.set_ready(seat, false);
        self.room.expect(&game);
        Box::new(Seat { room: self.room.clone(), game, seat })
    }

    async fn stop(&self) {
        if let Some(server) = self.server.take() {
            let _ = tokio::time::timeout(FAREWELL, self.room.close()).await;
            server.abort();
        }
    }
}

struct Seat {
    room: Rc<Room>,
    game: Rc<Game>,
    seat: Mark,
}

#[async_trait(?Send)]
impl Session for Seat {
    async fn observe(&mut self, position: &Position) -> Failure {
        self.room.show(&self.game, self.seat, position);
        match self.room.follow(&self.game).await {}
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        self.room.show(&self.game, self.seat, turn.position);
        let hold_the_clock = async {
            turn.watch.uncharged(self.game.until_ready(self.seat)).await;
            std::future::pending::<Infallible>().await
        };
        tokio::select! {
            cell = self.room.ask(person::rejection(turn), turn.limits.for_this_move()) => {
                Ok(Answer::Cell(cell.ok_or(Failure::Quit)?.into()))
            }
            never = self.room.follow(&self.game) => match never {},
            never = hold_the_clock => match never {},
        }
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        self.room.show(&self.game, self.seat, ending.position);
        self.room.count(ending.result, self.seat);
        self.room.finish(person::outcome(&self.game, ending, Some(self.seat)));
    }
}
