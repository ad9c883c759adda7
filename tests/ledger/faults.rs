//! Real system calls, watched and failed by strace.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    process::{Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Run, Sandbox, text};

const REMEMBER: &[&str] = &["--json", "remember", "at risk", "--evidence", "tool_result:x"];

/// strace with a deadline, so that a command which hangs fails its test.
fn strace(sandbox: &Sandbox) -> Command {
    let mut timeout = sandbox.program("timeout");
    timeout.args(["--kill-after=1", "60", "strace", "-f", "-qq"]);
    timeout
}

/// Runs the binary under strace, and also gives the trace.
fn traced(sandbox: &Sandbox, options: &[&str], arguments: &[&str]) -> (Run, String) {
    let trace = sandbox.home().join("trace");
    let mut strace = strace(sandbox);
    strace
        .args(["-y", "-o"])
        .arg(&trace)
        .args(options)
        .arg(env!("CARGO_BIN_EXE_credence"))
        .args(arguments);
    (strace.output().unwrap().into(), fs::read_to_string(trace).unwrap())
}

/// How a call goes wrong.
#[derive(Debug, Clone, Copy)]
enum Fault {
    /// It fails with this error, and does nothing.
    Lost(&'static str),
    /// It takes effect, and still fails. So does any attempt to cut the file back.
    Landed,
    Killed,
}

impl Fault {
    /// Runs the command with the `nth` call at fault. Also gives whether it made that many.
    fn run(self, sandbox: &Sandbox, call: &str, nth: u32, arguments: &[&str]) -> (Run, bool) {
        let how = match self {
            Self::Lost(error) => format!("error={error}"),
            Self::Landed => return fail_as_landed(sandbox, call, nth, arguments),
            Self::Killed => "signal=KILL".to_owned(),
        };
        let options = [format!("--trace={call}"), format!("--inject={call}:{how}:when={nth}")];
        let (run, trace) = traced(sandbox, &[&options[0], &options[1]], arguments);
        (run, trace.contains("INJECTED") || trace.contains("SIGKILL"))
    }
}

/// strace skips a call that it fails. So it also stops the process, and the call is made from here.
fn fail_as_landed(sandbox: &Sandbox, call: &str, nth: u32, arguments: &[&str]) -> (Run, bool) {
    let mut strace = strace(sandbox);
    strace.args(["-xx", "-s", "4000000", "-o", "/dev/stderr"]);
    strace.args([format!("--trace=execve,ftruncate,{call}"), "--status=successful,failed".into()]);
    strace.arg(format!("--inject={call}:error=EIO:signal=STOP:when={nth}"));
    strace.args(["--inject=ftruncate:error=EIO", env!("CARGO_BIN_EXE_credence")]).args(arguments);
    let mut strace = strace.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(strace.stderr.take().unwrap()).lines().map(Result::unwrap);
    let process = lines.next().unwrap().split(' ').next().unwrap().to_owned();
    let (mut has_struck, mut stderr) = (false, String::new());
    for line in lines {
        if let Some((_, fields)) = line.split_once(&format!(" {call}("))
            && line.ends_with("(INJECTED)")
        {
            has_struck = true;
            carry_out(&process, call, fields.split_once(')').unwrap().0);
        } else if line.starts_with(&format!("{process} ")) && line.contains("stopped by SIGSTOP") {
            kill_process(Pid::from_raw(process.parse().unwrap()).unwrap(), Signal::CONT).unwrap();
        } else if !line.contains("\\x") {
            stderr += &line;
        }
    }
    (Run { stderr, ..strace.wait_with_output().unwrap().into() }, has_struck)
}

fn carry_out(process: &str, call: &str, fields: &str) {
    let fields: Vec<_> = fields.split(", ").collect();
    let bytes = |at: usize| hex::decode(fields[at].replace("\\x", "").trim_matches('"')).unwrap();
    let path = |at| String::from_utf8(bytes(at)).unwrap();
    let open = || File::options().write(true).open(format!("/proc/{process}/fd/{}", fields[0]));
    match call {
        "rename" => fs::rename(path(0), path(1)).unwrap(),
        "pwrite64" => open().unwrap().write_all_at(&bytes(1), fields[3].parse().unwrap()).unwrap(),
        // Each file that is written with this is new, or is appended to, or is the seal.
        "write" if !["1", "2"].contains(&fields[0]) => {
            let (file, bytes) = (open().unwrap(), bytes(1));
            let end = file.metadata().unwrap().len();
            file.write_all_at(&bytes, if bytes.starts_with(b"{\"phase") { 0 } else { end })
                .unwrap();
        }
        // What a sync covers is in the page cache already.
        _ => {}
    }
}

/// Makes each of `calls` go wrong in turn, in a new copy of one store, and checks what is left.
fn fail_each(calls: &[&str], fault: Fault, arguments: impl Fn(&str) -> Vec<&str>, added: u64) {
    let sandbox = Sandbox::with_ledger();
    let belief = sandbox.promoted("acknowledged before");
    let copy = |from: &str, to: &str| {
        _ = fs::remove_dir_all(sandbox.root().join(to));
        assert!(sandbox.program("cp").args(["-a", from, to]).status().unwrap().success());
    };
    copy(".git/credence", "saved");
    let mut landed_unacknowledged = 0;
    for call in calls {
        for nth in 1.. {
            copy("saved", ".git/credence");
            let (run, has_struck) = fault.run(&sandbox, call, nth, &arguments(&belief));
            let case = format!("{call} {fault:?} {nth}: {run:?}");
            if !has_struck {
                assert!(nth > 1 && run.code == 0, "{case}");
                break;
            }
            assert!([-1, 0, 3].contains(&run.code) && !run.stderr.contains("panic"), "{case}");
            let events = sandbox.ok(&["verify"])["events"].as_u64().unwrap();
            assert!(events == 7 + added || events == 7 && run.code != 0, "{events} events; {case}");
            landed_unacknowledged += u32::from(events > 7 && run.code != 0);
        }
    }
    assert!(landed_unacknowledged > 0 || matches!(fault, Fault::Lost(_)), "{fault:?}");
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
fn an_append_survives_each_write_and_sync_being_lost_landed_or_killed() {
    for fault in [Fault::Lost("ENOSPC"), Fault::Landed, Fault::Killed] {
        fail_each(&["write", "pwrite64", "fdatasync", "fsync"], fault, |_| REMEMBER.to_vec(), 3);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_new_generation_survives_each_write_sync_and_rename_being_lost_landed_or_killed() {
    let calls = ["write", "pwrite64", "fdatasync", "fsync", "rename"];
    for fault in [Fault::Lost("EIO"), Fault::Landed, Fault::Killed] {
        fail_each(&calls, fault, |belief| vec!["erase", belief, "--reason", "private"], 1);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_write_that_fails_while_sled_waits_for_it_ends_the_command() {
    let slow_failure = ["--trace=pwrite64", "--inject=pwrite64:error=EIO:delay_enter=100ms:when=2"];
    // strace counts calls by thread, and sled picks the thread. About half of the rounds hit a batch.
    for _ in 0..12 {
        let sandbox = Sandbox::with_ledger();
        let belief = sandbox.remember("private");
        let (run, _) = traced(&sandbox, &slow_failure, &["erase", &belief, "--reason", "private"]);
        assert!([0, 3].contains(&run.code), "{run:?}");
        sandbox.ok(&["verify"]);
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
