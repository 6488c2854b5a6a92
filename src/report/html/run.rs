//! The page of a match, a tournament or a lobby.

use super::drawings::{self, Silences};
use super::game_list::add_games;
use super::game_sample::GameSample;
use super::markup::MAX_ROWS;
use super::page::{Page, left_out};
use crate::error::Error;
use crate::game::Rules;
use crate::record::RunKind;
use crate::report::document::{Document, Tone};
use crate::report::figures;
use crate::report::headline::Headline;
use crate::report::summary::{self, bracket, cross_table, faults, notes, standings, verdicts};
use crate::report::thoughts::printable_lines;
use crate::score::summary::{Comparison, Summary};
use serde_json::{Value, json};

/// The charts and the cross table show this many of the best bots.
const MAX_CHARTED_BOTS: usize = 60;

pub fn run_page(summary: &Summary, games: &GameSample) -> String {
    let mut page = Page::new(summary.rules);
    page.headline = Some(Headline::of(summary));
    page.ended_at.clone_from(&summary.ended_at);
    add_verdicts(&mut page, summary);
    add_bracket(&mut page, summary);
    add_standings(&mut page, summary);
    add_ratings(&mut page, summary);
    add_sweeps(&mut page, summary);
    add_cross_table(&mut page, summary);
    let place_of_games = page.next_place();
    add_seats(&mut page, summary);
    add_times(&mut page, summary);
    add_faults(&mut page, summary);
    add_games(&mut page, place_of_games, summary, games);
    let title = match &summary.standings[..] {
        [first, second] if summary.kind == RunKind::Match => {
            format!("{} against {}", first.name, second.name)
        }
        _ => summary::title(summary),
    };
    page.finish(&title, &summary::setting(summary))
}

/// For a run that ended before it had any result. An earlier run's page must not stand for it.
pub fn failure_page(error: &Error) -> String {
    let mut page = Page::new(Rules::CLASSIC);
    page.headline = Some(Headline { text: "Stopped by an error".into(), tone: Tone::Warning });
    let mut document = Document::default();
    document.figure(printable_lines(&error.to_string()).join("\n"));
    page.section("error", "What went wrong", &document);
    page.finish("No result", "Nothing was played")
}

fn add_verdicts(page: &mut Page, summary: &Summary) {
    let mut document = Document::default();
    for gate in &summary.gates {
        document.append(verdicts::gate_line(gate));
    }
    if let Some(state) = summary.comparison.as_ref().and_then(|it| it.sprt.as_ref()) {
        document.append(verdicts::sprt(state));
    }
    page.section("verdict", "Verdict", &document);
}

fn add_bracket(page: &mut Page, summary: &Summary) {
    let Some(knockout) = &summary.knockout else { return };
    let mut document = Document::default();
    let rounds = knockout.last_rounds();
    if rounds.len() < knockout.bracket.len() {
        document.text(format!("The last {} of {} rounds.", rounds.len(), knockout.bracket.len()));
    }
    document.hint(bracket::RULE);
    document.hint("Each box shows two bots with their seeds and points. Choose one for its games.");
    page.section("bracket", "Bracket", &document);
    page.drawing("bracket", rounds);
}

fn add_standings(page: &mut Page, summary: &Summary) {
    let mut document = Document::default();
    document.table(match summary.kind {
        RunKind::Match | RunKind::Knockout => standings::with_times(summary),
        _ => standings::with_ratings(summary),
    });
    document.append(bots_left_out(MAX_ROWS, summary));
    document.append(notes::document(summary));
    page.section("standings", "Standings", &document);
}

fn add_seats(page: &mut Page, summary: &Summary) {
    if summary.kind != RunKind::Match {
        let mut document = bots_left_out(MAX_ROWS, summary);
        document.hint(standings::SEATS_LEGEND);
        document.table(standings::by_seat(summary));
        page.section("seats", "Results by seat", &document);
    }
}

fn add_ratings(page: &mut Page, summary: &Summary) {
    let rating = |name: &str, elo: Option<f64>, error: Option<f64>| {
        let label = format!("{} {}", figures::elo(elo), figures::margin(error));
        Some(json!({"name": name, "elo": elo?, "error": error?, "label": label}))
    };
    let (legend, ratings) = match &summary.comparison {
        Some(Comparison { subject, elo, elo_error, .. }) => (
            "Elo against its opponent, with the 95% interval.",
            rating(subject, *elo, *elo_error).into_iter().collect(),
        ),
        None => (
            "Elo against the average bot, with the 95% interval.",
            (summary.standings.iter().take(MAX_CHARTED_BOTS))
                .filter_map(|bot| rating(&bot.name, bot.elo, bot.elo_error))
                .collect(),
        ),
    };
    add_chart(page, summary, ("ratings", "Ratings"), legend, ratings);
}

fn add_sweeps(page: &mut Page, summary: &Summary) {
    let sweeps = super::sweeps::of(summary);
    if !sweeps.is_empty() {
        let mut document = Document::default();
        document.hint(
            "Elo against the average bot. A bar is the 95% interval, where there are enough games.",
        );
        page.section("sweeps", "Sweeps", &document);
        page.drawing("sweeps", sweeps);
    }
}

fn add_times(page: &mut Page, summary: &Summary) {
    let times = summary.move_times.iter().take(MAX_CHARTED_BOTS).filter_map(|bot| {
        let times = [bot.median_ms, bot.p99_ms, bot.slowest_ms];
        let label = times.map(figures::milliseconds).join(" · ");
        let [median, p99, slowest] = times;
        Some(json!({"name": bot.name, "median": median?, "p99": p99?, "slowest": slowest?, "label": label}))
    });
    let legend = "The median (dot), the 99th percentile (end of the bar) and the slowest (notch).";
    add_chart(page, summary, ("times", "Move times"), legend, times.collect());
}

fn add_chart(
    page: &mut Page,
    summary: &Summary,
    (id, title): (&'static str, &'static str),
    legend: &'static str,
    rows: Vec<Value>,
) {
    if rows.is_empty() {
        return;
    }
    let mut document = bots_left_out(MAX_CHARTED_BOTS, summary);
    document.hint(legend);
    page.section(id, title, &document);
    page.drawing(id, rows);
}

fn add_cross_table(page: &mut Page, summary: &Summary) {
    let names: Vec<_> =
        summary.standings.iter().take(MAX_CHARTED_BOTS).map(|it| &*it.name).collect();
    if matches!(summary.kind, RunKind::Match | RunKind::Knockout) || summary.games == 0 {
        return;
    }
    let mut document = bots_left_out(MAX_CHARTED_BOTS, summary);
    document.hint("The row's percentage of the points against the column. A cell opens its games.");
    page.section("cross", "Cross table", &document);
    page.drawing("cross", json!({"names": names, "scores": cross_table::scores(summary, &names)}));
}

fn add_faults(page: &mut Page, summary: &Summary) {
    let silences = Silences::of(summary);
    let examples = faults::with_outcomes(summary).map(|(faults, outcome)| {
        let title = faults::title(faults, outcome);
        let mut example = drawings::fault(&title, &faults.example, summary.rules.size);
        example["game"] = faults.game.into();
        example["ply"] = faults.example.ply.into();
        silences.explain(&faults.example, &mut example);
        example
    });
    page.faults(
        examples,
        summary.faults.len() + summary.retries.len(),
        faults::needs_check(summary),
    );
}

fn bots_left_out(most: usize, summary: &Summary) -> Document {
    left_out(most, summary.standings.len(), "bots")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::GameRecord;
    use crate::report::test_data::{self, HOSTILE_NAMES};

    fn sample(records: impl IntoIterator<Item = GameRecord>) -> GameSample {
        let mut sample = GameSample::new(1);
        for (record, game) in records.into_iter().zip(1..) {
            sample.add(&GameRecord { game, ..record });
        }
        sample
    }

    #[test]
    fn a_name_cannot_close_or_open_an_element() {
        let game = sample([test_data::win(HOSTILE_NAMES[0], HOSTILE_NAMES[1])]);
        let html = run_page(&test_data::summary(&HOSTILE_NAMES), &game);
        assert_eq!(html.matches("</script>").count(), 3);
        assert!(!html.contains("<img") && !html.contains("<!--"));
        assert!(!html.contains(['\x1b', '\u{9b}', '\u{202e}']));
    }

    #[test]
    fn a_thousand_bots_with_the_worst_names_stay_under_5_mb() {
        let names: Vec<_> = (0..1000).map(|bot| format!("{bot}{}", "<".repeat(100))).collect();
        let mut summary = test_data::summary(&[&names[0], &names[1], &names[2]]);
        for name in &names[3..] {
            let one = test_data::summary(&[name, name]);
            summary.standings.push(one.standings[0].clone());
            summary.move_times.push(one.move_times[0].clone());
            summary.faults.extend(one.faults);
        }
        summary.games = 1_000_000;
        let games = (0..3000).map(|at| test_data::win(&names[at % 999], &names[999 - at / 999]));
        let html = run_page(&summary, &sample(games));
        assert!(html.len() < 5_000_000, "{}", html.len());
        assert!(html.contains("of 1000000 games and leaves out"));
        assert!(
            html.contains("The first 60 of 1000 bots") && html.contains("of 1997 faults; the rest")
        );
    }
}
