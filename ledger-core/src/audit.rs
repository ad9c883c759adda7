//! The audit of a stream of events: signatures, roots, rules and pins.

use ledger_format::{EventId, Flaw, Hash, Kind, PublicKey, Role, Sensitivity, Verified};
use serde::Serialize;

use crate::{
    Rejection,
    pins::{self, Pinned},
    replay::Replay,
    rules::{self, Violation},
};

const COMPACT_INTERVAL_EVENTS: u64 = 1 << 18;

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
    /// The format in force at the end.
    pub format: u32,
    /// The version of the rules in force at the end.
    pub rules: u32,
    /// People's events that raise trust or change who is trusted, and had a touch.
    pub touched: u64,
    /// Those that had none.
    pub untouched: u64,
    /// Whose signature the pinned checkpoint passed by.
    pub checkpoint_signer: Option<CheckpointSigner>,
    /// What fails the audit, in order of position.
    pub violations: Vec<Breach>,
    /// Violations that an owner has accepted as history.
    pub acknowledged: Vec<Breach>,
    /// The events that lost a race in a merge, and have no effect.
    pub void: u64,
    /// The pieces of text that are neither there nor erased.
    pub content_withheld: u64,
    /// What was checked.
    pub invariants: Vec<Invariant>,
    /// What the pins given could not rule out.
    pub caveats: Vec<String>,
}

/// The key that signed a checkpoint.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CheckpointSigner {
    /// Whose key it is.
    pub principal: String,
    /// The key.
    pub key: PublicKey,
    /// Its roles.
    pub roles: Vec<Role>,
}

/// A rule that was broken, and where.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Breach {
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

impl Audit {
    /// The first violation, as an error.
    #[doc(hidden)]
    pub fn require_ok(&self) -> Result<(), Rejection> {
        self.violations.first().map_or(Ok(()), |first| Err(Rejection::Breached(first.clone())))
    }

    /// Adds a violation that was found outside the log.
    #[doc(hidden)]
    pub fn fail(&mut self, position: u64, rule: &'static str, message: String) {
        let place = self.violations.partition_point(|earlier| earlier.position <= position);
        self.violations.insert(place, Breach { position, rule, message });
        self.ok = false;
    }
}

/// Replays `records` and reports on them.
pub fn run(
    replay: &mut Replay,
    records: impl Iterator<Item = Result<Verified, Flaw>>,
    pins: Pinned,
    mut after_each: impl FnMut(&mut Replay, &Verified),
) -> Result<Audit, Rejection> {
    let mut tally = Tally { kinds: vec![0; Kind::ALL.len()], ..Tally::default() };
    let mut flaw = None;
    for record in records {
        match record.and_then(|record| replay.take(&record).map(|()| record)) {
            Ok(record) => {
                tally.count(&record);
                after_each(replay, &record);
                if tally.events.is_multiple_of(COMPACT_INTERVAL_EVENTS) {
                    replay.state.compact();
                }
            }
            Err(fatal @ (Flaw::NewerRelease | Flaw::Unreadable(_))) => {
                return Err(Rejection::Flawed { position: tally.events, flaw: fatal });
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
    match (flaw, pins.checkpoint, is_pinned_ledger) {
        (Some(flaw), ..) => audit.fail(audit.events, flaw.id(), flaw.to_string()),
        (None, Some(note), Some(Ok(()))) => {
            match pins::check_checkpoint(replay, note, pins.checkpoint_signers) {
                Ok(rules::Key { principal, key, roles, .. }) => {
                    audit.checkpoint_signer = Some(CheckpointSigner { principal, key, roles });
                }
                Err((position, message)) => audit.fail(position, "checkpoint", message),
            }
        }
        _ => {}
    }
    audit.caveats = pins.caveats(&audit);
    Ok(audit)
}

#[derive(Default)]
struct Tally {
    events: u64,
    kinds: Vec<u64>,
    touched: u64,
    untouched: u64,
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
        if record.envelope().role.is_persons() && record.body().is_some_and(rules::raises_trust) {
            *if record.had_touch() { &mut self.touched } else { &mut self.untouched } += 1;
        }
        self.events += 1;
    }

    fn report(mut self, replay: &Replay, pins: Pinned) -> Audit {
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
            picked.map(|it| Breach {
                position: it.position,
                rule: it.refusal.rule.id(),
                message: it.refusal.message.clone(),
            })
        };
        let mut audit = Audit {
            ok: findings(false).next().is_none(),
            ledger_id: (self.events > 0).then(|| replay.ledger_id()),
            events: self.events,
            format: replay.state.format(),
            rules: replay.state.versions().rules,
            touched: self.touched,
            untouched: self.untouched,
            checkpoint_signer: None,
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
