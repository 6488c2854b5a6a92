//! The frame of every page: its scripts and styles, inlined under a policy that allows no others.

use super::markup::escape;
use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{SHA256, digest};

macro_rules! web_files {
    ($($path:literal),+) => {
        concat!($(include_str!(concat!("../../../web/src/", $path))),+)
    };
}

const SHARED_STYLES: &str = web_files!("page.css", "board/board.css");
const SHARED_MODULES: &str = web_files!(
    "dom.js",
    "people.js",
    "board/cells.js",
    "board/layers.js",
    "board/cube.js",
    "board/board.js"
);

/// What one kind of page adds to the shared files.
pub struct Shell {
    styles: &'static str,
    /// Each after the modules that it imports.
    modules: &'static str,
    /// Where the script may send requests.
    connect_source: &'static str,
}

pub const REPORT: Shell = Shell {
    styles: web_files!("report/report.css", "report/tables.css", "report/games.css"),
    modules: web_files!(
        "report/charts.js",
        "report/cross-table.js",
        "report/faults.js",
        "report/replay.js",
        "report/games.js",
        "report/main.js"
    ),
    connect_source: "'none'",
};

const PLAY: Shell = Shell {
    styles: web_files!("play/play.css"),
    modules: web_files!("play/link.js", "play/reminder.js", "play/main.js"),
    connect_source: "'self'",
};

/// The page on which a person plays.
pub fn play_page() -> String {
    PLAY.wrap("referee", web_files!("play/body.html"))
}

impl Shell {
    pub fn wrap(&self, title: &str, body: &str) -> String {
        let styles = join([SHARED_STYLES, self.styles]);
        let script = join([SHARED_MODULES, self.modules]);
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             base-uri 'none'; form-action 'none'; img-src data:; connect-src {}; \
             style-src '{}'; script-src '{}'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n\
             <title>{}</title>\n<style>{styles}</style>\n</head>\n<body>\n{body}\
             <script type=\"module\">{script}</script>\n</body>\n</html>\n",
            self.connect_source,
            fingerprint(&styles),
            fingerprint(&script),
            escape(title),
        )
    }
}

/// Makes one module of several by dropping their imports, each of which is a single line.
/// Line ends become LF, since a browser does the same before it checks a fingerprint.
fn join(files: [&str; 2]) -> String {
    let lines = files.into_iter().flat_map(str::lines);
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

fn fingerprint(source: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(digest(&SHA256, source.as_bytes())))
}
