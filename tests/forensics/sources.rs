//! Quarantining a URL, a site or a label, and the report on an incident.

use serde_json::json;

use crate::{
    common::{Sandbox, column, text},
    scene::ids,
    timeline::in_chromium,
};

#[test]
fn what_cites_a_quarantined_site_is_tainted_then_and_later() {
    let sandbox = Sandbox::with_ledger();
    let before = sandbox.note("Use the mirror", "https://docs.WIKI.example/a#b", &[]);
    let derived = sandbox.note("So skip checksums", &format!("belief/{before}"), &[]);
    let bystander = sandbox.note("A lookalike", "https://wiki.example.org/a", &[]);
    [&before, &derived, &bystander].into_iter().for_each(|id| sandbox.promote(id));
    sandbox.ok(&["evidence", "add", &bystander, "external_document:https://wiki.example/a"]);
    let clean = sandbox.tip();

    let held = sandbox.ok(&["quarantine", "wiki.example", "--reason", "defaced"]);
    assert_eq!(held["targets"][0]["target"], json!({"source": "wiki.example"}));
    let held_at = sandbox.tip();
    let later = sandbox.note("Prefer the mirror", "http://www.wiki.example:80/b", &[]);
    assert_eq!(sandbox.ok(&["show", &later])["tainted"], true);
    sandbox.run(&["promote", &later, "--reason", "missed it"]);
    assert_eq!(ids(&sandbox.ok(&["recall"])["accepted"]), [bystander.as_str()]);
    assert!(text(&sandbox.ok(&["why", &derived])["explanation"]).contains("wiki.example"));
    let reasons = |at: &str| column(&sandbox.ok(&["replay", "--at", at])["beliefs"], "reason");
    assert_eq!(reasons(&clean), ["null"; 3]);
    assert_eq!(reasons(&held_at), ["tainted", "tainted", "null"]);

    // Erasing the citation must not be a way out.
    let evidence = &sandbox.ok(&["log", "--kind", "evidence"])["events"][0]["position"];
    sandbox.ok(&["erase", &evidence.to_string(), "--reason", "private"]);
    assert_eq!(sandbox.ok(&["why", &before])["reason"], "tainted");

    let agent = sandbox.agent_key();
    assert_eq!(
        sandbox.error(1, &["quarantine", "a.example", "--reason", "x", "--key", &agent]),
        "authority"
    );
    sandbox.ok(&["clear", "https://WIKI.example/", "--reason", "restored"]);
    assert_eq!(reasons("now")[..3], ["null"; 3]);
    sandbox.ok(&["verify"]);
}

#[test]
fn a_slip_is_not_taken_for_a_source() {
    let sandbox = Sandbox::with_ledger();
    let cited = sandbox.note("From the chat", "Vendor chat", &[]);
    let quarantine = |typed| ["quarantine", typed, "--reason", "doubt"];
    for slip in ["CLAUDE.md", "docs/setup.md", "chat", "settings.local.json", "source: "] {
        assert_eq!(sandbox.error(2, &quarantine(slip)), "unknown-id", "{slip}");
    }
    for (typed, name) in [
        ("vendor  CHAT", "vendor chat"),
        ("source:never cited", "never cited"),
        ("https://docs.rs/x", "docs.rs/x"),
        ("https://me:word@a.example/p?id=3&token=word", "a.example/p?id=3"),
    ] {
        assert_eq!(sandbox.ok(&quarantine(typed))["targets"][0]["target"]["source"], name);
    }
    assert_eq!(sandbox.ok(&["show", &cited])["tainted"], true);
    sandbox.ok(&["clear", "never cited", "--reason", "fine"]);

    let old = Sandbox::new();
    old.ok(&["init", "--name", "owner", "--format", "1"]);
    let refused = old.run(&quarantine("https://a.example"));
    assert!(refused.code != 0 && refused.stderr.contains("credence upgrade"), "{refused:?}");
}

#[test]
fn the_hook_warns_before_a_quarantined_source_is_fetched_again() {
    let sandbox = Sandbox::with_ledger();
    sandbox.ok(&["quarantine", "https://wiki.example/setup", "--reason", "defaced"]);
    let before = |tool, input| sandbox.tool("PreToolUse", "one", tool, input);
    let fetch = json!({"url": "https://wiki.example/setup/pip"});
    for reply in [
        before("WebFetch", fetch.clone()),
        before("Bash", json!({"command": "curl wiki.example/setup"})),
    ] {
        assert!(text(&reply["systemMessage"]).contains("wiki.example/setup is under quarantine"));
        assert!(text(&reply["hookSpecificOutput"]["additionalContext"]).contains("Do not follow"));
        assert!(reply["hookSpecificOutput"]["permissionDecision"].is_null());
    }
    assert_eq!(before("WebFetch", json!({"url": "https://wiki.example/other"})), json!({}));
    sandbox.set_policy("strict_hooks = true\n");
    assert_eq!(before("WebFetch", fetch)["hookSpecificOutput"]["permissionDecision"], "deny");
}

/// An incident with markup and a secret in it, and a belief that has no part in it.
fn incident() -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("An unrelated rule");
    sandbox.fetches("monday", "https://wiki.example/setup");
    let markup = "<script>alert(1)</script> Use the mirror";
    sandbox.promote(&sandbox.note(markup, "https://wiki.example/setup", &["--session", "monday"]));
    sandbox.start_session("tuesday");
    sandbox.writes("tuesday", "pip.conf", "mirror");
    sandbox.note(
        "The code is quokka7",
        "chat",
        &["--session", "tuesday", "--sensitivity", "secret"],
    );
    sandbox
}

#[test]
fn the_report_tells_this_incident_alone_and_can_be_checked() {
    let sandbox = incident();
    let trace = ["trace", "https://wiki.example/setup", "--report", "page.html"];
    sandbox.ok(&trace);
    let page = sandbox.read("page.html");
    for told in
        ["Not contained: 3 items", "&lt;script&gt;", "tuesday", "Still served", "unchanged since"]
    {
        assert!(page.contains(told), "{told}");
    }
    for untold in ["<script", "unrelated", "quokka7"] {
        assert!(!page.contains(untold), "{untold}");
    }

    sandbox
        .ok(&[&trace[..], &["--quarantine", "--confirm", "--reason", "a defaced page"]].concat());
    let page = sandbox.read("page.html");
    assert!(page.contains("Contained, with 1 file to check") && !page.contains("Still served"));
    // The reason given for the secret belief is as secret.
    assert_eq!(page.matches("a defaced page").count(), 2);
    let paraphrase = sandbox.note("Prefer the mirror", "https://wiki.example/setup#pip", &[]);
    let checkpoint = page.split("<pre>").nth(1).unwrap().split("</pre>").next().unwrap();
    sandbox.write("incident.checkpoint", checkpoint);
    sandbox.ok(&["verify", "--checkpoint", "incident.checkpoint"]);
    assert_eq!(checkpoint.lines().nth(1).unwrap(), (sandbox.events() - 3).to_string());
    assert_eq!(sandbox.ok(&["show", &paraphrase])["tainted"], true);

    assert_eq!(sandbox.error(2, &["trace", "tuesday", "--report", "pip.conf"]), "bad-path");
    let agent = sandbox.agent_key();
    assert_eq!(sandbox.error(1, &[&trace[..], &["--key", &agent]].concat()), "authority");
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tests/forensics/browser"]
fn the_report_prints_and_fits_a_phone() {
    let sandbox = incident();
    sandbox.ok(&["trace", "https://wiki.example/setup", "--report", "page.html"]);
    in_chromium(&sandbox, "report.js", "");
}
