//! Tells a credential from a setting, by the name that it goes under.

use crate::text::{pattern, words_in_name};
use regex::Regex;
use std::sync::LazyLock;

const WORDS: [&str; 19] = [
    "accesskey",
    "accesstoken",
    "apikey",
    "apitoken",
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "jwt",
    "key",
    "pass",
    "passwd",
    "password",
    "pwd",
    "secret",
    "sig",
    "signature",
    "token",
];

/// `key=`, `"key": "` or `--key `.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[\w-]+["']?\s*[=:]\s*["']?|--[\w-]+\s+["']?"#));
static USER_AND_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|://)[^/?#\s]*@"));

/// Whether a header, a variable or a query key with this name holds a credential.
pub fn is_credential(name: &str) -> bool {
    words_in_name(name).any(|word| WORDS.contains(&word.as_str()))
}

/// An address, a body or a command, without the values that it names as credentials.
pub fn without_credentials(text: &str) -> String {
    let text = USER_AND_PASSWORD.replace_all(text, "$1");
    let (mut kept, mut done) = (String::new(), 0);
    for label in LABEL.find_iter(&text).filter(|label| is_credential(label.as_str())) {
        if label.start() >= done {
            kept += &text[done..label.end()];
            let value = &text[label.end()..];
            done = label.end() + value.find([' ', '"', '\'', '&', '#', ',']).unwrap_or(value.len());
        }
    }
    kept + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_settings() {
        for name in ["x-api-key", "OPENAI_API_KEY", "accessToken", "Authorization", "APIKEY"] {
            assert!(is_credential(name), "{name}");
        }
        for name in ["max_tokens", "monkey", "X-Level", "author", "passes"] {
            assert!(!is_credential(name), "{name}");
        }
    }

    #[test]
    fn only_the_values_of_credentials_go() {
        for (text, kept) in [
            ("http://u:p@h/?key=a/b=&level=3", "http://h/?key=&level=3"),
            (r#"{"token": "abc", "depth": 2}"#, r#"{"token": "", "depth": 2}"#),
            ("bot --api-key abc --depth 2", "bot --api-key  --depth 2"),
        ] {
            assert_eq!(without_credentials(text), kept);
        }
    }
}
