//! A real file system that fills up, and is then freed.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Stdio},
};

use crate::common::{Run, Sandbox};

const DISK_BYTES: usize = 2 << 20;
const PAGE_BYTES: u64 = 4_096;

/// A small tmpfs over the project, seen only from a namespace that lasts as long as `holder`.
struct SmallDisk {
    sandbox: Sandbox,
    holder: Child,
}

impl SmallDisk {
    fn new() -> Self {
        let sandbox = Sandbox::outside_git();
        let script =
            format!(r#"mount -t tmpfs -o size={DISK_BYTES} none "$0" && echo ready && cat"#);
        let mut unshare = sandbox.program("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(sandbox.root());
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        assert_eq!(greeting.unwrap().unwrap(), "ready");
        Self { sandbox, holder }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        let mut nsenter = self.sandbox.program("nsenter");
        nsenter.args(["--user", "--mount", "--preserve-credentials", "--target"]);
        nsenter.arg(self.holder.id().to_string()).arg(env!("CARGO_BIN_EXE_credence"));
        nsenter.arg("-C").arg(self.sandbox.root()).arg("--json").args(arguments);
        nsenter.output().unwrap().into()
    }

    fn ok(&self, arguments: &[&str]) -> serde_json::Value {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "{arguments:?}: {run:?}");
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// Fills all but `free_bytes` with one file, and gives its path.
    fn fill(&self, free_bytes: u64) -> PathBuf {
        let path =
            format!("/proc/{}/root{}/filler", self.holder.id(), self.sandbox.root().display());
        assert!(fs::write(&path, vec![1; DISK_BYTES]).is_err());
        let filler = fs::File::options().write(true).open(&path).unwrap();
        filler.set_len(filler.metadata().unwrap().len() - free_bytes).unwrap();
        path.into()
    }
}

#[test]
#[ignore = "needs unshare and user namespaces"]
fn a_full_disk_refuses_cleanly_and_works_again_once_freed() {
    let mut disk = SmallDisk::new();
    disk.ok(&["init", "--name", "owner"]);
    let long = "word ".repeat(2_000);
    let first = disk.ok(&["remember", "first", "--evidence", "tool_result:x"]);
    let (belief, mut events) = (first["belief_id"].as_str().unwrap(), 5);
    let commands: [(&[&str], u64, u64); 3] = [
        (&["remember", &long, "--evidence", "tool_result:x"], 3, PAGE_BYTES),
        (&["erase", belief, "--reason", "private"], 1, 4 * PAGE_BYTES),
        (&["rebuild"], 0, 4 * PAGE_BYTES),
    ];
    let mut refusals = 0;
    for (arguments, added, step) in commands {
        for free_bytes in (0..).map(|steps| steps * step) {
            let filler = disk.fill(free_bytes);
            let run = disk.run(arguments);
            fs::remove_file(filler).unwrap();
            let now = disk.ok(&["verify"])["events"].as_u64().unwrap();
            let is_refused = run.code == 3 && run.stdout.contains("No space left");
            assert!(
                now == events + added && (run.code == 0 || is_refused)
                    || now == events && is_refused,
                "{}, {free_bytes} free: {events} events, then {now}: {run:?}",
                arguments[0]
            );
            events = now;
            if run.code == 0 {
                break;
            }
            refusals += 1;
        }
    }
    println!("{refusals} refusals");
    assert!(refusals > commands.len());
    disk.holder.wait().unwrap();
}
