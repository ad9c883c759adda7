//! Making beliefs `supported` and `normal`.

use std::collections::{BTreeSet, HashSet};

use ledger_format::{EventId, PublicKey, Retrieval, Role, Status, Truth};

use super::{BeliefState, Description, Moves, ServedWhen, description::came_with};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, View, require_reason},
    plan_id,
    rules::{Belief, Claim, Proposal},
};

/// Beliefs to promote, all of them or none.
pub(crate) struct Promotion<'a> {
    /// As they were typed.
    pub beliefs: &'a [&'a str],
    /// None, or the plan of each belief's [`Description`], in any order.
    pub plans: &'a [&'a str],
    pub reason: &'a str,
}

impl Ledger {
    /// Moves beliefs to `supported` and `normal`, all of them or none. Of their evidence it names
    /// only what each belief's id already fixes, and verifiers'. To name more, a reviewer must have been
    /// shown it: see [`Reviewer::promote_as_shown`](crate::service::Reviewer::promote_as_shown).
    pub fn promote(
        &mut self,
        signer: &Signer,
        beliefs: &[&str],
        reason: &str,
    ) -> Result<Vec<BeliefState>> {
        self.write_promotion(signer, &Promotion { beliefs, plans: &[], reason })
    }

    pub(crate) fn write_promotion(
        &mut self,
        signer: &Signer,
        promotion: &Promotion,
    ) -> Result<Vec<BeliefState>> {
        let key = signer.public_key();
        let (groups, ids) = self.read(|view| promotion.draft(view, &key))?;
        // With no plan, the events name nothing that others could change while the key signs.
        let is_as_shown = |view: &View| match promotion.plans {
            [] => Ok(()),
            _ => promotion.draft(view, &key).map(drop),
        };
        self.write_if(signer, &groups, &is_as_shown)?;
        ids.into_iter().map(|id| self.state_of(id)).collect()
    }
}

impl Promotion<'_> {
    /// The groups that promote each belief and supersede what it replaces, and the beliefs' ids.
    fn draft(&self, view: &View, key: &PublicKey) -> Result<(Vec<Group>, Vec<EventId>)> {
        require_reason(self.reason)?;
        let (mut groups, mut ids, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for typed in self.beliefs {
            let (belief, claim) = view.find_belief(typed)?;
            if !seen.insert(belief.id) {
                continue;
            }
            let shown = match self.plans {
                [] => require_fixed_by(view, typed, &belief, &claim).map(|()| None)?,
                _ => Some(self.planned(Description::of(view, &belief, &claim)?)?),
            };
            let moves =
                Moves { shown: shown.as_ref(), ..Moves::new(view, &belief, &claim, self.reason) };
            let mut group = Group::default();
            let mut steps = way_up(&belief);
            // Only a move names evidence, so a belief that is served already steps down and up again.
            let has_more = shown
                .iter()
                .flat_map(|it| &it.evidence)
                .any(|it| it.served == ServedWhen::PromotedAsShown);
            if has_more && belief.retrieval == Retrieval::Normal {
                require_single_vote(view, &belief)?;
                steps.insert(1, Status::Retrieval(Retrieval::Restricted));
            }
            moves.draft(&mut group, key, &steps)?;
            let replaced = claim.replaces.filter(|_| !belief.is_quarantined());
            groups.extend([group, draft_succession(view, key, belief.id, replaced, self.reason)?]);
            ids.push(belief.id);
        }
        Ok((groups, ids))
    }

    fn planned(&self, description: Description) -> Result<Description> {
        for typed in self.plans {
            if plan_id::matches(&description.plan, typed, "credence show")? {
                return Ok(description);
            }
        }
        let id = description.state.belief_id.short();
        Err(Error::refused(
            "plan-changed",
            format!("belief {id} is not as it was shown under that plan, so nothing was signed"),
            format!("read it again with `credence show {id}`, and give one --plan for each belief"),
        ))
    }
}

fn require_single_vote(view: &View, belief: &Belief) -> Result<()> {
    if view.votes_needed(&promotions(belief.id)[1]) == 1 {
        return Ok(());
    }
    let id = belief.id.short();
    Err(Error::refused(
        "quorum",
        format!(
            "serving more evidence with belief {id} would withhold it until it has its votes again"
        ),
        format!("to do so, first run `credence transition {id} retrieval restricted --reason WHY`"),
    ))
}

/// A claim's id stands for its belief too, but fixes none of the evidence that was added before its adoption.
fn require_fixed_by(view: &View, typed: &str, belief: &Belief, claim: &Claim) -> Result<()> {
    let names_the_belief =
        || view.events_like(typed).into_iter().flatten().any(|it| it.0 == belief.id);
    if belief.basis.iter().all(|id| came_with(view, claim, *id)) || names_the_belief() {
        return Ok(());
    }
    let id = belief.id.short();
    Err(Error::refused(
        "not-shown",
        format!(
            "{typed:?} is the id of a claim, and its belief {id} was adopted on later evidence"
        ),
        format!("read it with `credence show {id}`, and promote it by that id"),
    ))
}

/// Supersedes the `replaced` beliefs by `successor`, if this key's vote is a reviewer's and the last
/// that the successor's promotion needs. Until then they stand.
pub(crate) fn draft_succession(
    view: &View,
    key: &PublicKey,
    successor: EventId,
    replaced: impl IntoIterator<Item = EventId>,
    reason: &str,
) -> Result<Group> {
    let (mut group, mut voters) = (Group::default(), promotion_votes(view, successor));
    let reviewer = view.key(key).filter(|key| key.can_act_as(Role::Reviewer));
    voters.retain(|voter| reviewer.as_ref().is_none_or(|key| key.principal != *voter));
    if reviewer.is_none() || voters.len() + 1 < view.votes_needed(&promotions(successor)[0]) {
        return Ok(group);
    }
    let replaced: BTreeSet<_> = replaced.into_iter().filter(|id| *id != successor).collect();
    for old in replaced.into_iter().filter_map(|id| view.belief(id)) {
        let claim = view.claim_of(&old)?;
        let moves = Moves { successor: Some(successor), ..Moves::new(view, &old, &claim, reason) };
        moves.draft(&mut group, key, &[Status::Truth(Truth::Superseded)])?;
    }
    Ok(group)
}

/// What a reviewer votes for by promoting a belief, where `belief_quorum` asks for more than one.
pub(crate) fn promotions(belief: EventId) -> [Proposal; 2] {
    [Status::Truth(Truth::Supported), Status::Retrieval(Retrieval::Normal)]
        .map(|to| Proposal::Promote { belief, to })
}

/// The reviewers whose votes to promote a belief wait for more.
pub(crate) fn promotion_votes(view: &View, belief: EventId) -> Vec<String> {
    let votes = promotions(belief).into_iter().flat_map(|proposal| view.votes(&proposal));
    votes.map(|vote| vote.principal).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The steps to `supported` and `normal`.
pub(crate) fn way_up(belief: &Belief) -> Vec<Status> {
    let retrieval: &[_] = match belief.retrieval {
        Retrieval::Blocked => &[Retrieval::Hidden, Retrieval::Restricted, Retrieval::Normal],
        Retrieval::Hidden | Retrieval::PrivilegedOnly => {
            &[Retrieval::Restricted, Retrieval::Normal]
        }
        _ => &[Retrieval::Normal],
    };
    let retrieval = retrieval.iter().copied().map(Status::Retrieval);
    [Status::Truth(Truth::Supported)].into_iter().chain(retrieval).collect()
}
