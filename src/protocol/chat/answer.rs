//! Finds the final answer in a model's reply. A number from elsewhere in the text would be a move
//! invented by us, so only an answer that is marked as one counts.

use crate::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// Each is tried only if the reply has none of those before it.
static LABELS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#"(?i)final[\s_]+(?:answer|move)[*_\s"}]*(?:[:：=]|is\b:?|\n)"#,
        r"\\boxed",
        r#"(?im)^[\s#*_{"]*(?:my\s+)?(?:answer|move)[*_\s"]*[:：]"#,
    ]
    .map(pattern)
});

/// Up to the end of the line or the sentence, so that "1,1 or 2,2" is no answer.
static MOVE: LazyLock<Regex> = LazyLock::new(|| {
    let open = r#"(?:\\boxed|\\text(?:bf)?|\\mathbf|\\left|```[a-z]*\n|[\s*_`$(\[{<"'\\])*"#;
    let close = r#"(?:\\right|[ \t*_`$)\]}>"'\\])*"#;
    let number = r"(?:(?:layer|row|col|column)[ =:]*)?-?[0-9]+";
    let between = r"(?:\s*[,，]\s*(?:\\[, ]\s*)?| and | )";
    pattern(&format!(
        r"(?i)^{open}({number}(?:{between}{number}){{0,2}}){close}(?:$|[\r\n]|[.!。](?:\s|$|\*)|\s[-(—])"
    ))
});

static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern("-?[0-9]+"));

pub struct Written {
    /// With commas between them.
    pub numbers: String,
    pub is_column_first: bool,
}

pub fn last_in(reply: &str) -> Option<Written> {
    let text = reply.rsplit("</think>").next()?.trim();
    if text.contains("<think>") {
        return None;
    }
    let found = match LABELS.iter().find_map(|label| label.find_iter(text).last()) {
        Some(label) => MOVE.captures(&text[label.end()..])?,
        None => MOVE.captures(text).filter(|groups| groups[0].len() == text.len())?,
    };
    let written = found[1].to_lowercase();
    // "1 and 2" may be two moves, but "row 1 and column 2" is one.
    if written.contains(" and ") && !(written.contains("row") && written.contains("col")) {
        return None;
    }
    let numbers: Vec<&str> = NUMBER.find_iter(&written).map(|it| it.as_str()).collect();
    Some(Written { numbers: numbers.join(","), is_column_first: written.starts_with("col") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_in_the_forms_that_models_write() {
        for reply in [
            "### Final Answer\n1,2",
            "**Final Answer:** \\(\\boxed{(1, 2)}\\)",
            "0,0 is weak, so \\boxed{\\text{1,2}}",
            "Final Answer:\n```text\n1,2\n```",
            "Final answer： row 1 and column 2.",
            "{\"final_answer\": \"1,2\"}",
            "I could take 0,0.\nAnswer: 1,2",
        ] {
            assert_eq!(last_in(reply).map(|it| it.numbers).as_deref(), Some("1,2"), "{reply}");
        }
        for reply in ["<think>Final Answer: 1,2", "Final Answer: 1 and 2", "The move 1,2 is good"] {
            assert!(last_in(reply).is_none(), "{reply}");
        }
    }
}
