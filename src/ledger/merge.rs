//! Bringing two histories of one ledger together. Events are carried byte for byte where they can be.

use std::collections::{HashMap, HashSet};

use ledger_format::{Body, Earlier, Flaw, Hash, Merge, Record, Verified, merkle::Frontier};

use super::{
    Group, Ledger, Outcome,
    index::Logged,
    replay::Replay,
    write::{self, Stopped},
};
use crate::{Error, ErrorKind, Result, Signer};

/// What fits in one event.
const MAX_MERGED_LEAVES: usize = 130_000;

/// Why two histories were not merged.
pub(crate) enum NotMerged {
    /// The key, if there was one, may not sign a merge there.
    NeedsKey(Error),
    /// No merge could carry these events, whoever signed it.
    CannotCarry(Error),
    Failed(Error),
}

impl From<Error> for NotMerged {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<NotMerged> for Error {
    fn from(cause: NotMerged) -> Self {
        let (NotMerged::NeedsKey(error) | NotMerged::CannotCarry(error) | NotMerged::Failed(error)) =
            cause;
        error
    }
}

impl Ledger {
    /// The tree of the first `size` events, or of all of them if there are fewer.
    pub(crate) fn frontier_at(&self, size: u64) -> Frontier {
        if size >= self.size() {
            return self.replay.chain.frontier().clone();
        }
        let log = Logged(&self.replay.state);
        let mut frontier = log.frontier_near(size);
        frontier.extend(log.leaves(frontier.size()..size));
        frontier
    }

    /// The events from `position` on that have no effect, and why.
    pub(crate) fn outcomes_from(&self, position: u64) -> Vec<(u64, Outcome)> {
        let rows = self.replay.state.scan_from(&position.to_be_bytes());
        rows.filter_map(|(key, outcome)| Some((u64::from_be_bytes(key.try_into().ok()?), outcome)))
            .collect()
    }

    /// Cuts `theirs`, which follow our first `fork` events, to the part that a log could end with.
    /// Gives the flaw that stands in the way of the rest, and its position.
    pub(crate) fn keep_sound_part(
        &mut self,
        fork: u64,
        theirs: &mut Vec<Verified>,
    ) -> Result<Option<(u64, Flaw)>> {
        if theirs.is_empty() {
            return Ok(None);
        }
        let mut sound = 0;
        let flaw = self.rehearse_from(fork, |replay| {
            for (index, event) in theirs.iter().enumerate() {
                if let Err(flaw) = replay.take(event) {
                    return Some((fork + index as u64, flaw));
                }
                if replay.chain.is_whole() {
                    sound = index + 1;
                }
            }
            (sound < theirs.len()).then(|| (replay.size(), Flaw::Incomplete))
        })?;
        theirs.truncate(sound);
        Ok(flaw)
    }

    /// Appends a merge, and what this log lacks of another that goes on from `fork` with `theirs`.
    pub(crate) fn carry_in(
        &mut self,
        signer: Option<&Signer>,
        fork: u64,
        mut theirs: Vec<Verified>,
    ) -> Result<(), NotMerged> {
        let ours: HashSet<Hash> =
            Logged(&self.replay.state).leaves(fork..self.size()).into_iter().collect();
        let view = Merge { base: fork, leaves: theirs.iter().map(|event| event.leaf()).collect() };
        theirs.retain(|event| !ours.contains(&event.leaf()));
        let stand_in = self.stand_in_for(signer);
        self.transact(|replay, lines| {
            let merged = merge(replay, [stand_in.as_ref(), signer], view, theirs)?;
            merged.iter().for_each(|event| lines.extend(event.to_line()));
            Ok(())
        })
    }

    /// The events that would bring ours into another log, which goes on from `fork` with `theirs`:
    /// a merge, then what that log lacks. They are replayed there first, and nothing here changes.
    pub(crate) fn carry_onto(
        &mut self,
        signer: Option<&Signer>,
        fork: u64,
        theirs: &[Verified],
    ) -> Result<Vec<Verified>, NotMerged> {
        let ours = self.read(|view| {
            let records = view.records(fork..view.head.size).map(|(_, record)| record).collect();
            let checked = (fork..).zip(Verified::check_all(records));
            checked.map(|(at, event)| event.map_err(|flaw| super::flaw_error(at, &flaw))).collect()
        })?;
        let (view, mut carried) = view_of(fork, ours);
        let present: HashSet<Hash> = theirs.iter().map(|event| event.leaf()).collect();
        carried.retain(|event| !present.contains(&event.leaf()));
        let stand_in = self.stand_in_for(signer);
        self.rehearse_from(fork, |replay| {
            replay.take_all(theirs.iter().cloned().map(Ok)).map_err(Error::from)?;
            let mut merged = merge(replay, [stand_in.as_ref(), signer], view, carried)?;
            for event in &mut merged {
                let is_erased = replay.state.is_erased(event.envelope().id);
                event.detach(|_| is_erased);
            }
            Ok(merged)
        })?
    }

    /// Signs each group at the end of another log, which goes on from `fork` with `theirs`. A group
    /// that the rules refuse there gives the reason. Nothing here changes.
    pub(crate) fn sign_onto(
        &mut self,
        signer: &Signer,
        fork: u64,
        theirs: &[Verified],
        groups: &[Group],
    ) -> Result<Vec<Result<Vec<Verified>, String>>> {
        self.rehearse_from(fork, |replay| {
            replay.take_all(theirs.iter().cloned().map(Ok))?;
            let sign = |group| match write::sign(replay, signer, group) {
                Ok(signed) => Ok(Ok(signed)),
                Err(Stopped::Refused(refusal, _)) => Ok(Err(refusal.message)),
                Err(other) => Err(Error::from(other)),
            };
            groups.iter().map(sign).collect()
        })?
    }

    /// A merge grants nothing, so the project's agent key signs it in place of a key that would
    /// keep the store waiting.
    fn stand_in_for(&self, signer: Option<&Signer>) -> Option<Signer> {
        signer.filter(|signer| signer.can_wait())?;
        Signer::open(self.agent_key_path()?).ok()
    }

    /// Keeps the first `kept` events, with any text that `texts` adds to them, and goes on with `rest`.
    pub(crate) fn rewrite(
        &mut self,
        kept: u64,
        texts: &HashMap<Hash, Record>,
        rest: Vec<Verified>,
    ) -> Result<()> {
        if texts.is_empty() && self.replace_tail(kept, &rest)? {
            return Ok(());
        }
        self.rewrite_with("merging", kept, &rest, |event| {
            if let Some(fuller) = texts.get(&event.leaf()) {
                event.attach_from(fuller);
            }
        })
    }
}

/// The history that a merge must name to bring in `ours`, which start at `fork`, and the events to
/// carry. An unpublished merge that nothing was signed after is replaced, so that merges do not nest.
fn view_of(fork: u64, mut ours: Vec<Verified>) -> (Merge, Vec<Verified>) {
    if let Some((first, rest)) = ours.split_first()
        && let Some(Body::Merge(earlier)) = first.body()
        && first.envelope().prior.size == fork
        && rest.last().is_some_and(|last| earlier.leaves.contains(&last.leaf()))
    {
        return (earlier.clone(), ours.split_off(1));
    }
    (Merge { base: fork, leaves: ours.iter().map(|event| event.leaf()).collect() }, ours)
}

/// Signs a merge of `view` with the first key that may, and advances `replay` over it and the events that it carries.
fn merge(
    replay: &mut Replay,
    signers: [Option<&Signer>; 2],
    view: Merge,
    carried: Vec<Verified>,
) -> Result<Vec<Verified>, NotMerged> {
    if view.leaves.len() > MAX_MERGED_LEAVES {
        return Err(NotMerged::CannotCarry(Error::input(
            "too-large",
            format!(
                "a merge carries at most {MAX_MERGED_LEAVES} events, and this one has {}",
                view.leaves.len()
            ),
            "merge the other way round, so that the shorter history is the one carried",
        )));
    }
    let (group, mut merged) = (Group::of(|_| view), Err(needs_key("no key was given")));
    for signer in signers.into_iter().flatten() {
        if matches!(merged, Err(NotMerged::NeedsKey(_))) {
            merged = write::sign(replay, signer, &group).map_err(|stopped| match stopped {
                Stopped::Refused(refusal, _) => needs_key(&refusal.message),
                other => NotMerged::Failed(other.into()),
            });
        }
    }
    let mut merged = merged?;
    replay.take_all(carried.iter().cloned().map(Ok)).map_err(cannot_carry)?;
    merged.extend(carried);
    Ok(merged)
}

fn needs_key(cause: &str) -> NotMerged {
    NotMerged::NeedsKey(Error::refused(
        "authority",
        format!(
            "both histories have new events, so an enrolled key must sign their merge, but {cause}"
        ),
        "run `credence sync` or `credence merge` with the --key of any enrolled key, or `credence export` for a teammate to `credence merge`",
    ))
}

fn cannot_carry(rejection: ledger_core::Rejection) -> NotMerged {
    let is_taken =
        matches!(rejection, ledger_core::Rejection::Flawed { flaw: Flaw::Duplicate, .. });
    let error = Error::from(rejection);
    let cause = match error.kind() {
        _ if is_taken => "a key has signed an event under the id of an unpublished one",
        ErrorKind::Refused => error.message(),
        _ => return NotMerged::Failed(error),
    };
    NotMerged::CannotCarry(Error::refused(
        "cannot-carry",
        format!("the two histories cannot be merged: {cause}"),
        "the node with the unpublished events runs `credence sync --discard-unpublished`, and signs again what still applies",
    ))
}
