//! An event in one line.

use ledger_format::{Body, EventId, Evidence, Record, Slot, Source, Transition};

use super::Lens;
use crate::{activity::actions_in, beliefs::describe_source, ledger::View, rules::Proposal};

const NAMED_PATHS: usize = 3;

pub(super) fn of(lens: &Lens, record: &Record) -> String {
    let (view, id, ceiling) = (lens.view, record.envelope().id, lens.ceiling(record));
    let missing = || lens.placeholder(id);
    let text = |slot: &Slot| {
        ceiling.and_then(|ceiling| record.text_up_to(*slot, ceiling)).unwrap_or_else(missing)
    };
    let Some(body) = record.body() else { return "(malformed)".to_owned() };
    if ceiling.is_none() && holds_free_names(lens, record) {
        return missing().to_owned();
    }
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
            "quorum {}{}, context policies {}",
            it.terms.quorum,
            settings(record),
            listed(it.terms.context_policies.iter().map(|it| &it.name), usize::MAX)
        ),
        Body::Claim(it) => format!("{}: {}", id.short(), text(&it.statement)),
        Body::Evidence(it) => {
            let source = source(lens, record, it);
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
                "{}belief {} from {} to {}{by}: {}",
                waiting_vote(view, id, it).unwrap_or_default(),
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
            format!(
                "{} events signed after position {}",
                it.leaves.len(),
                it.base.saturating_sub(1)
            )
        }
        Body::Receipt(it) => {
            let session = it.session.as_ref().filter(|_| ceiling.is_some());
            let session = session.map(|name| format!(" to session {name}")).unwrap_or_default();
            format!("served {} beliefs and {} files{session}", it.beliefs.len(), it.files.len())
        }
        Body::Activity(it) => {
            let session = it.session.as_ref().filter(|_| ceiling.is_some());
            let session = session.map(|name| format!("session {name}: ")).unwrap_or_default();
            let actions = actions_in(text(&it.actions)).map(|actions| {
                listed(
                    actions.iter().map(|it| format!("{} {}", it.kind.verb(), it.name)),
                    NAMED_PATHS,
                )
            });
            session + actions.as_deref().unwrap_or_else(|| missing())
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

/// What comes before a move that has not happened, since it is short of `belief_quorum`.
fn waiting_vote(view: &View, event: EventId, transition: &Transition) -> Option<String> {
    let proposal = Proposal::Promote { belief: transition.belief, to: transition.to };
    let place =
        view.votes(&proposal).iter().position(|it| Some(it.position) == view.position_of(event))?;
    Some(format!("vote {} of {} to move ", place + 1, view.votes_needed(&proposal)))
}

/// The source of a piece of evidence, as it would be typed.
pub(super) fn source(lens: &Lens, record: &Record, evidence: &Evidence) -> String {
    let is_shown = |ceiling: &_| match evidence.source {
        Source::Url(slot) | Source::Label(slot) => record.text_up_to(slot, *ceiling).is_some(),
        _ => true,
    };
    match (lens.ceiling(record).filter(is_shown), &evidence.source) {
        (Some(ceiling), _) => describe_source(record, evidence, ceiling),
        (None, Source::Belief(id)) => format!("belief/{id}"),
        (None, _) => lens.placeholder(record.envelope().id).to_owned(),
    }
}

/// Whether its summary would quote names that any signer is free to choose, and so to write in.
fn holds_free_names(lens: &Lens, record: &Record) -> bool {
    let view = lens.view;
    match record.body() {
        Some(Body::Labels(_) | Body::Refusal(_)) => true,
        Some(Body::Adopt(adopt)) => !adopt.signals.is_empty(),
        _ => view.position_of(record.envelope().id).is_none_or(|at| view.outcome(at).is_some()),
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

/// The settings of a policy that decide whose word counts, where they are not the defaults.
fn settings(record: &Record) -> String {
    let extras = record.extras();
    let named = [
        extras.belief_quorum.map(|quorum| format!(", belief_quorum {quorum}")),
        extras.require_touch.filter(|is_set| *is_set).map(|_| ", require_touch".to_owned()),
        extras.may_lower.as_ref().map(|it| format!(", may_lower [{}]", listed(it, usize::MAX))),
    ];
    named.into_iter().flatten().collect()
}
