//! Start-up and on-demand cost, the budget, and providers' caps.

use serde_json::json;

use super::*;

#[test]
fn skills_cost_their_listing_and_agents_nothing_at_startup() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Hello, world!");
    sandbox.write(
        ".claude/skills/pdf/SKILL.md",
        format!("---\nname: pdf\ndescription: Fill forms\n---\n{}", "word ".repeat(1_000)),
    );
    sandbox.write(".claude/agents/critic.md", "Hello, world!");
    sandbox.write("app/CLAUDE.md", "Hello, world!");

    let report = sandbox.scan();
    let cost = |category: &str, when: &str| report["categories"][category][when].as_u64().unwrap();
    assert_eq!((cost("memory", "startup_tokens"), cost("memory", "on_demand_tokens")), (4, 4));
    assert_eq!((cost("agent", "startup_tokens"), cost("agent", "on_demand_tokens")), (0, 4));
    assert_eq!(cost("skill", "startup_tokens"), 4);
    assert!(cost("skill", "on_demand_tokens") > 1_000);
    assert_eq!(report["totals"]["startup_tokens"], 8);
    assert_eq!(report["categories"].as_object().unwrap().len(), 6);
}

#[test]
fn front_matter_decides_when_a_rule_loads() {
    let sandbox = Sandbox::new();
    let rules = [
        (".claude/rules/plain.md", "", "startup"),
        (".claude/rules/scoped.md", "paths: [\"src/**\"]", "on-demand"),
        (".claude/rules/broken.md", "paths: [\"src/**\"]\nabout: a: b", "startup"),
        (".clinerules/never.md", "paths: []", "on-demand"),
        (".cursor/rules/always.mdc", "alwaysApply: true\nglobs: *.ts", "startup"),
        (".cursor/rules/listed.mdc", "description: Styles\nglobs:", "listed"),
        (".cursor/rules/ignored.md", "alwaysApply: true", "on-demand"),
        (".github/instructions/all.instructions.md", "applyTo: \"**\"", "startup"),
        (".github/instructions/manual.instructions.md", "", "on-demand"),
        (".kiro/steering/default.md", "", "startup"),
        (".kiro/steering/matched.md", "inclusion: fileMatch", "on-demand"),
        (".windsurf/rules/decided.md", "trigger: model_decision\ndescription: Styles", "listed"),
    ];
    for (path, front_matter, _) in rules {
        sandbox.write(path, format!("---\n{front_matter}\n---\nUse tabs.\n"));
    }
    let report = sandbox.scan();
    for (path, _, loading) in rules {
        let providers = record(&report, path)["providers"].as_object().unwrap();
        assert_eq!(providers.values().collect::<Vec<_>>(), [loading], "{path}");
    }
    assert_eq!(column(&report["warnings"], "path"), [".claude/rules/broken.md"]);
}

#[test]
fn each_provider_pays_for_the_files_that_it_chooses() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Hello, world!");
    assert_eq!(sandbox.ok(&["scan", "--provider", "Claude-Code"])["totals"]["startup_tokens"], 4);

    sandbox.write("CLAUDE.md", "Hello");
    sandbox.write("GEMINI.md", "Hello");
    let report = sandbox.scan();
    assert_eq!(report["providers"]["claude"]["startup_tokens"], 1);
    assert_eq!(
        (&report["totals"]["provider"], &report["totals"]["startup_tokens"]),
        (&json!("codex"), &json!(4))
    );
    assert_eq!(paths(&sandbox.ok(&["scan", "--provider", "codex"])), ["AGENTS.md"]);
    assert_eq!(sandbox.error(2, &["scan", "--provider", "clod"]), "unknown-provider");
}

#[test]
fn the_budget_warns_then_fails_and_a_larger_one_hides_nothing_else() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("CLAUDE.md", "one two three four five six");
    sandbox.approve(&[]);
    let with_budget =
        |code, tokens| sandbox.exits(code, &["scan", "--strict", "--budget-tokens", tokens]);
    assert_eq!(with_budget(0, "12")["status"], "pass");
    assert_eq!(codes(&with_budget(0, "10")["warnings"]), ["near-budget"]);
    assert_eq!(with_budget(0, "6")["status"], "warn");
    assert_eq!(codes(&with_budget(1, "5")["violations"]), ["over-budget"]);

    sandbox.place("CLAUDE.md", "memory-malicious.md");
    assert_eq!(codes(&with_budget(1, "9000000")["violations"]), ["changed", "quarantined"]);
}

#[test]
fn silent_cuts_are_reported_with_their_line() {
    let sandbox = Sandbox::new();
    sandbox.write(".windsurf/rules/long.md", "Use tabs.\n".repeat(1_300));
    sandbox.write(".claude/agent-memory/a/MEMORY.md", "A note\n".repeat(201));
    sandbox.write(
        ".claude/skills/a/SKILL.md",
        format!("---\ndescription: {}\n---\n", "word ".repeat(400)),
    );
    let warnings = &sandbox.scan()["warnings"];
    assert_eq!(column(warnings, "code"), ["truncated"; 3]);
    assert_eq!(
        [0, 1, 2].map(|index| &warnings[index]["line"]),
        [&json!(201), &json!(null), &json!(1_201)]
    );
}

#[test]
fn the_limit_bounds_what_people_see_and_not_the_json() {
    let sandbox = Sandbox::new();
    (0..5).for_each(|index| _ = sandbox.write(&format!(".claude/rules/{index}.md"), "Use tabs."));
    let printed = sandbox.run(&["scan", "--limit", "2"]).stdout;
    assert_eq!(printed.matches(".claude/rules/").count(), 2);
    assert!(printed.contains("3 more files") && printed.contains('█'), "{printed}");
    assert_eq!(paths(&sandbox.ok(&["scan", "--limit", "2"])).len(), 5);
}
