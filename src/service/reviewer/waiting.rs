//! Finding what waits. It may read every belief, so it takes the store in short steps.
//!
//! The list can be out of date by its end. That is harmless, since an item is judged again when it is opened.

use ledger_format::PublicKey;

use super::{Reviewer, inbox::OnDisk};
use crate::{
    Result,
    context::Reach,
    review::{Comparison, Predicates, Waiting, supported_beliefs},
    service::{Investigator, Service},
};

/// The reviewer's key is looked up once for so many beliefs.
const CANDIDATES_AT_ONCE: usize = 100;

impl Service {
    /// What waits for the reviewer with this key or, with none, for any. Unless `is_thorough`, it leaves out what
    /// only a look at every promoted belief would find: conflicts, and changes to cited files.
    pub(super) fn waiting(
        &self,
        key: Option<&PublicKey>,
        is_thorough: bool,
    ) -> Result<Vec<Waiting>> {
        let promoted = match is_thorough {
            true => self.with(|ledger| ledger.read(|view| Ok(supported_beliefs(view))))?,
            false => Vec::new(),
        };
        let survey = Some(self.survey(&Reach::default())?);
        let on_disk = OnDisk { survey, changes: self.changes(&promoted)? };
        let (mut waiting, candidates) = self.with(|ledger| {
            ledger.read(|view| {
                let inbox = self.inbox_in(view, &on_disk, key)?;
                Ok((inbox.files_waiting(), inbox.beliefs_that_may_wait()))
            })
        })?;

        let mut beliefs = Vec::new();
        self.read_in_steps(candidates.chunks(CANDIDATES_AT_ONCE), |view, _, ids| {
            let inbox = self.inbox_in(view, &on_disk, key)?;
            beliefs.extend(ids.iter().filter_map(|id| inbox.belief_waiting(*id)));
            Ok(())
        })?;
        beliefs.sort_by_key(Waiting::urgency_rank);
        waiting.extend(beliefs);

        let mut predicates = Predicates::default();
        self.read_in_steps(promoted, |view, _, id| {
            predicates.add(view, id);
            Ok(())
        })?;
        self.read_in_steps(predicates.shared(), |view, _, peers| {
            waiting.extend(peers.conflict(view));
            Ok(())
        })?;
        Ok(waiting)
    }

    /// All that waits, with each pending note beside the beliefs that are most like it.
    fn compared_inbox(&self, key: Option<&PublicKey>) -> Result<Vec<Waiting>> {
        let mut waiting = self.waiting(key, true)?;
        let mut comparison = Comparison::of(&waiting);
        self.read_in_steps(Comparison::notes(&mut waiting), |view, indexes, note| {
            comparison.add_similar(view, indexes, note);
            Ok(())
        })?;
        Ok(comparison.arrange(waiting))
    }
}

impl Investigator {
    /// What waits for any reviewer. It names files and beliefs, and holds none of their text.
    pub fn inbox(&self) -> Result<Vec<Waiting>> {
        self.service.compared_inbox(None)
    }
}

impl Reviewer {
    /// What waits for this reviewer: files first, and then the most urgent beliefs.
    pub fn inbox(&self) -> Result<Vec<Waiting>> {
        self.service.compared_inbox(Some(&self.key))
    }
}
