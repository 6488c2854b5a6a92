//! In place of `sandbox` on any system but Linux, where no bot can be confined.

use crate::os::Group;
use crate::spec::{Program, Sandbox};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

pub const MAX_FILE_BYTES: u64 = 0;

pub struct Awake;

#[derive(Debug, thiserror::Error)]
#[error("Landlock and seccomp, which only Linux has")]
pub struct Missing;

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Missing(Missing),
    #[error(transparent)]
    System(#[from] io::Error),
}

#[derive(Debug)]
pub enum Confinement {}

pub fn check_kernel(_has_port: bool) -> Result<(), Missing> {
    Err(Missing)
}

pub fn wake(_: &Arc<Sandbox>) -> Awake {
    Awake
}

impl Confinement {
    pub fn new(_: &Program, _: &Arc<Sandbox>, _: Option<u16>) -> Result<Self, SetupError> {
        Err(SetupError::Missing(Missing))
    }

    pub fn dir(&self) -> Option<&Path> {
        match *self {}
    }

    pub fn apply(&mut self, _: &mut Command, _: &Program) -> io::Result<()> {
        match *self {}
    }

    pub fn watch(&mut self, _: Group) -> io::Result<()> {
        match *self {}
    }

    pub fn passed_cap(&self) -> Option<&str> {
        match *self {}
    }
}
