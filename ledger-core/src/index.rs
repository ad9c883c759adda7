//! The log itself as rows, and the indexes that find events in it without a scan.

use std::ops::Range;

use bincode::{Decode, Encode};
use ledger_format::{
    Body, Earlier, EventId, Hash, PublicKey, Quarantine, Record, Refusal, Source, Target,
    merkle::Frontier,
};
use unicode_normalization::UnicodeNormalization;

use crate::{State, file_replay, rules, stored_in};

const MARK_INTERVAL: u64 = 256;

/// The ends of ids are random, so one index of them all would be written all over. Each stretch of
/// this many events has its own, and only the newest is written.
const ENDINGS_STRETCH_EVENTS: u64 = 1 << 16;

/// What events can be looked up by.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    /// Events that name a claim, belief or other event. A belief's own claim and adoption are in its row.
    Id(EventId),
    Path(&'a str),
    /// Claims with this statement, whatever its letter case and spacing.
    Statement(&'a str),
    /// Claims with this subject and relation.
    Predicate(&'a str, &'a str),
    /// Claims to which an application gave this key.
    ClaimKey(&'a str),
    /// Quarantines and clearances of a URL, site or label.
    Source(&'a str),
    /// The `activity` events of this session.
    Session(&'a str),
    /// The `activity` events that this key signed.
    Actor(PublicKey),
    Refusal(PublicKey, &'a Refusal),
}

/// Why an event has no effect.
#[derive(Debug, Clone, Encode, Decode)]
pub struct Outcome {
    pub refusal: rules::Refusal,
    /// It lost a race. Otherwise its group is a violation.
    pub is_void: bool,
}

#[derive(Encode, Decode)]
pub struct LogEntry(pub Vec<u8>);
#[derive(Encode, Decode)]
pub struct Position(pub u64);
#[derive(Encode, Decode)]
pub struct Mention;
/// Its key is a stretch of the log, the last bits of an id from the last backwards, and a position.
#[derive(Encode, Decode)]
struct Ending;
#[derive(Encode, Decode)]
struct Mark(Frontier);
/// Present while the store still holds text that an erase event covers.
#[derive(Encode, Decode)]
pub struct Unpurged;

stored_in! {
    Outcome => Outcomes, LogEntry => Log, Position => Positions, Mention => Mentions, Mark => Marks, Unpurged => Unpurged,
    Ending => Endings,
}

/// Indexes `record`, the newest event under `frontier`. Gives the events whose text is here though it
/// is erased, which holds only if the open group takes effect.
pub(crate) fn add(state: &mut State, record: &Record, frontier: &Frontier) -> Vec<EventId> {
    let (id, position) = (record.envelope().id, frontier.size() - 1);
    state.put(&position.to_be_bytes(), &LogEntry(record.to_cached()));
    state.put(&id.0, &Position(position));
    state.put(&ending_key(u128::from_be_bytes(id.0), position).to_be_bytes(), &Ending);
    file_replay::add_to_index(state, position, record);
    if frontier.size().is_multiple_of(MARK_INTERVAL) {
        state.put(&frontier.size().to_be_bytes(), &Mark(frontier.clone()));
    }
    for topic in topics(record).into_iter().chain(belief_in_its_place(state, record)) {
        state.put(&[&topic.key()[..], &position.to_be_bytes()].concat(), &Mention);
    }
    let holds_erased_text = |record: &Record| {
        record.content().iter().any(Option::is_some) && state.is_erased(record.envelope().id)
    };
    let named: &[EventId] =
        if let Some(Body::Erase(erase)) = record.body() { &erase.events } else { &[] };
    let targets = named.iter().filter_map(|id| record_at(state, position_of(state, *id)?));
    let unpurged = targets.filter(holds_erased_text).map(|target| target.envelope().id);
    unpurged.chain(holds_erased_text(record).then_some(id)).collect()
}

pub fn position_of(state: &State, id: EventId) -> Option<u64> {
    state.get(&id.0).map(|Position(position)| position)
}

pub fn record_at(state: &State, position: u64) -> Option<Record> {
    decode(state, &state.get(&position.to_be_bytes())?)
}

pub fn records(state: &State, positions: Range<u64>) -> impl Iterator<Item = (u64, Record)> {
    let entries = state.scan_from(&positions.start.to_be_bytes());
    positions
        .zip(entries)
        .map_while(move |(position, (_, entry))| Some((position, decode(state, &entry)?)))
}

/// The cover that signs for the first event of `positions`. None if that has a signature of its own.
pub fn cover_of(state: &State, positions: Range<u64>) -> Option<(u64, Record)> {
    let first = positions.start;
    let signed = records(state, positions).find(|(_, record)| !record.signature().is_covered());
    signed.filter(|(at, _)| *at > first)
}

/// The events among the first `size` whose ids start or end with the last `bits` bits of `part`, and
/// their positions. `bits` is 1 to 128.
pub fn events_like(
    state: &State,
    size: u64,
    part: u128,
    bits: u32,
) -> impl Iterator<Item = (EventId, u64)> {
    let number = |key: Vec<u8>| key.try_into().ok().map(u128::from_be_bytes);
    let spare = 128 - bits;
    let (starts_so, ends_so) =
        (move |id: u128| id >> spare == part, move |id: u128| id << spare >> spare == part);
    let starting = state.scan_from(&(part << spare).to_be_bytes());
    let starting = starting.map_while(move |(key, Position(position))| {
        Some((number(key).filter(|id| starts_so(*id))?, position))
    });
    let unasked_bits = 96 - bits.min(32);
    let in_stretch = move |start| {
        let first = ending_key(part, start) >> unasked_bits;
        let keys = state.scan_from(&(first << unasked_bits).to_be_bytes());
        keys.map_while(move |(key, Ending)| number(key).filter(|key| key >> unasked_bits == first))
    };
    let keys = (0..size).step_by(ENDINGS_STRETCH_EVENTS as usize).flat_map(in_stretch);
    let ending = keys.filter_map(move |key| {
        let id = u128::from_be_bytes(record_at(state, key as u64)?.envelope().id.0);
        (ends_so(id) && !starts_so(id)).then_some((id, key as u64))
    });
    let found = starting.chain(ending).filter(move |(_, position)| *position < size);
    found.map(|(id, position)| (EventId(id.to_be_bytes()), position))
}

fn ending_key(id: u128, position: u64) -> u128 {
    let (stretch, ending) = (position / ENDINGS_STRETCH_EVENTS, (id as u32).reverse_bits());
    (u128::from(stretch) << 96) + (u128::from(ending) << 64) + u128::from(position)
}

fn decode(state: &State, LogEntry(bytes): &LogEntry) -> Option<Record> {
    Record::from_cached(bytes).inspect_err(|_| state.mark_failed()).ok()
}

/// The belief that a decision reaches when the adoption that it names had no effect.
fn belief_in_its_place(state: &State, record: &Record) -> Option<Topic<'static>> {
    let named = match record.body()? {
        Body::Transition(transition) => transition.belief,
        Body::Quarantine(Quarantine { target: Target::Belief(id), .. }) => *id,
        _ => return None,
    };
    state.claim(state.lost_adoption(named)?.claim)?.belief.map(Topic::Id)
}

fn topics(record: &Record) -> Vec<Topic<'_>> {
    let Some(body) = record.body() else { return Vec::new() };
    match body {
        Body::Claim(claim) => {
            let (predicate, extras) = (claim.predicate.as_ref(), record.extras());
            let predicate = predicate.and_then(|it| {
                Some(Topic::Predicate(record.text(it.subject)?, record.text(it.relation)?))
            });
            record
                .text(claim.statement)
                .map(Topic::Statement)
                .into_iter()
                .chain(predicate)
                .chain(extras.replaces.map(Topic::Id))
                .chain(extras.key.and_then(|key| record.text(key)).map(Topic::ClaimKey))
                .collect()
        }
        Body::Evidence(evidence) => match &evidence.source {
            Source::File(path) => vec![Topic::Id(evidence.claim), Topic::Path(path)],
            Source::Belief(belief) => vec![Topic::Id(evidence.claim), Topic::Id(*belief)],
            _ => vec![Topic::Id(evidence.claim)],
        },
        Body::Transition(transition) => {
            [transition.belief].into_iter().chain(transition.successor).map(Topic::Id).collect()
        }
        Body::Report(report) => vec![Topic::Id(report.belief)],
        Body::Dismiss(dismiss) => vec![Topic::Id(dismiss.belief)],
        Body::Quarantine(quarantine) => Vec::from_iter(Topic::of(&quarantine.target)),
        Body::Clear(clear) => Vec::from_iter(Topic::of(&clear.target)),
        Body::Approve(approve) => {
            approve.entries.iter().map(|entry| Topic::Path(&entry.file.path)).collect()
        }
        Body::Retire(retire) => vec![Topic::Path(&retire.file.path)],
        Body::Withdraw(withdraw) => vec![Topic::Path(&withdraw.path)],
        Body::Labels(labels) => {
            labels.entries.iter().map(|entry| Topic::Path(&entry.path)).collect()
        }
        Body::Refusal(refusal) => {
            let target = refusal.target.as_ref().and_then(Topic::of);
            target.into_iter().chain([Topic::Refusal(record.envelope().signer, refusal)]).collect()
        }
        Body::Erase(erase) => erase.events.iter().copied().map(Topic::Id).collect(),
        Body::Acknowledge(acknowledge) => vec![Topic::Id(acknowledge.event)],
        Body::Activity(activity) => {
            let session = activity.session.as_deref().map(Topic::Session);
            session.into_iter().chain([Topic::Actor(record.envelope().signer)]).collect()
        }
        Body::Task(task) => task.claims.iter().copied().map(Topic::Id).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Topic<'a> {
    pub fn of(target: &'a Target) -> Option<Self> {
        match target {
            Target::Belief(id) => Some(Self::Id(*id)),
            Target::File(file) => Some(Self::Path(&file.path)),
            Target::Source(name) => Some(Self::Source(name)),
            _ => None,
        }
    }

    /// Topics with the same key are the same topic.
    pub fn key(self) -> [u8; 16] {
        let Hash(digest) = match self {
            Self::Id(id) => return id.0,
            Self::Path(path) => Hash::of(&[b"path", path.as_bytes()]),
            Self::ClaimKey(key) => Hash::of(&[b"key", key.as_bytes()]),
            Self::Source(name) => Hash::of(&[b"source", name.as_bytes()]),
            Self::Session(id) => Hash::of(&[b"session", id.as_bytes()]),
            Self::Actor(key) => Hash::of(&[b"actor", key.as_bytes()]),
            Self::Statement(text) => Hash::of(&[b"statement", fold(text).as_bytes()]),
            Self::Predicate(subject, relation) => Hash::of(&[
                b"predicate",
                fold(subject).as_bytes(),
                b"\n",
                fold(relation).as_bytes(),
            ]),
            Self::Refusal(key, refusal) => {
                Hash::of(&[b"refusal", key.as_bytes(), &Body::from(refusal.clone()).to_bytes()])
            }
        };
        std::array::from_fn(|index| digest[index])
    }
}

fn fold(text: &str) -> String {
    let text = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    text.trim_end()
        .trim_end_matches(['.', '\u{3002}'])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The logged events, as a resumed chain asks about them.
pub struct Logged<'a>(pub &'a State);

impl Earlier for Logged<'_> {
    fn has_event(&self, id: EventId) -> bool {
        position_of(self.0, id).is_some()
    }

    fn leaves(&self, positions: Range<u64>) -> Vec<Hash> {
        records(self.0, positions).map(|(_, record)| record.leaf()).collect()
    }

    fn frontier_near(&self, size: u64) -> Frontier {
        self.0
            .get(&(size - size % MARK_INTERVAL).to_be_bytes())
            .map(|Mark(frontier)| frontier)
            .unwrap_or_default()
    }
}
