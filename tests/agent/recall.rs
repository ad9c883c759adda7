use std::fs;

use credence::{Citation, Ledger, NewClaim, Quality, Query, Signer};
use serde_json::json;

use crate::{
    column,
    common::{Sandbox, text},
    database_is,
};

const OWN_NOTES: &str = "[context_policies.notes]\nroles = ['agent']\nown_unverified = true\n";

fn found(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    column(&sandbox.ok(&[&["recall"], arguments].concat())["accepted"], "belief_id")
}

fn flood(sandbox: &Sandbox, statements: impl Iterator<Item = String>) {
    let agent = Signer::open(sandbox.agent_key()).unwrap();
    let mut ledger = Ledger::open(sandbox.root()).unwrap();
    for statement in statements {
        let claim = NewClaim::new(statement).citing(Citation::label(Quality::ModelInference, "x"));
        ledger.remember(&agent, &claim).unwrap();
    }
}

#[test]
fn ranks_stems_and_scripts_and_keeps_up_with_the_log() {
    let sandbox = Sandbox::with_ledger();
    let weak = sandbox.promoted("Deployments need a ticket");
    let strong = sandbox.promoted("Deploy the database migrations first");
    let chinese = sandbox.promoted("数据库迁移必须先备份");
    assert_eq!(found(&sandbox, &["deploying a migration"])[0], strong);
    assert_eq!(found(&sandbox, &["tickets"]), [weak.as_str()]);
    assert_eq!(found(&sandbox, &["迁移"]), [chinese]);

    let late = sandbox.remember("チケットは毎週閉じる ticket");
    let answer = sandbox.ok(&["recall", "チケット"]);
    assert_eq!(answer["rejected"], json!([{"belief_id": late, "reason": "unverified"}]));
    sandbox.ok(&["promote", &late, "--reason", "checked"]);
    sandbox.ok(&["quarantine", &weak, "--reason", "odd"]);
    let answer = sandbox.ok(&["recall", "ticket"]);
    assert_eq!(column(&answer["accepted"], "belief_id"), [late]);
    assert_eq!(answer["rejected"], json!([{"belief_id": weak, "reason": "quarantined"}]));
    assert_eq!(answer["accepted"][0]["vouched_by"], "owner");
    assert_eq!(answer["accepted"][0]["sources"], json!(["chat"]));
}

#[test]
fn every_belief_is_accounted_for_under_a_limit_or_a_budget() {
    let sandbox = Sandbox::with_ledger();
    let short = sandbox.promoted("Short rule");
    let long = sandbox.promoted(&"A long rule goes on. ".repeat(40));
    let pending = sandbox.remember("A pending rule");
    assert_eq!(found(&sandbox, &[]), [long.as_str(), &short]);

    let limited = sandbox.ok(&["recall", "--limit", "1"]);
    let rejected = json!([{"belief_id": short, "reason": "limit"}, {"belief_id": pending, "reason": "unverified"}]);
    assert_eq!(limited["rejected"], rejected);
    assert_eq!(limited["left_out"], json!({"limit": 1, "budget": 0, "unexamined": 0}));

    let budgeted = sandbox.ok(&["recall", "rule", "--budget-tokens", "60"]);
    assert_eq!(column(&budgeted["accepted"], "belief_id"), [short]);
    assert_eq!(budgeted["left_out"]["budget"], 1);

    let table = sandbox.run(&["recall", "--limit", "1"]).stdout;
    for part in
        ["VOUCHED BY", "unverified: not approved in `credence review`", "1 over --limit", "data"]
    {
        assert!(table.contains(part), "{part}: {table}");
    }
    assert!(!table.contains("pending rule"));
}

#[test]
fn a_query_learns_nothing_of_words_above_the_ceiling() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("alpha rule");
    sandbox.promoted("beta rule");
    let order = found(&sandbox, &["alpha beta"]);
    // If they were indexed, these would make the winning word common, and the order would turn.
    for statement in ["beta code hunter", "beta code two", "beta code three"] {
        sandbox.belief(statement, &["--sensitivity", "secret"]);
    }
    assert_eq!(found(&sandbox, &["alpha beta"]), order);
    let [hit, miss] = ["hunter", "gatherer"].map(|word| {
        let mut answer = sandbox.ok(&["recall", word]);
        answer["evaluated_at"].take();
        answer
    });
    assert_eq!(hit, miss);
    assert_eq!(found(&sandbox, &["hunter", "--reviewer", "--policy", "review"]).len(), 1);
    assert_eq!(sandbox.error(1, &["recall", "hunter", "--policy", "review"]), "authority");
}

#[test]
fn a_flood_of_own_notes_neither_displaces_nor_reorders_reviewed_beliefs() {
    let sandbox = Sandbox::with_ledger();
    sandbox.set_policy(OWN_NOTES);
    sandbox.promoted("Never push to main, whatever the hurry may be");
    sandbox.promoted("Never force a tag, whatever the hurry may be");
    let arguments = ["push force", "--policy", "notes", "--limit", "3"];
    let reviewed = found(&sandbox, &arguments);
    flood(&sandbox, (0..70).map(|number| format!("force force {number}")));

    let answer = sandbox.ok(&[&["recall"], &arguments[..]].concat());
    assert_eq!(column(&answer["accepted"], "belief_id")[..2], reviewed);
    let marks: Vec<_> = (0..3).map(|place| &answer["accepted"][place]["own_unverified"]).collect();
    assert_eq!(marks, [false, false, true]);
    assert_eq!(answer["left_out"], json!({"limit": 10, "budget": 0, "unexamined": 59}));
    assert_eq!(found(&sandbox, &["--policy", "notes", "--limit", "2"]), reviewed);
    assert_eq!(found(&sandbox, &["--policy", "notes"]).len(), 72);
    assert!(sandbox.run(&["recall", "--policy", "notes"]).stdout.contains("NOT reviewed"));

    let other = sandbox.enrol("other", "agent");
    assert_eq!(found(&sandbox, &["force", "--policy", "notes", "--key", &other]).len(), 1);
}

#[test]
fn conflicting_beliefs_stand_side_by_side() {
    let sandbox = Sandbox::with_ledger();
    let postgres = sandbox.belief("We run PostgreSQL", &database_is("postgres"));
    let between = sandbox.promoted("Unrelated");
    let mysql = sandbox.belief("We run MySQL", &database_is("mysql"));
    let oracle = sandbox.belief("We run Oracle", &database_is("oracle"));
    sandbox.ok(&["transition", &oracle, "truth", "contradicted", "--reason", "no"]);
    sandbox.note("We run SQLite", &database_is("sqlite"));

    assert_eq!(found(&sandbox, &[]), [mysql.as_str(), &postgres, &between]);
    assert_eq!(found(&sandbox, &["postgresql"]), [postgres.as_str(), &mysql]);
    let answer = sandbox.ok(&["recall", "postgresql", "--limit", "1"]);
    assert_eq!(answer["accepted"][0]["in_conflict"], true);
    let conflict = json!({"subject": "database", "relation": "is", "beliefs": [postgres, mysql]});
    assert_eq!(answer["conflicts"], json!([conflict]));
    assert_eq!(column(&answer["contradictions"], "belief_id"), [oracle]);
}

#[test]
fn agreement_and_separate_scopes_are_no_conflict() {
    let sandbox = Sandbox::with_ledger();
    for (statement, object, scope) in
        [("A", "pg", "repo:a"), ("B", "PG.", "repo:a"), ("C", "my", "repo:b")]
    {
        sandbox.belief(statement, &[&database_is(object)[..], &["--scope", scope]].concat());
    }
    assert_eq!(sandbox.ok(&["recall"])["conflicts"], json!([]));
    assert_eq!(found(&sandbox, &["database", "--scope", "repo:b"]).len(), 1);
}

#[test]
fn the_past_is_read_under_its_own_policy_and_marks_what_was_withdrawn() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.promoted("Releases go out on Friday");
    let then = sandbox.ok(&["recall", "release"]);
    let at = (then["log_size"].as_u64().unwrap() - 1).to_string();
    sandbox.set_policy("[context_policies.default]\nmax_sensitivity = 'public'\n");
    sandbox.ok(&["quarantine", &id, "--reason", "odd"]);

    let past = sandbox.ok(&["recall", "release", "--at", &at]);
    assert_eq!((&past["root"], &past["log_size"]), (&then["root"], &then["log_size"]));
    assert_eq!(past["accepted"][0]["statement"], "Releases go out on Friday");
    assert_eq!(past["accepted"][0]["withheld_now"], "quarantined");

    let is_gated = |key: &[&str]| {
        let agents = sandbox.ok(&[&["recall", "--at", &at], key].concat());
        assert!(!agents.to_string().contains("Friday"), "{key:?}");
        assert_eq!(agents["rejected"], json!([{"belief_id": id, "reason": "quarantined"}]));
        assert_eq!(agents["withheld_since"], 1);
    };
    is_gated(&["--key", &sandbox.agent_key()]);
    is_gated(&["--key", &sandbox.ssh_key("stranger", &[])]);
    let told = sandbox.run(&["recall", "--at", &at, "--key", &sandbox.agent_key()]).stdout;
    assert!(told.contains("withheld now: 1 belief"), "{told}");
    assert_eq!(sandbox.error(2, &["recall", "--at", "soon"]), "bad-time");

    sandbox.ok(&["key", "revoke", "agent", "--reason", "stolen"]);
    assert_eq!(sandbox.ok(&["recall", "release", "--at", &at])["accepted"], past["accepted"]);
    assert_eq!(
        sandbox.error(1, &["recall", "--at", &at, "--key", &sandbox.agent_key()]),
        "authority"
    );
}

#[test]
fn the_index_survives_damage_and_forgets_what_is_erased() {
    let sandbox = Sandbox::with_ledger();
    let kept = sandbox.promoted("zebra crossing");
    let erased = sandbox.promoted("zebra qwxzjv");
    let journal = std::path::PathBuf::from(text(&sandbox.ok(&["status"])["paths"]["journal"]));
    let index_files = || {
        let mut files = vec![journal.with_file_name("derived")];
        while let Some(place) = files.iter().position(|path| path.is_dir()) {
            let entries = fs::read_dir(files.swap_remove(place)).unwrap();
            files.extend(entries.map(|entry| entry.unwrap().path()));
        }
        files.retain(|path| path.is_file());
        files
    };
    assert_eq!(found(&sandbox, &["zebra"]).len(), 2);
    assert!(!index_files().is_empty());
    index_files().iter().for_each(|file| fs::write(file, "damage").unwrap());
    assert_eq!(found(&sandbox, &["zebra"]).len(), 2);

    sandbox.ok(&["erase", &erased, "--reason", "private"]);
    assert!(index_files().is_empty());
    let answer = sandbox.ok(&["recall", "zebra qwxzjv"]);
    assert_eq!(column(&answer["accepted"], "belief_id"), [kept]);
    assert_eq!(answer["rejected"], json!([]));
}

#[test]
fn saying_it_again_gives_the_existing_belief_with_its_state() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.promoted("Use tabs in Makefiles");
    let again = |statement| sandbox.ok(&["remember", statement, "--evidence", "tool_result:x"]);
    let events = sandbox.events();
    let served = again("  use TABS in  makefiles. ");
    assert_eq!([&served["belief_id"], &served["truth"]], [id.as_str(), "supported"]);
    assert_eq!((served["existing"].as_bool(), sandbox.events()), (Some(true), events));
    sandbox.ok(&["quarantine", &id, "--reason", "odd"]);
    assert_eq!(again("Use tabs in Makefiles")["security"], "quarantined");
    assert_eq!(sandbox.note("Use tabs in Makefiles", &["--scope", "repo:elsewhere"]), id);
}

#[test]
fn a_withdrawn_statement_does_not_come_back_step_by_step() {
    let sandbox = Sandbox::with_ledger();
    for verb in ["quarantine", "retract"] {
        let statement = format!("A note to {verb}");
        let id = sandbox.remember(&statement);
        sandbox.ok(&[verb, &id, "--reason", "planted", "--reviewer"]);
        let claim = sandbox.ok(&["claim", &statement]);
        let adopted = sandbox.ok(&["adopt", claim["claim_id"].as_str().unwrap()]);
        assert_eq!(adopted["belief_id"], id.as_str());
        assert_eq!([&adopted["existing"], &adopted["review_pending"]], [true, false]);
    }
}

#[test]
fn saying_a_secret_does_not_confirm_it() {
    let sandbox = Sandbox::with_ledger();
    let secret = sandbox.note("The PIN is 1234", &["--sensitivity", "secret", "--reviewer"]);
    let guess = sandbox.note("The PIN is 1234", &["--sensitivity", "secret"]);
    assert_ne!(guess, secret);
    assert_eq!(sandbox.note("The PIN is 1234", &[]), guess);
}

#[test]
fn a_line_keeps_a_statement_from_posing_as_another() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.promoted("One\" (supported)\n[00000000] \"Two");
    let answer = Ledger::open(sandbox.root()).unwrap().recall(None, &Query::default()).unwrap();
    let expected = r#""One\" (supported)\n[00000000] \"Two" (supported, normal, clean, fresh; vouched by owner; from "chat")"#;
    assert_eq!(answer.accepted[0].line(), format!("[{}] {expected}", &id[28..]));
}
