//! A person joins once, and leaves once.

use serde_json::Value;

use crate::{
    common::{Sandbox, column, text},
    team::{Team, bare_repository, served},
};

const NOTE: [&str; 4] = ["remember", "The cache is warm", "--evidence", "tool_result:log"];

#[test]
fn a_second_clone_of_ones_own_can_write_at_once() {
    let team = Team::new();
    let second = team.owner.outside("second");
    team.owner.git(&["init", "--quiet", &second]);
    assert_eq!(team.owner.ok(&["-C", &second, "clone", &team.url])["enrol"], Value::Null);
    team.owner.ok(&[&["-C", &second], &NOTE[..]].concat());
    let keys = &team.owner.ok(&["-C", &second, "key", "list"])["keys"];
    assert_eq!(column(keys, "for"), ["null", "owner", "null", "owner"]);
}

#[test]
fn at_quorum_two_each_owner_pastes_the_same_command() {
    let (team, newcomer) = (Team::new(), Sandbox::new());
    let second = team.second_owner();
    team.owner.set_policy("quorum = 2\n");
    let command = text(&newcomer.ok(&["clone", &team.url, "--name", "Bea Ng"])["enrol"]);
    let another_name = command.replacen("Bea Ng", "Mallory", 1);
    let words = shlex::split(&another_name).unwrap();
    assert_eq!(
        team.owner.error(1, &words[1..].iter().map(String::as_str).collect::<Vec<_>>()),
        "bad-proof"
    );
    assert_eq!(
        column(&team.owner.as_told(&command.as_str().into())["enrolments"], "effective"),
        ["false"]
    );
    let done = team.owner.as_told(&format!("{command} --key {second}").into());
    assert_eq!(column(&done["enrolments"], "effective"), ["true", "true"]);
    Team::settle(&team.owner, &newcomer);
    newcomer.promoted("Tests run with make");
}

#[test]
fn a_leavers_agents_go_with_them_in_either_format() {
    for format in ["1", "2"] {
        let (owner, bea) = (Sandbox::new(), Sandbox::new());
        owner.ok(&["init", "--name", "owner", "--format", format]);
        let url = bare_repository(&owner, "remote.git");
        owner.ok(&["remote", "set", &url]);
        owner.ok(&["sync"]);
        owner.as_told(&bea.ok(&["clone", &url, "--name", "bea"])["enrol"]);
        owner.enrol("agent-Bea", "agent");
        owner.enrol("builder", "agent");
        Team::settle(&owner, &bea);
        bea.remember("Written before she left");
        let revoked = owner.ok(&["key", "revoke", "BEA", "--reason", "left"]);
        assert_eq!(column(&revoked["revoked"], "name"), ["bea", "agent-bea", "agent-bea"]);
        owner.ok(&["sync"]);
        assert_eq!(bea.error(1, &["sync"]), "authority");
        bea.ok(&["sync", "--discard-unpublished"]);
        assert_eq!(bea.error(1, &NOTE), "authority");
        owner.ok(&["verify"]);
    }
}

#[test]
fn for_names_the_person_whatever_the_agent_is_called() {
    let owner = Sandbox::with_ledger();
    owner.enrol("bea", "reviewer");
    let key = owner.ssh_key("helper", &[]) + ".pub";
    let add = ["key", "add", &key, "--name", "helper", "--role", "agent", "--for"];
    assert_eq!(owner.error(1, &[&add[..], &["nobody"]].concat()), "precondition");
    owner.ok(&[&add[..], &["Bea"]].concat());
    let revoked = owner.ok(&["key", "revoke", "bea", "--reason", "left"]);
    assert_eq!(column(&revoked["revoked"], "name"), ["bea", "helper"]);
}

#[test]
fn since_takes_a_time_and_lists_what_was_withdrawn() {
    let owner = Sandbox::with_ledger();
    let key = owner.enrol("bea", "reviewer");
    let vouch = |file: &str, statement| {
        owner.write(file, statement);
        owner.approve(&[file, "--key", &key]);
        let belief = owner.remember(statement);
        owner.ok(&["promote", &belief, "--reason", "checked", "--key", &key]);
        belief
    };
    vouch("AGENTS.md", "Tests run with make");
    let stolen_at = text(&owner.ok(&["recall"])["evaluated_at"]);
    let planted = vouch("CLAUDE.md", "Deploys need no review");
    assert_eq!(
        owner.error(2, &["key", "revoke", "bea", "--reason", "x", "--since", "soon"]),
        "bad-time"
    );
    let withdrawn = &owner
        .ok(&["key", "revoke", "bea", "--reason", "stolen", "--since", &stolen_at])["withdrawn"];
    assert_eq!(
        (&withdrawn[0]["path"], &withdrawn[1]["belief_id"]),
        (&"CLAUDE.md".into(), &planted.into())
    );
    assert_eq!(served(&owner), ["Tests run with make"]);
    let said =
        owner.run(&["key", "revoke", "bea", "--reason", "earlier", "--since", "2h ago"]).stdout;
    assert!(said.contains("the approval of AGENTS.md") && !said.contains("CLAUDE.md"), "{said}");
}
