//! Keeps credentials out of tables, records, traces and errors.

mod redactor;

pub use redactor::Redactor;

use std::collections::BTreeSet;

const HIDDEN: &str = "***";
/// A shorter value is hidden only beside its key: alone it would match innocent text.
const MIN_LENGTH_ALONE: usize = 6;

/// Values that must never be shown, each after the key that has to come before it, if any.
#[derive(Debug, Clone, Default)]
pub struct Secrets {
    values: BTreeSet<(String, String)>,
    /// The names of the variables that they were read from.
    pub variables: BTreeSet<String>,
}

impl Secrets {
    /// Hides `value` after `key`, and wherever else it can be told from other text.
    pub fn add(&mut self, key: &str, value: &str) {
        if !key.is_empty() && !value.is_empty() {
            self.values.insert((key.into(), value.into()));
        }
        // The last word is the token in `Bearer TOKEN`, and a URL ends at `#`.
        let parts = [Some(value), value.rsplit(' ').next(), value.split('#').next()];
        let parts = parts.into_iter().flatten().filter(|part| part.len() >= MIN_LENGTH_ALONE);
        self.values.extend(parts.map(|part| (String::new(), part.into())));
    }

    pub fn union<'a>(all: impl IntoIterator<Item = &'a Secrets>) -> Secrets {
        let mut union = Secrets::default();
        for secrets in all {
            union.values.extend(secrets.values.iter().cloned());
            union.variables.extend(secrets.variables.iter().cloned());
        }
        union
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
        let secrets = Redactor::new([&secrets]);
        assert_eq!(secrets.hide(r#"/auth0%7C%22a%20b/ "auth0|\"a b""#), r#"/***/ "***""#);
        assert_eq!(secrets.hide("?v=1 1,1 opensesame"), "?v=*** 1,1 ***");
    }
}
