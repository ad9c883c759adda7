//! Rules whose effect shows only after a sequence too long for random histories to meet often.

use ledger_format::*;
use serde_json::json;

use crate::{
    both::audit_node,
    drafts::*,
    node::{FIRST_DEVICE, Node},
    script::*,
};

fn adopt_supported(claim: EventId, named: &[EventId]) -> Adopt {
    let mut evidence = named.to_vec();
    evidence.sort();
    Adopt { truth: Truth::Supported, evidence, ..adopt(claim) }
}

#[test]
fn a_grant_must_match_in_role_scope_sensitivity_and_support() {
    let grant = AutoPromotion {
        role: Role::Observer,
        scope: claim().scope,
        max_sensitivity: Sensitivity::Internal,
        min_net_support: 1,
    };
    let near_misses = [
        AutoPromotion { role: Role::Reflection, ..grant.clone() },
        AutoPromotion { scope: "project:shop".parse().unwrap(), ..grant.clone() },
        AutoPromotion { max_sensitivity: Sensitivity::Public, ..grant.clone() },
        AutoPromotion { min_net_support: 2, ..grant.clone() },
    ];
    let granting = |replaces, grants: &[AutoPromotion]| Policy {
        replaces,
        terms: Terms { auto_promotion: grants.to_vec(), ..Terms::default() },
    };
    let mut script = Script::in_format(1);
    let claim = script.allows(AGENT, claim());
    let seen = script.allows(PROBE, evidence(claim));
    let first = script.allows(OWNER, granting(None, &near_misses));
    script.refuses("evidence-gate", OBSERVER, adopt_supported(claim, &[seen]));
    script.allows(OWNER, granting(Some(first), &[grant]));
    script.refuses("evidence-gate", REFLECTION, adopt_supported(claim, &[seen]));
    script.allows(OBSERVER, adopt_supported(claim, &[seen]));
    script.ends_with_void(0);
}

#[test]
fn each_group_has_one_verdict_and_support_counts_only_if_named() {
    let mut script = Script::in_format(1);
    let claim = script.allows(AGENT, claim());
    let in_group = |name: &str| Evidence { group: Some(name.to_owned()), ..evidence(claim) };
    script.allows(OBSERVER, Evidence { relation: Relation::Contradicts, ..evidence(claim) });
    let replaced = script.allows(PROBE, evidence(claim));
    let first = script.allows(PROBE, in_group("probe"));
    script.refuses("evidence-gate", PROBE, adopt_supported(claim, &[replaced, first]));
    let second = script.allows(PROBE, in_group("lab"));
    script.refuses("evidence-gate", PROBE, adopt_supported(claim, &[second]));
    script.allows(PROBE, adopt_supported(claim, &[first, second]));
    script.ends_with_void(0);
}

#[test]
fn a_revocation_removes_only_the_verdicts_that_still_stand() {
    let mut script = Script::in_format(1);
    let [first, second] = [(); 2].map(|()| script.allows(AGENT, claim()));
    let by_lab = |claim| Evidence { group: Some("lab".to_owned()), ..evidence(claim) };
    let withdrawn = script.allows(OBSERVER, by_lab(first));
    script.allows(OBSERVER, by_lab(second));
    let standing = script.allows(PROBE, by_lab(second));
    script.allows(OWNER, revoke(OBSERVER.0, Some(0)));
    script.refuses("evidence-gate", PROBE, adopt_supported(first, &[withdrawn]));
    script.allows(PROBE, adopt_supported(second, &[standing]));
    script.ends_with_void(0);
}

#[test]
fn a_withdrawn_promotion_is_undone_on_both_axes_and_only_once() {
    use Retrieval::{Normal, PrivilegedOnly, Restricted};
    for top in [Normal, PrivilegedOnly] {
        let mut script = Script::in_format(1);
        let (named, belief) = script.node.remember(AGENT);
        script.allows(SECOND_REVIEWER, support(belief, named));
        script.allows(REVIEWER, retrieval(belief, Restricted, Normal, &[named]));
        if top != Normal {
            script.allows(REVIEWER, retrieval(belief, Normal, top, &[]));
        }
        script.allows(OWNER, revoke(SECOND_REVIEWER.0, Some(0)));
        script.allows(AGENT, hide(belief));
        script.allows(REVIEWER, support(belief, named));
        script.allows(OWNER, revoke(SECOND_REVIEWER.0, Some(0)));
        script.refuses("precondition", REVIEWER, support(belief, named));
        script.ends_with_void(0);
    }
}

#[test]
fn a_withdrawn_clearance_no_longer_covers_its_signals() {
    let (file, signals) = (file("CLAUDE.md", 1), vec!["override".to_owned()]);
    let mut approval = approve(file.clone());
    approval.entries[0].signals.clone_from(&signals);
    let mut script = Script::in_format(1);
    script.allows(SECOND_REVIEWER, Clear { signals, ..clear(Target::File(file), &[]) });
    script.allows(REVIEWER, approval.clone());
    script.allows(OWNER, revoke(SECOND_REVIEWER.0, Some(0)));
    script.refuses("baseline-integrity", REVIEWER, approval);
    script.ends_with_void(0);
}

#[test]
fn a_second_revocation_does_not_end_distrust() {
    let mut script = Script::in_format(1);
    let mut offline = script.node.clone();
    offline.write(SECOND_OWNER, revoke(PROBE.0, None));
    script.allows(OWNER, revoke(SECOND_OWNER.0, Some(0)));
    script.allows(OWNER, revoke(SECOND_OWNER.0, None));
    script.carries(&offline);
    script.allows(PROBE, claim());
    script.ends_with_void(1);
}

#[test]
fn an_agent_that_saw_the_first_raise_is_not_excused_by_a_later_one() {
    let mut script = Script::in_format(1);
    let (named, belief) = script.node.remember(AGENT);
    script.allows(REVIEWER, support(belief, named));
    let mut offline = script.node.clone();
    offline.write(AGENT, quarantine(Target::Belief(belief)));
    script.allows(REVIEWER, retrieval(belief, Retrieval::Restricted, Retrieval::Normal, &[named]));
    script.carries(&offline);
    script.expected.push(json!({ "position": script.node.size() - 1, "rule": "authority" }));
    script.ends_with_void(0);
}

#[test]
fn a_quarantine_of_no_belief_has_no_effect() {
    let mut script = Script::in_format(1);
    let claim = script.allows(AGENT, claim());
    let adoption = script.node.draft(AGENT, adopt(claim));
    let belief = adoption.id;
    let early = script.allows(PROBE, quarantine(Target::Belief(belief)));
    script.node.append(&[adoption]);
    script.refuses("precondition", REVIEWER, clear(Target::Belief(belief), &[early]));
    let [from, to] = [Security::Clean, Security::Suspicious].map(Status::Security);
    script.allows(REVIEWER, transition(belief, from, to, &[]));
    script.ends_with_void(0);
}

#[test]
fn an_upgrade_ends_the_audit_before_the_rest_of_its_group_is_judged() {
    let mut node = Node::with_cast();
    node.append(&[node.draft(OWNER, Upgrade { format: 2, rules: 1 }), node.draft(OWNER, claim())]);
    assert_eq!(audit_node(&node), json!({ "error": { "code": "newer-release" } }));
}

#[test]
fn an_event_has_seen_itself() {
    for format in [1, 2] {
        let mut script = Script::in_format(format);
        let claim = script.allows(AGENT, claim());
        let named = script.allows(AGENT, evidence(claim));
        let mut offline = script.node.clone();
        let (truth, retrieval) = (Truth::Superseded, Retrieval::Normal);
        offline.write(REVIEWER, Adopt { truth, retrieval, ..adopt_supported(claim, &[named]) });
        script.carries(&offline);
        script.ends_with_void(0);
    }
}

#[test]
fn in_format_1_a_newer_body_is_a_violation_and_a_newer_signature_a_flaw() {
    let mut script = Script::in_format(1);
    script.refuses("needs-upgrade", OWNER, enrol(FIRST_DEVICE, "founder", &[Role::Owner]));
    script.refuses("encoding", (FIRST_DEVICE, Role::Owner), UPGRADE);
    script.ends_with_void(0);
}
