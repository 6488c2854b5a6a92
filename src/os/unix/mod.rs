//! Unix, with extra care on Linux.

mod children;
mod files;
mod limits;
mod pipes;
mod process_table;
mod signals;
mod sockets;

pub use children::*;
pub use files::*;
pub use limits::*;
pub use pipes::*;
pub use process_table::*;
pub use signals::*;
pub use sockets::*;

pub fn run_main(main: fn() -> std::process::ExitCode) -> std::process::ExitCode {
    main()
}
