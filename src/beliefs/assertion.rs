//! A reviewer's own statement, which needs no second look.

use std::path::Path;

use ledger_format::{Adopt, EventId, PublicKey, Quality, Retrieval, Role, Truth};

use super::{Citation, NewClaim, adoption, promotion::draft_succession, require_role};
use crate::{
    Result,
    ledger::{Group, View},
};

/// Claims `claim`, and adopts it as `supported` and `normal`, in place of the belief that it replaces.
/// Gives the groups and the new belief's id. `cite` may add evidence that no [`Citation`] can state.
pub(crate) fn draft_assertion(
    view: &View,
    root: &Path,
    key: &PublicKey,
    claim: &NewClaim,
    cite: impl FnOnce(&mut Group, EventId) -> Vec<EventId>,
) -> Result<(Vec<Group>, EventId)> {
    require_role(view, key, Role::Reviewer)?;
    let mut group = Group::default();
    let id = claim.draft(&mut group, view, key)?;
    let own_word = Citation::label(Quality::HumanAssertion, "stated by a reviewer");
    let citations = claim.evidence.iter().chain([&own_word]);
    let evidence = citations.map(|it| it.draft(&mut group, view, root, id, claim.sensitivity));
    let mut evidence = evidence.collect::<Result<Vec<_>>>()?;
    evidence.extend(cite(&mut group, id));
    let (truth, retrieval) = (Truth::Supported, Retrieval::Normal);
    let signals = claim.signals();
    // A statement that is quarantined at once must not take a sound belief's place.
    let replaced = claim.replaced(view)?.filter(|_| signals.is_empty());
    let belief = group.push(|_| Adopt { truth, retrieval, ..adoption(id, evidence, signals) });
    let succession = draft_succession(view, key, belief, replaced, "replaced by a reviewer")?;
    Ok((vec![group, succession], belief))
}
