//! Begins, resumes or extends a record. One that exists is never overwritten.

use super::extension::{hidden_games, next_header, obstacles};
use super::record_file::RecordFile;
use super::{GameRecord, Header, Reader, RunKind, Schedule};
use crate::console;
use crate::error::{Error, Result};
use std::path::Path;

pub struct Writer {
    file: RecordFile,
    /// This run made the file, and has put no game in it.
    is_unused: bool,
    line: Vec<u8>,
}

impl Writer {
    pub fn create(path: &Path, header: &Header) -> Result<Writer> {
        let mut writer = Writer::open(path)?;
        if !writer.file.is_empty() {
            let advice = "add --resume to continue it, or choose another file";
            return Err(writer.refusal(&format!("already exists; {advice}")));
        }
        writer.write_line(header)?;
        Ok(writer)
    }

    /// Continues a record of the same run, or begins it. `played` gets the games that it holds.
    /// Also returns the header that it was begun with. `replaced` is given to extend it first.
    pub fn resume(
        path: &Path,
        header: &Header,
        replaced: Option<&[String]>,
        mut played: impl FnMut(&GameRecord) -> Result<()>,
    ) -> Result<(Writer, Header)> {
        let mut writer = Writer::open(path)?;
        if let Some(replaced) = replaced {
            writer.extend(header, replaced)?;
        }
        let Some((mut reader, found)) = writer.read()? else {
            writer.file.cut_to(0)?;
            writer.write_line(header)?;
            return Ok((writer, header.clone()));
        };
        writer.refuse_another_run(&found.differences(header))?;
        let schedule = Schedule::new(header);
        while let Some(game) = reader.game(header, &schedule)? {
            played(&game)?;
        }
        if let Some((bot, what)) = found.changed_bots(header, &reader.written).first() {
            return Err(writer.refuse_changed_bot(bot, what, &found));
        }
        writer.file.cut_to(reader.sound_length())?;
        Ok((writer, found))
    }

    /// Adds a header for `wanted`, unless the record's last one is that already.
    fn extend(&mut self, wanted: &Header, replaced: &[String]) -> Result<()> {
        let Some((mut reader, found)) = self.read()? else { return Ok(()) };
        self.refuse_another_run(&obstacles(&found, wanted))?;
        let schedule = Schedule::new(&found);
        while reader.game(&found, &schedule)?.is_some() {}
        let Some(next) = next_header(reader.headers(), wanted, replaced, &reader.written) else {
            return Ok(());
        };
        if let Some(problem) = hidden_games(&found, &next) {
            return Err(self.refusal(&format!("would lose games from its table: {problem}")));
        }
        for bot in &next.bots {
            let is_earlier =
                |old: &&super::Entrant| old.name == bot.name && old.edition != bot.edition;
            if let Some(old) = found.bots.iter().find(is_earlier) {
                let why = old.change(bot, &reader.written).unwrap_or("--replace".into());
                console::note(&format!("{} has changed ({why}), so it plays again", bot.name));
            }
        }
        self.file.cut_to(reader.sound_length())?;
        self.write_line(&next)
    }

    /// The record so far, with its last header, unless it has none yet.
    fn read(&self) -> Result<Option<(Reader, Header)>> {
        if self.file.is_empty() {
            return Ok(None);
        }
        let mut reader = Reader::open(&self.file.path)?;
        Ok(reader.header()?.map(|header| (reader, header)))
    }

    fn refuse_another_run(&self, differences: &[String]) -> Result<()> {
        if differences.is_empty() {
            return Ok(());
        }
        Err(self.refusal(&format!(
            "is of another run: its {}; repeat the first command, or choose another file",
            differences.join(", and its ")
        )))
    }

    fn refuse_changed_bot(&self, bot: &str, what: &str, run: &Header) -> Error {
        let is_fixed = run.kind == RunKind::Knockout || run.shard.is_some() || run.sprt.is_some();
        let advice = match is_fixed {
            true => "--extend cannot add to such a run, so undo the change or choose another file",
            false => "give --extend in place of --resume to play its games again",
        };
        self.refusal(&format!("is of another version of {bot}: {what}; {advice}"))
    }

    fn refusal(&self, problem: &str) -> Error {
        Error::Usage(format!("the record {} {problem}", self.file.path.display()))
    }

    fn open(path: &Path) -> Result<Writer> {
        let is_unused = !path.exists();
        Ok(Writer { file: RecordFile::open(path)?, is_unused, line: Vec::new() })
    }

    pub fn append(&mut self, game: &GameRecord) -> Result<()> {
        self.is_unused = false;
        self.write_line(game)
    }

    /// If the run `has_failed`, a file that it made and put no game in is removed, so that the
    /// command can be run again.
    pub fn close(self, has_failed: bool) -> Result<()> {
        if has_failed && self.is_unused {
            let _ = std::fs::remove_file(&self.file.path);
            return Ok(());
        }
        self.file.close()
    }

    fn write_line(&mut self, value: &impl serde::Serialize) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, value).map_err(Error::bug)?;
        self.line.push(b'\n');
        self.file.append(&self.line)
    }
}
