//! A copy of a ledger in memory, and short ways to write events to it.

use std::sync::atomic::{AtomicU64, Ordering};

use ed25519_dalek::{Signer as _, SigningKey};
use ledger_core::{State, gate::Gate, index::Outcome, replay::Replay, rules};
pub use ledger_format::*;

pub const TEXT: Slot = Slot { slot: 0 };
pub const DAY: i64 = 86_400_000;
pub const PATH: &str = "AGENTS.md";
pub const SUPPORTED: Status = Status::Truth(Truth::Supported);
pub const CONTRADICTED: Status = Status::Truth(Truth::Contradicted);
pub const NORMAL: Status = Status::Retrieval(Retrieval::Normal);
pub const RESTRICTED: Status = Status::Retrieval(Retrieval::Restricted);
pub const HIDDEN: Status = Status::Retrieval(Retrieval::Hidden);
pub const BLOCKED: Status = Status::Retrieval(Retrieval::Blocked);
pub const STALE: Status = Status::Freshness(Freshness::Stale);
pub const EXPIRED: Status = Status::Freshness(Freshness::Expired);

/// A key, and the role that it signs in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Actor {
    pub seed: u8,
    pub role: Role,
    /// For a security key, whether it is touched.
    pub touch: Option<bool>,
}

pub const OWNER: Actor = Actor::new(1, Role::Owner);
pub const REVIEWER: Actor = Actor::new(2, Role::Reviewer);
pub const AGENT: Actor = Actor::new(3, Role::Agent);
pub const PROBE: Actor = Actor::new(4, Role::Probe);
pub const SENTINEL: Actor = Actor::new(5, Role::Sentinel);
pub const REFLECTION: Actor = Actor::new(6, Role::Reflection);
pub const POLICY: Actor = Actor::new(7, Role::Policy);
pub const OBSERVER: Actor = Actor::new(8, Role::Observer);
pub const SYSTEM: Actor = Actor::new(9, Role::System);
/// The founder is a reviewer too.
pub const SECOND_REVIEWER: Actor = Actor::new(1, Role::Reviewer);
/// Never enrolled, unless a test does it.
pub const STRANGER: Actor = Actor::new(20, Role::Agent);
pub const PROGRAMS: [Actor; 7] = [AGENT, PROBE, SENTINEL, REFLECTION, POLICY, OBSERVER, SYSTEM];

impl Actor {
    pub const fn new(seed: u8, role: Role) -> Self {
        Self { seed, role, touch: None }
    }

    pub fn name(self) -> String {
        format!("key {}", self.seed)
    }

    pub fn secret(self) -> SigningKey {
        SigningKey::from_bytes(&[self.seed; 32])
    }

    pub fn key(self) -> PublicKey {
        let point = self.secret().verifying_key().to_bytes();
        if self.touch.is_none() {
            return PublicKey::Ed25519(point);
        }
        let fields = [&b"sk-ssh-ed25519@openssh.com"[..], &point, b"ssh:"];
        let blob = fields.map(|it| [&(it.len() as u32).to_be_bytes(), it].concat()).concat();
        PublicKey::from_ssh_blob(&blob).unwrap()
    }

    pub fn enrolment(self) -> Enrol {
        Enrol { key: self.key(), principal: self.name(), roles: vec![self.role] }
    }

    fn sign(self, envelope: &Envelope, content: Vec<Option<Content>>) -> Verified {
        let Some(touch) = self.touch else {
            return Verified::sign(envelope, content, &self.secret()).unwrap();
        };
        let (bytes, flags) = (envelope.to_bytes().unwrap(), u8::from(touch));
        let digest = Hash::of(&[&signature::preamble(&bytes)]);
        let signed = [&Hash::of(&[b"ssh:"]).0[..], &[flags], &[0; 4], &digest.0].concat();
        let signature = self.secret().sign(&signed).to_vec();
        let signature = signature::Signature::SecurityKey { signature, flags, counter: 0 };
        Verified::check(Record::new(bytes, signature, content).unwrap()).unwrap()
    }
}

pub struct Node {
    pub log: Vec<Verified>,
    pub replay: Replay,
    pub time: i64,
}

/// A belief, its claim, and the evidence that it was adopted on.
#[derive(Debug, Clone, Copy)]
pub struct Note {
    pub id: EventId,
    pub claim: EventId,
    pub cited: EventId,
}

impl Node {
    /// A ledger with a key for every role.
    pub fn new(version: u32) -> Self {
        let mut node = Self::of(&[]);
        node.accept(OWNER, Genesis { format: version, rules: version, principal: OWNER.name() });
        for actor in PROGRAMS.into_iter().chain([REVIEWER]) {
            node.accept(OWNER, actor.enrolment());
        }
        node
    }

    pub fn of(log: &[Verified]) -> Self {
        let mut replay = Replay::indexed();
        log.iter().for_each(|event| replay.take(event).unwrap());
        Self { log: log.to_vec(), replay, time: 0 }
    }

    pub fn fork(&self) -> Self {
        Self { time: self.time, ..Self::of(&self.log) }
    }

    pub fn state(&self) -> &State {
        &self.replay.state
    }

    pub fn signed(&self, actor: Actor, body: Vec<u8>, following: u32) -> Verified {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let content = Content { salt: [0; 16], text: "text".to_owned() };
        let envelope = Envelope {
            ledger: self.replay.ledger_id(),
            id: EventId(u128::from(IDS.fetch_add(1, Ordering::Relaxed)).to_be_bytes()),
            signer: actor.key(),
            role: actor.role,
            time: Timestamp(self.time),
            prior: self.replay.head(),
            following,
            content: vec![ContentRef {
                sensitivity: Sensitivity::Internal,
                digest: content.digest(),
            }],
            body,
        };
        actor.sign(&envelope, vec![Some(content)])
    }

    pub fn push(&mut self, event: Verified) -> EventId {
        self.replay.take(&event).unwrap();
        self.log.push(event);
        self.log[self.log.len() - 1].envelope().id
    }

    /// Writes an event whether or not the rules accept it.
    pub fn write(&mut self, actor: Actor, body: impl Into<Extended>) -> EventId {
        self.push(self.signed(actor, body.into().to_bytes(), 0))
    }

    #[track_caller]
    pub fn accept(&mut self, actor: Actor, body: impl Into<Extended>) -> EventId {
        let id = self.write(actor, body);
        assert_eq!(self.fate(id), "accepted", "{:?}", self.outcome(id));
        id
    }

    /// Writes an event, and gives its fate.
    pub fn attempt(&mut self, actor: Actor, body: impl Into<Extended>) -> String {
        let id = self.write(actor, body);
        self.fate(id)
    }

    pub fn outcome(&self, id: EventId) -> Option<Outcome> {
        self.state().get(&self.position(id).to_be_bytes())
    }

    pub fn position(&self, id: EventId) -> u64 {
        ledger_core::index::position_of(self.state(), id).unwrap()
    }

    /// `accepted`, `void`, or the rule that it violates.
    pub fn fate(&self, id: EventId) -> String {
        let refused = |it: Outcome| if it.is_void { "void" } else { it.refusal.rule.id() };
        self.outcome(id).map_or("accepted", refused).to_owned()
    }

    /// Carries in what `other` has and this lacks.
    pub fn merge(&mut self, carrier: Actor, other: &Self) {
        let base =
            self.log.iter().zip(&other.log).take_while(|(a, b)| a.leaf() == b.leaf()).count();
        let is_new = |event: &&Verified| self.log.iter().all(|it| it.leaf() != event.leaf());
        let news: Vec<_> = other.log[base..].iter().filter(is_new).cloned().collect();
        if !news.is_empty() {
            let leaves = other.log[base..].iter().map(|event| event.leaf()).collect();
            self.write(carrier, Merge { base: base as u64, leaves });
            news.into_iter().for_each(|event| _ = self.push(event));
        }
    }

    pub fn policy(&self, terms: Terms, settings: &Settings) -> Extended {
        let replaces = self.state().policy().set_by.map(|(id, _)| id);
        Extended::new(Policy { replaces, terms }, settings.to_extras())
    }

    pub fn set(&mut self, edit: impl FnOnce(&mut Terms, &mut Settings)) {
        let (mut terms, mut settings) = (self.state().policy().terms, self.state().settings());
        edit(&mut terms, &mut settings);
        self.accept(OWNER, self.policy(terms, &settings));
    }

    pub fn bind_probe(&mut self, note: Note) {
        let probe = Probe { belief: note.id, command: vec!["true".to_owned()], timeout_seconds: 1 };
        self.set(|terms, _| terms.probes.push(probe));
    }

    pub fn note(&mut self) -> Note {
        self.note_of(AGENT, claim(), Source::Label(TEXT))
    }

    pub fn note_of(&mut self, author: Actor, claim: impl Into<Extended>, source: Source) -> Note {
        let claim = self.accept(author, claim);
        let cited = Evidence { source, ..evidence(claim, Quality::ModelInference) };
        let cited = self.accept(author, cited);
        Note { id: self.accept(author, adoption(claim, &[cited])), claim, cited }
    }

    pub fn promoted(&mut self) -> Note {
        let note = self.note();
        assert_eq!(self.promote(REVIEWER, note, &[note.cited]), "accepted");
        note
    }

    pub fn belief(&self, note: Note) -> rules::Belief {
        self.state().belief(self.state().claim(note.claim).unwrap().belief.unwrap()).unwrap()
    }

    pub fn step(&self, note: Note, to: Status, evidence: &[EventId]) -> Transition {
        let (belief, evidence) = (self.belief(note), evidence.to_vec());
        let from = belief.status(to.axis());
        Transition { belief: belief.id, from, to, evidence, successor: None, reason: TEXT }
    }

    pub fn shift(&mut self, actor: Actor, note: Note, to: Status) -> String {
        self.attempt(actor, self.step(note, to, &[note.cited]))
    }

    /// Moves it to `supported` and `normal` in one group, and gives that group's fate.
    pub fn promote(&mut self, actor: Actor, note: Note, evidence: &[EventId]) -> String {
        let [first, last] =
            [SUPPORTED, NORMAL].map(|to| Body::from(self.step(note, to, evidence)).to_bytes());
        self.push(self.signed(actor, first, 1));
        let id = self.push(self.signed(actor, last, 0));
        self.fate(id)
    }

    pub fn newest(&self) -> EventId {
        self.log[self.log.len() - 1].envelope().id
    }

    /// `served`, or why not.
    pub fn gate(&self, note: Note) -> &'static str {
        gate(self.state(), note, self.time)
    }

    pub fn is_in_inbox(&self, note: Note) -> bool {
        self.state().overruling(&self.belief(note)).is_some()
    }
}

pub fn gate(state: &State, note: Note, now: i64) -> &'static str {
    let Some(claim) = state.claim(note.claim) else { return "unknown" };
    let Some(belief) = claim.belief.and_then(|id| state.belief(id)) else { return "unknown" };
    let (policy, reader) = (ContextPolicy::default(), String::new());
    Gate { state, policy, reader, repo: None, now: Timestamp(now) }
        .admit(&belief, &claim)
        .err()
        .unwrap_or("served")
}

pub fn claim() -> Claim {
    Claim {
        statement: TEXT,
        predicate: None,
        scope: "global".parse().unwrap(),
        confidence: 9_000,
        origin: Origin::Inferred,
        expires: None,
        session: None,
    }
}

pub fn assertion() -> Claim {
    Claim { origin: Origin::UserAsserted, ..claim() }
}

pub fn evidence(claim: EventId, quality: Quality) -> Evidence {
    Evidence {
        claim,
        quality,
        relation: Relation::Supports,
        group: None,
        source: Source::Label(TEXT),
        source_digest: None,
        locator: None,
        span_digest: None,
        quote: None,
    }
}

pub fn adoption(claim: EventId, evidence: &[EventId]) -> Adopt {
    let (truth, retrieval) = (Truth::Unverified, Retrieval::Restricted);
    Adopt { claim, truth, retrieval, evidence: evidence.to_vec(), signals: Vec::new() }
}

pub fn quarantine(target: Target) -> Quarantine {
    Quarantine { target, reason: TEXT }
}

pub fn clearance(state: &State, target: Target) -> Clear {
    let mut lifts: Vec<_> = state.open_quarantines(&target).iter().map(|open| open.id).collect();
    lifts.sort_unstable();
    Clear { target, lifts, signals: Vec::new(), reason: TEXT }
}

pub fn revocation(actor: Actor, since: Option<u64>) -> Revoke {
    Revoke { key: actor.key(), since, reason: TEXT }
}

pub fn version(number: u8) -> FileRef {
    FileRef { path: PATH.to_owned(), digest: Hash([number; 32]) }
}

pub fn approval(number: u8) -> Approve {
    let (file, label) = (version(number), Label::UserAuthored);
    Approve { entries: vec![Reviewed { file, label, signals: Vec::new() }] }
}

pub fn grant(role: Role, min_net_support: u32) -> AutoPromotion {
    let (scope, max_sensitivity) = ("global".parse().unwrap(), Sensitivity::Internal);
    AutoPromotion { role, scope, max_sensitivity, min_net_support }
}
