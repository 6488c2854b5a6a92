//! A bot served on a stream.

use super::host::{Host, HostedBot};
use crate::bot::next_apl_message;
use crate::console;
use crate::game::{Mark, Position};
use crate::protocol::Protocol;
use crate::protocol::apl::Message;
use crate::protocol::stream::{LineEnd, Lines, Reaction, Responder, ServedBot};
use crate::transport::{Stopwatch, Stream, Wire};

/// Plays until the connection is done with, and returns whether it got as far as a game.
pub async fn talk(host: &Host, protocol: &Protocol, stream: Stream, dialled: bool) -> bool {
    let (mut bot, mut wire) = (HostedBot::new(host), Wire::new(stream, host.tracer.clone()));
    let has_played = match protocol.lines {
        Some(Lines { respond: Some(respond), line_end, .. }) => {
            (wire.line_end, wire.cr_ends_line) = (line_end, line_end == LineEnd::CrLf);
            answer_lines(&mut *respond(), &mut bot, &mut wire).await
        }
        Some(_) => give_up(&format!("{} cannot be served", protocol.name)),
        None => apl_peer(&mut bot, &mut wire, dialled).await,
    };
    bot.finish(None).await;
    has_played
}

async fn answer_lines(
    responder: &mut dyn Responder,
    bot: &mut HostedBot<'_>,
    wire: &mut Wire,
) -> bool {
    while let Ok(line) = wire.line().await {
        match responder.respond(line, bot).await {
            Reaction::Reply(reply) => wire.send((reply + "\n").as_bytes()).await,
            Reaction::Wait => {}
            Reaction::End(verdict) => {
                if let Some(verdict) = verdict {
                    console::note(&format!("{}: {verdict}", bot.name()));
                }
                break;
            }
            Reaction::GiveUp(Some(problem)) => return give_up(&problem),
            Reaction::GiveUp(None) => return false,
        }
    }
    responder.has_played()
}

fn give_up(problem: &str) -> bool {
    console::warn(problem);
    false
}

async fn apl_peer(bot: &mut HostedBot<'_>, wire: &mut Wire, dialled: bool) -> bool {
    let rules = bot.default_rules();
    let seat = if dialled { Mark::X } else { Mark::O };
    let mut position = Position::new(rules);
    while position.outcome().is_none() {
        let cell = if position.turn() == seat {
            let Ok(cell) = bot.choose(&position).await else { return false };
            wire.send(cell.to_string().as_bytes()).await;
            cell
        } else {
            match next_apl_message(wire, rules.size, &Stopwatch::start(), false).await {
                Ok(Message::Move(cell)) => cell as usize,
                Ok(Message::Chat(words)) if words.is_empty() => continue,
                Ok(Message::Chat(words)) => {
                    console::note(&format!("The other side says {}", crate::text::quoted(&words)));
                    continue;
                }
                Err(_) => break,
            }
        };
        if let Err(error) = position.play(cell) {
            return give_up(&format!(
                "the other side's move is not legal on {}: {error}",
                rules.size
            ));
        }
    }
    bot.finish(Some(&position)).await;
    position.moves().len() > 1
}
