//! Each rule of the memory firewall, and the read gate.

use credence::{Role::*, *};

use crate::team::{Team, refused, rule};

const SUPPORTED: Status = Status::Truth(Truth::Supported);

fn check(relation: Relation, group: &str) -> Citation {
    Citation::new(Quality::ToolResult, "ci").relation(relation).group(group)
}

#[test]
fn only_a_reviewer_raises_its_own_claim() {
    let mut team = Team::new();
    for role in [Agent, Probe, Observer, Reflection, Sentinel, Policy, System] {
        let own = team.note(role, "chat");
        team.cite(Reviewer, &own, Citation::new(Quality::HumanAssertion, "seen"));
        assert_eq!(team.promote(role, &own), refused("no-self-promotion"), "{role}");
        let claim =
            team.ledger.claim(&team.keys[role], &NewClaim::new("another")).unwrap().to_string();
        assert_eq!(
            rule(team.ledger.adopt(&team.keys[role], &claim, Truth::Unverified, Retrieval::Normal)),
            refused("no-self-promotion")
        );
    }
    let own = team.note(Reviewer, "chat");
    assert_eq!(team.promote(Agent, &own), refused("authority"));
    assert_eq!(team.promote(Reviewer, &own), None);
    assert_eq!(team.gate(&own), "served");
}

#[test]
fn a_refusal_is_logged_once_and_without_text() {
    let mut team = Team::new();
    let (belief, before) = (team.note(Agent, "chat"), team.ledger.size());
    for reason in ["first secret", "second secret"] {
        team.ledger.promote(&team.keys[Agent], &[&belief], reason).unwrap_err();
    }
    let stranger = Signer::create(team.folder.path().join("stranger"), None).unwrap();
    assert_eq!(rule(team.ledger.promote(&stranger, &[&belief], "mine")), refused("authority"));
    let logged = &team.ledger.log(&LogFilter::default()).unwrap()[before as usize..];
    assert_eq!(
        logged.iter().map(|entry| (entry.kind, &entry.details["rule"])).collect::<Vec<_>>(),
        [(Some(Kind::Refusal), &"no-self-promotion".into())]
    );
    assert!(
        !std::fs::read_to_string(team.ledger.status().unwrap().paths.journal)
            .unwrap()
            .contains("secret")
    );
}

#[test]
fn only_a_verifiers_grading_supports_a_promotion() {
    for (role, quality, counts) in [
        (Agent, Quality::DirectObservation, false),
        (Agent, Quality::HumanAssertion, false),
        (Probe, Quality::ExternalDocument, false),
        (Probe, Quality::ModelInference, false),
        (Probe, Quality::HumanAssertion, false),
        (Sentinel, Quality::ToolResult, false),
        (Reviewer, Quality::ToolResult, false),
        (Probe, Quality::ToolResult, true),
        (Observer, Quality::DirectObservation, true),
        (Reviewer, Quality::HumanAssertion, true),
    ] {
        let mut team = Team::new();
        let belief = team.note(Agent, "chat");
        team.bind_probes(&[&belief]);
        ["a", "b", "c"]
            .into_iter()
            .for_each(|group| team.cite(role, &belief, Citation::new(quality, "x").group(group)));
        assert_eq!(
            team.promote(Probe, &belief),
            refused("evidence-gate").filter(|_| !counts),
            "{role} {quality}"
        );
    }
}

#[test]
fn support_is_net_and_independent() {
    let mut team = Team::new();
    let own = team.note(Observer, "chat");
    team.bind_probes(&[&own]);
    team.cite(Observer, &own, check(Relation::Supports, "a"));
    assert_eq!(team.promote(Probe, &own), refused("evidence-gate"));

    let belief = team.note(Agent, "chat");
    team.bind_probes(&[&belief]);
    team.cite(Observer, &belief, check(Relation::Contradicts, "staging"));
    (0..3).for_each(|_| team.cite(Probe, &belief, check(Relation::Supports, "ci")));
    team.cite(Probe, &belief, check(Relation::Contextualizes, "staging"));
    assert_eq!(team.promote(Probe, &belief), refused("evidence-gate"));
    team.cite(Agent, &belief, check(Relation::Contradicts, "agent"));
    team.cite(Observer, &belief, check(Relation::Supports, "staging"));
    assert_eq!(team.promote(Probe, &belief), None);
}

#[test]
fn an_observer_needs_a_matching_auto_promotion_policy() {
    let mut team = Team::new();
    let belief = team.note(Agent, "chat");
    team.cite(Observer, &belief, check(Relation::Supports, "ci"));
    assert_eq!(team.shift(Observer, &belief, SUPPORTED), refused("evidence-gate"));
    for (role, scope, rest) in [
        ("reflection", "global", ""),
        ("observer", "project:a", ""),
        ("observer", "global", "max_sensitivity='public'"),
        ("observer", "global", "min_net_support=2"),
    ] {
        team.set_policy(&format!("[[auto_promotion]]\nrole='{role}'\nscope='{scope}'\n{rest}"));
        assert_eq!(
            team.shift(Observer, &belief, SUPPORTED),
            refused("evidence-gate"),
            "{role} {scope} {rest}"
        );
    }
    team.cite(Probe, &belief, check(Relation::Supports, "staging"));
    assert_eq!(team.shift(Observer, &belief, SUPPORTED), None);
    assert_eq!(team.gate(&belief), "restricted");
}

#[test]
fn quarantine_is_one_way_and_malicious_is_final() {
    let mut team = Team::new();
    let belief = team.note(Agent, "chat");
    assert_eq!(
        [
            team.quarantine(Sentinel, &belief),
            team.quarantine(Probe, &belief),
            team.promote(Reviewer, &belief)
        ],
        [None, None, None]
    );
    assert_eq!(
        (team.gate(&belief), team.ledger.show(&belief).unwrap().quarantines.len()),
        ("quarantined", 2)
    );
    for role in [Agent, Probe, Sentinel, System] {
        assert_eq!(team.clear(role, &belief), refused("quarantine-one-way"));
        assert_eq!(
            team.shift(role, &belief, Status::Security(Security::Suspicious)),
            refused("quarantine-one-way")
        );
    }
    assert_eq!(
        rule(team.ledger.adopt(
            &team.keys[Agent],
            &belief,
            Truth::Unverified,
            Retrieval::Restricted
        )),
        refused("quarantine-one-way")
    );
    assert_eq!((team.clear(Reviewer, &belief), team.gate(&belief)), (None, "served"));
    assert_eq!(team.clear(Reviewer, &belief), refused("precondition"));

    team.quarantine(Sentinel, &belief);
    assert_eq!(team.shift(Sentinel, &belief, Status::Security(Security::Malicious)), None);
    assert_eq!(team.quarantine(Reviewer, &belief), None);
    assert_eq!(team.clear(Reviewer, &belief), refused("quarantine-one-way"));
    assert_eq!(
        team.shift(Reviewer, &belief, Status::Security(Security::Clean)),
        refused("quarantine-one-way")
    );
    assert_eq!(team.gate(&belief), "malicious");
}

#[test]
fn an_agent_takes_back_only_its_own_unpromoted_belief() {
    let mut team = Team::new();
    let (source, others) = (team.note(Agent, "chat"), team.note(Probe, "chat"));
    let reviewed = team.note(Agent, &format!("belief/{source}"));
    let pending = team.note(Agent, &format!("belief/{source}"));
    team.promote(Reviewer, &reviewed);
    for belief in [&others, &reviewed] {
        assert_eq!(
            rule(team.ledger.retract(&team.keys[Agent], belief, "no")),
            refused("authority")
        );
        assert_eq!(team.quarantine(Agent, belief), refused("authority"));
    }
    team.ledger.report(&team.keys[Agent], &reviewed, "looks wrong").unwrap();
    assert_eq!(
        team.ledger.retract(&team.keys[Agent], &source, "wrong").unwrap().retrieval,
        Retrieval::Hidden
    );
    assert_eq!((team.quarantine(Agent, &source), team.gate(&reviewed)), (None, "served"));
    assert_eq!((team.promote(Reviewer, &pending), team.gate(&pending)), (None, "tainted"));
    assert_eq!(team.ledger.status().unwrap().reports, 1);
    assert_eq!(
        rule(team.ledger.dismiss_reports(&team.keys[Agent], &reviewed, "fine")),
        refused("authority")
    );
    team.ledger.dismiss_reports(&team.keys[Reviewer], &reviewed, "fine").unwrap();
    assert_eq!(team.ledger.status().unwrap().reports, 0);
}

#[test]
fn taint_follows_the_basis_to_any_depth_and_lifts_with_the_quarantine() {
    let mut team = Team::new();
    std::fs::write(team.folder.path().join("guide.md"), "one\r\ntwo\r\n").unwrap();
    let first = team.note(Agent, "guide.md#L2");
    let second = team.note(Agent, &format!("belief/{first}"));
    let (third, apart) = (team.note(Agent, &format!("belief/{second}")), team.note(Agent, "chat"));
    team.cite(Reviewer, &first, Citation::new(Quality::HumanAssertion, format!("belief/{third}")));
    team.ledger.promote(&team.keys[Reviewer], &[&first, &third, &apart], "read").unwrap();
    // Evidence that comes after the promotion is no part of its basis.
    team.cite(Agent, &apart, Citation::new(Quality::ExternalDocument, "guide.md"));
    for target in ["guide.md", &second] {
        team.quarantine(Sentinel, target);
        assert_eq!(
            [&first, &third, &apart].map(|belief| team.gate(belief)),
            ["tainted", "tainted", "served"]
        );
        team.clear(Reviewer, target);
        assert_eq!(team.gate(&third), "served");
    }
    std::fs::write(team.folder.path().join("guide.md"), "another version").unwrap();
    assert_eq!((team.quarantine(Sentinel, "guide.md"), team.gate(&first)), (None, "served"));
}

#[test]
fn a_superseded_belief_names_its_successor_and_is_not_served() {
    let mut team = Team::new();
    let (old, new) = (team.note(Agent, "chat"), team.note(Agent, "chat"));
    team.promote(Reviewer, &old);
    assert_eq!(
        rule(team.ledger.supersede(&team.keys[Agent], &old, &new, "newer")),
        refused("authority")
    );
    team.ledger.supersede(&team.keys[Reviewer], &old, &new, "newer").unwrap();
    assert_eq!((team.gate(&old), team.gate(&new)), ("superseded", "unverified"));
    assert_eq!(team.ledger.show(&old).unwrap().superseded_by.unwrap().to_string(), new);
}

#[test]
fn a_reader_gets_its_scope_and_its_granted_policy_and_no_more() {
    let mut team = Team::new();
    for (text, scope, sensitivity) in [
        ("everywhere", "global", "public"),
        ("here", "project:a", "internal"),
        ("there", "project:b", "internal"),
        ("hush", "project:a", "secret"),
    ] {
        let mut claim = NewClaim::new(text);
        (claim.scope, claim.sensitivity) = (scope.parse().unwrap(), sensitivity.parse().unwrap());
        let belief = team.remember(Agent, &claim);
        assert_eq!(team.promote(Reviewer, &belief), None);
    }
    let read = |team: &Team, role, policy: Option<&str>, ceiling| {
        let mut query = Query::default();
        (query.scope, query.policy, query.max_sensitivity) =
            (Some("project:a".parse().unwrap()), policy.map(str::to_owned), ceiling);
        let answer = team
            .ledger
            .recall(Some(&team.keys[role]), &query)
            .map_err(|error| error.code().to_owned())?;
        assert_eq!(answer.accepted.len() + answer.rejected.len(), 3);
        assert_eq!(
            serde_json::to_string(&answer).unwrap().contains("hush"),
            answer.rejected.is_empty()
        );
        let mut statements: Vec<_> =
            answer.accepted.into_iter().map(|served| served.statement).collect();
        statements.sort();
        Ok::<_, String>(statements.join(" "))
    };
    assert_eq!(read(&team, Agent, None, Some(Sensitivity::Secret)).unwrap(), "everywhere here");
    assert_eq!(read(&team, Agent, None, Some(Sensitivity::Public)).unwrap(), "everywhere");
    assert_eq!(read(&team, Agent, Some("review"), None).unwrap_err(), "authority");
    assert_eq!(read(&team, Reviewer, Some("review"), None).unwrap(), "everywhere here hush");
    team.set_policy("[context_policies.wide]\nroles=['agent']\nmax_sensitivity='secret'");
    assert_eq!(read(&team, Agent, Some("wide"), None).unwrap(), "everywhere here hush");
    team.ledger.revoke(&team.keys[Owner], "agent", None, "retired").unwrap();
    assert_eq!(read(&team, Agent, None, None).unwrap_err(), "authority");
}

#[test]
fn what_a_reviewer_confirmed_ages_out_only_by_its_expiry() {
    let mut team = Team::new();
    let mut lapsed = NewClaim::new("lapsed");
    lapsed.expires = Some(Timestamp(1));
    let (by_probe, by_reviewer, lapsed) =
        (team.note(Agent, "chat"), team.note(Agent, "chat"), team.remember(Agent, &lapsed));
    team.cite(Probe, &by_probe, check(Relation::Supports, "ci"));
    team.bind_probes(&[&by_probe]);
    team.promote(Probe, &by_probe);
    team.ledger.promote(&team.keys[Reviewer], &[&by_reviewer, &lapsed], "read").unwrap();
    assert_eq!(team.gate(&by_probe), "served");
    team.set_policy("[context_policies.default]\nmax_age='0s'");
    std::thread::sleep(std::time::Duration::from_millis(2));
    assert_eq!(
        [&by_probe, &by_reviewer, &lapsed].map(|belief| team.gate(belief)),
        ["too_old", "served", "expired"]
    );
}

#[test]
fn only_the_right_role_claims_an_asserted_origin() {
    let mut team = Team::new();
    for (origin, holder) in [(Origin::UserAsserted, Reviewer), (Origin::PolicyAsserted, Policy)] {
        let mut claim = NewClaim::new(origin.as_str());
        claim.origin = Some(origin);
        assert_eq!(rule(team.ledger.remember(&team.keys[Agent], &claim)), refused("authority"));
        assert_eq!(rule(team.ledger.remember(&team.keys[holder], &claim)), None);
    }
}

#[test]
fn an_agent_cannot_taint_anothers_belief_ahead_of_its_promotion() {
    let mut team = Team::new();
    let bait = team.note(Agent, "chat");
    let own = team.note(Agent, &format!("belief/{bait}"));
    let rule = team.note(Reviewer, "chat");
    assert_eq!(team.quarantine(Agent, &bait), None);
    for belief in [&rule, &own] {
        team.cite(Agent, belief, Citation::new(Quality::ModelInference, format!("belief/{bait}")));
        assert_eq!(team.promote(Reviewer, belief), None);
    }
    assert_eq!([team.gate(&rule), team.gate(&own)], ["served", "tainted"]);
}

#[test]
fn a_reviewers_move_to_quarantined_counts_on_top_of_an_agents() {
    let mut team = Team::new();
    let source = team.note(Agent, "chat");
    let resting = team.note(Agent, &format!("belief/{source}"));
    assert_eq!((team.promote(Reviewer, &resting), team.quarantine(Agent, &source)), (None, None));
    assert_eq!(team.gate(&resting), "served");
    assert_eq!(team.shift(Reviewer, &source, Status::Security(Security::Quarantined)), None);
    assert_eq!(team.gate(&resting), "tainted");
}
