//! Keeping a session's copy of the ledger fresh, and saying so when it is not.

use super::reply::Reply;
use crate::{Result, clients::HookPoint, service::Service};

/// Pulls as a session starts, and in the background after that. Gives a sentence if the copy may be
/// out of date, and fails if a strict policy allows no copy so old.
pub(super) fn refresh(
    service: &Service,
    point: HookPoint,
    is_strict: bool,
) -> Result<Option<String>> {
    if point == HookPoint::Start {
        service.pull_at_start();
    }
    // Said on every tool call, it would drown other warnings.
    let is_told = matches!(point, HookPoint::Start | HookPoint::SubagentStart | HookPoint::Prompt);
    Ok(service.check_copy_age(is_strict)?.filter(|_| is_told))
}

/// Tells the person and the model.
pub(super) fn warn(reply: &mut Reply, age: &str) {
    let sentence = format!("Credence: {age}.");
    reply.tell(&format!("{sentence} `credence status` says more."));
    reply.context =
        Some(reply.context.take().map_or(sentence.clone(), |it| format!("{it}\n{sentence}")));
}
