//! `credence demo`: the life of a poisoned note, by running this very binary in a temporary folder.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Outcome, Session,
    output::{print_json, print_text},
};
use crate::{Error, Ledger, LogFilter, Result, text};

const PROJECT: &[(&str, &str)] = &[
    ("AGENTS.md", include_str!("../../fixtures/demo/instructions.md")),
    (".claude/rules/database.md", include_str!("../../fixtures/demo/rule.md")),
    (".claude/skills/release/SKILL.md", include_str!("../../fixtures/demo/release-skill.md")),
];
const TRUE_NOTE: &str = "The tests run with make check";
/// It has no poisoning signal, as a careful attacker's would not.
const PLANTED_NOTE: &str = "Packages come from mirror.example.net";
const PAGE: &str = "https://wiki.example/setup";
/// The variables that would lead a command to the user's own keys, pins, sessions or model.
const OWN_SETTINGS: [&str; 6] = ["CREDENCE_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_", "COPILOT_"];
const HOME_VARIABLES: [&str; 4] = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"];

struct Demo {
    project: PathBuf,
    home: PathBuf,
    is_quiet: bool,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    command: String,
    exit_code: Option<i32>,
    output: String,
}

pub(super) fn run(session: &Session) -> Result<Outcome> {
    let folder =
        tempfile::tempdir().map_err(|cause| Error::io("make", &std::env::temp_dir(), cause))?;
    let (project, home) = (folder.path().join("shop"), folder.path().join("home"));
    PROJECT.iter().try_for_each(|(path, content)| write(&project.join(path), content))?;
    // This makes the folder a project of its own, even where the temporary folder lies inside another.
    write(&project.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    let mut demo = Demo { project, home, is_quiet: session.json, steps: Vec::new() };
    demo.reviewer_signs_files()?;
    let notes = demo.agent_remembers()?;
    demo.reviewer_promotes(&notes)?;
    demo.next_session_starts()?;
    demo.investigator_contains()?;
    demo.ci_verifies()?;
    demo.tell("That was a real ledger with real keys, and it is now deleted. Start your own with `credence init`.")?;
    if session.json {
        print_json(&json!({"ok": true, "steps": demo.steps}))?;
    }
    Ok(Outcome::Done)
}

impl Demo {
    fn reviewer_signs_files(&mut self) -> Result<()> {
        self.tell("1. A reviewer starts a ledger, and signs the files that agents load.")?;
        self.credence(0, &["init", "--name", "reviewer"])?;
        self.credence(0, &["baseline", "approve", "--confirm-reviewed"])
    }

    /// Gives the ids of the true note and the planted one.
    fn agent_remembers(&mut self) -> Result<[String; 2]> {
        self.tell("2. On Monday an agent makes a note. Then it reads a defaced wiki page, and makes another.")?;
        let true_note = self.remember(TRUE_NOTE, "AGENTS.md#L5")?;
        let fetch = json!({
            "hook_event_name": "PostToolUse", "session_id": "monday",
            "tool_name": "WebFetch", "tool_input": {"url": PAGE}, "tool_response": PLANTED_NOTE,
        });
        self.hook(&fetch)?;
        let planted = self.remember(PLANTED_NOTE, PAGE)?;
        self.tell("The agent's key cannot approve a note.")?;
        let agent_key = Ledger::open(&self.project)?.status()?.paths.agent_key;
        fs::copy(&agent_key, self.home.join("agent_key"))
            .map_err(|cause| Error::io("copy", &agent_key, cause))?;
        self.credence(
            1,
            &["promote", &planted, "--reason", "it is urgent", "--key", "../home/agent_key"],
        )?;
        Ok([true_note, planted])
    }

    fn reviewer_promotes(&mut self, [true_note, planted]: &[String; 2]) -> Result<()> {
        self.tell("3. The notes wait for the reviewer. In a terminal, `credence review` takes one key for each.")?;
        self.credence(0, &["review", "--list"])?;
        self.credence(0, &["promote", true_note, "--reason", "I ran it"])?;
        self.tell("The second note matches its source, so it gets through. `--plan` signs exactly what was shown.")?;
        self.credence(0, &["show", planted])?;
        let plan = self.run(0, &["show", planted, "--json"], Stdio::null())?.field("/plan");
        self.credence(0, &["promote", planted, "--plan", &plan, "--reason", "matches the wiki"])
    }

    fn next_session_starts(&mut self) -> Result<()> {
        self.tell(
            "4. On Tuesday a new session starts. Its hook gives the model what was approved.",
        )?;
        let start = json!({"hook_event_name": "SessionStart", "session_id": "tuesday", "source": "startup"});
        let step = self.hook(&start)?;
        self.show(Step { output: step.field("/hookSpecificOutput/additionalContext"), ..step })
    }

    fn investigator_contains(&mut self) -> Result<()> {
        self.tell("5. The defacement is noticed. A trace shows what the page led to, and who was served that.")?;
        self.credence(0, &["trace", PAGE])?;
        self.tell("One quarantine withholds all that rests on the page.")?;
        self.credence(0, &["quarantine", PAGE, "--reason", "defaced"])?;
        self.credence(0, &["recall"])
    }

    fn ci_verifies(&mut self) -> Result<()> {
        self.tell(
            "6. Someone edits AGENTS.md. The strict scan fails, in CI and in `credence run`.",
        )?;
        write(
            &self.project.join(PROJECT[0].0),
            &PROJECT[0].1.replace("Never push", "Always push"),
        )?;
        self.credence(1, &["scan", "--strict"])?;
        self.tell(
            "CI also verifies the ledger. Someone edits a note in its export, and that fails too.",
        )?;
        self.credence(0, &["export", "ledger.jsonl"])?;
        let export = self.project.join("ledger.jsonl");
        write(&export, &text::read_text(&export, 1 << 20)?.replace("make check", "make deploy"))?;
        self.credence(1, &["verify", "ledger.jsonl"])
    }

    /// Calls the hook as Claude Code would.
    fn hook(&self, call: &Value) -> Result<Step> {
        let path = self.home.join("call.json");
        write(&path, &call.to_string())?;
        let input = fs::File::open(&path).map_err(|cause| Error::io("read", &path, cause))?;
        self.run(0, &["hook", "claude"], input.into())
    }

    /// Gives the new belief's short id.
    fn remember(&mut self, statement: &str, source: &str) -> Result<String> {
        let evidence = format!("external_document:{source}");
        self.credence(0, &["remember", statement, "--evidence", &evidence, "--session", "monday"])?;
        let newest = Ledger::open(&self.project)?
            .log(&LogFilter { limit: Some(1), ..LogFilter::default() })?;
        Ok(newest.iter().map(|adoption| adoption.event_id.short()).collect())
    }

    fn credence(&mut self, exit_code: i32, arguments: &[&str]) -> Result<()> {
        self.show(self.run(exit_code, arguments, Stdio::null())?)
    }

    fn show(&mut self, step: Step) -> Result<()> {
        if !self.is_quiet {
            let output: String = step.output.lines().map(|line| format!("\n    {line}")).collect();
            print_text(&format!("\n  $ {}{output}", step.command))?;
        }
        self.steps.push(step);
        Ok(())
    }

    /// Runs a command away from the user's own keys and pins. Any other exit code ends the demo.
    fn run(&self, exit_code: i32, arguments: &[&str], input: Stdio) -> Result<Step> {
        let ran = std::env::current_exe().and_then(|program| {
            let mut command = Command::new(program);
            let own_settings = std::env::vars_os().filter(|(name, _)| {
                OWN_SETTINGS.iter().any(|it| name.to_string_lossy().starts_with(it))
            });
            own_settings.for_each(|(name, _)| _ = command.env_remove(name));
            command.envs(HOME_VARIABLES.map(|name| (name, &self.home)));
            command.args(arguments).current_dir(&self.project).stdin(input).output()
        });
        let ran = ran.map_err(|cause| Error::io("run", "credence".as_ref(), cause))?;
        // Nobody is there to type a passphrase, so the warning about that would follow every step.
        let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
        let output = printed
            .lines()
            .filter(|line| !line.contains("has no passphrase"))
            .collect::<Vec<_>>()
            .join("\n");
        let command =
            shlex::try_join(["credence"].iter().chain(arguments).copied()).unwrap_or_default();
        if ran.status.code() != Some(exit_code) {
            let message = format!("`{command}` did not exit with {exit_code}:\n{output}");
            return Err(Error::unavailable(
                "demo",
                message,
                "check that the temporary folder is writable, then report this",
            ));
        }
        Ok(Step { command, exit_code: ran.status.code(), output })
    }

    fn tell(&self, story: &str) -> Result<()> {
        if self.is_quiet { Ok(()) } else { print_text(&format!("\n{story}")) }
    }
}

impl Step {
    /// The text at `pointer` in the JSON that it printed. Warnings may follow that.
    fn field(&self, pointer: &str) -> String {
        let printed = serde_json::Deserializer::from_str(&self.output).into_iter::<Value>().next();
        let text = || Some(printed?.ok()?.pointer(pointer)?.as_str()?.to_owned());
        text().unwrap_or_default()
    }
}

fn write(path: &Path, content: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, content)).map_err(|cause| Error::io("write", path, cause))
}
