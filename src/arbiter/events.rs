//! What happens in a run, told to whatever follows it.

use crate::bot::Game;
use crate::error::Result;
use crate::game::Position;
use crate::record::GameRecord;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

pub enum Event<'a> {
    /// With the position that its opening leaves.
    Started(&'a Game, &'a Position),
    /// With the position after the move.
    Moved(&'a Game, &'a Position),
    Finished(&'a GameRecord),
}

/// It is called on the thread that times bots, so it hands any slow work to another.
pub trait Subscriber {
    /// An error ends the run, and keeps the event from later subscribers.
    fn notify(&mut self, event: &Event<'_>) -> Result<()>;
}

type Subscription = Weak<RefCell<dyn Subscriber>>;

#[derive(Clone, Default)]
pub struct Events(Rc<RefCell<Vec<Subscription>>>);

impl Events {
    /// It is told of every event for as long as the caller keeps it.
    pub fn subscribe<S: Subscriber + 'static>(&self, subscriber: S) -> Rc<RefCell<S>> {
        let subscriber = Rc::new(RefCell::new(subscriber));
        self.0.borrow_mut().push(Rc::<RefCell<S>>::downgrade(&subscriber));
        subscriber
    }

    pub fn emit(&self, event: &Event<'_>) -> Result<()> {
        let subscribers = self.0.borrow();
        subscribers
            .iter()
            .filter_map(Weak::upgrade)
            .try_for_each(|it| it.borrow_mut().notify(event))
    }
}
