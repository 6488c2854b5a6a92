//! The HTTP client: reqwest, held to what a fair verdict needs.
//!
//! reqwest hides its connections, but the referee must know when one is being made, which is not
//! charged, and must close an idle one that blocks a small server. So each connection has a reqwest
//! client of its own (`connection.rs`), and the idle ones wait in `pool.rs`.

mod client;
mod connection;
mod errand;
mod exchange;
mod failure;
mod pool;
mod trust;

pub use client::Client;
pub use errand::{Cookies, Unfollowed};
#[cfg(fuzzing)]
pub use errand::{Current, Errand};
pub use exchange::Exchange;
pub use pool::Pool;
pub use trust::Trust;
