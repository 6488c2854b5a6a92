//! Keeps credentials out of tables, records, traces and errors.

mod address;
mod credentials;
mod redactor;

pub use address::{
    has_unescaped_password, may_be_secret, public_address, variable_name, with_variables,
};
pub use credentials::{is_credential, without_credentials};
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

#[cfg(test)]
mod tests {
    use super::*;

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
