//! A tournament in each rule set, among all the kinds of bot that can play it.

use super::{footprint, limited, servers};
use crate::support::*;
use crate::{kept_games, sandbox};

const CONCURRENCY: usize = 4;
const SCRIPT: &str = r#"
while read -r board; do
  before=${board%%-*}
  echo "DEBUG depth 3"
  echo "I play ${#before}"
done
"#;
const SCRIPT_KEYS: &str = r#"send = "{board}"
symbols = { empty = "-", x = "X", o = "O" }
reply = { pattern = 'I play (?<cell>\d+)' }"#;

/// A roster, and the verdict that each of its misbehaving bots must get.
#[derive(Default)]
struct Field {
    entries: Vec<String>,
    verdicts: Vec<String>,
}

impl Field {
    /// `verdict` is empty for an honest bot.
    fn add(&mut self, name: &str, entry: String, verdict: &str) {
        self.entries.push(entry);
        if !verdict.is_empty() {
            self.verdicts.push(format!("{name} {verdict}"));
        }
    }

    fn at(&mut self, name: &str, address: &str, keys: &str, verdict: &str) {
        self.add(
            name,
            format!("[[bot]]\nname = '{name}'\naddress = '{address}'\n{keys}\n"),
            verdict,
        );
    }

    fn mock(&mut self, name: &str, place: &str, options: &str, keys: &str, verdict: &str) {
        self.add(name, format!("{}{keys}\n", mock_entry(name, place, options)), verdict);
    }
}

fn field(rules: &str, folder: &Folder, confined: &str) -> Field {
    let mut field = Field::default();
    field.at("random", "builtin:random", "", "");
    field.at("roundabout", &servers::roundabout().url(), "", "");
    field.at("busy", &servers::busy().url(), "", "");
    field.at("outages", &servers::with_outages().url(), "", "disconnected");
    for (name, words, verdict) in
        [("model", "Hm. Final Answer: {move}", ""), ("rambler", "Not {move}, I think", "malformed")]
    {
        field.at(name, &format!("chat+{}#small", servers::model(words).url()), "", verdict);
    }
    if matches!(rules, "plain" | "ultimate") {
        field.mock("codingame", "codingame+exec", "", confined, "");
        field.mock("garbler", "codingame+exec", "quirk=garbage", "", "malformed");
    }
    match rules {
        "plain" => {
            let script = format!("board+exec:sh {}", folder.write("bots/script.sh", SCRIPT));
            field.at("script", &script, SCRIPT_KEYS, "");
            field.at("undescribed", &servers::undescribed().url(), "", "");
            let keys = format!("reply = {{ cell = '/cell' }}\n{}", kept_games::BY_ID);
            field.at("keeper", &(kept_games::server().url() + "/move/{id}"), &keys, "");
            field.mock("server", "http+http", "", confined, "");
            field.mock(
                "parent",
                "quiz+exec",
                "quirk=grandchild-and-crash",
                confined,
                "disconnected",
            );
        }
        "gravity" => {
            for (name, offset, verdict) in [("connectx", 0, ""), ("wide", 7, "out-of-range")] {
                field.at(
                    name,
                    &format!("connectx+{}", servers::connectx(offset).url()),
                    "",
                    verdict,
                );
            }
        }
        // The mock does not know which moves renju forbids.
        "caro" => field.mock("brain", "gomocup+exec", "random", confined, ""),
        "renju" => field.mock("crasher", "gomocup+exec", "quirk=crash", confined, "disconnected"),
        _ => {}
    }
    field
}

/// Plays about `wanted` games. `more` may add to the field.
fn soak(rules: &str, wanted: u64, more: impl Fn(&mut Field, &Folder, &str)) {
    let (folder, temporary) = (Folder::new(), Folder::new());
    let confined = if sandbox::is_enforced() { "sandbox = true" } else { "" };
    let mut field = field(rules, &folder, confined);
    more(&mut field, &folder, confined);
    let (roster, bots) = (folder.write("r.toml", field.entries.concat()), field.entries.len());
    let record = folder.path("games.jsonl");
    let arguments = format!(
        "tournament --roster {roster} --rules {rules} --games {} --seed 1 --concurrency {CONCURRENCY} \
        --timeout 1m --grace 1m --retries 0 --withdraw-after 0 --workers 3 --record {record} --format json",
        wanted.div_ceil((bots * (bots - 1)) as u64)
    );
    let referee = limited("-d 64000", &arguments).env("TMPDIR", &temporary.path(""));
    let (summary, _) = footprint::measure(referee, &record, bots * CONCURRENCY);

    field.verdicts.sort();
    assert_eq!(footprint::verdicts(&summary), field.verdicts, "{:#}", summary["faults"]);
    let [wins, ties, losses, forfeits] = results(&summary, "outages");
    assert!(forfeits < wins + ties + losses, "an outage costs only the games that it falls in");
    assert_eq!(std::fs::read_dir(temporary.path("")).unwrap().count(), 0);
}

/// With the share of the soak's games that each gets: those on large boards are long.
const RULE_SETS: [(&str, u64); 5] =
    [("plain", 4), ("ultimate", 10), ("gravity", 10), ("renju", 20), ("caro", 20)];

#[test]
fn in_every_rule_set_only_the_guilty_forfeit_and_nothing_grows() {
    for (rules, share) in RULE_SETS {
        soak(rules, footprint::games_wanted() / share, |_, _, _| {});
    }
}

#[test]
#[ignore = "needs Python"]
fn python_functions_join_in() {
    let sources = [
        ("function", "def move(board, legal): return legal[0]", ""),
        ("raiser", "def move(board): raise KeyError(1)", "refused"),
    ];
    for (rules, share) in &RULE_SETS[..3] {
        soak(rules, footprint::games_wanted() / share, |field, folder, confined| {
            for (name, source, verdict) in sources {
                folder.write(&format!("bots/{name}.py"), source);
                let keys = format!("dir = 'bots'\n{confined}");
                field.at(name, &format!("python:{name}.py:move"), &keys, verdict);
            }
        });
    }
}
