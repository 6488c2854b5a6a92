//! Finds the function in a file that gives a move, and how to call it, by calling the candidates.
//!
//! Nearly any spelling of the board gets a legal move from some function, so legality alone would
//! score a guess. Each way of calling therefore sits an exam of wins and blocks. The best is taken
//! only if every other that plays differently is clearly worse.

mod candidates;
mod exam;
mod names;
pub(super) mod probes;

use crate::game::Rules;
use crate::protocol::Coordinates;
use crate::protocol::function::{Calling, Contents, Description, Function, Outcome, Request, Way};
use async_trait::async_trait;
use candidates::Candidates;
use exam::{Fit, examine};
use probes::{Probe, Skill};

/// Two exams that differ by fewer misses may differ by chance.
const CLEAR_LEAD: usize = 5;
/// As many probes show whether a spelling gets legal moves at all.
const FIRST_LOOK: usize = 8;

/// The way to a file's functions.
#[async_trait(?Send)]
pub trait Host {
    /// `None` if `function` is not to be called any more, or the search is out of time.
    async fn call(&mut self, function: &str, request: &Request) -> Option<Outcome>;
}

pub enum Found {
    /// It is called as the manual says, or as Kaggle does.
    Usual(Calling),
    Own(Calling),
    /// Both fit, and they give different games.
    Two(Box<[Calling; 2]>),
    /// With the function that the manual's rules choose, if they choose one.
    Nothing(Option<Calling>),
}

pub struct Search<'a> {
    pub contents: &'a Contents,
    pub rules: Rules,
    pub order: Coordinates,
    pub is_python: bool,
}

impl Search<'_> {
    pub async fn run(&self, host: &mut dyn Host) -> Found {
        let usual = self.usual_calling();
        if let Some(agent) = usual.clone().filter(|it| it.way == Way::Agent) {
            return Found::Usual(agent);
        }
        let probes = probes::probes(self.rules);
        let is_small = probes::is_small(self.rules);
        if let Some(calling) = &usual {
            // A bot that takes every win in a contest knows its side. On a large board, legal will do.
            let (look, max_misses) = if is_small { (FIRST_LOOK, 0) } else { (2, 3) };
            if examine(host, calling, &probes[..look.min(probes.len())], max_misses, &[])
                .await
                .is_some()
            {
                return Found::Usual(calling.clone());
            }
        }
        let mut fits: Vec<Fit> = Vec::new();
        for calling in self.agents().iter().chain(&usual) {
            fits.extend(examine(host, calling, &probes, usize::MAX, &[]).await);
        }
        for function in self.ranked_functions() {
            if fits.iter().any(|fit| fit.misses(&probes) == 0 || fit.calling.way == Way::Agent) {
                break;
            }
            self.try_function(host, function, &probes, &mut fits).await;
        }
        self.choose(fits, &probes).unwrap_or(Found::Nothing(usual))
    }

    /// The one that the address names, or the file's last if that is an agent, or its only one, or
    /// CS50's `minimax`.
    pub fn usual_calling(&self) -> Option<Calling> {
        let functions = &self.contents.functions;
        let is_last = |it: &&Function| Some(&it.name) == self.contents.last.as_ref();
        let last = functions.iter().find(is_last).or(functions.last());
        if let Some(agent) = last.filter(|it| it.has_agents_parameters()) {
            return Some(self.calling(&agent.name, Way::Agent));
        }
        let only = functions.first().filter(|_| functions.len() == 1);
        Some(self.documented(only.or(functions.iter().find(|it| it.name == "minimax"))?))
    }

    /// For an entry that gives the arguments, but perhaps not the function.
    pub async fn function_for(
        &self,
        host: &mut dyn Host,
        description: &Description,
    ) -> Option<Calling> {
        let described = |name: &str| self.calling(name, Way::Described(description.clone().into()));
        if let [only] = &self.contents.functions[..] {
            return Some(described(&only.name));
        }
        let (probes, mut best) = (probes::probes(self.rules), None::<(usize, Calling)>);
        for calling in self.ranked_functions().iter().map(|it| described(&it.name)) {
            let max_misses =
                best.as_ref().map_or(Some(usize::MAX), |(misses, _)| misses.checked_sub(1));
            let Some(max_misses) = max_misses else { break };
            if let Some(fit) = examine(host, &calling, &probes, max_misses, &[]).await {
                best = Some((fit.misses(&probes), calling));
            }
        }
        best.map(|(_, calling)| calling)
    }

    fn agents(&self) -> Vec<Calling> {
        let last = self.contents.last.iter().filter(|_| !probes::is_small(self.rules));
        last.map(|name| self.calling(name, Way::Agent)).collect()
    }

    fn documented(&self, function: &Function) -> Calling {
        let empty = self.contents.variables.get("EMPTY").cloned().unwrap_or_default();
        self.calling(&function.name, Way::Documented(empty))
    }

    fn calling(&self, function: &str, way: Way) -> Calling {
        Calling { function: function.into(), way, order: self.order, is_python: self.is_python }
    }

    fn ranked_functions(&self) -> Vec<&Function> {
        let rank = |it: &Function| names::rank(&it.name).or(self.contents.is_chosen.then_some(0));
        let mut ranked: Vec<_> =
            self.contents.functions.iter().filter(|it| rank(it).is_some()).collect();
        ranked.sort_by_key(|it| rank(it));
        ranked
    }

    async fn try_function(
        &self,
        host: &mut dyn Host,
        function: &Function,
        probes: &[Probe],
        fits: &mut Vec<Fit>,
    ) {
        let fewest = |fits: &[Fit]| fits.iter().map(|it| it.misses(probes)).min();
        let limit = |fits: &[Fit]| fewest(fits).map_or(usize::MAX, |it| it + CLEAR_LEAD);
        let documented = self.documented(function);
        if fits.iter().all(|fit| fit.calling != documented) {
            let fit = examine(host, &documented, probes, limit(fits), fits).await;
            fits.extend(fit);
        }
        let candidates = Candidates::new(self.contents, function, self.rules.size.cells());
        let mut spellings = candidates.spellings();
        // If it finds the free cells of the documented board, only the marks are left in doubt.
        let is_legal = |fit: &Fit| fit.calling == documented && fit.illegal() == 0;
        if let (Way::Documented(empty), true) = (&documented.way, fits.iter().any(is_legal)) {
            spellings.retain(|it| it.layout == "{rows}" && it.symbols.empty == *empty);
        }
        for spelling in spellings {
            for side in candidates.with_sides(&spelling) {
                let mut is_understood = false;
                for description in candidates.descriptions(&side) {
                    if fewest(fits) == Some(0) {
                        return;
                    }
                    let calling = self.calling(&function.name, Way::Described(description.into()));
                    // The first probe is O's, and a function that knows only X is tried as such next.
                    is_understood |=
                        examine(host, &calling, &probes[..1], usize::MAX, &[]).await.is_some();
                    let fit = examine(host, &calling, probes, limit(fits), fits).await;
                    fits.extend(fit);
                }
                if !is_understood {
                    break;
                }
            }
        }
    }

    fn choose(&self, fits: Vec<Fit>, probes: &[Probe]) -> Option<Found> {
        let best = fits.iter().min_by_key(|fit| fit.misses(probes))?;
        let is_close = |fit: &&Fit| fit.misses(probes) < best.misses(probes) + CLEAR_LEAD;
        let is_usual = |fit: &&Fit| !matches!(fit.calling.way, Way::Described(_));
        if let Some(usual) = fits.iter().filter(is_close).find(is_usual) {
            return Some(Found::Usual(usual.calling.clone()));
        }
        let is_sound = best.misses_in(probes, |skill| skill != Skill::Plan) < CLEAR_LEAD;
        let is_rival = |fit: &&Fit| {
            let is_same_function = fit.calling.function == best.calling.function;
            is_same_function && fit.illegal() <= best.illegal() && fit.moves != best.moves
        };
        let rival = fits
            .iter()
            .filter(is_rival)
            .find(|it| is_close(it) || self.is_mirror(best, it, probes));
        Some(match rival.filter(|_| !is_sound) {
            Some(rival) => Found::Two(Box::new([best.calling.clone(), rival.calling.clone()])),
            None => Found::Own(best.calling.clone()),
        })
    }

    /// A bot that only blocks, given the wrong mark, looks like one that only takes its wins.
    fn is_mirror(&self, best: &Fit, other: &Fit, probes: &[Probe]) -> bool {
        let function = self.contents.functions.iter().find(|it| it.name == best.calling.function);
        let cells = self.rules.size.cells();
        let is_declared = function
            .is_some_and(|it| Candidates::new(self.contents, it, cells).declares_own_mark());
        let blocks_missed = |fit: &Fit| fit.misses_in(probes, |skill| skill == Skill::Block);
        !is_declared && blocks_missed(other) + CLEAR_LEAD <= blocks_missed(best)
    }
}
