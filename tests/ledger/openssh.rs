//! OpenSSH's own programs, set up inside a sandbox.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::Value;

use crate::common::{Run, Sandbox, succeeds, text};

/// Whether stock `ssh-keygen -Y verify` accepts the event at `position`, or an altered copy of it.
pub fn ssh_keygen_accepts(sandbox: &Sandbox, position: u64, alter: bool) -> bool {
    let identity = text(&sandbox.ok(&["signature", &position.to_string(), "sig"])["identity"]);
    let event = sandbox.root().join("sig/event");
    if alter {
        fs::write(&event, [fs::read(&event).unwrap(), vec![0]].concat()).unwrap();
    }
    let mut verify = sandbox.program("ssh-keygen");
    verify.args(["-Y", "verify", "-f", "sig/allowed_signers", "-I", &identity]);
    verify.args(["-n", "credence-event-v1", "-s", "sig/event.sig"]);
    verify.stdin(File::open(event).unwrap()).output().unwrap().status.success()
}

/// An ssh-agent of the sandbox's own. A script stands in for the person whom `ssh-add -c` asks.
pub struct SshAgent<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    _announcements: BufReader<ChildStdout>,
}

impl<'a> SshAgent<'a> {
    pub fn start(sandbox: &'a Sandbox, options: &[&str]) -> Self {
        let mut command = sandbox.program("ssh-agent");
        command.args(["-D", "-a", &sandbox.outside("agent.socket")]).args(options);
        command.env("SSH_ASKPASS", sandbox.outside("ask")).env("SSH_ASKPASS_REQUIRE", "force");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // It prints its first line once it listens.
        let mut announcements = BufReader::new(process.stdout.take().unwrap());
        announcements.read_line(&mut String::new()).unwrap();
        let agent = Self { sandbox, process, _announcements: announcements };
        agent.when_asked("true");
        agent
    }

    pub fn add(&self, arguments: &[&str]) {
        succeeds(self.connect(self.sandbox.program("ssh-add").args(arguments)));
    }

    /// Has each confirmation run a shell script in the project, and count as given if it succeeds.
    /// In the script, `credence` is the program under test.
    pub fn when_asked(&self, script: &str) {
        let (path, asked) = (self.sandbox.outside("ask"), self.sandbox.outside("asked"));
        let program = env!("CARGO_BIN_EXE_credence");
        let start = format!(
            "#!/bin/sh\n[ \"$SSH_ASKPASS_PROMPT\" = confirm ] || exit 0\necho >>'{asked}'\n\
             credence() {{ '{program}' \"$@\" >/dev/null 2>&1; }}"
        );
        fs::write(&path, format!("{start}\n{script}\n")).unwrap();
        succeeds(self.sandbox.program("chmod").args(["700", &path]));
        fs::write(asked, "").unwrap();
    }

    /// How many confirmations it asked for since [`SshAgent::when_asked`].
    pub fn times_asked(&self) -> usize {
        fs::read(self.sandbox.outside("asked")).unwrap().len()
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.connect(&mut self.sandbox.command(arguments)).output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &[&str]) -> Value {
        let run = self.run(&[&["--json"], arguments].concat());
        assert_eq!(run.code, code, "{arguments:?}\n{}\n{}", run.stdout, run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    fn connect<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("SSH_AUTH_SOCK", self.sandbox.outside("agent.socket"))
    }
}

impl Drop for SshAgent<'_> {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
