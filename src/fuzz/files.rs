//! Opening files, records and baselines.

use super::{assert_harmless, on_some_board};
use crate::error::Result;
use crate::game::Position;
use crate::record::{GameRecord, Header, Reader, Schedule};
use crate::report::{self, Format, html::GameSample};
use crate::score::audit::Baseline;
use crate::score::{Gates, Tally, sprt};
use crate::spec::openings::{Notation, parse_file};
use std::io::BufRead;

/// Each opening leaves a game to play, and reads the same when written as cells.
pub fn openings(input: &[u8]) {
    let (rules, text) = on_some_board(input);
    let Ok(openings) = parse_file(&String::from_utf8_lossy(text), None, rules) else {
        return;
    };
    if openings.iter().any(Vec::is_empty) {
        return;
    }
    let mut as_cells = String::new();
    for moves in &openings {
        assert_eq!(Position::from_moves(rules, moves).unwrap().outcome(), None);
        as_cells.extend(moves.iter().map(|cell| format!("{cell} ")).chain(["\n".into()]));
    }
    assert_eq!(parse_file(&as_cells, Some(Notation::Cells), rules), Ok(openings));
}

/// The moves of a saved game, under the first line that Piskvork writes for the board.
pub fn psq(input: &[u8]) {
    let (rules, moves) = on_some_board(input);
    let first_line = format!("Piskvorky {}x{}, 11:11, 0\n", rules.size.cols(), rules.size.rows());
    openings(&[&input[..input.len().min(1)], first_line.as_bytes(), moves].concat());
}

pub fn baseline(input: &[u8]) {
    let (rules, text) = on_some_board(input);
    let Ok(baseline) = Baseline::parse(&String::from_utf8_lossy(text), rules) else { return };
    assert_eq!(Baseline::parse(&baseline.to_string(), rules).unwrap(), baseline);
}

/// A record that reads can be written again, cut short anywhere, scored and shown.
pub fn record(input: &[u8]) {
    let Ok(Some((header, games))) = read_bytes(input) else { return };
    let mut written = serde_json::to_string(&header).unwrap();
    for game in &games {
        written = written + "\n" + &serde_json::to_string(game).unwrap();
    }
    assert_eq!(read_bytes(written.as_bytes()).unwrap(), Some((header.clone(), games.clone())));

    let cut = input.iter().map(|&byte| usize::from(byte)).sum::<usize>() % written.len();
    let kept = read_bytes(&written.as_bytes()[..cut]).unwrap();
    assert!(kept.is_none_or(|(_, kept)| games.starts_with(&kept)));

    if header.sprt.iter().try_for_each(sprt::check).is_ok() {
        score_and_show(&header, &games);
    }
}

/// Every game that counts in a record with several headers has a place in the last one's schedule.
pub fn extension(input: &[u8]) {
    // Only a file is searched for further headers.
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let Ok(Some((header, games))) = Reader::open(file.path()).and_then(read_record) else { return };
    let schedule = Schedule::new(&header);
    for game in &games {
        assert_eq!(schedule.check(&header, game), Ok(()));
    }
    if header.sprt.iter().try_for_each(sprt::check).is_ok() {
        score_and_show(&header, &games);
    }
}

fn read_bytes(bytes: &[u8]) -> Result<Option<(Header, Vec<GameRecord>)>> {
    read_record(Reader::new("record".into(), bytes))
}

fn read_record(mut reader: Reader<impl BufRead>) -> Result<Option<(Header, Vec<GameRecord>)>> {
    let Some(header) = reader.header()? else { return Ok(None) };
    let schedule = Schedule::new(&header);
    let games = std::iter::from_fn(|| reader.game(&header, &schedule).transpose());
    let mut games: Vec<GameRecord> = games.collect::<Result<_>>()?;
    let mut seen = std::collections::HashSet::new();
    games.retain(|game| seen.insert(game.game));
    Ok(Some((header, games)))
}

fn score_and_show(header: &Header, games: &[GameRecord]) {
    let (mut tally, mut sample) =
        (Tally::new(header, Gates::default()), GameSample::new(header.seed));
    for game in games {
        tally.add(game);
        sample.add(game);
        assert_harmless(&report::game(game, header.rules));
        assert_harmless(&report::pgn(game));
        assert_harmless(&report::psq(game, header.rules));
        assert_harmless(&report::sgf(game, header.rules));
    }
    let summary = tally.summary();
    let seats_taken: u64 = summary.standings.iter().map(|standing| standing.results.games).sum();
    assert_eq!(seats_taken, 2 * games.len() as u64);
    for standing in &summary.standings {
        let results = standing.results;
        assert_eq!(results.wins + results.ties + results.losses + results.forfeits, results.games);
        assert!(standing.elo.iter().chain(&standing.elo_error).all(|elo| elo.is_finite()));
    }
    for format in [Format::Table, Format::Json, Format::Csv, Format::Markdown] {
        assert_harmless(&report::summary(&summary, format));
    }
    assert_harmless(&report::junit(&summary, &Ok(())));
    report::html::run_page(&summary, &sample);
}
