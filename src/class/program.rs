//! Finds the file to run among a student's files, and the commands that build and run it.

use super::archive::ArchiveError;
use crate::text::{escape_variables, pattern, quote_word, shorten};
use crate::text_file::start_of;
use regex::Regex;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use walkdir::WalkDir;

const MAX_FILES_TRIED: usize = 3;
const MAX_SOURCE_BYTES: u64 = 256 << 10;
/// What a student writes about their program.
const DOCUMENTS: [&str; 10] =
    ["doc", "docx", "htm", "html", "jpg", "md", "odt", "pdf", "png", "txt"];

static MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^|\b(?:int|void)\s+)main\s*\("));
static CHOOSES_MOVES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:def|function|const|let|var|int|void) +\w*(?:mini?_?max|negamax|alpha_?beta|best_?move|(?:ai|bot|comp|computer|cpu)_?(?:move|turn|play))",
    )
});
static PROMPTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)(?:input|print\w*|puts|question|<<)\W*f?["'][^"'\n]*\b(?:enter|your|choose|pick|select)\b"#,
    )
});
static READS_LINES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bstdin\b|\binput\(\)|readFileSync\(0"));

/// One way of running a submission, in the words of a roster entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Way {
    pub file: PathBuf,
    /// `None` for a file in a language that only a roster can run.
    pub address: Option<String>,
    pub build: Option<String>,
}

/// Each ends a sentence about the submission.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoProgram {
    #[error("is empty")]
    Empty,
    #[error("holds no program, only {0}")]
    OnlyDocuments(String),
    #[error("has no file {0}, only {1}")]
    NoEntry(String, String),
    #[error("has no Python, JavaScript, Java, C or C++ program, only {0}")]
    UnknownLanguage(String),
    #[error(transparent)]
    Archive(ArchiveError),
}

impl NoProgram {
    /// Whether no program was handed in, as opposed to one that could not be got at.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Empty | Self::OnlyDocuments(_) | Self::NoEntry(..))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Language {
    Python,
    JavaScript,
    /// A page with a script in it.
    Page,
    Java,
    C,
    Cpp,
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or("", |(_, end)| end).to_lowercase()
}

fn language(name: &str) -> Option<Language> {
    Some(match extension(name).as_str() {
        "py" => Language::Python,
        "js" | "mjs" | "cjs" => Language::JavaScript,
        "java" => Language::Java,
        "c" => Language::C,
        "cpp" | "cc" | "cxx" => Language::Cpp,
        _ => return None,
    })
}

pub fn is_source(name: &str) -> bool {
    language(name.strip_suffix(".txt").unwrap_or(name)).is_some()
}

fn stem(name: &str) -> String {
    name.split('.').next().unwrap_or_default().to_lowercase().replace(['_', '-', ' '], "")
}

/// Whether a file is named as a program is, and not after a student.
pub fn is_usual_entry(name: &str, entry: Option<&str>) -> bool {
    match entry {
        Some(entry) => entry
            .rsplit(std::path::is_separator)
            .next()
            .is_some_and(|it| it.eq_ignore_ascii_case(name)),
        None => is_source(name) && ["bot", "main", "tictactoe"].contains(&stem(name).as_str()),
    }
}

struct Source {
    path: PathBuf,
    name: String,
    language: Option<Language>,
    /// Empty unless it is in one of the languages.
    text: String,
}

impl Source {
    fn read(path: PathBuf) -> Source {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_page = extension(&name) == "html";
        let bytes = if is_source(&name) || is_page {
            start_of(&path, MAX_SOURCE_BYTES)
        } else {
            Vec::new()
        };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let has_script = is_page && text.contains("<script") && text.contains("function");
        let mut source =
            Source { language: has_script.then_some(Language::Page), path, name, text };
        if is_source(&source.name) {
            source.take_proper_name();
        }
        source
    }

    /// Compilers go by a file's name, which editors and platforms change.
    fn take_proper_name(&mut self) {
        static PUBLIC: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^public +(?:final +)?class +(\w+)"));
        let name = self.name.strip_suffix(".txt").unwrap_or(&self.name);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        self.language = language(name);
        let class = PUBLIC.captures(&self.text).filter(|_| self.language == Some(Language::Java));
        let proper = format!("{}.{}", class.as_ref().map_or(stem, |it| &it[1]), extension(name));
        let path = self.path.with_file_name(&proper);
        if !path.exists() && std::fs::rename(&self.path, &path).is_ok() {
            (self.path, self.name) = (path, proper);
        }
    }

    fn is_test(&self) -> bool {
        let stem = stem(&self.name);
        stem.starts_with("test") || stem.ends_with("test") || self.text.contains("org.junit")
    }

    fn is_compiled(&self) -> bool {
        matches!(self.language, Some(Language::Java | Language::C | Language::Cpp))
    }

    /// Higher for a file that is likelier to be the bot.
    fn rank(&self) -> impl Ord + use<> {
        let can_start = !self.is_compiled() || MAIN.is_match(&self.text);
        let names = ["game", "main", "player", "tictactoe", "agent", "ai", "bot"];
        let name = names.iter().position(|name| *name == stem(&self.name));
        let is_bot = stem(&self.name) == "bot";
        let depth = Reverse(self.path.components().count());
        (
            can_start,
            !self.is_test(),
            is_bot,
            CHOOSES_MOVES.is_match(&self.text),
            name,
            depth,
            self.text.len(),
        )
    }

    fn ways(&self, all: &[Source]) -> Vec<Way> {
        let with_cc = |compiler: &str, libraries: &str| {
            format!("{compiler} -O2 -o referee-bot {}{libraries}", self.built_with(all))
        };
        let (function, command, build) = match self.language {
            None => return vec![Way { file: self.path.clone(), address: None, build: None }],
            Some(Language::Python) => (Some("python:{file}"), "python3 -B -u {file}".into(), None),
            Some(Language::JavaScript | Language::Page) => {
                (Some("js:{file}"), "node {file}".into(), None)
            }
            Some(Language::C) => (None, "./referee-bot".into(), Some(with_cc("cc", " -lm"))),
            Some(Language::Cpp) => (None, "./referee-bot".into(), Some(with_cc("c++", ""))),
            Some(Language::Java) => (
                None,
                format!("java -cp referee-classes {}", self.main_class()),
                Some(format!("javac -encoding UTF-8 -d referee-classes {}", self.built_with(all))),
            ),
        };
        let reads_lines = self.is_compiled() || READS_LINES.is_match(&self.text);
        let is_game = |it: &Source| it.language == self.language && PROMPTS.is_match(&it.text);
        let is_game = is_game(self) || (self.is_compiled() && all.iter().any(is_game));
        let [function, lines, console] = [
            function.map(String::from),
            reads_lines.then(|| format!("board+exec:{command}")),
            is_game.then(|| format!("console+exec:{command}")),
        ];
        // Node's host cannot load a file that reads its input at once.
        let addresses = match self.language {
            Some(Language::JavaScript) if !is_game => [lines, function, console],
            _ => [function, console, lines],
        };
        let way =
            |address| Way { file: self.path.clone(), address: Some(address), build: build.clone() };
        addresses.into_iter().flatten().map(way).collect()
    }

    /// It and the other files of its program, as the words of a command.
    fn built_with(&self, all: &[Source]) -> String {
        let is_part = |other: &&Source| {
            let is_included = self.text.contains(&format!("{}\"", other.name));
            let is_rival = self.language != Some(Language::Java)
                && (is_included || MAIN.is_match(&other.text));
            other.language == self.language
                && other.name != self.name
                && !is_rival
                && !other.is_test()
        };
        let word = |source: &Source| {
            let path = pathdiff::diff_paths(&source.path, self.path.parent()?)?;
            let path = path.to_string_lossy();
            // A compiler would take the name for an option, or for a file of options.
            let path = if path.starts_with(['-', '@']) { format!("./{path}") } else { path.into() };
            Some(quote_word(&escape_variables(&path)))
        };
        let files = [self].into_iter().chain(all.iter().filter(is_part));
        files.filter_map(word).collect::<Vec<_>>().join(" ")
    }

    fn main_class(&self) -> String {
        static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*package +([\w.]+)"));
        static CLASS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^(?:public +)?(?:final +)?class +(\w+)"));
        let before_main = &self.text[..MAIN.find(&self.text).map_or(0, |it| it.start())];
        let own: String =
            self.name.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
        let class = CLASS.captures_iter(before_main).last().map_or(own, |it| it[1].into());
        PACKAGE.captures(&self.text).map_or(class.clone(), |it| format!("{}.{class}", &it[1]))
    }
}

/// Likeliest first. `entry` is the end of the path of the file to run, in any letter case.
pub fn ways(folder: &Path, entry: Option<&str>) -> Result<Vec<Way>, NoProgram> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let files = walk.filter_entry(|it| it.file_name() != "node_modules").flatten();
    let files: Vec<_> =
        files.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect();
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let is_entry =
        |path: &Path| entry.is_some_and(|entry| lower(path).ends_with(lower(Path::new(entry))));
    let sources: Vec<Source> = files.iter().cloned().map(Source::read).collect();
    let is_wanted = |(source, before): &(&Source, &PathBuf)| match entry {
        Some(_) => is_entry(&source.path) || is_entry(before),
        None => source.language.is_some(),
    };
    let mut wanted: Vec<&Source> =
        sources.iter().zip(&files).filter(is_wanted).map(|it| it.0).collect();
    wanted.sort_by_cached_key(|source| Reverse(source.rank()));
    let Some((first, others)) = wanted.split_first() else {
        return Err(no_program(&sources, entry));
    };
    // A helper's function may give legal moves too, and must not be graded in a broken bot's place.
    let is_certain = entry.is_some() || stem(&first.name) == "bot" || first.is_compiled();
    let is_rival = |it: &&&Source| !is_certain && !it.is_test() && CHOOSES_MOVES.is_match(&it.text);
    let tried = [first].into_iter().chain(others.iter().filter(is_rival)).take(MAX_FILES_TRIED);
    Ok(tried.flat_map(|source| source.ways(&sources)).collect())
}

fn no_program(sources: &[Source], entry: Option<&str>) -> NoProgram {
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    let listed = shorten(&names.join(", "), 100).into();
    match entry {
        _ if names.is_empty() => NoProgram::Empty,
        Some(entry) => NoProgram::NoEntry(entry.into(), listed),
        None if names.iter().all(|name| DOCUMENTS.contains(&extension(name).as_str())) => {
            NoProgram::OnlyDocuments(listed)
        }
        None => NoProgram::UnknownLanguage(listed),
    }
}
