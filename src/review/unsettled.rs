//! The beliefs that may wait for a reviewer, found without reading the others.

use std::collections::BTreeSet;

use ledger_format::{Body, EventId, Freshness, Retrieval, Source, Target, Truth};

use crate::{
    ledger::{Topic, View},
    rules::{
        Belief, FileHistory, Mandate, OpenQuarantine, OpenReport,
        classes::{self, Class, Counted},
    },
};

/// Between them, the two hold every belief that the ledger alone puts in the inbox.
pub(super) struct Unsettled {
    /// Classes in which every belief waits.
    certain: Vec<Counted>,
    /// Beliefs in no such class that have to be looked at.
    pub possible: BTreeSet<EventId>,
}

impl Unsettled {
    pub fn of(view: &View) -> Self {
        let (certain, others): (Vec<_>, Vec<_>) =
            view.classes_here().partition(|it| must_wait(&it.class));
        // Nothing leads from a URL or a label to the beliefs that cite it.
        let is_source_held = view
            .quarantined_sources()
            .into_iter()
            .any(|name| view.open_quarantines(&Target::Source(name)).iter().any(is_programs));
        let doubtful =
            others.iter().map(|it| &it.class).filter(|it| is_source_held || may_wait(it));
        let mut possible = BTreeSet::from_iter(classes::members(view, doubtful));
        let reported = view.rows().map(|report: OpenReport| report.belief);
        let is_uncounted = |id: &EventId| {
            view.belief(*id).is_some_and(|belief| !must_wait(&Class::of(view, &belief)))
        };
        possible.extend(reported.chain(tainted_by_programs(view)).filter(is_uncounted));
        Self { certain, possible }
    }

    /// How many wait for certain.
    pub fn certain(&self) -> usize {
        self.certain.iter().map(|it| it.beliefs as usize).sum()
    }

    /// Those that wait for certain, and those that may.
    pub fn all(mut self, view: &View) -> BTreeSet<EventId> {
        self.possible.extend(classes::members(view, self.certain.iter().map(|it| &it.class)));
        self.possible
    }
}

/// Pending or stale.
fn must_wait(class: &Class) -> bool {
    let is_stale = class.freshness == Freshness::Stale
        && matches!(class.truth, Truth::Unverified | Truth::Supported)
        && !class.is_quarantined;
    is_in_play(class) && (is_stale || class.is_pending && class.freshness != Freshness::Expired)
}

/// Quarantined, contradicted or overruled. Whether these wait depends on who did it.
fn may_wait(class: &Class) -> bool {
    class.is_overruled
        || is_in_play(class) && (class.is_quarantined || class.truth == Truth::Contradicted)
}

fn is_in_play(class: &Class) -> bool {
    !class.is_erased && !matches!(class.retrieval, Retrieval::Hidden | Retrieval::Blocked)
}

/// The beliefs whose evidence leads, at any depth, to a belief or file that a program has quarantined.
fn tainted_by_programs(view: &View) -> BTreeSet<EventId> {
    let all = view.rows().map(|it: Counted| it.class);
    let held = Vec::from_iter(all.filter(|class| class.has_programs_quarantine));
    let mut unread = Vec::from_iter(classes::members(view, &held).map(Source::Belief));
    let files = view
        .rows::<FileHistory>()
        .filter(|it| it.quarantines.iter().any(|(_, it)| is_programs(it)));
    unread.extend(files.map(|file| Source::File(file.path)));
    let mut reached = BTreeSet::new();
    while let Some(source) = unread.pop() {
        let new = citing(view, &source).into_iter().filter(|belief| reached.insert(belief.id));
        unread.extend(new.map(|belief| Source::Belief(belief.id)));
    }
    reached
}

fn citing(view: &View, source: &Source) -> Vec<Belief> {
    let topic = match source {
        Source::Belief(id) => Topic::Id(*id),
        Source::File(path) => Topic::Path(path),
        _ => return Vec::new(),
    };
    let beliefs = view.effective(topic).filter_map(|(_, record)| match record.body()? {
        Body::Evidence(it) if it.source == *source => view.belief(view.claim(it.claim)?.belief?),
        _ => None,
    });
    beliefs.collect()
}

fn is_programs(quarantine: &OpenQuarantine) -> bool {
    quarantine.mandate != Mandate::Person
}
