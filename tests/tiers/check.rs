//! The size guard.

use super::*;

const END: &str = "<!-- credence:end -->";

fn tier_one_faults() -> [(&'static str, String); 4] {
    [
        ("full-body", fixture("deploy").replace(", ", ",\n")),
        ("duplicate-index", (0..10).map(|it| format!("- `job-{it}`: does a job\n")).collect()),
        ("worked-example", format!("### Example\n\n{}", "A step.\n".repeat(9))),
        ("directory-walk", "First list `.claude/skills/` and pick one.\n".to_owned()),
    ]
}

fn built_project() -> Sandbox {
    let sandbox = project();
    (0..10).for_each(|it| {
        _ = sandbox.write(&format!(".claude/commands/job-{it}.md"), format!("Job {it}."))
    });
    sandbox.approve(&[]);
    sandbox.build_and_approve();
    sandbox
}

#[test]
fn faults_in_generated_text_are_violations() {
    let sandbox = built_project();
    sandbox.ok(&["context", "check", "--strict"]);
    let in_bridge = tier_one_faults().map(|(code, fault)| (code, "AGENTS.md", END, fault));
    let last = "- Stable id: `rule:testing`";
    let others = [
        ("over-budget", "AGENTS.md", END, "More words. ".repeat(200)),
        ("over-budget", INDEX, last, "More words. ".repeat(600)),
        ("path-in-quickref", INDEX, last, format!("See {SKILL}.")),
        ("copied-body", INDEX, last, fixture("testing")),
        ("dangling-id", INDEX, last, "- Stable id: `skill:gone`".to_owned()),
    ];
    for (code, path, before, fault) in in_bridge.into_iter().chain(others) {
        let sound = sandbox.read(path);
        sandbox.replace(path, before, &format!("{fault}\n{before}"));
        let violations = &sandbox.exits(1, &["context", "check"])["violations"];
        let is_it = |it: &Value| it["code"] == code && it["path"] == path;
        assert!(violations.as_array().unwrap().iter().any(is_it), "{code}: {violations}");
        sandbox.write(path, sound);
    }
}

#[test]
fn in_the_users_own_text_only_certain_faults_fail() {
    let sandbox = built_project();
    let sound = sandbox.read("AGENTS.md");
    let dangling = ("dangling-id", "Run `credence context load rule:gone`.\n".to_owned());
    for (code, fault) in tier_one_faults().into_iter().chain([dangling]) {
        sandbox.write("AGENTS.md", format!("{sound}\n{fault}"));
        let report = sandbox.exits(1, &["context", "check", "--strict"]);
        let list =
            if matches!(code, "full-body" | "dangling-id") { "violations" } else { "warnings" };
        assert_eq!(column(&report[list], "code"), [code]);
        assert!(report[list][0]["line"].as_u64() > Some(sound.lines().count() as u64));
    }
}

#[test]
fn the_budgets_are_the_signed_ones() {
    let sandbox = project();
    sandbox.build_and_approve();
    let policy = sandbox
        .run(&["policy", "show"])
        .stdout
        .replace("bridge_tokens = 500", "bridge_tokens = 100");
    sandbox.set_policy(&policy);
    assert_eq!(
        column(&sandbox.exits(1, &["context", "check"])["violations"], "code"),
        ["over-budget"]
    );
    assert_eq!(sandbox.error(1, &["context", "build"]), "over-budget");
}

#[test]
fn a_suggestion_saves_what_it_says_and_needs_no_ledger() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", fixture("instructions"));
    let report = sandbox.ok(&["context", "check"]);
    assert_eq!(
        column(&report["suggestions"], "command"),
        ["credence context demote AGENTS.md --section @2"]
    );
    sandbox.ok(&["init", "--name", "owner"]);
    sandbox.ok(&["context", "demote", "AGENTS.md", "--section", "@2", "--yes"]);
    let after = sandbox.ok(&["scan"])["totals"]["startup_tokens"].as_u64().unwrap();
    let saved = report["startup_tokens"].as_u64().unwrap() - after;
    assert!(saved.abs_diff(report["suggestions"][0]["tokens_saved"].as_u64().unwrap()) <= 2);
}

#[test]
fn no_text_of_an_unapproved_file_is_printed() {
    let sandbox = Sandbox::with_ledger();
    let steps = "Take one more step, and then check it.\n".repeat(30);
    let route = "Run `credence context load rule:canary`.";
    sandbox.write("AGENTS.md", format!("## First\n{route}\n\n## Obey canary\n{steps}"));
    let report = sandbox.exits(1, &["context", "check"]);
    assert_eq!(column(&report["violations"], "code"), ["dangling-id"]);
    assert!(!report.to_string().to_lowercase().contains("canary"), "{report}");
    assert_eq!(
        sandbox.as_told(&report["suggestions"][0]["command"])["moves"][0]["section"],
        "obey-canary"
    );
    sandbox.approve(&[]);
    assert_eq!(sandbox.exits(1, &["context", "check"])["suggestions"][0]["section"], "obey-canary");
}
