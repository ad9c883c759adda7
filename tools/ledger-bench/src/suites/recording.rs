//! What recording a session's fetches and writes costs its hooks and the log.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    Bench, Result,
    bench::{median, succeed},
};

const CALLS: usize = 200;

pub fn run(bench: &Bench) -> Result<()> {
    let (on, off) = (project(bench, true)?, project(bench, false)?);
    let events = || -> Result<u64> {
        let status = succeed(&mut bench.credence(&on, &["status", "--json"]))?.stdout;
        Ok(serde_json::from_slice::<Value>(&status)?["events"].as_u64().ok_or("no count")?)
    };
    let (before, input) = (events()?, bench.folder()?.join("call.json"));
    let hook = |root: &Path, call: &Value| {
        fs::write(&input, call.to_string())?;
        let mut hook = bench.credence(root, &["hook", "claude"]);
        hook.env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(&input)?);
        median(1, || succeed(&mut hook))
    };
    let (mut recorded, mut unrecorded) = (Vec::new(), Vec::new());
    for number in 0..CALLS {
        let url = format!("https://example.invalid/page/{number}");
        let (tool, arguments) = match number % 3 {
            0 => ("WebFetch", json!({"url": url})),
            1 => ("Write", json!({"file_path": "written.txt"})),
            _ => ("Bash", json!({"command": format!("curl -s {url} > written.txt")})),
        };
        let call = json!({
            "hook_event_name": "PostToolUse", "session_id": "busy", "tool_name": tool,
            "tool_input": arguments, "tool_response": "text ".repeat(2_000),
        });
        recorded.push(hook(&on, &call)?);
        unrecorded.push(hook(&off, &call)?);
    }
    hook(&on, &json!({"hook_event_name": "SessionEnd", "session_id": "busy"}))?;

    let mean = |times: &[Duration]| times.iter().sum::<Duration>() / CALLS as u32;
    let (work, yardstick) = ("`hook` after a recorded call", "recording off");
    let (with, without) = (mean(&recorded), mean(&unrecorded));
    bench.ratio(&format!("{work}, mean"), with, yardstick, without, "at most 10 ms more");
    recorded.sort_unstable();
    unrecorded.sort_unstable();
    for (rank, place) in [("median", CALLS / 2), ("slowest, which logs a batch", CALLS - 1)] {
        bench.ratio(
            &format!("{work}, {rank}"),
            recorded[place],
            yardstick,
            unrecorded[place],
            "none",
        );
    }
    let added = events()? - before;
    let per_call = added as f64 / CALLS as f64;
    bench.row(
        "events that a session adds",
        added,
        format!("calls: {CALLS}"),
        per_call,
        "at most 10",
    );
    Ok(())
}

fn project(bench: &Bench, records: bool) -> Result<PathBuf> {
    let root = bench.folder()?;
    let (policy, start) = (root.join("policy.toml"), root.join("start.json"));
    fs::write(root.join("written.txt"), "text\n".repeat(4_000))?;
    fs::write(&policy, format!("record_actions = {records}\nreceipts = false\n"))?;
    fs::write(&start, json!({"hook_event_name": "SessionStart"}).to_string())?;
    succeed(&mut bench.credence(&root, &["init", "--name", "owner"]))?;
    succeed(bench.credence(&root, &["policy", "set"]).arg(policy))?;
    let mut hook = bench.credence(&root, &["hook", "claude"]);
    succeed(hook.env_remove("CLAUDE_PROJECT_DIR").stdin(File::open(start)?))?;
    Ok(root)
}
