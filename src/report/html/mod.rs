//! Self-contained pages. Tables and sentences are written here; the scripts in `web/src` draw
//! the boards and charts from JSON that the page carries.

mod audit;
mod drawings;
mod game_list;
mod game_sample;
#[cfg(test)]
mod game_sample_tests;
mod grades;
mod markup;
mod page;
mod payload;
mod run;
mod sweeps;
mod template;
mod thoughts;

pub use audit::audit_page;
pub use drawings::{Dimensions, Overlay};
pub use game_sample::GameSample;
pub use grades::{feedback_page, grades_page};
pub use payload::printable_json;
pub use run::{failure_page, run_page};
pub use template::{feedback_owner, live_page, play_page};
