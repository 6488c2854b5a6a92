//! The URL of an HTTP bot: its server, its credentials, and a template for the rest.

use super::Endpoint;
use super::address_error::AddressError;

use crate::protocol::chat::Model;
use crate::protocol::dialect::{Dialect, Preset, Slot, Template};
use crate::secrets::{Secrets, has_unescaped_password};
use crate::text::encode_for_url;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, Clone)]
pub struct WebAddress {
    pub is_https: bool,
    pub endpoint: Endpoint,
    /// The path and query.
    pub target: Template<Slot>,
    pub preset: Preset,
    pub dialect: Dialect,
    pub model: Option<Model>,
}

impl WebAddress {
    pub fn parse(
        url: &str,
        preset: Preset,
        secrets: &mut Secrets,
    ) -> Result<WebAddress, AddressError> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        if has_unescaped_password(rest) {
            return Err(AddressError::UnescapedPassword);
        }
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let rest = rest.trim_end();
        let model = match (preset, fragment.trim()) {
            (Preset::Chat, "") => return Err(AddressError::NoModel),
            (Preset::Chat, name) => Some(Model { name: name.into(), ..Model::default() }),
            _ => None,
        };
        let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let launched = authority.strip_suffix(":{port}");
        let server = Url::parse(&format!("{scheme}://{}", launched.unwrap_or(authority)));
        let server = server.map_err(|error| match error {
            url::ParseError::InvalidPort => AddressError::BadPort,
            _ => AddressError::Url(error, scheme.into()),
        })?;
        let host = server.host_str().filter(|host| !host.contains(['{', '}']));
        let host = host.ok_or(AddressError::PlaceholderInHost)?;
        let port = if launched.is_some() { None } else { server.port_or_known_default() };

        let mut dialect = preset.dialect();
        if !server.username().is_empty() || server.password().is_some() {
            dialect.headers.push((
                "Authorization".into(),
                Template::lenient(&basic_authorization(&server, secrets)),
            ));
        }
        for pair in target.split_once('?').into_iter().flat_map(|(_, query)| query.split('&')) {
            let (key, value) = pair.split_at(pair.find('=').map_or(0, |at| at + 1));
            if !value.contains('{') {
                secrets.add(key, &encode_for_url(value));
                secrets.add("", &percent_decode_str(value).decode_utf8_lossy());
            }
        }
        let target = match target.split_at(target.find('?').unwrap_or(target.len())) {
            ("" | "/", query) => format!("{}{query}", preset.default_path()),
            // Providers give out the address up to here.
            (path, query) if model.is_some() && is_base_url(path) => {
                format!("{}/chat/completions{query}", path.trim_end_matches('/'))
            }
            _ => target.into(),
        };
        // Its placeholders are checked once the names in `keep` are known.
        let target = Template::lenient(&target).map_text(encode_for_url);
        let endpoint = Endpoint::new(&host, port);
        Ok(WebAddress {
            is_https: server.scheme() == "https",
            endpoint,
            target,
            preset,
            dialect,
            model,
        })
    }
}

/// Whether a model's path lacks the endpoint's own name.
fn is_base_url(path: &str) -> bool {
    let last = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    !["completions", "completion", "chat", "invocations"].contains(&last)
}

fn basic_authorization(server: &Url, secrets: &mut Secrets) -> String {
    let [user, password] = [server.username(), server.password().unwrap_or_default()]
        .map(|part| percent_decode_str(part).decode_utf8_lossy());
    let token = BASE64_STANDARD.encode(format!("{user}:{password}"));
    secrets.add("Basic ", &token);
    secrets.add(&format!("{user}:"), &password);
    if password.is_empty() {
        secrets.add("", &user);
    }
    format!("Basic {token}")
}
