//! What the page is given. `model.js` has the same types; rows are tuples to keep the file small.

use std::collections::{BTreeMap, HashMap};

use ledger_format::{
    Body, EventId, Freshness, Hash, Kind, Label, Record, Relation, Retrieval, Security,
    Sensitivity, Truth,
};
use serde::Serialize;

use crate::{
    Audit, Effect, Ledger, Result,
    forensics::{History, Judge, Lens, show::positions_about, summary, why::grounds},
    text::printable,
    time,
};

/// A statement is given whole with its belief, so an event's line may be cut.
const MAX_SUMMARY_CHARACTERS: usize = 400;

#[derive(Serialize)]
pub(super) struct Data {
    ledger: Hash,
    made: i64,
    ceiling: Sensitivity,
    ok: bool,
    /// Position, rule, message, and whether an owner has acknowledged it.
    findings: Vec<(u64, &'static str, String, bool)>,
    caveats: Vec<String>,
    signers: Vec<String>,
    events: Vec<EventRow>,
    beliefs: Vec<BeliefRow>,
    files: Vec<FileRow>,
}

/// Time, place in `signers`, kind, summary, and the effect unless it is `applied`.
type EventRow = (i64, usize, Option<Kind>, String, Option<Effect>);

#[derive(Serialize)]
struct BeliefRow {
    id: EventId,
    statement: String,
    author: String,
    /// Why recall withholds it at the log's end.
    reason: Option<&'static str>,
    steps: Vec<(u64, Truth, Retrieval, Security, Freshness)>,
    /// Position, source, the source's place in `beliefs` if it is one, and relation.
    grounds: Vec<(u64, String, Option<usize>, Relation)>,
    events: Vec<u64>,
}

#[derive(Serialize)]
struct FileRow {
    path: String,
    /// Position, label, whether it is approved, and the start of the digest.
    steps: Vec<(u64, Option<Label>, bool, String)>,
}

impl Data {
    pub fn of(ledger: &Ledger, lens: &Lens, audit: &Audit, ceiling: Sensitivity) -> Result<Self> {
        let (view, history) = (lens.view, History::of(ledger, lens.view)?);
        let (mut signers, mut places) = (Vec::new(), HashMap::new());
        let event = |(position, record): (u64, Record)| {
            let envelope = record.envelope();
            let signer = *places.entry((envelope.signer, envelope.role)).or_insert_with(|| {
                signers.push(printable(&format!(
                    "{} ({})",
                    view.principal_of(&envelope.signer),
                    envelope.role
                )));
                signers.len() - 1
            });
            let summary: String =
                summary::of(lens, &record).chars().take(MAX_SUMMARY_CHARACTERS).collect();
            let effect =
                Some(Effect::at(view, position)).filter(|effect| *effect != Effect::Applied);
            (envelope.time.0, signer, record.body().map(Body::kind), printable(&summary), effect)
        };
        let events = view.records(0..view.head.size).map(event).collect();
        let open = audit.violations.iter().map(|finding| (finding, false));
        let findings = open.chain(audit.acknowledged.iter().map(|finding| (finding, true)));
        Ok(Self {
            ledger: view.ledger_id,
            made: time::now().0,
            ceiling,
            ok: audit.ok,
            findings: findings
                .map(|(it, accepted)| (it.position, it.rule, printable(&it.message), accepted))
                .collect(),
            caveats: ledger
                .notices()
                .iter()
                .chain(&audit.caveats)
                .map(|it| printable(it))
                .collect(),
            signers,
            events,
            beliefs: beliefs(lens, &history)?,
            files: files(&history),
        })
    }
}

fn beliefs(lens: &Lens, history: &History) -> Result<Vec<BeliefRow>> {
    let (view, standings) = (lens.view, Judge::now(lens).all());
    let places: HashMap<_, usize> =
        standings.iter().map(|it| it.state.belief_id).zip(0..).collect();
    let mut steps: HashMap<_, Vec<_>> = HashMap::new();
    for (position, it) in &history.beliefs {
        steps.entry(it.belief_id).or_default().push((
            *position,
            it.truth,
            it.retrieval,
            it.security,
            it.freshness,
        ));
    }
    let rows = standings.into_iter().map(|standing| {
        let belief = view.known_belief(standing.state.belief_id)?;
        let grounds = grounds(lens, &belief).into_iter().map(|it| {
            let cited = it.belief_id.and_then(|id| places.get(&id).copied());
            (it.position, printable(&it.source), cited, it.relation)
        });
        Ok(BeliefRow {
            id: belief.id,
            statement: printable(
                standing.statement.as_deref().unwrap_or(lens.placeholder(belief.claim)),
            ),
            author: printable(&standing.author),
            reason: standing.reason,
            steps: steps.remove(&belief.id).unwrap_or_default(),
            grounds: grounds.collect(),
            events: positions_about(view, &belief, &view.claim_of(&belief)?).into_iter().collect(),
        })
    });
    rows.collect()
}

fn files(history: &History) -> Vec<FileRow> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, file) in &history.labels {
        let version = file.digest.map(|digest| format!("{digest:.12}")).unwrap_or_default();
        files.entry(&file.path).or_default().push((*position, file.trust, file.approved, version));
    }
    files.into_iter().map(|(path, steps)| FileRow { path: printable(path), steps }).collect()
}
