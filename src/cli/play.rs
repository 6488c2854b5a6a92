//! `referee --x BOT --o BOT` and `referee tournament`.

use super::output::conclude;
use super::plan;
use super::play_options::{MatchArgs, RunArgs, TournamentArgs};
use crate::error::{Error, Result};
use crate::record::Header;
use crate::run::{Conditions, Lineup, Outputs, RoundRobin, interruptible, play_schedule};
use crate::score::summary::Verdict;
use crate::spec::{BotSpec, Roster};

pub async fn play_match(args: MatchArgs, roster: Roster) -> Result<Verdict> {
    let (Some(x), Some(o)) = (&args.x, &args.o) else {
        let example = "referee --x builtin:perfect --o http://localhost:8001 --games 100";
        return Err(Error::Usage(format!("a match needs both --x and --o, as in: {example}")));
    };
    let lineup = args.run.lineup(vec![roster.bot(x)?, roster.bot(o)?])?;
    let header = plan::of_match(&args, &lineup)?;
    args.run.play(&header, &lineup).await
}

pub async fn play_tournament(args: TournamentArgs, roster: Roster) -> Result<Verdict> {
    let specs = roster.field(&args.bots)?;
    if specs.len() < 2 {
        return Err(Error::Usage(
            "a tournament needs at least two bots; name them, or give --roster FILE".into(),
        ));
    }
    let lineup = args.run.lineup(specs)?;
    let header = plan::of_tournament(&args, &lineup)?;
    args.run.play(&header, &lineup).await
}

impl RunArgs {
    fn lineup(&self, specs: Vec<BotSpec>) -> Result<Lineup> {
        Lineup::new(
            specs,
            &Conditions { has_clock: self.clock.is_some(), ..self.bots.conditions()? },
        )
    }

    async fn play(&self, header: &Header, lineup: &Lineup) -> Result<Verdict> {
        if !header.gates.is_empty() || header.sprt.is_some() {
            lineup.forbid_discovery();
        }
        let files = self.output.files.open(&self.record)?;
        let mut outputs = Outputs::new(header, header.gates.clone(), files.html.is_some());
        let limits = lineup.players.iter().map(|player| player.abilities.games_at_once);
        let mut scheduler = RoundRobin::new(header, limits.map(|most| most.unwrap_or(usize::MAX)));
        match &self.record {
            Some(path) if self.resume || self.extend => {
                let replaced = self.extend.then_some(&self.replace[..]);
                outputs.resume(path, header, replaced, lineup, &mut scheduler)?;
            }
            Some(path) => outputs.record_to(path, header)?,
            None => {}
        }
        let concurrency = lineup.concurrency(self.concurrency.into());
        let outcome =
            interruptible(play_schedule(header, lineup, &mut scheduler, concurrency, &outputs))
                .await;
        lineup.stop().await;
        conclude(outcome, outputs, self.output.format, files)
    }
}
