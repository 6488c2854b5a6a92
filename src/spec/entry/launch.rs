//! The keys of an entry that say how its program is built and run.

use crate::secrets::Secrets;
use crate::spec::each::Match;
use crate::spec::fields::{Field, Fields, RosterError};
use crate::spec::variables::{VariableError, expand};
use crate::spec::{BotSpec, Build, Program, values};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// Only for a bot that the referee launches. `[defaults]` gives them to no other.
pub const KEYS: [&str; 6] = ["dir", "build", "build_timeout", "env", "sandbox", "memory"];
const DEFAULT_BUILD_TIMEOUT: Duration = Duration::from_secs(120);

pub fn read_start(table: &Fields<'_>, spec: &mut BotSpec) -> Result<(), RosterError> {
    let Some(field) = table.get("start") else { return Ok(()) };
    if spec.address.endpoint().is_none() {
        return Err(field.error(
            "only a bot at an http://, tcp:// or listen:// address is started; exec: starts its own",
        ));
    }
    spec.start = Some(command(field, Arc::make_mut(&mut spec.secrets))?);
    Ok(())
}

/// `folder` is the roster's own.
pub fn read(
    table: &Fields<'_>,
    defaults: &Fields<'_>,
    folder: &Path,
    matched: Option<&Match>,
    spec: &mut BotSpec,
) -> Result<(), RosterError> {
    spec.sandbox = table.parse("sandbox", values::flag)?;
    spec.memory = table.parse("memory", values::memory)?;
    let secrets = Arc::make_mut(&mut spec.secrets);
    let mut env = Vec::new();
    for field in [defaults, table].into_iter().filter_map(|fields| fields.get("env")) {
        for variable in field.entries()? {
            env.push(read_variable(&variable, secrets)?);
        }
    }
    let build = table.get("build").map(|field| command(field, secrets)).transpose()?;
    let Some(program) = spec.program_mut() else {
        return match KEYS.iter().chain(&["each"]).find_map(|key| table.get(key)) {
            Some(field) => Err(field
                .error("only a bot with `start` or exec: runs in a folder, and can have this key")),
            None => Ok(()),
        };
    };
    let dir = table.parse("dir", str::parse::<String>)?.unwrap_or_default();
    let submission = matched.map(|matched| Arc::new(matched.submission(folder)));
    let place = |program: &mut Program| {
        program.submission.clone_from(&submission);
        program.dir = Some(matched.map_or(folder, Match::folder).join(&dir));
        program.env.clone_from(&env);
        if let Some(file) = matched.map(Match::file) {
            let words = program.words.iter_mut().skip(program.host_words);
            words.for_each(|word| *word = word.replace("{file}", &file));
        }
    };
    place(program);
    program.sources = matched.map(Match::sources).unwrap_or_default();
    if let Some(mut build) = build {
        place(&mut build);
        program.build = Some(Arc::new(Build {
            program: build,
            limit: table
                .parse("build_timeout", values::time_limit)?
                .unwrap_or(DEFAULT_BUILD_TIMEOUT),
            problem: Default::default(),
        }));
    }
    Ok(())
}

fn command(field: &Field<'_>, secrets: &mut Secrets) -> Result<Program, RosterError> {
    let mut program = field.parse(Program::parse)?;
    expand_words(&mut program, secrets).map_err(|problem| field.error(problem))?;
    Ok(program)
}

fn read_variable(
    field: &Field<'_>,
    secrets: &mut Secrets,
) -> Result<(String, String), RosterError> {
    let value = expand(&field.text()?, secrets).map_err(|problem| field.error(problem))?;
    if field.key.is_empty() || field.key.contains(['=', '\0']) || value.contains('\0') {
        return Err(field.error("write a variable as in env = { LEVEL = \"3\" }"));
    }
    Ok((field.key.into(), value))
}

/// After splitting, so that a variable's value stays one argument.
pub fn expand_words(program: &mut Program, secrets: &mut Secrets) -> Result<(), VariableError> {
    for word in program.words.iter_mut().skip(program.host_words) {
        *word = expand(word, secrets)?;
    }
    Ok(())
}
