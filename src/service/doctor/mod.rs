//! Checks a project's set-up, and says how to mend what is wrong.

mod context;
mod hooks;
mod keys;
mod model;
mod store;
mod user_files;
mod versions;

use std::path::Path;

use serde::Serialize;

use super::Service;
use crate::{
    Error, Result,
    context::{Report, Reviews, ScanOptions, Status, scan},
};

/// The result of every check.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Health {
    /// The worst of the checks.
    pub status: Status,
    /// In a fixed order.
    pub checks: Vec<Check>,
    /// The scan behind the check `context`.
    pub context: Report,
}

/// One thing that was looked at.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// A stable name, such as `store` or `hooks`.
    pub id: &'static str,
    /// How it went.
    pub status: Status,
    /// What was found.
    pub message: String,
    /// What to do, unless it passed.
    pub fix: Option<String>,
}

impl Service {
    /// Checks the context files, the store, the keys and the hooks. Context that would fail a strict
    /// scan is only a warning, unless `is_strict`. `reviewer_key` is the file of the user's own key.
    pub fn doctor(
        &self,
        options: &ScanOptions,
        is_strict: bool,
        reviewer_key: Option<&Path>,
    ) -> Result<Health> {
        let (reviews, ledger_checks) = self.check_ledger(reviewer_key);
        let (report, _) = scan::run(self.root(), &reviews, options)?;
        let mut checks = vec![context::check(&report, is_strict)];
        checks.extend(ledger_checks);
        checks.extend([hooks::check(self.root()), user_files::check(self)]);
        checks.push(model::check(self));
        let status = checks.iter().map(|check| check.status).max().unwrap_or(Status::Pass);
        Ok(Health { status, checks, context: report })
    }

    /// A log that fails its audit approves nothing.
    fn check_ledger(&self, reviewer_key: Option<&Path>) -> (Reviews, Vec<Check>) {
        let key = keys::check_own(reviewer_key);
        let checked = self.with(|ledger| {
            let audit = store::audit(ledger, self.pins())?;
            let checks = vec![
                store::check(ledger)?,
                key,
                keys::check_touch(ledger, &audit)?,
                keys::check_owners(ledger)?,
                versions::check(ledger)?,
            ];
            Ok((ledger.reviews()?, checks))
        });
        checked.unwrap_or_else(|error| {
            let check = match self.needs_no_ledger() {
                Ok(true) => Check::of("ledger", Status::Warn, &error),
                _ => Check::of("store", Status::Fail, &error),
            };
            (Reviews::default(), vec![check])
        })
    }
}

impl Check {
    fn pass(id: &'static str, message: impl Into<String>) -> Self {
        Self { id, status: Status::Pass, message: message.into(), fix: None }
    }

    fn warn(id: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { id, status: Status::Warn, message: message.into(), fix: Some(fix.into()) }
    }

    fn of(id: &'static str, status: Status, error: &Error) -> Self {
        Self { status, ..Self::warn(id, error.message(), error.hint()) }
    }
}
