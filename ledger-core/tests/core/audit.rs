//! The audit, and what it can be pinned to.

use ed25519_dalek::Signer as _;
use ledger_core::{
    audit::{self, Audit},
    pins::Pinned,
    replay::Replay,
};

use crate::node::*;

fn audit_of(log: &[Verified], pins: Pinned) -> Audit {
    audit::run(&mut Replay::default(), log.iter().cloned().map(Ok), pins, |_, _| {}).unwrap()
}

fn breaches(audit: &Audit) -> Vec<(u64, &str)> {
    audit.violations.iter().map(|breach| (breach.position, breach.rule)).collect()
}

fn checkpoint(node: &Node, signer: Actor) -> SignedCheckpoint {
    let checkpoint = Checkpoint { ledger: node.replay.ledger_id(), head: node.replay.head() };
    let signature = signer.secret().sign(checkpoint.text().as_bytes());
    checkpoint.note(&signer.key(), &signature.to_vec()).parse().unwrap()
}

#[test]
fn it_names_a_checkpoints_signer_and_can_be_told_whose_count() {
    let mut node = Node::new(2);
    let impostor = Enrol { principal: "role:reviewer".to_owned(), ..STRANGER.enrolment() };
    node.accept(REVIEWER, impostor);
    let fingerprint = REVIEWER.key().to_string();
    for (signer, wanted, passes, is_warned) in [
        (AGENT, None, true, true),
        (REVIEWER, None, true, false),
        (AGENT, Some("role:reviewer"), false, false),
        (STRANGER, Some("role:reviewer"), false, false),
        (REVIEWER, Some("role:reviewer"), true, false),
        (AGENT, Some("key 3"), true, false),
        (REVIEWER, Some("key 3"), false, false),
        (REVIEWER, Some(&fingerprint), true, false),
        (OWNER, Some(&fingerprint), false, false),
    ] {
        let (note, wanted) = (checkpoint(&node, signer), Vec::from_iter(wanted.map(str::to_owned)));
        let pins =
            Pinned { checkpoint: Some(&note), checkpoint_signers: &wanted, ..Pinned::default() };
        let audit = audit_of(&node.log, pins);
        let warns = audit.caveats.iter().any(|caveat| caveat.contains("--checkpoint-signer"));
        assert_eq!((audit.ok, warns), (passes, is_warned), "{signer:?}, {wanted:?}");
        assert_eq!(audit.checkpoint_signer.map(|it| it.principal), passes.then(|| signer.name()));
    }
}

#[test]
fn a_checkpoint_must_be_in_the_log_and_by_a_key_that_was_live_then() {
    let mut node = Node::new(2);
    let mut other = node.fork();
    other.accept(AGENT, claim());
    let too_early = checkpoint(&node, STRANGER);
    node.accept(OWNER, STRANGER.enrolment());
    let in_time = checkpoint(&node, STRANGER);
    node.accept(OWNER, revocation(STRANGER, None));
    let found = |log: &[Verified], note: &SignedCheckpoint| {
        let audit = audit_of(log, Pinned { checkpoint: Some(note), ..Pinned::default() });
        breaches(&audit).iter().map(|(position, _)| *position).collect::<Vec<_>>()
    };
    assert_eq!(found(&node.log, &in_time), [0; 0]);
    assert_eq!(found(&node.log, &too_early), [8]);
    assert_eq!(found(&node.log, &checkpoint(&node, STRANGER)), [10]);
    assert_eq!(found(&node.log, &checkpoint(&other, OWNER)), [9]);
    assert_eq!(found(&node.log[..7], &in_time), [7]);
}

#[test]
fn it_counts_what_it_read_and_lists_what_failed() {
    let mut node = Node::new(1);
    node.accept(OWNER, Upgrade { format: 2, rules: 2 });
    let device = Actor { seed: 30, role: Role::Reviewer, touch: Some(true) };
    node.accept(OWNER, device.enrolment());
    let mut theirs = node.fork();
    theirs.accept(REVIEWER, approval(2));
    node.accept(device, approval(1));
    node.accept(device, Retire { file: version(2), reason: None });
    let [excused, open] = [(); 2].map(|()| node.write(AGENT, approval(3)));
    node.accept(OWNER, Acknowledge { event: excused, reason: TEXT });
    node.merge(AGENT, &theirs);
    let audit = audit_of(&node.log, Pinned::default());
    assert_eq!(breaches(&audit), [(node.position(open), "authority")]);
    assert_eq!((audit.events, audit.void, audit.acknowledged.len()), (18, 1, 1));
    assert_eq!((audit.format, audit.rules, audit.touched, audit.untouched), (2, 2, 1, 11));
    assert!(audit.invariants.iter().map(|it| it.examined).eq([18, 18, 18, 0, 0, 0, 4, 13]));
    assert!(audit.require_ok().is_err() && audit.caveats.len() == 2);

    let pins = Pinned { ledger_id: Some(Hash::default()), ..Pinned::default() };
    let cut = audit_of(&node.log[..17], pins);
    assert_eq!(breaches(&cut), [(0, "ledger-id"), (14, "authority"), (17, "incomplete")]);
    assert_eq!(cut.caveats.len(), 1);
}

#[test]
fn text_that_is_missing_and_not_erased_fails_only_when_it_is_required() {
    let mut node = Node::new(2);
    let [erased, _] = [(); 2].map(|()| node.accept(AGENT, claim()));
    node.accept(OWNER, Erase { events: vec![erased], reason: TEXT });
    node.log[9..11].iter_mut().for_each(|event| event.detach(|_| true));
    for (up_to, expected, caveats) in [
        (None, vec![], 3),
        (Some(Sensitivity::Public), vec![], 2),
        (Some(Sensitivity::Internal), vec![(10, "missing-content")], 2),
    ] {
        let audit = audit_of(&node.log, Pinned { up_to, ..Pinned::default() });
        assert_eq!(
            (breaches(&audit), audit.content_withheld, audit.caveats.len()),
            (expected, 1, caveats)
        );
    }
}

#[test]
fn a_log_with_no_sound_first_event_has_no_id() {
    let node = Node::new(2);
    assert_eq!(audit_of(&node.log[..1], Pinned::default()).ledger_id, Some(node.log[0].leaf()));
    assert_eq!(audit_of(&node.log[1..], Pinned::default()).ledger_id, None);
}
