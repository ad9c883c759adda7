//! Whoever carries events chooses the merge. An agent that does so must gain nothing by it.

use ledger_format::*;
use serde_json::{Value, json};

use crate::{both::audit_node, drafts::*, node::Node};

fn carry(published: &mut Node, carrier: Actor, view: Merge, unpublished: &Node) {
    published.carry(published.draft(carrier, view), unpublished);
}

fn violations_and_void(node: &Node) -> Value {
    let report = audit_node(node);
    json!([report["violations"], report["void"]])
}

#[test]
fn a_padded_view_does_not_make_an_approval_outlast_a_withdrawal() {
    let mut published = Node::with_cast();
    let mut offline = published.clone();
    offline.write(SECOND_REVIEWER, approve(file("CLAUDE.md", 1)));
    published
        .write(REVIEWER, Withdraw { path: "CLAUDE.md".to_owned(), digest: None, reason: None });

    let mut view = published.view_of(&offline);
    view.leaves.extend(published.leaves.last());
    carry(&mut published, AGENT, view, &offline);
    assert_eq!(violations_and_void(&published), json!([[], 1]));
}

#[test]
fn a_low_base_does_not_widen_a_revocation() {
    let mut published = Node::with_cast();
    let (evidence, belief) = published.remember(AGENT);
    published.write(SECOND_REVIEWER, support(belief, evidence));
    let mut offline = published.clone();
    offline.write(OWNER, revoke(SECOND_REVIEWER.0, Some(offline.size())));

    carry(&mut published, AGENT, Merge { base: 1, leaves: offline.leaves[1..].to_vec() }, &offline);
    published.write(AGENT, hide(belief));
    assert_eq!(
        violations_and_void(&published),
        json!([[{ "position": 10, "rule": "authority" }], 0])
    );
}

#[test]
fn a_refused_merge_voids_an_approval_but_no_quarantine_or_revocation() {
    let mut published = Node::with_cast();
    let mut offline = published.clone();
    offline.write(REVIEWER, approve(file("AGENTS.md", 1)));
    offline.write(REVIEWER, quarantine(Target::File(file("CLAUDE.md", 1))));
    offline.write(OWNER, revoke(AGENT.0, None));

    let view = published.view_of(&offline);
    carry(&mut published, (AGENT.0, Role::Reviewer), view, &offline);
    published.write(REVIEWER, approve(file("CLAUDE.md", 1)));
    published.write(AGENT, claim());
    let violations = [(4, "authority"), (8, "baseline-integrity"), (9, "authority")]
        .map(|(position, rule)| json!({ "position": position, "rule": rule }));
    assert_eq!(violations_and_void(&published), json!([violations, 1]));
}

#[test]
fn a_refused_merge_also_voids_what_a_merge_inside_it_carries() {
    let mut published = Node::with_cast();
    let (mut near, mut far) = (published.clone(), published.clone());
    near.write(REVIEWER, approve(file("AGENTS.md", 1)));
    far.write(REVIEWER, approve(file("CLAUDE.md", 1)));
    let view = near.view_of(&far);
    carry(&mut near, AGENT, view, &far);

    let view = published.view_of(&near);
    carry(&mut published, (AGENT.0, Role::Reviewer), view, &near);
    assert_eq!(
        violations_and_void(&published),
        json!([[{ "position": 4, "rule": "authority" }], 3])
    );
}

#[test]
fn a_revocation_holds_when_a_race_leaves_its_key_only_invited() {
    let (second_owner, newcomer) = ((4, Role::Owner), enrol(5, "newcomer", &[Role::Reviewer]));
    let mut published = Node::with_cast();
    published.write(OWNER, enrol(second_owner.0, "second", &[Role::Owner]));
    let mut offline = published.clone();
    offline.write(OWNER, newcomer.clone());
    offline.write(OWNER, revoke(5, None));
    published.write(OWNER, first_policy(2));

    let view = published.view_of(&offline);
    carry(&mut published, AGENT, view, &offline);
    published.write(second_owner, newcomer);
    assert_eq!(
        violations_and_void(&published),
        json!([[{ "position": 9, "rule": "precondition" }], 0])
    );
}
