//! Self-contained pages. Tables and sentences are written here; the scripts in `web/src` draw
//! the boards and charts from JSON that the page carries.

mod exhibit;
mod gallery;
mod markup;
mod page;
mod run;
mod shell;

pub use exhibit::Dimensions;
pub use gallery::Gallery;
pub use shell::play_page;
