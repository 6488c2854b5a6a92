//! `[PROTOCOL+]TRANSPORT`: where a bot is and how to talk to it.

use super::Program;
use super::address_error::AddressError;
use super::{WebAddress, values};
use crate::game::Cell;
use crate::protocol::dialect::Preset;
use crate::protocol::{PROTOCOLS, Protocol, function, quiz};
use crate::secrets::Secrets;
use crate::strategy::Strategy;
use crate::text::suggestion;

const SCHEMES: [&str; 10] =
    ["http", "https", "tcp", "listen", "exec", "python", "js", "builtin", "script", "browser"];

#[derive(Debug, Clone)]
pub enum Address {
    Builtin(Strategy),
    /// Plays these cells in order.
    Script(Vec<Cell>),
    Human,
    Browser(Endpoint),
    Web(Box<WebAddress>),
    Stream(&'static Protocol, Transport),
}

#[derive(Debug, Clone)]
pub enum Transport {
    Dial(Endpoint),
    Listen(Endpoint),
    Exec(Program),
    /// The referee's own, for `serve`.
    Stdio,
}

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub host: String,
    /// `None` for `{port}`: a free one is chosen when the bot is launched.
    pub port: Option<u16>,
}

impl Address {
    /// Adds the credentials that it finds to `secrets`. Errors never quote the address.
    pub fn parse(text: &str, secrets: &mut Secrets) -> Result<Address, AddressError> {
        let text = text.trim_start();
        let (head, rest) = text.split_once(':').unwrap_or((text.trim_end(), ""));
        let head = head.to_lowercase();
        let (protocol, scheme) = match head.split_once('+') {
            Some((protocol, scheme)) if !protocol.contains(['/', '?']) => (Some(protocol), scheme),
            _ => (None, head.as_str()),
        };
        let mut names: Vec<&str> = PROTOCOLS.iter().map(|protocol| protocol.name).collect();
        names.extend(Preset::NAMED[1..].iter().map(|&(name, _)| name));
        if let Some(unknown) = protocol
            && !names.contains(&unknown)
        {
            return Err(AddressError::UnknownProtocol {
                name: unknown.into(),
                advice: suggestion(unknown, &names),
            });
        }
        let web = |url: &str, secrets: &mut Secrets| {
            Ok(Address::Web(WebAddress::parse(url, preset_named(protocol)?, secrets)?.into()))
        };
        let stream =
            |transport: Transport| Ok(Address::Stream(protocol_named(protocol)?, transport));
        let after_protocol = &text[protocol.and(text.find('+')).map_or(0, |plus| plus + 1)..];
        match (scheme, rest.strip_prefix("//")) {
            ("http" | "https", Some(_)) => web(after_protocol, secrets),
            ("tcp", Some(rest)) => stream(Transport::Dial(Endpoint::parse(rest, None)?)),
            ("listen", Some(rest)) => {
                let default_port = protocol_named(protocol)?.default_port;
                stream(Transport::Listen(Endpoint::parse(rest, Some(default_port))?))
            }
            ("http" | "https" | "tcp" | "listen", None) => {
                Err(AddressError::NoSlashes(scheme.into()))
            }
            ("exec", _) => stream(Transport::Exec(Program::parse(rest)?)),
            ("stdio", _) if rest.is_empty() => stream(Transport::Stdio),
            ("builtin" | "python" | "js" | "script" | "human" | "browser", _)
                if protocol.is_some() =>
            {
                Err(AddressError::TakesNoProtocol(scheme.into()))
            }
            ("python", _) => function_in(rest.trim(), &function::PYTHON),
            ("js", _) => function_in(rest.trim(), &function::JAVASCRIPT),
            ("builtin", _) => builtin(&rest.trim().to_lowercase()),
            ("script", _) => Ok(Address::Script(values::cells(rest)?)),
            ("human", _) if rest.is_empty() => Ok(Address::Human),
            ("browser", _) if rest.is_empty() => Ok(Address::Browser(Endpoint::of_page("0")?)),
            ("browser", _) => Ok(Address::Browser(Endpoint::of_page(rest)?)),
            (_, Some(_)) => Err(AddressError::UnknownTransport {
                name: scheme.into(),
                advice: suggestion(scheme, &SCHEMES),
            }),
            _ if starts_with_host(after_protocol) => {
                web(&format!("http://{after_protocol}"), secrets)
            }
            _ if Strategy::from_name(scheme).is_some() => {
                Err(AddressError::BareBuiltin(scheme.into()))
            }
            _ => Err(AddressError::Unrecognised),
        }
    }

    /// Whether `text` is meant as an address, valid or not.
    pub fn is_intended(text: &str) -> bool {
        let text = text.trim().to_lowercase();
        let (head, rest) = text.split_once(':').unwrap_or((&text, ""));
        let scheme = head.rsplit('+').next().unwrap_or_default();
        let is_word = head.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        let is_whole = ["human", "browser", "stdio"].contains(&text.as_str());
        let has_scheme =
            text.contains(':') && (SCHEMES.contains(&scheme) || rest.starts_with("//"));
        is_whole || (is_word && has_scheme) || starts_with_host(&text)
    }

    pub fn protocol(&self) -> Option<&'static Protocol> {
        if let Address::Stream(protocol, _) = self { Some(protocol) } else { None }
    }

    /// The host and port that it dials or listens on.
    pub fn endpoint(&self) -> Option<&Endpoint> {
        match self {
            Address::Web(web) => Some(&web.endpoint),
            Address::Stream(_, Transport::Dial(endpoint) | Transport::Listen(endpoint)) => {
                Some(endpoint)
            }
            _ => None,
        }
    }
}

/// `FILE[:FUNCTION]`.
fn function_in(text: &str, host: &'static Protocol) -> Result<Address, AddressError> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.$".contains(c))
    };
    let (file, name) = match text.rsplit_once(':') {
        Some((file, name)) if is_name(name) => (file, Some(name)),
        _ => (text, None),
    };
    if file.is_empty() {
        return Err(AddressError::NoFile);
    }
    let command =
        if *host == function::PYTHON { function::python_command } else { function::node_command };
    let words = command(file, name);
    let host_words = words.len() - 1 - usize::from(name.is_some());
    Ok(Address::Stream(host, Transport::Exec(Program { host_words, ..Program::new(words) })))
}

fn builtin(name: &str) -> Result<Address, AddressError> {
    let unknown = || AddressError::UnknownBuiltin { advice: suggestion(name, &Strategy::NAMES) };
    Strategy::from_name(name).map(Address::Builtin).ok_or_else(unknown)
}

/// `localhost:8001/bot` and `localhost/bot` are addresses; `bot.py` is more likely a mistake.
fn starts_with_host(text: &str) -> bool {
    let authority = text.split(['/', '?']).next().unwrap_or_default();
    let authority = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
    let is_host = |host: &str| {
        !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "._-[]:".contains(c))
    };
    let is_port = |port: &str| port == "{port}" || port.trim_end().parse::<u32>().is_ok();
    match authority.rsplit_once(':') {
        Some((host, port)) => is_host(host) && is_port(port),
        None => authority.eq_ignore_ascii_case("localhost"),
    }
}

fn protocol_named(name: Option<&str>) -> Result<&'static Protocol, AddressError> {
    let name = name.unwrap_or(quiz::PROTOCOL.name);
    (PROTOCOLS.into_iter().find(|protocol| protocol.name == name))
        .ok_or_else(|| AddressError::HttpOnly(name.into()))
}

fn preset_named(name: Option<&str>) -> Result<Preset, AddressError> {
    let name = name.unwrap_or("board");
    (Preset::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, preset)| preset))
        .ok_or_else(|| AddressError::NotOverHttp(name.into()))
}

impl Transport {
    /// As an address writes it.
    pub fn prefix(&self) -> &'static str {
        match self {
            Transport::Dial(_) => "tcp://",
            Transport::Listen(_) => "listen://",
            Transport::Exec(_) => "exec:",
            Transport::Stdio => "stdio",
        }
    }
}

impl Endpoint {
    /// `[HOST]:PORT`, on loopback unless a host is given.
    fn parse(text: &str, default_port: Option<u16>) -> Result<Endpoint, AddressError> {
        let text = text.trim().trim_end_matches('/');
        let (host, port) = match text.rsplit_once(':') {
            Some((host, "{port}")) => (host, None),
            Some((host, port)) if !port.ends_with(']') => {
                (host, Some(port.parse().map_err(|_| AddressError::BadPort)?))
            }
            _ if text.parse::<u32>().is_ok() => return Err(AddressError::NoColon),
            _ => (text, Some(default_port.ok_or(AddressError::NoPort)?)),
        };
        let host = url::Host::parse(if host.is_empty() { "127.0.0.1" } else { host });
        Ok(Endpoint::new(&host.map_err(|_| AddressError::BadHost)?, port))
    }

    /// Where the referee is to serve a page: `http://[HOST]:PORT`, or just the port.
    pub fn of_page(text: &str) -> Result<Endpoint, AddressError> {
        let text = text.trim().to_lowercase();
        let rest = text.strip_prefix("http://").unwrap_or(&text);
        let colon = if rest.parse::<u16>().is_ok() { ":" } else { "" };
        match Endpoint::parse(&format!("{colon}{rest}"), None) {
            Ok(endpoint) if endpoint.port.is_some() => Ok(endpoint),
            _ => Err(AddressError::NotAPage),
        }
    }

    pub(super) fn new(host: &impl ToString, port: Option<u16>) -> Endpoint {
        Endpoint { host: host.to_string().trim_matches(['[', ']']).into(), port }
    }

    pub fn is_loopback(&self) -> bool {
        match self.host.parse::<std::net::IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
            Err(_) => self.host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Address, String> {
        Address::parse(text, &mut Secrets::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn hosts_and_ports_are_read_in_every_form() {
        for (text, host, port) in [
            ("localhost:8001/bot?a=b+c", "localhost", Some(8001)),
            ("localhost/a+b", "localhost", Some(80)),
            ("plain+HTTPS://Example.org", "example.org", Some(443)),
            ("board+tcp://[::1]:9", "::1", Some(9)),
            ("listen://:{port}", "127.0.0.1", None),
            ("apl+listen://0.0.0.0", "0.0.0.0", Some(3333)),
            ("http://u:p@127.0.0.1:{port}/{board}", "127.0.0.1", None),
        ] {
            let address = parse(text).unwrap();
            let endpoint = address.endpoint().unwrap();
            assert_eq!((endpoint.host.as_str(), endpoint.port), (host, port), "{text}");
        }
    }

    #[test]
    fn a_wrong_address_says_what_would_be_right() {
        for (text, advice) in [
            ("htp://host", "did you mean `http`"),
            ("gomoku+exec:a", "did you mean `gomocup`"),
            ("builtin:prefect", "did you mean `perfect`"),
            ("perfect", "builtin:perfect"),
            ("tcp://host", "tcp://HOST:PORT"),
            ("http://host:99999", "up to 65535"),
            ("quiz+http://host", "tcp://"),
            ("exec:'a", "not closed"),
            ("http://host/{bord}", "did you mean `board`"),
            ("chat+http://host/v1", "#MODEL"),
            ("python:", "python:FILE"),
        ] {
            let problem = crate::spec::Roster::default().bot(text).unwrap_err().to_string();
            assert!(problem.contains(advice), "{text}: {problem}");
        }
    }
}
