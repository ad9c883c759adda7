//! Moving beliefs along their axes.

use ledger_format::{
    self as format, Body, EventId, Quality, Record, Relation, Retrieval, Role, Security,
    Sensitivity, Source, Status, Target, Transition, Truth,
};

use super::BeliefState;
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, Topic, View, require_reason},
    rules::{Belief, Claim, gate},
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
}

impl Moves<'_> {
    /// Adds a transition to each of `steps` in turn, but for those where the belief already is.
    pub fn draft(&self, group: &mut Group, signer: &Signer, steps: &[Status]) {
        let mut reached: Vec<Status> = Vec::new();
        let mut named = None;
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
                    named.get_or_insert_with(|| self.supporting_evidence(group, signer)).clone()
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
    }

    /// Where a claim has no support, a reviewer's own word becomes its evidence.
    fn supporting_evidence(&self, group: &mut Group, signer: &Signer) -> Vec<EventId> {
        let supporting = evidence_of(self.view, self.belief.claim)
            .into_iter()
            .filter(|(record, it)| it.relation == Relation::Supports && !self.is_planted(record));
        let mut ids: Vec<_> = supporting
            .rev()
            .take(MAX_NAMED_EVIDENCE)
            .map(|(record, _)| record.envelope().id)
            .collect();
        if ids.is_empty()
            && self.view.key(&signer.public_key()).is_some_and(|key| key.can_act_as(Role::Reviewer))
        {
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
        ids
    }

    /// Whether an agent added this to another's claim, and it leads to a quarantine. A basis never
    /// shrinks, so naming it would let any agent have a belief withheld as soon as it is promoted.
    fn is_planted(&self, evidence: &Record) -> bool {
        let envelope = evidence.envelope();
        let resting_on_it = || Belief { basis: vec![envelope.id], ..self.belief.clone() };
        envelope.role == Role::Agent
            && self.view.principal_of(&envelope.signer) != self.claim.author
            && gate::taint(self.view, &resting_on_it()).is_some()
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

    /// Moves beliefs to `supported` and `normal`, all of them or none.
    pub fn promote(
        &mut self,
        signer: &Signer,
        beliefs: &[&str],
        reason: &str,
    ) -> Result<Vec<BeliefState>> {
        let mut ids = self.read(|view| {
            beliefs
                .iter()
                .map(|typed| Ok(view.find_belief(typed)?.0.id))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut seen = std::collections::HashSet::new();
        ids.retain(|id| seen.insert(*id));
        self.move_all(signer, &ids, None, reason, |belief| {
            let way_up: &[_] = match belief.retrieval {
                Retrieval::Blocked => {
                    &[Retrieval::Hidden, Retrieval::Restricted, Retrieval::Normal]
                }
                Retrieval::Hidden | Retrieval::PrivilegedOnly => {
                    &[Retrieval::Restricted, Retrieval::Normal]
                }
                _ => &[Retrieval::Normal],
            };
            [Status::Truth(Truth::Supported)]
                .into_iter()
                .chain(way_up.iter().copied().map(Status::Retrieval))
                .collect()
        })?;
        ids.into_iter().map(|id| self.state_of(id)).collect()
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
            return Err(crate::Error::input(
                "same-belief",
                "a belief cannot supersede itself",
                "name the newer belief after --by",
            ));
        }
        if old.truth == Truth::Superseded && old.successor != Some(new) {
            return Err(crate::Error::refused(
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
        self.move_one(signer, belief.id, None, reason, |belief| {
            let way_down: &[_] = match belief.retrieval {
                Retrieval::Blocked => &[],
                Retrieval::PrivilegedOnly => &[Retrieval::Restricted, Retrieval::Hidden],
                _ => &[Retrieval::Hidden],
            };
            way_down.iter().copied().map(Status::Retrieval).collect()
        })
    }

    fn move_one(
        &mut self,
        signer: &Signer,
        id: EventId,
        successor: Option<EventId>,
        reason: &str,
        steps: impl Fn(&Belief) -> Vec<Status>,
    ) -> Result<BeliefState> {
        self.move_all(signer, &[id], successor, reason, steps)?;
        self.state_of(id)
    }

    fn move_all(
        &mut self,
        signer: &Signer,
        ids: &[EventId],
        successor: Option<EventId>,
        reason: &str,
        steps: impl Fn(&Belief) -> Vec<Status>,
    ) -> Result<()> {
        require_reason(reason)?;
        let groups = self.read(|view| {
            let draft = |id: &EventId| {
                let (belief, mut group) = (view.known_belief(*id)?, Group::default());
                let claim = view.claim_of(&belief)?;
                Moves { view, belief: &belief, claim: &claim, reason, successor }.draft(
                    &mut group,
                    signer,
                    &steps(&belief),
                );
                Ok(group)
            };
            ids.iter().map(draft).collect::<Result<Vec<_>>>()
        })?;
        self.write_all(signer, &groups)
    }

    fn state_of(&self, id: EventId) -> Result<BeliefState> {
        self.read(|view| view.known_belief(id)).map(|belief| BeliefState::of(&belief))
    }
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
