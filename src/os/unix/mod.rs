//! Unix, with extra care on Linux.

mod children;
mod files;
mod limits;
mod process_table;
mod signals;
mod sockets;

pub use children::*;
pub use files::*;
pub use limits::*;
pub use process_table::*;
pub use signals::*;
pub use sockets::*;
