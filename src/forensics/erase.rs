//! Erasing text: which events it takes, and which copies it cannot reach.

use std::collections::BTreeSet;

use ledger_format::{Body, Erase, EventId, Record, Role, Sensitivity, Source};
use serde::Serialize;

use super::{Named, show::positions_about};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, Topic, View, require_reason},
    rules::Belief,
};

/// A shorter text turns up inside others by chance.
const MIN_REPEATED_CHARACTERS: usize = 8;

/// What an erasure covers, and what it leaves.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Erasure {
    /// The belief, if one was named.
    pub belief_id: Option<EventId>,
    /// The events whose text goes. Empty if it had gone already.
    pub events: Vec<EventId>,
    /// Their positions.
    pub positions: Vec<u64>,
    /// The positions of other events that repeat the text, and keep it.
    pub repeated_at: Vec<u64>,
    /// The copies that it cannot reach, for people.
    pub unreached: Vec<String>,
    /// In lower case.
    #[serde(skip)]
    phrases: Vec<String>,
}

impl Ledger {
    /// What [`Ledger::erase`] would do.
    pub fn plan_erasure(&self, target: &str) -> Result<Erasure> {
        self.read(|view| Erasure::of(view, target))
    }

    /// Removes text for good, as an owner. The id of a belief or claim takes its statement, its
    /// evidence and every reason given about it; any other id, or a position, takes that one event's.
    pub fn erase(&mut self, signer: &Signer, target: &str, reason: &str) -> Result<Erasure> {
        require_reason(reason)?;
        self.require_undamaged()?;
        let erasure = self.plan_erasure(target)?;
        // The rules refuse anyone else, who must not learn from this check whether a guess was right.
        let key = self.read(|view| Ok(view.key(&signer.public_key())))?;
        let is_owner = key.is_some_and(|key| key.can_act_as(Role::Owner));
        if is_owner && erasure.is_repeated_in(reason) {
            let message = "the reason repeats the text, and would put it back into the log";
            return Err(Error::input("bad-reason", message, "say why without quoting it"));
        }
        if is_owner {
            self.delete_spare_copies()?;
        }
        let mut events = erasure.events.clone();
        events.sort_unstable();
        if !events.is_empty() {
            let group = Group::of(|texts| Erase {
                events,
                reason: texts.add(reason, Sensitivity::Internal),
            });
            self.write(signer, group)?;
        }
        Ok(erasure)
    }
}

impl Erasure {
    fn of(view: &View, typed: &str) -> Result<Self> {
        let Named { position, record, by_id } = Named::find(view, typed)?;
        let id = record.envelope().id;
        let claim_id = view.belief(id).map_or(id, |belief| belief.claim);
        let claim = view.claim(claim_id).filter(|_| by_id);
        let belief = claim.as_ref().and_then(|claim| view.belief(claim.belief?));
        let head = claim.as_ref().map_or(Ok(record), |claim| view.known_record(claim.position))?;
        if head.content().is_empty() {
            let message = format!("the event at position {position} holds no text");
            return Err(Error::input(
                "nothing-to-erase",
                message,
                "its names and digests are signed, and stay",
            ));
        }
        let mut erasure = Self {
            belief_id: belief.as_ref().map(|belief| belief.id),
            events: Vec::new(),
            positions: Vec::new(),
            repeated_at: Vec::new(),
            unreached: Vec::new(),
            phrases: phrases(&head),
        };
        let about = match (&belief, &claim) {
            (Some(belief), Some(claim)) => positions_about(view, belief, claim),
            (None, Some(claim)) => {
                view.mentions(Topic::Id(claim_id)).into_iter().chain([claim.position]).collect()
            }
            (_, None) => BTreeSet::from([position]),
        };
        let mut copies = Copies::default();
        for (at, record) in view.records(0..view.head.size) {
            let repeats =
                record.content().iter().flatten().any(|it| erasure.is_repeated_in(&it.text));
            let is_own = claim.is_none() || belongs(&record, belief.as_ref());
            if about.contains(&at) && (is_own || repeats) {
                copies.note_cited(&record, claim_id);
                // Text that this copy lacks is named too, since another copy may hold it.
                if !record.content().is_empty() && !view.is_erased(record.envelope().id) {
                    erasure.events.push(record.envelope().id);
                    erasure.positions.push(at);
                }
            } else if repeats {
                erasure.repeated_at.push(at);
            }
            copies.note_served(&record, erasure.belief_id);
            copies.note_task(&record, claim_id);
        }
        erasure.unreached = copies.describe();
        Ok(erasure)
    }

    fn is_repeated_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.phrases.iter().any(|phrase| text.contains(phrase))
    }
}

/// The text to look for elsewhere. A predicate's parts are shared by design, so they are not.
fn phrases(record: &Record) -> Vec<String> {
    let texts: Vec<&str> = match record.body() {
        Some(Body::Claim(claim)) => record.text(claim.statement).into_iter().collect(),
        _ => record.content().iter().flatten().map(|piece| piece.text.as_str()).collect(),
    };
    let long = texts.into_iter().filter(|text| text.chars().count() >= MIN_REPEATED_CHARACTERS);
    long.map(str::to_lowercase).collect()
}

/// Whether the text of an event that names the belief is about it, not about something else.
fn belongs(record: &Record, belief: Option<&Belief>) -> bool {
    match record.body() {
        Some(Body::Transition(transition)) => belief.is_some_and(|it| it.id == transition.belief),
        Some(Body::Revoke(_) | Body::Erase(_) | Body::Acknowledge(_) | Body::Task(_)) => false,
        _ => true,
    }
}

/// Where the text is known to have gone, outside the store.
#[derive(Default)]
struct Copies {
    files: BTreeSet<String>,
    receipts: u64,
    from_task: bool,
}

impl Copies {
    fn note_cited(&mut self, record: &Record, claim: EventId) {
        if let Some(Body::Evidence(evidence)) = record.body()
            && let Source::File(path) = &evidence.source
            && (evidence.claim == claim || record.envelope().id == claim)
        {
            self.files.insert(path.clone());
        }
    }

    fn note_served(&mut self, record: &Record, belief: Option<EventId>) {
        if let (Some(Body::Receipt(receipt)), Some(belief)) = (record.body(), belief) {
            self.receipts += u64::from(receipt.beliefs.contains(&belief));
        }
    }

    fn note_task(&mut self, record: &Record, claim: EventId) {
        if let Some(Body::Task(task)) = record.body() {
            self.from_task |= task.claims.contains(&claim) || record.envelope().id == claim;
        }
    }

    fn describe(self) -> Vec<String> {
        let files =
            self.files.iter().map(|path| format!("the cited file `{path}`, and its git history"));
        let served = (self.receipts > 0).then(|| {
            format!("the transcripts of agents that were served it (receipts: {}; `credence trace` lists them)", self.receipts)
        });
        let kept = self.from_task.then(|| {
            "its task's result and saved tool output, by default in `.claude/context-firewall`"
                .into()
        });
        let always = [
            "exports, timeline pages, proofs with text and backups that were made before now",
            "other clones, until each has synced",
            "a remote that has been sent it: git history, this store's mirror of it (`remote.git`) and database backups keep it",
            "freed blocks and snapshots of this disk",
        ];
        files.chain(served).chain(kept).chain(always.map(str::to_owned)).collect()
    }
}
