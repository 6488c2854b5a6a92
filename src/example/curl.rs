//! The curl commands in a text, which may be a whole README. None is run.

use super::request::Request;
use super::{ExampleError, words};
use crate::text::{encode_value, pattern};
use regex::Regex;
use std::sync::LazyLock;

/// Options that take a value and say nothing about the request.
const IGNORED: &str = "-o --output -m --max-time --connect-timeout -w --write-out -c --cookie-jar \
    -A --user-agent -x --proxy --retry --cacert -D --dump-header --resolve --connect-to -K --config \
    --unix-socket -E --cert --key --max-redirs";
const READ: &str = "-X --request -H --header -d --data --data-raw --data-binary --data-ascii --json \
    --data-urlencode -F --form --form-string -u --user -b --cookie -e --referer --url";

pub fn read(text: &str) -> Result<Vec<Request>, ExampleError> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?im)(?:^|[`(;&$>%])[ \t]*(curl(?:\.exe)?)[ \t]"));
    let text = if text.contains("^\"") { words::without_carets(text) } else { text.into() };
    let (mut requests, mut done, mut line, mut counted) = (Vec::new(), 0, 1, 0);
    for start in START.captures_iter(&text).filter_map(|groups| groups.get(1)) {
        if start.start() < done {
            continue;
        }
        line += text[counted..start.start()].matches('\n').count();
        counted = start.start();
        let command = &text[start.end()..];
        // A sentence may begin with the word too.
        if !command
            .lines()
            .next()
            .is_some_and(|it| it.contains([':', '/', '\\', '$']) || it.contains(" -"))
        {
            continue;
        }
        let (words, rest) = words::split(command).ok_or(ExampleError::Quote(line))?;
        done = text.len() - rest.len();
        requests.push(Command::parse(words, line).and_then(|command| command.request(line)));
    }
    // A README has other commands too, so one that cannot be read counts only if none can.
    match requests.iter().any(Result::is_ok) {
        true => requests
            .into_iter()
            .filter(|it| !matches!(it, Err(ExampleError::NoAddress(_))))
            .collect(),
        false => requests.into_iter().collect(),
    }
}

#[derive(Default)]
struct Command {
    method: Option<String>,
    address: Option<String>,
    headers: Vec<(String, String)>,
    data: Vec<String>,
    user: Option<String>,
    /// `--get`: the data goes in the query.
    is_get: bool,
}

impl Command {
    fn parse(words: Vec<String>, line: usize) -> Result<Command, ExampleError> {
        let takes_value = |option: &str| {
            READ.split_whitespace().chain(IGNORED.split_whitespace()).any(|it| it == option)
        };
        let (mut command, mut words) = (Command::default(), words.into_iter());
        while let Some(word) = words.next() {
            if word.starts_with("--") {
                let value = if takes_value(&word) { words.next() } else { None };
                command.take(&word, value.unwrap_or_default(), line)?;
            } else if let Some(letters) = word.strip_prefix('-') {
                for (at, letter) in letters.char_indices() {
                    let (option, rest) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
                    if takes_value(&option) {
                        let value = if rest.is_empty() { words.next() } else { Some(rest.into()) };
                        command.take(&option, value.unwrap_or_default(), line)?;
                        break;
                    }
                    command.take(&option, String::new(), line)?;
                }
            } else if word.contains([':', '/', '.']) || word == "localhost" {
                command.address.get_or_insert(word);
            }
        }
        Ok(command)
    }

    fn take(&mut self, option: &str, value: String, line: usize) -> Result<(), ExampleError> {
        match option {
            "-X" | "--request" => self.method = Some(value),
            "--url" => self.address = Some(value),
            "-G" | "--get" => self.is_get = true,
            "-u" | "--user" => self.user = Some(value),
            "-e" | "--referer" => self.headers.push(("Referer".into(), value)),
            "-b" | "--cookie" if value.contains('=') => self.headers.push(("Cookie".into(), value)),
            "-H" | "--header" => {
                self.headers.extend(
                    value
                        .split_once(':')
                        .map(|(name, value)| (name.trim().into(), value.trim().into())),
                );
            }
            "-d" | "--data" | "--data-binary" | "--data-ascii" | "--json"
                if value.starts_with('@') =>
            {
                return Err(ExampleError::File(line));
            }
            "-d" | "--data" | "--data-binary" | "--data-ascii" | "--json" | "--data-raw" => {
                self.data.push(value)
            }
            "--data-urlencode" | "-F" | "--form" | "--form-string" => {
                let (name, content) = value.split_at(value.find('=').map_or(0, |at| at + 1));
                let is_form = matches!(option, "-F" | "--form");
                let content = if is_form { content.trim_matches('"') } else { content };
                self.data.push(format!("{name}{}", encode_value(content)));
            }
            _ => {}
        }
        Ok(())
    }

    fn request(self, line: usize) -> Result<Request, ExampleError> {
        let mut address = self.address.ok_or(ExampleError::NoAddress(line))?;
        if let Some(name) = address.strip_prefix('$') {
            let name =
                name.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_');
            return Err(ExampleError::ShellVariable(name.take(1).collect()));
        }
        if !address.contains("://") {
            address.insert_str(0, "http://");
        }
        // Browsers escape what curl would take for a range.
        for bracket in ["[", "]", "{", "}"] {
            address = address.replace(&format!("\\{bracket}"), bracket);
        }
        let mut body = (!self.data.is_empty()).then(|| self.data.join("&"));
        if let Some(query) = body.take_if(|_| self.is_get) {
            address = format!("{address}{}{query}", if address.contains('?') { '&' } else { '?' });
        }
        let method = self.method.as_deref().unwrap_or(if body.is_some() { "POST" } else { "GET" });
        let request = Request::new(method, &address, self.headers, body.as_deref());
        let mut request = request.ok_or(ExampleError::NoAddress(line))?;
        if let Some(user) = self.user {
            let (user, password) = user.split_once(':').unwrap_or((&user, ""));
            request.user_and_password = Some((user.into(), password.into()));
        }
        Ok(request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::example::request::Body;
    use serde_json::json;

    #[test]
    fn each_way_of_writing_a_command_gives_the_same_request() {
        for text in [
            r#"curl -X POST http://h:81/m -d '{"a": "b!"}'"#,
            "Try it:\n\n```sh\n$ curl -sSXPOST \\ \n  --data '{\n\"a\": \"b!\"}' h:81/m | jq .\n```\ncurl isn't needed.",
            r#"Run `curl --json "{\"a\": \"b!\"}" --url http://h:81/m` once."#,
            r#"curl 'http://h:81/m' --compressed --data-raw $'{"a":"b\u0021"}' ;"#,
            "curl ^\"http://h:81/m^\" ^\n  --data-raw ^\"^{^\\^\"a^\\^\":^\\^\"b^!^\\^\"^}^\"",
            "curl.exe -o out.json http://h:81/m `\n -d ‘{\"a\": \"b!\"}’ # a comment",
        ] {
            let [request] = &read(text).unwrap()[..] else { panic!("{text}") };
            let parts = (&*request.method, &*request.origin, &*request.path_text(), &request.body);
            assert_eq!(
                parts,
                ("POST", "http://h:81", "/m", &Body::Json(json!({"a": "b!"}))),
                "{text}"
            );
        }
    }

    #[test]
    fn data_goes_where_curl_puts_it() {
        let request = read("curl -G h/m?a=1 --data-urlencode 'b=x &o' -d a=2").unwrap().remove(0);
        assert_eq!(
            (&*request.method, request.query),
            ("GET", json!({"a": ["1", "2"], "b": "x &o"}))
        );
        assert_eq!(read("curl h/m -F b=xo").unwrap()[0].body, Body::Form(json!({"b": "xo"})));
    }

    #[test]
    fn a_command_that_cannot_be_read_is_named_by_its_line() {
        assert_eq!(read("\ncurl h/m -d 'a"), Err(ExampleError::Quote(2)));
        assert_eq!(read("curl h/m -d @board.json"), Err(ExampleError::File(1)));
        assert_eq!(read("curl file:///board"), Err(ExampleError::NoAddress(1)));
        assert_eq!(read("curl ${URL}/m"), Err(ExampleError::ShellVariable("URL".into())));
    }
}
