//! A class's submissions as a learning platform hands them out, and its gradebook.
//!
//! A download is only ever read. Each student's files are copied into a private folder under their
//! original names, where imports work and a build can write.

mod archive;
mod download;
mod gradebook;
mod layout;
mod matching;
mod names;
mod program;
mod sheet;

pub use download::{Class, Reading, Student};
pub use gradebook::{Gradebook, in_points};
pub use names::Person;
pub use program::NoProgram;
#[cfg(fuzzing)]
pub use {
    archive::safe_path, names::in_gradescope_metadata as read_metadata, names::read as read_name,
    sheet::Sheet,
};
