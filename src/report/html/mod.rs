//! Self-contained pages. Tables and sentences are written here; the scripts in `web/src` draw
//! the boards and charts from JSON that the page carries.

mod audit;
mod exhibit;
mod gallery;
mod markup;
mod page;
mod payload;
mod run;
mod shell;

pub use audit::audit_page;
pub use exhibit::Dimensions;
pub use gallery::Gallery;
pub use payload::printable_json;
pub use shell::play_page;
