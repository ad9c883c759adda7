//! The inbox for a front end that lists all of it, and opens one entry at a time.

use serde::Serialize;

use super::{Reviewer, inbox::OnDisk};
use crate::{
    Result,
    context::Reach,
    review::{Item, Subject, Waiting, similar_to},
    service::Open,
};

const MAX_TITLE_CHARS: usize = 200;

/// An entry of the inbox, with enough of its text to pick it by.
#[derive(Serialize)]
pub(crate) struct Listed {
    subject: Subject,
    reason: &'static str,
    /// The start of a belief's statement, which nobody has reviewed.
    title: Option<String>,
    author: Option<String>,
}

impl Reviewer {
    /// Unless `is_thorough`, it leaves out what only a look at every promoted belief would find:
    /// conflicts, and changes to cited files.
    pub(crate) fn listing(&self, is_thorough: bool) -> Result<Vec<Listed>> {
        let service = &self.service;
        let changes = if is_thorough { service.changes(None)? } else { Vec::new() };
        let on_disk = OnDisk { survey: Some(service.survey(&Reach::default())?), changes };
        service.with(|ledger| {
            ledger.read(|view| {
                let inbox = self.inbox_in(view, &on_disk)?;
                let waiting =
                    if is_thorough { inbox.waiting() } else { inbox.waiting_but_for_conflicts() };
                let listed = |Waiting { subject, reason }| {
                    let claim = subject
                        .beliefs()
                        .first()
                        .and_then(|id| view.claim(view.belief(*id)?.claim));
                    let statement = claim.as_ref().and_then(|claim| view.statement(claim));
                    let title = statement.map(|it| it.chars().take(MAX_TITLE_CHARS).collect());
                    Listed { subject, reason, title, author: claim.map(|it| it.author) }
                };
                Ok(waiting.into_iter().map(listed).collect())
            })
        })
    }

    /// As [`Reviewer::items`], with each pending note beside the beliefs that are most like it.
    pub(crate) fn compared_items(&self, mut subjects: Vec<Subject>) -> Result<Vec<Item>> {
        self.service.with_open(|Open { ledger, indexes, .. }| {
            ledger.read(|view| {
                for subject in &mut subjects {
                    if let Subject::Belief { belief_id, similar } = subject {
                        let note = view.belief(*belief_id).filter(|it| it.is_pending());
                        *similar = note
                            .map(|it| similar_to(view, indexes, &it, |_| true))
                            .unwrap_or_default();
                    }
                }
                Ok(())
            })
        })?;
        self.items(&subjects)
    }
}
