//! Starts the small bots of this folder on real servers, for the tests and the benchmark.
//! `.ci/install-servers` installs those.

use rustix::process::{Pid, Signal, kill_process_group};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real_servers");
pub const GUNICORN: &str =
    "python3 -B -m gunicorn --no-control-socket --bind 127.0.0.1:{port} flask_bot:app";

/// A command that names `{folder}` is served over TLS, and one that is nginx has gunicorn behind it.
pub const SERVERS: [(&str, &str); 10] = [
    ("Flask", "python3 -B -m flask --app flask_bot run --host 127.0.0.1 --port {port}"),
    ("gunicorn", GUNICORN),
    ("uvicorn", "python3 -B -m uvicorn fastapi_bot:app --host 127.0.0.1 --port {port}"),
    ("Express", "node node_bot.cjs {port}"),
    ("php -S", "php -S 127.0.0.1:{port} bot.php"),
    ("WEBrick", "ruby webrick_bot.rb {port}"),
    ("nginx", "nginx -e stderr -p {folder} -c {folder}/nginx.conf"),
    ("http.server", "python3 -B stdlib_bot.py {port}"),
    ("http.server over TLS", "python3 -B stdlib_bot.py {port} {folder}/cert.pem {folder}/key.pem"),
    ("Node, HTTP/2 only", "node node_bot.cjs {port} {folder}/cert.pem {folder}/key.pem"),
];

pub struct RealServer {
    pub origin: String,
    /// The file of the certificate that it shows, if it does.
    pub certificate: String,
    port: u16,
    child: Child,
    _behind: Option<Box<RealServer>>,
    _folder: TempDir,
}

impl RealServer {
    pub fn start(command: &str) -> RealServer {
        let behind = command.starts_with("nginx").then(|| Box::new(RealServer::start(GUNICORN)));
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        let fill = |text: &str| text.replace("{port}", &port.to_string()).replace("{folder}", path);
        let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        let behind_port = behind.as_ref().map_or(0, |behind| behind.port).to_string();
        for (name, content) in [
            ("cert.pem", issued.cert.pem()),
            ("key.pem", issued.signing_key.serialize_pem()),
            ("nginx.conf", fill(include_str!("nginx.conf")).replace("{behind}", &behind_port)),
        ] {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        let words: Vec<String> = command.split(' ').map(fill).collect();
        let mut program = Command::new(&words[0]);
        program.args(&words[1..]).current_dir(FOLDER).process_group(0);
        let child = program.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect(command);
        let scheme = if command.contains("{folder}") { "https" } else { "http" };
        let (origin, certificate) =
            (format!("{scheme}://localhost:{port}"), format!("{path}/cert.pem"));
        let mut server =
            RealServer { origin, certificate, port, child, _behind: behind, _folder: folder };
        let started = Instant::now();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_running = server.child.try_wait().unwrap().is_none();
            assert!(is_running && started.elapsed().as_secs() < 120, "{command} did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }
}

impl Drop for RealServer {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
