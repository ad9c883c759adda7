//! All that a source, belief, key or session led to, and its containment.

mod graph;
mod spread;
mod start;

use std::{collections::BTreeMap, path::Path};

use graph::Graph;
use ledger_format::{EventId, FileRef, MAX_GROUP_EVENTS, PublicKey, Security, Target};
use serde::Serialize;
use spread::{Phase, Reader, Spread};
use start::Start;

use super::{At, Judge, Lens, Standing};
use crate::{Error, Ledger, Result, Signer, ledger::View, plan_id, time};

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
    /// What they wrote afterwards, and what rests on that.
    pub written_afterwards: Vec<Traced>,
    /// Beliefs whose only tie is evidence against them, or an agent's evidence added after their
    /// promotion. They are never quarantined along with the rest.
    pub mentioning: Vec<Traced>,
    /// Claims that were reached but are not adopted, and so are served to nobody.
    pub unadopted_claims: Vec<EventId>,
    /// What [`Ledger::contain`] would quarantine.
    pub to_quarantine: Vec<Target>,
    /// Names `to_quarantine`, so that a later trace can be held to this one.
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
        self.inspect(None, |lens| Trace::of(lens, self.root(), target, options))
    }

    /// Quarantines [`Trace::to_quarantine`] in one group, so that all of it takes effect or none.
    pub fn contain(&mut self, signer: &Signer, trace: &Trace, reason: &str) -> Result<()> {
        let count = trace.to_quarantine.len();
        if count > MAX_GROUP_EVENTS as usize {
            let message =
                format!("{count} quarantines are over one group's limit of {MAX_GROUP_EVENTS}");
            return Err(Error::input(
                "too-large",
                message,
                "contain it in parts, with --since or --derived-only",
            ));
        }
        self.quarantine_targets(signer, &trace.to_quarantine, reason)
    }
}

impl Trace {
    pub(crate) fn of(
        lens: &Lens,
        root: &Path,
        typed: &str,
        options: &TraceOptions,
    ) -> Result<Self> {
        let (view, graph, judge) = (lens.view, Graph::of(lens), Judge::now(lens));
        let start = Start::find(view, &graph, root, typed)?;
        let since = options.since.map_or(Ok(0), |since| since.first_position(view))?;
        let files = start.files(&graph, root, since);
        let spread = Spread::of(view, &graph, &start, &files, since);
        let traced = |phase| {
            let reached = spread.reached.iter().filter(|(_, reach)| reach.phase == phase);
            let beliefs = reached.filter_map(|(place, reach)| {
                let standing = judge.standing(&view.belief(graph.claims[*place].belief?)?)?;
                let via = reach.via.and_then(|via| graph.claims[via].belief);
                Some(Traced { standing, link: reach.link, via, depth: reach.depth })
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
            mentioning: traced(Phase::Mentioning),
            unadopted_claims: claims.filter(|it| it.belief.is_none()).map(|it| it.id).collect(),
            files: files.into_iter().collect(),
            to_quarantine: Vec::new(),
            plan_id: String::new(),
        };
        trace.to_quarantine = trace.uncontained(view, options)?;
        trace.plan_id = plan_id::of(&serde_json::json!(trace.to_quarantine).to_string());
        Ok(trace)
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
        Ok(self.files.iter().cloned().map(Target::File).chain(beliefs).filter(is_open).collect())
    }
}

fn exposures(lens: &Lens, graph: &Graph, spread: &Spread) -> Result<Vec<Exposure>> {
    let mut readers: BTreeMap<Reader, (u64, u64)> = BTreeMap::new();
    for receipt in spread.receipts.iter().map(|index| &graph.receipts[*index]) {
        readers
            .entry((receipt.signer, receipt.session.as_deref()))
            .or_insert((receipt.position, 0))
            .1 += 1;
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
