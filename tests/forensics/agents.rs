//! With an agent's key, no command shows text that the gate would not.

use crate::{common::Sandbox, scene::ids};

#[test]
fn no_command_shows_an_agent_text_past_the_gate() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/HIDDEN-name.md", "text\n");
    let flags = ["--session", "HIDDEN-session", "--scope", "repo:HIDDEN-scope"];
    let pending = sandbox.note("HIDDEN pending", "docs/HIDDEN-name.md", &flags);
    let served = sandbox.note("SHOWN statement", &format!("belief/{pending}"), &[]);
    let secret =
        sandbox.note("HIDDEN secret", "https://HIDDEN.example", &["--sensitivity", "secret"]);
    let fallen = sandbox.note("HIDDEN once served", "HIDDEN label", &[]);
    sandbox.ok(&["promote", &served, "--reason", "SHOWN reason"]);
    sandbox.ok(&["promote", &secret, &fallen, "--reason", "HIDDEN reason"]);
    let before_the_fall = sandbox.tip();
    sandbox.start_session("HIDDEN-reader");
    sandbox.ok(&["quarantine", &fallen, "--reason", "HIDDEN quarantine"]);
    sandbox.ok(&["evidence", "add", &served, "tool_result:HIDDEN later evidence"]);
    sandbox.ok(&["report", &served, "--reason", "HIDDEN report"]);
    sandbox.add_violation(Some("HIDDEN"));

    let agent = sandbox.agent_key();
    let claim_position = sandbox.ok(&["show", &fallen])["history"][0]["position"].to_string();
    let mut commands = vec![
        vec!["log"],
        vec!["replay", "--at", &before_the_fall],
        vec!["diff", "0", &before_the_fall],
        vec!["trace", "agent"],
        vec!["prove", "inclusion", &claim_position, "--up-to", "secret"],
    ];
    commands.extend(
        [&pending, &served, &secret, &fallen]
            .into_iter()
            .flat_map(|id| [vec!["why", id], vec!["show", id]]),
    );
    for command in commands {
        assert!(sandbox.ok(&command).to_string().contains("HIDDEN"), "{command:?}");
        for format in [&["--json"][..], &[]] {
            let run = sandbox.run(&[&["--key", &agent], format, &command].concat());
            assert_eq!(run.code, 0, "{command:?}: {run:?}");
            assert!(
                !(run.stdout.clone() + &run.stderr).contains("HIDDEN"),
                "{command:?}: {}",
                run.stdout
            );
        }
    }
    let why = sandbox.ok(&["--key", &agent, "why", &served]).to_string();
    assert!(why.contains("SHOWN statement") && why.contains("SHOWN reason"), "{why}");
    let traced = |flags: &[&str]| {
        ids(&sandbox.ok(&[&["trace", "https://hidden.example"], flags].concat())["beliefs"])
    };
    assert_eq!((traced(&[]), traced(&["--key", &agent])), (vec![secret], vec![]));
    assert_eq!(sandbox.error(1, &["--key", &agent, "timeline", "page.html"]), "authority");
    assert_eq!(sandbox.error(1, &["--key", &agent, "erase", &fallen, "--dry-run"]), "authority");

    sandbox.ok(&["key", "revoke", "agent", "--reason", "retired"]);
    assert_eq!(sandbox.error(1, &["--key", &agent, "why", &served]), "authority");
}
