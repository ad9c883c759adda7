//! One copy of a ledger, which signs whatever it is given.
//!
//! It knows what each signer really saw, so its judge does not depend on how `Chain` reads a merge.

use std::{rc::Rc, sync::LazyLock};

use ed25519_dalek::{Signer as _, SigningKey};
use ledger_audit::{Event, Judge, Outcome};
use ledger_format::{merkle::Frontier, signature::Signature, *};

/// An index into the fixed test keys.
pub type Signer = usize;
pub const SIGNERS: usize = 13;
/// This key and those after it are security keys, which can show a touch.
pub const FIRST_DEVICE: Signer = 11;
const APPLICATION: &[u8] = b"ssh:";

/// The time of a ledger's first event. A second passes with each event. It is in the year 2100,
/// because `recall --at` also keeps from an agent whatever has aged by the real clock.
pub const START: Timestamp = Timestamp(4_102_444_800_000);
pub const DAY_MS: i64 = 86_400_000;

static KEYS: LazyLock<[SigningKey; SIGNERS]> =
    LazyLock::new(|| std::array::from_fn(|index| SigningKey::from_bytes(&[index as u8 + 1; 32])));

pub fn secret(signer: Signer) -> &'static SigningKey {
    &KEYS[signer]
}

pub fn public(signer: Signer) -> PublicKey {
    let point = secret(signer).verifying_key().to_bytes();
    if signer < FIRST_DEVICE {
        return PublicKey::Ed25519(point);
    }
    let blob =
        ssh_wire::strings(b"", &[KeyType::SkEd25519.ssh_name().as_bytes(), &point, APPLICATION]);
    PublicKey::from_ssh_blob(&blob).unwrap()
}

pub fn signature_of(signer: Signer, message: &[u8], touched: bool) -> Signature {
    if signer < FIRST_DEVICE {
        return Signature::SshEd25519(secret(signer).sign(message).to_vec());
    }
    let (flags, counter) = (u8::from(touched), 7_u32);
    let (application, digest) = (Hash::of(&[APPLICATION]), Hash::of(&[message]));
    let signed = [&application.0[..], &[flags], &counter.to_be_bytes(), &digest.0].concat();
    Signature::SecurityKey { signature: secret(signer).sign(&signed).to_vec(), flags, counter }
}

/// An event that is not yet signed. It has one piece of text.
#[derive(Clone)]
pub struct Draft {
    pub id: EventId,
    pub signer: Signer,
    pub role: Role,
    pub body: Body,
    pub extras: Extras,
    pub sensitivity: Sensitivity,
    /// With none, the text names the event's position.
    pub text: Option<&'static str>,
    pub clock_error_ms: i64,
    /// Whether the signer's device is touched, if it has one.
    pub touches: bool,
}

impl Draft {
    pub fn new(id: EventId, signer: Signer, role: Role, body: impl Into<Extended>) -> Self {
        let (Extended { body, extras }, sensitivity) = (body.into(), Sensitivity::Internal);
        Self {
            id,
            signer,
            role,
            body,
            extras,
            sensitivity,
            text: None,
            clock_error_ms: 0,
            touches: true,
        }
    }

    fn is_touched(&self) -> bool {
        self.touches && self.signer >= FIRST_DEVICE
    }

    fn extended(&self) -> Extended {
        Extended::new(self.body.clone(), self.extras.clone())
    }
}

pub struct Signed {
    pub record: Record,
    /// The leaves under the root that it signed.
    history: Vec<Hash>,
}

#[derive(Clone, Default)]
pub struct Node {
    /// With none, [`START`].
    pub start: Option<Timestamp>,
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
    pub fn sign(&self, draft: &Draft, alter: impl FnOnce(&mut Envelope)) -> Record {
        self.record(draft, alter, |signed| {
            signature_of(draft.signer, &signature::preamble(signed), draft.touches)
        })
    }

    pub fn append(&mut self, group: &[Draft]) {
        for (draft, following) in group.iter().zip((0..group.len() as u32).rev()) {
            self.place_own(self.sign(draft, |envelope| envelope.following = following));
        }
    }

    /// Appends `group` as a run, and then its cover.
    pub fn append_covered(&mut self, group: &[Draft]) {
        for (draft, following) in group.iter().zip((0..group.len() as u32).rev()) {
            let covered = |_: &[u8]| Signature::Covered { touched: draft.is_touched() };
            self.place_own(self.record(draft, |envelope| envelope.following = following, covered));
        }
        let leaves = self.leaves[self.leaves.len() - group.len()..].to_vec();
        self.write((group[0].signer, group[0].role), Cover { leaves });
    }

    /// Has an owner who still can acknowledge each violation, so that a store takes the log.
    pub fn acknowledge_violations(&mut self) {
        let signers = if self.judge.format() < 2 { FIRST_DEVICE } else { SIGNERS };
        for finding in self.judge.open_and_acknowledged().0 {
            let event = self.events[finding.position as usize].record.envelope().id;
            let body = Acknowledge { event, reason: crate::drafts::TEXT };
            let accepted = (0..signers)
                .map(|signer| [self.draft((signer, Role::Owner), body.clone())])
                .find(|group| self.would_accept(group));
            accepted.into_iter().for_each(|group| self.append(&group));
        }
    }

    pub fn would_accept(&self, group: &[Draft]) -> bool {
        let mut judge = self.judge.clone();
        let outcomes = group.iter().zip(self.size()..).map(|(draft, position)| {
            let following = (self.size() + group.len() as u64 - position - 1) as u32;
            judge.take(&Event {
                envelope: &Envelope { following, ..self.envelope(draft, Hash::default()) },
                body: Some(&draft.body).filter(|_| draft.extended().is_well_formed(1)),
                extras: &draft.extras,
                is_touched: draft.is_touched(),
                signature_format: public(draft.signer).first_format(),
                position,
                carried_by: None,
                fork: position,
                has_seen: &|earlier| earlier < position,
            })
        });
        outcomes.flatten().any(|outcome| matches!(outcome, Outcome::Accepted))
            && judge.flaw().is_none()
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

    fn record(
        &self,
        draft: &Draft,
        alter: impl FnOnce(&mut Envelope),
        sign: impl FnOnce(&[u8]) -> Signature,
    ) -> Record {
        let text =
            draft.text.map_or_else(|| format!("Text of event {}.", self.size()), str::to_owned);
        let text = Content { salt: draft.id.0, text };
        let mut envelope = self.envelope(draft, text.digest());
        alter(&mut envelope);
        let signed = envelope.to_bytes().unwrap();
        let signature = sign(&signed);
        Record::new(signed, signature, vec![Some(text)]).unwrap()
    }

    fn envelope(&self, draft: &Draft, digest: Hash) -> Envelope {
        Envelope {
            ledger: self.ledger(),
            id: draft.id,
            signer: public(draft.signer),
            role: draft.role,
            time: Timestamp(
                self.start.unwrap_or(START).0 + 1_000 * self.size() as i64 + draft.clock_error_ms,
            ),
            prior: self.frontier.head(),
            following: 0,
            content: vec![ContentRef { sensitivity: draft.sensitivity, digest }],
            body: draft.extended().to_bytes(),
        }
    }

    fn place_own(&mut self, record: Record) {
        self.place(Rc::new(Signed { record, history: self.leaves.clone() }), None);
    }

    fn place(&mut self, event: Rc<Signed>, carried_by: Option<u64>) {
        let Signed { record, history } = &*event;
        let outcome = self.judge.take(&Event {
            envelope: record.envelope(),
            body: record.body(),
            extras: record.extras(),
            is_touched: record.had_touch(),
            signature_format: record.signature_format(),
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
