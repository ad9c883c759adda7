//! A small world for the rules alone: every role, and two beliefs by one agent, the second citing the first.

mod effects;
mod exhaustive;

use ed25519_dalek::SigningKey;
use ledger_format::{self as format, *};

use super::{Belief, PlacedEvent, State, apply, decide};

const CITED: usize = 0;
const CITING: usize = 1;
/// Two agents, then a key for each other role.
const ROLES: [Role; 10] = [
    Role::Agent,
    Role::Agent,
    Role::Owner,
    Role::Reviewer,
    Role::Probe,
    Role::Sentinel,
    Role::Reflection,
    Role::Policy,
    Role::Observer,
    Role::System,
];
const TEXT: Slot = Slot { slot: 0 };

struct World {
    state: State,
    keys: Vec<PublicKey>,
    /// For each belief: its id, and a probe's evidence on which any role that may promote can.
    beliefs: Vec<(EventId, EventId)>,
    position: u64,
    time: i64,
}

impl World {
    fn new() -> Self {
        let keys = (1..=10).map(|seed| {
            PublicKey::Ed25519(SigningKey::from_bytes(&[seed; 32]).verifying_key().to_bytes())
        });
        let mut world = Self {
            state: State::default(),
            keys: keys.collect(),
            beliefs: Vec::new(),
            position: 0,
            time: 0,
        };
        world.commit(2, Genesis { format: 1, rules: 1, principal: "key 2".into() });
        for (number, role) in ROLES.into_iter().enumerate().filter(|(_, role)| *role != Role::Owner)
        {
            world.commit(
                2,
                Enrol {
                    key: world.keys[number],
                    principal: format!("key {number}"),
                    roles: vec![role],
                },
            );
        }
        let scope: Scope = "global".parse().unwrap();
        let grant = |role| AutoPromotion {
            role,
            scope: scope.clone(),
            max_sensitivity: Sensitivity::Secret,
            min_net_support: 1,
        };
        let auto_promotion = vec![grant(Role::Observer), grant(Role::Reflection)];
        world.commit(
            2,
            Policy { replaces: None, terms: Terms { auto_promotion, ..Terms::default() } },
        );
        let mut source = Source::Label(TEXT);
        for _ in [CITED, CITING] {
            let claim = world.commit(0, claim());
            let cited = world
                .commit(0, evidence(claim, Quality::ModelInference, Relation::Supports, source));
            let belief = world.commit(0, adopt(claim, Truth::Unverified, vec![cited]));
            let checked = world.commit(
                4,
                evidence(claim, Quality::ToolResult, Relation::Supports, Source::Label(TEXT)),
            );
            world.beliefs.push((belief, checked));
            source = Source::Belief(belief);
        }
        world
    }

    fn commit(&mut self, signer: usize, body: impl Into<Body>) -> EventId {
        let id = self.attempt(signer, ROLES[signer], &body.into()).unwrap();
        self.state.keep();
        self.position += 1;
        id
    }

    fn attempt(&mut self, signer: usize, role: Role, body: &Body) -> Option<EventId> {
        self.attempt_over(self.position, signer, role, body)
    }

    /// Tries an event whose signer had seen only those before `fork`.
    fn attempt_over(
        &mut self,
        fork: u64,
        signer: usize,
        role: Role,
        body: &Body,
    ) -> Option<EventId> {
        let (position, id) = (self.position, EventId(u128::from(self.position).to_be_bytes()));
        let content =
            vec![ContentRef { sensitivity: Sensitivity::Internal, digest: Hash::default() }];
        let prior = Head { size: position, root: Hash::default() };
        let envelope = Envelope {
            ledger: Hash::default(),
            id,
            signer: self.keys[signer],
            role,
            time: Timestamp(self.time),
            prior,
            following: 0,
            content,
            body: Vec::new(),
        };
        let placed = PlacedEvent {
            envelope: &envelope,
            body,
            extras: Extras::NONE,
            touched: false,
            position,
            fork,
            has_seen: &|position| position < fork,
        };
        decide(&self.state, &placed).ok().map(|permit| apply(&mut self.state, permit)).map(|()| id)
    }
}

fn claim() -> format::Claim {
    format::Claim {
        statement: TEXT,
        predicate: None,
        scope: "global".parse().unwrap(),
        confidence: 9_000,
        origin: Origin::Inferred,
        expires: None,
        session: None,
    }
}

fn evidence(
    claim: EventId,
    quality: Quality,
    relation: Relation,
    source: Source,
) -> format::Evidence {
    format::Evidence {
        claim,
        quality,
        relation,
        group: None,
        source,
        source_digest: None,
        locator: None,
        span_digest: None,
        quote: None,
    }
}

fn adopt(claim: EventId, truth: Truth, evidence: Vec<EventId>) -> Adopt {
    Adopt { claim, truth, retrieval: Retrieval::Restricted, evidence, signals: Vec::new() }
}
