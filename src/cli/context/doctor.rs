//! `credence doctor`

use std::{collections::BTreeSet, path::Path};

use serde::Serialize;

use super::{Outcome, Session, parse_budget, render, scan::is_absent};
use crate::{
    Error, ErrorKind, Ledger, Result, Role, Signer,
    cli::output::count,
    context::{Report, Reviews, ScanOptions, Status, scan},
    hooks,
    rules::Key,
    text::{printable, tokens},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Exit 1 if a strict scan would
    #[arg(long)]
    strict_context: bool,
    /// Hold start-up context to this budget instead of the signed one
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    context_budget_tokens: Option<u64>,
    /// Check only the context that these providers load
    #[arg(long = "provider", value_name = "P", value_delimiter = ',')]
    providers: Vec<String>,
}

#[derive(Serialize)]
struct Health {
    status: Status,
    checks: Vec<Check>,
    context: Report,
}

#[derive(Serialize)]
struct Check {
    id: &'static str,
    status: Status,
    message: String,
    fix: Option<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let root = session.root()?;
    let (reviews, ledger_checks) = match session.ledger() {
        Ok(ledger) => check_ledger(&ledger, session)?,
        Err(error) if is_absent(&error) && session.ledger_id.is_none() => {
            (Reviews::default(), vec![Check::of("ledger", Status::Warn, &error)])
        }
        Err(error) => (Reviews::default(), vec![Check::of("store", Status::Fail, &error)]),
    };
    let options = ScanOptions {
        providers: arguments.providers,
        budget_tokens: arguments.context_budget_tokens,
        ..ScanOptions::default()
    };
    let (context, _) = scan::run(&root, &reviews, &options)?;
    let mut checks = vec![check_context(&context, arguments.strict_context)];
    checks.extend(ledger_checks);
    checks.push(check_hooks(&root));
    let status = checks.iter().map(|check| check.status).max().unwrap_or(Status::Pass);
    session.print(&Health { status, checks, context }, describe)?;
    Ok(Outcome::passed(status != Status::Fail))
}

fn check_context(report: &Report, strict: bool) -> Check {
    let status = if strict { report.status } else { report.status.min(Status::Warn) };
    let first = report.violations.iter().chain(&report.warnings).next();
    let fix = first
        .map(|finding| format!("`credence scan` lists them all; for the first, {}", finding.fix));
    let (cost, budget) = (report.totals.cost.startup_tokens, report.totals.budget_tokens);
    Check {
        id: "context",
        status,
        message: format!("{}; {cost} of {budget} tokens at start-up", render::summary(report)),
        fix,
    }
}

/// A log that fails its audit approves nothing.
fn check_ledger(ledger: &Ledger, session: &Session) -> Result<(Reviews, Vec<Check>)> {
    let audited = ledger
        .require_undamaged()
        .and_then(|()| Ok(ledger.verify(&session.pins(None, None)?)?.require_ok()?));
    if let Err(error) = audited {
        return Ok((Reviews::default(), vec![Check::of("store", Status::Fail, &error)]));
    }
    let store = match ledger.notices() {
        [] => Check::pass(
            "store",
            format!("{} verified, and the projections agree", count(ledger.size(), "event")),
        ),
        notices if ledger.unpulled()? > 0 => {
            Check::warn("store", notices.join("; "), "mend what `credence sync` reports")
        }
        notices => {
            Check::warn("store", notices.join("; "), "if this happens again, check the disk")
        }
    };
    let key = session.reviewer_key_path().map_or_else(
        |_| Check::pass("key", "you have no reviewer key here"),
        |path| check_key(&path),
    );
    Ok((ledger.reviews()?, vec![store, key, check_owners(ledger)?]))
}

fn check_key(path: &Path) -> Check {
    if path.extension().is_some_and(|extension| extension == "pub") {
        return Check::pass("key", "your key is in ssh-agent");
    }
    // Being asked for the passphrase is all the answer that is needed.
    match Signer::open_with(path, || Err(Error::refused("protected", "", ""))) {
        Ok(_) => Check::warn(
            "key",
            "your key has no passphrase, so any program that runs as you can approve with it",
            format!("run `ssh-keygen -p -f {}`", path.display()),
        ),
        Err(error) if error.kind() == ErrorKind::Refused => {
            Check::pass("key", "your key has a passphrase")
        }
        Err(error) => Check::of("key", Status::Warn, &error),
    }
}

fn check_owners(ledger: &Ledger) -> Result<Check> {
    let owners: BTreeSet<_> = ledger.read(|view| {
        Ok(view
            .rows::<Key>()
            .filter(|key| key.can_act_as(Role::Owner))
            .map(|key| key.principal)
            .collect())
    })?;
    Ok(match owners.first().filter(|_| owners.len() == 1) {
        Some(owner) => Check::warn(
            "owners",
            format!(
                "{owner} is the only owner, and without that key nobody could enrol, revoke or set policy"
            ),
            "run `credence key add PUB --name NAME --role owner`",
        ),
        None => Check::pass("owners", count(owners.len(), "owner")),
    })
}

fn check_hooks(root: &Path) -> Check {
    let installed = hooks::installed(root);
    let names: Vec<_> = installed.iter().map(|setup| render::word(setup.client)).collect();
    match installed.iter().position(|setup| !setup.hooks).map(|index| &names[index]) {
        Some(client) => Check::warn(
            "hooks",
            format!("{client} lacks some of Credence's hooks"),
            format!("run `credence setup {client}`"),
        ),
        None if installed.is_empty() => Check::warn(
            "hooks",
            "no client has Credence's hooks, so nothing checks the context when a session starts",
            "run `credence setup CLIENT`, for claude, codex, cursor or gemini",
        ),
        None => Check::pass("hooks", format!("installed for {}", names.join(", "))),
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

fn describe(health: &Health) -> String {
    let lines = |check: &Check| {
        let fix = check.fix.as_ref().map(|fix| format!("{:15}fix: {}\n", "", printable(fix)));
        format!(
            "{:6}{:9}{}\n{}",
            render::word(check.status),
            check.id,
            printable(&check.message),
            fix.unwrap_or_default()
        )
    };
    health.checks.iter().map(lines).collect()
}
