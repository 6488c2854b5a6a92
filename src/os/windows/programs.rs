//! From a command's first word to the file that it means.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// On the `search` path, or from `dir` if the name is a path. The ending may be left out, and
/// `python3` and `cc` mean what they do on Unix, so that one roster serves both.
pub fn find_program(name: &str, search: Option<&OsStr>, dir: &Path) -> Option<PathBuf> {
    let find = |name: &str| which::which_in(name, search, dir).ok();
    // Windows comes with a `python.exe` there that only points to its Store.
    let is_real = |path: &PathBuf| !path.parent().is_some_and(|it| it.ends_with("WindowsApps"));
    match name {
        "python3" => {
            (find("python.exe").filter(is_real)).or_else(|| find("py.exe")).or_else(|| find(name))
        }
        "cc" => find(name).or_else(|| find("gcc")),
        _ => find(name),
    }
}

/// For a program that is to run in `dir`.
pub fn command(name: &str, search: Option<&OsStr>, dir: Option<&Path>) -> Command {
    let here = std::path::absolute(Path::new(".").join(dir.unwrap_or(Path::new(""))));
    let here = here.unwrap_or_default();
    let is_path = name.contains(std::path::is_separator);
    let unfound = || if is_path { here.join(name) } else { name.into() };
    let mut command = Command::new(find_program(name, search, &here).unwrap_or_else(unfound));
    // On a pipe, Python would raise an error for a character that it prints well on a screen.
    command.env("PYTHONIOENCODING", "utf-8");
    command
}
