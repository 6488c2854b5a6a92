//! Keeps the referee's idle connections from blocking its own questions.
//!
//! A server that takes one connection at a time gets to the next only when the first is closed. So
//! when a new connection has no answer while others are idle, those are closed. That happens at
//! once, until the server has shown that it serves several.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::Notify;

const FIRST_DELAY: Duration = Duration::from_millis(2);

/// The connections to one server, whichever bots they are for.
#[derive(Debug, Default)]
pub struct Occupancy {
    idle: Rc<Cell<usize>>,
    answered: Rc<Cell<usize>>,
    blocked: Rc<Cell<usize>>,
    became_idle: Notify,
    became_blocked: Notify,
    serves_several: Cell<bool>,
}

/// Counts one connection for as long as it lives.
#[derive(Debug)]
pub struct Counted(Rc<Cell<usize>>);

impl Occupancy {
    /// `None` if the connection has to be closed instead.
    pub fn count_idle(&self) -> Option<Counted> {
        if self.blocked.get() > 0 {
            return None;
        }
        self.became_idle.notify_waiters();
        Some(Counted::new(&self.idle))
    }

    pub fn counts_as_idle(&self, counted: &Counted) -> bool {
        Rc::ptr_eq(&self.idle, &counted.0)
    }

    /// For whoever holds an idle connection: returns when it has to be closed.
    pub async fn until_blocked(&self) {
        if let Some(_idle) = self.count_idle() {
            self.became_blocked.notified().await;
        }
    }

    /// Waits for the first answer on a connection, which is to keep what is returned with it.
    /// `timeout` is the limit for a move.
    pub async fn first_answer<T, E>(
        &self,
        asking: impl Future<Output = Result<T, E>>,
        timeout: Duration,
        close_idle: impl FnOnce(),
    ) -> Result<(T, Counted), E> {
        let answer = self.with_room(asking, timeout, close_idle).await?;
        if self.answered.get() > 0 {
            self.serves_several.set(true);
        }
        Ok((answer, Counted::new(&self.answered)))
    }

    /// Waits for `work` on a new connection, and has the idle ones closed if it seems blocked.
    pub async fn with_room<T>(
        &self,
        work: impl Future<Output = T>,
        timeout: Duration,
        close_idle: impl FnOnce(),
    ) -> T {
        let make_room = async {
            if self.idle.get() == 0 {
                self.became_idle.notified().await;
            }
            tokio::time::sleep(FIRST_DELAY).await;
            if self.serves_several.get() {
                // It may still have fewer threads than there are games.
                tokio::time::sleep(timeout / 4).await;
            }
            let _blocked = Counted::new(&self.blocked);
            self.became_blocked.notify_waiters();
            close_idle();
            std::future::pending().await
        };
        tokio::select! {
            biased;
            outcome = work => outcome,
            never = make_room => never,
        }
    }
}

impl Counted {
    fn new(count: &Rc<Cell<usize>>) -> Counted {
        count.set(count.get() + 1);
        Counted(count.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}
