//! What the names in a bot's file suggest. They only order and narrow the search: the calls decide.

use crate::text::{pattern, words_in_name};
use regex::Regex;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Board,
    Me,
    Opponent,
    /// `player` is the bot in one file, and its opponent in the next.
    Either,
    Legal,
    Depth,
    Alpha,
    Beta,
    Flag,
    Unknown,
}

/// The first that matches counts. Each is tried on a name's words, as in `ai mark`.
const ROLES: [(&str, Role); 9] = [
    (r"\b(is ?max|max|maximi[sz]\w*|is|my turn)\b( (?:player|turn|ai))?$|^is ", Role::Flag),
    (
        r"board|grid|\b(b|brd|states?|cells|squares|field|table|matrix|game|position|tablero)$",
        Role::Board,
    ),
    (r"\b(opp\w*|human|hu|h|user|enemy|other|person)\b", Role::Opponent),
    (r"\b(ai|cpu|pc|c|comp\w*|bot|me|my|own|machine|robot|agent)\b", Role::Me),
    (r"\b(player|turn|mark\w*|symbol|letter|side|sign|piece|token|colou?r|who|p)\b", Role::Either),
    (r"legal|available|possible|valid|free|moves|empty", Role::Legal),
    (r"depth|level", Role::Depth),
    (r"^(alpha|a)$", Role::Alpha),
    (r"^beta$", Role::Beta),
];

/// Such a function may change files or wait for a person, so it is called only if it is named.
static NEVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(main|run|start|init\w*|setup|reset|restart|new|clear|save|load|write|delete|remove|send|train\w*|test\w*|quit|exit|print|draw|display|show|render|human|user|input|ask|click\w*|handle|undo)\b",
    )
});
static RANKS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^(check|is|has)\b|winner|full|empty|available|valid|random|easy",
        r"\b(best|optimal|hard|perfect|smart|unbeatable|impossible)\b",
        r"\b(ai|cpu|pc|comp\w*|bot|agent|choose|pick|decide|select)\b",
        r"move|minimax|negamax|search|alpha|play|turn|spot",
    ]
    .map(pattern)
});

pub fn role(name: &str) -> Role {
    static PATTERNS: LazyLock<[(Regex, Role); 9]> =
        LazyLock::new(|| ROLES.map(|(text, role)| (pattern(text), role)));
    let words = words(name);
    PATTERNS.iter().find(|(it, _)| it.is_match(&words)).map_or(Role::Unknown, |(_, role)| *role)
}

pub fn is_whose_turn(variable: &str) -> bool {
    words_in_name(variable).any(|word| ["turn", "current"].contains(&word.as_str()))
}

/// Lower for a function that is likelier to give the move. `None` for one that is not to be called.
pub fn rank(function: &str) -> Option<usize> {
    let words = words(function.rsplit('.').next().unwrap_or_default());
    let [is_helper, is_best, is_bots, is_search] = RANKS.each_ref().map(|it| it.is_match(&words));
    let rank = match () {
        () if is_helper => 4,
        () if is_bots => 0,
        () if is_best => 1,
        () if is_search => 2,
        () => 3,
    };
    (!NEVER.is_match(&words) || rank < 2).then_some(rank)
}

fn words(name: &str) -> String {
    words_in_name(name).collect::<Vec<_>>().join(" ")
}
