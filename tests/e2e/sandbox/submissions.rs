//! A submission is confined unasked, to what its student handed in.

use super::*;

/// Which of these submissions win as X against the lowest free cell.
fn players(folder: &Folder, names: &[&'static str], options: &str) -> Vec<&'static str> {
    let plays = |name: &&str| {
        let run = as_user(folder, &format!("--x {name} --o builtin:first --format json {options}"));
        let output = run.run();
        output.code == Some(0) && results(&output.json(), name) == [1, 0, 0, 0]
    };
    names.iter().copied().filter(plays).collect()
}

#[test]
#[ignore = "needs Python"]
fn a_file_in_a_flat_folder_is_built_and_run_alone() {
    let folder = Folder::new();
    folder.write("in/ada.py", FIRST_FREE);
    folder.write("in/bob.py", "from ada import move");
    std::os::unix::fs::symlink("ada.py", folder.path("in/cy.py")).unwrap();
    folder.write("r.toml", "[[bot]]\neach = 'in/*.py'\nbuild = 'cp {file} built.txt'\naddress = 'python:built.txt:move'");
    let names = ["ada", "bob", "cy"];
    assert_eq!(players(&folder, &names, ""), ["ada"]);
    assert!(!std::path::Path::new(&folder.path("in/built.txt")).exists());
    assert_eq!(players(&folder, &names, "--no-sandbox"), names);
}

#[test]
#[ignore = "needs Python"]
fn a_link_leads_only_to_what_the_same_student_handed_in() {
    let folder = Folder::new();
    for file in ["in/ada/src/bot.py", "in/own/old/bot.py"] {
        folder.write(file, FIRST_FREE);
    }
    folder.write("in/import/src/bot.py", "from theirs import move");
    for (link, target) in [
        ("in/own/src", "old"),
        ("in/whole", "ada"),
        ("in/part/src", "../ada/src"),
        ("in/file/src/bot.py", "../../ada/src/bot.py"),
        ("in/import/src/theirs.py", "../../ada/src/bot.py"),
    ] {
        let link = std::path::PathBuf::from(folder.path(link));
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
    }
    folder.write("r.toml", "[[bot]]\neach = 'in/*/src/bot.py'\naddress = 'python:bot.py:move'");
    let names = ["ada", "own", "whole", "part", "file", "import"];
    assert_eq!(players(&folder, &names, ""), ["ada", "own"]);
    assert_eq!(players(&folder, &names, "--no-sandbox"), names);
    as_user(&folder, "--x part --o builtin:first").run().says(&["a link", "sandbox"]);
}

#[test]
#[ignore = "needs Python"]
fn a_submission_is_confined_unless_the_nearest_setting_says_otherwise() {
    let folder = Folder::new();
    folder.write("private", "");
    folder.write("in/ada/bot.py", format!("open('../../private')\n{FIRST_FREE}"));
    for (top, defaults, entry, flag, is_confined) in [
        ("", "", "", "", true),
        ("", "", "", "--no-sandbox", false),
        ("sandbox = false", "", "", "", false),
        ("sandbox = false", "", "", "--sandbox", true),
        ("sandbox = true", "memory = '1GB'", "", "--no-sandbox", false),
        ("", "sandbox = false", "", "", false),
        ("", "sandbox = false", "", "--sandbox", true),
        ("", "sandbox = true", "", "--no-sandbox", false),
        ("", "", "sandbox = true", "--no-sandbox", true),
    ] {
        let roster = format!(
            "{top}\n[defaults]\n{defaults}\n[[bot]]\neach = 'in/*/bot.py'\naddress = 'python:bot.py'\n{entry}"
        );
        folder.write("r.toml", &roster);
        assert_eq!(players(&folder, &["ada"], flag).is_empty(), is_confined, "{flag} {roster}");
    }
}

#[test]
#[ignore = "needs a debug build"]
fn without_landlock_no_submission_runs_until_the_user_says_so() {
    let folder = Folder::new();
    folder.write("in/ada/bot.sh", format!("echo > ran\n{}", crate::class::LOWEST));
    folder.write("r.toml", "[[bot]]\neach = 'in/*/bot.sh'\naddress = 'board+exec:sh bot.sh'");
    let run = |flag: &str| {
        let referee = as_user(&folder, &format!("--x ada --o builtin:first {flag}"));
        referee.env("REFEREE_TEST_LANDLOCK", "0").run()
    };
    run("").expect(3).says(&["Landlock", "--no-sandbox"]);
    assert!(!std::path::Path::new(&folder.path("in/ada/ran")).exists());
    run("--no-sandbox").expect(0);
    assert_eq!(folder.read("in/ada/ran"), "\n");
}

#[test]
#[ignore = "needs Python"]
fn a_package_that_was_installed_for_the_user_can_be_imported() {
    let folder = Folder::new();
    let mut python = Command::new("/usr/bin/python3");
    let packages =
        python.args(["-m", "site", "--user-site"]).env_clear().env("HOME", folder.path("home"));
    let packages = String::from_utf8(packages.output().unwrap().stdout).unwrap();
    folder.write(&format!("{}/course.py", packages.trim()), FIRST_FREE);
    folder.write("in/ada/bot.py", "from course import move");
    folder.write("r.toml", "[[bot]]\neach = 'in/*/bot.py'\naddress = 'python:bot.py:move'");
    let run = as_user(&folder, "--x ada --o builtin:first").env("HOME", &folder.path("home"));
    assert_eq!(results(&run.json(), "ada"), [1, 0, 0, 0]);
}
