//! Everyday commands on a long history, against the same on a short one.

use std::{
    fs::{self, File},
    process::Command,
};

use serde_json::json;

use crate::{
    Bench, Result,
    bench::{Project, in_turns, succeed},
};

const RUNS: usize = 31;
const SHORT_EVENTS: u64 = 1_000;
const CALL: &str = "call.json";
const SKILL: &str =
    "---\nname: deploy\ndescription: Deploy the shop\n---\nRun the release script.\n";

pub fn run(bench: &Bench) -> Result<()> {
    let events = bench.sizes.iter().copied().max().unwrap_or(SHORT_EVENTS);
    let (long, short) = (prepare(bench, events)?, prepare(bench, SHORT_EVENTS)?);
    let plain =
        |arguments: &'static [&str]| move |it: &Project| Ok(bench.credence(&it.root, arguments));
    let show = |it: &Project| {
        let belief = it.beliefs.get(it.beliefs.len() / 2).ok_or("the ledger has no belief")?;
        Ok(bench.credence(&it.root, &["show", &belief.short()]))
    };
    let hook = |it: &Project| {
        let mut hook = bench.credence(&it.root, &["hook", "claude"]);
        hook.env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(it.export.with_file_name(CALL))?);
        Ok(hook)
    };
    type Start<'a> = &'a dyn Fn(&Project) -> Result<Command>;
    let rows: [(&str, Start, &str, &str); 6] = [
        ("`key list`, which only opens the store", &plain(&["key", "list"]), "guest", ""),
        ("`context find`", &plain(&["context", "find", "deploy the shop"]), "skill:deploy", "≤ 2"),
        ("`context load`", &plain(&["context", "load", "deploy"]), "release script", "≤ 2"),
        ("`status`", &plain(&["status"]), "awaiting review", "≤ 2"),
        ("`show` of a short id", &show, "Statement", "≤ 2"),
        ("`hook`, session start", &hook, "Approved beliefs", "≤ 2"),
    ];
    for (work, start, expected, target) in rows {
        let run = |project| -> Result<()> {
            let reply = String::from_utf8(succeed(&mut start(project)?)?.stdout)?;
            if reply.contains(expected) { Ok(()) } else { Err(format!("{work}: {reply}").into()) }
        };
        let (time, against) = in_turns(RUNS, || run(&long), || run(&short))?;
        let yardstick = format!("at {SHORT_EVENTS}");
        bench.ratio(&format!("{work}, {events} events"), time, &yardstick, against, target);
    }
    Ok(())
}

/// A generated ledger, and a skill that is approved at its end.
fn prepare(bench: &Bench, events: u64) -> Result<Project> {
    let project = bench.project(events)?;
    let folder = project.root.join(".claude/skills/deploy");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("SKILL.md"), SKILL)?;
    let mut approve = bench.credence(&project.root, &["baseline", "approve", "--confirm-reviewed"]);
    succeed(approve.arg("--key").arg(&project.reviewer_key))?;
    let call = json!({"hook_event_name": "SessionStart", "session_id": "bench"});
    fs::write(project.export.with_file_name(CALL), call.to_string())?;
    Ok(project)
}
