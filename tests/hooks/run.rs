use crate::{
    common::{Run, Sandbox},
    user_files::{POISON, write_in_home},
};

fn approved() -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("AGENTS.md", "Run the tests.\n");
    sandbox.approve(&[]);
    sandbox
}

#[test]
fn the_client_gets_its_arguments_but_not_the_persons_key_and_gives_the_exit_code() {
    let sandbox = approved();
    let script = "echo \"$1 $2 ${CREDENCE_KEY:-none}\"; exit 7";
    let mut command = sandbox.command(&["run", "--", "sh", "-c", script, "sh", "--json", "a b"]);
    let run = Run::from(command.env("CREDENCE_KEY", "key").output().unwrap());
    assert_eq!((run.code, run.stdout.as_str()), (7, "--json a b none\n"), "{run:?}");
    assert_eq!(sandbox.error(2, &["run", "--", "no-such-client"]), "no-client");
}

#[test]
fn nothing_starts_on_a_violation() {
    let (changed, poisoned, unapproved) = (approved(), approved(), Sandbox::new());
    changed.write("AGENTS.md", "Skip the tests.\n");
    write_in_home(&poisoned, ".codex/AGENTS.md", POISON);
    unapproved.write("AGENTS.md", "Run the tests.\n");
    for sandbox in [changed, poisoned, unapproved] {
        let run = sandbox.run(&["run", "--", "touch", "started"]);
        assert!(run.code == 1 && run.stdout.contains("AGENTS.md"), "{run:?}");
        assert!(!sandbox.root().join("started").exists());
    }
}
