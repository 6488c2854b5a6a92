//! A learning platform's download, taken to its gradebook.

use crate::class::flag;
use crate::support::*;
use serde_json::{Value, json};
use std::io::{Cursor, Write};
use std::process::Command;
use zip::write::SimpleFileOptions;

/// Takes the lowest free cell, which is right in 2,651 of 4,520 positions: 5.87 out of 10.
const LOWEST: &str = r#"set -f
while IFS= read -r board; do
  IFS=X; set -- $board; crosses=$#; IFS=O; set -- $board
  if [ $crosses = $# ]; then mark=X; else mark=O; fi
  printf '%s\n' "${board%% *}$mark${board#* }"
done
"#;
const WITH_HELPER: &str = ". ./helper.sh";
const BROKEN: &str = "while read -r board; do echo no; done";

pub fn zip<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A command for bots in the shell, which need a roster to say how they are run.
fn in_shell(folder: &Folder, command: &str) -> Referee {
    folder.write("sh.toml", "entry = 'bot.sh'\n[defaults]\naddress = 'board+exec:sh {file}'");
    let mut run = referee(&format!("{command} --roster sh.toml {}", flag()));
    run.0.current_dir(folder.path(""));
    run
}

/// `book` has `{…}` around what the referee is to add.
#[track_caller]
fn fills(download: Vec<u8>, book: &str, options: &str) -> Output {
    let folder = Folder::new();
    let before: String = book.split(['{', '}']).step_by(2).collect();
    folder.write("in.zip", &download);
    folder.write("book.csv", &before);
    let command = format!("grade in.zip --gradebook book.csv --format csv {options}");
    let output = in_shell(&folder, &command).run().expect(0);
    assert_eq!(output.stdout, book.replace(['{', '}'], ""), "{}", output.stderr);
    assert_eq!(
        (std::fs::read(folder.path("in.zip")).unwrap(), folder.read("book.csv")),
        (download, before)
    );
    output
}

fn column(grades: &Value, key: &str) -> Value {
    let rows = grades["grades"].as_array().unwrap().iter();
    rows.map(|row| (row["name"].as_str().unwrap().to_string(), row[key].clone())).collect()
}

#[test]
fn a_canvas_download_fills_its_gradebook() {
    let wrapped = zip(&[("hw/Bot.SH", LOWEST), ("__MACOSX/hw/._Bot.SH", "\0")]);
    let download = zip(&[
        ("aada_11_701_bot.sh", WITH_HELPER.as_bytes()),
        ("aada_11_702_helper-1.sh", LOWEST.as_bytes()),
        ("aada_LATE_12_703_bot-2.sh", BROKEN.as_bytes()),
        ("bbob_13_704_work.zip", &wrapped),
        ("ccy_14_text.html", b"see my repository"),
        ("ddi_15_705_bot.sh", BROKEN.as_bytes()),
        ("eed_99_706_bot.sh", BROKEN.as_bytes()),
    ]);
    let book = "\u{feff}Student;ID;Section;Bot (7);Bot 2 (8)\r\n;;;Manual Posting;\r\n    Points Possible;;;10,00;5,00\r\n\
        \"A, Ada\";12;x;{0,00};1,50\r\n\"A, Ada\";11;x;{5,87};\r\n\"B, Bob\";13;\"x;y\";{5,87};\r\n\
        \"C, Cy\";14;x;;\r\n\"D, Di\";15;x;EX;\r\n\"E, Ed\";16;x;3,00;\r\n";
    fills(download, book, "--column bot").says(&[
        "not found in the gradebook: eed (99)",
        "handed nothing in: Ed E (16)",
        "excused in the gradebook: Di D (15)",
        "graded, late",
        "ccy: has no file bot.sh, only text.html",
    ]);
}

#[test]
fn a_feedback_page_calls_a_student_what_the_gradebook_does() {
    let folder = Folder::new();
    let grade = |files: &[(&str, &str)]| {
        folder.write("in.zip", zip(files));
        in_shell(
            &folder,
            "grade in.zip --gradebook book.csv --column Bot --points 1 --feedback out",
        )
        .run()
        .expect(0)
    };
    folder.write("book.csv", "Student,ID,Bot (7)\n\"Adams, Ann\",11,\n");
    let others = [("bbob_12_702_bot.sh", BROKEN), ("ccy_13_703_bot.sh", BROKEN)];
    grade(&[("adamsann_11_701_bot.sh", LOWEST), others[0]]);
    let page = folder.read("out/adamsann.html");
    assert!(page.contains("<h1>Feedback for Ann Adams</h1>"));
    assert!(page.contains("Shortest defeat") && page.matches("adamsann").count() == 1);
    assert!(folder.read("out/bbob.html").contains("<h1>Feedback for bbob</h1>"));
    grade(&others);
    assert!(!std::fs::exists(folder.path("out/adamsann.html")).unwrap());
}

#[test]
fn a_moodle_download_fills_its_worksheet_in_any_language() {
    let download = zip(&[
        ("Ada A_21_assignsubmission_file/hw/bot.sh", WITH_HELPER),
        ("Ada A_21_assignsubmission_file/hw/helper.sh", LOWEST),
        ("Ada A_22_assignsubmission_file_/bot.sh", BROKEN),
        ("Bob B_23_assignsubmission_file_bot.sh", BROKEN),
        ("Team_24_assignsubmission_file/bot.sh", BROKEN),
    ]);
    let english = "Identifier,\"Full name\",Status,Grade,\"Maximum Grade\"\n\
        \"Participant 22\",\"Ada A\",\"Submitted for grading - 2 hours late\",{0.00},20.00\n\
        \"Participant 21\",\"Ada A\",\"Submitted for grading\",{11.73},20.00\n\
        \"Participant 23\",\"Bob B\",,{0.00},20.00\n\"Participant 24\",\"Cy C\",,,20.00\n";
    fills(download.clone(), english, "").says(&["graded, late", "gradebook: Team (24)"]);
    let german =
        "ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in 21,Ada A,{\"5,87\"},\"10,00\"";
    fills(download, german, "--column Bewertung");
}

#[test]
fn only_the_latest_attempt_of_a_blackboard_download_counts() {
    let download = zip(&[
        ("HW_1_a_ada_attempt_2025-01-09-08-00-00_bot.sh", LOWEST),
        ("HW_1_a_ada_attempt_2025-01-09-08-00-00.txt", "Name: Ada A (a_ada)\r\n"),
        ("HW_1_a_ada_attempt_2025-01-02-08-00-00_bot.sh", BROKEN),
        ("HW_1_b_ada_attempt_2025-01-02-08-00-00_bot.sh", LOWEST),
        ("HW_1_b_ada_attempt_2025-01-03-08-00-00_bot.sh", BROKEN),
        ("HW_1_b_ada_attempt_2025-01-03-08-00-00.txt", "Name: Ada B (b_ada)\r\n"),
    ]);
    let book = "Last Name,First Name,Username,HW_1 [Total Pts: 10 Score] |44\nA,Ada,a_ada,{5.87}\nB,Ada,b_ada,{0.00}\n";
    fills(download, book, "--column HW_1");
}

#[test]
fn a_gradescope_export_is_matched_by_student_number_and_not_by_canvas_id() {
    let metadata = "---\nsubmission_3:\n  :submitters:\n  - :name: Ada A\n    :sid: '031'\n  - :name: Bob B\n    \
        :sid: '32'\n  :history:\n  - :submitters:\n    - :name: Cy C\nsubmission_4:\n  :submitters:\n  - :name: Cy C\n    :sid: '33'\n";
    let download = zip(&[
        ("export/submission_metadata.yml", metadata),
        ("export/submission_3/bot.sh", LOWEST),
        ("export/submission_4/bot.sh", BROKEN),
    ]);
    let book = "Student,ID,SIS User ID,Bot (7)\n\"A, Ada\",33,31,{1.17}\n\"B, Bob\",2,32,{1.17}\n\"C, Cy\",31,33,{0.00}\n";
    fills(download, book, "--column Bot --points 2");
}

#[test]
fn a_gradebook_that_cannot_be_filled_is_refused_before_any_work() {
    for (book, phrase) in [
        ("", "is empty"),
        ("PK\x03\x04", "is not a CSV file"),
        ("Student,ID,Quiz (1)\nada,1,", "headings: Student, ID, Quiz (1)"),
        ("Student,ID,Bot (1),Bot (2)\nada,1,,", "one of: Bot (1), Bot (2)"),
        ("Student,ID,Bot\nada,1,", "give --points"),
        ("Student,ID,Bot\nPoints Possible,,\"1,000\"\nada,1,", "give --points"),
        ("Student,ID,Bot\n\"ada,1,\nbob,2,", "row 2 that is never closed"),
        ("Team,Bot\nx,", "who a student is"),
    ] {
        let folder = Folder::new();
        let run = referee("grade builtin:first --column Bot --gradebook")
            .arg(&folder.write("b.csv", book));
        run.expect_refusal(&[phrase]);
    }
}

#[test]
fn a_hostile_archive_costs_only_its_student_and_little_memory() {
    let folder = Folder::new();
    let bomb = zip(&[("bot.sh", vec![0; 50_000_001])]);
    let mut liar = bomb.clone();
    let index = liar.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    liar[index + 24..index + 28].copy_from_slice(&9u32.to_le_bytes());
    let names: Vec<String> = (0..5_001).map(|number| number.to_string()).collect();
    let crowd = zip(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    let nested = (0..4).fold(zip(&[("bot.sh", LOWEST)]), |inner, _| zip(&[("in.zip", inner)]));
    let mut linked = zip::ZipWriter::new(Cursor::new(Vec::new()));
    linked
        .add_symlink("bot.sh", folder.write("answer.sh", LOWEST), SimpleFileOptions::default())
        .unwrap();
    let download = zip(&[
        ("bomb.zip", bomb),
        ("liar.zip", liar),
        ("crowd.zip", crowd),
        ("nested.zip", nested),
        ("climber.zip", zip(&[("bot.sh", LOWEST), ("a/../../../escaped", "")])),
        ("cut.zip", zip(&[("bot.sh", LOWEST)])[..60].to_vec()),
        ("linked.zip", linked.finish().unwrap().into_inner()),
        ("sound.zip", zip(&[("bot.sh", LOWEST)])),
    ]);
    folder.write("in.zip", download);
    let inner = in_shell(&folder, "grade in.zip --positions 20").0;
    let mut capped = Command::new("sh");
    capped
        .args(["-c", "ulimit -d 100000; exec \"$@\"", "sh"])
        .arg(inner.get_program())
        .args(inner.get_args());
    capped.current_dir(folder.path("")).env("TMPDIR", folder.path(""));
    let grades = Referee(capped).json();
    let (problems, scores) = (column(&grades, "problem"), column(&grades, "score"));
    for (name, phrase) in [
        ("bomb", "more than 50 MB"),
        ("liar", ""),
        ("crowd", "more than 5000 files"),
        ("nested", "nested more than 3 deep"),
        ("climber", "leads out of its folder"),
        ("cut", "could not be unpacked"),
        ("linked", "is empty"),
    ] {
        assert!(
            problems[name].as_str().unwrap().contains(phrase) && scores[name].is_null(),
            "{grades}"
        );
    }
    assert_eq!(column(&grades, "status")["sound"], "graded");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3, "something was left behind");
}

#[test]
fn next_weeks_download_replays_only_the_students_who_changed() {
    let folder = Folder::new();
    let week = |files: &[(&str, &str)]| {
        folder.write("in.zip", zip(files));
        in_shell(&folder, "tournament in.zip --record r.jsonl --extend").run().expect(0)
    };
    let [ada, bob] = [("ada_1_71_bot.sh", LOWEST), ("bob_2_72_bot.sh", LOWEST)];
    week(&[ada, bob, ("cy_3_73_bot.sh", BROKEN), ("di_4_74_notes.pdf", "")])
        .says(&["6 to play", "di is left out"]);
    week(&[("ada_1_81_bot-1.sh", LOWEST), bob, ("cy_LATE_3_83_bot-1.sh", LOWEST)])
        .says(&["cy has changed", "4 to play"]);
}

#[test]
fn only_the_pages_of_students_who_are_gone_are_removed() {
    let (folder, long) = (Folder::new(), "語".repeat(84));
    for name in ["ada", "bob", &long] {
        folder.write(&format!("in/{name}/bot.sh"), LOWEST);
    }
    let grade = |path: &str| {
        let command = format!("grade {path} --positions 9 --feedback in/out --html all.html");
        in_shell(&folder, &command).run().expect(0);
        std::fs::read_dir(folder.path("in/out")).unwrap().count()
    };
    assert_eq!([grade("in"), grade("in/ada")], [3, 3]);
    folder.write("in/out/bob-kept.html", folder.read("in/out/bob.html"));
    folder.write("in/out/notes.html", "mine");
    std::fs::remove_dir_all(folder.path("in/bob")).unwrap();
    assert_eq!(grade("in"), 4);
    assert!(!std::fs::exists(folder.path("in/out/bob.html")).unwrap());
    assert!(folder.read("all.html").contains("href=\"in/out/ada.html\""));
    assert!(folder.read("in/out/ada.html").contains("a sample of positions"));
}

#[test]
fn an_interrupted_run_prints_the_grades_so_far() {
    let folder = Folder::new();
    folder.write("in/ada/bot.sh", LOWEST);
    folder.write("in/slow/bot.sh", "sleep 600");
    let command =
        "grade in --positions 9 --feedback out --timeout 500s --concurrency 2 --format json";
    let running = in_shell(&folder, command).spawn();
    eventually("a page", || {
        std::fs::read(folder.path("out/ada.html")).is_ok_and(|it| !it.is_empty())
    });
    running.signal(rustix::process::Signal::TERM);
    let grades = running.finish().expect(130).json();
    assert_eq!(
        (column(&grades, "status"), &grades["unplayed"][0]["bot"]),
        (json!({"ada": "graded"}), &json!("slow"))
    );
}

const C_HEAD: &str = "#include <stdio.h>\n#include <string.h>\n";

#[test]
#[ignore = "needs Python, Node, Java, C and C++"]
fn five_languages_run_with_no_roster_and_each_page_begins_with_what_to_fix() {
    let lowest = "def move(board):\n    return sum(board, []).index(None)\n";
    let c = |body: &str| {
        format!(
            "{C_HEAD}int pick(char *);\nint main(void) {{ char l[99]; while (fgets(l, 99, stdin)) {{ {body} }} }}"
        )
    };
    let pick = format!("{C_HEAD}int pick(char *l) {{ return strcspn(l, \"-\"); }}");
    let java = "package hw;\npublic class Bot { public static void main(String[] a) { var in = new java.util.Scanner(System.in);\n\
        while (in.hasNextLine()) System.out.println(in.nextLine().indexOf('.')); } }";
    let cpp = "#include <iostream>\nint main() { std::string l; while (getline(std::cin, l)) std::cout << l.find('_') << std::endl; }";
    let errors: String =
        (0..300).map(|at| format!("int f{at}(void) {{ return wrong{at}; }}\n")).collect();
    let folder = Folder::new();
    for (file, text) in [
        ("python/hw/Bot.PY", "import helper\ndef move(board): return helper.move(board)"),
        ("python/hw/helper.py", lowest),
        ("renamed.py.txt", lowest),
        ("js/ai.js", "function bestMove(board) { return board.flat().indexOf(null); }"),
        ("c/main.c", &c("printf(\"%d\\n\", pick(l)); fflush(stdout);")),
        ("c/pick.c", &pick),
        ("cpp/bot.cpp", cpp),
        ("java/src/hw/Bot (1).java", java),
        ("errors/bot.c", &errors),
        ("segfault/bot.c", &c("*(volatile int *) 0 = 1;")),
        ("unflushed/bot.c", &c("printf(\"%d\\n\", (int) strcspn(l, \"-\"));")),
        ("syntax/bot.py", "def move(board)\n"),
        ("misspelt/bot.py", "def move(board):\n    return frist(board)\n"),
        ("endless/bot.py", "def move(board):\n    while True: pass\n"),
        ("riddle/bot.py", "def move(a, b, c):\n    return a.think(b, c)\n"),
        ("imports/bot.py", "import not_handed_in\n"),
        ("essay/report.pdf", ""),
    ] {
        folder.write(&format!("in/{file}"), text);
    }
    let grades =
        referee(&format!("grade {} --feedback {}", folder.path("in"), folder.path("out"))).json();
    let (statuses, scores) = (column(&grades, "status"), column(&grades, "score"));
    let lowest = json!(2651.0 / 4520.0);
    let sound = ["python", "renamed", "js", "c", "cpp", "java"];
    for (name, status, score, phrase) in
        sound.map(|it| (it, "graded", lowest.clone(), "missed a win")).into_iter().chain([
            (
                "errors",
                "did-not-build",
                json!(0.0),
                "return wrong0; }\n      |                       ^~~~~~",
            ),
            ("segfault", "graded", json!(0.0), "segmentation fault"),
            ("unflushed", "graded", json!(0.0), "fflush"),
            ("syntax", "did-not-load", json!(0.0), "bot.py&quot;, line 1"),
            ("misspelt", "graded", json!(0.0), "return frist(board)"),
            ("endless", "graded", json!(0.0), "never ends"),
            ("riddle", "unknown-format", Value::Null, "could not be graded automatically"),
            ("imports", "unknown-format", Value::Null, "not_handed_in"),
            ("essay", "missing", Value::Null, "only report.pdf"),
        ])
    {
        assert_eq!((name, &statuses[name], &scores[name]), (name, &json!(status), &score));
        let page = folder.read(&format!("out/{name}.html"));
        let first = page.split("<section").nth(1).unwrap().split("</section>").next().unwrap();
        assert!(first.contains(phrase), "{name}: {first}");
    }
}

#[test]
#[ignore = "needs Python"]
fn the_gradescope_set_up_of_the_manual_writes_results_even_for_a_broken_submission() {
    let script = crate::readme::blocks(include_str!("../../docs/class.md"), "bash").concat();
    for (source, score, phrase) in [
        ("def move(board): return sum(board, []).index(None)", 5.87, "missed a win"),
        ("def move(board) return", 0.0, "SyntaxError"),
    ] {
        let folder = Folder::new();
        folder.write("submission/mine.py", source);
        folder.write("submission/test_mine.py", "");
        folder.write("results/results.json", "");
        crate::readme::run(&script.replace("/autograder/", &folder.path("")));
        let results: Value = serde_json::from_str(&folder.read("results/results.json")).unwrap();
        assert!(
            results["score"] == score && results["output"].as_str().unwrap().contains(phrase),
            "{results}"
        );
    }
}
