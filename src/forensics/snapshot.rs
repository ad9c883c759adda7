//! The ledger at one moment, and what differs between two.

use std::collections::HashMap;

use ledger_format::Hash;
use serde::Serialize;

use super::{At, FileLabel, Judge, Lens, Moment, Standing, Versions, at::whole_groups};
use crate::{KeyInfo, Ledger, Result};

/// What the ledger said at one moment.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The moment.
    #[serde(flatten)]
    pub moment: Moment,
    /// The Merkle root of the events up to it.
    pub root: Hash,
    /// The position of the policy then in force; none for the default policy.
    pub policy_position: Option<u64>,
    /// Every belief, oldest first, judged by that policy and the time of the moment.
    pub beliefs: Vec<Standing>,
    /// The version of each file that the log had named last.
    pub files: Vec<FileLabel>,
    /// Every key enrolled by then.
    pub keys: Vec<KeyInfo>,
}

/// What differs between two moments.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The first moment.
    pub from: Moment,
    /// The second.
    pub to: Moment,
    /// Beliefs that appeared, moved on an axis, or began or ceased to be served.
    pub beliefs: Vec<Change<Standing>>,
    /// Files whose version, label or approval changed.
    pub files: Vec<Change<FileLabel>>,
    /// Keys that were enrolled or revoked.
    pub keys: Vec<Change<KeyInfo>>,
    /// The positions of the two policies, if they differ. None stands for the default policy.
    pub policy: Option<Change<u64>>,
}

/// One thing at two moments.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Change<T> {
    /// None if it was not there.
    pub before: Option<T>,
    /// None if it is not there.
    pub after: Option<T>,
}

impl Ledger {
    /// Replays the log up to a moment. This is the investigator's view: its text has not been
    /// through the gate.
    pub fn replay(&self, at: At) -> Result<Snapshot> {
        self.inspect(None, |lens| Snapshot::of(self, lens, at))
    }

    /// Compares two moments, in the investigator's view.
    pub fn diff(&self, from: At, to: At) -> Result<Difference> {
        self.inspect(None, |lens| Difference::of(self, lens, from, to))
    }
}

impl Snapshot {
    pub(crate) fn of(ledger: &Ledger, lens: &Lens, at: At) -> Result<Self> {
        let (size, time) = at.resolve(lens.view)?;
        ledger.read_at(size, |past| {
            let (mut keys, in_effect) = (ledger.keys()?, whole_groups(past));
            keys.retain(|key| key.enrolled_at < in_effect);
            keys.iter_mut().for_each(|key| _ = key.revoked_at.take_if(|at| *at >= in_effect));
            let mut files = Versions::of(past).labels(past);
            files.retain(|file| lens.admits_path(&file.path));
            Ok(Self {
                moment: Moment::new(size, time),
                root: past.head.root,
                policy_position: past.policy().set_by.map(|(_, position)| position),
                beliefs: Judge::at(lens, past, time).all(),
                files,
                keys,
            })
        })
    }
}

impl Difference {
    pub(crate) fn of(ledger: &Ledger, lens: &Lens, from: At, to: At) -> Result<Self> {
        let (from, to) = (Snapshot::of(ledger, lens, from)?, Snapshot::of(ledger, lens, to)?);
        let policy = Change { before: from.policy_position, after: to.policy_position };
        Ok(Self {
            from: from.moment,
            to: to.moment,
            beliefs: changes(from.beliefs, to.beliefs, |it| it.state.belief_id, Standing::eq),
            files: changes(from.files, to.files, |it| it.path.clone(), FileLabel::eq),
            keys: changes(
                from.keys,
                to.keys,
                |it| it.fingerprint,
                |a, b| a.revoked_at == b.revoked_at,
            ),
            policy: (policy.before != policy.after).then_some(policy),
        })
    }
}

fn changes<T, Id: Eq + std::hash::Hash>(
    before: Vec<T>,
    after: Vec<T>,
    id: impl Fn(&T) -> Id,
    is_same: impl Fn(&T, &T) -> bool,
) -> Vec<Change<T>> {
    let places: HashMap<_, _> = before.iter().map(&id).zip(0..).collect();
    let mut changes: Vec<_> =
        before.into_iter().map(|it| Change { before: Some(it), after: None }).collect();
    for item in after {
        match places.get(&id(&item)).and_then(|place: &usize| changes.get_mut(*place)) {
            Some(change) => change.after = Some(item),
            None => changes.push(Change { before: None, after: Some(item) }),
        }
    }
    changes
        .retain(|it| it.before.as_ref().zip(it.after.as_ref()).is_none_or(|(a, b)| !is_same(a, b)));
    changes
}
