//! `referee learn`: tries the entries that an example suggests, until one gets moves.

use super::{Conditions, Lineup};
use crate::discovery::kept::{self, KeptGames};
use crate::discovery::{self, Finding, Format, Page, Site};
use crate::error::{Error, Result};
use crate::example::{Outline, Request, Sketch, Variable};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Preset, Question, Symbols};
use crate::secrets::{Redactor, Secrets};
use crate::spec::{self, Address, BotSpec, Roster, WebAddress};
use crate::text::escape_variables;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;

/// An entry that got moves.
pub struct Learnt {
    sketch: Sketch,
    format: Option<Format>,
}

pub enum Lesson {
    One(Box<Learnt>),
    /// Both fit, and they give different games.
    Two(Box<[Learnt; 2]>),
    /// With a sentence on what came closest.
    Nothing(String),
}

impl Learnt {
    /// Its address and its keys. Its secrets are variables named after `bot`, if that is given.
    pub fn write(&self, bot: Option<&str>) -> Result<(String, String, Vec<Variable>)> {
        let written = self.sketch.write(bot);
        let (mut address, mut keys, variables) =
            written.map_err(|it| Error::Usage(format!("the example {it}")))?;
        let Some(Format { dialect, coordinates }) = self.format.clone() else {
            return Ok((address, keys, variables));
        };
        let mut symbols = dialect.symbols;
        let [x, o] = symbols.marks.clone();
        // The side that was taken for the bot's own is its opponent's.
        if symbols.sides.take_if(|sides| *sides == [o, x]).is_some() {
            let swap = |text: &str| {
                Vec::from_iter(text.split("{me}").map(|it| it.replace("{opponent}", "{me}")))
                    .join("{opponent}")
            };
            (address, keys) = (swap(&address), swap(&keys));
        }
        let dialect = Dialect { symbols, replies: dialect.replies, ..Preset::Board.dialect() };
        Ok((
            address,
            keys + &escape_variables(&Format { dialect, coordinates }.keys("body")),
            variables,
        ))
    }

    /// With its secrets in place.
    pub fn spec(&self, name: &str) -> Result<BotSpec> {
        let (address, keys, variables) = self.write(None)?;
        let mut secrets = Secrets::default();
        variables.iter().for_each(|it| secrets.add(&format!("\"{}\": \"", it.purpose), &it.value));
        let roster =
            Roster::parse("the entry", &spec::entry_text(name, &address, &keys), PathBuf::new());
        let hide = |error: spec::RosterError| {
            Error::Usage(Redactor::new([&secrets]).hide(&error.to_string()))
        };
        let spec = roster.map_err(hide)?.bots.remove(0);
        Ok(BotSpec { secrets: Arc::new(Secrets::union([&secrets, &*spec.secrets])), ..spec })
    }
}

pub struct Learner<'a> {
    pub outline: &'a Outline,
    pub name: &'a str,
    pub rules: Rules,
    pub conditions: &'a Conditions,
}

impl Learner<'_> {
    /// A browser's cookie is sent only if nothing works without it, since it would tie all games to one session.
    pub async fn learn(&self) -> Result<Lesson> {
        match self.learn_as(false).await? {
            Lesson::Nothing(_) if self.outline.bare_sketch().has_browsers_headers() => {
                self.learn_as(true).await
            }
            lesson => Ok(lesson),
        }
    }

    async fn learn_as(&self, is_like_a_browser: bool) -> Result<Lesson> {
        let outline = self.outline;
        let dressed = |sketch: Sketch| Sketch { is_like_a_browser, ..sketch };
        let created = match outline.has_set_up() || !outline.has_board {
            true => self.set_up(dressed(outline.bare_sketch())).await?,
            false => Value::Null,
        };
        let mut sketches = Vec::new();
        if outline.has_board {
            let sketch = outline.sketch_with_board(outline.has_set_up().then_some(&created));
            // A set-up call with any values may choose the bot's level or side, so it must stay.
            if sketch.keep.is_empty() && sketch.new_game.as_ref().is_some_and(Request::is_bare) {
                sketches.push((outline.sketch_with_board(None), false));
            }
            sketches.push((sketch, false));
        }
        if outline.has_move {
            sketches.extend(outline.kept_sketches(&created).into_iter().map(|it| (it, true)));
        }
        let mut closest = None;
        for (sketch, is_kept) in sketches {
            let sketch = dressed(sketch);
            let learnt = |format: Format| Learnt { sketch: sketch.clone(), format: Some(format) };
            match self.examine(&sketch, is_kept).await? {
                Finding::Found(format) => return Ok(Lesson::One(learnt(*format).into())),
                Finding::Two(both) => return Ok(Lesson::Two(both.map(learnt).into())),
                Finding::Nothing(sentence) => drop(closest.get_or_insert(sentence)),
                Finding::SpeaksBoard => {}
            }
        }
        Ok(Lesson::Nothing(closest.unwrap_or_default()))
    }

    /// The response to the set-up call, if that is JSON.
    async fn set_up(&self, sketch: Sketch) -> Result<Value> {
        let (lineup, web, mut site) = self.connect(&sketch).await?;
        let Some(call) = &web.dialect.new_game else { return Ok(Value::Null) };
        let position = Position::new(self.rules);
        let request =
            call.requests(&web.target, &web.dialect).request(&Question::new(&position, 0, 0));
        let heard = site.send(request.once()).await.unwrap_or_default();
        lineup.stop().await;
        Ok(serde_json::from_str(&heard.text).unwrap_or_default())
    }

    async fn examine(&self, sketch: &Sketch, is_kept: bool) -> Result<Finding> {
        let (lineup, web, mut site) = self.connect(sketch).await?;
        let (site, target, dialect, rules) = (&mut *site, &web.target, &web.dialect, self.rules);
        let with_sides = |symbols: Symbols| {
            let sides = sketch.sides.clone().filter(|sides| !is_spelt_alike(sides, &symbols));
            Symbols { sides, ..symbols }
        };
        let spellings: Vec<Symbols> =
            self.outline.spellings().into_iter().map(with_sides).collect();
        let finding = if is_kept {
            KeptGames { site, target, dialect, rules }.find_reply(&spellings).await
        } else {
            match kept::begin(site, target, dialect, rules).await {
                Ok(kept) => {
                    let page = &mut Page { site, target, headers: &dialect.headers, kept: &kept };
                    discovery::from_example(
                        page,
                        rules,
                        dialect,
                        &spellings,
                        sketch.sides.is_some(),
                    )
                    .await
                }
                Err(heard) => {
                    Finding::Nothing(format!("the request that begins a game got {heard}"))
                }
            }
        };
        lineup.stop().await;
        Ok(match finding {
            Finding::Nothing(closest) => {
                Finding::Nothing(lineup.conditions.options.redactor.hide(&closest))
            }
            finding => finding,
        })
    }

    async fn connect(&self, sketch: &Sketch) -> Result<(Lineup, WebAddress, Box<dyn Site>)> {
        let spec = Learnt { sketch: sketch.clone(), format: None }.spec(self.name)?;
        let lineup = Lineup::new(vec![spec.clone()], self.conditions)?;
        let bot = &lineup.players[0].bot;
        let (Address::Web(web), Some(site)) = (spec.address, bot.site()) else {
            return Err(Error::bug("an example's address is not on the web"));
        };
        bot.start(self.rules).await.map_err(|failure| failure.into_error(&sketch.ask.origin))?;
        Ok((lineup, *web, site))
    }
}

/// `1` may be of the pair 1 and 2, or of 1 and -1, so one mark in common is enough.
fn is_spelt_alike(sides: &[Value; 2], symbols: &Symbols) -> bool {
    sides.iter().any(|side| symbols.marks.contains(side))
}
