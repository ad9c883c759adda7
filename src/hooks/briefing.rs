//! What an agent is told when its session starts: the approved beliefs, as far as they fit.

use ledger_format::{EventId, Receipt, is_name};

use super::{Call, reply::Reply};
use crate::{
    Ledger, Result, Signer,
    beliefs::{Answer, Query},
    ledger::Group,
};

const OPENING: &str = "This project keeps its memory in Credence. Search it with `recall`, and note \
    what you learn with `remember` (MCP tools, or `credence` commands). A note is served only \
    once it is approved.";

/// More than any client's cap has room for.
const MOST_BELIEFS: usize = 150;
const CLOSING_RESERVE_BYTES: usize = 80;

/// Adds the beliefs to the reply's context, and logs a receipt for them.
pub(super) fn add(reply: &mut Reply, ledger: &mut Ledger, call: &Call) -> Result<()> {
    // Never `--key` or CREDENCE_KEY: a hook inherits the person's environment.
    let key = ledger.agent_key_path().filter(|path| path.exists());
    let signer = key.map(Signer::open).transpose()?;
    let query = Query { limit: Some(MOST_BELIEFS), ..Query::default() };
    let answer = ledger.recall(signer.as_ref(), &query)?;
    let text = reply.context.get_or_insert_default();
    *text = format!("{text}\n{OPENING}").trim_start().to_owned();
    let beliefs = list(&answer, text, call.client.context_limit_bytes());
    if !beliefs.is_empty() && ledger.read(|view| Ok(view.policy().terms.receipts))? {
        let session = call.input.session_id.as_str().filter(|id| is_name(id)).map(str::to_owned);
        let receipt = Group::of(|_| Receipt { session, beliefs, files: Vec::new() });
        if signer.is_none_or(|signer| ledger.write(&signer, receipt).is_err()) {
            reply.tell("Credence could not log which beliefs it served. Run `credence doctor`.");
        }
    }
    Ok(())
}

/// Appends each belief that fits, and gives their ids. None is cut, since half of one may say
/// something else.
fn list(answer: &Answer, text: &mut String, limit_bytes: usize) -> Vec<EventId> {
    let approved: Vec<_> = answer.accepted.iter().filter(|belief| !belief.own_unverified).collect();
    if !approved.is_empty() {
        *text += &format!("\nApproved beliefs follow. {}", answer.notice);
    }
    let mut served = Vec::new();
    for belief in &approved {
        let line = format!("\n{}", belief.line());
        if text.len() + line.len() + CLOSING_RESERVE_BYTES <= limit_bytes {
            *text += &line;
            served.push(belief.state.belief_id);
        }
    }
    let left_out = approved.len() - served.len() + answer.left_out.limit;
    if left_out > 0 {
        *text += &format!("\n{left_out} more did not fit; `recall` finds them.");
    }
    served
}
