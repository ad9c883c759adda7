//! A belief in the inbox: pending, reported, quarantined by a program, or stale.

use std::path::Path;

use ledger_format::{
    Body, Dismiss, EventId, Evidence, Freshness, Retrieval, Role, Security, Sensitivity, Source,
    Status, Target, Truth,
};

use super::{Choice, Page, Subject, Tone, Waiting, conflict, inbox::clear};
use crate::{
    BeliefState, Ledger, Result, Signer,
    beliefs::{CitedFile, Moves, describe_source, evidence_of, reason_sensitivity, wording},
    ledger::{Group, Topic, View},
    rules::{Belief, Claim, Dependency, gate},
    time,
};

/// The most urgent first.
const REASONS: [&str; 4] = ["reported", "quarantined", "pending", "stale"];

/// Bounds on the excerpts of cited files. They help the reviewer, and are not what is signed.
const MAX_FILES_READ: usize = 10;
const MAX_CITED_LINES: usize = 12;
const MAX_CITED_CHARS: usize = 300;

pub(super) struct BeliefItem {
    belief: Belief,
    claim: Claim,
}

pub(super) fn waiting(view: &View) -> Vec<Waiting> {
    let entry = |belief: Belief| {
        let reason = reason(view, &belief)?;
        Some(Waiting { subject: Subject::Belief { belief_id: belief.id }, reason })
    };
    let mut waiting: Vec<_> = view.rows().filter_map(entry).collect();
    waiting.sort_by_key(|entry| REASONS.iter().position(|reason| *reason == entry.reason));
    waiting
}

fn reason(view: &View, belief: &Belief) -> Option<&'static str> {
    let is_in_play = matches!(belief.truth, Truth::Unverified | Truth::Supported)
        && !matches!(belief.retrieval, Retrieval::Hidden | Retrieval::Blocked)
        && !view.is_erased(belief.claim);
    let is_by_reviewer =
        |position| view.record(position).is_some_and(|it| it.envelope().role == Role::Reviewer);
    let applies = [
        !view.open_reports(belief.id).is_empty(),
        is_in_play
            && belief.security == Security::Quarantined
            && !belief.quarantines.iter().any(|open| is_by_reviewer(open.position)),
        is_in_play && belief.is_pending() && belief.freshness != Freshness::Expired,
        is_in_play && !belief.is_quarantined() && belief.freshness == Freshness::Stale,
    ];
    REASONS.into_iter().zip(applies).find_map(|(reason, applies)| applies.then_some(reason))
}

impl BeliefItem {
    pub fn read(view: &View, root: &Path, id: EventId) -> Result<Option<(Page, Self)>> {
        let belief = view.known_belief(id)?;
        let Some(reason) = reason(view, &belief) else { return Ok(None) };
        let claim = view.claim_of(&belief)?;
        let mut page = Page::new(&format!("{reason} belief {}", id.short()));
        let is_shown = show_belief(&mut page, view, &belief, &claim);
        show_evidence(&mut page, view, root, &belief);
        show_rivals(&mut page, view, &belief, &claim);
        show_concerns(&mut page, view, &belief);
        let item = Self { belief, claim };
        let way_up = match (item.belief.security, item.raises().is_empty()) {
            (Security::Quarantined, _) if is_shown => Some((Choice::Clear, "clear")),
            (_, true) => Some((Choice::Approve, "keep it, close the reports")),
            (_, false) if !is_shown => None,
            (_, false) if item.belief.is_pending() => Some((Choice::Approve, "approve")),
            (_, false) => Some((Choice::Approve, "it still holds")),
        };
        page.choices.extend(way_up);
        page.choices.extend([(Choice::Reject, "reject"), (Choice::Quarantine, "quarantine")]);
        Ok(Some((page, item)))
    }

    pub fn decide(self, ledger: &mut Ledger, signer: &Signer, choice: Choice) -> Result<String> {
        let (target, id) = (Target::Belief(self.belief.id), self.belief.id.to_string());
        let (steps, reason, outcome) = match choice {
            Choice::Clear => return clear(ledger, signer, target, Vec::new()),
            Choice::Approve => (self.raises(), "approved in review", "Approved."),
            Choice::Reject => {
                ledger.retract(signer, &id, "rejected in review")?;
                (Vec::new(), "rejected in review", "Rejected: it is hidden.")
            }
            _ => {
                ledger.quarantine_targets(signer, &[target], "quarantined in review")?;
                (Vec::new(), "quarantined in review", "Quarantined.")
            }
        };
        let Self { belief, claim } = &self;
        let mut group = Group::default();
        ledger.read(|view| {
            Moves { view, belief, claim, reason, successor: None }
                .draft(&mut group, signer, &steps);
            let reports: Vec<_> = view.open_reports(belief.id).iter().map(|it| it.id).collect();
            if !reports.is_empty() {
                let sensitivity = reason_sensitivity(claim);
                let belief = belief.id;
                group.push(|texts| Dismiss {
                    belief,
                    reports,
                    reason: texts.add(reason, sensitivity),
                });
            }
            Ok(())
        })?;
        ledger.write(signer, group).map(|()| outcome.to_owned())
    }

    /// What approving it raises.
    fn raises(&self) -> Vec<Status> {
        let mut steps = Vec::new();
        if self.belief.is_pending() {
            steps.extend([Status::Truth(Truth::Supported), Status::Retrieval(Retrieval::Normal)]);
        }
        let is_live = self.belief.is_pending() || conflict::is_standing(&self.belief);
        if is_live && self.belief.freshness != Freshness::Fresh {
            steps.push(Status::Freshness(Freshness::Fresh));
        }
        steps
    }
}

/// False if its text is not in this copy, and then nobody should vouch for it here.
pub(super) fn show_belief(page: &mut Page, view: &View, belief: &Belief, claim: &Claim) -> bool {
    let wording = wording(view, claim, Sensitivity::Secret);
    match &wording {
        Some((statement, predicate)) => {
            page.quote(statement);
            predicate.iter().for_each(|parts| page.quote(&format!("({})", parts.join(" / "))));
        }
        None => page.say(Tone::Warning, "! Its text is erased, or withheld from this copy."),
    }
    let Claim { author, scope, sensitivity, .. } = claim;
    let (axes, percent) = (BeliefState::of(belief).axes(), claim.confidence / 100);
    let expiry =
        claim.expires.map(|it| format!(", until {}", time::format(it))).unwrap_or_default();
    let vouched = belief.vouched_by.as_ref().map(|it| format!(", vouched by {it}"));
    page.say(Tone::Faint, format!("  by {author}{}; {axes}", vouched.unwrap_or_default()));
    page.say(Tone::Faint, format!("  {scope}, {sensitivity}, {percent}% confident{expiry}"));
    wording.is_some()
}

fn show_evidence(page: &mut Page, view: &View, root: &Path, belief: &Belief) {
    let evidence = evidence_of(view, belief.claim);
    let heading =
        if evidence.is_empty() { "No evidence." } else { "Evidence, as its signer grades it:" };
    page.say(Tone::Plain, heading);
    for (place, (record, evidence)) in evidence.into_iter().enumerate() {
        let signer = view.principal_of(&record.envelope().signer);
        let source = describe_source(&record, &evidence, Sensitivity::Secret);
        let (relation, quality) = (evidence.relation, evidence.quality);
        page.say(Tone::Plain, format!("  {relation}, {quality}, by {signer}: {source}"));
        let quote = evidence.quote.and_then(|slot| record.text(slot));
        if let Some(quote) = quote {
            page.say(Tone::Faint, "  It quotes:");
            page.quote(quote);
        }
        if let Source::File(path) = &evidence.source
            && place < MAX_FILES_READ
        {
            show_cited_file(page, CitedFile::read(root, path), &evidence, quote);
        }
    }
}

/// What the file says, which is more to go on than its signer's word.
fn show_cited_file(
    page: &mut Page,
    file: Result<Option<CitedFile>>,
    evidence: &Evidence,
    quote: Option<&str>,
) {
    match file {
        Ok(Some(file)) if file.still_holds(evidence, quote) => {
            let Some(lines) = file.cited_lines(evidence) else { return };
            let shown = lines.len().min(MAX_CITED_LINES);
            page.say(
                Tone::Faint,
                format!("  The file reads ({shown} of {} cited lines):", lines.len()),
            );
            for line in &lines[..shown] {
                let (start, _) = line.split_at(
                    line.char_indices().nth(MAX_CITED_CHARS).map_or(line.len(), |it| it.0),
                );
                page.quote(&format!("{start}{}", if start.len() < line.len() { "…" } else { "" }));
            }
        }
        Ok(Some(_)) => page.say(Tone::Warning, "! That has changed since it was cited."),
        Ok(None) => page.say(Tone::Warning, "! That file is gone."),
        Err(error) => page.say(Tone::Warning, format!("! {error}")),
    }
}

fn show_rivals(page: &mut Page, view: &View, belief: &Belief, claim: &Claim) {
    for (rival, claim) in conflict::rivals_of(view, belief, claim) {
        page.say(Tone::Warning, format!("! It conflicts with belief {}:", rival.id.short()));
        show_belief(page, view, &rival, &claim);
    }
}

/// Why it is in the inbox, in the words of whoever put it there.
fn show_concerns(page: &mut Page, view: &View, belief: &Belief) {
    let reports = view.open_reports(belief.id).into_iter().map(|it| it.position);
    let quarantines = belief.quarantines.iter().map(|it| it.position);
    let staled = view.effective(Topic::Id(belief.id)).filter(|(_, record)| {
        let is_staling = |to| to == Status::Freshness(Freshness::Stale);
        belief.freshness == Freshness::Stale
            && matches!(record.body(), Some(Body::Transition(step)) if is_staling(step.to))
    });
    let positions = reports.chain(quarantines).chain(staled.last().map(|(position, _)| position));
    for record in positions.filter_map(|position| view.record(position)) {
        let text = |slot| record.text(slot).unwrap_or("(withheld)").to_owned();
        let (what, why) = match record.body() {
            Some(Body::Report(report)) => ("Reported", text(report.reason)),
            Some(Body::Quarantine(quarantine)) => ("Quarantined", text(quarantine.reason)),
            Some(Body::Adopt(adopt)) => ("Screened when written", adopt.signals.join(", ")),
            Some(Body::Transition(step)) => ("Marked stale", text(step.reason)),
            _ => continue,
        };
        let signer = view.principal_of(&record.envelope().signer);
        page.say(Tone::Warning, format!("! {what} by {signer}:"));
        page.quote(&why);
    }
    if let Some(source) = gate::taint(view, belief) {
        let source = match source {
            Dependency::Belief(id) => format!("belief {}", id.short()),
            Dependency::File { path, .. } => format!("`{path}`"),
        };
        page.say(Tone::Warning, format!("! It rests on {source}, which is quarantined."));
    }
}
