//! Erasing text: which events it takes, and which copies it cannot reach.

use std::collections::{BTreeSet, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use ledger_format::{Body, Erase, EventId, Level, Record, Role, Scope, Sensitivity, Source};
use serde::Serialize;

use super::{Named, show::positions_about};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, Topic, View, require_reason},
    rules::{Belief, Claim},
};

/// A shorter text turns up inside others by chance.
const MIN_REPEATED_CHARACTERS: usize = 8;

/// Keeps an `erase` event well under the largest size.
const MAX_EVENTS_NAMED: usize = 50_000;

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
    /// Finds its texts, in lower case.
    #[serde(skip)]
    phrases: AhoCorasick,
}

/// What an erasure is asked to take.
#[derive(Clone, Copy)]
pub(crate) enum Erased<'a> {
    /// A belief or an event, as it was typed.
    Named(&'a str),
    /// Every claim in this scope.
    Scope(&'a Scope),
}

/// An event to erase. A claim takes what was said about it along.
struct Head {
    position: u64,
    record: Record,
    claim: Option<Claim>,
}

impl Ledger {
    /// What [`Ledger::erase`] would do.
    pub fn plan_erasure(&self, target: &str) -> Result<Erasure> {
        self.plan_erasing(Erased::Named(target))
    }

    pub(crate) fn plan_erasing(&self, erased: Erased) -> Result<Erasure> {
        self.read(|view| match erased {
            Erased::Named(typed) => {
                let head = Head::named(view, typed)?;
                let belief_id = head.claim.as_ref().and_then(|claim| claim.belief);
                Ok(Erasure { belief_id, ..Erasure::of(view, &[head])? })
            }
            Erased::Scope(scope) => {
                let mut erasure = Erasure::of(view, &Head::all_in(view, scope)?)?;
                erasure
                    .unreached
                    .insert(0, format!("the scope's name, {scope}, which is signed in each claim"));
                Ok(erasure)
            }
        })
    }

    /// Removes text for good, as an owner. The id of a belief or claim takes its statement, its
    /// evidence and every reason given about it; any other id, or a position, takes that one event's.
    pub fn erase(&mut self, signer: &Signer, target: &str, reason: &str) -> Result<Erasure> {
        self.erase_all(signer, Erased::Named(target), reason)
    }

    pub(crate) fn erase_all(
        &mut self,
        signer: &Signer,
        erased: Erased,
        reason: &str,
    ) -> Result<Erasure> {
        require_reason(reason)?;
        self.require_undamaged()?;
        let erasure = self.plan_erasing(erased)?;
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
        let mut group = Group::default();
        for events in events.chunks(MAX_EVENTS_NAMED).map(<[_]>::to_vec) {
            group.push(|texts| Erase { events, reason: texts.add(reason, Sensitivity::Internal) });
        }
        self.write(signer, group).map(|()| erasure)
    }
}

impl Head {
    fn named(view: &View, typed: &str) -> Result<Self> {
        let Named { position, record, by_id } = Named::find(view, typed)?;
        let id = record.envelope().id;
        let claim = view.claim(view.belief(id).map_or(id, |belief| belief.claim)).filter(|_| by_id);
        let head = claim
            .map_or(Ok(Self { position, record, claim: None }), |it| Self::of_claim(view, it))?;
        if head.record.content().is_empty() {
            let message = format!("the event at position {position} holds no text");
            return Err(Error::input(
                "nothing-to-erase",
                message,
                "its names and digests are signed, and stay",
            ));
        }
        Ok(head)
    }

    fn all_in(view: &View, scope: &Scope) -> Result<Vec<Self>> {
        if scope.level == Level::Global {
            let hint = "name a scope such as user:ana, or erase each belief by its id";
            return Err(Error::input("usage", "the scope `global` cannot be erased whole", hint));
        }
        let claims = view.rows().filter(|claim: &Claim| claim.scope == *scope);
        let heads = claims.map(|claim| Self::of_claim(view, claim)).collect::<Result<Vec<_>>>()?;
        if heads.is_empty() {
            let hint = "check its spelling; letter case counts in the id";
            return Err(Error::input(
                "nothing-to-erase",
                format!("no claim has the scope {scope}"),
                hint,
            ));
        }
        Ok(heads)
    }

    fn of_claim(view: &View, claim: Claim) -> Result<Self> {
        Ok(Self {
            position: claim.position,
            record: view.known_record(claim.position)?,
            claim: Some(claim),
        })
    }

    /// The positions of the events about it, each with whether its text is about it too.
    fn about(&self, view: &View) -> Vec<(u64, bool)> {
        let Some(claim) = &self.claim else { return vec![(self.position, true)] };
        let belief = claim.belief.and_then(|id| view.belief(id));
        let positions = match &belief {
            Some(belief) => positions_about(view, belief, claim),
            None => view
                .mentions(Topic::Id(self.record.envelope().id))
                .into_iter()
                .chain([self.position])
                .collect(),
        };
        let is_own = |at| {
            at == self.position || view.record(at).is_some_and(|it| belongs(&it, belief.as_ref()))
        };
        positions.into_iter().map(|at| (at, is_own(at))).collect()
    }
}

impl Erasure {
    fn of(view: &View, heads: &[Head]) -> Result<Self> {
        let phrases = AhoCorasick::new(heads.iter().flat_map(|head| phrases(&head.record)));
        let mut erasure = Self {
            belief_id: None,
            events: Vec::new(),
            positions: Vec::new(),
            repeated_at: Vec::new(),
            unreached: Vec::new(),
            phrases: phrases.map_err(|cause| {
                Error::input("too-large", cause.to_string(), "erase less at a time")
            })?,
        };
        let mut about = HashMap::<u64, bool>::new();
        for (position, is_own) in heads.iter().flat_map(|head| head.about(view)) {
            *about.entry(position).or_default() |= is_own;
        }
        let mut copies = Copies {
            heads: heads.iter().map(|head| head.record.envelope().id).collect(),
            beliefs: heads.iter().filter_map(|head| head.claim.as_ref()?.belief).collect(),
            ..Copies::default()
        };
        for (at, record) in view.records(0..view.head.size) {
            let repeats =
                record.content().iter().flatten().any(|it| erasure.is_repeated_in(&it.text));
            if about.get(&at).is_some_and(|is_own| *is_own || repeats) {
                copies.note_cited(&record);
                // Text that this copy lacks is named too, since another copy may hold it.
                if !record.content().is_empty() && !view.is_erased(record.envelope().id) {
                    erasure.events.push(record.envelope().id);
                    erasure.positions.push(at);
                }
            } else if repeats {
                erasure.repeated_at.push(at);
            }
            copies.note_served(&record);
            copies.note_task(&record);
        }
        erasure.unreached = copies.describe();
        Ok(erasure)
    }

    fn is_repeated_in(&self, text: &str) -> bool {
        self.phrases.is_match(&text.to_lowercase())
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
        // Another claim names the belief that it is to replace, and says something of its own.
        Some(
            Body::Claim(_)
            | Body::Revoke(_)
            | Body::Erase(_)
            | Body::Acknowledge(_)
            | Body::Task(_),
        ) => false,
        _ => true,
    }
}

/// Where the text is known to have gone, outside the store.
#[derive(Default)]
struct Copies {
    /// The events that are erased, and the beliefs of those that are claims.
    heads: HashSet<EventId>,
    beliefs: HashSet<EventId>,
    files: BTreeSet<String>,
    receipts: u64,
    from_task: bool,
}

impl Copies {
    fn note_cited(&mut self, record: &Record) {
        if let Some(Body::Evidence(evidence)) = record.body()
            && let Source::File(path) = &evidence.source
            && (self.heads.contains(&evidence.claim) || self.heads.contains(&record.envelope().id))
        {
            self.files.insert(path.clone());
        }
    }

    fn note_served(&mut self, record: &Record) {
        if let Some(Body::Receipt(receipt)) = record.body() {
            self.receipts += u64::from(receipt.beliefs.iter().any(|it| self.beliefs.contains(it)));
        }
    }

    fn note_task(&mut self, record: &Record) {
        if let Some(Body::Task(task)) = record.body() {
            let mut named = task.claims.iter().chain([&record.envelope().id]);
            self.from_task |= named.any(|it| self.heads.contains(it));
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
