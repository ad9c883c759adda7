//! What reviewers have signed about files, from verified events, without verifying on every call.

use std::sync::{Arc, Mutex, PoisonError};

use ledger_format::{Body, Hash};

use crate::{Ledger, Pins, Result, context::Reviews, ledger::View};

#[derive(Default)]
pub(super) struct Approvals(Mutex<Option<Verified>>);

struct Verified {
    /// The position and leaf of the last event behind `reviews`.
    last: (u64, Hash),
    reviews: Arc<Reviews>,
}

impl Approvals {
    /// Verifies the log again if it has gained anything that could bear on a file. That look is at
    /// the projections, where tampering could hide a new event but never forge an approval.
    pub fn current(&self, ledger: &Ledger) -> Result<Arc<Reviews>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (last, reusable) = ledger.read(|view| {
            let position = view.head.size.saturating_sub(1);
            let reusable = kept.take().filter(|it| is_undisturbed(view, it.last));
            Ok(((position, view.known_record(position)?.leaf()), reusable))
        })?;
        let reviews = match reusable {
            Some(verified) => verified.reviews,
            None => Arc::new(ledger.verified_reviews(&Pins::default())?),
        };
        *kept = Some(Verified { last, reviews: Arc::clone(&reviews) });
        Ok(reviews)
    }
}

fn is_undisturbed(view: &View, (position, leaf): (u64, Hash)) -> bool {
    let is_about_beliefs = |body: &Body| {
        use Body::{Adopt, Claim, Evidence, Receipt, Refusal, Report, Task, Transition};
        matches!(
            body,
            Claim(_)
                | Evidence(_)
                | Adopt(_)
                | Transition(_)
                | Report(_)
                | Receipt(_)
                | Refusal(_)
                | Task(_)
        )
    };
    view.record(position).is_some_and(|record| record.leaf() == leaf)
        && view.records(position + 1..view.head.size).all(|(position, record)| {
            record.body().is_some_and(is_about_beliefs) && view.outcome(position).is_none()
        })
}
