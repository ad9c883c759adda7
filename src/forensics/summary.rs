//! An event in one line.

use ledger_format::{Body, Record, Sensitivity, Slot};

use crate::{beliefs::describe_source, ledger::View};

const NAMED_PATHS: usize = 3;

/// Text above `ceiling` is left out; with no ceiling, all text is.
pub(super) fn of(view: &View, record: &Record, ceiling: Option<Sensitivity>) -> String {
    let id = record.envelope().id;
    let missing = || if view.is_erased(id) { "(erased)" } else { "(withheld)" };
    let text = |slot: &Slot| {
        ceiling.and_then(|ceiling| record.text_up_to(*slot, ceiling)).unwrap_or_else(missing)
    };
    let Some(body) = record.body() else { return "(malformed)".to_owned() };
    match body {
        Body::Genesis(it) => format!("{} founds the ledger, format {}", it.principal, it.format),
        Body::Upgrade(it) => format!("to format {} and rules {}", it.format, it.rules),
        Body::Enrol(it) => {
            format!("{} as {}, key {}", it.principal, listed(&it.roles, usize::MAX), it.key)
        }
        Body::Revoke(it) => {
            let since = it
                .since
                .map(|since| format!(", withdrawing from position {since}"))
                .unwrap_or_default();
            format!("the key of {}{since}: {}", view.principal_of(&it.key), text(&it.reason))
        }
        Body::Policy(it) => format!(
            "quorum {}, context policies {}",
            it.terms.quorum,
            listed(it.terms.context_policies.iter().map(|it| &it.name), usize::MAX)
        ),
        Body::Claim(it) => format!("{}: {}", id.short(), text(&it.statement)),
        Body::Evidence(it) => {
            let source = ceiling.map_or_else(
                || missing().to_owned(),
                |ceiling| describe_source(record, it, ceiling),
            );
            format!("{} {} claim {}: {source}", it.quality, it.relation, it.claim.short())
        }
        Body::Adopt(it) => {
            let signals = if it.signals.is_empty() {
                String::new()
            } else {
                format!(", quarantined for {}", it.signals.join(", "))
            };
            format!(
                "claim {} as belief {}: {}, {}{signals}",
                it.claim.short(),
                id.short(),
                it.truth,
                it.retrieval
            )
        }
        Body::Transition(it) => {
            let by = it
                .successor
                .map(|successor| format!(" by {}", successor.short()))
                .unwrap_or_default();
            format!(
                "belief {} from {} to {}{by}: {}",
                it.belief.short(),
                it.from,
                it.to,
                text(&it.reason)
            )
        }
        Body::Report(it) => format!("belief {}: {}", it.belief.short(), text(&it.reason)),
        Body::Dismiss(it) => {
            format!("reports on belief {}: {}", it.belief.short(), text(&it.reason))
        }
        Body::Quarantine(it) => format!("{}: {}", it.target, text(&it.reason)),
        Body::Clear(it) => format!("{}: {}", it.target, text(&it.reason)),
        Body::Approve(it) => listed(it.entries.iter().map(|entry| &entry.file.path), NAMED_PATHS),
        Body::Retire(it) => it.file.path.clone(),
        Body::Withdraw(it) => format!(
            "{}, {}",
            it.path,
            it.digest.map_or("every version".to_owned(), |digest| format!("version {digest:.12}"))
        ),
        Body::Labels(it) => {
            let seen = it.entries.iter().map(|it| {
                format!("{} {}", it.path, it.label.map_or("gone", |label| label.as_str()))
            });
            listed(seen, NAMED_PATHS)
        }
        Body::Refusal(it) => {
            let target =
                it.target.as_ref().map(|target| format!(" of {target}")).unwrap_or_default();
            format!("{}{target} refused by {}", it.attempted, it.rule)
        }
        Body::Erase(it) => format!("the text of {} events: {}", it.events.len(), text(&it.reason)),
        Body::Acknowledge(it) => format!("violation {}: {}", it.event.short(), text(&it.reason)),
        Body::Merge(it) => {
            format!("{} events signed after position {}", it.leaves.len(), it.base - 1)
        }
        Body::Receipt(it) => {
            format!("served {} beliefs and {} files", it.beliefs.len(), it.files.len())
        }
        Body::Task(it) => format!(
            "{}: {} claims, {} gaps, {}",
            text(&it.task_id),
            it.claims.len(),
            it.gaps.len(),
            it.verdict
        ),
        _ => String::new(),
    }
}

fn listed(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let named =
        items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
