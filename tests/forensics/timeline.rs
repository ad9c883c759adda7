//! The timeline page: its bytes, and how it behaves in a real browser.

use std::{collections::BTreeSet, fs, process::Command};

use credence::{At, Ledger, Timestamp};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::common::{Sandbox, repository, succeeds, text};

const MARKUP: &str =
    "</script><script>alert(1)</script><img src=x onerror=alert(2)> {{script}} <!--";

/// The page for a history with markup in its text, a secret, a quarantine and a violation.
fn page(sandbox: &Sandbox) -> String {
    sandbox.write("CLAUDE.md", "Run the tests.\n");
    sandbox.ok(&["baseline", "approve", "--confirm-reviewed"]);
    let source = sandbox.note("Packages come from the mirror", "CLAUDE.md", &[]);
    sandbox.promote(&source);
    let derived = sandbox.note(MARKUP, &format!("belief/{source}"), &[]);
    sandbox.promote(&derived);
    sandbox.start_session("tuesday");
    sandbox.note(
        "The vault code is quokka7",
        "https://example.invalid/quokka7",
        &["--sensitivity", "secret"],
    );
    sandbox.ok(&["quarantine", &source, "CLAUDE.md", "--reason", MARKUP]);
    sandbox.add_violation(Some("<b>"));
    assert_eq!(sandbox.ok(&["timeline", "page.html"])["ok"], false);
    sandbox.read("page.html")
}

#[test]
fn the_page_keeps_to_its_ceiling_and_holds_text_only_as_data() {
    let sandbox = Sandbox::with_ledger();
    let html = page(&sandbox);
    assert!(!html.contains("quokka7"));
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(html.contains("content=\"default-src 'none';") && !html.contains("unsafe-"));
    let data = html.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["beliefs"][1]["statement"], MARKUP);
    let reasons = |belief: usize| -> Value {
        let steps = data["beliefs"][belief]["steps"].as_array().unwrap().iter();
        let verdicts = steps.map(|step| step[1]["verdict"].as_u64().unwrap() as usize);
        verdicts.map(|verdict| data["verdicts"][verdict][0].clone()).collect()
    };
    assert_eq!(reasons(0), json!(["unverified", null, "quarantined"]));
    assert_eq!(reasons(1), json!(["unverified", null, "tainted"]));

    sandbox.ok(&["timeline", "page.html", "--up-to", "secret"]);
    assert!(sandbox.read("page.html").contains("quokka7"));
    assert_eq!(sandbox.error(2, &["timeline", "CLAUDE.md"]), "bad-path");
    assert_eq!(sandbox.error(3, &["timeline", "no/such/page.html"]), "io");
}

/// Runs a script of `browser/` on the sandbox's `page.html`.
pub fn in_chromium(sandbox: &Sandbox, script: &str, argument: &str) {
    let mut node = Command::new("node");
    node.arg(repository("tests/forensics/browser").join(script));
    succeeds(node.arg(sandbox.root().join("page.html")).arg(argument));
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tests/forensics/browser"]
fn the_page_works_in_chromium() {
    let sandbox = Sandbox::with_ledger();
    page(&sandbox);
    in_chromium(&sandbox, "incident.js", MARKUP);
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tests/forensics/browser"]
fn the_page_works_on_a_phone_by_keyboard_and_in_any_script() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("AGENTS.md", "Outer\n");
    sandbox.write("sub/AGENTS.md", "Inner\n");
    sandbox.approve(&[]);
    let statements = [
        "npm هو مدير الحزم في هذا المشروع",
        "می\u{200c}خواهم با pnpm نصب کنم",
        "Ask 👩\u{200d}💻 before a release",
        &"数据库迁移必须在部署步骤之前运行".repeat(4),
    ];
    let first = sandbox.note(statements[0], "AGENTS.md", &[]);
    for statement in &statements[1..3] {
        sandbox.note(statement, "sub/AGENTS.md", &[]);
    }
    sandbox.note(statements[3], &format!("belief/{first}"), &[]);
    sandbox.ok(&["timeline", "page.html"]);
    in_chromium(&sandbox, "access.js", &json!(statements).to_string());
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tests/forensics/browser"]
fn the_page_agrees_with_replay_at_every_position() {
    let mut reasons = BTreeSet::new();
    for seed in [1, 2] {
        let sandbox = random_history(seed);
        sandbox.ok(&["timeline", "page.html"]);
        let ledger = Ledger::open(sandbox.root()).unwrap();
        let now = chrono::Utc::now().timestamp();
        let seconds = (0..40).map(|back| now - 3 * back).chain([now + 7_200, now + 400 * 86_400]);
        let times = seconds.map(|second| At::Time(Timestamp(1_000 * second)));
        let expected = (0..ledger.size()).map(At::Position).chain(times).map(|at| {
            let snapshot = ledger.replay(at).unwrap();
            let states = snapshot.beliefs.iter().rev().map(|belief| {
                let reason = belief.reason.unwrap_or("served");
                reasons.insert(reason);
                format!("{} {}", reason.replace('_', " "), belief.state.belief_id.short())
            });
            let time = matches!(at, At::Time(_)).then_some(&snapshot.moment.evaluated_at);
            json!({"size": snapshot.moment.log_size, "time": time, "states": Vec::from_iter(states)})
        });
        fs::write(sandbox.outside("expected.json"), Value::from_iter(expected).to_string())
            .unwrap();
        in_chromium(&sandbox, "agreement.js", &sandbox.outside("expected.json"));
    }
    for reason in ["served", "unverified", "quarantined", "tainted", "expired"] {
        assert!(reasons.contains(reason), "no history has a belief that is {reason}");
    }
}

/// Two copies of a ledger, on which random things are done and which are merged now and then.
fn random_history(seed: u64) -> Sandbox {
    let (here, there) = (Sandbox::with_ledger(), Sandbox::new());
    let key = here.enrol("second", "reviewer");
    let export = here.outside("export.jsonl");
    here.write("guide.md", "A guide\n");
    let root = here.note("The guide is right", "guide.md", &[]);
    let mut beliefs = vec![root.clone()];
    beliefs.push(here.note("It follows", &format!("belief/{root}"), &["--expires", "1h"]));
    beliefs.push(here.note("The wiki says so", "https://wiki.example/a", &["--expires", "8s"]));
    beliefs.iter().for_each(|id| _ = here.run(&["promote", id, "--reason", "checked"]));
    here.ok(&["export", &export]);
    there.ok(&["restore", &export]);

    let mut random = StdRng::seed_from_u64(seed);
    for step in 0..24 {
        let id = beliefs.choose(&mut random).unwrap().clone();
        let target = *[&id, &id, "guide.md", "wiki.example"].choose(&mut random).unwrap();
        // What the rules refuse is part of a history too.
        match random.random_range(0..8) {
            0 | 1 => {
                let expires = ["--expires", ["4s", "1h", "900d"].choose(&mut random).unwrap()];
                let new = here.note(&format!("Note {step}"), &format!("belief/{id}"), &expires);
                here.run(&["promote", &new, "--reason", "checked"]);
                beliefs.push(new);
            }
            2 => _ = here.run(&["quarantine", target, "--reason", "doubt"]),
            3 | 4 => _ = here.run(&["clear", target, "--reason", "fine"]),
            5 => _ = there.run(&["quarantine", &id, "--reason", "doubt", "--key", &key]),
            6 => _ = there.run(&["retract", &id, "--reason", "wrong", "--key", &key]),
            _ => _ = here.run(&["transition", &id, "freshness", "stale", "--reason", "old"]),
        }
        if step % 8 == 7 {
            let statement = format!("Offline {step}");
            let note = ["remember", &statement, "--evidence", "tool_result:log", "--key", &key];
            let offline = text(&there.ok(&note)["belief_id"]);
            here.remember(&format!("Meanwhile {step}"));
            there.ok(&["export", &export, "--key", &key]);
            assert_eq!(here.ok(&["merge", &export])["merged"], true, "seed {seed}");
            here.ok(&["export", &export]);
            there.ok(&["merge", &export, "--key", &key]);
            beliefs.push(offline);
        }
    }
    here.ok(&["erase", beliefs.last().unwrap(), "--reason", "private"]);
    here.ok(&["key", "revoke", "second", "--since", "0", "--reason", "stolen"]);
    here
}
