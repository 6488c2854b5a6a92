//! The frame of every page: its scripts and styles, inlined under a policy that allows no others.

use super::markup::escape;
use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, File, include_dir};
use ring::digest::{SHA256, digest};
use serde_json::{Map, json};

static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/src");

/// Marks a feedback page, so that a later run can tell it from the teacher's own files.
const OWNER: &str = "<meta name=\"referee-feedback\" content=\"";

/// One kind of page.
pub struct Template {
    /// In `web/src`: what it adds to the shared files. Its `main.js` is run.
    folder: &'static str,
    /// Where the script may send requests.
    connect_source: &'static str,
}

pub const REPORT: Template = Template { folder: "report", connect_source: "'none'" };
const PLAY: Template = Template { folder: "play", connect_source: "'self'" };

const LIVE: Template = Template { folder: "live", connect_source: "'self'" };

/// The page on which an audience follows a run.
pub fn live_page() -> String {
    LIVE.wrap("referee", None, include_str!("../../../web/src/live/body.html").into())
}

/// The page on which a person plays.
pub fn play_page() -> String {
    PLAY.wrap("referee", None, include_str!("../../../web/src/play/body.html").into())
}

/// The bot whose feedback page begins like this, if it is one.
pub fn feedback_owner(start: &str) -> Option<String> {
    let name = start.split_once(OWNER)?.1.split_once('"')?.0;
    Some(html_escape::decode_html_entities(name).into())
}

impl Template {
    /// The shared files first, so that the page's own styles win.
    fn files(&self, extension: &'static str) -> impl Iterator<Item = &'static File<'static>> {
        let folders = ["board", self.folder].into_iter().filter_map(|name| WEB.get_dir(name));
        let files = WEB.files().chain(folders.flat_map(Dir::files));
        files.filter(move |file| file.path().extension().is_some_and(|it| it == extension))
    }

    pub fn wrap(&self, title: &str, owner: Option<&str>, mut body: String) -> String {
        let styles: String = self.files("css").filter_map(File::contents_utf8).collect();
        let mut imports = Map::new();
        for module in self.files("js") {
            let source = BASE64_STANDARD.encode(module.contents());
            let url = format!("data:text/javascript;base64,{source}");
            imports.insert(format!("referee/{}", module.path().display()), url.into());
        }
        // A nonce, unlike a hash, passes to imports. No text in the page can hold its own digest.
        let digests = [title, &body].map(|text| digest(&SHA256, text.as_bytes()).as_ref().to_vec());
        let nonce = BASE64_STANDARD.encode(digest(&SHA256, &digests.concat()));
        let owner = owner.map(|name| format!("{OWNER}{}\">\n", escape(name))).unwrap_or_default();
        let head = format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             base-uri 'none'; form-action 'none'; img-src data:; connect-src {}; \
             style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n\
             {owner}<title>{}</title>\n<style nonce=\"{nonce}\">{styles}</style>\n\
             <script type=\"importmap\" nonce=\"{nonce}\">{}</script>\n</head>\n<body>\n",
            self.connect_source,
            escape(title),
            json!({"imports": imports}),
        );
        let foot = format!(
            "<script type=\"module\" nonce=\"{nonce}\">import \"referee/{}/main.js\";</script>\n\
             </body>\n</html>\n",
            self.folder,
        );
        body.insert_str(0, &head);
        body + &foot
    }
}
