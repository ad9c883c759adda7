//! The full audit: signatures, roots, rules, pins, and a store's projections.

use std::{fs::File, path::Path};

use ledger_format::{
    EventId, Flaw, Hash, Kind, NothingEarlier, PublicKey, Reader, Sensitivity, SignedCheckpoint,
    Verified,
};
use serde::Serialize;

use super::{
    Ledger,
    index::LogEntry,
    replay::{Replay, flaw_error},
};
use crate::{
    Error, Result, progress,
    rules::{Key, State, Table, Violation},
    text,
};

const MAX_CHECKPOINT_BYTES: u64 = 1 << 20;

/// The kinds of event that each invariant examines; none means every event.
const INVARIANTS: &[(&str, &[Kind])] = &[
    ("signature", &[]),
    ("chain", &[]),
    ("authority", &[]),
    ("no-self-promotion", &[Kind::Adopt, Kind::Transition]),
    ("evidence-gate", &[Kind::Adopt, Kind::Transition]),
    ("quarantine-one-way", &[Kind::Adopt, Kind::Transition, Kind::Quarantine, Kind::Clear]),
    ("baseline-integrity", &[Kind::Approve]),
    ("quorum", &[Kind::Approve, Kind::Clear, Kind::Policy, Kind::Enrol]),
];

/// What the auditor knows from outside the log. A log cannot vouch for its own identity or length.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Pins {
    /// Any other ledger fails.
    pub ledger_id: Option<Hash>,
    /// A log that does not hold this head fails.
    pub checkpoint: Option<SignedCheckpoint>,
    /// Text up to this sensitivity must be there, unless it was erased.
    pub up_to: Option<Sensitivity>,
}

/// The result of an audit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Whether there is no violation.
    pub ok: bool,
    /// None if not even the first event could be read.
    pub ledger_id: Option<Hash>,
    /// The events read, up to the first flaw.
    pub events: u64,
    /// What fails the audit, in order of position.
    pub violations: Vec<Finding>,
    /// Violations that an owner has accepted as history.
    pub acknowledged: Vec<Finding>,
    /// The events that lost a race in a merge, and have no effect.
    pub void: u64,
    /// The pieces of text that are neither there nor erased.
    pub content_withheld: u64,
    /// What was checked.
    pub invariants: Vec<Invariant>,
    /// What the pins given could not rule out.
    pub caveats: Vec<String>,
}

/// A rule that was broken, and where.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The position of the event, from 0.
    pub position: u64,
    /// The id of the rule or flaw.
    pub rule: &'static str,
    /// What is wrong.
    pub message: String,
}

/// One invariant, and how many events it bore on.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Invariant {
    /// Its id.
    pub rule: &'static str,
    /// The number of events.
    pub examined: u64,
}

impl Ledger {
    /// Audits an export. It needs no store, key or write access.
    pub fn verify_file(path: impl AsRef<Path>, pins: &Pins) -> Result<Audit> {
        run(&mut Replay::default(), open_export(path.as_ref())?, pins, |_, _| {})
    }

    /// Audits the journal, and compares every projection with a fresh replay of it.
    pub fn verify(&self, pins: &Pins) -> Result<Audit> {
        let (mut fresh, live) = (Replay::indexed(), &self.replay.state);
        let mut logged = live.rows::<LogEntry>();
        let mut first_altered = None;
        let records =
            self.log_file.exists().then(|| self.verified_records("verifying")).transpose()?;
        let mut audit = run(&mut fresh, records.into_iter().flatten(), pins, |fresh, record| {
            // Compared as it passes, so that the log is never in memory whole.
            fresh.state.discard(Table::Log);
            if logged.next().is_none_or(|LogEntry(bytes)| bytes != record.to_cached()) {
                first_altered.get_or_insert(fresh.size() - 1);
            }
        })?;
        if let Some(damage) = self.damage.as_ref().filter(|_| audit.ok) {
            audit.fail(self.size(), "store-damaged", damage.to_string());
        } else if self.damage.is_none() && fresh.chain.is_whole() && audit.events >= self.size() {
            let altered = first_altered.map(|position| {
                (position, format!("sled's copy of event {position} differs from the journal's"))
            });
            let other_head = || {
                (fresh.head() != self.head())
                    .then(|| "sled's head differs from the journal's".to_owned())
            };
            let differing = || {
                first_difference(&fresh.state, live)
                    .or_else(other_head)
                    .map(|entry| (audit.events - 1, entry))
            };
            if let Some((position, message)) = altered.or_else(differing) {
                audit.fail(
                    position,
                    "projection",
                    format!("{message}; `credence rebuild` mends it"),
                );
            }
        } else if audit.ok {
            audit.fail(
                audit.events,
                "projection",
                "sled holds events that the journal lacks; `credence rebuild` mends it".to_owned(),
            );
        }
        self.check_reads().map(|()| audit)
    }
}

impl Pins {
    /// Pins the checkpoint in a file.
    pub fn read_checkpoint(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let note = text::read_text(path, MAX_CHECKPOINT_BYTES)?.parse().map_err(|cause| {
            let message = format!("`{}` is not a checkpoint: {cause}", path.display());
            Error::input("bad-checkpoint", message, "make one with `credence checkpoint > FILE`")
        })?;
        self.checkpoint = Some(note);
        Ok(())
    }

    /// Refuses any ledger but the pinned one.
    pub(crate) fn check_ledger(&self, id: Hash) -> Result<()> {
        let mut pinned = self
            .ledger_id
            .into_iter()
            .chain(self.checkpoint.as_ref().map(|note| note.checkpoint().ledger));
        pinned.find(|pinned| *pinned != id).map_or(Ok(()), |pinned| {
            let hint = "check where this ledger came from; change the pin only if the team has moved to a new one";
            Err(Error::refused("ledger-id", format!("this is ledger {id}, not the pinned {pinned}"), hint))
        })
    }

    fn caveats(&self, audit: &Audit) -> Vec<String> {
        let cut_tail = match &self.checkpoint {
            None => {
                "newer events may have been cut off its end: pin a recent head with --checkpoint"
                    .to_owned()
            }
            Some(note) => format!(
                "events after the checkpoint's {} may have been cut off",
                note.checkpoint().head.size
            ),
        };
        let other_ledger = (self.ledger_id.is_none() && self.checkpoint.is_none())
            .then(|| "it may be another ledger altogether, made with other keys: pin the id with --ledger-id".to_owned());
        let stripped = (audit.content_withheld > 0 && self.up_to.is_none()).then(|| {
            "missing text may have been stripped rather than withheld: require it with --up-to"
                .to_owned()
        });
        other_ledger.into_iter().chain([cut_tail]).chain(stripped).collect()
    }
}

impl Audit {
    /// The first violation, as an error.
    pub(crate) fn require_ok(&self) -> Result<()> {
        self.violations.first().map_or(Ok(()), |first| {
            let message = format!(
                "the ledger fails its audit at position {}: {}",
                first.position, first.message
            );
            Err(Error::refused(first.rule, message, "`credence verify` lists every finding"))
        })
    }

    fn fail(&mut self, position: u64, rule: &'static str, message: String) {
        let place = self.violations.partition_point(|earlier| earlier.position <= position);
        self.violations.insert(place, Finding { position, rule, message });
        self.ok = false;
    }
}

pub(crate) fn open_export(
    path: &Path,
) -> Result<impl Iterator<Item = Result<Verified, Flaw>> + use<>> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let mut records = Reader::new(progress::watch("verifying", file)).peekable();
    match records.peek() {
        None => Err(Error::input(
            "empty-file",
            format!("`{}` holds no events", path.display()),
            "make an export with `credence export FILE`",
        )),
        Some(Err(Flaw::Unreadable(cause))) => Err(Error::unreadable(path, cause)),
        Some(_) => Ok(records),
    }
}

/// Replays `records` and reports on them.
pub(super) fn run(
    replay: &mut Replay,
    records: impl Iterator<Item = Result<Verified, Flaw>>,
    pins: &Pins,
    mut after_each: impl FnMut(&mut Replay, &Verified),
) -> Result<Audit> {
    let mut tally = Tally { kinds: vec![0; Kind::ALL.len()], ..Tally::default() };
    let mut flaw = None;
    for record in records {
        match record.and_then(|record| replay.take(&record).map(|()| record)) {
            Ok(record) => {
                tally.count(&record);
                after_each(replay, &record);
            }
            Err(fatal @ (Flaw::NewerRelease | Flaw::Unreadable(_))) => {
                return Err(flaw_error(tally.events, &fatal));
            }
            Err(found) => {
                flaw = Some(found);
                break;
            }
        }
    }
    replay.state.roll_back();
    let flaw = flaw.or_else(|| (!replay.chain.is_whole()).then_some(Flaw::Incomplete));
    let mut audit = tally.report(replay, pins);
    let is_pinned_ledger = audit.ledger_id.map(|id| pins.check_ledger(id));
    if let Some(Err(error)) = &is_pinned_ledger {
        audit.fail(0, "ledger-id", error.to_string());
    }
    match (flaw, &pins.checkpoint, is_pinned_ledger) {
        (Some(flaw), ..) => audit.fail(audit.events, flaw.id(), flaw.to_string()),
        (None, Some(note), Some(Ok(()))) => check_checkpoint(&mut audit, replay, note),
        _ => {}
    }
    audit.caveats = pins.caveats(&audit);
    Ok(audit)
}

#[derive(Default)]
struct Tally {
    events: u64,
    kinds: Vec<u64>,
    /// Each event that lacks text: its position and id, how many pieces, and the lowest sensitivity.
    lacking: Vec<(u64, EventId, u32, Sensitivity)>,
}

impl Tally {
    fn count(&mut self, record: &Verified) {
        let pieces = record.content().iter().zip(&record.envelope().content);
        let missing =
            pieces.filter(|(piece, _)| piece.is_none()).map(|(_, signed)| signed.sensitivity);
        if let Some(lowest) = missing.clone().min() {
            self.lacking.push((self.events, record.envelope().id, missing.count() as u32, lowest));
        }
        record.body().into_iter().for_each(|body| self.kinds[body.kind() as usize] += 1);
        self.events += 1;
    }

    fn report(mut self, replay: &Replay, pins: &Pins) -> Audit {
        self.lacking.retain(|(_, id, ..)| !replay.state.is_erased(*id));
        let examined = |kinds: &[Kind]| match kinds {
            [] => self.events,
            _ => kinds.iter().map(|kind| self.kinds[*kind as usize]).sum(),
        };
        let mut found: Vec<Violation> = replay.state.rows().collect();
        found.sort_by_key(|violation| violation.position);
        let findings = |acknowledged| {
            let picked =
                found.iter().filter(move |violation| violation.acknowledged == acknowledged);
            picked.map(|it| Finding {
                position: it.position,
                rule: it.refusal.rule.id(),
                message: it.refusal.message.clone(),
            })
        };
        let mut audit = Audit {
            ok: findings(false).next().is_none(),
            ledger_id: (self.events > 0).then(|| replay.ledger_id()),
            events: self.events,
            violations: findings(false).collect(),
            acknowledged: findings(true).collect(),
            void: replay.void_events,
            content_withheld: self.lacking.iter().map(|(_, _, pieces, _)| u64::from(*pieces)).sum(),
            invariants: INVARIANTS
                .iter()
                .map(|(rule, kinds)| Invariant { rule, examined: examined(kinds) })
                .collect(),
            caveats: Vec::new(),
        };
        if let Some((position, .., lowest)) =
            self.lacking.iter().find(|(.., lowest)| Some(*lowest) <= pins.up_to)
        {
            audit.fail(
                *position,
                "missing-content",
                format!("{lowest} text is missing, and no erase event covers it"),
            );
        }
        audit
    }
}

fn check_checkpoint(audit: &mut Audit, replay: &Replay, note: &SignedCheckpoint) {
    let head = note.checkpoint().head;
    let was_active = |key: &Key| {
        key.enrolled_at < head.size && key.revoked_at.is_none_or(|position| position >= head.size)
    };
    let signers: Vec<PublicKey> =
        replay.state.rows().filter(was_active).map(|key| key.key).collect();
    let last = head.size.saturating_sub(1);
    match replay.chain.head_at(head.size, &NothingEarlier) {
        None => audit.fail(
            audit.events,
            "checkpoint",
            format!("the log is cut off: the checkpoint has {} events", head.size),
        ),
        Some(ours) if ours != head => audit.fail(
            last,
            "checkpoint",
            "the log's root differs from the checkpoint's".to_owned(),
        ),
        Some(_) if note.signer(signers).is_none() => {
            audit.fail(
                last,
                "checkpoint",
                "no key of this ledger signed the checkpoint".to_owned(),
            );
        }
        Some(_) => {}
    }
}

/// Names the first entry of the projections that a fresh replay does not give.
fn first_difference(fresh: &State, live: &State) -> Option<String> {
    let compared = Table::ALL
        .iter()
        .filter(|table| !matches!(table, Table::Log | Table::Tip | Table::Unpurged));
    compared.into_iter().find_map(|&table| {
        let (mut fresh, mut live) = (fresh.pairs(table, &[]), live.pairs(table, &[]));
        let mut pairs = std::iter::from_fn(|| {
            Some((fresh.next(), live.next())).filter(|pair| *pair != (None, None))
        });
        let (fresh, live) = pairs.find(|(fresh, live)| fresh != live)?;
        let key = fresh.into_iter().chain(live).map(|(key, _)| key).min()?;
        let entry = match (table, <[u8; 16]>::try_from(key.as_slice())) {
            (Table::Files, _) => String::from_utf8_lossy(&key).into_owned(),
            (Table::Claims | Table::Evidence | Table::Beliefs, Ok(id)) => EventId(id).to_string(),
            _ => hex::encode(key),
        };
        Some(format!("entry `{entry}` of the projection {table:?} differs from a fresh replay"))
    })
}
