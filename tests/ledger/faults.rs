//! Real system calls, watched and failed by strace.

use std::fs;

use crate::common::{Run, Sandbox, text};

const REMEMBER: &[&str] = &["--json", "remember", "at risk", "--evidence", "tool_result:x"];

/// Runs the binary under strace, and also gives the trace.
fn traced(sandbox: &Sandbox, options: &[&str], arguments: &[&str]) -> (Run, String) {
    let trace = sandbox.home().join("trace");
    let mut strace = sandbox.program("strace");
    strace
        .args(["-f", "-qq", "-y", "-o"])
        .arg(&trace)
        .args(options)
        .arg(env!("CARGO_BIN_EXE_credence"))
        .args(arguments);
    (strace.output().unwrap().into(), fs::read_to_string(trace).unwrap())
}

/// Makes each call of `call` go wrong in turn, in a new copy of one store, and checks what is left.
fn fail_each(call: &str, how: &str, arguments: impl Fn(&str) -> Vec<&str>, added_events: u64) {
    let sandbox = Sandbox::with_ledger();
    let belief = sandbox.promoted("acknowledged before");
    let copy = |from: &str, to: &str| {
        _ = fs::remove_dir_all(sandbox.root().join(to));
        assert!(sandbox.program("cp").args(["-a", from, to]).status().unwrap().success());
    };
    copy(".git/credence", "saved");
    for nth in 1.. {
        let options =
            [&format!("--trace={call}")[..], &format!("--inject={call}:{how}:when={nth}")];
        let (run, trace) = traced(&sandbox, &options, &arguments(&belief));
        if !trace.contains("INJECTED") && !trace.contains("SIGKILL") {
            assert!(nth > 1 && run.code == 0, "{call} {how} {nth}: {run:?}");
            break;
        }
        assert!(
            [-1, 0, 3].contains(&run.code) && !run.stderr.contains("panic"),
            "{call} {how} {nth}: {run:?}"
        );
        let events = sandbox.ok(&["verify"])["events"].as_u64().unwrap();
        assert!(
            events == 7 + added_events || events == 7 && run.code != 0,
            "{call} {how} {nth}: {events} events after {run:?}"
        );
        copy("saved", ".git/credence");
    }
}

#[test]
#[ignore = "needs strace"]
fn the_journal_is_synced_before_the_answer() {
    let (run, trace) =
        traced(&Sandbox::with_ledger(), &["--trace=write,fdatasync,fsync"], REMEMBER);
    let first = |call: &str, file: &str| {
        trace.lines().position(|line| line.contains(call) && line.contains(file)).unwrap()
    };
    assert_eq!(run.code, 0);
    assert!(first(" write(", "journal.jsonl>") < first("fdatasync(", "journal.jsonl>"), "{trace}");
    assert!(first("fdatasync(", "journal.jsonl>") < first(" write(1<", "belief_id"), "{trace}");
}

#[test]
#[ignore = "needs strace"]
fn an_append_survives_a_full_disk_a_failed_sync_and_a_kill_at_every_call() {
    for call in ["write", "pwrite64", "fdatasync", "fsync"] {
        for how in ["error=ENOSPC", "signal=KILL"] {
            fail_each(call, how, |_| REMEMBER.to_vec(), 3);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_new_generation_survives_a_failure_and_a_kill_at_every_sync_and_rename() {
    for call in ["fdatasync", "fsync", "rename"] {
        for how in ["error=EIO", "signal=KILL"] {
            fail_each(call, how, |belief| vec!["erase", belief, "--reason", "private"], 1);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_read_only_store_is_read_from_its_journal() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("still readable");
    let journal = std::path::PathBuf::from(text(&sandbox.ok(&["status"])["paths"]["journal"]));
    // Root ignores permissions, so the file system's refusal is injected.
    let turnstile = journal.with_file_name("turnstile");
    let options =
        ["-P", turnstile.to_str().unwrap(), "--trace=openat", "--inject=openat:error=EROFS"];
    let (recall, _) = traced(&sandbox, &options, &["recall"]);
    assert!(
        recall.code == 0
            && recall.stdout.contains("still readable")
            && recall.stderr.contains("read-only"),
        "{recall:?}"
    );
    assert!(traced(&sandbox, &options, REMEMBER).0.stdout.contains("\"read-only\""));
}
