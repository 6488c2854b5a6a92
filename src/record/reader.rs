//! Reads a record line by line, trusting none of it.

use super::{GameRecord, Header, LATEST_FORMAT, Schedule};
use crate::error::{Error, Result};
use crate::text::reason;
use crate::text_file::MIB;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const MAX_LINE_BYTES: u64 = 64 * MIB;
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
}

impl Reader {
    pub fn open(path: &Path) -> Result<Reader> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| {
            Error::Usage(format!("the record {name} cannot be read: {}", reason(&error)))
        })?;
        Ok(Reader::new(name, BufReader::new(file)))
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
        if !self.advance()? {
            return Ok(None);
        }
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
        const OPENING: &[u8] = b"{\"format\":";
        if !self.text().starts_with(&OPENING[..1]) {
            return Err(self.damaged("this is not a record; give a file written by --record"));
        }
        let may_be_torn = self.text().starts_with(OPENING) || OPENING.starts_with(self.text());
        let header: Option<Header> = self.parse("a record's header", may_be_torn)?;
        if let Some(header) = &header {
            header.check().map_err(|problem| self.damaged(&problem))?;
        }
        Ok(header)
    }

    /// The next game, replayed through the rules and held against the schedule.
    pub fn game(&mut self, header: &Header, schedule: &Schedule) -> Result<Option<GameRecord>> {
        if !self.advance()? {
            return Ok(None);
        }
        let Some(game) = self.parse::<GameRecord>("a game", true)? else { return Ok(None) };
        (game.replay(header.rules).and_then(|_| schedule.check(header, &game))).map_err(
            |problem| self.damaged(&format!("game {} has been changed: {problem}", game.game)),
        )?;
        Ok(Some(game))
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
