//! What the page is given. `model.js` has the same types. Rows name each other by place in their lists.

use std::collections::{BTreeMap, HashMap};

use ledger_core::gate::sources::{SourceName, is_host};
use ledger_format::{
    Body, Clear, EventId, Evidence, Hash, Kind, Label, PublicKey, Quarantine, Record, Relation,
    Role, Sensitivity, Source, Target,
};
use serde::Serialize;

use super::verdicts::{Step, Verdicts, Wording};
use crate::{
    ActionKind, Audit, Effect, Ledger, Result,
    activity::actions_in,
    forensics::{
        Lens, clock,
        labels::{LabelHistory, LabelStep, Objection},
        show::positions_about,
        summary,
    },
    ledger::Topic,
    rules::{Belief, OpenReport},
    time,
    web::readable,
};

/// A statement is given whole with its belief, so an event's line may be cut.
const MAX_SUMMARY_CHARACTERS: usize = 400;

#[derive(Default, Serialize)]
pub(super) struct Data {
    ledger: String,
    made: i64,
    ceiling: &'static str,
    ok: bool,
    /// Position, rule, message, and whether an owner has acknowledged it.
    findings: Vec<(u64, &'static str, String, bool)>,
    caveats: Vec<String>,
    signers: Vec<String>,
    verdicts: Vec<Wording>,
    events: Vec<EventRow>,
    beliefs: Vec<BeliefRow>,
    sources: Vec<SourceRow>,
    sessions: Vec<SessionRow>,
    /// The positions of the reports that no reviewer has dismissed.
    reports: Vec<u64>,
}

#[derive(Serialize)]
struct EventRow {
    id: EventId,
    /// When it entered the log.
    time: i64,
    /// What its signer stamped it with, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<i64>,
    signer: usize,
    kind: Option<Kind>,
    text: String,
    /// None if it is applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<Effect>,
}

#[derive(Serialize)]
struct BeliefRow {
    id: EventId,
    claim: EventId,
    statement: String,
    author: String,
    steps: Vec<Step>,
    grounds: Vec<GroundRow>,
    events: Vec<u64>,
}

/// Position, the source as typed, relation, and the source's list and place.
type GroundRow = (u64, String, Relation, Option<(&'static str, usize)>);

/// A file, a URL or a label.
#[derive(Default, Serialize)]
struct SourceRow {
    name: String,
    kind: &'static str,
    /// Position, state, the start of the digest, and poisoning signals.
    steps: Vec<(u64, &'static str, String, Vec<String>)>,
    events: Vec<u64>,
}

#[derive(Default, Serialize)]
struct SessionRow {
    /// None for all that the key did in no session that it named.
    name: Option<String>,
    signer: usize,
    /// A receipt's position, its beliefs and its files.
    served: Vec<(u64, Vec<usize>, Vec<usize>)>,
    wrote: Vec<usize>,
    /// The position of the event, the time, what was done, to what, and its place in `sources`.
    actions: Vec<(u64, i64, &'static str, String, Option<usize>)>,
    events: Vec<u64>,
}

/// The data so far, and the places of its rows.
struct Builder<'a> {
    lens: &'a Lens<'a>,
    data: Data,
    signers: HashMap<(PublicKey, Role), usize>,
    /// By the id of the belief, and by that of its claim.
    beliefs: HashMap<EventId, usize>,
    sources: HashMap<(&'static str, String), usize>,
    sessions: BTreeMap<(PublicKey, Option<String>), usize>,
}

impl Data {
    pub fn of(ledger: &Ledger, lens: &Lens, audit: &Audit, ceiling: Sensitivity) -> Result<Self> {
        let view = lens.view;
        let (mut verdicts, mut labels) = (Verdicts::default(), LabelHistory::default());
        let mut quarantined: Vec<(u64, Vec<String>)> = Vec::new();
        ledger.walk(|state, position, record| {
            verdicts.take(lens, state, position, record);
            labels.take(view, state, position, record);
            if record.envelope().following == 0 {
                let sources = state.quarantined_sources();
                if quarantined.last().map_or(!sources.is_empty(), |(_, last)| *last != sources) {
                    quarantined.push((position, sources));
                }
            }
        })?;
        let mut builder = Builder::new(lens);
        builder.add_beliefs(&mut verdicts)?;
        labels.steps.into_iter().for_each(|step| builder.add_label(step));
        for ((position, record), time) in view.records(0..view.head.size).zip(clock::times(view)) {
            builder.add_event(position, &record, time.0);
        }
        builder.add_source_quarantines(&quarantined);
        let open = audit.violations.iter().map(|finding| (finding, false));
        let findings = open.chain(audit.acknowledged.iter().map(|finding| (finding, true)));
        Ok(Self {
            ledger: view.ledger_id.to_string(),
            made: time::now().0,
            ceiling: ceiling.as_str(),
            ok: audit.ok,
            findings: findings
                .map(|(it, accepted)| (it.position, it.rule, readable(&it.message), accepted))
                .collect(),
            caveats: ledger.notices().iter().chain(&audit.caveats).map(|it| readable(it)).collect(),
            verdicts: verdicts.wordings,
            reports: view.rows().map(|report: OpenReport| report.position).collect(),
            ..builder.data
        })
    }
}

impl<'a> Builder<'a> {
    fn new(lens: &'a Lens<'a>) -> Self {
        Self {
            lens,
            data: Data::default(),
            signers: HashMap::new(),
            beliefs: HashMap::new(),
            sources: HashMap::new(),
            sessions: BTreeMap::new(),
        }
    }

    fn add_beliefs(&mut self, verdicts: &mut Verdicts) -> Result<()> {
        let (lens, view) = (self.lens, self.lens.view);
        let mut beliefs: Vec<Belief> = view.rows().collect();
        beliefs.sort_by_key(|belief| belief.position);
        for (place, belief) in beliefs.into_iter().enumerate() {
            let claim = view.claim_of(&belief)?;
            let statement = lens.statement(&claim);
            self.beliefs.extend([(belief.id, place), (belief.claim, place)]);
            self.data.beliefs.push(BeliefRow {
                id: belief.id,
                claim: belief.claim,
                statement: readable(statement.as_deref().unwrap_or(lens.placeholder(belief.claim))),
                author: readable(&claim.author),
                steps: verdicts.steps.remove(&belief.id).unwrap_or_default(),
                grounds: Vec::new(),
                events: positions_about(view, &belief, &claim).into_iter().collect(),
            });
        }
        Ok(())
    }

    fn add_label(&mut self, LabelStep { position, file, objection, signals }: LabelStep) {
        let state = match (objection, file.trust) {
            (Some(Objection::Quarantine), _) => "quarantined",
            (Some(Objection::Signals), _) => "flagged",
            (Some(Objection::ChangedSinceReview), _) => "changed since review",
            (None, None) => "gone",
            (None, Some(Label::Superseded)) => "retired",
            (None, Some(label @ (Label::Stale | Label::External))) => label.as_str(),
            (None, _) if file.approved => "approved",
            (None, _) => "not reviewed",
        };
        let version = file.digest.map(|it: Hash| format!("{it:.12}")).unwrap_or_default();
        let signals = signals.iter().map(|signal| readable(signal)).collect();
        let place = self.source("file", &file.path);
        self.data.sources[place].steps.push((position, state, version, signals));
    }

    fn add_event(&mut self, position: u64, record: &Record, time: i64) {
        let (view, envelope) = (self.lens.view, record.envelope());
        let signer = *self.signers.entry((envelope.signer, envelope.role)).or_insert_with(|| {
            let (name, role) = (view.principal_of(&envelope.signer), envelope.role.as_str());
            let signer = if name == role { name } else { format!("{name} ({role})") };
            self.data.signers.push(readable(&signer));
            self.data.signers.len() - 1
        });
        let text: String =
            summary::of(self.lens, record).chars().take(MAX_SUMMARY_CHARACTERS).collect();
        let effect = Some(Effect::at(view, position)).filter(|effect| *effect != Effect::Applied);
        self.data.events.push(EventRow {
            id: envelope.id,
            time,
            stamp: Some(envelope.time.0).filter(|stamp| *stamp != time),
            signer,
            kind: record.body().map(Body::kind),
            text: readable(&text),
            effect,
        });
        match record.body().filter(|_| effect.is_none()) {
            Some(Body::Evidence(evidence)) => self.add_ground(position, record, evidence),
            Some(Body::Claim(claim)) if envelope.role == Role::Agent => {
                let wrote = self.beliefs.get(&envelope.id).copied();
                self.session(position, record, &claim.session).wrote.extend(wrote);
            }
            Some(Body::Receipt(receipt)) => {
                let beliefs = receipt.beliefs.iter().filter_map(|id| self.beliefs.get(id));
                let beliefs = beliefs.copied().collect();
                let files = receipt.files.iter().map(|it| self.source("file", &it.path)).collect();
                let session = self.session(position, record, &receipt.session);
                session.served.push((position, beliefs, files));
            }
            Some(Body::Activity(activity)) => {
                let actions = self.lens.text(record, activity.actions).and_then(actions_in);
                let rows = actions.into_iter().flatten().map(|action| {
                    let source = match action.kind {
                        ActionKind::Fetch => Some(self.named_source(&action.name, position)),
                        ActionKind::Write => Some(self.source("file", &action.name)),
                        _ => None,
                    };
                    let time = action.timestamp().map_or(time, |it| it.0);
                    (position, time, action.kind.verb(), readable(&action.name), source)
                });
                let rows: Vec<_> = rows.collect();
                self.session(position, record, &activity.session).actions.extend(rows);
            }
            Some(
                Body::Quarantine(Quarantine { target: Target::Source(name), .. })
                | Body::Clear(Clear { target: Target::Source(name), .. }),
            ) => _ = self.named_source(name, position),
            _ => {}
        }
    }

    /// `quarantined` has the sources under quarantine from each position on.
    fn add_source_quarantines(&mut self, quarantined: &[(u64, Vec<String>)]) {
        let named = self.sources.iter().filter(|((kind, _), _)| *kind != "file");
        for ((_, name), place) in named.filter(|_| !quarantined.is_empty()) {
            let (row, names) = (&mut self.data.sources[*place], SourceName::all_in(name));
            let first = row.events.first().copied().unwrap_or_default();
            for (position, sources) in quarantined {
                let is_held = sources.iter().any(|it| names.iter().any(|name| name.lies_under(it)));
                if is_held != row.steps.last().is_some_and(|step| step.1 == "quarantined") {
                    let state = if is_held { "quarantined" } else { "cleared" };
                    row.steps.push((first.max(*position), state, String::new(), Vec::new()));
                }
            }
        }
    }

    /// The place of a URL or label, which the event at `position` names.
    fn named_source(&mut self, name: &str, position: u64) -> usize {
        let is_url = name.contains("://") || name.split('/').next().is_some_and(is_host);
        // Spellings of one URL share a row.
        let name = if is_url { SourceName::of(name).as_str().to_owned() } else { name.to_owned() };
        let place = self.source(if is_url { "URL" } else { "label" }, &name);
        let events = &mut self.data.sources[place].events;
        if events.last() != Some(&position) {
            events.push(position);
        }
        place
    }

    fn add_ground(&mut self, position: u64, record: &Record, evidence: &Evidence) {
        let cited = match &evidence.source {
            Source::Belief(id) => self.beliefs.get(id).map(|place| ("belief", *place)),
            Source::File(path) => Some(("source", self.source("file", path))),
            Source::Url(slot) | Source::Label(slot) => {
                let name = self.lens.text(record, *slot);
                name.map(|name| ("source", self.named_source(name, position)))
            }
            _ => None,
        };
        if let Some(place) = self.beliefs.get(&evidence.claim) {
            let typed = readable(&summary::source(self.lens, record, evidence));
            self.data.beliefs[*place].grounds.push((position, typed, evidence.relation, cited));
        }
    }

    /// The place of a source, which is added if it is new.
    fn source(&mut self, kind: &'static str, name: &str) -> usize {
        *self.sources.entry((kind, name.to_owned())).or_insert_with(|| {
            let events = if kind == "file" {
                self.lens.view.mentions(Topic::Path(name))
            } else {
                Vec::new()
            };
            let row = SourceRow { name: readable(name), kind, steps: Vec::new(), events };
            self.data.sources.push(row);
            self.data.sources.len() - 1
        })
    }

    /// The session of the newest event, with that event added to it.
    fn session(
        &mut self,
        position: u64,
        record: &Record,
        name: &Option<String>,
    ) -> &mut SessionRow {
        let Data { sessions, events, .. } = &mut self.data;
        let key = (record.envelope().signer, name.clone());
        let place = *self.sessions.entry(key).or_insert_with(|| {
            let (name, signer) = (name.as_deref().map(readable), events[position as usize].signer);
            sessions.push(SessionRow { name, signer, ..SessionRow::default() });
            sessions.len() - 1
        });
        sessions[place].events.push(position);
        &mut sessions[place]
    }
}
