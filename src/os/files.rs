//! What the file under a record needs. The rest of `os` builds on modules that build on records.

pub use super::system::{is_locked_by_another, truncate};
