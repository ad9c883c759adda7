//! A hook as a whole command, on real projects' context with a ledger of 1,000 events.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::Path,
    process::Command,
};

use serde_json::json;

use crate::{
    Bench, Result,
    bench::{median, succeed},
};

const RUNS: usize = 21;
const LEDGER_EVENTS: u64 = 1_000;

pub fn run(bench: &Bench) -> Result<()> {
    let cases = bench.shared.join("cases/projects");
    let inventory = fs::read_to_string(cases.join("inventory.tsv"))?;
    let mut files = BTreeMap::<&str, usize>::new();
    for project in inventory.lines().skip(1).filter_map(|line| line.split('\t').next()) {
        *files.entry(project).or_default() += 1;
    }
    let mut projects = Vec::from_iter(files);
    projects.sort_by_key(|(_, files)| *files);
    let (middle, largest) = (projects.get(projects.len() / 2), projects.last());
    for (rank, project, target) in [("median", middle, "80 ms"), ("largest", largest, "")] {
        let (name, files) = project.ok_or("the inventory lists no project")?;
        let root = bench.project(LEDGER_EVENTS)?.root;
        let mut unpack = Command::new("tar");
        unpack.arg("-xzf").arg(cases.join("projects.tar.gz")).arg("--strip-components=2");
        succeed(unpack.arg(format!("./{name}")).current_dir(&root))?;
        measure(bench, &root, &format!("{rank} project ({files} files)"), target)?;
    }
    Ok(())
}

/// Nothing is approved, so each file is read, screened and reported: the most that a hook does.
fn measure(bench: &Bench, root: &Path, project: &str, target: &str) -> Result<()> {
    let status = median(RUNS, || succeed(&mut bench.credence(root, &["status"])))?;
    let command = json!({"command": "cargo test"});
    let shell =
        json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": command});
    let input = bench.folder()?.join("call.json");
    for (work, call, options, expected) in [
        ("session start", json!({"hook_event_name": "SessionStart"}), &[][..], "Approved beliefs"),
        ("prompt", json!({"hook_event_name": "UserPromptSubmit"}), &[], "not approved"),
        ("shell command", shell.clone(), &[], "{}"),
        ("shell command, strict", shell, &["--strict"], "not approved"),
    ] {
        fs::write(&input, call.to_string())?;
        let time = median(RUNS, || {
            let mut hook = bench.credence(root, &["hook", "claude"]);
            hook.args(options).env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(&input)?);
            let reply = String::from_utf8(succeed(&mut hook)?.stdout)?;
            if reply.contains(expected) { Ok(()) } else { Err(format!("{work}: {reply}").into()) }
        })?;
        bench.ratio(&format!("`hook`, {work}, {project}"), time, "`status`", status, target);
    }
    Ok(())
}
