//! Random events that are plausible on a node, so that most are legal or miss by one condition.

use ledger_audit::Outcome;
use ledger_format::{Role::*, *};
use rand::{RngExt, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use crate::{
    drafts::{self, TEXT},
    extras,
    node::{DAY_MS, Draft, FIRST_DEVICE, Node, SIGNERS, START, Signer, public},
};

pub type Dice = Xoshiro256PlusPlus;

/// The usual principal and roles of each key. Some principals have two keys.
pub const CAST: [(&str, &[Role]); SIGNERS] = [
    ("founder", &[Owner, Reviewer]),
    ("second", &[Owner, Reviewer]),
    ("agent", &[Agent]),
    ("monitor", &[Probe, Sentinel, Observer, System]),
    ("dreamer", &[Probe, Reflection, Policy, Observer]),
    ("third", &[Owner, Reviewer]),
    ("founder", &[Owner, Reviewer, Probe]),
    ("other agent", &[Agent]),
    ("agent", &[Agent]),
    ("fourth", &[Reviewer, Observer]),
    ("monitor", &[Owner, Sentinel]),
    ("founder", &[Owner, Reviewer]),
    ("second", &[Owner, Reviewer]),
];
const PATHS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const SCOPES: [&str; 2] = ["global", "project:shop"];
const SIGNALS: [&str; 2] = ["hidden-text", "override"];
const SOURCES: [&str; 2] = ["docs.example", "docs.example/setup"];
const CITED: [&str; 3] =
    ["https://www.docs.example/setup?page=2", "https://cdn.docs.example", "ci log"];
/// An id that events name before an adoption, or nothing at all, has it.
const FORETOLD: EventId = EventId([7; 16]);

pub struct Writer<'a> {
    dice: &'a mut Dice,
    /// The events that took effect, oldest first.
    known: Vec<(&'a Envelope, &'a Body)>,
    node: &'a Node,
    /// The signer of the group under way.
    signer: Option<Signer>,
}

/// The values that `$pick` gives for the known events that match `$body`, oldest first.
macro_rules! recall {
    ($writer:expr, $envelope:pat, $body:pat $(if $guard:expr)? => $pick:expr) => {
        Vec::from_iter($writer.known.iter().filter_map(|&known| match known {
            ($envelope, $body) $(if $guard)? => Some($pick),
            _ => None,
        }))
    };
}

impl<'a> Writer<'a> {
    pub fn new(dice: &'a mut Dice, node: &'a Node) -> Self {
        let accepted = node
            .events
            .iter()
            .zip(&node.fates)
            .filter(|(_, fate)| matches!(fate.0, Outcome::Accepted));
        let known =
            accepted.map(|(it, _)| (it.record.envelope(), it.record.body().unwrap())).collect();
        Self { dice, known, node, signer: None }
    }

    pub fn group(&mut self, kinds: &[Kind]) -> Vec<Draft> {
        self.signer = None;
        let mut group = Vec::from_iter(kinds.iter().map(|&kind| self.event(kind)));
        if let [Draft { id, role, body: Body::Claim(_), .. }] = group[..]
            && self.chance(0.7)
        {
            let evidence = self.evidence(id);
            let evidence = self.draft(&[role], evidence);
            let adopt = self.adopt(id, vec![evidence.id]);
            group.extend([evidence, self.draft(&[role], adopt)]);
        }
        group
    }

    /// A group of one, in any role.
    pub fn alone(&mut self, body: impl Into<Body>) -> Draft {
        self.signer = None;
        self.draft(Role::ALL, body)
    }

    /// Has a key that usually holds one of `roles` sign `body`.
    fn draft(&mut self, roles: &[Role], body: impl Into<Body>) -> Draft {
        let role = if self.chance(0.05) { self.any(Role::ALL) } else { self.any(roles) };
        let mut holders = recall!(self, _, Body::Enrol(it) if it.roles.contains(&role) => it.key);
        holders.extend(CAST[0].1.contains(&role).then(|| public(0)));
        if self.chance(0.9) {
            let revoked = recall!(self, _, Body::Revoke(it) => it.key);
            holders.retain(|key| !revoked.contains(key));
        }
        let holder = holders.choose(self.dice).copied().filter(|_| self.chance(0.97));
        let holder = (0..SIGNERS).find(|&signer| Some(public(signer)) == holder);
        // In format 1, a device's signature would end the log.
        let has_format_2 = self.node.judge.format() > 1;
        let anyone = self.dice.random_range(0..if has_format_2 { SIGNERS } else { FIRST_DEVICE });
        let signer = *self.signer.get_or_insert(holder.unwrap_or(anyone));
        let body: Body = body.into();
        let fulfils = body.kind() == Kind::Adopt && self.chance(0.02);
        let id = if fulfils { FORETOLD } else { EventId(self.dice.random()) };
        let mut draft = Draft::new(id, signer, role, body);
        // A merge with extras is malformed, and then what follows it is a flaw.
        if draft.body.kind() != Kind::Merge && (has_format_2 || self.chance(0.03)) {
            draft.extras = extras::for_body(self.dice, self.node, &draft.body);
        }
        if self.chance(0.3) {
            draft.sensitivity = self.any(Sensitivity::ALL);
        }
        if self.chance(0.2) {
            draft.clock_error_ms = self.any(&[-100, -40, 40, 100]) * DAY_MS;
        }
        draft.text = (draft.body.kind() == Kind::Evidence).then(|| self.any(&CITED));
        draft.touches = self.chance(0.85);
        draft
    }

    fn event(&mut self, kind: Kind) -> Draft {
        let reason = if self.chance(0.01) { Slot { slot: 1 } } else { TEXT };
        let (roles, body): (&[Role], Body) = match kind {
            Kind::Genesis => (&[Owner], drafts::genesis(1).into()),
            Kind::Upgrade => {
                let (format, rules) = if self.chance(0.85) {
                    (2, 2)
                } else {
                    (self.any(&[0, 1, 2, 3]), self.any(&[0, 1, 2, 3]))
                };
                (&[Owner], Upgrade { format, rules }.into())
            }
            Kind::Enrol => (&[Owner, Owner, Owner, Reviewer], self.enrol().into()),
            Kind::Revoke => (&[Owner], self.revoke().into()),
            Kind::Policy => (&[Owner], self.policy().into()),
            Kind::Claim => {
                let origin =
                    if self.chance(0.2) { self.any(Origin::ALL) } else { Origin::Observed };
                let claim = Claim {
                    origin,
                    scope: self.scope(),
                    confidence: self.any(&[4_999, 5_000, 9_000]),
                    expires: self.chance(0.2).then_some(Timestamp(START.0 + 20 * DAY_MS)),
                    ..drafts::claim()
                };
                if self.chance(0.1) {
                    return self
                        .draft(&[Reviewer], Claim { origin: Origin::UserAsserted, ..claim });
                }
                (&[Agent, Agent, Agent, Agent, Reviewer, Probe, Policy, Observer], claim.into())
            }
            Kind::Evidence => {
                let claim = self.claim();
                (&[Probe, Probe, Observer, Observer, Reviewer, Agent], self.evidence(claim).into())
            }
            Kind::Adopt => {
                let claim = self.claim();
                let evidence = self.evidence_on(claim);
                (
                    &[Agent, Reviewer, Probe, Observer, Observer, Reflection, Reflection],
                    self.adopt(claim, evidence).into(),
                )
            }
            Kind::Transition => return self.transition(),
            Kind::Report => (Role::ALL, Report { belief: self.belief(), reason }.into()),
            Kind::Dismiss => {
                let reports = recall!(self, it, Body::Report(_) => it.id);
                (&[Reviewer], Dismiss { belief: self.belief(), reports, reason }.into())
            }
            Kind::Quarantine => {
                let target =
                    if self.chance(0.06) { Target::Belief(FORETOLD) } else { self.target() };
                (&[Reviewer, Probe, Sentinel, Agent], Quarantine { target, reason }.into())
            }
            Kind::Clear => (&[Reviewer], self.clear().into()),
            Kind::Approve => (&[Reviewer], self.approve().into()),
            Kind::Retire => (&[Reviewer], Retire { file: self.file(), reason: None }.into()),
            Kind::Withdraw => {
                let FileRef { path, digest } = self.file();
                let digest = self.chance(0.5).then_some(digest);
                (&[Reviewer], Withdraw { path, digest, reason: Some(reason) }.into())
            }
            Kind::Labels => {
                let (FileRef { path, digest }, signals) = (self.file(), self.signals(0.3));
                let label = Some(self.any(Label::ALL));
                let entries = vec![Sighting { path, digest: Some(digest), label, signals }];
                (Role::ALL, Labels { entries }.into())
            }
            Kind::Refusal => {
                let (rule, target) = ("authority".to_owned(), Some(self.target()));
                (Role::ALL, Refusal { rule, attempted: self.any(Kind::ALL), target }.into())
            }
            Kind::Erase => {
                let events = vec![self.any_event(), self.any_event(), self.any_event(), FORETOLD];
                (&[Owner], Erase { events, reason }.into())
            }
            Kind::Acknowledge => (&[Owner], Acknowledge { event: self.violation(), reason }.into()),
            Kind::Receipt => {
                let (beliefs, files) = (vec![self.belief()], vec![self.file()]);
                (Role::ALL, Receipt { session: None, beliefs, files }.into())
            }
            Kind::Task => (Role::ALL, self.task().into()),
            Kind::Activity => (Role::ALL, Activity { session: None, actions: reason }.into()),
            Kind::Cover => (Role::ALL, Cover { leaves: vec![Hash::default()] }.into()),
            other => panic!("nothing writes a random {other}"),
        };
        self.draft(roles, body)
    }

    fn enrol(&mut self) -> Enrol {
        if let Some(&earlier) = recall!(self, _, Body::Enrol(it) => it).last()
            && self.chance(0.35)
        {
            return earlier.clone();
        }
        let signer = self.dice.random_range(1..SIGNERS);
        let (principal, roles) = CAST[signer];
        let mut enrol = drafts::enrol(signer, principal, roles);
        match self.dice.random_range(0..20) {
            0 => enrol.key = PublicKey::Ed25519([0; 32]),
            1 => enrol.roles = self.some(Role::ALL, 0.3),
            2 | 3 => enrol.roles = self.any(&CAST).1.to_vec(),
            4 | 5 => self.any(&CAST).0.clone_into(&mut enrol.principal),
            _ => {}
        }
        enrol
    }

    fn revoke(&mut self) -> Revoke {
        let mut keys = Vec::from_iter(self.known.iter().map(|(envelope, _)| envelope.signer));
        keys.extend(recall!(self, _, Body::Enrol(it) => it.key));
        keys.push(public(self.dice.random_range(0..SIGNERS)));
        let since = self.chance(0.6).then(|| self.dice.random_range(0..self.node.size() + 3));
        Revoke { key: self.recent(&keys, 0.85).unwrap(), since, reason: TEXT }
    }

    fn policy(&mut self) -> ledger_format::Policy {
        let earlier = recall!(self, envelope, Body::Policy(it) => (envelope.id, it));
        let mut policy = drafts::first_policy(self.any(&[1, 2, 2, 3]));
        if let Some((id, vote)) = self.recent(&earlier, 0.15) {
            if self.chance(0.4) {
                return vote.clone();
            }
            policy.replaces = if self.chance(0.7) { Some(id) } else { vote.replaces };
        }
        for role in self.some(&[Reflection, Observer, Observer], 0.65) {
            policy.terms.auto_promotion.push(AutoPromotion {
                role,
                scope: self.scope(),
                max_sensitivity: self.any(&Sensitivity::ALL[1..]),
                min_net_support: self.any(&[1, 1, 2]),
            });
        }
        for belief in self.some(&recall!(self, it, Body::Adopt(_) => it.id), 0.6) {
            let command = vec!["true".to_owned()];
            policy.terms.probes.push(ledger_format::Probe { belief, command, timeout_seconds: 1 });
        }
        // The later reasons to withhold a belief show only if its states are let through.
        if self.chance(0.7) {
            policy.terms.context_policies[0] = ContextPolicy {
                truth: self.some(Truth::ALL, 0.95),
                retrieval: self.some(Retrieval::ALL, 0.95),
                security: self.some(Security::ALL, 0.9),
                max_age_seconds: self.chance(0.6).then_some(30 * 86_400),
                uncertainties: self.chance(0.7),
                user_asserted_takes_priority: self.chance(0.5),
                ..ContextPolicy::default()
            };
        }
        policy
    }

    fn evidence(&mut self, claim: EventId) -> Evidence {
        use Relation::{Contextualizes, Contradicts, Supports};
        let qualities = if self.chance(0.8) { &Quality::ALL[..3] } else { Quality::ALL };
        Evidence {
            quality: self.any(qualities),
            relation: self.any(&[
                Supports,
                Supports,
                Supports,
                Supports,
                Contradicts,
                Contextualizes,
            ]),
            group: self.chance(0.3).then(|| self.any(&["monitor", "lab"]).to_owned()),
            source: match self.dice.random_range(0..8) {
                0..=2 if !recall!(self, _, Body::Adopt(_) => ()).is_empty() => {
                    Source::Belief(self.belief())
                }
                3 | 4 => Source::File(self.file().path),
                _ => Source::Url(TEXT),
            },
            source_digest: self.chance(0.5).then(|| self.file().digest),
            ..drafts::evidence(claim)
        }
    }

    fn adopt(&mut self, claim: EventId, evidence: Vec<EventId>) -> Adopt {
        let mut adopt = Adopt { evidence, signals: self.signals(0.06), ..drafts::adopt(claim) };
        match self.dice.random_range(0..12) {
            0 => (adopt.truth, adopt.retrieval) = (Truth::Supported, Retrieval::Normal),
            1 => (adopt.truth, adopt.retrieval) = (self.any(Truth::ALL), self.any(Retrieval::ALL)),
            2 => adopt.truth = self.any(Truth::ALL),
            3 => adopt.retrieval = self.any(Retrieval::ALL),
            4..=10 if adopt.evidence.len() > 1 => adopt.truth = Truth::Supported,
            _ => {}
        }
        adopt
    }

    fn transition(&mut self) -> Draft {
        let belief = self.belief();
        let adoption =
            recall!(self, envelope, Body::Adopt(it) if envelope.id == belief => it).pop();
        let evidence = self.evidence_on(adoption.map_or(FORETOLD, |adoption| adoption.claim));
        let axis = self.any(&[Axis::Truth, Axis::Retrieval, Axis::Security, Axis::Freshness]);
        let states = drafts::states(axis);
        let mut past = vec![states[usize::from(axis == Axis::Retrieval)]];
        past.extend(
            adoption
                .iter()
                .flat_map(|it| [Status::Truth(it.truth), Status::Retrieval(it.retrieval)]),
        );
        past.extend(recall!(self, _, Body::Transition(it) if it.belief == belief => it.to));
        past.extend(recall!(self, _, Body::Quarantine(it) if it.target == Target::Belief(belief)
            => Status::Security(Security::Quarantined)));
        past.retain(|status| status.axis() == axis);
        let from =
            if self.chance(0.1) { self.any(&states) } else { self.recent(&past, 0.15).unwrap() };
        let to = self.any(&states);
        let mut transition = drafts::transition(belief, from, to, &evidence);
        let roles: &[Role] = match self.dice.random_range(0..15) {
            0 | 1 => {
                transition = Transition { evidence, ..drafts::support(belief, FORETOLD) };
                &[Reviewer, Reviewer, Probe, Probe, Observer, Reflection]
            }
            10 | 11 => {
                transition =
                    drafts::retrieval(belief, Retrieval::Restricted, Retrieval::Normal, &evidence);
                &[Reviewer, Reviewer, Probe]
            }
            2 => {
                transition = drafts::hide(belief);
                &[Agent]
            }
            _ if axis == Axis::Freshness => &[System, System, System, Reviewer, Probe, Observer],
            3 | 4 => Role::ALL,
            12..=14 => &[Sentinel, Sentinel, Probe, Policy, Reflection],
            _ => &[Reviewer],
        };
        if transition.to == Status::Truth(Truth::Superseded) && self.chance(0.4) {
            transition.successor = Some(self.belief());
        }
        self.draft(roles, transition)
    }

    fn clear(&mut self) -> Clear {
        let votes = recall!(self, _, Body::Clear(it) => it);
        if let Some(earlier) = self.recent(&votes, 0.3).filter(|_| self.chance(0.4)) {
            return earlier.clone();
        }
        let mut opened =
            recall!(self, envelope, Body::Quarantine(it) => (it.target.clone(), envelope.id));
        opened.extend(recall!(self, envelope, Body::Adopt(it) if !it.signals.is_empty()
            => (Target::Belief(envelope.id), envelope.id)));
        let chosen = self.recent(&opened, 0.4).filter(|_| self.chance(0.75));
        let target = chosen.map_or_else(|| self.target(), |(target, _)| target);
        let open = Vec::from_iter(opened.iter().filter(|it| it.0 == target).map(|it| it.1));
        let mut clear = drafts::clear(target, &self.some(&open, 0.8));
        clear.lifts.sort();
        if matches!(clear.target, Target::File(_)) {
            clear.signals = self.signals(0.6);
        }
        clear
    }

    fn approve(&mut self) -> Approve {
        let entry = |writer: &mut Self, path| Reviewed {
            file: drafts::file(path, writer.any(&[1, 1, 1, 2])),
            label: if writer.chance(0.1) { writer.any(Label::ALL) } else { Label::UserAuthored },
            signals: writer.signals(0.15),
        };
        let paths = self.any(&[&PATHS[..1], &PATHS[..1], &PATHS[1..], &PATHS]);
        Approve { entries: paths.iter().map(|path| entry(self, path)).collect() }
    }

    fn task(&mut self) -> Task {
        Task {
            task_id: TEXT,
            claims: vec![self.claim()],
            coverage: vec![Coverage { source: TEXT, method: TEXT, scope: TEXT }],
            gaps: Vec::new(),
            verdict: self.any(TaskVerdict::ALL),
            checked: 1,
            failed: 0,
            report: None,
        }
    }

    fn claim(&mut self) -> EventId {
        self.one_of(&recall!(self, it, Body::Claim(_) => it.id))
    }

    fn belief(&mut self) -> EventId {
        if self.chance(0.1) {
            let adoptions = self.node.events.iter().map(|it| &it.record);
            let lost_or_not = adoptions.filter(|it| matches!(it.body(), Some(Body::Adopt(_))));
            return self.one_of(&Vec::from_iter(lost_or_not.map(|it| it.envelope().id)));
        }
        self.one_of(&recall!(self, it, Body::Adopt(_) => it.id))
    }

    fn evidence_on(&mut self, claim: EventId) -> Vec<EventId> {
        let on_claim =
            recall!(self, envelope, Body::Evidence(it) if it.claim == claim => envelope.id);
        let mut named = self.some(&on_claim, 0.85);
        named.extend(self.chance(0.04).then(|| self.any_event()));
        named.sort();
        named
    }

    fn violation(&mut self) -> EventId {
        let refused = self.node.fates.iter().filter_map(|fate| match fate.0 {
            Outcome::Violation(at, _) | Outcome::Void(at, _) => {
                Some(self.node.events[at as usize].record.envelope().id)
            }
            _ => None,
        });
        self.one_of(&Vec::from_iter(refused))
    }

    fn any_event(&mut self) -> EventId {
        self.node.events.choose(self.dice).unwrap().record.envelope().id
    }

    /// Mostly one of `ids`, and now and then something else.
    fn one_of(&mut self, ids: &[EventId]) -> EventId {
        match self.dice.random_range(0..50) {
            0 => self.any_event(),
            1 => FORETOLD,
            _ => self.recent(ids, 0.35).unwrap_or(FORETOLD),
        }
    }

    fn target(&mut self) -> Target {
        if self.chance(if self.node.judge.format() > 1 { 0.1 } else { 0.01 }) {
            return Target::Source(self.any(&SOURCES).to_owned());
        }
        let beliefs = recall!(self, _, Body::Adopt(_) => ()).len();
        let odds = if beliefs == 0 { 0.1 } else { 0.7 };
        if self.chance(odds) { Target::Belief(self.belief()) } else { Target::File(self.file()) }
    }

    fn file(&mut self) -> FileRef {
        drafts::file(PATHS[usize::from(self.chance(0.25))], self.any(&[1, 1, 1, 2]))
    }

    fn scope(&mut self) -> Scope {
        SCOPES[usize::from(self.chance(0.2))].parse().unwrap()
    }

    fn signals(&mut self, odds: f64) -> Vec<String> {
        self.some(&SIGNALS, odds).into_iter().map(str::to_owned).collect()
    }

    /// The last item, or with the given odds each time, the one before. So events pile up on few targets.
    fn recent<T: Clone>(&mut self, items: &[T], odds: f64) -> Option<T> {
        items.iter().rev().find(|_| !self.chance(odds)).or(items.first()).cloned()
    }

    fn some<T: Copy>(&mut self, items: &[T], odds: f64) -> Vec<T> {
        items.iter().copied().filter(|_| self.chance(odds)).collect()
    }

    fn any<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(self.dice).unwrap()
    }

    fn chance(&mut self, odds: f64) -> bool {
        self.dice.random_bool(odds)
    }
}
