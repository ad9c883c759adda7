//! The table of moves agrees with SPEC.md and with Lodestar's.

use credence::{Role::*, *};

use crate::{
    common::{repository, rows, shared},
    team::{Team, axes},
};

/// A team in which every role that the table allows has the evidence and policy that it needs.
/// Rules 1 ask for nothing beyond the table.
fn permissive_team() -> Team {
    let mut team = Team::in_format(1);
    team.set_policy(
        "auto_promotion = [{role='observer', scope='global'}, {role='reflection', scope='global'}]",
    );
    team
}

fn allows(team: &mut Team, from: Status, to: Status, role: Role) -> bool {
    let belief = team.note(Agent, "chat");
    team.cite(Probe, &belief, Citation::new(Quality::ToolResult, "ci"));
    team.drive(&belief, from);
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
    let rows = rows(&table);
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
