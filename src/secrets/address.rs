//! The secrets in an address.

use super::{HIDDEN, MIN_LENGTH_ALONE, is_credential};
use crate::text::escape_variables;
use std::net::IpAddr;

/// An address without its user, password and query values. It need not be a valid one.
pub fn public_address(address: &str) -> String {
    if is_command(address) {
        return address.into();
    }
    let (scheme, rest) = split_scheme(address);
    let rest = rest[credentials_length(rest)..].split('#').next().unwrap_or_default();
    let Some((path, query)) = rest.split_once('?') else { return format!("{scheme}{rest}") };
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((_, value)) if is_placeholder(value) => pair.into(),
        Some((key, _)) => format!("{key}={HIDDEN}"),
        None => HIDDEN.into(),
    });
    format!("{scheme}{path}?{}", pairs.collect::<Vec<_>>().join("&"))
}

/// Whether an `@` beyond the host ends a password that holds `/`, `?` or `#`. `url` has no scheme.
pub fn has_unescaped_password(url: &str) -> bool {
    let (authority, rest) = url.split_at(url.find(['/', '?', '#']).unwrap_or(url.len()));
    let server = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = server.rsplit_once(':').unwrap_or((server, "80"));
    if port != "{port}" && !port.ends_with(']') && port.parse::<u16>().is_err() {
        return rest.contains('@');
    }
    let is_surely_host =
        host == "localhost" || host.starts_with('[') || host.parse::<IpAddr>().is_ok();
    // A query's value may be an email address, and a path or a model may start with `@`.
    let before_values = rest.split('=').next().unwrap_or_default();
    let ends_password =
        |(at, _): (usize, &str)| !(host.contains('.') && rest[..at].ends_with(['/', '#']));
    authority.contains(':')
        && !is_surely_host
        && before_values.match_indices('@').any(ends_password)
}

/// The address for a roster, with a `${VARIABLE}` for each secret; and what each variable holds.
pub fn with_variables(address: &str, bot: &str) -> (String, Vec<(String, String)>) {
    let address = escape_variables(address);
    if is_command(&address) {
        return (address, Vec::new());
    }
    let mut variables: Vec<(String, String)> = Vec::new();
    let mut variable = |part: &str, purpose: String| {
        let name = variable_name(&format!("{bot}_{part}"));
        let earlier = variables.iter().filter(|(known, _)| known.starts_with(&name)).count();
        let name = if earlier == 0 { name } else { format!("{name}_{}", earlier + 1) };
        variables.push((name.clone(), purpose));
        format!("${{{name}}}")
    };
    let (scheme, rest) = split_scheme(&address);
    let (credentials, rest) = rest.split_at(credentials_length(rest));
    let credentials = match credentials.trim_end_matches('@').split_once(':') {
        _ if credentials.is_empty() => String::new(),
        Some((user, password)) if !password.is_empty() => {
            format!("{user}:{}@", variable("password", "password".into()))
        }
        _ => format!("{}@", variable("token", "user name".into())),
    };
    let (rest, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    let (path, query) = rest.split_at(rest.find('?').map_or(rest.len(), |at| at + 1));
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((key, value)) if may_be_secret(key, value) => {
            format!("{key}={}", variable(key, format!("value of `{key}`")))
        }
        None if may_be_secret("", pair) => variable("token", "query".into()),
        _ => pair.into(),
    });
    let query = pairs.collect::<Vec<_>>().join("&");
    (format!("{scheme}{credentials}{path}{query}{fragment}"), variables)
}

/// A short value, or one word such as `expert`, is a setting unless its key says otherwise.
pub fn may_be_secret(key: &str, value: &str) -> bool {
    const LONGEST_WORD: usize = 12;
    let is_word = value.len() <= LONGEST_WORD && value.chars().all(|c| c.is_ascii_lowercase());
    let is_setting = value.len() < MIN_LENGTH_ALONE || is_word;
    !value.is_empty() && !value.contains('{') && (is_credential(key) || !is_setting)
}

pub fn variable_name(words: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    let name: String = words.chars().map(letter).collect();
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("BOT_{name}") } else { name }
}

fn is_command(address: &str) -> bool {
    let head = address.split_once(':').map(|(head, _)| head.rsplit('+').next());
    matches!(head.flatten(), Some("exec" | "python" | "js"))
}

fn is_placeholder(value: &str) -> bool {
    value.starts_with('{') && value.ends_with('}')
}

fn split_scheme(address: &str) -> (&str, &str) {
    address.find("://").map_or(("", address), |at| address.split_at(at + 3))
}

/// With the `@`.
fn credentials_length(url: &str) -> usize {
    let authority = url.split(['/', '?', '#']).next().unwrap_or_default();
    if has_unescaped_password(url) { url } else { authority }.rfind('@').map_or(0, |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_their_credentials() {
        for (address, public) in [
            ("http://user:pw@host:1/a?key=k&b={board}#f", "http://host:1/a?key=***&b={board}"),
            ("htp://user:p/w?@host/a", "htp://host/a"),
            ("http://user:12/34@host/a", "http://host/a"),
            ("http://user:p@s/s@host/a", "http://host/a"),
            ("user:pw@localhost:80", "localhost:80"),
            ("http://host/@team/bot?token", "http://host/@team/bot?***"),
            ("http://bots.org:81/@team?to=a@b", "http://bots.org:81/@team?to=***"),
            ("http://localhost:81/bot@2", "http://localhost:81/bot@2"),
            ("http://user:pw@host/?a=b+exec:c", "http://host/?a=***"),
            ("exec:bot --at a@b?", "exec:bot --at a@b?"),
        ] {
            assert_eq!(public_address(address), public);
        }
    }

    #[test]
    fn a_saved_address_has_variables_for_its_secrets_and_keeps_its_settings() {
        let address = "http://u:pw@h/m?key=k&level=expert&id=a1b2c3d4&b={board}";
        let saved =
            "http://u:${A_1_PASSWORD}@h/m?key=${A_1_KEY}&level=expert&id=${A_1_ID}&b={board}";
        assert_eq!(with_variables(address, "a:1").0, saved);
        assert_eq!(with_variables("http://token@h", "7").0, "http://${BOT_7_TOKEN}@h");
    }
}
