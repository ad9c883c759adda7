//! One pass over the log, kept as who claimed, cited, vouched for, was served and did what.

use std::collections::{HashMap, HashSet};

use ledger_format::{
    Body, Clear, EventId, FileRef, Hash, Level, PublicKey, Record, Relation, Role, Source, Target,
    Timestamp,
};

use super::sessions::Reader;
use crate::{Action, Ledger, activity::actions_in, forensics::Lens, read_public_key};

/// Claims are named by their place in `claims`, which is in log order.
#[derive(Default)]
pub(super) struct Graph {
    pub claims: Vec<Node>,
    pub citations: Vec<Citation>,
    pub receipts: Vec<Receipt>,
    /// Oldest first.
    pub actions: Vec<Done>,
    /// Adoptions, transitions and clearances: signer, position and claim.
    pub moves: Vec<(PublicKey, u64, usize)>,
    /// Approvals and clearances: signer, position and file.
    pub approvals: Vec<(PublicKey, u64, FileRef)>,
    /// By the id of the claim, and by that of its belief.
    pub places: HashMap<EventId, usize>,
}

pub(super) struct Node {
    pub id: EventId,
    pub position: u64,
    pub time: Timestamp,
    pub signer: PublicKey,
    pub session: Option<String>,
    pub belief: Option<EventId>,
}

/// A piece of evidence.
pub(super) struct Citation {
    pub id: EventId,
    pub position: u64,
    pub signer: PublicKey,
    pub by_agent: bool,
    pub contradicts: bool,
    pub claim: usize,
    pub cited: Cited,
}

pub(super) enum Cited {
    File(String, Option<Hash>),
    /// A URL or a label.
    Name(String),
    Claim(usize),
    /// Its text is erased, or not for this reader, who must not learn it by guessing either.
    Unknown,
}

pub(super) struct Receipt {
    pub position: u64,
    pub time: Timestamp,
    pub signer: PublicKey,
    pub session: Option<String>,
    pub claims: Vec<usize>,
    pub files: Vec<FileRef>,
}

/// An action, and who did it.
pub(super) struct Done {
    pub action: Action,
    /// None while it waits to be logged.
    pub position: Option<u64>,
    pub time: Timestamp,
    pub signer: PublicKey,
    pub session: Option<String>,
}

impl Node {
    pub fn reader(&self) -> Reader<'_> {
        (self.signer, self.session.as_deref())
    }
}

impl Receipt {
    pub fn reader(&self) -> Reader<'_> {
        (self.signer, self.session.as_deref())
    }
}

impl Done {
    pub fn reader(&self) -> Reader<'_> {
        (self.signer, self.session.as_deref())
    }
}

impl Graph {
    pub fn of(ledger: &Ledger, lens: &Lens) -> Self {
        let (view, mut graph) = (lens.view, Self::default());
        for (position, record) in view.records(0..view.head.size) {
            if view.outcome(position).is_none() {
                graph.add(lens, position, &record);
            }
        }
        let agent = ledger.agent_key_path().and_then(|path| read_public_key(path).ok());
        if let Some(agent) = agent.filter(|_| !lens.is_gated()) {
            for batch in ledger.waiting_actions(view) {
                graph.add_actions(batch.actions, None, (agent, batch.session.as_deref()));
            }
        }
        // A batch is logged twice if its writer dies before it can say so.
        let mut seen = HashSet::new();
        graph.actions.retain(|it| {
            seen.insert((
                it.signer,
                it.session.clone(),
                it.time.0,
                it.action.kind,
                it.action.name.clone(),
            ))
        });
        graph.actions.sort_by_key(|it| it.time);
        graph
    }

    fn add_actions(&mut self, actions: Vec<Action>, position: Option<u64>, reader: Reader) {
        self.actions.extend(actions.into_iter().map(|action| Done {
            position,
            time: action.timestamp().unwrap_or(Timestamp(i64::MAX)),
            signer: reader.0,
            session: reader.1.map(str::to_owned),
            action,
        }));
    }

    fn add(&mut self, lens: &Lens, position: u64, record: &Record) -> Option<()> {
        let (id, signer, time) =
            (record.envelope().id, record.envelope().signer, record.envelope().time);
        let place = |id: &EventId| self.places.get(id).copied();
        match record.body()? {
            Body::Claim(claim) => {
                let scoped =
                    || (claim.scope.level == Level::Session).then(|| claim.scope.id.clone());
                let session = claim.session.clone().or_else(scoped);
                self.places.insert(id, self.claims.len());
                self.claims.push(Node { id, position, time, signer, session, belief: None });
            }
            Body::Evidence(evidence) => {
                let cited = match &evidence.source {
                    Source::File(path) => Cited::File(path.clone(), evidence.source_digest),
                    Source::Belief(belief) => Cited::Claim(place(belief)?),
                    Source::Url(slot) | Source::Label(slot) => lens
                        .text(record, *slot)
                        .map_or(Cited::Unknown, |it| Cited::Name(it.to_owned())),
                    _ => Cited::Unknown,
                };
                self.citations.push(Citation {
                    id,
                    position,
                    signer,
                    by_agent: record.envelope().role == Role::Agent,
                    contradicts: evidence.relation == Relation::Contradicts,
                    claim: place(&evidence.claim)?,
                    cited,
                });
            }
            Body::Adopt(adopt) => {
                let claim = place(&adopt.claim)?;
                self.claims.get_mut(claim)?.belief = Some(id);
                self.places.insert(id, claim);
                self.moves.push((signer, position, claim));
            }
            Body::Transition(ledger_format::Transition { belief, .. })
            | Body::Clear(Clear { target: Target::Belief(belief), .. }) => {
                self.moves.push((signer, position, place(belief)?));
            }
            Body::Clear(Clear { target: Target::File(file), .. }) => {
                self.approvals.push((signer, position, file.clone()));
            }
            Body::Approve(approve) => {
                self.approvals
                    .extend(approve.entries.iter().map(|it| (signer, position, it.file.clone())));
            }
            Body::Activity(activity) => {
                let actions = actions_in(lens.text(record, activity.actions)?)?;
                self.add_actions(actions, Some(position), (signer, activity.session.as_deref()));
            }
            Body::Receipt(receipt) => self.receipts.push(Receipt {
                position,
                time,
                signer,
                session: receipt.session.clone(),
                claims: receipt.beliefs.iter().filter_map(place).collect(),
                files: receipt.files.clone(),
            }),
            _ => {}
        }
        Some(())
    }
}
