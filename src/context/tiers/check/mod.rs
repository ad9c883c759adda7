//! The size guard: finds what does not belong in the first two tiers, and what is worth moving down.

mod contents;
mod problem;

use std::{ops::Range, path::PathBuf};

use serde::Serialize;

use self::{
    contents::Bodies,
    problem::{Fault, Problem},
};
use super::{
    Library, Request, block,
    catalogue::Catalogue,
    demote,
    identity::{is_quickref, is_root_instructions},
    outline::{self, Outline},
    quickref,
};
use crate::{
    ErrorKind, Label,
    context::{FileVerdict, Kind, Review, finding::argument, inventory::File},
    text::tokens,
};

/// Less would not pay for the call that loads it again.
const WORTH_MOVING_TOKENS: usize = 100;

#[derive(Debug, Default, Serialize)]
pub(crate) struct SizeReport {
    /// Whether there is no violation.
    pub ok: bool,
    /// For the provider that loads most.
    pub startup_tokens: u64,
    /// Each bridge, and each quickref.
    pub sizes: Vec<Size>,
    pub violations: Vec<Problem>,
    /// Matters of judgement in text that people wrote.
    pub warnings: Vec<Problem>,
    /// Largest saving first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Size {
    pub path: String,
    pub tier: u8,
    pub tokens: u64,
    /// Pages have none: their entries are bounded instead.
    pub budget_tokens: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Suggestion {
    pub path: String,
    /// `None` for the whole file.
    pub section: Option<String>,
    pub tokens_saved: usize,
    pub command: String,
}

/// One run of the guard.
struct Guard<'a> {
    library: &'a Library<'a>,
    catalogue: &'a Catalogue<'a>,
    bodies: Bodies<'a>,
    report: SizeReport,
}

impl Library<'_> {
    pub fn check(&self) -> SizeReport {
        let catalogue = self.catalogue();
        let report =
            SizeReport { startup_tokens: self.startup_tokens(None), ..SizeReport::default() };
        let mut guard =
            Guard { library: self, catalogue: &catalogue, bodies: Bodies::of(&catalogue), report };
        guard.check_project();
        for (file, verdict) in self.survey.files() {
            guard.check_file(file, verdict);
        }
        let mut report = guard.report;
        report.suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.tokens_saved));
        SizeReport { ok: report.violations.is_empty(), ..report }
    }
}

impl Guard<'_> {
    fn check_project(&mut self) {
        let (count, budget) =
            (self.report.startup_tokens, self.library.reviews.terms.budget_tokens);
        if count > budget {
            let message =
                format!("a session starts with {count} tokens, and `budget_tokens` is {budget}");
            self.report.violations.push(Problem::new(Fault::OverBudget, None, message));
        }
        for asset in &self.catalogue.assets {
            let clash = asset.require_unique(|_| true).err();
            self.report.violations.extend(clash.map(|error| Problem::of(&error, asset.main.file)));
        }
    }

    fn check_file(&mut self, file: &File, verdict: &FileVerdict) {
        let is_loaded = self.library.is_always_loaded(file);
        let is_generated = is_quickref(file) || block::is_host(file);
        // Frameworks ship quickrefs of their own, as skills.
        let is_written_quickref =
            file.kind == Kind::Skill && file.path.ends_with("quickref/SKILL.md");
        let Some(text) =
            (is_loaded || is_generated || is_written_quickref).then(|| file.text()).flatten()
        else {
            return;
        };
        // Agents run this too, and even a heading can carry an instruction.
        let may_quote = verdict.review == Review::Approved && verdict.label != Label::Quarantined;
        let terms = &self.library.reviews.terms;
        let (bridge_budget, quickref_budget) = (terms.bridge_tokens, terms.quickref_tokens);
        let mut block = None;
        let mut faults = Vec::new();
        if is_quickref(file) || is_written_quickref {
            faults = contents::of_tier_two(file, &text, &self.bodies);
        }
        if is_quickref(file) {
            let budget = (file.path == quickref::index_path()).then_some(quickref_budget);
            self.weigh(file, 2, &text, budget);
        } else if is_generated || is_root_instructions(file) {
            match block::locate(&file.path, &text) {
                Ok(found) => block = found,
                Err(damage) => return self.report.violations.push(Problem::of(&damage, file)),
            }
            block
                .iter()
                .for_each(|block| self.weigh(file, 1, &text[block.clone()], Some(bridge_budget)));
            faults = contents::of_tier_one(file, &text, block.as_ref(), &self.bodies);
        }
        let generated =
            if is_quickref(file) { 0..text.len() } else { block.clone().unwrap_or_default() };
        faults.extend(self.check_ids(&text, &generated, may_quote));
        for (fault, offset, message) in faults {
            let is_violation =
                fault.is_certain() || generated.contains(&offset) && fault != Fault::WithheldId;
            let list =
                if is_violation { &mut self.report.violations } else { &mut self.report.warnings };
            list.push(Problem::new(fault, Some(file), message).at(outline::line_at(&text, offset)));
        }
        if is_generated && file.provenance.as_ref().is_some_and(|it| it.drift.is_some()) {
            let message = "it differs from what the approved assets give now".to_owned();
            self.report.violations.push(Problem::new(Fault::Stale, Some(file), message));
        }
        if is_loaded && demote::require_movable(file, verdict).is_ok() {
            self.report.suggestions.extend(suggestions(file, &text, block.as_ref(), may_quote));
        }
    }

    fn weigh(&mut self, file: &File, tier: u8, text: &str, budget_tokens: Option<u64>) {
        let count = tokens::count(&text.replace("\r\n", "\n")) as u64;
        if let Some(budget) = budget_tokens.filter(|budget| count > *budget) {
            let message =
                format!("Tier {tier} has {count} tokens here, and the signed budget is {budget}");
            self.report.violations.push(Problem::new(Fault::OverBudget, Some(file), message));
        }
        self.report.sizes.push(Size {
            path: file.path.clone(),
            tier,
            tokens: count,
            budget_tokens,
        });
    }

    fn check_ids(
        &self,
        text: &str,
        generated: &Range<usize>,
        may_quote: bool,
    ) -> Vec<contents::Spot> {
        let faults = contents::ids(text, generated).into_iter().filter_map(|(offset, id)| {
            // A route must be exact: a start that is unique today may not be tomorrow.
            let found = self.catalogue.with_id(id).or_else(|| {
                self.library.resolve(self.catalogue, id).ok().filter(|_| !id.contains(':'))
            });
            let id = if may_quote { format!("`{id}`") } else { "the id on this line".to_owned() };
            match found.map(|(asset, _)| asset.require_served()) {
                None => Some((Fault::DanglingId, offset, format!("{id} leads to no asset"))),
                Some(Err(refusal)) if refusal.kind() == ErrorKind::Refused => Some((
                    Fault::WithheldId,
                    offset,
                    format!("{id} would be refused as {}", refusal.code()),
                )),
                Some(_) => None,
            }
        });
        faults.collect()
    }
}

/// A rule or an import goes whole. The root's instructions go by section, since some must stay.
fn suggestions(
    file: &File,
    text: &str,
    block: Option<&Range<usize>>,
    may_quote: bool,
) -> Vec<Suggestion> {
    let outline = Outline::of(text).around(block);
    let chapters = outline.chapters().into_iter().filter(|_| is_root_instructions(file));
    let sections = chapters.map(|section| section.anchor.clone()).collect();
    let request = Request { path: PathBuf::new(), sections, name: None, when: None };
    let moves = demote::plan(file, text, block, &request).unwrap_or_default();
    let worthwhile =
        moves.into_iter().filter(|planned| planned.tokens_saved >= WORTH_MOVING_TOKENS);
    let suggestions = worthwhile.map(|planned| {
        let number = |anchor| outline.sections.iter().position(|it| it.anchor == anchor);
        let section = match may_quote {
            true => planned.section,
            false => planned.section.and_then(number).map(|index| format!("@{}", index + 1)),
        };
        let option = section.as_ref().map(|it| format!(" --section {it}")).unwrap_or_default();
        Suggestion {
            path: file.path.clone(),
            section,
            tokens_saved: planned.tokens_saved,
            command: format!("credence context demote {}{option}", argument(&file.path)),
        }
    });
    suggestions.collect()
}
