//! What reviewers have signed about files, from verified events, without verifying on every call.

use std::{
    ops::Deref,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use ledger_format::{Body, Hash};

use super::Service;
use crate::{
    Ledger, Result,
    context::{Reviews, tiers::Library},
    ledger::{Repository, View},
    remote,
};

/// Approvals that rest on checked signatures, and on no projection. Only this file makes one.
#[derive(Clone)]
pub(crate) struct Approvals(Arc<Reviews>);

#[derive(Default)]
pub(super) struct Cache(Mutex<Option<Cached>>);

struct Cached {
    /// The position and leaf of the last event behind `approvals`.
    last: (u64, Hash),
    approvals: Approvals,
}

impl Service {
    /// Gives `read` the context files, judged by approvals that rest on checked signatures. Only the
    /// events that those approvals need are checked, unless they do not bear the projections out, or
    /// the pins ask about the whole log.
    pub(super) fn with_library<T>(&self, read: impl FnOnce(&Library) -> Result<T>) -> Result<T> {
        let pins = self.pins();
        if self.0.options.export.is_none() && pins.checkpoint.is_none() && pins.up_to.is_none() {
            let projected = self.reviews()?;
            let library = Library::open(self.root(), &projected)?;
            let versions = library.approved_versions();
            let signed = self.with(|ledger| {
                let repository = ledger.read(|view| Ok(view.repository.clone()))?;
                ledger
                    .replay_versions(&versions)?
                    .map(|it| Reviews::of(&it, &repository))
                    .transpose()
            })?;
            if signed.is_some_and(|signed| projected.are_borne_out(&signed, &versions)) {
                return read(&library);
            }
            tracing::debug!("the approvals were not borne out, so the whole log is audited");
        }
        read(&Library::open(self.root(), &*self.approvals()?)?)
    }

    /// Fails where `verify` would.
    pub(crate) fn approvals(&self) -> Result<Approvals> {
        if let Some(export) = &self.0.options.export {
            return self.approvals_in(export);
        }
        let mut cached = self.0.approvals.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_closed = cached.is_none() && !self.0.lease.is_open();
        let project = Some(self.project()).filter(|it| is_closed && !remote::may_be_behind(it));
        if let Some(project) = project {
            let own = || Repository::of(Some(&project.existing_store()?.1));
            let repository = self.0.options.repository()?.map_or_else(own, Ok)?;
            let read = |state: &_| Reviews::of(state, &repository);
            if let Some(reviews) = Ledger::read_closed(project, self.pins(), read) {
                return Ok(Approvals(reviews?.into()));
            }
        }
        self.with(|ledger| {
            // This look is at the projections, where tampering could hide a new event but never forge an approval.
            let (last, reusable) = ledger.read(|view| {
                let position = view.head.size.saturating_sub(1);
                let reusable = cached.take().filter(|it| is_undisturbed(view, it.last));
                Ok(((position, view.known_record(position)?.leaf()), reusable))
            })?;
            let approvals = match reusable {
                Some(cached) => cached.approvals,
                None => Approvals(ledger.verified_reviews(self.pins())?.into()),
            };
            *cached = Some(Cached { last, approvals: approvals.clone() });
            Ok(approvals)
        })
    }

    /// As [`Service::approvals`], but a project with no ledger approves nothing, unless one is pinned.
    pub(crate) fn approvals_if_any(&self) -> Result<Approvals> {
        match self.needs_no_ledger()? {
            true => Ok(Approvals(Arc::default())),
            false => self.approvals(),
        }
    }

    /// Whether the project has no ledger on this machine, and nothing says that it must.
    pub(super) fn needs_no_ledger(&self) -> Result<bool> {
        if self.0.options.export.is_some() || !self.project().lacks_ledger() {
            return Ok(false);
        }
        match self.project().existing_store() {
            Err(absent) if self.pins().ledger_id.is_some() || self.pins().checkpoint.is_some() => {
                Err(crate::Error::refused(
                    "ledger-id",
                    format!("a ledger is pinned, but {absent}"),
                    "pass its export with --from FILE, or run `credence clone URL`",
                ))
            }
            stored => Ok(stored.is_err()),
        }
    }

    fn approvals_in(&self, export: &Path) -> Result<Approvals> {
        let mut pins = self.pins().clone();
        match (&pins.checkpoint, pins.ledger_id) {
            (Some(_), _) => {}
            (None, Some(_)) => self.tell(
                "without --checkpoint, a revocation may have been cut off the end of this export",
            ),
            (None, None) => {
                self.tell("without --ledger-id and --checkpoint, whoever can edit this checkout can supply any ledger");
                pins.ledger_id = self.project().ledger_id()?;
            }
        }
        let mut ledger = Ledger::from_export(export, self.root(), &pins)?;
        ledger.act_for(self.0.options.repository()?);
        Ok(Approvals(ledger.reviews()?.into()))
    }
}

impl Deref for Approvals {
    type Target = Reviews;

    fn deref(&self) -> &Reviews {
        &self.0
    }
}

/// Whether the log has gained nothing since this event that could bear on a file.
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
