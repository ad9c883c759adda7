//! Signing what may need a quorum, and saying how far that got.

use ledger_format::Target;

use crate::{Ledger, Result, Signer, Tally};

/// Votes to clear `target`, and says how far that got.
pub(super) fn clear(
    ledger: &mut Ledger,
    signer: &Signer,
    target: Target,
    signals: Vec<String>,
) -> Result<String> {
    let proposals = ledger.clear_targets(signer, &[(target, signals)], "cleared in review")?;
    let waiting = ledger.read(|view| {
        Ok(proposals.iter().map(|it| Tally::of(view, it)).find(|tally| !tally.effective))
    })?;
    Ok(waiting.map_or("Cleared.".to_owned(), |it| short_of_quorum(it.votes.len(), it.needed)))
}

pub(super) fn short_of_quorum(votes: usize, needed: usize) -> String {
    format!("Signed. It has {votes} of the {needed} votes that it needs.")
}
