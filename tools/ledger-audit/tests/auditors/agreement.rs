//! Both auditors give the same report on every move in the table, and on seeded random histories.

use ledger_audit::Outcome;
use ledger_format::{Axis, Body, Kind, Role};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{
    both::{self, Pins},
    damage,
    drafts::{self, OWNER, REVIEWER},
    history,
    node::Node,
    seeds,
    writer::Dice,
};

/// Every kind but `genesis` can be accepted, stand when carried, and be refused for `authority`
/// as a violation or as void. These are the other refusals; all of them can also be void.
const REFUSALS: [(Kind, &[&str]); 13] = [
    (Kind::Upgrade, &["precondition"]),
    (Kind::Enrol, &["precondition", "quorum"]),
    (Kind::Revoke, &["precondition"]),
    (Kind::Policy, &["precondition", "quorum"]),
    (Kind::Evidence, &["precondition"]),
    (Kind::Adopt, &["precondition", "evidence-gate", "quarantine-one-way"]),
    (Kind::Transition, &["precondition", "evidence-gate"]),
    (Kind::Report, &["precondition"]),
    (Kind::Dismiss, &["precondition"]),
    (Kind::Quarantine, &["precondition"]),
    (Kind::Clear, &["precondition", "quarantine-one-way", "quorum"]),
    (Kind::Approve, &["baseline-integrity", "quorum"]),
    (Kind::Acknowledge, &["precondition"]),
];
const ALSO_REACHED: &[&str] = &[
    "genesis: violation authority",
    "adopt: violation no-self-promotion",
    "transition: violation no-self-promotion",
    "transition: violation quarantine-one-way",
    "approve: void precondition",
    "malformed event",
    "upgrade: accepted",
    "upgrade: carried",
    "activity: accepted",
    "activity: violation needs-upgrade",
    "cover: accepted",
    "cover: carried",
    "policy: violation touch",
    "transition: violation touch",
    "transition: violation quorum",
    "audit: ok",
    "audit: ok with void",
    "audit: acknowledged",
    "audit: missing-content",
    "audit: checkpoint",
    "audit: ledger-id",
    "audit: encoding",
    "audit: content",
    "audit: signature",
    "audit: genesis",
    "audit: chain",
    "audit: merge",
    "audit: duplicate",
    "audit: group",
    "audit: incomplete",
    "error: empty-file",
    "error: bad-checkpoint",
    "error: newer-release",
];

#[test]
fn both_agree_on_random_histories() {
    seeds::run("0..200", compare, []);
}

#[test]
#[ignore = "needs about a minute of CPU"]
fn both_agree_on_enough_histories_to_reach_every_outcome() {
    seeds::run("200..2200", compare, must_reach());
}

#[test]
fn both_agree_on_every_move_by_every_role() {
    // Under rules 2, a probe can no longer make an unbound belief `normal`.
    assert_eq!([1, 2].map(moves_and_accepted), [(1_188, 36), (1_188, 35)]);
}

fn moves_and_accepted(format: u32) -> (usize, usize) {
    let mut node = Node::with_cast_in_format(format);
    let (all_roles, agent) = (4, drafts::AGENT.0);
    node.write(OWNER, drafts::enrol(all_roles, "everything", &Role::ALL[..Role::ALL.len() - 1]));
    let mut moves = 0;
    for &role in Role::ALL {
        let actor = (if role == Role::Agent { agent } else { all_roles }, role);
        for author in [REVIEWER, if role == Role::Owner { (all_roles, Role::Probe) } else { actor }]
        {
            let (mut evidence, mut belief) = node.remember(author);
            for states in Axis::ALL.iter().map(|&axis| drafts::states(axis)) {
                for (&from, &to) in
                    states.iter().flat_map(|from| states.iter().map(move |to| (from, to)))
                {
                    node.write(actor, drafts::transition(belief, from, to, &[evidence]));
                    moves += 1;
                    if matches!(node.fates.last(), Some((Outcome::Accepted, _))) {
                        (evidence, belief) = node.remember(author);
                    }
                }
            }
        }
    }
    // A row's roles are checked before the belief's state, so one state tells every row apart.
    let refused = both::audit_node(&node)["violations"].as_array().unwrap().len();
    (moves, moves - refused)
}

/// What the history of `seed` reached, or how the auditors differ on it.
fn compare(seed: u64) -> Result<Vec<String>, String> {
    let dice = &mut Dice::seed_from_u64(seed);
    let node = history::generate(dice);
    let mut lines = damage::export(dice, &node);
    let is_damaged = dice.random_bool(0.2);
    if is_damaged {
        damage::damage(dice, &node, &mut lines);
    }
    let pins = if dice.random_bool(0.35) { damage::pins(dice, &node) } else { Pins::default() };
    let explain = |difference| {
        format!("{difference}\ndamaged: {is_damaged}, {pins:?}\n{}", seeds::listing(&node))
    };
    let report = both::audit(&lines.concat(), &pins).map_err(explain)?;

    let mut reached = reached_by_report(&report);
    if report["events"] == node.size() {
        let mut judged = report["violations"].as_array().unwrap().clone();
        judged.retain(|it| node.fates.get(it["position"].as_u64().unwrap() as usize).is_some_and(|fate| matches!(fate.0, Outcome::Violation(_, refusal) if it["rule"] == refusal.rule)));
        let found = json!([judged, report["void"]]);
        let truth = both::without_free_text(json!([
            node.judge.open_and_acknowledged().0,
            node.judge.void_events()
        ]));
        if found != truth {
            return Err(explain(format!(
                "both found {found}, but by what signers saw it is {truth}"
            )));
        }
        reached.extend(reached_by_events(&node));
    }
    Ok(reached)
}

fn reached_by_report(report: &Value) -> Vec<String> {
    if let Some(code) = report["error"]["code"].as_str() {
        return vec![format!("error: {code}")];
    }
    let rules =
        report["violations"].as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap());
    let others = [
        ("ok", report["ok"] == true),
        ("ok with void", report["ok"] == true && report["void"] != 0),
        ("acknowledged", report["acknowledged"] != json!([])),
    ];
    let others = others.into_iter().filter_map(|(name, holds)| holds.then_some(name));
    rules.chain(others).map(|name| format!("audit: {name}")).collect()
}

fn reached_by_events(node: &Node) -> impl Iterator<Item = String> {
    node.events.iter().zip(&node.fates).zip(0..).map(|((event, fate), position)| {
        let Some(kind) = event.record.body().map(Body::kind) else {
            return "malformed event".to_owned();
        };
        match *fate {
            (Outcome::Accepted, false) => format!("{kind}: accepted"),
            (Outcome::Accepted, true) => format!("{kind}: carried"),
            (Outcome::Void(at, refusal), _) if at == position => {
                format!("{kind}: void {}", refusal.rule)
            }
            (Outcome::Violation(at, refusal), _) if at == position => {
                format!("{kind}: violation {}", refusal.rule)
            }
            _ => "refused with its group".to_owned(),
        }
    })
}

fn must_reach() -> impl Iterator<Item = String> {
    let refused =
        |kind, rule| [format!("{kind}: violation {rule}"), format!("{kind}: void {rule}")];
    let ordinary = Kind::ALL[..=Kind::Task as usize]
        .iter()
        .filter(|kind| !matches!(kind, Kind::Genesis | Kind::Upgrade));
    let common = ordinary.flat_map(move |&kind| {
        refused(kind, "authority")
            .into_iter()
            .chain(["accepted", "carried"].map(|fate| format!("{kind}: {fate}")))
    });
    let particular = REFUSALS
        .into_iter()
        .flat_map(move |(kind, rules)| rules.iter().flat_map(move |rule| refused(kind, rule)));
    common.chain(particular).chain(ALSO_REACHED.iter().map(|&it| it.to_owned()))
}
