//! A belief on a reviewer's page: its text, its evidence, and what stands against it.

use std::path::Path;

use ledger_format::{Body, Evidence, Freshness, Record, Sensitivity, Source, Status, Truth};

use super::{Page, Tone};
use crate::{
    BeliefState, Result,
    beliefs::{CitedFile, describe_source, evidence_of, wording},
    ledger::View,
    rules::{Belief, Claim, Dependency, gate},
    time,
};

/// Bounds on the excerpts of cited files. They help the reviewer, and are not what is signed.
const MAX_FILES_READ: usize = 10;
const MAX_CITED_LINES: usize = 12;
const MAX_CITED_CHARS: usize = 300;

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

pub(super) fn show_evidence(page: &mut Page, view: &View, root: &Path, belief: &Belief) {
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

/// Why it is in the inbox, in the words of whoever put it there.
pub(super) fn show_concerns(page: &mut Page, view: &View, belief: &Belief) {
    let reports = view.open_reports(belief.id).into_iter().map(|it| it.position);
    let quarantines = belief.quarantines.iter().map(|it| it.position);
    let opened = reports.chain(quarantines).filter_map(|position| view.record(position));
    let lowered = [Status::Truth(Truth::Contradicted), Status::Freshness(Freshness::Stale)];
    for record in opened.chain(lowered.into_iter().filter_map(|it| cause_of(view, belief, it))) {
        let text = |slot| record.text(slot).unwrap_or("(withheld)").to_owned();
        let (what, why) = match record.body() {
            Some(Body::Report(report)) => ("Reported", text(report.reason)),
            Some(Body::Quarantine(quarantine)) => ("Quarantined", text(quarantine.reason)),
            Some(Body::Adopt(adopt)) => ("Screened when written", adopt.signals.join(", ")),
            Some(Body::Transition(step)) if matches!(step.to, Status::Truth(_)) => {
                ("Contradicted", text(step.reason))
            }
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
            Dependency::Named { .. } => "a URL or label".to_owned(),
        };
        page.say(Tone::Warning, format!("! It rests on {source}, which is quarantined."));
    }
}

/// The transition that lowered a belief to `status`, if it still stands there.
pub(super) fn cause_of(view: &View, belief: &Belief, status: Status) -> Option<Record> {
    if belief.status(status.axis()) != status {
        return None;
    }
    let mut demotions = belief.demotions.iter().filter_map(|position| view.record(*position));
    demotions.rfind(|it| matches!(it.body(), Some(Body::Transition(step)) if step.to == status))
}
