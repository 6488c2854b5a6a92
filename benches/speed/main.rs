//! `cargo bench` measures the referee beside its yardsticks; `cargo bench -- http` runs one part.
//! `REFEREE` names another build to measure, such as an installed one.
//!
//! Machines vary from minute to minute, so the things that a ratio compares are run in turn, and
//! the median ratio of several rounds is reported.

mod bare;
mod class;
mod fairness;
#[path = "../../tests/real_servers/launch.rs"]
mod launch;
mod measure;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/e2e/support/mock.rs"]
mod mock;
mod scale;
mod servers;
mod spectators;
mod throughput;
mod workers;

const PARTS: [(&str, fn()); 15] = [
    ("gomocup", throughput::gomocup),
    ("http", throughput::http),
    ("quiz", throughput::quiz),
    ("codingame", throughput::codingame),
    ("workers", workers::two_at_once),
    ("coordinator", workers::coordinator),
    ("fairness", fairness::fairness),
    ("spectators", spectators::spectators),
    ("servers", servers::servers),
    ("games", scale::games),
    ("bots", scale::bots),
    ("cells", scale::cells),
    ("latency", scale::latency),
    ("search", scale::search),
    ("class", class::class),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|part| part == name) {
            println!("\n{name}");
            run();
        }
    }
}
