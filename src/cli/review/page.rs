//! An item of the inbox, or a belief's description, as lines that are safe for a terminal.

use crate::{
    DescribedEvidence, Description, Likeness, ServedWhen,
    activity::Reading,
    context::PlanEntry,
    service::{
        Base, BeliefItem, Choice, CitedText, Compared, ConcernKind, Excerpt, FileContent, Item,
        LineChange, Matter, VoteItem, Words,
    },
    text::{printable, printable_lines},
};

const MAX_SOURCES_READ: usize = 8;

#[derive(Debug, Default)]
pub(in crate::cli) struct Page {
    /// Says what the item is. It is repeated at the prompt, since a long page scrolls.
    pub title: String,
    pub lines: Vec<(Tone, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Tone {
    Plain,
    Faint,
    Warning,
    Added,
    Removed,
}

impl Page {
    pub fn of(item: &Item) -> Self {
        let title = format!("{} {}", item.reason, item.subject);
        let mut page = Self { title: printable(&title), lines: Vec::new() };
        match &item.matter {
            Matter::File(file) => {
                let is_moved =
                    file.renamed_from.is_some() && file.approved_digest == file.entry.digest;
                if let Some(old) = &file.renamed_from {
                    let change = if is_moved { "with the same bytes" } else { "and has changed" };
                    page.say(Tone::Plain, format!("It was approved as {old}, {change}."));
                }
                page.add_file(
                    &file.entry,
                    if is_moved { &FileContent::NotRead } else { &file.content },
                    item,
                );
            }
            Matter::Vote(vote) => page.add_vote(vote, item),
            Matter::Belief(belief) => page.add_belief(belief),
            Matter::Conflict(conflict) => {
                let about = format!("{} {}", conflict.subject, conflict.relation);
                page.title = printable(&format!("conflict on {about:?}"));
                for (number, side) in (1..).zip(&conflict.sides) {
                    page.say(
                        Tone::Plain,
                        format!("{number}. Belief {}", side.state.belief_id.short()),
                    );
                    page.add_claim(side);
                }
            }
        }
        page
    }

    /// Items that can be approved together, each whole and under its number.
    pub fn of_batch(items: &[Item]) -> Self {
        let title = format!("{} that raise no question", crate::text::count(items.len(), "item"));
        let mut batch = Self { title, lines: Vec::new() };
        for (number, Self { title, lines }) in (1..).zip(items.iter().map(Self::of)) {
            batch.say(Tone::Plain, format!("{number}. {title}"));
            batch.lines.extend(lines);
        }
        batch
    }

    /// Adds the claim, with all of its text and names.
    pub fn add_claim(&mut self, belief: &Description) {
        belief.statement.iter().for_each(|statement| self.quote(statement));
        belief.predicate.iter().for_each(|parts| self.quote(&format!("({})", parts.join(" / "))));
        belief.other_text.iter().for_each(|text| self.quote(text));
        if belief.statement.is_none() {
            self.say(Tone::Warning, "! Its text is erased, or withheld from this copy.");
        }
        let Description { author, scope, sensitivity, .. } = belief;
        let part = |before: &str, text: &Option<String>| {
            text.as_ref().map(|text| format!("{before}{text}")).unwrap_or_default()
        };
        let (session, vouched) =
            (part(" in session ", &belief.session), part(", vouched by ", &belief.vouched_by));
        let (percent, expiry) =
            ((belief.confidence * 100.0).round(), part(", until ", &belief.expires));
        let (axes, repo) = (belief.state.axes(), part(" in repository ", &belief.repo));
        let terms = format!("{scope}{repo}, {sensitivity}, {percent}% confident{expiry}");
        self.say(Tone::Faint, format!("  by {author}{session}{vouched}; {axes}; {terms}"));
    }

    /// Adds the evidence, and what keeps the belief from being promoted as it is.
    pub fn add_evidence(&mut self, belief: &Description, excerpts: &[Excerpt]) {
        let is_empty = belief.evidence.is_empty();
        self.say(
            Tone::Plain,
            if is_empty { "No evidence." } else { "Evidence, as its signer grades it:" },
        );
        for evidence in &belief.evidence {
            self.add_piece(evidence);
            let excerpt = excerpts.iter().find(|it| it.evidence_id == evidence.evidence_id);
            excerpt.into_iter().for_each(|excerpt| self.add_cited(&excerpt.text));
        }
        if belief.missing_pieces > 0 {
            let missing = crate::text::count(belief.missing_pieces, "piece");
            self.say(
                Tone::Warning,
                format!("! This copy lacks {missing} of its text, so it cannot be approved here."),
            );
        }
        if !belief.signals.is_empty() {
            self.say(
                Tone::Warning,
                format!("! It carries poisoning signals: {}.", belief.signals.join(", ")),
            );
        }
    }

    fn add_piece(&mut self, evidence: &DescribedEvidence) {
        let DescribedEvidence { relation, quality, signed_by, source, .. } = evidence;
        let aside = match evidence.served {
            ServedWhen::Always | ServedWhen::Promoted => "",
            ServedWhen::PromotedAsShown => " (added later)",
            ServedWhen::Never => " (added later, and never served)",
        };
        self.say(Tone::Plain, format!("  {relation}, {quality}, by {signed_by}{aside}: {source}"));
        if let Some(quote) = &evidence.quote {
            self.say(Tone::Faint, "  It quotes:");
            self.quote(quote);
        }
        if !evidence.other_text.is_empty() {
            self.say(Tone::Faint, "  It also carries:");
            evidence.other_text.iter().for_each(|text| self.quote(text));
        }
        if !evidence.signals.is_empty() {
            self.say(
                Tone::Warning,
                format!("! That carries poisoning signals: {}.", evidence.signals.join(", ")),
            );
        }
    }

    fn add_cited(&mut self, text: &CitedText) {
        match text {
            CitedText::Holds { cited_lines: 0, .. } => {}
            CitedText::Holds { lines, cited_lines } => {
                let shown = lines.len();
                self.say(
                    Tone::Faint,
                    format!("  The file reads ({shown} of {cited_lines} cited lines):"),
                );
                lines.iter().for_each(|line| self.quote(line));
            }
            CitedText::Changed => self.say(Tone::Warning, "! That has changed since it was cited."),
            CitedText::Gone => self.say(Tone::Warning, "! That file is gone."),
            CitedText::Unreadable { cause } => self.say(Tone::Warning, format!("! {cause}")),
        }
    }

    fn add_belief(&mut self, item: &BeliefItem) {
        self.add_claim(&item.description);
        self.add_evidence(&item.description, &item.excerpts);
        self.add_reading(&item.reading);
        for repeat in &item.repeats {
            self.say(
                Tone::Faint,
                format!(
                    "  Said again as {}, which shares its fate:",
                    repeat.state.belief_id.short()
                ),
            );
            repeat.statement.iter().for_each(|statement| self.quote(statement));
        }
        (1..)
            .zip(&item.compared)
            .for_each(|(number, other)| self.add_compared(number, other, item));
        for change in &item.changes {
            self.say(Tone::Warning, format!("! {}", change.reason));
            change.diff.iter().for_each(|diff| self.quote(diff.trim_end()));
        }
        for rival in &item.rivals {
            self.say(
                Tone::Warning,
                format!("! It conflicts with belief {}:", rival.state.belief_id.short()),
            );
            self.add_claim(rival);
        }
        for concern in &item.concerns {
            let what = match concern.kind {
                ConcernKind::Reported => "Reported",
                ConcernKind::Quarantined => "Quarantined",
                ConcernKind::Screened => "Screened when written",
                ConcernKind::Contradicted => "Contradicted",
                ConcernKind::Stale => "Marked stale",
                ConcernKind::Lowered => "Lowered",
            };
            self.say(Tone::Warning, format!("! {what} by {}:", concern.by));
            self.quote(&concern.reason);
        }
        self.add_votes(&item.votes);
        if let Some(source) = &item.tainted_by {
            self.say(Tone::Warning, format!("! It rests on {source}, which is quarantined."));
        }
    }

    fn add_compared(&mut self, number: u8, other: &Compared, item: &BeliefItem) {
        let (id, kind) = (
            other.description.state.belief_id,
            if other.approved { "approved belief" } else { "note" },
        );
        let (tone, relation) = match other.likeness {
            _ if item.description.replaces == Some(id) => (Tone::Warning, "Approving it replaces"),
            Likeness::Repeat => (Tone::Warning, "It repeats"),
            Likeness::Variant => (Tone::Warning, "It differs from"),
            Likeness::Related => (Tone::Faint, "It is related to"),
        };
        self.say(tone, format!("  ({number}) {relation} {kind} {}:", id.short()));
        other.description.statement.iter().for_each(|statement| self.quote(statement));
        if other.description.scope != item.description.scope {
            self.say(
                Tone::Warning,
                format!("! That one has another scope: {}.", other.description.scope),
            );
        }
        if other.likeness == Likeness::Variant {
            let marked = other.words.iter().map(|words| match words {
                Words::Both(text) => text.clone(),
                Words::Other(text) => format!("[-{text}-]"),
                Words::Note(text) => format!("{{+{text}+}}"),
            });
            self.quote(&marked.collect::<String>());
        }
    }

    fn add_reading(&mut self, reading: &Reading) {
        if reading.is_empty() {
            return;
        }
        let whose = if reading.is_uncertain { "Its session may have" } else { "Its session had" };
        self.say(Tone::Warning, format!("! {whose} taken in content from outside:"));
        reading.actions.iter().take(MAX_SOURCES_READ).for_each(|action| self.quote(&action.name));
        if reading.is_incomplete || reading.actions.len() > MAX_SOURCES_READ {
            self.say(Tone::Faint, "  There was more, which is not shown here.");
        }
    }

    /// Findings come after the content, so that they are on the screen with the prompt.
    fn add_file(&mut self, entry: &PlanEntry, content: &FileContent, item: &Item) {
        self.add_content(content, entry.bytes);
        entry.digest.iter().for_each(|digest| self.say(Tone::Faint, format!("sha256 {digest}")));
        entry
            .loading
            .iter()
            .for_each(|way| self.say(Tone::Plain, format!("You also sign how it loads: {way}")));
        self.add_votes(&entry.votes);
        for finding in entry.findings.iter().filter(|finding| !finding.is_routine()) {
            let place = finding.line.map(|line| format!("line {line}: ")).unwrap_or_default();
            self.say(Tone::Warning, format!("! {place}{}", finding.message));
        }
        let can_be_settled_here = item.offers(Choice::Approve) || item.offers(Choice::Clear);
        if let Some(finding) = entry.findings.first().filter(|_| !can_be_settled_here) {
            self.say(Tone::Plain, format!("Next: {}", finding.fix));
        }
    }

    fn add_votes(&mut self, votes: &[String]) {
        if !votes.is_empty() {
            self.say(Tone::Plain, format!("Signed so far by {}.", votes.join(", ")));
        }
    }

    fn add_vote(&mut self, vote: &VoteItem, item: &Item) {
        let place = vote.repo.as_deref().unwrap_or("every repository");
        match &vote.entry {
            Some(entry) => self.add_file(entry, &vote.content, item),
            None => {
                if matches!(vote.content, FileContent::Text { .. }) {
                    self.add_content(&vote.content, 0);
                }
                self.say(Tone::Faint, format!("sha256 {}", vote.file.digest));
                self.add_votes(&vote.votes);
                self.say(Tone::Plain, "Next: check out the branch that has this version, and run `credence review` there.");
            }
        }
        self.say(Tone::Plain, format!("It takes {} votes, and will hold in {place}.", vote.needed));
    }

    fn add_content(&mut self, content: &FileContent, bytes: u64) {
        let (base, hunks) = match content {
            FileContent::Text { base, hunks } => (base, hunks),
            FileContent::NotRead => return,
            FileContent::NotText => {
                return self.say(
                    Tone::Warning,
                    format!("Its {bytes} bytes are not text, and are NOT shown."),
                );
            }
        };
        match (base, hunks.is_empty()) {
            (Base::Approved, true) => {
                self.say(Tone::Warning, "Only its encoding differs from the approved version.")
            }
            (Base::Approved, false) => self.say(Tone::Faint, "Against the approved version:"),
            (Base::Unavailable, _) => {
                self.say(
                    Tone::Faint,
                    "The approved version is not on this machine, so here is all of it:",
                );
            }
            (Base::Nothing, true) => self.say(Tone::Faint, "It is empty."),
            (Base::Nothing, false) => {}
        }
        for (index, hunk) in hunks.iter().enumerate() {
            if index > 0 {
                self.say(Tone::Faint, "  ...");
            }
            for line in hunk {
                let (tone, sign) = match line.change {
                    LineChange::Kept => (Tone::Plain, '|'),
                    LineChange::Added => (Tone::Added, '+'),
                    LineChange::Removed => (Tone::Removed, '-'),
                };
                let number = line.number.map(|it| it.to_string()).unwrap_or_default();
                self.say(tone, format!("{number:>5} {sign} {}", line.text));
            }
        }
    }

    /// Adds one line. A line break in it is spelled out.
    fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.lines.push((tone, printable_lines(text.as_ref()).replace('\n', "\\n")));
    }

    /// Adds text under review, behind a margin so that it cannot pass for our own words.
    fn quote(&mut self, text: &str) {
        text.split('\n').for_each(|line| self.say(Tone::Plain, format!("  | {line}")));
    }
}
