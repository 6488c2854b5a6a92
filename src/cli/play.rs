//! `referee --x BOT --o BOT` and `referee tournament`.

use super::field::Field;
use super::output::{conclude, final_summary};
use super::play_options::{MatchArgs, RunArgs, TournamentArgs};
use super::{plan, seeding};
use crate::class::Reading;
use crate::console;
use crate::error::{Error, Result};
use crate::record::Header;
use crate::report::headline::Headline;
use crate::run::{Conditions, Lineup, Manner, Outputs, Workers, play_schedule, scheduler_for};
use crate::score::summary::Verdict;
use crate::spec::{BotSpec, Roster};
use std::path::PathBuf;

pub async fn play_match(mut args: MatchArgs, roster: Roster) -> Result<Verdict> {
    let (Some(x), Some(o)) = (&args.x, &args.o) else {
        let example = "referee --x builtin:perfect --o http://localhost:8001 --games 100";
        return Err(Error::Usage(format!("a match needs both --x and --o, as in: {example}")));
    };
    let begun = args.run.begun_record()?;
    let lineup = args.run.lineup(vec![roster.bot(x)?, roster.bot(o)?], begun.as_ref())?;
    let lineup = lineup.with_offered_seats().await?;
    let header = plan::of_match(&args, &lineup, begun.as_ref())?;
    args.run.play(&header, &lineup).await
}

pub async fn play_tournament(mut args: TournamentArgs, roster: Roster) -> Result<Verdict> {
    let ignored: Vec<PathBuf> = args.run.bots.roster.iter().cloned().collect();
    let reading = Reading { entry: args.entry.as_deref(), is_single: false, ignored: &ignored };
    let mut field = Field::read(&args.bots, &roster, reading)?;
    field.settle(&args.run.board, &args.run.bots.conditions()?).await?;
    // The roster has warned of its own.
    for student in field.students.iter().filter(|_| !args.bots.is_empty()) {
        if let Some((_, problem)) = &student.problem {
            console::warn(&format!("{} is left out: the submission {problem}", student.name));
        }
    }
    let mut specs = std::mem::take(&mut field.specs);
    if let Some(record) = &args.from {
        specs = seeding::best_of(record, args.top, specs)?;
    }
    if specs.len() < 2 {
        return Err(Error::Usage(
            "a tournament needs at least two bots; name them, or give --roster FILE".into(),
        ));
    }
    let begun = args.run.begun_record()?;
    let lineup = args.run.lineup(specs, begun.as_ref())?.with_offered_seats().await?;
    let header = match args.knockout {
        true => plan::of_knockout(&args, &lineup, begun.as_ref())?,
        false => plan::of_tournament(&args, &lineup, begun.as_ref())?,
    };
    args.run.play(&header, &lineup).await
}

impl RunArgs {
    fn lineup(&mut self, mut specs: Vec<BotSpec>, begun: Option<&Header>) -> Result<Lineup> {
        self.look_up_opening()?;
        if let Some(begun) = begun {
            self.fill_from(begun, &mut specs)?;
        }
        Lineup::new(
            specs,
            &Conditions { has_clock: self.clock.is_some(), ..self.bots.conditions()? },
        )
    }

    fn manner(&self, header: &Header, lineup: &Lineup) -> Manner {
        let concurrency = lineup.concurrency(self.concurrency.into());
        let workers = self.workers.map_or_else(|| lineup.default_workers(concurrency), usize::from);
        Manner {
            concurrency,
            workers: workers.min(concurrency),
            is_batched: self.watch.pace.is_zero() && lineup.is_instant(header),
            is_watched: self.watch.is_wanted(),
            pace: self.watch.pace,
            keeps_logs: self.logs,
        }
    }

    async fn play(&self, header: &Header, lineup: &Lineup) -> Result<Verdict> {
        if !header.gates.is_empty() || header.sprt.is_some() {
            lineup.require_saved_formats();
        }
        let files = self.output.files.open(&self.record)?;
        let outputs = Outputs::new(header, header.gates.clone(), files.html.is_some());
        let manner = self.manner(header, lineup);
        let page = self.watch.open(header, lineup, manner.concurrency, &outputs).await?;
        let mut scheduler = scheduler_for(header, lineup, manner);
        match &self.record {
            Some(path) if self.resume || self.extend => {
                let replaced = self.extend.then_some(&self.replace[..]);
                outputs.resume(path, header, replaced, lineup, &mut *scheduler)?;
            }
            Some(path) => outputs.record_to(path, header, lineup)?,
            None => {}
        }
        let mut workers = Workers::new(header, lineup, manner, outputs.events.clone());
        let outcome = play_schedule(header, lineup, &mut *scheduler, &mut workers, &outputs).await;
        // A large schedule need not be held while the results are worked out.
        drop(scheduler);
        for person in lineup.players.iter().filter(|player| player.abilities.is_person) {
            person.bot.announce(&Headline::of(&final_summary(&outputs, &outcome)));
        }
        workers.stop().await;
        conclude(outcome, outputs, self.output.format, files, page).await
    }
}
