//! Which text leaves a machine.

use crate::{
    common::Sandbox,
    team::{Team, bare_repository, journal},
};

fn remember(sandbox: &Sandbox, level: &str) {
    sandbox.ok(&[
        "remember",
        &format!("A note that is {level}"),
        "--evidence",
        "tool_result:log",
        "--sensitivity",
        level,
    ]);
}

fn levels_in(text: &str) -> Vec<&str> {
    ["public", "internal", "secret"]
        .into_iter()
        .filter(|level| text.contains(&format!("that is {level}")))
        .collect()
}

fn published(team: &Team) -> String {
    team.remote_git(&["log", "--patch", "credence-ledger"])
}

#[test]
fn only_public_text_leaves_until_the_level_is_raised() {
    let team = Team::on(None, &[]);
    ["public", "internal", "secret"].iter().for_each(|level| remember(&team.owner, level));
    let said = team.owner.run(&["sync"]).stdout;
    assert!(
        said.contains("4 pieces of text above public") && said.contains("--up-to internal"),
        "{said}"
    );
    assert_eq!(levels_in(&published(&team)), ["public"]);
    team.reviewer.ok(&["sync"]);

    team.owner.ok(&["remote", "set", &team.url, "--up-to", "internal"]);
    let raised = team.owner.ok(&["sync"]);
    assert_eq!(
        (&raised["pushed"], &raised["texts_pushed"], &raised["withheld"]),
        (&0.into(), &2.into(), &2.into())
    );
    assert_eq!(team.owner.ok(&["sync", "--full"])["texts_pushed"], 0);
    team.reviewer.ok(&["sync"]);
    for text in [published(&team), journal(&team.reviewer), journal(&team.visitor())] {
        assert_eq!(levels_in(&text), ["public", "internal"]);
    }
}

#[test]
fn a_merge_keeps_the_text_that_stays_behind() {
    let team = Team::on(None, &[]);
    remember(&team.owner, "internal");
    Team::settle(&team.owner, &team.reviewer);
    remember(&team.owner, "secret");
    team.reviewer.ok(&["remember", "Another note", "--evidence", "tool_result:log", "--reviewer"]);
    assert_eq!(Team::settle(&team.reviewer, &team.owner)["withheld"], 4);
    assert_eq!(levels_in(&journal(&team.owner)), ["internal", "secret"]);
    assert!(levels_in(&published(&team)).is_empty());
}

#[test]
fn a_changed_config_moves_neither_the_remote_nor_the_level() {
    let team = Team::on(None, &[]);
    let planted = bare_repository(&team.owner, "planted.git");
    remember(&team.owner, "secret");
    for url in [&planted, &team.url] {
        team.owner.write(
            ".credence/config.toml",
            format!("ledger_id = '{}'\n[remote]\nurl = '{url}'\nup_to = 'secret'\n", team.id),
        );
        team.owner.ok(&["sync"]);
        assert_eq!(team.owner.ok(&["status"])["proposed_remote"]["url"], url.as_str());
    }
    assert_eq!(team.owner.git(&["-C", &planted, "for-each-ref"]), "");
    assert!(levels_in(&published(&team)).is_empty());

    let newcomer = Sandbox::new();
    newcomer.write(
        ".credence/config.toml",
        std::fs::read(team.owner.root().join(".credence/config.toml")).unwrap(),
    );
    assert_eq!(newcomer.ok(&["clone", &team.url])["remote"]["up_to"], "public");
}

#[test]
fn another_remote_gets_public_text_only() {
    let team = Team::new();
    let spare = bare_repository(&team.owner, "spare.git");
    remember(&team.owner, "internal");
    team.owner.ok(&["sync", "--remote", &spare]);
    assert!(
        levels_in(&team.owner.git(&["-C", &spare, "log", "--patch", "credence-ledger"])).is_empty()
    );
    assert_eq!(team.owner.ok(&["status"])["unpublished"], 3);
}

#[test]
fn erased_text_is_neither_sent_nor_taken_back() {
    let team = Team::new();
    let shared = team.owner.remember("The door code is 4711");
    Team::settle(&team.owner, &team.reviewer);
    let unsent = team.owner.remember("The safe code is 0815");
    for belief in [shared, unsent] {
        team.owner.ok(&["erase", &belief, "--reason", "private"]);
    }
    assert_ne!(team.owner.ok(&["sync"])["erased_on_remote"], 0);
    assert!(!published(&team).contains("safe code"));
    for sandbox in [&team.owner, &team.reviewer, &team.visitor()] {
        sandbox.ok(&["sync", "--full"]);
        assert!(!journal(sandbox).contains(" code is"));
    }
}
