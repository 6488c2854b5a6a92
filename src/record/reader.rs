//! Reads a record line by line, trusting none of it.
//!
//! People edit records and crashes cut them short. So every game is replayed through the rules and
//! held against the schedule, and only the last line may be incomplete.

use super::extension::{Renumbering, obstacles};
use super::{Bracket, GameRecord, Header, LATEST_FORMAT, Schedule, WrittenFile};
use crate::error::{Error, Result};
use crate::text::reason;
use crate::text_file::MIB;
use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const MAX_LINE_BYTES: u64 = 64 * MIB;
/// How a header starts.
const OPENING: &[u8] = b"{\"format\":";
const BOM: &[u8] = "\u{feff}".as_bytes();

pub struct Reader<R = BufReader<File>> {
    name: String,
    input: R,
    line: Vec<u8>,
    line_number: u64,
    /// Where the current line starts, and where the next one does.
    line_start: u64,
    line_end: u64,
    /// Where the last byte that is not a zero ends.
    written_end: u64,
    torn_at: Option<u64>,
    /// All of the record's, if it has been extended.
    headers: Vec<Header>,
    extended: Option<Extended>,
    /// A knockout's, as far as it has been read.
    bracket: Option<Bracket>,
    /// Of all the games read so far, also those that no longer count.
    pub(super) written: HashSet<WrittenFile>,
}

/// The place that has been reached in a record with several headers.
struct Extended {
    header: usize,
    schedule: Schedule,
    renumbering: Renumbering,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Reader> {
        let open = || {
            let name = path.display().to_string();
            let file = File::open(path).map_err(|error| {
                Error::Usage(format!("the record {name} cannot be read: {}", reason(&error)))
            })?;
            Ok(Reader::new(name, BufReader::new(file)))
        };
        let headers = if path.is_file() { open()?.all_headers() } else { Vec::new() };
        Ok(Reader { headers, ..open()? })
    }

    /// Up to any damage, which is reported when the games are read.
    fn all_headers(mut self) -> Vec<Header> {
        let mut headers = Vec::from_iter(self.read_header().ok().flatten());
        while !headers.is_empty() && self.advance().unwrap_or(false) {
            if self.text().starts_with(OPENING) {
                let Ok(Some(header)) = self.parse_header() else { break };
                headers.push(header);
            }
        }
        headers
    }

    pub(super) fn headers(&self) -> &[Header] {
        &self.headers
    }
}

impl<R: BufRead> Reader<R> {
    pub fn new(name: String, input: R) -> Reader<R> {
        Reader {
            name,
            input,
            line: Vec::new(),
            line_number: 0,
            line_start: 0,
            line_end: 0,
            written_end: 0,
            torn_at: None,
            headers: Vec::new(),
            extended: None,
            bracket: None,
            written: HashSet::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the last line was cut short. Known once every game is read.
    pub fn is_torn(&self) -> bool {
        self.torn_at.is_some()
    }

    /// The length of what has been read, without what a crash left at its end.
    pub fn sound_length(&self) -> u64 {
        self.torn_at.unwrap_or(self.written_end)
    }

    /// Call it first. `None` if the file is empty, or was cut short within its header.
    pub fn header(&mut self) -> Result<Option<Header>> {
        let first = self.read_header()?;
        self.bracket = first.as_ref().and_then(Bracket::of);
        let [earliest, .., last] = &self.headers[..] else { return Ok(first) };
        if self.bracket.is_some() {
            return Err(
                self.damaged("a knockout has one header; give each record a file of its own")
            );
        }
        if let Some(obstacle) = self.headers.iter().find_map(|it| obstacles(it, last).pop()) {
            return Err(self.damaged(&format!("a later header is of another run: {obstacle}")));
        }
        let (schedule, renumbering) = (Schedule::new(earliest), Renumbering::new(last));
        self.extended = Some(Extended { header: 0, schedule, renumbering });
        Ok(Some(last.clone()))
    }

    fn read_header(&mut self) -> Result<Option<Header>> {
        if self.advance()? { self.parse_header() } else { Ok(None) }
    }

    fn parse_header(&mut self) -> Result<Option<Header>> {
        if self.text().iter().take(4).any(|&byte| byte == 0) {
            return Err(self.damaged("this is UTF-16; save the record as UTF-8"));
        }
        #[derive(serde::Deserialize)]
        struct Version {
            format: u32,
        }
        if let Ok(Version { format }) = serde_json::from_slice(self.text())
            && format > LATEST_FORMAT
        {
            return Err(self.damaged(&format!(
                "it has format {format}, and this referee reads up to {LATEST_FORMAT}; upgrade referee"
            )));
        }
        if !self.text().starts_with(&OPENING[..1]) {
            return Err(self.damaged("this is not a record; give a file written by --record"));
        }
        let may_be_torn = self.text().starts_with(OPENING) || OPENING.starts_with(self.text());
        let header: Option<Header> = self.parse("a record's header", may_be_torn)?;
        if let Some(header) = &header {
            header.check().map_err(|problem| self.damaged(&problem.to_string()))?;
        }
        Ok(header)
    }

    /// The next game, replayed through the rules and held against the schedule.
    pub fn game(&mut self, header: &Header, schedule: &Schedule) -> Result<Option<GameRecord>> {
        while self.advance()? {
            if self.text().starts_with(OPENING) {
                self.pass_header()?;
                continue;
            }
            let Some(game) = self.parse::<GameRecord>("a game", true)? else { break };
            let (header, schedule) = match &self.extended {
                Some(extended) => (&self.headers[extended.header], &extended.schedule),
                None => (header, schedule),
            };
            let checked = game.replay(header.rules).and_then(|_| match &self.bracket {
                Some(bracket) => bracket.check(header, &game),
                None => schedule.check(header, &game),
            });
            checked.map_err(|problem| {
                self.damaged(&format!("game {} has been changed: {problem}", game.game))
            })?;
            self.written.extend(game.written.iter().cloned());
            if let Some(bracket) = &mut self.bracket {
                bracket.add(&game);
            }
            let Some(Extended { header, schedule, renumbering }) = &mut self.extended else {
                return Ok(Some(game));
            };
            if let Some(game) = renumbering.apply(game, &self.headers[*header], schedule) {
                return Ok(Some(game));
            }
        }
        Ok(None)
    }

    fn pass_header(&mut self) -> Result<()> {
        let Some(header) = self.parse_header()? else { return Ok(()) };
        match &mut self.extended {
            Some(extended) if self.headers.get(extended.header + 1) == Some(&header) => {
                extended.header += 1;
                extended.schedule = Schedule::new(&header);
                Ok(())
            }
            _ => Err(self
                .damaged("this is not a game but a header; give each record as a file of its own")),
        }
    }

    /// `None` for a last line that stops short, as a crash leaves it.
    fn parse<T: serde::de::DeserializeOwned>(
        &mut self,
        what: &str,
        may_be_torn: bool,
    ) -> Result<Option<T>> {
        let error = match serde_json::from_slice(self.text()) {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        let problem = error.to_string();
        let problem = problem.split(" at line ").next().unwrap_or_default();
        let (damaged, start) =
            (self.damaged(&format!("this is not {what}: {problem}")), self.line_start);
        if !(may_be_torn && error.is_eof()) || self.advance()? {
            return Err(damaged);
        }
        self.torn_at = Some(start);
        Ok(None)
    }

    /// Moves to the next line that is not blank.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.line.clear();
            self.line_number += 1;
            let read = (&mut self.input).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line);
            let length = read
                .map_err(|error| self.damaged(&format!("it cannot be read: {}", reason(&error))))?
                as u64;
            (self.line_start, self.line_end) = (self.line_end, self.line_end + length);
            if let Some(last) = self.line.iter().rposition(|&byte| byte != 0) {
                self.written_end = self.line_start + last as u64 + 1;
            }
            if length == MAX_LINE_BYTES {
                return Err(self.damaged("it is longer than the limit of 64 MiB"));
            }
            if length == 0 || !self.text().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    /// A power cut can leave zeros where the end of a file was not yet written.
    fn text(&self) -> &[u8] {
        let text = self.line.strip_prefix(BOM).unwrap_or(&self.line).trim_ascii();
        &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }

    fn damaged(&self, problem: &str) -> Error {
        Error::Usage(format!("{} line {}: {problem}", self.name, self.line_number))
    }
}
