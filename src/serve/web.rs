//! A bot served over HTTP, in each of the presets.

use super::host::{Host, HostedBot};
use crate::game::notation::{board_text, parse_board, parse_integer};
use crate::game::{Cell, Mark, Position, Rules, Size, Variant};
use crate::protocol::ServeError;
use crate::protocol::board;
use crate::protocol::dialect::Preset;
use crate::protocol::stream::ServedBot;
use crate::transport::server::{PLAIN_TEXT, Request, Response, StatusCode, query_value, respond};
use clap::ValueEnum;

type Refusal = (StatusCode, String);

pub async fn answer(host: &Host, preset: Preset, request: &Request) -> Response {
    host.tracer.trace("<-", format!("{} {}", request.method(), request.uri()).as_bytes());
    let mut bot = HostedBot::new(host);
    let answered = match (preset, rules(host, preset, request)) {
        (Preset::Board, Err(_)) => Ok(board::BAD_INPUT.into()),
        (Preset::Board, Ok(rules)) => {
            let board = query_value(request, "board").unwrap_or_default();
            board::answer(rules, board.as_bytes(), &mut bot).await.map_err(failed)
        }
        (Preset::ConnectX | Preset::Chat, _) => unreachable!("`serve` refuses these"),
        (Preset::Plain, rules) => plain(&mut bot, rules, request).await,
        // This dialect reports errors in the body alone.
        (Preset::Tttm, rules) => {
            tttm(&mut bot, rules, request).await.or_else(|problem| Ok(format!("Error:{problem}")))
        }
    };
    bot.finish(None).await;
    let (status, body) = answered.map_or_else(|refusal| refusal, |body| (StatusCode::OK, body));
    host.tracer.trace("->", body.as_bytes());
    respond(status, PLAIN_TEXT, body)
}

fn failed(problem: ServeError) -> Refusal {
    (StatusCode::BAD_GATEWAY, problem.to_string())
}

/// What the request says, or else what `serve` was given.
fn rules(host: &Host, preset: Preset, request: &Request) -> Result<Rules, ServeError> {
    let number = |text: &str| text.parse::<usize>().map_err(|_| ServeError::NotANumber);
    let size = match query_value(request, "size") {
        Some(side) if preset == Preset::Tttm => Size::new(1, number(&side)?, number(&side)?)?,
        Some(size) => size.parse()?,
        None => host.rules.size,
    };
    let k = query_value(request, "k").map(|k| number(&k)).transpose()?;
    let variant = query_value(request, "rules")
        .map(|name| Variant::from_str(&name, true).map_err(|_| ServeError::RulesName(name)));
    let variant = variant.transpose()?.unwrap_or_default();
    if variant == Variant::Ultimate {
        return Err(ServeError::NoHistory);
    }
    let exact = query_value(request, "exact").map_or(host.rules.exact, |exact| exact == "1");
    Ok(Rules::of(variant, Some(size), k.or(host.k).or(preset.own_k(size)), exact)?)
}

/// The bot is always `o`, whoever started.
async fn plain(
    bot: &mut HostedBot<'_>,
    rules: Result<Rules, ServeError>,
    request: &Request,
) -> Result<String, Refusal> {
    let invalid = |problem: String| (StatusCode::BAD_REQUEST, problem);
    let cells = query_value(request, "board").and_then(|text| parse_board(&text));
    let mut cells = cells.ok_or_else(|| invalid("give a board of x, o and spaces".into()))?;
    let position = rules.and_then(|rules| Ok(Position::from_sides(rules, &cells, Mark::O)?));
    let position = position.map_err(|problem| invalid(problem.to_string()))?;
    if position.outcome().is_some() {
        return Err(invalid("the game is over".into()));
    }
    cells[bot.choose(&position).await.map_err(failed)?] = Some(Mark::O);
    Ok(board_text(&cells, ' ').to_lowercase())
}

async fn tttm(
    bot: &mut HostedBot<'_>,
    rules: Result<Rules, ServeError>,
    request: &Request,
) -> Result<String, ServeError> {
    let rules = rules?;
    let cell = |item: &str| -> Option<Cell> {
        let mut numbers = item.split('-').skip(1).map(parse_integer);
        rules.size.cell([0, numbers.next()??, numbers.next()??])
    };
    let history = query_value(request, "moves").unwrap_or_default();
    let moves: Option<Vec<Cell>> =
        history.split('_').filter(|item| !item.is_empty()).map(cell).collect();
    let position = Position::from_moves(rules, &moves.ok_or(ServeError::NotAMove)?)?;
    let [_, row, col] = rules.size.point(bot.choose(&position).await?);
    let mark =
        query_value(request, "playing").and_then(|mark| Mark::from_letter(mark.chars().next()?));
    Ok(format!("Move:{}-{row}-{col}", mark.unwrap_or(position.turn())))
}
