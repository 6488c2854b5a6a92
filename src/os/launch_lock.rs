//! Keeps the reaper from a child that is still being started.
//!
//! The standard library collects a child that could not be run, and panics if that has been done.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

static LOCK: RwLock<()> = RwLock::new(());

/// Any number of threads may launch at once.
pub fn while_launching() -> RwLockReadGuard<'static, ()> {
    LOCK.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn while_reaping() -> RwLockWriteGuard<'static, ()> {
    LOCK.write().unwrap_or_else(PoisonError::into_inner)
}
