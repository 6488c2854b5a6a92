//! The project inside other people's: their Cargo workspace, and their cluster.

use crate::support::*;
use serde_json::Value;
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn cargo_accepts_a_copy_inside_another_workspace() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = []");
    for (name, copy) in [("", "tools/referee"), ("fuzz", "tools/referee/fuzz")] {
        let manifest = std::fs::read(format!("{PROJECT}/{name}/Cargo.toml")).unwrap();
        let manifest = folder.write(&format!("{copy}/Cargo.toml"), manifest);
        folder.write(&format!("{copy}/src/lib.rs"), "");
        folder.write(&format!("{copy}/benches/speed/main.rs"), "");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
        let metadata = Referee(cargo).arg("--manifest-path").arg(&manifest).run().expect(0).json();
        assert!(metadata["workspace_root"].as_str().unwrap().ends_with(copy));
    }
}

/// Runs a task of the job array as Slurm would, and returns its seed.
fn slurm_task(options: &[&str], code: i32) -> Option<Value> {
    let folder = Folder::new();
    let bot = |name| format!("[[bot]]\nname = '{name}'\naddress = 'builtin:random'\n");
    let roster = folder.write("r.toml", bot("a") + &bot("b"));
    let mut shell = Command::new("sh");
    shell.args([&format!("{PROJECT}/examples/tournament.sbatch"), &roster, &folder.path("")]);
    shell.args(options).env_remove("SEED").env_remove("SHARDS");
    let task = Referee(shell).env("PATH", &path_with_referee()).env("SLURM_ARRAY_TASK_ID", "1");
    let output = task.env("SLURM_ARRAY_TASK_COUNT", "2").arg("--format=json").run().expect(code);
    (code == 0).then(|| output.json()["seed"].clone())
}

#[test]
fn the_slurm_example_passes_on_a_seed_and_a_concurrency() {
    assert_eq!(slurm_task(&[], 0).unwrap(), 1);
    assert_eq!(slurm_task(&["--seed", "7", "--concurrency", "2"], 0).unwrap(), 7);
    assert_eq!(slurm_task(&["--concurrency=2", "--seed=8"], 0).unwrap(), 8);
    // Only the referee can refuse this, so it must have been given it.
    slurm_task(&["--concurrency", "many"], 2);
}
