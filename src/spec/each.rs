//! `each`: one bot for every file or folder that a pattern matches.

use super::names::MAX_NAME;
use super::{BotSpec, Handed, Submission};
use crate::record::MAX_BOTS;
use crate::text::shorten;
use glob::{MatchOptions, Pattern};
use std::collections::HashSet;
use std::path::{Path, PathBuf, is_separator};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EachError {
    #[error("it needs a *, as in \"submissions/*/bot.py\"")]
    NoStar,
    #[error("there is no folder {0}")]
    NoFolder(PathBuf),
    #[error("{0}")]
    Pattern(&'static str),
    #[error("it matches more than the 1,000 bots that a roster may hold")]
    TooMany,
    #[error("** is not supported; write one * for each level of folders")]
    DoubleStar,
    #[error("at most {MAX_STARRED_LEVELS} levels may hold a *; write out the others")]
    TooDeep,
    #[error("a * cannot match hidden files; leave out the dot before it")]
    Hidden,
}

const MAX_SOURCES: usize = 200;
const MAX_STARRED_LEVELS: usize = 4;

pub struct Match {
    /// What the first `*` matched.
    pub name: String,
    pub path: PathBuf,
    /// The file or folder whose name holds the first `*`.
    root: PathBuf,
    has_own_folder: bool,
    /// Other folders that it must not read.
    hidden: Vec<PathBuf>,
}

impl Match {
    pub fn of_student(handed: &Handed<'_>) -> Match {
        Match {
            name: handed.name.into(),
            path: handed.file.into(),
            root: handed.folder.into(),
            has_own_folder: true,
            hidden: handed.surroundings.into(),
        }
    }

    pub fn submission(&self, rosters_folder: &Path) -> Submission {
        let surroundings = self.root.parent().into_iter().chain([rosters_folder]);
        let surroundings = surroundings.filter(|it| *it != self.root).map(PathBuf::from);
        Submission {
            root: self.root.clone(),
            matched: self.path.clone(),
            surroundings: surroundings.chain(self.hidden.clone()).collect(),
            copy: Default::default(),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|_| !self.path.is_dir()).unwrap_or(&self.path)
    }

    /// The file, and in a folder of its own those of the same kind, down to one level below.
    pub fn sources(&self) -> Vec<PathBuf> {
        let Some(kind) = self.path.extension().filter(|_| self.has_own_folder) else {
            return vec![self.path.clone()];
        };
        let [folder, kind] =
            [self.folder().as_os_str(), kind].map(|it| Pattern::escape(&it.to_string_lossy()));
        let patterns = [format!("{folder}/*.{kind}"), format!("{folder}/*/*.{kind}")];
        let found = patterns.into_iter().flat_map(|pattern| glob::glob(&pattern)).flatten();
        found.flatten().take(MAX_SOURCES).collect()
    }

    /// For `{file}`. The dot keeps a name that starts with a dash from being read as an option.
    pub fn file(&self) -> String {
        let name = self.path.file_name().filter(|_| !self.path.is_dir());
        format!("./{}", name.unwrap_or_default().display())
    }
}

/// Only `*` is special in it.
pub struct Each {
    /// The folder whose entries the first `*` is tried on.
    base: PathBuf,
    /// The part of the path that holds that `*`.
    starred: String,
    rest: String,
}

impl Each {
    /// `folder` is the roster's own.
    pub fn parse(pattern: &str, folder: &Path) -> Result<Each, EachError> {
        let star = pattern.find('*').ok_or(EachError::NoStar)?;
        check_that_the_search_is_bounded(pattern)?;
        let (base, from_star) =
            pattern.split_at(pattern[..star].rfind(is_separator).map_or(0, |at| at + 1));
        let (starred, rest) =
            from_star.split_at(from_star.find(is_separator).unwrap_or(from_star.len()));
        let base = folder.join(base);
        if !base.is_dir() {
            return Err(EachError::NoFolder(base));
        }
        Ok(Each { base, starred: starred.into(), rest: rest.into() })
    }

    pub fn matches(&self) -> Result<Vec<Match>, EachError> {
        let paths = self.find(&(self.starred.clone() + &self.rest))?;
        let named = |path: PathBuf| {
            let root = self.base.join(path.strip_prefix(&self.base).ok()?.iter().next()?);
            Some(Match {
                name: self.name(&path)?,
                path,
                root,
                has_own_folder: !self.rest.is_empty(),
                hidden: Vec::new(),
            })
        };
        Ok(paths.into_iter().filter_map(named).collect())
    }

    fn find(&self, pattern: &str) -> Result<Vec<PathBuf>, EachError> {
        let pattern: Vec<String> = pattern.split('*').map(Pattern::escape).collect();
        let base = Pattern::escape(&self.base.to_string_lossy());
        let whole = format!("{}/{}", base.trim_end_matches(is_separator), pattern.join("*"));
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let paths =
            glob::glob_with(&whole, options).map_err(|error| EachError::Pattern(error.msg))?;
        let paths: Vec<PathBuf> = paths.flatten().take(MAX_BOTS + 1).collect();
        if paths.len() > MAX_BOTS {
            return Err(EachError::TooMany);
        }
        Ok(paths)
    }

    fn name(&self, path: &Path) -> Option<String> {
        let whole = path.strip_prefix(&self.base).ok()?.iter().next()?.to_str()?;
        let (before, after) = self.starred.split_once('*')?;
        let rest = whole.strip_prefix(before)?;
        let name = match after.split_once('*') {
            Some((between, _)) => rest.split_once(between)?.0,
            None => rest.strip_suffix(after)?,
        };
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(whole);
        Some(shorten(name, MAX_NAME).into())
    }
}

/// A deep search could follow a submission's links, or `..`, through the whole disk.
fn check_that_the_search_is_bounded(pattern: &str) -> Result<(), EachError> {
    let starred: Vec<&str> =
        pattern.split(is_separator).filter(|part| part.contains('*')).collect();
    if pattern.contains("**") {
        Err(EachError::DoubleStar)
    } else if starred.len() > MAX_STARRED_LEVELS {
        Err(EachError::TooDeep)
    } else if starred.iter().any(|part| part.starts_with('.')) {
        Err(EachError::Hidden)
    } else {
        Ok(())
    }
}

/// The folders beside the matches in which no bot runs.
pub fn folders_left_out(patterns: &[Each], bots: &[BotSpec]) -> Vec<PathBuf> {
    let in_use: HashSet<&Path> = bots
        .iter()
        .filter_map(|bot| bot.program()?.dir.as_deref())
        .flat_map(Path::ancestors)
        .collect();
    let beside = patterns.iter().flat_map(|each| each.find(&each.starred).unwrap_or_default());
    let mut left_out: Vec<_> =
        beside.filter(|path| path.is_dir() && !in_use.contains(path.as_path())).collect();
    left_out.sort_unstable();
    left_out.dedup();
    left_out
}

/// The files in a folder of everyone's that no pattern matches, each with a name for its student.
/// The roster's own folder is passed over, since it holds the teacher's files too.
pub fn files_left_out(patterns: &[Each], rosters_folder: &Path) -> Vec<(String, PathBuf)> {
    let matched: HashSet<PathBuf> = patterns
        .iter()
        .flat_map(|each| each.matches().unwrap_or_default())
        .map(|it| it.root)
        .collect();
    let flat = patterns.iter().filter(|each| each.rest.is_empty() && each.base != rosters_folder);
    let mut left_out = Vec::new();
    for each in flat {
        let mut literals = each.starred.split('*');
        let before = literals.next().unwrap_or_default();
        let end = literals.next().and_then(|it| it.chars().next()).unwrap_or('.');
        for path in each.find(&format!("{before}*")).unwrap_or_default() {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let name = file[before.len()..].split([end, '.']).next().unwrap_or_default();
            if path.is_file() && !matched.contains(&path) && !name.is_empty() {
                left_out.push((shorten(name, MAX_NAME).into(), path));
            }
        }
    }
    left_out
}
