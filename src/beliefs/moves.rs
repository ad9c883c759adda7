//! Moving beliefs along their axes.

use ledger_format::{
    self as format, Body, EventId, PublicKey, Quality, Record, Relation, Retrieval, Role, Security,
    Sensitivity, Source, Status, Target, Transition, Truth,
};

use super::{
    BeliefState, Description,
    description::{is_later, is_verifiers},
};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, Topic, View, require_reason},
    rules::{Belief, Claim},
};

/// A promotion names at most this much of its claim's evidence, the newest.
const MAX_NAMED_EVIDENCE: usize = 256;

/// Drafts the transitions of one belief.
pub(crate) struct Moves<'a> {
    pub view: &'a View<'a>,
    pub belief: &'a Belief,
    pub claim: &'a Claim,
    pub reason: &'a str,
    pub successor: Option<EventId>,
    /// What the signer was shown, if anything. It must still be true of the belief.
    pub shown: Option<&'a Description>,
}

impl<'a> Moves<'a> {
    pub fn new(view: &'a View<'a>, belief: &'a Belief, claim: &'a Claim, reason: &'a str) -> Self {
        Self { view, belief, claim, reason, successor: None, shown: None }
    }

    /// Adds a transition to each of `steps` in turn, but for those where the belief already is.
    pub fn draft(&self, group: &mut Group, signer: &PublicKey, steps: &[Status]) -> Result<()> {
        let mut reached: Vec<Status> = Vec::new();
        let mut named: Option<Vec<EventId>> = None;
        for &to in steps {
            let from = reached
                .iter()
                .rfind(|step| step.axis() == to.axis())
                .copied()
                .unwrap_or(self.belief.status(to.axis()));
            if from == to {
                continue;
            }
            let evidence = match to {
                Status::Truth(Truth::Supported) | Status::Retrieval(Retrieval::Normal) => {
                    let ids = named.take().map_or_else(|| self.support(group, signer), Ok)?;
                    named.insert(ids).clone()
                }
                _ => Vec::new(),
            };
            group.push(|texts| {
                let reason = texts.add(self.reason, reason_sensitivity(self.claim));
                Transition {
                    belief: self.belief.id,
                    from,
                    to,
                    evidence,
                    successor: self.successor,
                    reason,
                }
            });
            reached.push(to);
        }
        Ok(())
    }

    /// The evidence to promote on. Where there is none, a reviewer's own word becomes it.
    fn support(&self, group: &mut Group, signer: &PublicKey) -> Result<Vec<EventId>> {
        let description = match self.shown {
            Some(shown) => shown,
            None => &self.unshown_description()?,
        };
        description.require_whole()?;
        let mut ids: Vec<_> =
            description.support(self.shown.is_some()).take(MAX_NAMED_EVIDENCE).collect();
        if ids.is_empty() && self.view.key(signer).is_some_and(|it| it.can_act_as(Role::Reviewer)) {
            ids.push(group.push(|texts| format::Evidence {
                claim: self.belief.claim,
                quality: Quality::HumanAssertion,
                relation: Relation::Supports,
                group: None,
                source: Source::Label(texts.add(self.reason, reason_sensitivity(self.claim))),
                source_digest: None,
                locator: None,
                span_digest: None,
                quote: None,
            }));
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// Refuses if the belief holds what its id does not show, and no reviewer vouches for that now.
    fn unshown_description(&self) -> Result<Description> {
        let Self { view, belief, claim, .. } = *self;
        let description = Description::of(view, belief, claim)?;
        // A promotion that has since been withdrawn may have named it.
        let is_late = |id: &EventId| is_later(view, belief, *id) && !is_verifiers(claim, *id);
        let cause = match () {
            () if belief.promoted_at.is_some() && belief.vouched_by.is_some() => {
                return Ok(description);
            }
            // Whoever adopts a claim declares its signals, and a forger would declare none.
            () if !description.signals.is_empty() => {
                format!(
                    "carries poisoning signals that nobody has cleared: {}",
                    description.signals.join(", ")
                )
            }
            () if belief.basis.iter().any(is_late) => {
                "rests on evidence that was added later".to_owned()
            }
            () => return Ok(description),
        };
        let id = belief.id.short();
        Err(Error::refused(
            "not-shown",
            format!("belief {id} {cause}"),
            format!(
                "read it with `credence show {id}`; to vouch for it all the same, promote it with --plan"
            ),
        ))
    }
}

impl Ledger {
    /// Moves one axis of a belief. Entering and leaving `quarantined` open and clear a quarantine.
    pub fn transition(
        &mut self,
        signer: &Signer,
        belief: &str,
        to: Status,
        reason: &str,
    ) -> Result<BeliefState> {
        let (belief, _) = self.read(|view| view.find_belief(belief))?;
        let target = Target::Belief(belief.id);
        match (belief.security, to) {
            // A second quarantine counts: the first may be an agent's, or be cleared elsewhere.
            (from, Status::Security(Security::Quarantined)) if from != Security::Malicious => {
                self.quarantine_targets(signer, &[target], reason)?;
            }
            (Security::Quarantined, Status::Security(Security::Clean)) => {
                self.clear_targets(signer, &[(target, Vec::new())], reason)?;
            }
            _ => return self.move_one(signer, belief.id, None, reason, |_| vec![to]),
        }
        self.state_of(belief.id)
    }

    /// Marks a belief as replaced by another.
    pub fn supersede(
        &mut self,
        signer: &Signer,
        belief: &str,
        by: &str,
        reason: &str,
    ) -> Result<BeliefState> {
        let (old, new) =
            self.read(|view| Ok((view.find_belief(belief)?.0, view.find_belief(by)?.0.id)))?;
        if old.id == new {
            return Err(Error::input(
                "same-belief",
                "a belief cannot supersede itself",
                "name the newer belief after --by",
            ));
        }
        if old.truth == Truth::Superseded && old.successor != Some(new) {
            return Err(Error::refused(
                "precondition",
                format!("belief {} is already superseded, which is final", old.id.short()),
                "supersede its successor instead; `credence show` names it",
            ));
        }
        self.move_one(signer, old.id, Some(new), reason, |_| vec![Status::Truth(Truth::Superseded)])
    }

    /// Hides a belief. An agent may do this to its own, until it has been promoted.
    pub fn retract(&mut self, signer: &Signer, belief: &str, reason: &str) -> Result<BeliefState> {
        let (belief, _) = self.read(|view| view.find_belief(belief))?;
        self.move_one(signer, belief.id, None, reason, way_down)
    }

    fn move_one(
        &mut self,
        signer: &Signer,
        id: EventId,
        successor: Option<EventId>,
        reason: &str,
        steps: impl Fn(&Belief) -> Vec<Status>,
    ) -> Result<BeliefState> {
        require_reason(reason)?;
        let mut group = Group::default();
        self.read(|view| {
            let belief = view.known_belief(id)?;
            let claim = view.claim_of(&belief)?;
            let moves = Moves { successor, ..Moves::new(view, &belief, &claim, reason) };
            moves.draft(&mut group, &signer.public_key(), &steps(&belief))
        })?;
        self.write(signer, group)?;
        self.state_of(id)
    }

    pub(crate) fn state_of(&self, id: EventId) -> Result<BeliefState> {
        self.read(|view| view.known_belief(id)).map(|belief| BeliefState::of(&belief))
    }
}

/// The steps that hide a belief.
pub(crate) fn way_down(belief: &Belief) -> Vec<Status> {
    let retrieval: &[_] = match belief.retrieval {
        Retrieval::Blocked => &[],
        Retrieval::PrivilegedOnly => &[Retrieval::Restricted, Retrieval::Hidden],
        _ => &[Retrieval::Hidden],
    };
    retrieval.iter().copied().map(Status::Retrieval).collect()
}

/// The evidence on a claim, oldest first.
pub(crate) fn evidence_of(view: &View, claim: EventId) -> Vec<(Record, format::Evidence)> {
    let with_body = |(_, record): (u64, Record)| match record.body() {
        Some(Body::Evidence(evidence)) if evidence.claim == claim => {
            Some((evidence.clone(), record))
        }
        _ => None,
    };
    view.effective(Topic::Id(claim))
        .filter_map(with_body)
        .map(|(evidence, record)| (record, evidence))
        .collect()
}

/// A reason may quote the belief, and is not written for the public.
pub(crate) fn reason_sensitivity(claim: &Claim) -> Sensitivity {
    claim.sensitivity.max(Sensitivity::Internal)
}
