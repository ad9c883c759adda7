//! Bringing two histories of one ledger together. Events are carried byte for byte, never signed again.

use std::collections::{HashMap, HashSet};

use ledger_format::{Earlier, Hash, Merge, Record, Verified, merkle::Frontier};

use super::{
    Group, Ledger, Outcome,
    index::Logged,
    replay::Replay,
    write::{self, Stopped},
};
use crate::{Error, ErrorKind, Result, Signer};

/// What fits in one event.
const MAX_MERGED_LEAVES: usize = 130_000;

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

    /// Appends a merge, and what this log lacks of another that goes on from `fork` with `theirs`.
    pub(crate) fn carry_in(
        &mut self,
        signer: Option<&Signer>,
        fork: u64,
        theirs: Vec<Verified>,
    ) -> Result<()> {
        let ours = Logged(&self.replay.state).leaves(fork..self.size()).into_iter().collect();
        self.transact(|replay, lines| {
            let merged = merge(replay, signer, fork, theirs, &ours)?;
            merged.iter().for_each(|event| lines.extend(event.to_line()));
            Ok(())
        })
    }

    /// The events that would bring ours into another log, which goes on from `fork` with `theirs`:
    /// a merge, then what that log lacks. They are replayed there first, and nothing here changes.
    pub(crate) fn carry_onto(
        &self,
        signer: Option<&Signer>,
        fork: u64,
        theirs: &[Verified],
    ) -> Result<Vec<Verified>> {
        let (mut replay, ours) = self.read(|view| {
            let shared = view.records(0..fork).map(|(_, record)| record);
            let ours = view.records(fork..view.head.size).map(|(_, record)| record);
            Ok((Replay::of_past(shared)?, Verified::check_all(ours.collect())))
        })?;
        let ours = (fork..)
            .zip(ours)
            .map(|(position, event)| event.map_err(|flaw| super::flaw_error(position, &flaw)));
        replay.take_all(theirs.iter().cloned().map(Ok))?;
        let present = theirs.iter().map(|event| event.leaf()).collect();
        let mut merged = merge(&mut replay, signer, fork, ours.collect::<Result<_>>()?, &present)?;
        for event in &mut merged {
            let is_erased = replay.state.is_erased(event.envelope().id);
            event.detach(|_| is_erased);
        }
        Ok(merged)
    }

    /// Keeps the first `kept` events, with any text that `texts` adds to them, and goes on with `rest`.
    pub(crate) fn rewrite(
        &mut self,
        kept: u64,
        texts: &HashMap<Hash, Record>,
        rest: Vec<Verified>,
    ) -> Result<()> {
        self.rewrite_with("merging", kept, &rest, |event| {
            if let Some(fuller) = texts.get(&event.leaf()) {
                event.attach_from(fuller);
            }
        })
    }
}

/// Signs a merge of `view`, and advances `replay` over it and the events that are not `present`.
fn merge(
    replay: &mut Replay,
    signer: Option<&Signer>,
    base: u64,
    mut view: Vec<Verified>,
    present: &HashSet<Hash>,
) -> Result<Vec<Verified>> {
    if view.len() > MAX_MERGED_LEAVES {
        return Err(Error::input(
            "too-large",
            format!(
                "a merge carries at most {MAX_MERGED_LEAVES} events, and this one has {}",
                view.len()
            ),
            "merge the other way round, so that the shorter history is the one carried",
        ));
    }
    let signer = signer.ok_or_else(|| needs_key("no key was given"))?;
    let leaves = view.iter().map(|event| event.leaf()).collect();
    let mut merged =
        write::sign(replay, signer, &Group::of(|_| Merge { base, leaves })).map_err(|stopped| {
            match stopped {
                Stopped::Refused(refusal, _) => needs_key(&refusal.message),
                Stopped::Failed(error) => error,
            }
        })?;
    view.retain(|event| !present.contains(&event.leaf()));
    replay.take_all(view.iter().cloned().map(Ok)).map_err(|cause| cannot_carry(cause.into()))?;
    merged.extend(view);
    Ok(merged)
}

fn needs_key(cause: &str) -> Error {
    Error::refused(
        "authority",
        format!(
            "both histories have new events, so an enrolled key must sign their merge, but {cause}"
        ),
        "run `credence sync` or `credence merge` with the --key of any enrolled key, or `credence export` for a teammate to `credence merge`",
    )
}

fn cannot_carry(error: Error) -> Error {
    let message = match error.code() {
        "duplicate" => "the two histories cannot be merged: a key has signed an event under the id of an unpublished one".to_owned(),
        _ if error.kind() == ErrorKind::Refused => format!("the two histories cannot be merged: {error}"),
        _ => return error,
    };
    let hint = "the node with the unpublished events runs `credence sync --discard-unpublished`, and signs again what still applies";
    Error::refused("cannot-carry", message, hint)
}
