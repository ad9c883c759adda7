//! Agreement with Lodestar's transition table and retrieval cases, and of the table with SPEC.md.

use std::collections::BTreeSet;

use credence::{Role::*, *};
use serde_json::{Value, json};

use crate::{
    common::{repository, shared, text},
    team::{Team, axes},
};

/// A team in which every role that the table allows has the evidence and policy that it needs.
fn permissive_team() -> Team {
    let mut team = Team::new();
    team.set_policy(
        "auto_promotion = [{role='observer', scope='global'}, {role='reflection', scope='global'}]",
    );
    team
}

/// Moves a new belief to `state`, with no reviewer confirming it.
fn drive(team: &mut Team, belief: &str, state: Status) {
    let steps: &[(Role, &str)] = match &*state.to_string() {
        "supported" => &[(Probe, "supported")],
        "contradicted" => &[(Probe, "contradicted")],
        "superseded" => &[(Reviewer, "superseded")],
        "hidden" => &[(Policy, "hidden")],
        "normal" => &[(Probe, "normal")],
        "privileged_only" => &[(Probe, "normal"), (Policy, "privileged_only")],
        "blocked" => &[(Policy, "blocked")],
        "suspicious" => &[(Sentinel, "suspicious")],
        "quarantined" => &[(Sentinel, "quarantined")],
        "malicious" => &[(Sentinel, "quarantined"), (Sentinel, "malicious")],
        "stale" => &[(System, "stale")],
        "expired" => &[(System, "stale"), (System, "expired")],
        _ => &[],
    };
    for (role, word) in steps {
        assert_eq!(team.shift(*role, belief, Status::parse(state.axis(), word).unwrap()), None);
    }
}

fn allows(team: &mut Team, from: Status, to: Status, role: Role) -> bool {
    let belief = team.note(Agent, "chat");
    team.cite(Probe, &belief, Citation::new(Quality::ToolResult, "ci"));
    drive(team, &belief, from);
    let is_allowed = team.shift(role, &belief, to).is_none();
    assert!(axes(team.state(&belief)).contains(if is_allowed { &to } else { &from }));
    is_allowed
}

fn statuses(axis: &str, from: &str, to: &str) -> (Status, Status) {
    let axis = axis.parse().unwrap();
    (Status::parse(axis, from).unwrap(), Status::parse(axis, to).unwrap())
}

#[test]
fn the_moves_are_those_that_the_specification_lists() {
    let specification = std::fs::read_to_string(repository("SPEC.md")).unwrap();
    let rows = specification.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    let rows: Vec<_> =
        rows.filter(|cells| cells.len() == 6 && cells[1].parse::<Axis>().is_ok()).collect();
    assert_eq!(rows.len(), 29);
    let words = [
        Truth::ALL.iter().map(|it| Status::Truth(*it)).collect::<Vec<_>>(),
        Retrieval::ALL.iter().map(|it| Status::Retrieval(*it)).collect(),
        Security::ALL.iter().map(|it| Status::Security(*it)).collect(),
        Freshness::ALL.iter().map(|it| Status::Freshness(*it)).collect(),
    ];
    let mut team = permissive_team();
    for (from, to) in words
        .iter()
        .flat_map(|axis| axis.iter().flat_map(|from| axis.iter().map(|to| (*from, *to))))
    {
        let listed = rows
            .iter()
            .find(|cells| statuses(cells[1], cells[2], cells[3]) == (from, to))
            .map_or("", |cells| cells[4]);
        for role in Role::ALL[1..].iter().filter(|_| from != to) {
            assert_eq!(
                allows(&mut team, from, to, *role),
                listed.split(' ').any(|word| word == role.as_str()),
                "{from} {to} {role}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_transition_table_agrees_but_for_our_row() {
    let table = std::fs::read_to_string(shared("cases/lodestar/transitions.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let mut team = permissive_team();
    let differs = |row: &&Vec<&str>| {
        let (from, to) = statuses(row[0], row[1], row[2]);
        allows(&mut team, from, to, row[3].parse().unwrap()).to_string() != row[4]
    };
    assert_eq!(rows.len(), 350);
    assert_eq!(
        rows.iter().filter(differs).collect::<Vec<_>>(),
        [&["truth_status", "unverified", "superseded", "user", "false"]]
    );
}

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
    team.set_policy(&toml::to_string(&json!({"context_policies": {"default": {
        "truth": policy["allowed_truth_statuses"], "retrieval": policy["allowed_retrieval_statuses"],
        "security": policy["allowed_security_statuses"], "max_sensitivity": policy["sensitivity_ceiling"],
        "max_age": max_age.unwrap_or("never"), "contradictions": policy["include_contradictions"],
        "uncertainties": policy["include_uncertainties"],
        "user_asserted_takes_priority": policy["user_asserted_takes_priority"],
        "policy_asserted_takes_priority": policy["policy_asserted_takes_priority"],
    }}})).unwrap());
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
        team.cite(Probe, &id, Citation::new(Quality::ToolResult, "ci"));
        for axis in Axis::ALL {
            drive(
                &mut team,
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
