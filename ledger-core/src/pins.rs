//! What an audit is held to from outside the log.

use ledger_format::{Hash, NothingEarlier, Sensitivity, SignedCheckpoint};

use crate::{Rejection, audit::Audit, replay::Replay, rules::Key};

/// What the auditor knows from outside the log. A log cannot vouch for its own identity or length.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pinned<'a> {
    pub ledger_id: Option<Hash>,
    pub checkpoint: Option<&'a SignedCheckpoint>,
    /// Whose checkpoints count: names, fingerprints or `role:ROLE`. With none, any key's does.
    pub checkpoint_signers: &'a [String],
    /// Text up to this sensitivity must be there, unless it was erased.
    pub up_to: Option<Sensitivity>,
}

impl Pinned<'_> {
    /// Refuses any ledger but the pinned one.
    pub fn check_ledger(&self, found: Hash) -> Result<(), Rejection> {
        let in_checkpoint = self.checkpoint.map(|note| note.checkpoint().ledger);
        let other = self.ledger_id.into_iter().chain(in_checkpoint).find(|id| *id != found);
        other.map_or(Ok(()), |pinned| Err(Rejection::OtherLedger { found, pinned }))
    }

    /// What these pins cannot rule out.
    pub(crate) fn caveats(&self, audit: &Audit) -> Vec<String> {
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
        let by_program = audit.checkpoint_signer.as_ref().filter(|signer| {
            self.checkpoint_signers.is_empty() && !signer.roles.iter().any(|role| role.is_persons())
        });
        let by_program = by_program.map(|signer| {
            format!(
                "{} signed the checkpoint, and a program could choose a head just before a quarantine: \
                 require a person's with --checkpoint-signer role:reviewer",
                signer.principal
            )
        });
        other_ledger.into_iter().chain([cut_tail]).chain(by_program).chain(stripped).collect()
    }
}

/// The key that signed the note, if the log holds its head and the key was active then. If not, where and why.
pub(crate) fn check_checkpoint(
    replay: &Replay,
    note: &SignedCheckpoint,
    wanted: &[String],
) -> Result<Key, (u64, String)> {
    let head = note.checkpoint().head;
    let at_its_end = |message: String| (head.size.saturating_sub(1), message);
    match replay.chain.head_at(head.size, &NothingEarlier) {
        None => {
            let message = format!("the log is cut off: the checkpoint has {} events", head.size);
            return Err((replay.size(), message));
        }
        Some(ours) if ours != head => {
            return Err(at_its_end("the log's root differs from the checkpoint's".to_owned()));
        }
        Some(_) => {}
    }
    let was_active = |key: &Key| {
        key.enrolled_at < head.size && key.revoked_at.is_none_or(|position| position >= head.size)
    };
    let mut active: Vec<Key> = replay.state.rows().filter(was_active).collect();
    active.sort_by_key(|key| key.enrolled_at);
    let signer_among = |counts: &dyn Fn(&Key) -> bool| {
        let signer = note.signer(active.iter().filter(|key| counts(key)).map(|key| key.key))?;
        replay.state.key(&signer)
    };
    let is_wanted = |key: &Key| wanted.is_empty() || wanted.iter().any(|who| is_named(key, who));
    signer_among(&is_wanted).ok_or_else(|| {
        at_its_end(signer_among(&|_| true).map_or_else(
            || "no key of this ledger signed the checkpoint".to_owned(),
            |key| format!("{} signed the checkpoint, but is not a pinned signer", key.principal),
        ))
    })
}

/// A name is never taken for a role or a fingerprint, since whoever enrols an agent chooses it.
fn is_named(key: &Key, who: &str) -> bool {
    match who.split_once(':') {
        Some(("role", role)) => role.parse().is_ok_and(|role| key.roles.contains(&role)),
        Some(("SHA256", _)) => key.key.to_string() == who,
        _ => key.principal == who,
    }
}
