//! Plays a person at a terminal, through `script`.

use std::{
    io::{Read, Write},
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use rustix::{
    fs::{Mode, OFlags},
    termios::{LocalModes, tcgetattr},
};

use crate::common::Sandbox;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const PROMPT: &str = "[q] quit  > ";

/// `credence review` on a pseudo-terminal.
pub struct Terminal {
    script: Child,
    output: Receiver<u8>,
    device: String,
}

impl Terminal {
    pub fn open(sandbox: &Sandbox, flags: &str) -> Self {
        let mut script = sandbox.program("script");
        script.args(["--quiet", "--return", "--flush", "--echo=always", "/dev/null", "--command"]);
        script.arg(format!("tty; \"$CREDENCE\" review {flags}"));
        script
            .env("CREDENCE", env!("CARGO_BIN_EXE_credence"))
            .env("TERM", "xterm")
            .env("NO_COLOR", "1");
        let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, output) = mpsc::channel();
        let screen = std::io::BufReader::new(script.stdout.take().unwrap());
        std::thread::spawn(move || screen.bytes().flatten().try_for_each(|it| sender.send(it)));
        let mut terminal = Self { script, output, device: String::new() };
        terminal.device = terminal.until("\n").trim().to_owned();
        terminal
    }

    /// What appears up to and including `end`.
    #[track_caller]
    pub fn until(&mut self, end: &str) -> String {
        self.until_any(&[end])
    }

    /// The page before the next prompt. None if the sitting ends instead.
    #[track_caller]
    pub fn next_page(&mut self) -> Option<String> {
        let ends = [PROMPT, "Nothing more waits", "Still waiting"];
        Some(self.until_any(&ends)).filter(|page| page.ends_with(PROMPT))
    }

    #[track_caller]
    fn until_any(&mut self, ends: &[&str]) -> String {
        let mut seen = Vec::new();
        while !ends.iter().any(|end| seen.ends_with(end.as_bytes())) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(byte) => seen.push(byte),
                Err(_) => panic!("no {ends:?} in:\n{}", String::from_utf8_lossy(&seen)),
            }
        }
        String::from_utf8(seen).unwrap()
    }

    /// Waits for the next prompt, and requires these parts on the page before it.
    #[track_caller]
    pub fn shows(&mut self, parts: &[&str]) -> &mut Self {
        let page = self.until(PROMPT);
        parts.iter().for_each(|part| assert!(page.contains(part), "no {part:?} in:\n{page}"));
        assert!(!page.contains("\x1b[8m"), "{page}");
        self
    }

    pub fn press(&mut self, keys: &str) {
        self.script.stdin.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Types a line once echo is off, since turning it off discards what was typed before.
    #[track_caller]
    pub fn type_unseen(&mut self, line: &str) {
        self.wait_until_off(LocalModes::ECHO);
        self.press(&format!("{line}\n"));
    }

    /// Types once the program reads single keys. Until then the terminal itself would take a backspace.
    #[track_caller]
    pub fn type_into_editor(&mut self, keys: &str) {
        self.wait_until_off(LocalModes::ICANON);
        self.press(keys);
    }

    #[track_caller]
    fn wait_until_off(&self, mode: LocalModes) {
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(&self.device, flags, Mode::empty()).unwrap();
        let start = Instant::now();
        while tcgetattr(&device).unwrap().local_modes.contains(mode) {
            assert!(start.elapsed() < PATIENCE, "the terminal still has {mode:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn ends_with(mut self, last: &str) {
        self.until(last);
        assert!(self.script.wait().unwrap().success());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.script.kill();
        _ = self.script.wait();
    }
}
