//! All that a source, belief, key or session led to, and its containment.

mod actions;
mod graph;
mod report;
mod sessions;
mod spread;
mod start;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

pub use actions::{ActionLink, TracedAction};
use graph::Graph;
use ledger_core::gate::sources::SourceName;
use ledger_format::{EventId, FileRef, MAX_GROUP_EVENTS, PublicKey, Security, Target};
use serde::Serialize;
use sessions::Reader;
use spread::{Phase, Spread};
use start::Start;

use super::{At, Judge, Lens, Standing};
use crate::{Error, Ledger, Result, Signer, ledger::View, plan_id, quarantine::source_name, time};

/// How to trace.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// Starts only from what was cited, signed or served from this moment on.
    pub since: Option<At>,
    /// Leaves what readers wrote afterwards out of [`Trace::to_quarantine`].
    pub derived_only: bool,
    /// Beliefs to leave out of it.
    pub except: Vec<String>,
}

/// All that something led to.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// What the target was taken for: `path`, `source`, `belief`, `key` or `session`.
    pub kind: &'static str,
    /// The target, as the ledger spells it.
    pub target: String,
    /// The versions of the file that were cited or served or are on disk; for a key, those it approved.
    pub files: Vec<FileRef>,
    /// The beliefs that rest on it, at any depth, oldest first.
    pub beliefs: Vec<Traced>,
    /// Who was served any of this.
    pub served_to: Vec<Exposure>,
    /// What they, and the sessions that fetched it, wrote afterwards, and what rests on that.
    pub written_afterwards: Vec<Traced>,
    /// What those sessions fetched and wrote, oldest first. The agent's own key attests it.
    pub actions: Vec<TracedAction>,
    /// Beliefs whose only tie is evidence against them, or an agent's evidence added after their
    /// promotion. They are never quarantined along with the rest.
    pub mentioning: Vec<Traced>,
    /// Claims that were reached but are not adopted, and so are served to nobody.
    pub unadopted_claims: Vec<EventId>,
    /// The beliefs and files that [`Ledger::contain`] would quarantine.
    pub to_quarantine: Vec<Target>,
    /// The traced URL, site or label, if it would quarantine that too.
    pub source_to_quarantine: Option<String>,
    /// Names those two, so that a later trace can be held to this one.
    pub plan_id: String,
}

/// A belief that a trace reached.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Traced {
    /// Where it stands now.
    #[serde(flatten)]
    pub standing: Standing,
    /// How it was reached.
    pub link: Link,
    /// The belief that it was reached from; none if from the target.
    pub via: Option<EventId>,
    /// The number of steps from the target.
    pub depth: u32,
    /// Whether it only may belong, since its session or that of the step before is not known.
    pub uncertain: bool,
}

/// How a trace reached a belief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Link {
    /// It is the belief that was traced.
    Target,
    /// The key or session claimed it.
    Wrote,
    /// The key adopted, raised or cleared it, or gave evidence on it.
    Vouched,
    /// Its evidence cites the step before.
    Cites,
    /// Its author had been served the step before.
    AfterServing,
    /// Its author had fetched the target.
    AfterFetching,
    /// Its evidence cites a file that a traced session wrote.
    CitesWrittenFile,
}

/// A reader that was served something traced.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Exposure {
    /// The reader's principal.
    pub principal: String,
    /// Its key.
    pub key: PublicKey,
    /// Its session, if it named one.
    pub session: Option<String>,
    /// The position of its first receipt for any of this.
    pub position: u64,
    /// The time of that receipt, in RFC 3339.
    pub time: String,
    /// The number of such receipts.
    pub receipts: u64,
}

impl Ledger {
    /// Traces a path (from the project's root; `PATH@DIGEST` for one version), a URL or label, a
    /// belief, a key or an agent session. This is the investigator's view: its text has not been
    /// through the gate.
    pub fn trace(&self, target: &str, options: &TraceOptions) -> Result<Trace> {
        let trace = self.inspect(None, |lens| Trace::of(self, lens, target, options))?;
        Ok(trace.compared_with_disk(self.root()))
    }

    /// Quarantines [`Trace::to_quarantine`] and [`Trace::source_to_quarantine`] in one group, so that
    /// all of it takes effect or none.
    pub fn contain(&mut self, signer: &Signer, trace: &Trace, reason: &str) -> Result<()> {
        let targets = trace.targets();
        let count = targets.len();
        if count > MAX_GROUP_EVENTS as usize {
            let message =
                format!("{count} quarantines are over one group's limit of {MAX_GROUP_EVENTS}");
            return Err(Error::input(
                "too-large",
                message,
                "contain it in parts, with --since or --derived-only",
            ));
        }
        self.quarantine_targets(signer, &targets, reason)
    }
}

impl Trace {
    pub(crate) fn of(
        ledger: &Ledger,
        lens: &Lens,
        typed: &str,
        options: &TraceOptions,
    ) -> Result<Self> {
        let (view, graph, judge) = (lens.view, Graph::of(ledger, lens), Judge::now(lens));
        let root = ledger.root();
        let start = Start::find(view, &graph, root, typed)?;
        let since = options.since.map_or(Ok(0), |since| since.first_position(view))?;
        let files = start.files(&graph, root, since);
        let spread = Spread::of(view, &graph, &start, &files, since);
        let traced = |phase| {
            let reached = spread.reached.iter().filter(|(_, reach)| reach.phase == phase);
            let beliefs = reached.filter_map(|(place, reach)| {
                let standing = judge.standing(&view.belief(graph.claims[*place].belief?)?)?;
                let via = reach.via.and_then(|via| graph.claims[via].belief);
                let uncertain = spread.is_claim_uncertain(*place, reach);
                Some(Traced { standing, link: reach.link, via, depth: reach.depth, uncertain })
            });
            beliefs.collect()
        };
        let claims = spread.reached.keys().map(|place| &graph.claims[*place]);
        let mut trace = Self {
            kind: start.kind(),
            target: start.name(),
            beliefs: traced(Phase::Derived),
            served_to: exposures(lens, &graph, &spread)?,
            written_afterwards: traced(Phase::WrittenAfterwards),
            actions: TracedAction::list(view, &graph, &spread),
            mentioning: traced(Phase::Mentioning),
            unadopted_claims: claims.filter(|it| it.belief.is_none()).map(|it| it.id).collect(),
            files: files.into_iter().collect(),
            to_quarantine: Vec::new(),
            source_to_quarantine: None,
            plan_id: String::new(),
        };
        trace.to_quarantine = trace.uncontained(view, options)?;
        let is_uncovered = view.format() >= 2 && trace.covering_sources(view).is_empty();
        trace.source_to_quarantine =
            trace.source().filter(|_| is_uncovered).map(|it| it.as_str().to_owned());
        trace.plan_id = plan_id::of(&serde_json::json!(trace.targets()).to_string());
        Ok(trace)
    }

    /// Says which of the written files are unchanged.
    pub(crate) fn compared_with_disk(mut self, root: &Path) -> Self {
        self.actions.iter_mut().for_each(|action| action.compare_with_disk(root));
        self
    }

    /// Refuses unless it would quarantine just what the preview with the id `typed` listed.
    pub(crate) fn require_plan(&self, typed: &str) -> Result<()> {
        if plan_id::matches(&self.plan_id, typed, "credence trace TARGET --quarantine")? {
            return Ok(());
        }
        Err(Error::refused(
            "plan-changed",
            format!(
                "what this would quarantine is no longer what plan {typed} listed, so nothing was written"
            ),
            "run it without --confirm and --plan, and read the new preview",
        ))
    }

    fn uncontained(&self, view: &View, options: &TraceOptions) -> Result<Vec<Target>> {
        let spared = options.except.iter().map(|typed| Ok(view.find_belief(typed)?.0.id));
        let spared = spared.collect::<Result<Vec<_>>>()?;
        let afterwards = self.written_afterwards.iter().filter(|_| !options.derived_only);
        let states = self.beliefs.iter().chain(afterwards).map(|it| it.standing.state);
        let beliefs = states
            .filter(|it| it.security != Security::Malicious && !spared.contains(&it.belief_id))
            .map(|it| Target::Belief(it.belief_id));
        // An agent's own quarantine does not taint what was promoted before it, so it is not enough.
        let is_open = |target: &Target| view.open_quarantines(target).iter().all(|it| it.by_agent);
        // Nothing loads a written file as trusted unless that version has been approved.
        let written = self.actions.iter().filter_map(TracedAction::written);
        let written = written
            .filter(|it| !options.derived_only && view.file(&it.path).is_approved(it.digest));
        let files: BTreeSet<_> = self.files.iter().cloned().chain(written).collect();
        Ok(files.into_iter().map(Target::File).chain(beliefs).filter(is_open).collect())
    }

    /// All that containing it would quarantine.
    pub(crate) fn targets(&self) -> Vec<Target> {
        let source = self.source_to_quarantine.clone().map(Target::Source);
        source.into_iter().chain(self.to_quarantine.iter().cloned()).collect()
    }

    fn source(&self) -> Option<SourceName> {
        (self.kind == "source").then(|| source_name(&self.target))
    }

    /// The quarantined sources under which the target lies.
    fn covering_sources(&self, view: &View) -> Vec<Target> {
        let (own, sources) = (self.source(), view.quarantined_sources().into_iter());
        sources
            .filter(|it| own.as_ref().is_some_and(|own| own.lies_under(it)))
            .map(Target::Source)
            .collect()
    }
}

fn exposures(lens: &Lens, graph: &Graph, spread: &Spread) -> Result<Vec<Exposure>> {
    let mut readers: BTreeMap<Reader, (u64, u64)> = BTreeMap::new();
    for receipt in spread.receipts.iter().map(|index| &graph.receipts[*index]) {
        readers.entry(receipt.reader()).or_insert((receipt.position, 0)).1 += 1;
    }
    let exposure = |((key, session), (position, receipts)): (Reader, _)| {
        let record = lens.view.known_record(position)?;
        Ok(Exposure {
            principal: lens.view.principal_of(&key),
            key,
            session: lens.ceiling(&record).and(session).map(str::to_owned),
            position,
            time: time::format(record.envelope().time),
            receipts,
        })
    };
    let mut exposures = readers.into_iter().map(exposure).collect::<Result<Vec<_>>>()?;
    exposures.sort_by_key(|exposure| exposure.position);
    Ok(exposures)
}
