//! One copy of a ledger, which signs whatever it is given.
//!
//! It knows what each signer really saw, so its judge does not depend on how `Chain` reads a merge.

use std::{rc::Rc, sync::LazyLock};

use ed25519_dalek::SigningKey;
use ledger_audit::{Event, Judge, Outcome};
use ledger_format::{merkle::Frontier, *};

/// An index into the fixed test keys.
pub type Signer = usize;
pub const SIGNERS: usize = 11;

static KEYS: LazyLock<[SigningKey; SIGNERS]> =
    LazyLock::new(|| std::array::from_fn(|index| SigningKey::from_bytes(&[index as u8 + 1; 32])));

pub fn secret(signer: Signer) -> &'static SigningKey {
    &KEYS[signer]
}

pub fn public(signer: Signer) -> PublicKey {
    PublicKey::Ed25519(secret(signer).verifying_key().to_bytes())
}

/// An event that is not yet signed. It has one piece of text.
#[derive(Clone)]
pub struct Draft {
    pub id: EventId,
    pub signer: Signer,
    pub role: Role,
    pub body: Body,
    pub sensitivity: Sensitivity,
}

pub struct Signed {
    pub record: Verified,
    /// The leaves under the root that it signed.
    history: Vec<Hash>,
}

#[derive(Clone, Default)]
pub struct Node {
    pub events: Vec<Rc<Signed>>,
    /// For each event, what became of its group, and whether it was carried.
    pub fates: Vec<(Outcome, bool)>,
    pub judge: Judge,
    pub frontier: Frontier,
    pub leaves: Vec<Hash>,
}

impl Node {
    pub fn size(&self) -> u64 {
        self.frontier.size()
    }

    pub fn ledger(&self) -> Hash {
        self.leaves.first().copied().unwrap_or_default()
    }

    pub fn lines(&self) -> Vec<Vec<u8>> {
        self.events.iter().map(|event| event.record.to_line()).collect()
    }

    /// Signs `draft` over this history, after `alter` has had its say.
    pub fn sign(&self, draft: &Draft, alter: impl FnOnce(&mut Envelope)) -> Verified {
        let text = Content { salt: draft.id.0, text: format!("Text of event {}.", self.size()) };
        let mut envelope = self.envelope(draft, text.digest());
        alter(&mut envelope);
        Verified::sign(&envelope, vec![Some(text)], secret(draft.signer)).unwrap()
    }

    pub fn append(&mut self, group: &[Draft]) {
        for (draft, following) in group.iter().zip((0..group.len() as u32).rev()) {
            let record = self.sign(draft, |envelope| envelope.following = following);
            self.place(Rc::new(Signed { record, history: self.leaves.clone() }), None);
        }
    }

    pub fn would_accept(&self, group: &[Draft]) -> bool {
        let mut judge = self.judge.clone();
        let outcomes = group.iter().zip(self.size()..).map(|(draft, position)| {
            let following = (self.size() + group.len() as u64 - position - 1) as u32;
            judge.take(&Event {
                envelope: &Envelope { following, ..self.envelope(draft, Hash::default()) },
                body: Some(&draft.body).filter(|body| body.is_well_formed(1)),
                position,
                carried_by: None,
                fork: position,
                has_seen: &|earlier| earlier < position,
            })
        });
        outcomes.flatten().any(|outcome| matches!(outcome, Outcome::Accepted))
            && !judge.is_outdated()
    }

    /// The merge that an honest carrier writes to bring in `other`.
    pub fn view_of(&self, other: &Self) -> Merge {
        let base = shared_prefix(&self.leaves, &other.leaves);
        Merge { base: base as u64, leaves: other.leaves[base..].to_vec() }
    }

    /// Appends `merge`, and the events of `other` that are missing here.
    pub fn carry(&mut self, merge: Draft, other: &Self) {
        let carried_by = Some(self.size());
        self.append(&[merge]);
        for event in &other.events {
            if !self.leaves.contains(&event.record.leaf()) {
                self.place(event.clone(), carried_by);
            }
        }
    }

    fn envelope(&self, draft: &Draft, digest: Hash) -> Envelope {
        Envelope {
            ledger: self.ledger(),
            id: draft.id,
            signer: public(draft.signer),
            role: draft.role,
            time: Timestamp(1_790_000_000_000 + 1_000 * self.size() as i64),
            prior: self.frontier.head(),
            following: 0,
            content: vec![ContentRef { sensitivity: draft.sensitivity, digest }],
            body: draft.body.to_bytes(),
        }
    }

    fn place(&mut self, event: Rc<Signed>, carried_by: Option<u64>) {
        let Signed { record, history } = &*event;
        let outcome = self.judge.take(&Event {
            envelope: record.envelope(),
            body: record.body(),
            position: self.frontier.size(),
            carried_by,
            fork: shared_prefix(&self.leaves, history) as u64,
            has_seen: &|at| self.leaves.get(at as usize).is_some_and(|leaf| history.contains(leaf)),
        });
        self.frontier.push(record.leaf());
        self.leaves.push(record.leaf());
        self.events.push(event);
        if let Some(outcome) = outcome {
            self.fates.resize(self.events.len(), (outcome, carried_by.is_some()));
        }
    }
}

fn shared_prefix(left: &[Hash], right: &[Hash]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
