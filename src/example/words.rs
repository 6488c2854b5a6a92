//! Splits one command into words, as a POSIX shell or Windows' `cmd` would. `shlex` knows neither
//! where a command ends nor the `$'…'` that browsers write. Nothing is expanded.

use std::iter::Peekable;
use std::str::Chars;

/// The words of the command that `text` starts with, and the text after it. `None` if a quote is open.
pub fn split(text: &str) -> Option<(Vec<String>, &str)> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        let line_end = rest.trim_start_matches([' ', '\t']).strip_prefix('\n');
        match c {
            '\\' | '`' | '^' if line_end.is_some() && (c != '`' || word.is_none()) => {
                chars = line_end?.chars()
            }
            ' ' | '\t' | '\u{a0}' => words.extend(word.take()),
            '\n' | ';' | '|' | '`' => break,
            '#' | '&' | '>' if word.is_none() => break,
            '\\' => word.get_or_insert_default().extend(chars.next()),
            '\'' | '‘' | '“' => {
                let (inside, after) = rest.split_once(match c {
                    '‘' => '’',
                    '“' => '”',
                    _ => c,
                })?;
                word.get_or_insert_default().push_str(inside);
                chars = after.chars();
            }
            '"' => double_quoted(&mut chars, word.get_or_insert_default())?,
            '$' if rest.starts_with('\'') => {
                chars.next();
                with_escapes(&mut chars, word.get_or_insert_default())?;
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    Some((words, chars.as_str()))
}

fn double_quoted(chars: &mut Chars<'_>, word: &mut String) -> Option<()> {
    loop {
        match chars.next()? {
            '"' => return Some(()),
            '\\' if chars.as_str().starts_with(['"', '\\', '$', '`']) => word.extend(chars.next()),
            c => word.push(c),
        }
    }
}

fn with_escapes(chars: &mut Chars<'_>, word: &mut String) -> Option<()> {
    let code = |chars: &mut Chars<'_>, digits: usize| {
        char::from_u32(u32::from_str_radix(&chars.take(digits).collect::<String>(), 16).ok()?)
    };
    loop {
        match chars.next()? {
            '\'' => return Some(()),
            '\\' => word.extend(match chars.next()? {
                'n' => Some('\n'),
                'r' => Some('\r'),
                't' => Some('\t'),
                'x' => code(chars, 2),
                'u' => code(chars, 4),
                c => Some(c),
            }),
            c => word.push(c),
        }
    }
}

/// "Copy as cURL (cmd)" puts a caret before each special character, quotes and line ends included.
pub fn without_carets(text: &str) -> String {
    let (mut plain, mut chars): (String, Peekable<Chars<'_>>) =
        (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        plain.extend(match c {
            '^' if chars.peek() != Some(&'\n') => chars.next(),
            _ => Some(c),
        });
    }
    plain
}
