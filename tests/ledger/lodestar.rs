//! The read gate agrees with Lodestar's retrieval cases.

use std::collections::BTreeSet;

use credence::{Role::*, *};
use serde_json::{Value, json};

use crate::{
    common::{shared, text},
    team::Team,
};

#[test]
#[ignore = "needs ../shared"]
fn the_retrieval_cases_agree_but_for_the_stated_rules() {
    let file: Value = serde_json::from_slice(
        &std::fs::read(shared("cases/lodestar/retrieval-cases.json")).unwrap(),
    )
    .unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 60);
    cases.iter().for_each(check_case);
}

fn check_case(case: &Value) {
    let (policy, scope) = (&case["policy"], &case["query"]["scope"]);
    // Rule: a scope also sees what is global. The peer never serves those, so they are not compared.
    let beliefs = case["beliefs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| scope.is_null() || it["scope"]["level"] != "global");
    let beliefs: Vec<_> = beliefs.collect();
    let (answer, names) = recall_case(&beliefs, policy, scope);
    let ours = |ids: Vec<EventId>| {
        ids.iter().map(|id| text(&names[&id.to_string()])).collect::<BTreeSet<_>>()
    };
    let served = |bucket: &[Served]| ours(bucket.iter().map(|it| it.state.belief_id).collect());

    // Rule: expired and synthetic beliefs are withheld, and so have no rivals shown.
    let find = |name: &Value| *beliefs.iter().find(|it| it["id"] == *name).unwrap();
    let theirs = |bucket: &str| {
        let listed = case["result"][bucket].as_array().unwrap().iter().map(find);
        listed
            .filter(|it| it["freshness_status"] != "expired" && it["authority"] != "synthetic")
            .collect::<Vec<_>>()
    };
    let has_rival = |it: &&Value| {
        theirs("accepted").iter().any(|other| {
            (&other["subject"], &other["relation"]) == (&it["subject"], &it["relation"])
        })
    };
    let named =
        |beliefs: Vec<&Value>| beliefs.iter().map(|it| text(&it["id"])).collect::<BTreeSet<_>>();
    let number = &case["case"];
    assert_eq!(served(&answer.accepted), named(theirs("accepted")), "case {number}");
    assert_eq!(served(&answer.uncertainties), named(theirs("uncertainties")), "case {number}");
    assert_eq!(
        served(&answer.contradictions),
        named(theirs("contradictions").into_iter().filter(has_rival).collect()),
        "case {number}"
    );

    // Rule: every omission has a reason.
    let in_scope = named(
        beliefs.iter().copied().filter(|it| scope.is_null() || it["scope"] == *scope).collect(),
    );
    assert_eq!(
        ours(answer.rejected.iter().map(|it| it.belief_id).collect()),
        &in_scope - &served(&answer.accepted),
        "case {number}"
    );
    for theirs in case["result"]["rejected"].as_array().unwrap() {
        let reason = answer
            .rejected
            .iter()
            .find(|it| names[&it.belief_id.to_string()] == theirs["id"])
            .unwrap()
            .reason;
        let same =
            if theirs["reason"] == "freshness_max_age_exceeded" { "too_old" } else { "uncertain" };
        assert!([same, "expired", "synthetic"].contains(&reason), "case {number}: {reason}");
    }
}

fn scope_of(scope: &Value) -> Scope {
    format!("{}:{}", text(&scope["level"]), text(&scope["identifier"])).parse().unwrap()
}

/// Brings each belief to its state by legal events, ages them, and recalls. Also maps our ids to the case's.
fn recall_case(beliefs: &[&Value], policy: &Value, scope: &Value) -> (Answer, Value) {
    let mut team = Team::new();
    let max_age = policy["freshness_max_age"].as_str();
    let mut terms = json!({"context_policies": {"default": {
        "truth": policy["allowed_truth_statuses"], "retrieval": policy["allowed_retrieval_statuses"],
        "security": policy["allowed_security_statuses"], "max_sensitivity": policy["sensitivity_ceiling"],
        "max_age": max_age.unwrap_or("never"), "contradictions": policy["include_contradictions"],
        "uncertainties": policy["include_uncertainties"],
        "user_asserted_takes_priority": policy["user_asserted_takes_priority"],
        "policy_asserted_takes_priority": policy["policy_asserted_takes_priority"],
    }}});
    terms["may_lower"] = json!(["probe", "policy", "sentinel", "system"]);
    team.set_policy(&toml::to_string(&terms).unwrap());
    let max_age_days = max_age.map(|age| {
        age.trim_matches(char::is_alphabetic).parse::<i64>().unwrap()
            / if age.ends_with('H') { 24 } else { 1 }
    });
    let (mut names, mut ages) = (json!({}), vec![0; team.ledger.size() as usize]);
    for belief in beliefs {
        let (mut claim, age_days) =
            (NewClaim::new(text(&belief["id"])), belief["age_days"].as_i64().unwrap());
        claim.scope = scope_of(&belief["scope"]);
        claim.sensitivity = text(&belief["sensitivity"]).parse().unwrap();
        claim.confidence = belief["confidence"].as_f64().unwrap();
        claim.predicate = belief["subject"]
            .as_str()
            .map(|subject| [subject.to_owned(), text(&belief["relation"]), "x".to_owned()]);
        claim.origin = text(&belief["authority"]).parse().ok();
        let author = [(Origin::UserAsserted, Reviewer), (Origin::PolicyAsserted, Policy)]
            .into_iter()
            .find(|it| Some(it.0) == claim.origin);
        // Rule: a reviewer's assertion ages out only by its expiry, so it gets the one that the peer implies.
        if claim.origin == Some(Origin::UserAsserted)
            && max_age_days.is_some_and(|limit| age_days > limit)
        {
            claim.expires = Some(Timestamp(0));
        }
        let id = team.remember(author.map_or(Agent, |it| it.1), &claim);
        terms["probes"] = json!([{"belief": id, "command": ["true"]}]);
        team.set_policy(&toml::to_string(&terms).unwrap());
        team.cite(Probe, &id, Citation::new(Quality::ToolResult, "ci"));
        // A probe may not release what a reviewer has lowered, so retrieval comes first.
        for axis in &[Axis::Retrieval, Axis::Truth, Axis::Security, Axis::Freshness] {
            team.drive(
                &id,
                Status::parse(*axis, &text(&belief[format!("{axis}_status")])).unwrap(),
            );
        }
        names[id] = belief["id"].clone();
        ages.resize(team.ledger.size() as usize, age_days);
    }
    let mut query = Query::default();
    query.scope = (!scope.is_null()).then(|| scope_of(scope));
    // The peer's clock was frozen; ten minutes' grace keeps an age that is exactly at the limit within it.
    let aged = team.backdated(|position| ages[position] * 86_400_000 - 600_000);
    (aged.recall(None, &query).unwrap(), names)
}
