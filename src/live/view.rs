//! A snapshot as the `State` of `web/src/live/main.js`. All that the page can show passes through
//! here, and of a bot's own words that is only its name.

use super::snapshot::{Finish, Forfeit, ShownGame, Snapshot};
use crate::game::{BySeat, Mark, Position, Rules, SmallBoard};
use crate::record::{GameResult, Header, RunKind};
use crate::report::html::{Dimensions, Overlay, printable_json};
use crate::report::{self, figures};
use crate::score::interim::{InterimStanding, Ratios};
use crate::score::knockout::Knockout;
use crate::score::summary::RankedBy;
use crate::text;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::time::Duration;

const MAX_ROWS: usize = 60;

/// What stays the same throughout a run.
pub struct Run {
    kind: RunKind,
    rules: Rules,
    /// The rules and the clock.
    setting: String,
    games_due: Option<u64>,
    match_names: Option<BySeat<String>>,
    aliases: HashMap<String, String>,
}

impl Run {
    pub fn new(header: &Header, aliases: HashMap<String, String>) -> Run {
        let match_names = match &header.bots[..] {
            [x, o] if header.kind == RunKind::Match => {
                Some(BySeat { x: x.name.clone(), o: o.name.clone() })
            }
            _ => None,
        };
        let games_due = header.known_length();
        let clock = header.clock.map(|it| {
            let [base, increment] = [it.base_us, it.increment_us].map(Duration::from_micros);
            format!(" · clock {} + {}", text::duration(base), text::duration(increment))
        });
        let setting = format!("{}{}", header.rules, clock.unwrap_or_default());
        Run { kind: header.kind, rules: header.rules, setting, games_due, match_names, aliases }
    }

    pub fn json(&self, version: u64, snapshot: &Snapshot) -> String {
        let Snapshot { interim, ending, .. } = snapshot;
        let standings = ending.as_ref().map_or(&interim.standings, |ending| &ending.standings);
        let ranked_by = ending.as_ref().map_or(interim.ranked_by, |ending| ending.ranked_by);
        let row = |(index, bot): (usize, &InterimStanding)| {
            let rating = ending.as_ref().and_then(|ending| ending.ratings[index]);
            let fault = snapshot.latest_faults.get(&bot.name).copied();
            self.row(bot, ranked_by, rating, fault)
        };
        let results = snapshot.results.iter().map(|finish| self.result_line(finish));
        let forfeits = snapshot.forfeits.iter().map(|forfeit| self.forfeit_line(forfeit));
        printable_json(json!({
            "version": version,
            "title": self.title(standings.len()),
            "rules": self.setting,
            "size": Dimensions::from(self.rules),
            "games": interim.games,
            "games_due": self.games_due,
            "unseen": snapshot.unseen,
            "result": ending.as_ref().map(|it| &it.headline.text),
            "tone": ending.as_ref().map(|it| it.headline.tone),
            "ended_at": ending.as_ref().map(|it| &it.ended_at),
            "boards": snapshot.boards.iter().map(|game| self.board(game)).collect::<Value>(),
            "ranked_by": ranked_by,
            "bots": standings.len(),
            "standings": standings.iter().take(MAX_ROWS).enumerate().map(row).collect::<Value>(),
            "results": results.collect::<Value>(),
            "forfeits": forfeits.collect::<Value>(),
            "test": self.test(snapshot),
            "bracket": interim.knockout.as_ref().map(|knockout| self.bracket(knockout)),
        }))
    }

    fn name<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    fn title(&self, bots: usize) -> String {
        match &self.match_names {
            Some(BySeat { x, o }) => format!("{} against {}", self.name(x), self.name(o)),
            None => report::run_title(self.kind, bots),
        }
    }

    fn row(
        &self,
        bot: &InterimStanding,
        ranked_by: RankedBy,
        rating: Option<f64>,
        fault: Option<&str>,
    ) -> Value {
        let score = match ranked_by {
            RankedBy::Share => figures::percent(bot.results.share()),
            _ => format!("{:.1}", bot.results.points()),
        };
        json!({
            "rank": bot.rank,
            "name": self.name(&bot.name),
            "results": bot.results,
            "score": score,
            "fault": fault,
            "elo": rating.map(|rating| figures::elo(Some(rating))),
        })
    }

    fn board(&self, game: &ShownGame) -> Value {
        let position = Position::from_moves(self.rules, &game.moves).ok();
        // The board shows how a game has ended before the game is counted.
        let outcome = position.as_ref().and_then(|end| match &game.finish {
            Some(finish) => Some(short_outcome(finish.result, finish.has_forfeit, end)),
            None => GameResult::of(end, &[]).map(|result| short_outcome(result, false, end)),
        });
        json!({
            "number": game.number,
            "names": BySeat::from_fn(|seat| self.name(&game.names[seat])),
            "moves": game.moves,
            "times": game.times.map(times),
            "overlay": position.as_ref().map(Overlay::of),
            "line": position.as_ref().map(Position::final_row),
            "outcome": outcome,
        })
    }

    /// A line of the latest results. Its parts are names and words in turn, so that a page with
    /// little room can shorten the names alone.
    fn result_line(&self, finish: &Finish) -> Value {
        let name = |seat: Mark| self.name(&finish.names[seat]);
        let parts = match (finish.result.winner(), finish.result) {
            (Some(seat), _) if finish.has_forfeit => {
                [name(seat.other()), " forfeits to ", name(seat), ""]
            }
            (Some(seat), _) => [name(seat), " beats ", name(seat.other()), ""],
            (None, GameResult::Tie) => [name(Mark::X), " and ", name(Mark::O), " tie"],
            (None, _) => [name(Mark::X), " and ", name(Mark::O), " both forfeit"],
        };
        json!({"number": finish.number, "parts": parts})
    }

    /// A line in the same form.
    fn forfeit_line(&self, Forfeit { number, bot, cause }: &Forfeit) -> Value {
        json!({"number": number, "parts": [self.name(bot), format!(" {cause}")]})
    }

    fn test(&self, snapshot: &Snapshot) -> Option<Value> {
        let comparison = snapshot.interim.comparison.as_ref()?;
        let test = comparison.sprt.as_ref()?;
        let points = [(0, Ratios::default())].into_iter().chain(snapshot.chart.iter().copied());
        let round = |llr: f64| (llr * 100.0).round() / 100.0;
        let rounded = points.map(|(games, it)| json!([games, round(it.all), round(it.played_out)]));
        Some(json!({
            "subject": self.name(&comparison.subject),
            "elo": report::interim::elo(comparison),
            "left_out": report::left_out(comparison, snapshot.interim.games),
            "lower": {"llr": test.lower_bound, "elo": test.settings.elo0},
            "upper": {"llr": test.upper_bound, "elo": test.settings.elo1},
            "llr": round(test.llr),
            "points": rounded.collect::<Value>(),
        }))
    }

    fn bracket(&self, knockout: &Knockout) -> Value {
        let mut rounds = knockout.last_rounds().to_vec();
        for tie in rounds.iter_mut().flat_map(|round| &mut round.ties) {
            let sides = tie.sides.iter_mut().flatten().map(|side| &mut side.name);
            for name in sides.chain(&mut tie.winner) {
                *name = self.name(name).to_owned();
            }
        }
        json!(rounds)
    }
}

/// What a clock holds, and how long the last move took.
fn times((left, last_move): (Option<Duration>, Duration)) -> Value {
    json!({
        "left": left.map(|left| format!("{:.1}s", left.as_secs_f64())),
        "last_move": (!last_move.is_zero()).then(|| text::duration(last_move)),
    })
}

/// For the foot of a board, which names the players above.
fn short_outcome(result: GameResult, has_forfeit: bool, end: &Position) -> String {
    let boards = end.small_boards();
    let won = |seat| boards.iter().filter(|&&board| board == SmallBoard::Won(seat)).count();
    match (result.winner(), result) {
        (Some(seat), _) if has_forfeit => format!("{} forfeits", seat.other()),
        (Some(seat), _) if !boards.is_empty() && end.final_row().is_empty() => {
            format!("{seat} wins {}–{} on boards", won(seat), won(seat.other()))
        }
        (Some(seat), _) => format!("{seat} wins"),
        (None, GameResult::Tie) => "A tie".into(),
        (None, _) => "Both forfeit".into(),
    }
}
