//! Under rules 2, no program's key beats a person's decision. Each test is one way to try.

use ledger_format::{
    Retrieval::{Blocked, Normal, Restricted},
    *,
};
use serde_json::json;

use crate::{
    both::{self, audit_node},
    damage,
    drafts::*,
    node::{DAY_MS, Draft, FIRST_DEVICE, Node, public},
    script::*,
};

#[derive(Clone, Copy)]
struct Note {
    claim: EventId,
    evidence: EventId,
    belief: EventId,
}

/// An agent's belief, with one piece of evidence from `source` as its basis.
fn note(node: &mut Node, source: Source) -> Note {
    let claim = node.write(AGENT, claim());
    let evidence = node.write(AGENT, Evidence { source, ..evidence(claim) });
    let belief = node.write(AGENT, Adopt { evidence: vec![evidence], ..adopt(claim) });
    Note { claim, evidence, belief }
}

fn promote(node: &mut Node, actor: Actor, belief: EventId, named: EventId) {
    node.write(actor, support(belief, named));
    node.write(actor, retrieval(belief, Restricted, Normal, &[named]));
}

fn binding(belief: EventId) -> Policy {
    let probes = vec![Probe { belief, command: vec!["true".to_owned()], timeout_seconds: 1 }];
    Policy { replaces: None, terms: Terms { probes, ..Terms::default() } }
}

fn with_a_note() -> (Script, Note) {
    let mut script = Script::in_format(2);
    let note = note(&mut script.node, Source::Label(TEXT));
    (script, note)
}

#[test]
fn a_probe_raises_only_what_policy_binds_to_it() {
    let (mut script, Note { claim, belief, .. }) = with_a_note();
    let seen = script.allows(PROBE, evidence(claim));
    script.refuses("evidence-gate", PROBE, support(belief, seen));
    assert_eq!(script.gate(belief), "unverified");
    script.allows(OWNER, binding(belief));
    promote(&mut script.node, PROBE, belief, seen);
    assert_eq!(script.gate(belief), "served");
    script.ends_with_void(0);
}

#[test]
fn a_probe_cannot_replace_or_outvote_a_reviewers_check() {
    let (mut script, Note { claim, belief, .. }) = with_a_note();
    script.allows(OWNER, binding(belief));
    let (quality, relation) = (Quality::HumanAssertion, Relation::Contradicts);
    script.allows(REVIEWER, Evidence { quality, relation, ..evidence(claim) });
    let in_her_name = Evidence { group: Some("founder".to_owned()), ..evidence(claim) };
    let mut named = vec![script.allows(PROBE, in_her_name)];
    script.refuses("evidence-gate", PROBE, support(belief, named[0]));
    named.push(script.allows(PROBE, evidence(claim)));
    named.sort();
    script.refuses("authority", PROBE, Transition { evidence: named, ..support(belief, claim) });
    script.ends_with_void(0);
}

#[test]
fn only_a_reviewer_reverses_a_reviewers_demotion_even_from_before_the_upgrade() {
    let mut script = Script::in_format(1);
    let Note { claim, belief, .. } = note(&mut script.node, Source::Label(TEXT));
    script.allows(OWNER, binding(belief));
    let seen = script.allows(PROBE, evidence(claim));
    promote(&mut script.node, PROBE, belief, seen);
    script.allows(REVIEWER, retrieval(belief, Normal, Restricted, &[]));
    let mut offline = script.node.clone();
    offline.write(PROBE, retrieval(belief, Restricted, Normal, &[seen]));
    script.allows(OWNER, UPGRADE);
    script.carries(&offline);
    script.refuses("authority", PROBE, retrieval(belief, Restricted, Normal, &[seen]));
    assert_eq!(script.gate(belief), "restricted");
    script.allows(REVIEWER, retrieval(belief, Restricted, Normal, &[seen]));
    assert_eq!(script.gate(belief), "served");
    script.ends_with_void(1);
}

#[test]
fn a_system_key_cannot_expire_a_reviewers_assertion_early_even_with_a_false_clock() {
    const SYSTEM: Actor = (6, Role::System);
    let mut script = Script::in_format(2);
    script.allows(OWNER, enrol(SYSTEM.0, "sweeper", &[Role::System]));
    let expires = Some(Timestamp(crate::node::START.0 + 10 * DAY_MS));
    let claim = script.allows(REVIEWER, Claim { origin: Origin::UserAsserted, expires, ..claim() });
    let named = script.allows(REVIEWER, evidence(claim));
    let belief = script.allows(REVIEWER, adopt(claim));
    promote(&mut script.node, REVIEWER, belief, named);
    let [fresh, stale, expired] =
        [Freshness::Fresh, Freshness::Stale, Freshness::Expired].map(Status::Freshness);
    script.allows(SYSTEM, transition(belief, fresh, stale, &[]));
    script.refuses("authority", SYSTEM, transition(belief, stale, expired, &[]));
    let expiry = script.node.draft(SYSTEM, transition(belief, stale, expired, &[]));
    script.node.append(&[Draft { clock_error_ms: 20 * DAY_MS, ..expiry }]);
    assert_eq!(script.gate(belief), "served");
    script.ends_with_void(0);
}

#[test]
fn a_refused_carrier_cannot_void_a_reviewers_block() {
    let (mut script, Note { evidence, belief, .. }) = with_a_note();
    promote(&mut script.node, REVIEWER, belief, evidence);
    let mut offline = script.node.clone();
    offline.write(REVIEWER, retrieval(belief, Normal, Blocked, &[]));
    script.expects("authority");
    let merge = script.node.draft((AGENT.0, Role::Reviewer), script.node.view_of(&offline));
    script.node.carry(merge, &offline);
    assert_eq!(script.gate(belief), "blocked");
    script.ends_with_void(0);
}

#[test]
fn an_agent_cannot_taint_an_unpublished_promotion_but_a_reviewer_can() {
    for (quarantiner, result) in [(AGENT, "served"), (SECOND_REVIEWER, "tainted")] {
        let (mut script, cited) = with_a_note();
        let Note { evidence, belief, .. } = note(&mut script.node, Source::Belief(cited.belief));
        let mut offline = script.node.clone();
        promote(&mut offline, REVIEWER, belief, evidence);
        script.allows(quarantiner, quarantine(Target::Belief(cited.belief)));
        script.carries(&offline);
        assert_eq!(script.gate(belief), result);
        script.ends_with_void(0);
    }
}

#[test]
fn an_agent_cannot_adopt_a_reviewers_claim_with_a_signal() {
    let mut script = Script::in_format(2);
    let claim = script.allows(REVIEWER, claim());
    script.refuses(
        "authority",
        AGENT,
        Adopt { signals: vec!["override".to_owned()], ..adopt(claim) },
    );
    script.allows(REVIEWER, adopt(claim));
    script.ends_with_void(0);
}

#[test]
fn a_quarantine_holds_on_the_claim_when_its_adoption_is_void() {
    let mut script = Script::in_format(2);
    let claim = script.allows(AGENT, claim());
    let mut offline = script.node.clone();
    let lost = offline.write(AGENT, adopt(claim));
    offline.write(REVIEWER, quarantine(Target::Belief(lost)));
    script.allows(AGENT, evidence(claim));
    let belief = script.allows(AGENT, adopt(claim));
    script.carries(&offline);
    assert_eq!(script.gate(belief), "quarantined");
    script.ends_with_void(1);
}

#[test]
fn an_upgrade_is_a_vote() {
    let mut script = Script::in_format(1);
    script.allows(OWNER, first_policy(2));
    for (owner, version) in [(OWNER, 1), (SECOND_OWNER, 2)] {
        script.allows(owner, UPGRADE);
        let report = audit_node(&script.node);
        assert_eq!(json!([report["format"], report["rules"]]), json!([version, version]));
    }
    script.ends_with_void(0);
}

#[test]
fn backdated_evidence_ages_nothing() {
    let (mut script, Note { claim, belief, .. }) = with_a_note();
    script.allows(OWNER, binding(belief));
    let seen = script.allows(PROBE, evidence(claim));
    promote(&mut script.node, PROBE, belief, seen);
    let check = script.node.draft(OBSERVER, evidence(claim));
    script.node.append(&[Draft { clock_error_ms: -100 * DAY_MS, ..check }]);
    assert_eq!(script.gate(belief), "served");
    script.ends_with_void(0);
}

#[test]
fn the_audit_names_the_signer_of_a_checkpoint() {
    let node = Node::with_cast_in_format(2);
    let checkpoint = Checkpoint { ledger: node.ledger(), head: node.frontier.head() };
    let checkpoint = Some(damage::note(checkpoint, AGENT.0, &checkpoint.text()));
    let pins = both::Pins { checkpoint, ..both::Pins::default() };
    assert_eq!(
        both::audit(&node.lines().concat(), &pins).unwrap()["checkpoint_signer"],
        json!({ "principal": "agent", "key": public(AGENT.0), "roles": ["agent"] })
    );
}

#[test]
fn a_key_that_lost_its_role_in_a_race_is_not_blamed() {
    let (mut script, Note { belief, .. }) = with_a_note();
    let mut offline = script.node.clone();
    offline.write(SECOND_OWNER, enrol(6, "guard", &[Role::Sentinel]));
    offline.write((6, Role::Sentinel), quarantine(Target::Belief(belief)));
    script.allows(OWNER, enrol(6, "guard", &[Role::Observer]));
    script.carries(&offline);
    script.ends_with_void(2);
}

#[test]
fn a_belief_quorum_needs_a_second_reviewer() {
    let (mut script, Note { evidence, belief, .. }) = with_a_note();
    let extras = Extras { belief_quorum: Some(2), ..Extras::default() };
    script.allows(OWNER, Extended::new(first_policy(1), extras));
    promote(&mut script.node, REVIEWER, belief, evidence);
    script.refuses("quorum", REVIEWER, support(belief, evidence));
    assert_eq!(script.gate(belief), "unverified");
    promote(&mut script.node, SECOND_REVIEWER, belief, evidence);
    assert_eq!(script.gate(belief), "served");
    script.ends_with_void(0);
}

#[test]
fn once_a_touch_is_required_only_raising_trust_needs_one() {
    let (mut script, Note { evidence, belief, .. }) = with_a_note();
    let extras = Extras { require_touch: Some(true), ..Extras::default() };
    let policy = Extended::new(first_policy(1), extras);
    script.allows(OWNER, enrol(FIRST_DEVICE, "founder", &[Role::Owner, Role::Reviewer]));
    script.refuses("touch", OWNER, policy.clone());
    script.allows((FIRST_DEVICE, Role::Owner), policy);
    script.refuses("touch", REVIEWER, support(belief, evidence));
    script.allows((FIRST_DEVICE, Role::Reviewer), support(belief, evidence));
    script.allows(REVIEWER, hide(belief));
    let report = audit_node(&script.node);
    assert_eq!(json!([report["touched"], report["untouched"]]), json!([2, 7]));
    script.ends_with_void(0);
}
