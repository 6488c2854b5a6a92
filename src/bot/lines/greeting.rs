//! The exchange that opens a game.

use crate::protocol::Failure;
use crate::protocol::stream::Conversation;
use crate::record::FaultKind;
use crate::transport::{Stopwatch, Wire};
use std::time::Duration;
use tokio::time::timeout;

/// How soon the answer to a greeting has to follow a refusal, for that to be passed over.
const AFTER_REFUSAL: Duration = Duration::from_millis(200);

/// Does nothing for a protocol that has no greeting.
pub async fn greet(
    conversation: &dyn Conversation,
    wire: &mut Wire,
    watch: &Stopwatch,
    is_reused: bool,
) -> Result<(), Failure> {
    let mut greeting = Vec::new();
    conversation.greet(&mut greeting, is_reused);
    if !greeting.is_empty() {
        wire.send(&greeting).await;
        wire.await_pickup(watch).await;
        let mut answer = async || -> Result<(), Failure> {
            while !conversation.accepts_greeting(wire.line().await?)? {
                wire.acknowledge();
            }
            Ok(())
        };
        let refusal = match answer().await {
            Err(failure) if failure.kind() == Some(FaultKind::Refused) => failure,
            answered => return answered,
        };
        let after_all = async {
            loop {
                match answer().await {
                    Err(failure) if failure.kind() == Some(FaultKind::Refused) => {}
                    answered => return answered.is_ok(),
                }
            }
        };
        if watch.uncharged(timeout(AFTER_REFUSAL, after_all)).await != Ok(true) {
            return Err(refusal);
        }
    }
    Ok(())
}
