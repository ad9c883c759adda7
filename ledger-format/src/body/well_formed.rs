//! What a body must satisfy by itself, whatever the state of the ledger.

use super::*;
use crate::{Level, Role, Slot, Truth};

/// The longest name of a principal, scope, session, group, signal, rule or context policy.
pub const MAX_NAME_BYTES: usize = 128;
/// The longest URL, site or label that can be quarantined.
pub const MAX_SOURCE_BYTES: usize = 2_048;
const MAX_PATH_BYTES: usize = 4_096;

/// Whether `text` can be a name: 1 to 128 bytes with no control character.
pub fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.chars().any(char::is_control)
}

/// Whether `text` can name a source: 1 to 2,048 bytes with no control character.
pub fn is_source(text: &str) -> bool {
    (1..=MAX_SOURCE_BYTES).contains(&text.len()) && !text.chars().any(char::is_control)
}

/// Whether `text` is a path below a root, with `/` between its parts and one spelling.
pub fn is_path(text: &str) -> bool {
    text.len() <= MAX_PATH_BYTES
        && !text.contains('\0')
        && text.split('/').all(|part| !["", ".", ".."].contains(&part))
}

impl Body {
    /// Whether it could stand in an envelope with `pieces` pieces of content.
    pub fn is_well_formed(&self, pieces: usize) -> bool {
        self.slots().iter().all(|slot| (slot.slot as usize) < pieces) && self.has_valid_fields()
    }

    fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Revoke(Revoke { reason, .. })
            | Self::Transition(Transition { reason, .. })
            | Self::Report(Report { reason, .. })
            | Self::Dismiss(Dismiss { reason, .. })
            | Self::Quarantine(Quarantine { reason, .. })
            | Self::Clear(Clear { reason, .. })
            | Self::Erase(Erase { reason, .. })
            | Self::Acknowledge(Acknowledge { reason, .. }) => vec![*reason],
            Self::Retire(Retire { reason, .. }) | Self::Withdraw(Withdraw { reason, .. }) => {
                Vec::from_iter(*reason)
            }
            Self::Claim(claim) => {
                let predicate =
                    claim.predicate.iter().flat_map(|it| [it.subject, it.relation, it.object]);
                predicate.chain([claim.statement]).collect()
            }
            Self::Evidence(evidence) => evidence_slots(evidence),
            Self::Activity(activity) => vec![activity.actions],
            Self::Task(task) => {
                let coverage = task.coverage.iter().flat_map(|it| [it.source, it.method, it.scope]);
                coverage
                    .chain(task.gaps.iter().copied())
                    .chain(task.report)
                    .chain([task.task_id])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn has_valid_fields(&self) -> bool {
        match self {
            Self::Genesis(genesis) => {
                is_name(&genesis.principal) && genesis.format >= 1 && genesis.rules >= 1
            }
            Self::Enrol(enrol) => {
                is_name(&enrol.principal) && !enrol.roles.is_empty() && ascends(&enrol.roles)
            }
            Self::Policy(policy) => are_terms(&policy.terms),
            Self::Claim(claim) => {
                is_scope(&claim.scope)
                    && claim.confidence <= FULL_CONFIDENCE
                    && claim.session.as_deref().is_none_or(is_name)
            }
            Self::Evidence(evidence) => is_evidence(evidence),
            Self::Adopt(adopt) => ascends(&adopt.evidence) && are_signals(&adopt.signals),
            Self::Transition(transition) => {
                transition.from.axis() == transition.to.axis()
                    && ascends(&transition.evidence)
                    && transition.successor.is_none_or(|successor| {
                        successor != transition.belief
                            && transition.to == Status::Truth(Truth::Superseded)
                    })
            }
            Self::Quarantine(quarantine) => is_target(&quarantine.target),
            Self::Clear(clear) => {
                is_target(&clear.target)
                    && ascends(&clear.lifts)
                    && are_signals(&clear.signals)
                    && (clear.signals.is_empty() || matches!(clear.target, Target::File(_)))
            }
            Self::Approve(approve) => {
                !approve.entries.is_empty()
                    && approve.entries.is_sorted_by(|left, right| left.file.path < right.file.path)
                    && approve
                        .entries
                        .iter()
                        .all(|entry| is_path(&entry.file.path) && are_signals(&entry.signals))
            }
            Self::Retire(retire) => is_path(&retire.file.path),
            Self::Withdraw(withdraw) => is_path(&withdraw.path),
            Self::Labels(labels) => {
                labels.entries.iter().all(|it| is_path(&it.path) && are_signals(&it.signals))
            }
            Self::Refusal(refusal) => {
                is_name(&refusal.rule) && refusal.target.as_ref().is_none_or(is_target)
            }
            Self::Merge(merge) => merge.base >= 1 && !merge.leaves.is_empty(),
            Self::Receipt(receipt) => {
                receipt.session.as_deref().is_none_or(is_name)
                    && receipt.files.iter().all(|file| is_path(&file.path))
            }
            Self::Activity(activity) => activity.session.as_deref().is_none_or(is_name),
            Self::Cover(cover) => !cover.leaves.is_empty(),
            _ => true,
        }
    }
}

fn evidence_slots(evidence: &Evidence) -> Vec<Slot> {
    let source = match evidence.source {
        Source::Url(slot) | Source::Label(slot) => Some(slot),
        Source::File(_) | Source::Belief(_) => None,
    };
    let located = match evidence.locator {
        Some(Locator::SymbolRange { symbol, kind, signature_hint }) => {
            [Some(symbol), kind, signature_hint]
        }
        Some(Locator::ToolCall { tool, rerun_hint, .. }) => [Some(tool), rerun_hint, None],
        Some(Locator::JsonPath { path: slot } | Locator::StackSignature { signature: slot }) => {
            [Some(slot), None, None]
        }
        Some(Locator::LineRange { .. } | Locator::ByteRange { .. }) | None => [None; 3],
    };
    located.into_iter().chain([source, evidence.quote]).flatten().collect()
}

fn is_evidence(evidence: &Evidence) -> bool {
    let range_holds = match evidence.locator {
        Some(Locator::LineRange { start, end }) => (1..=end).contains(&start),
        Some(Locator::ByteRange { start, end }) => start <= end,
        _ => true,
    };
    range_holds
        && evidence.group.as_deref().is_none_or(is_name)
        && !matches!(&evidence.source, Source::File(path) if !is_path(path))
}

fn are_terms(terms: &Terms) -> bool {
    terms.quorum >= 1
        && terms.context_policies.iter().all(|policy| is_name(&policy.name))
        && terms.context_policies.is_sorted_by(|left, right| left.name < right.name)
        && terms.probes.iter().all(|probe| !probe.command.is_empty())
        && terms.auto_promotion.iter().all(|grant| {
            matches!(grant.role, Role::Observer | Role::Reflection)
                && is_scope(&grant.scope)
                && grant.min_net_support >= 1
        })
}

fn is_scope(scope: &Scope) -> bool {
    if scope.level == Level::Global { scope.id.is_empty() } else { is_name(&scope.id) }
}

fn is_target(target: &Target) -> bool {
    match target {
        Target::Belief(_) => true,
        Target::File(file) => is_path(&file.path),
        Target::Source(name) => is_source(name),
    }
}

fn are_signals(signals: &[String]) -> bool {
    ascends(signals) && signals.iter().all(|signal| is_name(signal))
}

/// Sets are written in strictly rising order, so that equal sets are equal bytes.
pub(super) fn ascends<T: Ord>(items: &[T]) -> bool {
    items.is_sorted_by(|left, right| left < right)
}
