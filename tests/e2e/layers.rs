//! Imports go one way, in the order of the table in the architecture page.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension != "rs") => Vec::new(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn a_module_imports_only_from_rows_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let first_cells = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').nth(1).unwrap());
    let rows: Vec<Vec<&str>> = first_cells
        .map(|cell| cell.split(',').map(|name| name.trim_matches([' ', '`', '/'])).collect())
        .collect();
    assert_eq!(rows.last().unwrap(), &["cli"]);
    for (index, row) in rows.iter().enumerate() {
        for module in row {
            for file in sources(&Path::new("src").join(module)) {
                for after in std::fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                    let used = after.split(|c: char| !c.is_ascii_lowercase() && !"_:".contains(c));
                    let used = PathBuf::from_iter(used.take(1).flat_map(|it| it.split("::")));
                    let mut allowed = rows[..index].iter().flatten().chain([module]);
                    assert!(allowed.any(|it| used.starts_with(it)), "{file:?} uses {used:?}");
                }
            }
        }
    }
}

#[test]
fn only_the_os_module_names_a_systems_own_interfaces() {
    let names = [
        "std::os::",
        "::unix",
        "::windows",
        "libc::",
        "rustix",
        "landlock::",
        "seccompiler",
        "cfg(unix",
        "(windows)",
        "windows_sys",
        "target_os",
        "\"/proc",
        "\"/dev",
    ];
    let named_in = |file: &PathBuf| {
        let text = std::fs::read_to_string(file).unwrap();
        names.into_iter().filter(move |name| text.contains(name))
    };
    let (inside, outside): (Vec<_>, Vec<_>) =
        sources(Path::new("src")).into_iter().partition(|file| file.starts_with("src/os"));
    assert!(inside.iter().flat_map(named_in).any(|name| name == "rustix"));
    for file in outside.iter().filter(|file| !file.ends_with("src/lib.rs")) {
        assert_eq!(named_in(file).next(), None, "in {}", file.display());
    }
}

#[test]
fn the_files_of_discovery_and_live_import_each_other_in_no_circle() {
    for folder in ["src/discovery", "src/live"] {
        let mut files = sources(Path::new(folder));
        let imports = |file: &PathBuf, other: &PathBuf| {
            let path = format!("super::{}::", other.file_stem().unwrap().display());
            std::fs::read_to_string(file).unwrap().contains(&path)
        };
        while let Some(leaf) = files.iter().position(|it| !files.iter().any(|to| imports(it, to))) {
            files.remove(leaf);
        }
        assert!(files.is_empty(), "a circle among {files:?}");
    }
}
