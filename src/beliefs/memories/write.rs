//! Adding, changing and deleting a memory. An agent may do so to its own note, and only ask otherwise.

use ledger_format::{EventId, Report, Retrieval, Scope, Security};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Versions,
    versions::{Present, Version, is_promoted_and_served},
};
use crate::{
    Error, Ledger, NewClaim, Query, Result, Signer,
    beliefs::{
        Attachment, Moves, admit_with_text, adoption, answer::is_reviewed, gate_for,
        reason_sensitivity, remember::may_know, way_down,
    },
    ledger::{Group, Topic, View},
    rules::gate::Gate,
    time,
};

/// What to change in a memory. What is left out stays.
pub(crate) struct Change {
    pub text: Option<String>,
    pub metadata: Option<Map<String, Value>>,
}

/// What came of a write.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Written {
    /// The memory's id, which stays the same when it is updated.
    pub id: Option<String>,
    /// The belief that holds this version, for `credence show` and `credence why`.
    #[schemars(with = "Option<String>")]
    pub belief_id: Option<EventId>,
    pub outcome: Outcome,
    /// Whether reads now give this version.
    pub served: bool,
    /// Whether a person has vouched for this version.
    pub reviewed: bool,
    /// The poisoning signals for which it was quarantined.
    pub signals: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Added,
    Updated,
    Deleted,
    /// The memory already says this.
    Unchanged,
    /// It is recorded, and reads stay as they were until a reviewer accepts it.
    AwaitsReview,
    /// It may be poisoned, and is never served unless a reviewer clears it.
    Quarantined,
    /// A reviewer has rejected this text before.
    Rejected,
}

/// The events of one write, unsigned.
struct Draft<'a> {
    ledger: &'a Ledger,
    view: &'a View<'a>,
    gate: &'a Gate<'a>,
    signer: &'a Signer,
    groups: Vec<Group>,
}

impl Ledger {
    /// Adds a memory or, if its scope has one with this claim's key, puts this in its place.
    pub(crate) fn add_memory(&mut self, signer: &Signer, claim: &NewClaim) -> Result<Written> {
        self.write_memory(signer, |draft| {
            let key = claim.attachment.key.as_deref();
            let versions =
                key.map(|key| Versions::within(draft.view, draft.gate, key, &claim.scope));
            draft.put(claim.clone(), versions.map(|it| it.present()).unwrap_or_default())
        })
    }

    pub(crate) fn update_memory(
        &mut self,
        signer: &Signer,
        (id, scope): (&str, Option<&Scope>),
        change: &Change,
        session: Option<String>,
    ) -> Result<Written> {
        self.write_memory(signer, |draft| {
            let present = draft.present(id, scope)?;
            let latest = present.note.as_ref().or(present.promoted.as_ref());
            let (_, old) = latest.ok_or_else(|| unknown(id))?;
            let text = change.text.clone().or_else(|| draft.view.statement(old));
            let Attachment { key, metadata } = Attachment::of_claim(draft.view, old);
            let attachment = Attachment {
                key: key.or_else(|| Some(id.to_owned())),
                metadata: change.metadata.clone().unwrap_or(metadata),
            };
            let claim = NewClaim {
                scope: old.scope.clone(),
                sensitivity: old.sensitivity,
                expires: old.expires,
                session,
                attachment,
                ..NewClaim::new(text.ok_or_else(|| unknown(id))?)
            };
            draft.put(claim, present)
        })
    }

    pub(crate) fn delete_memory(
        &mut self,
        signer: &Signer,
        (id, scope): (&str, Option<&Scope>),
    ) -> Result<Written> {
        self.write_memory(signer, |draft| {
            let Present { promoted, note } = draft.present(id, scope)?;
            note.iter().try_for_each(|note| draft.retract(note, "deleted by its application"))?;
            let (version, outcome) = match (promoted, note) {
                (Some(promoted), _) => (promoted, Outcome::AwaitsReview),
                (None, note) => (note.ok_or_else(|| unknown(id))?, Outcome::Deleted),
            };
            if outcome == Outcome::AwaitsReview && draft.view.open_reports(version.0.id).is_empty()
            {
                draft.groups.push(Group::of(|texts| {
                    let reason = "Its application asks to delete it. Rejecting it does so.";
                    Report {
                        belief: version.0.id,
                        reason: texts.add(reason, reason_sensitivity(&version.1)),
                    }
                }));
            }
            Ok(draft.about(&version, outcome))
        })
    }

    fn write_memory(
        &mut self,
        signer: &Signer,
        plan: impl FnOnce(&mut Draft) -> Result<Written>,
    ) -> Result<Written> {
        let (mut written, groups) = self.read(|view| {
            let gate = &gate_for(view, Some(signer), &Query::default(), time::now())?;
            let mut draft = Draft { ledger: self, view, gate, signer, groups: Vec::new() };
            Ok((plan(&mut draft)?, draft.groups))
        })?;
        self.write_all(signer, &groups)?;
        let Some(id) = written.belief_id else { return Ok(written) };
        self.read(|view| {
            let gate = gate_for(view, Some(signer), &Query::default(), time::now())?;
            let belief = view.known_belief(id)?;
            let claim = view.claim_of(&belief)?;
            written.served = super::Lookup::default().wants(view, &gate, &belief, &claim)
                && admit_with_text(view, &gate, &belief, &claim).is_ok();
            written.reviewed = is_reviewed(&belief);
            if belief.is_pending() && !written.served {
                written.outcome = Outcome::AwaitsReview;
            }
            Ok(written)
        })
    }
}

impl Draft<'_> {
    /// A call for one user may read what is global, but not change it.
    fn present(&self, id: &str, scope: Option<&Scope>) -> Result<Present> {
        let versions = Versions::of(self.view, self.gate, id, scope);
        let present = versions.present();
        let exists = present.promoted.is_some() || present.note.is_some();
        match scope.filter(|scope| exists && **scope != versions.scope) {
            None => Ok(present),
            Some(scope) => Err(Error::refused(
                "scope",
                format!("memory {id:?} is global, so a call for {scope} cannot change it"),
                "leave the user or scope out",
            )),
        }
    }

    fn put(&mut self, mut claim: NewClaim, Present { promoted, note }: Present) -> Result<Written> {
        claim.check()?;
        let twins = self.view.beliefs_on(Topic::Statement(&claim.statement));
        if let Some(refused) = twins.iter().find_map(|twin| self.bars(&claim, twin)) {
            return Ok(refused);
        }
        let is_new = promoted.is_none() && note.is_none();
        let unnamed_twins =
            twins.iter().filter(|twin| claim.attachment.key.is_none() && self.stands(twin));
        let mut standing = note.iter().chain(&promoted).chain(unnamed_twins);
        let same = standing.find(|other| self.says_the_same(&claim, other)).cloned();
        let signals = if same.is_none() { claim.signals() } else { Vec::new() };
        // What is quarantined at once must not take a sound note's place.
        let outdated = note.filter(|(note, _)| {
            signals.is_empty() && same.as_ref().is_none_or(|(same, _)| same.id != note.id)
        });
        outdated.iter().try_for_each(|note| self.retract(note, "updated by its application"))?;
        if let Some(same) = same {
            return Ok(self.about(&same, Outcome::Unchanged));
        }
        claim.replaces = promoted.map(|(belief, _)| belief.id.to_string());
        let mut group = Group::default();
        let (id, evidence) =
            self.ledger.draft_with_evidence(&mut group, self.view, self.signer, &claim)?;
        let belief = group.push(|_| adoption(id, evidence, signals.clone()));
        self.groups.push(group);
        let outcome = match (signals.is_empty(), is_new) {
            (false, _) => Outcome::Quarantined,
            (true, true) => Outcome::Added,
            (true, false) => Outcome::Updated,
        };
        let id = claim.attachment.key.unwrap_or_else(|| belief.to_string());
        Ok(Written { id: Some(id), belief_id: Some(belief), signals, ..Written::nothing(outcome) })
    }

    /// The answer, if a person's word on `twin` keeps `claim` out. A screening's does not, or one user's
    /// poisoned metadata would keep a plain sentence from every other.
    fn bars(&self, claim: &NewClaim, twin @ (belief, its): &Version) -> Option<Written> {
        let is_own =
            its.scope == claim.scope && may_know(self.view, &self.signer.public_key(), its);
        let is_contained = belief.security == Security::Malicious
            || belief.is_quarantined() && belief.quarantines.iter().any(|it| !it.by_agent);
        let is_rejected =
            matches!(belief.ruling.retrieval, Some(Retrieval::Hidden | Retrieval::Blocked))
                && is_own
                && self.view.is_here(its);
        let outcome = match () {
            () if is_contained || belief.is_quarantined() && self.says_the_same(claim, twin) => {
                Outcome::Quarantined
            }
            () if is_rejected => Outcome::Rejected,
            () => return None,
        };
        let belief_id = is_own.then_some(belief.id);
        let id = claim.attachment.key.clone().or(belief_id.map(|id| id.to_string()));
        Some(Written { id, belief_id, ..Written::nothing(outcome) })
    }

    /// Whether it is the reader's own note, or is served to the reader.
    fn stands(&self, (belief, claim): &Version) -> bool {
        let is_current = claim.expires.is_none_or(|expires| expires > self.gate.now);
        let is_own =
            belief.is_pending() && claim.author == self.gate.reader && claim.replaces.is_none();
        is_own && is_current && self.view.is_here(claim)
            || is_promoted_and_served(self.gate, belief, claim)
    }

    fn says_the_same(&self, claim: &NewClaim, (belief, other): &Version) -> bool {
        if (&other.scope, other.expires, other.sensitivity)
            != (&claim.scope, claim.expires, claim.sensitivity)
        {
            return false;
        }
        let Attachment { key, metadata } = Attachment::of_claim(self.view, other);
        let id = key.unwrap_or_else(|| belief.id.to_string());
        // A memory that the application named is not the one that it adds without a name.
        let has_the_id = match &claim.attachment.key {
            Some(key) => *key == id,
            None => id.parse::<EventId>().is_ok_and(|first| self.view.belief(first).is_some()),
        };
        has_the_id
            && metadata == claim.attachment.metadata
            && self.view.statement(other).is_some_and(|it| it == claim.statement.trim())
    }

    fn retract(&mut self, (belief, claim): &Version, reason: &str) -> Result<()> {
        let (mut group, key) = (Group::default(), self.signer.public_key());
        Moves::new(self.view, belief, claim, reason).draft(&mut group, &key, &way_down(belief))?;
        self.groups.push(group);
        Ok(())
    }

    fn about(&self, (belief, claim): &Version, outcome: Outcome) -> Written {
        let id =
            Attachment::of_claim(self.view, claim).key.unwrap_or_else(|| belief.id.to_string());
        Written { id: Some(id), belief_id: Some(belief.id), ..Written::nothing(outcome) }
    }
}

impl Written {
    fn nothing(outcome: Outcome) -> Self {
        Self {
            id: None,
            belief_id: None,
            outcome,
            served: false,
            reviewed: false,
            signals: Vec::new(),
        }
    }
}

pub(crate) fn unknown(id: &str) -> Error {
    Error::input(
        "unknown-id",
        format!("there is no memory {id:?} in this scope"),
        "give the whole id from `add`, `search` or `list`, with the user or scope that it belongs to",
    )
}
