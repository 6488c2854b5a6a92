//! In place of `sandbox` on any system but Linux, where `--sandbox` is refused.

use super::system::Group;
use crate::spec::{Program, Sandbox};
use std::process::Command;
use std::sync::Arc;

pub const MAX_FILE_BYTES: u64 = 0;

pub struct Awake;

#[derive(Debug)]
pub enum Confinement {}

pub fn check_kernel(_has_port: bool) -> Result<(), String> {
    Err("Landlock and seccomp, which only Linux has".into())
}

pub fn wake(_: &Arc<Sandbox>) -> Awake {
    Awake
}

impl Confinement {
    pub fn apply(
        _: &mut Command,
        _: &Program,
        _: &Arc<Sandbox>,
        _: Option<u16>,
    ) -> std::io::Result<Self> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn watch(&mut self, _: Group) {}

    pub fn passed_cap(&self) -> Option<&str> {
        None
    }
}
