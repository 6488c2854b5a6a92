//! Keeps credentials out of tables, records, traces and errors.

use crate::text::encode_for_url;

const HIDDEN: &str = "***";
/// A shorter value is hidden only beside its key: alone it would match innocent text.
const SHORTEST_ALONE: usize = 6;

/// The strings of one bot that must never be shown, even when the bot echoes them.
#[derive(Debug, Clone, Default)]
pub struct Secrets {
    /// What to find and what to show instead, longest first.
    replacements: Vec<(String, String)>,
}

impl Secrets {
    /// Hides `value` after `key`, and wherever else it can be told from other text.
    pub fn add(&mut self, key: &str, value: &str) {
        if !key.is_empty() && !value.is_empty() {
            self.replacements.push((format!("{key}{value}"), format!("{key}{HIDDEN}")));
        }
        // The last word is the token in `Bearer TOKEN`, and a URL ends at `#`.
        let parts = [Some(value), value.rsplit(' ').next(), value.split('#').next()];
        for secret in parts.into_iter().flatten().filter(|part| part.len() >= SHORTEST_ALONE) {
            let in_json = secret.replace('\\', r"\\").replace('"', r#"\""#);
            for spelling in [secret.into(), encode_for_url(secret), in_json] {
                self.replacements.push((spelling, HIDDEN.into()));
            }
        }
        self.replacements.sort_by_key(|(secret, _)| std::cmp::Reverse(secret.len()));
        self.replacements.dedup();
    }

    pub fn hide(&self, text: &str) -> String {
        let hide = |text: String, (secret, shown): &(String, String)| text.replace(secret, shown);
        self.replacements.iter().fold(text.into(), hide)
    }
}

/// An address without its user, password and query values. It need not be a valid one.
pub fn public_address(address: &str) -> String {
    if address.split_once(':').is_some_and(|(head, _)| head.rsplit('+').next() == Some("exec")) {
        return address.into();
    }
    let (scheme, rest) = address.find("://").map_or(("", address), |at| address.split_at(at + 3));
    // An `@` further on may end a password that holds `/` or `?`, so all before it goes.
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_whole = match authority.rsplit('@').next().unwrap_or_default().rsplit_once(':') {
        Some((_, port)) => port == "{port}" || port.ends_with(']') || port.parse::<u16>().is_ok(),
        None => true,
    };
    let credentials = if is_whole { authority } else { rest }.rfind('@').map_or(0, |at| at + 1);
    let rest = rest[credentials..].split('#').next().unwrap_or_default();
    let Some((path, query)) = rest.split_once('?') else { return format!("{scheme}{rest}") };
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((_, value)) if value.starts_with('{') && value.ends_with('}') => pair.into(),
        Some((key, _)) => format!("{key}={HIDDEN}"),
        None => HIDDEN.into(),
    });
    format!("{scheme}{path}?{}", pairs.collect::<Vec<_>>().join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_their_credentials() {
        for (address, public) in [
            ("http://user:pw@host:1/a?key=k&b={board}#f", "http://host:1/a?key=***&b={board}"),
            ("htp://user:p/w?@host/a", "htp://host/a"),
            ("user:pw@localhost:80", "localhost:80"),
            ("http://host/@team/bot?token", "http://host/@team/bot?***"),
            ("http://user:pw@host/?a=b+exec:c", "http://host/?a=***"),
            ("exec:bot --at a@b?", "exec:bot --at a@b?"),
        ] {
            assert_eq!(public_address(address), public);
        }
    }

    #[test]
    fn a_short_secret_is_hidden_only_beside_its_key() {
        let mut secrets = Secrets::default();
        secrets.add("v=", "1");
        secrets.add("Authorization: ", "Bearer opensesame");
        secrets.add("", "auth0|\"a b");
        assert_eq!(secrets.hide(r#"/auth0%7C%22a%20b/ "auth0|\"a b""#), r#"/***/ "***""#);
        assert_eq!(secrets.hide("?v=1 1,1 opensesame"), "?v=*** 1,1 ***");
    }
}
