//! The files that a launched bot is made of, in any language.
//!
//! Its folder may also hold other bots and the run's own output, so the search starts from the
//! files that its commands name, and follows the names in their text.

use crate::spec::Program;
use crate::text::pattern;
use crate::text_file::start_of;
use regex::Regex;
use std::collections::{BTreeSet, HashSet};
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use walkdir::WalkDir;

const MAX_DEPTH: usize = 8;
const MAX_FILES_LISTED: usize = 5_000;
const MAX_DATA_FILES: usize = 20;
const MAX_TEXT_BYTES: u64 = 1 << 20;

const CODE: [&str; 39] = [
    "bash", "c", "cc", "cjs", "clj", "cmake", "cpp", "cs", "cxx", "dart", "ex", "go", "gradle",
    "h", "hh", "hpp", "hs", "inc", "jl", "js", "kt", "lisp", "lua", "mjs", "mk", "ml", "nim",
    "pas", "php", "pl", "py", "r", "rb", "rs", "scala", "sh", "swift", "ts", "zig",
];
const JAVA: [&str; 2] = ["java", "class"];
const BUILT: [&str; 6] = ["a", "class", "exe", "jar", "o", "out"];
const BUILD_FILES: [&str; 6] =
    ["makefile", "cmakelists.txt", "cargo.toml", "go.mod", "pom.xml", "package.json"];
/// What tools install or generate.
const GENERATED: [&str; 6] = ["__pycache__", "build", "dist", "node_modules", "target", "venv"];

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.-]+"));
/// The rest of a line that names modules, which it does without their extension.
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:import|from|require\w*|mod|use|using)\b.*"));

/// Relative to `folder`, and in a fixed order.
#[derive(Default)]
pub struct OwnFiles {
    pub folder: PathBuf,
    pub code: BTreeSet<PathBuf>,
    pub data: BTreeSet<PathBuf>,
}

impl OwnFiles {
    pub fn of(program: &Program) -> OwnFiles {
        let mut own = OwnFiles { folder: program.folder().into(), ..OwnFiles::default() };
        let mut unread = own.named_by(program);
        let mut nearby = own.nearby(program, &unread);
        let has_own_folder = program.submission.as_ref().is_some_and(|it| it.root.is_dir());
        let names_no_source = unread.iter().all(|file| !is_code(file) || is_build_file(file));
        if has_own_folder || (program.build.is_some() && names_no_source) {
            unread.extend(take_matching(&mut nearby, is_code));
        } else if unread.iter().any(|file| has_extension(file, &JAVA)) {
            // A class uses those beside it without importing them.
            unread.extend(take_matching(&mut nearby, |file| has_extension(file, &JAVA)));
        }
        let run = program.build.is_none().then(|| program_file(&program.words[0]));
        let run = run.map(|file| tidy(Path::new(&file)));
        while let Some(file) = unread.pop() {
            nearby.remove(&file);
            if is_code(&file) || Some(&file) == run.as_ref() {
                let names = Names::in_file(&own.folder.join(&file));
                unread.extend(take_matching(&mut nearby, |file| names.include(file)));
                own.code.insert(file);
            } else if own.data.len() < MAX_DATA_FILES {
                own.data.insert(file);
            }
        }
        own
    }

    /// The files that its command names, or those that its build does, and what `each` matched.
    fn named_by(&self, program: &Program) -> Vec<PathBuf> {
        let mut named = self.files_among(&program.words);
        if let Some(build) = &program.build {
            let run = std::mem::replace(&mut named, self.files_among(&build.program.words));
            named.retain(|file| is_code(file) || !run.contains(file));
            let is_compiled = named.iter().any(|file| has_extension(file, &["ts"]));
            named.extend(run.into_iter().filter(|file| is_code(file) && !is_compiled));
            named.retain(|file| !has_extension(file, &BUILT));
        }
        let matched = program.submission.iter().map(|it| &it.matched).filter(|it| it.is_file());
        named.extend(matched.map(|path| tidy(path.strip_prefix(&self.folder).unwrap_or(path))));
        named
    }

    /// The files that it could name. What a build makes is left out, as its sources stand for it.
    fn nearby(&self, program: &Program, named: &[PathBuf]) -> BTreeSet<PathBuf> {
        let is_built = program.build.is_some();
        let homes: BTreeSet<&Path> = match &program.submission {
            Some(submission) if submission.root.is_file() => BTreeSet::new(),
            Some(_) => [Path::new("")].into(),
            None => (named.iter().filter(|file| file.is_relative() || is_code(file)))
                .filter_map(|file| file.parent())
                .chain(is_built.then_some(Path::new("")))
                .collect(),
        };
        let mut nearby: BTreeSet<_> = homes.into_iter().flat_map(|home| self.list(home)).collect();
        if is_built {
            let made = self.files_among(&program.words);
            nearby.retain(|file| !made.contains(file) && !has_extension(file, &BUILT));
        }
        nearby
    }

    /// A word may name a file, a Java class or a Python module, also after `--option=`.
    fn files_among(&self, words: &[String]) -> Vec<PathBuf> {
        // A shell is given its whole command as one word.
        let parts = words.iter().filter(|word| !word.contains('\n')).flat_map(|it| it.split(' '));
        let words = words.iter().map(String::as_str).chain(parts);
        let values = words.filter_map(|word| word.rsplit('=').next());
        let spellings = values.flat_map(|word| {
            let module = word.split(':').next().unwrap_or_default().replace('.', "/");
            let with = |ending: &str| format!("{module}{ending}");
            [program_file(word), word.into(), with(".class"), with(".py"), with("/__main__.py")]
        });
        let files = spellings.map(|word: String| tidy(Path::new(&word)));
        files.filter(|file| self.folder.join(file).is_file()).collect()
    }

    /// The files under `home`. Links to folders are not followed, since they may lead anywhere.
    fn list(&self, home: &Path) -> Vec<PathBuf> {
        let root = Path::new(".").join(&self.folder).join(home);
        let is_own = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || GENERATED.contains(&&*name))
        };
        // Files come before folders, so that a limit leaves out the distant ones.
        let order =
            |entry: &walkdir::DirEntry| (entry.file_type().is_dir(), entry.path().to_owned());
        let walk = WalkDir::new(&root).max_depth(MAX_DEPTH).sort_by_key(order);
        let entries = walk.into_iter().filter_entry(is_own).flatten().take(MAX_FILES_LISTED);
        let files = entries.filter(|entry| entry.path().is_file());
        files.filter_map(|entry| Some(home.join(entry.path().strip_prefix(&root).ok()?))).collect()
    }
}

/// The words in one file of code that may name others.
struct Names {
    files: HashSet<String>,
    modules: HashSet<String>,
}

impl Names {
    fn in_file(path: &Path) -> Names {
        let bytes = start_of(path, MAX_TEXT_BYTES);
        // A compiled program holds words by chance.
        let text = if bytes.contains(&0) { "".into() } else { String::from_utf8_lossy(&bytes) };
        let words = |text| NAME.find_iter(text).map(|word| word.as_str());
        let imported = IMPORT.find_iter(&text).flat_map(|line| words(line.as_str()));
        Names {
            files: words(&text).map(String::from).collect(),
            modules: imported.flat_map(|word| word.split('.')).map(String::from).collect(),
        }
    }

    fn include(&self, file: &Path) -> bool {
        let text = |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        let (name, stem) = (text(file.file_name()), text(file.file_stem()));
        let folder = text(file.parent().and_then(Path::file_name));
        let is_package = ["__init__", "index", "mod"].contains(&stem.as_str());
        let module = if is_package { &folder } else { &stem };
        (file.extension().is_some() && self.files.contains(&name))
            || (is_code(file) && self.modules.contains(module))
    }
}

fn take_matching(
    files: &mut BTreeSet<PathBuf>,
    is_wanted: impl Fn(&Path) -> bool,
) -> BTreeSet<PathBuf> {
    let wanted;
    (wanted, *files) = std::mem::take(files).into_iter().partition(|file| is_wanted(file));
    wanted
}

fn is_code(file: &Path) -> bool {
    has_extension(file, &CODE) || has_extension(file, &JAVA) || is_build_file(file)
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    let extension = file.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_build_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    BUILD_FILES.contains(&name.as_str())
}

/// A command may leave out the `.exe` that programs have on Windows.
fn program_file(word: &str) -> String {
    format!("{}{EXE_SUFFIX}", word.trim_end_matches(EXE_SUFFIX))
}

/// `./bot.py` and `bot.py` are one file.
fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
