//! What both versions of the rules refuse, and under which rule.

use crate::node::*;

/// Each scene ends in the event whose fate is given.
type Scene = fn(&mut Node) -> String;

fn checked_by(node: &mut Node, actor: Actor, note: Note) -> EventId {
    node.accept(actor, evidence(note.claim, Quality::ToolResult))
}

fn observer_promotes(node: &mut Node, grant: AutoPromotion) -> String {
    let note = node.note();
    node.set(|terms, _| terms.auto_promotion.push(grant));
    let checked = checked_by(node, OBSERVER, note);
    node.attempt(OBSERVER, node.step(note, SUPPORTED, &[checked]))
}

/// The fate of what `theirs` writes last, once it is carried in behind what `ours` writes.
fn race(node: &mut Node, ours: impl Fn(&mut Node), theirs: impl Fn(&mut Node)) -> String {
    let mut other = node.fork();
    theirs(&mut other);
    ours(node);
    node.merge(AGENT, &other);
    node.fate(other.newest())
}

fn withdrawal(digest: Option<Hash>) -> Withdraw {
    Withdraw { path: PATH.to_owned(), digest, reason: None }
}

fn approval_of(edit: fn(&mut Reviewed)) -> Approve {
    let mut approval = approval(1);
    edit(&mut approval.entries[0]);
    approval
}

const MALICIOUS: Status = Status::Security(Security::Malicious);
const CLEAN: Status = Status::Security(Security::Clean);

fn quarantined(node: &mut Node) -> Note {
    let note = node.note();
    node.accept(SENTINEL, quarantine(Target::Belief(note.id)));
    note
}

#[rustfmt::skip]
const SCENES: &[(&str, Scene)] = &[
    ("authority", |it| it.attempt(STRANGER, claim())),
    ("authority", |it| it.attempt(OWNER, claim())),
    ("authority", |it| it.attempt(Actor { role: Role::Probe, ..AGENT }, Labels { entries: Vec::new() })),
    ("authority", |it| it.attempt(OWNER, Genesis { format: 1, rules: 1, principal: "again".into() })),
    ("authority", |it| it.attempt(REVIEWER, Erase { events: Vec::new(), reason: TEXT })),
    ("malformed", |it| it.attempt(AGENT, Claim { confidence: u16::MAX, ..claim() })),
    ("precondition", |it| it.attempt(AGENT, evidence(EventId([9; 16]), Quality::ToolResult))),
    ("precondition", |it| {
        let (note, source) = (it.note(), Source::Belief(EventId([9; 16])));
        it.attempt(AGENT, Evidence { source, ..evidence(note.claim, Quality::ToolResult) })
    }),
    // Moves.
    ("no-self-promotion", |it| { let note = it.note(); it.shift(AGENT, note, SUPPORTED) }),
    ("no-self-promotion", |it| { let note = it.note(); it.shift(AGENT, note, HIDDEN); it.shift(AGENT, note, RESTRICTED) }),
    ("accepted", |it| { let note = it.note(); it.shift(AGENT, note, HIDDEN) }),
    ("authority", |it| { let note = it.note(); it.shift(AGENT, note, BLOCKED) }),
    ("authority", |it| { let note = it.note_of(PROBE, claim(), Source::Label(TEXT)); it.shift(AGENT, note, HIDDEN) }),
    ("authority", |it| { let note = it.note(); it.shift(REVIEWER, note, SUPPORTED); it.shift(AGENT, note, HIDDEN) }),
    ("void", |it| {
        let note = it.note();
        race(it, |it| _ = it.shift(REVIEWER, note, SUPPORTED), |it| _ = it.shift(AGENT, note, HIDDEN))
    }),
    ("void", |it| {
        let note = it.note();
        race(it, |it| _ = it.shift(SECOND_REVIEWER, note, NORMAL), |it| _ = it.shift(REVIEWER, note, NORMAL))
    }),
    ("precondition", |it| { let note = it.note(); it.attempt(REVIEWER, Transition { from: NORMAL, ..it.step(note, HIDDEN, &[]) }) }),
    ("precondition", |it| {
        let (note, successor) = (it.note(), Some(EventId([9; 16])));
        it.attempt(REVIEWER, Transition { successor, ..it.step(note, Status::Truth(Truth::Superseded), &[]) })
    }),
    // The evidence gate.
    ("evidence-gate", |it| { let note = it.note(); it.promote(REVIEWER, note, &[]) }),
    ("evidence-gate", |it| { let (note, other) = (it.note(), it.note()); it.promote(REVIEWER, note, &[other.cited]) }),
    ("evidence-gate", |it| {
        let note = it.note();
        it.bind_probe(note);
        checked_by(it, PROBE, note);
        it.promote(PROBE, note, &[note.cited])
    }),
    ("evidence-gate", |it| {
        let note = it.note();
        it.bind_probe(note);
        it.accept(OBSERVER, Evidence { relation: Relation::Contradicts, ..evidence(note.claim, Quality::ToolResult) });
        let checked = checked_by(it, PROBE, note);
        it.promote(PROBE, note, &[checked])
    }),
    ("accepted", |it| observer_promotes(it, grant(Role::Observer, 1))),
    ("evidence-gate", |it| observer_promotes(it, grant(Role::Reflection, 1))),
    ("evidence-gate", |it| observer_promotes(it, AutoPromotion { scope: "repo:a".parse().unwrap(), ..grant(Role::Observer, 1) })),
    ("evidence-gate", |it| observer_promotes(it, AutoPromotion { max_sensitivity: Sensitivity::Public, ..grant(Role::Observer, 1) })),
    // Quarantine.
    ("quarantine-one-way", |it| { let note = quarantined(it); it.shift(REVIEWER, note, CLEAN) }),
    ("quarantine-one-way", |it| { let note = it.note(); it.shift(REVIEWER, note, Status::Security(Security::Quarantined)) }),
    ("quarantine-one-way", |it| { let note = quarantined(it); it.attempt(SENTINEL, clearance(it.state(), Target::Belief(note.id))) }),
    ("quarantine-one-way", |it| { let note = quarantined(it); it.shift(SENTINEL, note, MALICIOUS); it.shift(REVIEWER, note, CLEAN) }),
    ("quarantine-one-way", |it| {
        let note = quarantined(it);
        it.shift(REVIEWER, note, MALICIOUS);
        it.accept(SENTINEL, quarantine(Target::Belief(note.id)));
        it.attempt(REVIEWER, clearance(it.state(), Target::Belief(note.id)))
    }),
    ("precondition", |it| it.attempt(REVIEWER, clearance(it.state(), Target::File(version(1))))),
    ("precondition", |it| {
        let note = quarantined(it);
        it.attempt(REVIEWER, Clear { lifts: vec![note.id], ..clearance(it.state(), Target::Belief(note.id)) })
    }),
    // The baseline.
    ("baseline-integrity", |it| it.attempt(REVIEWER, approval_of(|it| it.label = Label::External))),
    ("baseline-integrity", |it| it.attempt(REVIEWER, approval_of(|it| it.signals.push("override".into())))),
    ("baseline-integrity", |it| { it.accept(SENTINEL, quarantine(Target::File(version(1)))); it.attempt(REVIEWER, approval(1)) }),
    ("void", |it| race(it, |it| _ = it.accept(REVIEWER, withdrawal(Some(version(1).digest))), |it| _ = it.accept(REVIEWER, approval(1)))),
    ("accepted", |it| race(it, |it| _ = it.accept(REVIEWER, withdrawal(Some(version(2).digest))), |it| _ = it.accept(REVIEWER, approval(1)))),
    // Keys and policy.
    ("authority", |it| it.attempt(REVIEWER, Actor { role: Role::Probe, ..STRANGER }.enrolment())),
    ("authority", |it| it.attempt(OWNER, Enrol { roles: vec![Role::Probe, Role::Agent], ..STRANGER.enrolment() })),
    ("authority", |it| it.attempt(OWNER, Enrol { principal: PROBE.name(), ..STRANGER.enrolment() })),
    ("authority", |it| it.attempt(OWNER, Enrol { key: PublicKey::Ed25519([0; 32]), ..STRANGER.enrolment() })),
    ("precondition", |it| it.attempt(OWNER, AGENT.enrolment())),
    ("precondition", |it| it.attempt(OWNER, revocation(STRANGER, None))),
    ("authority", |it| it.attempt(OWNER, revocation(OWNER, None))),
    ("authority", |it| {
        it.accept(REVIEWER, STRANGER.enrolment());
        it.accept(OWNER, revocation(REVIEWER, Some(0)));
        it.attempt(STRANGER, claim())
    }),
    ("authority", |it| { it.accept(OWNER, revocation(REVIEWER, None)); it.attempt(REVIEWER, quarantine(Target::File(version(1)))) }),
    ("void", |it| race(it, |it| _ = it.accept(OWNER, revocation(REVIEWER, None)), |it| _ = it.accept(REVIEWER, approval(1)))),
    ("accepted", |it| race(it, |it| _ = it.accept(OWNER, revocation(REVIEWER, None)), |it| _ = it.accept(REVIEWER, withdrawal(None)))),
    ("void", |it| race(it, |it| _ = it.accept(OWNER, revocation(REVIEWER, Some(0))), |it| _ = it.accept(REVIEWER, withdrawal(None)))),
    ("void", |it| race(it, |it| _ = it.accept(OWNER, revocation(REVIEWER, None)), |it| {
        it.accept(REVIEWER, STRANGER.enrolment());
        it.accept(STRANGER, claim());
    })),
    ("authority", |it| {
        race(it, |it| _ = it.accept(REVIEWER, STRANGER.enrolment()), |it| _ = it.accept(OWNER, revocation(REVIEWER, None)));
        it.attempt(STRANGER, claim())
    }),
    ("void", |it| race(it, |it| it.set(|terms, _| terms.receipts = false), |it| it.set(|terms, _| terms.strict_hooks = true))),
    ("precondition", |it| {
        let event = it.write(STRANGER, claim());
        it.accept(OWNER, Acknowledge { event, reason: TEXT });
        it.attempt(OWNER, Acknowledge { event, reason: TEXT })
    }),
];

#[test]
fn each_scene_ends_as_the_rules_say() {
    for version in [1, 2] {
        let start = Node::new(version);
        for (number, (expected, scene)) in SCENES.iter().enumerate() {
            assert_eq!(scene(&mut start.fork()), *expected, "scene {number} under rules {version}");
        }
    }
}

#[test]
fn a_repeated_vote_is_named() {
    let mut node = Node::new(2);
    node.set(|terms, settings| (terms.quorum, settings.belief_quorum) = (2, 2));
    let note = node.note();
    let votes: [(Body, String); 2] = [
        (approval(1).into(), PATH.to_owned()),
        (node.step(note, NORMAL, &[note.cited]).into(), note.id.short().to_string()),
    ];
    for (vote, name) in votes {
        node.accept(REVIEWER, vote.clone());
        let again = node.write(REVIEWER, vote);
        assert!(node.outcome(again).unwrap().refusal.message.contains(&name));
    }
}
