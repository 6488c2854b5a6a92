//! The mock bot as a child process. See `tests/mock_bot/bot.rs` for its arguments.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

/// Compiled here, so that it is there however the tests are run. Its path holds a space on purpose.
static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mock_bot");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mock bot");
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if source.read_dir().unwrap().any(|file| modified(&file.unwrap().path()) > modified(&program)) {
        let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let rustc = Command::new("rustc")
            .args(["--edition=2024", "-O", "--out-dir"])
            .args([draft.path(), &source.join("bot.rs")])
            .status();
        assert!(rustc.unwrap().success());
        std::fs::rename(draft.path().join("bot"), &program).unwrap();
    }
    program.to_str().unwrap().into()
});

/// A command line for `exec:` or `start`. It holds double quotes but no single ones.
pub fn mock_command(arguments: &str) -> String {
    format!("\"{}\" {arguments}", windows_mock().unwrap_or_else(|| PROGRAM.clone()))
}

/// The mock as a Windows program, which `.ci/platforms` gives when it runs the referee under Wine.
pub fn windows_mock() -> Option<String> {
    std::env::var("WINDOWS_MOCK").ok()
}

/// An `exec:` address, quoted for `referee()`.
pub fn mock(protocol: &str, options: &str) -> String {
    format!("'{protocol}+exec:{}'", mock_command(&format!("{protocol} stdio {options}")))
}

/// A mock that listens, started by the test and not by the referee.
pub struct MockServer {
    child: Child,
    pub address: String,
}

impl MockServer {
    pub fn start(protocol: &str, options: &str) -> MockServer {
        let mut command = Command::new(&*PROGRAM);
        command.args([protocol, "listen:0"]).args(options.split_whitespace());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let scheme = if protocol == "http" { "http".into() } else { format!("{protocol}+tcp") };
        MockServer { child, address: format!("{scheme}://127.0.0.1:{port}") }
    }
}

impl Drop for MockServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A roster entry that launches a mock. `place` is like `quiz+listen`, or `http+http`.
pub fn mock_entry(name: &str, place: &str, options: &str) -> String {
    let (protocol, transport) = place.split_once('+').unwrap();
    let command = |transport: &str| mock_command(&format!("{protocol} {transport} {options}"));
    let launch = match transport {
        "exec" => format!("address = '{place}:{}'", command("stdio")),
        "http" => {
            format!("address = 'http://127.0.0.1:{{port}}'\nstart = '{}'", command("listen:{port}"))
        }
        "tcp" => format!("address = '{place}://:{{port}}'\nstart = '{}'", command("listen:{port}")),
        _ => format!("address = '{place}://:{{port}}'\nstart = '{}'", command("dial:{port}")),
    };
    format!("[[bot]]\nname = '{name}'\n{launch}\n")
}
