//! What can be wrong with a bot's address. Only `Invalid` quotes it, with its secrets hidden.

use super::values::ValueError;
use super::variables::VariableError;
use crate::protocol::dialect::UnknownPlaceholder;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("`{address}` is not a bot's address: {problem}")]
    Invalid { address: String, problem: String },
    #[error(
        "write one like http://localhost:8001/bot, tcp://localhost:4000, listen://:1276, \
         python:bot.py, \"exec:python3 bot.py\" or builtin:perfect; a name needs its --roster"
    )]
    Unrecognised,
    #[error("there is no protocol `{name}`; {advice}")]
    UnknownProtocol { name: String, advice: String },
    #[error("there is no transport `{name}`; {advice}")]
    UnknownTransport { name: String, advice: String },
    #[error("there is no such built-in bot; {advice}")]
    UnknownBuiltin { advice: String },
    #[error("did you mean builtin:{0}?")]
    BareBuiltin(String),
    #[error("write {0}://HOST:PORT")]
    NoSlashes(String),
    #[error("`{0}` takes no protocol; to offer it in one, use `referee serve`")]
    TakesNoProtocol(String),
    #[error("write python:FILE or js:FILE, and perhaps :FUNCTION after it")]
    NoFile,
    #[error("`{0}` runs over HTTP only; write {0}+http://HOST:PORT")]
    HttpOnly(String),
    #[error("`{0}` does not run over HTTP; use tcp://, listen:// or exec:")]
    NotOverHttp(String),
    #[error("its port must be a number up to 65535")]
    BadPort,
    #[error("put a colon before the port")]
    NoColon,
    #[error("it has no port; write tcp://HOST:PORT")]
    NoPort,
    #[error("it must be just HOST:PORT, as in localhost:4000")]
    BadHost,
    #[error("write http://HOST:PORT; if this is a bot, put it before --watch")]
    NotAPage,
    #[error("its command has a quote that is not closed")]
    OpenQuote,
    #[error("its command is empty; try \"exec:python3 bot.py\"")]
    NoCommand,
    #[error(
        "in a password, write `/` as %2F, `?` as %3F and `#` as %23; in a path, write `@` as %40"
    )]
    UnescapedPassword,
    #[error("it names no model; write chat+URL#MODEL")]
    NoModel,
    #[error("{0}; write {1}://HOST:PORT/PATH")]
    Url(url::ParseError, String),
    #[error("its host may hold no placeholder; `{{port}}` goes after the colon")]
    PlaceholderInHost,
    #[error("stdio is for `referee serve --on`; to run a program, write exec:COMMAND")]
    Stdio,
    #[error("{{port}} needs a roster entry with `start`; give a number instead")]
    PortWithoutStart,
    #[error("port 0 cannot be dialled; give the bot's port")]
    PortZero,
    #[error(transparent)]
    Script(#[from] ValueError),
    #[error(transparent)]
    Variable(#[from] VariableError),
    #[error(transparent)]
    Placeholder(#[from] UnknownPlaceholder),
}
