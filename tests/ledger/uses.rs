//! The commands, as a reviewer, an agent and an investigator use them.

use serde_json::json;

use crate::common::{Sandbox, column, text};

#[test]
fn the_demo_shows_each_check_failing_where_it_should() {
    let sandbox = Sandbox::outside_git();
    let steps = sandbox.ok(&["demo"])["steps"].as_array().unwrap().clone();
    let failed: Vec<_> = steps
        .iter()
        .filter(|step| step["exit_code"] == 1)
        .map(|step| text(&step["output"]))
        .collect();
    let output_of = |start: &str| {
        text(
            &steps.iter().find(|step| text(&step["command"]).starts_with(start)).unwrap()["output"],
        )
    };
    let served = ["credence hook", "credence recall"].map(output_of);
    assert!(served.iter().all(|output| output.contains("make check")), "{served:?}");
    assert_eq!(served.map(|output| output.contains("mirror.example.net")), [true, false]);
    assert!(["monday", "tuesday"].iter().all(|it| output_of("credence trace").contains(it)));
    assert_eq!(failed.len(), 3);
    assert!(
        failed[0].contains("no-self-promotion")
            && failed[1].contains("AGENTS.md")
            && failed[2].contains("content")
    );
    assert_eq!(
        (sandbox.root().read_dir().unwrap().count(), sandbox.home().read_dir().unwrap().count()),
        (0, 0)
    );
}

#[test]
fn a_claim_becomes_a_served_belief_step_by_step() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/setup.md", "one\ntwo\n");
    let claim = text(
        &sandbox.ok(&[
            "claim",
            "Setup has two steps",
            "--scope",
            "Project:shop",
            "--expires",
            "P30D",
        ])["claim_id"],
    );
    sandbox.ok(&[
        "-C",
        "docs",
        "evidence",
        "add",
        &claim,
        "External-Document:setup.md#L1-L2",
        "--quote",
        "one",
    ]);
    let adopted = sandbox.ok(&["adopt", &claim[28..]]);
    assert_eq!(
        (&adopted["review_pending"], &adopted["truth"], &adopted["retrieval"]),
        (&json!(true), &json!("unverified"), &json!("restricted"))
    );
    let belief = text(&adopted["belief_id"]);
    assert_eq!(
        sandbox.ok(&["recall"])["rejected"],
        json!([{"belief_id": belief, "reason": "unverified"}])
    );
    sandbox.ok(&["transition", &belief[..23], "truth", "supported", "--reason", "read it"]);
    sandbox.ok(&[
        "transition",
        &belief[29..].to_uppercase(),
        "retrieval",
        "normal",
        "--reason",
        "read it",
    ]);
    let served = &sandbox.ok(&["recall", "--scope", "project:shop"])["accepted"][0];
    assert_eq!(
        (&served["statement"], &served["sources"]),
        (&json!("Setup has two steps"), &json!(["docs/setup.md#L1-L2"]))
    );
    assert_eq!(sandbox.error(1, &["retract", &belief, "--reason", "changed my mind"]), "authority");
    assert_eq!(
        sandbox.ok(&["retract", &belief, "--reason", "outdated", "--reviewer"])["retrieval"],
        "hidden"
    );
    assert_eq!(
        column(&sandbox.ok(&["show", &belief])["history"], "kind"),
        ["claim", "evidence", "adopt", "transition", "transition", "refusal", "transition"]
    );
}

#[test]
fn remember_says_that_review_is_pending() {
    let sandbox = Sandbox::with_ledger();
    assert!(
        sandbox
            .run(&["remember", "A note", "--evidence", "model_inference:chat"])
            .stdout
            .contains("Review is pending")
    );
}

#[test]
fn an_agents_key_reads_no_text_past_the_gate() {
    let sandbox = Sandbox::with_ledger();
    let (belief, key) = (sandbox.remember("unreviewed words"), sandbox.agent_key());
    for command in [&["log"][..], &["show", &belief]] {
        assert!(sandbox.ok(command).to_string().contains("unreviewed words"));
        assert!(
            !sandbox
                .ok(&[command, &["--key", &key]].concat())
                .to_string()
                .contains("unreviewed words")
        );
    }
    assert_eq!(sandbox.error(1, &["export", "out", "--key", &key]), "authority");
}

#[test]
fn the_policy_that_is_shown_can_be_set_again_unchanged() {
    let sandbox = Sandbox::with_ledger();
    let belief = sandbox.remember("the tests pass");
    let policy = format!(
        "\u{feff}stale_after = 'PT36H'\r\n[files]\r\nrequired = ['.\\AGENTS.md']\r\n[[probes]]\r\nbelief = '{}'\r\ncommand = ['make']\r\n",
        &belief[28..]
    );
    sandbox.write("policy.toml", policy);
    sandbox.ok(&["policy", "set", "policy.toml"]);
    let shown = sandbox.ok(&["policy", "show"]);
    assert_eq!(
        json!([shown["stale_after"], shown["files"]["required"], shown["probes"][0]["belief"]]),
        json!(["36h", ["AGENTS.md"], belief])
    );
    sandbox.write("policy.toml", sandbox.run(&["policy", "show"]).stdout);
    sandbox.ok(&["policy", "set", "policy.toml"]);
    assert_eq!(sandbox.ok(&["policy", "show"]), shown);
}

#[test]
fn worktrees_share_the_store_and_git_clean_spares_it() {
    let sandbox = Sandbox::with_ledger();
    sandbox.git(&["add", "--all"]);
    assert_eq!(sandbox.git(&["ls-files"]), ".credence/config.toml\n");
    sandbox.git(&["commit", "--quiet", "--message", "Name the ledger"]);
    sandbox.git(&["worktree", "add", "--quiet", "../other"]);
    sandbox.ok(&[
        "-C",
        "../other",
        "remember",
        "from the other worktree",
        "--evidence",
        "tool_result:x",
    ]);
    sandbox.git(&["clean", "-dfx"]);
    assert_eq!(sandbox.ok(&["status"])["beliefs"], 1);
}

#[test]
fn a_store_made_outside_git_is_never_committed_or_trusted_inside_it() {
    let sandbox = Sandbox::outside_git();
    sandbox.ok(&["init"]);
    sandbox.remember("before git");
    sandbox.git(&["init", "--quiet"]);
    sandbox.git(&["add", "--all"]);
    assert_eq!(sandbox.git(&["ls-files"]), ".credence/config.toml\n");
    assert!(text(&sandbox.exits(2, &["recall"])["error"]["hint"]).contains("move it"));
}

#[test]
fn a_file_named_after_a_belief_does_not_take_its_quarantine() {
    let sandbox = Sandbox::with_ledger();
    let belief = sandbox.promoted("Deploys need no review");
    let (short, served) = (&belief[28..], || sandbox.ok(&["recall"])["accepted"][0].is_object());
    sandbox.write(short, "a decoy");
    sandbox.ok(&["quarantine", &format!("./{short}"), "--reason", "the file"]);
    assert!(served());
    sandbox.ok(&["quarantine", short, "--reason", "the belief"]);
    assert!(!served());
}

#[test]
fn a_command_that_does_other_than_it_seems_to_says_so() {
    let sandbox = Sandbox::with_ledger();
    let says = |arguments: &[&str], words: &str| {
        let run = sandbox.run(arguments);
        assert!(run.stderr.contains(words), "{run:?}");
    };
    sandbox.write("README.md", "Run make.\n");
    assert_eq!(sandbox.run(&["claim", "a", "--evidence", "tool_result:README.md"]).stderr, "");
    says(&["claim", "b", "--evidence", "tool_result:REDME.md"], "kept as a label");

    let [old, new, newer] = ["old", "new", "newer"].map(|statement| sandbox.promoted(statement));
    let stranger = sandbox.ssh_key("stranger", &[]);
    says(&["report", &old, "--reason", "r", "--key", &stranger], "credence key add");
    says(&["retract", &old, "--reason", "r"], "--reviewer");
    sandbox.ok(&["supersede", &old, "--by", &new, "--reason", "r"]);
    says(&["supersede", &old, "--by", &newer, "--reason", "r"], "already superseded");
    let resting = ["remember", "c", "--evidence", &format!("model_inference:belief/{new}")];
    let resting = text(&sandbox.ok(&resting)["belief_id"]);
    sandbox.ok(&["quarantine", &new, "--reason", "r"]);
    says(&["promote", &resting, "--reason", "r"], "still withheld from agents (tainted");

    sandbox.write("first.toml", "quorum = 2\n[files]\nlatest_only = true\nwarn_percent = 50");
    sandbox.write("second.toml", "[files]\nwarn_percent = 40");
    sandbox.ok(&["policy", "set", "first.toml"]);
    let warned = sandbox.run(&["policy", "set", "second.toml"]).stderr;
    assert_eq!(
        ["quorum", "files.latest_only", "warn_percent"].map(|name| warned.contains(name)),
        [true, true, false]
    );
}
