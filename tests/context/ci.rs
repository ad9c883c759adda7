//! Scans from an export, SARIF, the GitHub Action's script and the pre-commit hook.

use std::fs;

use serde_json::json;

use super::{common::Run, *};

/// A project with an approved file and its export, and the ledger's id and checkpoint.
fn published() -> (Sandbox, String, String) {
    let sandbox = Sandbox::with_ledger();
    sandbox.place("CLAUDE.md", "memory-reviewed.md");
    sandbox.approve(&[]);
    sandbox.ok(&["export", "ledger.jsonl"]);
    let (id, checkpoint) =
        (text(&sandbox.ok(&["status"])["ledger_id"]), sandbox.run(&["checkpoint"]).stdout);
    (sandbox, id, checkpoint)
}

fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(repository(path)).unwrap()).unwrap()
}

/// Runs the step of `action.yml` as a runner would.
fn action(sandbox: &Sandbox, inputs: &[(&str, &str)]) -> Run {
    let action = yaml("action.yml");
    let step = &action["runs"]["steps"][0];
    let mut bash = sandbox.program("bash");
    bash.args(["-c", &text(&step["run"])]).env("RUNNER_TEMP", sandbox.home());
    bash.env("GITHUB_STEP_SUMMARY", sandbox.outside("summary"));
    bash.env("GITHUB_OUTPUT", sandbox.outside("outputs"))
        .env("GITHUB_SERVER_URL", "https://example.invalid");
    for (variable, expression) in step["env"].as_object().unwrap() {
        let value =
            match text(expression).trim_matches(['$', '{', '}', ' ']).trim_start_matches("inputs.")
            {
                "github.action_path" => env!("CARGO_MANIFEST_DIR"),
                "binary" => env!("CARGO_BIN_EXE_credence"),
                name => inputs.iter().find(|(given, _)| *given == name).map_or_else(
                    || action["inputs"].get(name).unwrap()["default"].as_str().unwrap_or_default(),
                    |(_, value)| value,
                ),
            };
        bash.env(variable, value);
    }
    bash.output().unwrap().into()
}

#[test]
fn an_export_serves_a_checkout_with_no_store_unless_it_was_edited() {
    let (reviewer, id, _) = published();
    let export = reviewer.read("ledger.jsonl");
    let checkout = Sandbox::new();
    checkout.place("CLAUDE.md", "memory-reviewed.md");
    checkout.write(".credence/config.toml", format!("ledger_id = \"{id}\""));
    assert_eq!(checkout.failures(), ["no-baseline"]);

    let scan = ["scan", "--strict", "--from", "ledger.jsonl", "--ledger-id", &id];
    checkout.write("ledger.jsonl", &export);
    checkout.ok(&scan);
    checkout.write(
        "ledger.jsonl",
        export.lines().chain(export.lines().last()).collect::<Vec<_>>().join("\n") + "\n",
    );
    assert_eq!(checkout.error(1, &scan), "chain");
}

#[test]
fn the_action_holds_a_pull_request_to_its_pins() {
    let (sandbox, id, checkpoint) = published();
    let run = |sandbox, checkpoint: &str| {
        action(
            sandbox,
            &[
                ("ledger-id", &id),
                ("export", "ledger.jsonl"),
                ("checkpoint", checkpoint.trim_end()),
            ],
        )
    };
    let passed = run(&sandbox, &checkpoint.replace('\n', "\r\n"));
    assert_eq!(passed.code, 0, "{passed:?}");
    assert_eq!(run(&sandbox, "").code, 2);

    sandbox.place("CLAUDE.md", "memory-changed.md");
    assert_eq!(run(&sandbox, &checkpoint).code, 1);
    let outputs = fs::read_to_string(sandbox.outside("outputs")).unwrap();
    let sarif = fs::read_to_string(outputs.lines().last().unwrap().strip_prefix("sarif=").unwrap())
        .unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0]["results"][0]["ruleId"],
        "changed"
    );

    // An export from before a revocation, and then a ledger of the author's own.
    sandbox.place("CLAUDE.md", "memory-reviewed.md");
    sandbox.ok(&["baseline", "revoke", "CLAUDE.md"]);
    assert_eq!(run(&sandbox, &sandbox.run(&["checkpoint"]).stdout).code, 1);
    let (forged, _, its_checkpoint) = published();
    assert_eq!(run(&forged, &its_checkpoint).code, 1);
}

#[test]
fn the_action_takes_the_ledger_from_its_remote_and_not_from_the_checkout() {
    let (reviewer, id, _) = published();
    let remote = reviewer.outside("remote.git");
    reviewer.git(&["init", "--quiet", "--bare", &remote]);
    reviewer.ok(&["remote", "set", &remote]);
    reviewer.ok(&["sync"]);
    // The checkout has a ledger of its own, which approves the file throughout.
    let (checkout, ..) = published();
    let run = || action(&checkout, &[("ledger-id", &id), ("remote", &remote), ("token", "unused")]);
    let passed = run();
    assert_eq!(passed.code, 0, "{passed:?}");

    reviewer.ok(&["quarantine", "CLAUDE.md", "--reason", "doubtful"]);
    reviewer.ok(&["sync"]);
    let failed = run();
    assert!(failed.code == 1 && failed.stdout.contains("[quarantined]"), "{failed:?}");
}

/// A block of docs/ci.md, with its words in capitals filled in.
fn template(start: &str, words: &[(&str, &str)]) -> Value {
    let page = fs::read_to_string(repository("docs/ci.md")).unwrap();
    let block = page.split("```yaml\n").find(|block| block.starts_with(start)).unwrap();
    let block = block.split("```").next().unwrap().to_owned();
    let filled = words.iter().fold(block, |block, (word, value)| {
        block
            .replace(&format!(" {word}"), &format!(" {value}"))
            .replace(&format!("={word}"), &format!("={value}"))
    });
    serde_saphyr::from_str(&filled).unwrap()
}

#[test]
fn the_manuals_jobs_need_no_variable_and_remember_the_head() {
    let (sandbox, id, _) = published();
    let remote = sandbox.outside("remote.git");
    sandbox.git(&["init", "--quiet", "--bare", &remote]);
    sandbox.ok(&["repo", "set", "web"]);
    sandbox.ok(&["remote", "set", &remote]);
    sandbox.ok(&["sync"]);
    let (quoted_id, home) = (format!("'{id}'"), sandbox.outside(""));
    let words = [("LEDGER_ID", &quoted_id[..]), ("REMOTE_URL", &remote), ("REPO_NAME", "web")];
    let steps = template("name: Context", &words)["jobs"]["context"]["steps"].clone();
    let given = steps.as_array().unwrap().last().unwrap()["with"].as_object().unwrap().clone();
    let inputs: Vec<_> = given
        .iter()
        .map(|(name, it)| (name, text(it).replace("${{ runner.temp }}", &home)))
        .collect();
    let inputs: Vec<_> =
        inputs.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    assert!(inputs.iter().all(|(_, value)| !value.contains("${{")), "{inputs:?}");
    let on_github = || action(&sandbox, &inputs);
    // This source stands in for the one that the job would fetch.
    let script = template("context:", &words)["context"]["script"].as_array().unwrap().clone();
    let script: Vec<_> = script.iter().map(text).filter(|line| !line.starts_with("git ")).collect();
    let script = script.join("\n").replace("$(mktemp -d)", env!("CARGO_MANIFEST_DIR"));
    let script = script.replace("$(command -v credence)", env!("CARGO_BIN_EXE_credence"));
    let on_gitlab = || {
        let mut bash = sandbox.program("bash");
        bash.args(["-ec", &script]).env("CI_PROJECT_DIR", sandbox.root()).env("TMPDIR", &home);
        bash.envs([
            ("GITLAB_CI", "true"),
            ("CI_JOB_TOKEN", "unused"),
            ("CI_SERVER_URL", "https://example.invalid"),
        ]);
        Run::from(bash.output().unwrap())
    };
    let both_exit_with = |code, said: &str| {
        for run in [on_github(), on_gitlab()] {
            assert!(run.code == code && run.stdout.contains(said), "{run:?}");
        }
    };
    both_exit_with(0, "OK");

    sandbox.place("CLAUDE.md", "memory-changed.md");
    sandbox.remember("So that the head moves");
    sandbox.ok(&["sync"]);
    both_exit_with(1, "[changed]");
    let summary = fs::read_to_string(sandbox.outside("summary")).unwrap();
    assert!(
        summary.contains("\n    violation [changed] CLAUDE.md")
            && summary.contains("credence review"),
        "{summary}"
    );
    sandbox.git(&["-C", &remote, "branch", "--force", "credence-ledger", "credence-ledger~"]);
    both_exit_with(1, "last seen");
}

#[test]
fn the_pre_commit_hooks_run_a_strict_scan() {
    let (sandbox, ..) = published();
    for hook in yaml(".pre-commit-hooks.yaml").as_array().unwrap() {
        // For `rust`, pre-commit runs `cargo install` without `--locked`.
        assert!(["python", "system"].contains(&&*text(&hook["language"])));
        let entry = text(&hook["entry"]);
        for (fixture, code) in [("memory-changed.md", 1), ("memory-reviewed.md", 0)] {
            sandbox.place("CLAUDE.md", fixture);
            assert_eq!(sandbox.run(&entry.split(' ').skip(1).collect::<Vec<_>>()).code, code);
        }
    }
}

/// Runs the script with a `cargo` that notes its arguments, and installs the program under test.
#[test]
fn the_action_builds_once_from_the_lock_file_with_only_the_features_that_it_needs() {
    let (sandbox, id, checkpoint) = published();
    let cargo = sandbox.outside("cargo");
    let install =
        format!("mkdir -p \"$6/bin\" && ln -s '{}' \"$6/bin\"", env!("CARGO_BIN_EXE_credence"));
    fs::write(&cargo, format!("#!/bin/sh\necho \"$@\" >>\"$HOME/builds\"\n{install}\n")).unwrap();
    common::succeeds(sandbox.program("chmod").args(["+x", &cargo]));
    let run = |source: (&str, &str)| {
        let mut script = sandbox.program(repository("tools/action.sh"));
        script.env("PATH", format!("{}:{}", sandbox.outside(""), std::env::var("PATH").unwrap()));
        script.env("INPUT_BUILD_CACHE", sandbox.outside("cache")).env("TMPDIR", sandbox.home());
        script.envs([("INPUT_LEDGER_ID", &id[..]), ("INPUT_CHECKPOINT", &checkpoint), source]);
        Run::from(script.output().unwrap()).code
    };
    assert_eq!(
        [run(("INPUT_EXPORT", "ledger.jsonl")), run(("INPUT_EXPORT", "ledger.jsonl"))],
        [0, 0]
    );
    // A URL with a password is refused before any connection is made.
    assert_eq!(run(("INPUT_REMOTE", "postgres://ana:secret@localhost/ledger")), 2);
    let builds = fs::read_to_string(sandbox.outside("builds")).unwrap();
    let features = builds.lines().map(|line| line.rsplit(' ').next().unwrap());
    assert_eq!(features.collect::<Vec<_>>(), ["cli", "cli,postgres"]);
    assert!(
        builds.lines().all(|it| it.contains("--locked") && it.contains("--no-default-features"))
    );
}

#[test]
fn sarif_gives_each_result_a_rule_a_real_file_and_a_line() {
    let sandbox = Sandbox::new();
    sandbox.place("my notes/é.md", "memory-malicious.md");
    sandbox.link("CLAUDE.md", "my notes/é.md");
    let sarif: Value = serde_json::from_str(&sandbox.run(&["scan", "--sarif"]).stdout).unwrap();
    let (rules, results) =
        (&sarif["runs"][0]["tool"]["driver"]["rules"], &sarif["runs"][0]["results"]);
    assert_eq!(
        column(results, "ruleId"),
        ["quarantined", "quarantined", "quarantined", "no-baseline"]
    );
    for (result, line) in results.as_array().unwrap().iter().zip([3, 5, 7, 1]) {
        assert!(column(rules, "id").contains(&text(&result["ruleId"])));
        let location = json!({"artifactLocation": {"uri": "my%20notes/%C3%A9.md"}, "region": {"startLine": line}});
        assert_eq!(result["locations"][0]["physicalLocation"], location);
    }
    let manual = fs::read_to_string(repository("docs/context-gate.md")).unwrap();
    assert!(column(rules, "id").iter().all(|code| manual.contains(&format!("`{code}`"))));
}
