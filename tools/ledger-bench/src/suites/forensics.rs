//! The investigator's commands at 100,000 events, against opening the store and a full verify.

use std::time::Duration;

use crate::{
    Bench, Result,
    bench::{median, succeed},
};

const EVENTS: u64 = 100_000;

pub fn run(bench: &Bench) -> Result<()> {
    let project = bench.project(EVENTS)?;
    let time = |runs, arguments: &[&str]| -> Result<Duration> {
        median(runs, || succeed(&mut bench.credence(&project.root, arguments)))
    };
    // Every tenth belief, from the second on, cites an earlier one.
    let citing = project.beliefs[project.beliefs.len() / 20 * 10 + 1].to_string();
    // The cheapest command that opens the store: it reads one event.
    let open = time(9, &["log", "-n", "1"])?;
    for command in ["why", "show"] {
        bench.ratio(command, time(9, &[command, &citing])?, "open", open, "at most 2");
    }

    let verify = time(3, &["verify"])?;
    let late = (EVENTS - 100).to_string();
    let against_verify: [(&str, &[&str], &str); 7] = [
        ("replay --at a late position", &["replay", "--at", &late], "at most 1"),
        ("replay --at a late time", &["replay", "--at", "1d ago"], "at most 1"),
        ("trace a file", &["trace", "docs/guide-0.md"], "at most 1"),
        (
            "trace a site that 40% of beliefs cite",
            &["trace", "https://example.invalid"],
            "at most 1",
        ),
        ("trace a key", &["trace", "agent-1"], "at most 1"),
        ("diff", &["diff", "50000", &late], "none"),
        ("timeline, with its audit", &["timeline", "timeline.html"], "none"),
    ];
    for (work, arguments, target) in against_verify {
        bench.ratio(work, time(3, arguments)?, "verify", verify, target);
    }
    Ok(())
}
