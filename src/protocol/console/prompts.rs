//! What a game is asking for, and what a person who wants to play its computer would type.

use crate::game::Mark;
use crate::text::{last_line, pattern};
use regex::Regex;
use std::sync::LazyLock;

/// A roster's `answers`: a pattern, and what to type when a prompt matches it.
pub type Answers = Vec<(Regex, String)>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Prompt {
    Menu(String),
    Move,
    Unknown,
}

struct Words {
    asks: Regex,
    busy: Regex,
    pause: Regex,
    name: Regex,
    mark: Regex,
    first: Regex,
    level: Regex,
    hardest: Regex,
    computer: Regex,
    person: Regex,
    yes_or_no: Regex,
    size: Regex,
    a_move: Regex,
    option: Regex,
    listed: Regex,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| Words {
    asks: pattern(r"[?:>)\]]\s*$|enter|choose|select|pick|press|type|input|your (move|turn)"),
    busy: pattern(r"(\.\.\.|…)\s*$|^\W*(the )?(computer|ai|cpu|bot)\b[^?]*$"),
    pause: pattern(r"(press|hit) .*(enter|return|key)"),
    name: pattern(r"\bname\b"),
    mark: pattern(r"\b[xo]\W+(or\W+)?[xo]\b|symbol|\bletter\b|\bmarker\b"),
    first: pattern(r"first|1st|\bstarts?\b|\bbegins?\b"),
    level: pattern(r"difficult|level|\beasy\b"),
    hardest: pattern(r"impossible|unbeatable|expert|perfect|hard|minimax|difficult\b"),
    computer: pattern(r"computer|\bai\b|cpu|\bbot\b|single|\b(one|1)[ -]player|machine|\bpc\b"),
    person: pattern(r"human|\byou\b|player|user|\bme\b|single"),
    yes_or_no: pattern(r"\by(es)?\W+(or\W+)?no?\b"),
    size: pattern(r"\bsize\b|dimension"),
    a_move: pattern(
        r"move|position|\brow\b|\bcol|square|cell|spot|place|turn|coordinate|slot|\bbox\b|space|\d\W+(to\W+|and\W+)?[89]\b",
    ),
    option: pattern(r"(?m)(?:^|[\s(\[,])(\d)\s*(?:[.):=\]-]+|for)\s*([a-z][^\d\n]*)"),
    listed: pattern(r"[a-z]+|\d+"),
});

/// `text` is all that the game has printed since it was last answered, and `seat` is the one that
/// it is to take. `None` if it does not seem to be asking anything.
pub fn read(text: &str, answers: &Answers, seat: Mark) -> Option<Prompt> {
    let (words, lower) = (&*WORDS, text.to_lowercase());
    let line = last_line(&lower)?;
    let is_open = !lower.ends_with('\n') && !lower.rsplit('\n').next()?.trim().is_empty();
    let recent = recent_lines(text);
    let own_line = last_line(text)?;
    let given = |text: &str| answers.iter().find(|(pattern, _)| pattern.is_match(text));
    let is_move = words.a_move.is_match(line) && !words.first.is_match(line);
    if let Some((_, answer)) = given(own_line).or_else(|| given(&recent).filter(|_| !is_move)) {
        let [me, opponent] = [seat, seat.other()].map(|mark| mark.to_string());
        return Some(Prompt::Menu(answer.replace("{me}", &me).replace("{opponent}", &opponent)));
    }
    if words.pause.is_match(line) && !is_move {
        return Some(Prompt::Menu(String::new()));
    }
    let recent = recent.to_lowercase();
    let is_option = words.option.is_match(line);
    if !(is_open || is_option || words.asks.is_match(line))
        || (words.busy.is_match(line) && !is_move)
    {
        return None;
    }
    Some(match menu_answer(line, &recent, seat) {
        Some(answer) if !is_move || words.mark.is_match(line) => Prompt::Menu(answer),
        _ if is_move => Prompt::Move,
        _ => Prompt::Unknown,
    })
}

/// A menu's options stand on the lines above its prompt.
fn recent_lines(text: &str) -> String {
    let lines: Vec<&str> =
        text.lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
    lines[lines.len().saturating_sub(7)..].join("\n")
}

fn menu_answer(line: &str, recent: &str, seat: Mark) -> Option<String> {
    let words = &*WORDS;
    let options: Vec<(&str, &str)> = words
        .option
        .captures_iter(recent)
        .map(|it| it.extract())
        .map(|(_, [key, text])| (key, text))
        .collect();
    let option = |is_it: &dyn Fn(&str) -> bool| {
        options.iter().rfind(|(_, text)| is_it(text)).map(|(key, _)| key.to_string())
    };
    let (we_start, our_mark) = (seat == Mark::O, seat.other().to_string());
    let yes = |is_yes: bool| {
        let [yes, no] = if line.contains("yes") { ["yes", "no"] } else { ["y", "n"] };
        Some(if is_yes { yes } else { no }.to_string())
    };
    // The prompt's own line says most. The lines above it count only for a list of options.
    let topic = if options.len() >= 2 { recent } else { line };
    let is_computers = |text: &str| words.computer.is_match(text);
    match () {
        () if words.name.is_match(line) => Some("referee".into()),
        () if words.size.is_match(line) => Some("3".into()),
        () if words.level.is_match(topic) && !words.yes_or_no.is_match(line) => {
            let hardest = words.hardest.find_iter(line).last().map(|it| it.as_str().to_string());
            let highest =
                words.listed.find_iter(line).filter_map(|it| it.as_str().parse::<u8>().ok()).max();
            option(&|it| words.hardest.is_match(it))
                .or(hardest)
                .or(highest.map(|it| it.to_string()))
        }
        () if words.mark.is_match(line) => Some(our_mark),
        () if words.first.is_match(line) && words.yes_or_no.is_match(line) => {
            yes(we_start != is_computers(line) || !line.contains("first") && line.contains("game"))
        }
        () if words.yes_or_no.is_match(line) => {
            yes(!line.contains("instruction") && !line.contains("rules"))
        }
        () if topic.contains("first") || topic.contains("1st") || topic.contains("who") => {
            let is_ours = |text: &str| {
                !is_computers(text) && !text.contains("second") && !text.contains("2nd")
            };
            let by_number = Some(if we_start { "1" } else { "2" }.to_string());
            option(&|it| is_ours(it) == we_start && !it.contains("exit"))
                .or(by_number.filter(|_| line.contains('1')))
        }
        () => {
            let is_against_one = |text: &str| {
                words.computer.find_iter(text).count() == 1
                    || (is_computers(text) && words.person.is_match(text))
            };
            let first = |is_it: &dyn Fn(&str) -> bool| {
                options.iter().find(|(_, it)| is_it(it)).map(|it| it.0.to_string())
            };
            (first(&is_against_one)
                .or_else(|| first(&|it| it.trim().eq_ignore_ascii_case(&our_mark))))
            .or_else(|| {
                first(&|it| ["play", "start", "new"].iter().any(|word| it.starts_with(word)))
            })
            .or_else(|| line.contains("players").then(|| "1".into()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prompt_gets_the_answer_that_gives_the_bot_its_seat() {
        let menu = |answer: &str| Some(Prompt::Menu(answer.into()));
        for (text, as_o, as_x) in [
            ("Do you want to be X or O?\n", menu("X"), menu("O")),
            ("Go first? (y/n): ", menu("y"), menu("n")),
            ("Who starts?\n1. You\n2. Computer\nChoice: ", menu("1"), menu("2")),
            ("1) Easy\n2) Hard\n3) Quit\n> ", menu("2"), menu("2")),
            ("1. Player vs Player\n2. Player vs Computer\nSelect: ", menu("2"), menu("2")),
            ("Your name: ", menu("referee"), menu("referee")),
            ("Enter your move (1-9): ", Some(Prompt::Move), Some(Prompt::Move)),
            ("Computer is thinking...", None, None),
            ("Welcome!\n", None, None),
        ] {
            assert_eq!(
                [Mark::O, Mark::X].map(|seat| read(text, &Vec::new(), seat)),
                [as_o, as_x],
                "{text}"
            );
        }
    }
}
