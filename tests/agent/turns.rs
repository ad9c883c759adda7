//! Nobody can freeze the store: a suspended process is worked around, and any other wait ends.
#![cfg(unix)]

use std::{
    fs::File,
    process::{Child, Stdio},
    time::Duration,
};

use credence::Ledger;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::{
    column,
    common::{Run, Sandbox},
    mcp_client::Client,
};

/// A process that is suspended until this is dropped.
struct Suspended(Pid);

impl Suspended {
    fn new(process: &Child) -> Self {
        let pid = Pid::from_child(process);
        kill_process(pid, Signal::STOP).unwrap();
        Self(pid)
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        _ = kill_process(self.0, Signal::CONT);
    }
}

fn is_locked(sandbox_journal: &std::path::Path, name: &str) -> bool {
    File::open(sandbox_journal.with_file_name(name)).unwrap().try_lock().is_err()
}

/// Suspends the server just after a call, while it has sled open.
fn suspend_idle(client: &mut Client, journal: &std::path::Path) -> Suspended {
    loop {
        client.call("recall", json!({}));
        let suspended = Suspended::new(client.process());
        if is_locked(journal, "idle") && !is_locked(journal, "turn") {
            return suspended;
        }
    }
}

#[test]
fn with_an_idle_server_suspended_others_go_on_and_it_learns_of_it() {
    let sandbox = Sandbox::with_ledger();
    let (journal, poisoned) = (sandbox.path_of("journal"), sandbox.promoted("Poisoned"));
    sandbox.promoted("Sound");
    sandbox.write("CLAUDE.md", "Not approved.\n");
    let mut client = Client::connect(&sandbox, &[]);
    client.call("remember", json!({"statement": "Not yet in sled"}));
    let suspended = suspend_idle(&mut client, &journal);

    sandbox.ok(&["quarantine", &poisoned, "--reason", "planted"]);
    assert_eq!(sandbox.ok(&["status"])["review_pending"], 1);
    let briefing = sandbox.hook("SessionStart", json!({}));
    assert!(briefing.contains("Sound") && !briefing.contains("Poisoned"), "{briefing}");
    let read =
        json!({"tool_name": "Read", "tool_input": {"file_path": sandbox.root().join("CLAUDE.md")}});
    assert!(sandbox.hook("PreToolUse", read).contains("CLAUDE.md"));
    // An erasure replaces files that the server has open.
    let erase = sandbox
        .command(&["erase", &poisoned, "--reason", "x"])
        .env("CREDENCE_WAIT", "0.3")
        .output();
    let erase = Run::from(erase.unwrap());
    assert!(erase.code == 3 && erase.stderr.contains("`credence mcp` (process "), "{erase:?}");

    drop(suspended);
    assert_eq!(column(&client.call("recall", json!({}))["accepted"], "statement"), ["Sound"]);
    client.call("remember", json!({"statement": "Written after waking"}));
    client.close();
    let verified = sandbox.run(&["verify"]);
    assert!(verified.code == 0 && verified.stderr.is_empty(), "{verified:?}");
}

#[test]
fn a_server_that_is_killed_while_suspended_loses_nobodys_events() {
    let sandbox = Sandbox::with_ledger();
    let mut client = Client::connect(&sandbox, &[]);
    let suspended = suspend_idle(&mut client, &sandbox.path_of("journal"));
    let id = sandbox.remember("Written beside it");
    kill_process(suspended.0, Signal::KILL).unwrap();
    client.close();
    assert_eq!(sandbox.ok(&["show", &id])["statement"], "Written beside it");
    sandbox.ok(&["verify"]);
}

#[test]
fn a_suspended_waiter_holds_up_nobody() {
    let sandbox = Sandbox::with_ledger();
    let held = Ledger::open(sandbox.root()).unwrap();
    let mut waiter = sandbox.command(&["status"]).stdout(Stdio::null()).spawn().unwrap();
    while !held.is_wanted() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let suspended = Suspended::new(&waiter);
    drop(held);
    sandbox.promoted("Written past it");
    drop(suspended);
    assert!(waiter.wait().unwrap().success());
}

#[test]
fn any_other_wait_ends_and_names_the_holder() {
    let sandbox = Sandbox::with_ledger();
    let _held = Ledger::open(sandbox.root()).unwrap();
    let holder = format!("(process {})", std::process::id());
    let run = Run::from(
        sandbox.command(&["--json", "status"]).env("CREDENCE_WAIT", "0.3").output().unwrap(),
    );
    assert!(
        run.code == 3 && run.stdout.contains("store-busy") && run.stdout.contains(&holder),
        "{run:?}"
    );
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": sandbox.write("CLAUDE.md", "New.\n")}});
    let reply = sandbox.hook("PreToolUse", read);
    assert!(reply.contains("could not check") && reply.contains(&holder), "{reply}");
}
