//! A damaged or read-only ledger is read as far as it goes, with a warning, and is left as it is.

use std::fs;

use serde_json::Value;

use crate::{
    common::{Run, Sandbox, files_under, succeeds},
    scene::ids,
};

/// Every command that only reads, but for those that name a belief.
const READS: &[&[&str]] = &[
    &["log"],
    &["replay", "--at", "4"],
    &["diff", "1"],
    &["labels", "--history"],
    &["trace", "agent"],
];

#[test]
fn a_damaged_ledger_is_read_up_to_its_first_bad_event() {
    let sandbox = Sandbox::with_ledger();
    let first = sandbox.promoted("Before the damage");
    sandbox.remember("The damaged one");
    sandbox.remember("After the damage");
    let (journal, agent) = (sandbox.path_of("journal"), sandbox.agent_key());
    // With sled there, the journal would simply be mended from it.
    fs::remove_dir_all(sandbox.path_of("sled")).unwrap();
    fs::write(
        &journal,
        fs::read_to_string(&journal).unwrap().replace("damaged one", "altered one"),
    )
    .unwrap();
    let before = files_under(journal.parent().unwrap());

    for command in
        [READS, &[&["why", &first], &["show", &first], &["timeline", "page.html"]]].concat()
    {
        let run = sandbox.run(command);
        assert_eq!(run.code, 0, "{command:?}: {run:?}");
        assert!(run.stderr.contains("warning: the ledger is damaged at position 7"), "{run:?}");
    }
    assert_eq!(ids(&sandbox.ok(&["replay"])["beliefs"]), [first.as_str()]);
    assert_eq!(sandbox.ok(&["timeline", "page.html"])["ok"], false);
    // What was lost may hold a quarantine, so an agent is shown nothing, and nothing is signed.
    assert_eq!(sandbox.error(3, &["--key", &agent, "why", &first]), "store-damaged");
    assert_eq!(sandbox.error(3, &["erase", &first, "--reason", "x"]), "store-damaged");
    assert_eq!(
        sandbox.error(3, &["trace", &first, "--quarantine", "--confirm", "--reason", "x"]),
        "store-damaged"
    );
    assert!(files_under(journal.parent().unwrap()) == before);
}

#[cfg(unix)]
#[test]
fn a_read_only_ledger_is_read_whole() {
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::outside_git();
    sandbox.ok(&["init", "--name", "owner"]);
    let id = sandbox.promoted("Evidence is kept read-only");
    // Permissions do not bind root, so root reads as nobody, who needs a binary within reach.
    let binary = sandbox.home().join("credence");
    succeeds(sandbox.program("cp").arg(env!("CARGO_BIN_EXE_credence")).arg(&binary));
    let chmod = |arguments: &[&str]| succeeds(sandbox.program("chmod").args(arguments));
    chmod(&["a+rx", "..", "../home"]);
    chmod(&["-R", "a+rX,a-w", "."]);
    let before = files_under(&sandbox.root());
    let run = |arguments: &[&str]| {
        let mut command = sandbox.program(&binary);
        if rustix::process::geteuid().is_root() {
            command.uid(65_534).gid(65_534);
        }
        Run::from(command.arg("--json").args(arguments).output().unwrap())
    };

    for command in [READS, &[&["why", &id], &["verify"]]].concat() {
        let run = run(command);
        assert_eq!(run.code, 0, "{command:?}: {run:?}");
        assert!(run.stderr.contains("warning: the store is read-only"), "{run:?}");
    }
    assert_eq!(serde_json::from_str::<Value>(&run(&["why", &id]).stdout).unwrap()["served"], true);
    assert!(files_under(&sandbox.root()) == before);
    chmod(&["-R", "u+w", "."]);
}
