//! From the students of a download to bots, and from a bot to its grade.

mod grading;
mod settle;

pub use grading::Grader;
pub use settle::{Candidate, candidates, settle};
