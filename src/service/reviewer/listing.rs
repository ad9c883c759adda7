//! The inbox for a front end that lists all of it, and opens one entry at a time.

use serde::Serialize;

use super::Reviewer;
use crate::{
    Result,
    review::{Item, Subject, Waiting, similar_to},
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
    /// Unless `is_thorough`, it leaves out conflicts and changes to cited files, which take longer to find.
    pub(crate) fn listing(&self, is_thorough: bool) -> Result<Vec<Listed>> {
        let (waiting, mut listed) =
            (self.service.waiting(Some(&self.key), is_thorough)?, Vec::new());
        self.service.read_in_steps(waiting, |view, _, Waiting { subject, reason, .. }| {
            let claim =
                subject.beliefs().first().and_then(|id| view.claim(view.belief(*id)?.claim));
            let statement = claim.as_ref().and_then(|claim| view.statement(claim));
            let title = statement.map(|it| it.chars().take(MAX_TITLE_CHARS).collect());
            listed.push(Listed { subject, reason, title, author: claim.map(|it| it.author) });
            Ok(())
        })?;
        Ok(listed)
    }

    /// As [`Reviewer::items`], with each pending note beside the beliefs that are most like it.
    pub(crate) fn compared_items(&self, mut subjects: Vec<Subject>) -> Result<Vec<Item>> {
        self.service.read_in_steps(&mut subjects, |view, indexes, subject| {
            if let Subject::Belief { belief_id, similar } = subject {
                let note = view.belief(*belief_id).filter(|it| it.is_pending());
                *similar =
                    note.map(|it| similar_to(view, indexes, &it, |_| true)).unwrap_or_default();
            }
            Ok(())
        })?;
        self.items(&subjects)
    }
}
