//! Adding, changing and deleting a memory. An agent may do so to its own note, and only ask otherwise.

use ledger_format::{Body, EventId, Record, Report, Retrieval, Scope, Security};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Versions,
    versions::{Present, Version, id_of, stands},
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

const ASKS_TO_DELETE: &str = "Its application asks to delete it. Rejecting it does so.";
const ASKS_TO_KEEP: &str = "Its application has stored it again, and no longer asks to delete it.";
/// The signal on a note whose text a person has quarantined in another scope.
const QUARANTINED_BEFORE: &str = "quarantined-before";

/// What to change in a memory. What is left out stays.
pub(crate) struct Change {
    pub text: Option<String>,
    pub metadata: Option<Map<String, Value>>,
}

/// What came of a write.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Written {
    /// The memory's id, which stays the same when it is updated.
    pub id: String,
    /// The belief that holds this version, for `credence show` and `credence why`.
    #[schemars(with = "String")]
    pub belief_id: EventId,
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
        if claim.expires.is_some_and(|expires| expires <= time::now()) {
            return Err(Error::input(
                "bad-claim",
                "it would have expired already",
                "give a time that is still to come",
            ));
        }
        self.write_memory(signer, |draft| {
            let mut claim = claim.clone();
            claim.attachment.key = claim.attachment.key.clone().or_else(|| draft.twin_of(&claim));
            let key = claim.attachment.key.as_deref();
            let versions =
                key.map(|key| Versions::within(draft.view, draft.gate, key, &claim.scope));
            let present = versions.map(|it| it.present()).unwrap_or_default();
            draft.put(claim, &present)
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
            let latest = present.notes.first().or(present.current());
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
            draft.put(claim, &present)
        })
    }

    pub(crate) fn delete_memory(
        &mut self,
        signer: &Signer,
        (id, scope): (&str, Option<&Scope>),
    ) -> Result<Written> {
        self.write_memory(signer, |draft| {
            let present = draft.present(id, scope)?;
            let current = present.current().ok_or_else(|| unknown(id))?;
            present
                .notes
                .iter()
                .try_for_each(|it| draft.retract(it, "deleted by its application"))?;
            present.promoted.iter().for_each(|it| draft.ask_about(it, true));
            let outcome =
                if present.promoted.is_empty() { Outcome::Deleted } else { Outcome::AwaitsReview };
            Ok(draft.about(current, outcome))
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
        self.read(|view| {
            let gate = gate_for(view, Some(signer), &Query::default(), time::now())?;
            let belief = view.known_belief(written.belief_id)?;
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
        match scope.filter(|scope| present.current().is_some() && **scope != versions.scope) {
            None => Ok(present),
            Some(scope) => Err(Error::refused(
                "scope",
                format!("memory {id:?} is global, so a call for {scope} cannot change it"),
                "leave the user or scope out",
            )),
        }
    }

    fn put(
        &mut self,
        mut claim: NewClaim,
        present @ Present { promoted, notes }: &Present,
    ) -> Result<Written> {
        claim.check()?;
        let twins = self.view.beliefs_on(Topic::Statement(&claim.statement));
        if let Some(refused) = twins.iter().find_map(|twin| self.bars(&claim, twin)) {
            return Ok(refused);
        }
        let is_same =
            |it: &&Version| it.1.expires == claim.expires && self.says_the_same(&claim, it);
        let same = promoted.first().into_iter().chain(notes).find(is_same);
        let mut signals = Vec::new();
        if same.is_none() {
            signals.extend(twins.iter().any(is_contained).then(|| QUARANTINED_BEFORE.to_owned()));
            signals.extend(claim.signals());
            signals.sort_unstable();
        }
        // What is quarantined at once must not take a sound version's place.
        if signals.is_empty() {
            let mut outdated =
                notes.iter().filter(|note| same.is_none_or(|same| same.0.id != note.0.id));
            outdated.try_for_each(|note| self.retract(note, "updated by its application"))?;
            promoted.first().into_iter().for_each(|it| self.ask_about(it, false));
        }
        if let Some(same) = same {
            return Ok(self.about(same, Outcome::Unchanged));
        }
        claim.replaces = promoted.first().map(|(belief, _)| belief.id.to_string());
        let mut group = Group::default();
        let (id, evidence) =
            self.ledger.draft_with_evidence(&mut group, self.view, self.signer, &claim)?;
        let belief = group.push(|_| adoption(id, evidence, signals.clone()));
        self.groups.push(group);
        let outcome = match (signals.is_empty(), present.current()) {
            (false, _) => Outcome::Quarantined,
            (true, None) => Outcome::Added,
            (true, Some(_)) => Outcome::Updated,
        };
        let id = claim.attachment.key.unwrap_or_else(|| belief.to_string());
        Ok(Written { id, belief_id: belief, signals, outcome, served: false, reviewed: false })
    }

    /// The id of the memory that says this already. One that the application named is apart from the rest.
    fn twin_of(&self, claim: &NewClaim) -> Option<String> {
        let mut twins = self.view.beliefs_on(Topic::Statement(&claim.statement)).into_iter();
        twins.find_map(|twin| {
            let is_same = self.says_the_same(claim, &twin) && stands(self.view, self.gate, &twin);
            is_same.then(|| self.id_of(&twin)).filter(|id| !is_chosen(self.view, id))
        })
    }

    /// The answer, if what became of `twin` in the same scope leaves nothing to write.
    fn bars(&self, claim: &NewClaim, twin @ (belief, its): &Version) -> Option<Written> {
        if its.scope != claim.scope || !may_know(self.view, &self.signer.public_key(), its) {
            return None;
        }
        // Under an id of the application's, a value such as `{"on": true}` means something else.
        let [own_id, its_id] = [claim.attachment.key.clone(), Some(self.id_of(twin))]
            .map(|it| it.filter(|id| is_chosen(self.view, id)));
        let is_hidden =
            matches!(belief.ruling.retrieval, Some(Retrieval::Hidden | Retrieval::Blocked));
        let outcome = match () {
            () if own_id != its_id => return None,
            () if is_contained(twin)
                || belief.is_quarantined() && self.says_the_same(claim, twin) =>
            {
                Outcome::Quarantined
            }
            () if is_hidden && self.view.is_here(its) && !self.was_asked_to_delete(twin) => {
                Outcome::Rejected
            }
            () => return None,
        };
        let about = self.about(twin, outcome);
        Some(Written { id: claim.attachment.key.clone().unwrap_or(about.id), ..about })
    }

    fn says_the_same(&self, claim: &NewClaim, (_, other): &Version) -> bool {
        (&other.scope, other.sensitivity) == (&claim.scope, claim.sensitivity)
            && Attachment::of_claim(self.view, other).metadata == claim.attachment.metadata
            && self.view.statement(other).is_some_and(|it| it == claim.statement.trim())
    }

    /// Tells the reviewers whether a promoted version is to go, unless that is what they were last told.
    fn ask_about(&mut self, (belief, claim): &Version, is_to_go: bool) {
        let open = self.view.open_reports(belief.id).into_iter().map(|report| report.position);
        let last = open.max().and_then(|position| self.view.record(position));
        if last.as_ref().is_some_and(asks_to_delete) != is_to_go {
            let reason = if is_to_go { ASKS_TO_DELETE } else { ASKS_TO_KEEP };
            self.groups.push(Group::of(|texts| Report {
                belief: belief.id,
                reason: texts.add(reason, reason_sensitivity(claim)),
            }));
        }
    }

    /// A reviewer who hid it at the application's wish has said nothing against its text.
    fn was_asked_to_delete(&self, (belief, _): &Version) -> bool {
        belief.promoted_at.is_some()
            && self.view.effective(Topic::Id(belief.id)).any(|(_, it)| asks_to_delete(&it))
    }

    fn retract(&mut self, (belief, claim): &Version, reason: &str) -> Result<()> {
        let (mut group, key) = (Group::default(), self.signer.public_key());
        Moves::new(self.view, belief, claim, reason).draft(&mut group, &key, &way_down(belief))?;
        self.groups.push(group);
        Ok(())
    }

    fn id_of(&self, (belief, claim): &Version) -> String {
        id_of(belief, &Attachment::of_claim(self.view, claim))
    }

    fn about(&self, version: &Version, outcome: Outcome) -> Written {
        let (id, belief_id) = (self.id_of(version), version.0.id);
        Written { id, belief_id, outcome, served: false, reviewed: false, signals: Vec::new() }
    }
}

/// Whether the application chose this id.
fn is_chosen(view: &View, id: &str) -> bool {
    !id.parse().is_ok_and(|first| view.belief(first).is_some())
}

/// A screening's quarantine does not count, or one user's poisoned metadata would keep a plain sentence from every other.
fn is_contained((belief, _): &Version) -> bool {
    belief.security == Security::Malicious
        || belief.is_quarantined() && belief.quarantines.iter().any(|it| !it.by_agent)
}

fn asks_to_delete(event: &Record) -> bool {
    matches!(event.body(), Some(Body::Report(report)) if event.text(report.reason) == Some(ASKS_TO_DELETE))
}

pub(crate) fn unknown(id: &str) -> Error {
    Error::input(
        "unknown-id",
        format!("there is no memory {id:?} in this scope"),
        "give the whole id from `add`, `search` or `list`, with the user or scope that it belongs to",
    )
}
