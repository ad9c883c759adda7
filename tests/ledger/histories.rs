//! Random histories by every role.

use credence::*;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use crate::team::{Team, axes};

#[derive(Debug, Clone)]
enum Action {
    Remember { cites: bool },
    Cite(Quality, Relation),
    Shift(Status),
    Promote,
    Retract,
    Quarantine,
    Clear,
    Report,
    RevokeSince(Role, Index),
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        3 => any::<bool>().prop_map(|cites| Action::Remember { cites }),
        4 => (select(Quality::ALL), select(Relation::ALL)).prop_map(|(quality, relation)| Action::Cite(quality, relation)),
        3 => select(Truth::ALL).prop_map(|to| Action::Shift(Status::Truth(to))),
        3 => select(Retrieval::ALL).prop_map(|to| Action::Shift(Status::Retrieval(to))),
        3 => select(Security::ALL).prop_map(|to| Action::Shift(Status::Security(to))),
        3 => select(Freshness::ALL).prop_map(|to| Action::Shift(Status::Freshness(to))),
        8 => select(vec![Action::Promote, Action::Promote, Action::Retract, Action::Quarantine, Action::Clear, Action::Report]),
        1 => (select(&Role::ALL[1..8]), any::<Index>()).prop_map(|(role, since)| Action::RevokeSince(role, since)),
    ]
}

fn role() -> impl Strategy<Value = Role> {
    prop_oneof![3 => select(Role::ALL), 1 => select(vec![Role::Agent, Role::Reviewer])]
}

fn act(
    team: &mut Team,
    beliefs: &mut Vec<(String, Role)>,
    role: Role,
    target: &str,
    action: &Action,
) -> credence::Result<()> {
    let (ledger, key) = (&mut team.ledger, &team.keys[role]);
    match action {
        Action::Remember { cites } => {
            let source = if *cites { format!("belief/{target}") } else { "chat".to_owned() };
            let claim = NewClaim::new(format!("note {}", ledger.size()))
                .citing(Citation::new(Quality::ModelInference, source));
            ledger
                .remember(key, &claim)
                .map(|new| beliefs.push((new.state.belief_id.to_string(), role)))
        }
        Action::Cite(quality, relation) => ledger
            .add_evidence(key, target, &[Citation::new(*quality, "x").relation(*relation)])
            .map(drop),
        Action::Shift(to) => ledger.transition(key, target, *to, "r").map(drop),
        Action::Promote => ledger.promote(key, &[target], "r").map(drop),
        Action::Retract => ledger.retract(key, target, "r").map(drop),
        Action::Quarantine => ledger.quarantine(key, &[target], "r").map(drop),
        Action::Clear => ledger.clear(key, &[target], "r").map(drop),
        Action::Report => ledger.report(key, target, "r").map(drop),
        Action::RevokeSince(whose, since) => ledger
            .revoke(key, whose.as_str(), Some(since.index(ledger.size() as usize) as u64), "r")
            .map(drop),
    }
}

fn is_raise(from: Status, to: Status) -> bool {
    let (from, to) = (from.to_string(), to.to_string());
    from != to
        && (["supported", "normal", "fresh"].contains(&&*to)
            || ["hidden", "blocked"].contains(&&*from) && to != "blocked")
}

fn served(team: &Team) -> Vec<EventId> {
    team.ledger
        .recall(None, &Query::default())
        .unwrap()
        .accepted
        .iter()
        .map(|served| served.state.belief_id)
        .collect()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_history_breaks_an_invariant(steps in prop::collection::vec((role(), any::<Index>(), action()), 80)) {
        let mut team = Team::new();
        let mut beliefs = vec![(team.note(Role::Agent, "chat"), Role::Agent)];
        for (role, pick, action) in steps {
            let (known, target, was_served) = (beliefs.clone(), pick.get(&beliefs).0.clone(), served(&team));
            let before: Vec<_> = known.iter().map(|(id, _)| team.state(id)).collect();
            let outcome = act(&mut team, &mut beliefs, role, &target, &action);
            let is_reviewer = matches!(role, Role::Reviewer | Role::Owner);
            for ((id, author), before) in known.iter().zip(before) {
                let after = team.state(id);
                let moved: Vec<_> = axes(before).into_iter().zip(axes(after)).filter(|(from, to)| from != to).collect();
                match (&outcome, &action) {
                    (Err(error), _) => prop_assert!(error.kind() == ErrorKind::Refused && moved.is_empty(), "{}", error),
                    (_, Action::RevokeSince(..)) => prop_assert!(!moved.iter().any(|(from, to)| is_raise(*from, *to))),
                    _ if *id != target => prop_assert!(moved.is_empty()),
                    (_, Action::Shift(to)) => prop_assert!(axes(after).contains(to) && moved.iter().all(|step| step.1 == *to)),
                    _ => {}
                }
                prop_assert!(is_reviewer || *author != role || !moved.iter().any(|(from, to)| is_raise(*from, *to)));
                prop_assert!(is_reviewer || before.security != Security::Quarantined || after.security >= Security::Quarantined);
                prop_assert!(before.security != Security::Malicious || after.security == Security::Malicious);
            }
            prop_assert!(role != Role::Agent || served(&team) == was_served);
        }
        let audit = team.ledger.verify(&Pins::default()).unwrap();
        prop_assert!(audit.ok, "{:?}", audit.violations);
        let dossiers = |team: &Team| beliefs.iter().map(|(id, _)| serde_json::to_value(team.ledger.show(id).unwrap()).unwrap()).collect::<Vec<_>>();
        let live = dossiers(&team);
        team.ledger.rebuild().unwrap();
        prop_assert_eq!(dossiers(&team), live);
    }
}
