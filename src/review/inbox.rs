//! What waits for a reviewer, and deciding on exactly what was shown.

use super::{
    Choice, Page, Subject, Waiting,
    belief::{self, BeliefItem},
    conflict::{self, ConflictItem},
    file::{self, FileItem},
};
use crate::{Ledger, Result, Signer};

/// A subject as it stood when it was read.
pub(crate) struct Item {
    pub page: Page,
    matter: Matter,
}

enum Matter {
    File(FileItem),
    Belief(Box<BeliefItem>),
    Conflict(ConflictItem),
}

impl Ledger {
    /// Files first, since they gate CI. Those that `reviewer` has voted for are left out.
    pub(crate) fn inbox(&self, reviewer: Option<&str>) -> Result<Vec<Waiting>> {
        self.require_undamaged()?;
        let files = file::waiting(self, reviewer)?;
        self.read(|view| Ok([files, belief::waiting(view), conflict::waiting(view)].concat()))
    }

    /// None if it has been settled meanwhile.
    pub(crate) fn review_item(&self, subject: &Subject, reviewer: &str) -> Result<Option<Item>> {
        let read = match subject {
            Subject::File { path } => {
                FileItem::read(self, path, reviewer)?.map(|(page, it)| (page, Matter::File(it)))
            }
            Subject::Belief { belief_id } => self
                .read(|view| BeliefItem::read(view, self.root(), *belief_id))?
                .map(|(page, it)| (page, Matter::Belief(Box::new(it)))),
            Subject::Conflict { beliefs } => self
                .read(|view| Ok(ConflictItem::read(view, beliefs)))?
                .map(|(page, it)| (page, Matter::Conflict(it))),
        };
        Ok(read.map(|(page, matter)| Item { page, matter }))
    }

    /// Signs `choice` and says what came of it. Gives none, and signs nothing, unless the subject
    /// would still be shown as `shown`: a page names a file's digest and all of a belief's evidence.
    pub(crate) fn decide(
        &mut self,
        signer: &Signer,
        subject: &Subject,
        shown: &Page,
        choice: Choice,
    ) -> Result<Option<String>> {
        let reviewer = self.read(|view| view.active_key(&signer.public_key()))?.principal;
        let Some(item) = self.review_item(subject, &reviewer)?.filter(|it| it.page == *shown)
        else {
            return Ok(None);
        };
        let outcome = match item.matter {
            Matter::File(file) => file.decide(self, signer, choice),
            Matter::Belief(belief) => belief.decide(self, signer, choice),
            Matter::Conflict(conflict) => conflict.decide(self, signer, choice),
        };
        outcome.map(Some)
    }
}
