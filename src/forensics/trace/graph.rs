//! One pass over the log, kept as who claimed, cited, vouched for and was served what.

use std::collections::HashMap;

use ledger_format::{
    Body, Clear, EventId, FileRef, Hash, Level, PublicKey, Record, Relation, Role, Source, Target,
};

use crate::forensics::Lens;

/// Claims are named by their place in `claims`, which is in log order.
#[derive(Default)]
pub(super) struct Graph {
    pub claims: Vec<Node>,
    pub citations: Vec<Citation>,
    pub receipts: Vec<Receipt>,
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
    pub signer: PublicKey,
    pub session: Option<String>,
    pub claims: Vec<usize>,
    pub files: Vec<FileRef>,
}

impl Graph {
    pub fn of(lens: &Lens) -> Self {
        let (view, mut graph) = (lens.view, Self::default());
        for (position, record) in view.records(0..view.head.size) {
            if view.outcome(position).is_none() {
                graph.add(lens, position, &record);
            }
        }
        graph
    }

    fn add(&mut self, lens: &Lens, position: u64, record: &Record) -> Option<()> {
        let (id, signer) = (record.envelope().id, record.envelope().signer);
        let place = |id: &EventId| self.places.get(id).copied();
        match record.body()? {
            Body::Claim(claim) => {
                let scoped =
                    || (claim.scope.level == Level::Session).then(|| claim.scope.id.clone());
                let session = claim.session.clone().or_else(scoped);
                self.places.insert(id, self.claims.len());
                self.claims.push(Node { id, position, signer, session, belief: None });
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
            Body::Receipt(receipt) => self.receipts.push(Receipt {
                position,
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
