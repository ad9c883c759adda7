//! Runs docs/incident.md: every step must exit as it says and print what the page shows.
//!
//! A `session` block is played as Claude Code would play it, through the hooks and the server that
//! `setup` wrote into the project's settings.

use std::{collections::HashMap, env, fs, path::Path, process::Command, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, repository, succeeds, text},
    sessions::Server,
};

/// What differs from run to run: ids, digests and times.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\b[0-9a-f]{8}(-[0-9a-f-]{27}|[0-9a-f]*)\b").unwrap()
});

struct Player {
    sandbox: Sandbox,
    /// What stands in this run for each id of the page.
    real: HashMap<String, String>,
}

#[test]
fn the_walk_through_runs_as_written() {
    let page = fs::read_to_string(repository("docs/incident.md")).unwrap().replace("\r\n", "\n");
    assert!(!page.contains("--session"));
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    assert!(blocks.len() > 10);
    let mut player = Player { sandbox: Sandbox::new(), real: HashMap::new() };
    for block in blocks {
        match block.split_once('\n').unwrap() {
            ("session", calls) => player.play_session(calls),
            (_, script) => script[2..].split("\n$ ").for_each(|step| player.run(step)),
        }
    }
}

impl Player {
    fn run(&mut self, step: &str) {
        let (typed, shown) = step.split_once('\n').unwrap_or((step, ""));
        let real = |found: &regex::Captures| self.real[&found[0]].clone();
        let command = VARYING.replace_all(typed, real);
        let run = Run::from(self.shell(&command).output().unwrap());
        assert_eq!(run.code, i32::from(typed.ends_with("# exits 1")), "{command}: {run:?}");
        self.expect(shown, &(run.stdout + &run.stderr));
    }

    fn play_session(&mut self, calls: &str) {
        let session = uuid::Uuid::now_v7().to_string();
        let servers: Value = serde_json::from_str(&self.sandbox.read(".mcp.json")).unwrap();
        let mut server = Server::run(self.shell(&command_line(&servers["mcpServers"]["credence"])));
        self.hook(&session, "SessionStart", json!({"source": "startup"}));
        let mut answer = String::new();
        for line in calls.lines() {
            let (tool, rest) = line.split_once(' ').unwrap();
            if tool == "->" {
                self.expect(rest, &answer);
                continue;
            }
            let input: Value = serde_json::from_str(rest).unwrap();
            let call = json!({"tool_name": tool, "tool_input": input, "tool_response": "done"});
            answer = self.hook(&session, "PreToolUse", call.clone())["systemMessage"].to_string();
            answer = answer.trim_matches('"').to_owned();
            match tool {
                "Write" => {
                    _ = self.sandbox.write(&text(&input["file_path"]), text(&input["content"]))
                }
                "mcp__credence__remember" => answer = server.remember(&input).split_off(28),
                _ => {}
            }
            self.hook(&session, "PostToolUse", call);
        }
        self.hook(&session, "SessionEnd", json!({}));
    }

    fn hook(&self, session: &str, event: &str, mut call: Value) -> Value {
        let settings: Value =
            serde_json::from_str(&self.sandbox.read(".claude/settings.json")).unwrap();
        (call["session_id"], call["hook_event_name"]) = (session.into(), event.into());
        let file = self.sandbox.outside("call.json");
        fs::write(&file, call.to_string()).unwrap();
        let mut hook = self.shell(&command_line(&settings["hooks"][event][0]["hooks"][0]));
        serde_json::from_str(&succeeds(hook.stdin(fs::File::open(file).unwrap()))).unwrap()
    }

    fn shell(&self, script: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_credence")).parent().unwrap().to_owned();
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&inherited)));
        let mut shell = self.sandbox.program("sh");
        shell.env("PATH", path.unwrap()).args(["-c", script]);
        shell
    }

    /// Requires the lines `shown`, in order, and each id to stand for the same one throughout.
    fn expect(&mut self, shown: &str, printed: &str) {
        let mut lines = printed.lines();
        for expected in shown.lines().filter(|line| *line != "...") {
            let found = lines.find(|line| masked(line) == masked(expected));
            let found = found.unwrap_or_else(|| panic!("there is no\n{expected}\nin\n{printed}"));
            let pairs = VARYING.find_iter(expected).zip(VARYING.find_iter(found));
            for (on_page, actual) in pairs.filter(|(on_page, _)| !on_page.as_str().contains(':')) {
                let bound = self.real.entry(on_page.as_str().to_owned());
                assert_eq!(
                    bound.or_insert(actual.as_str().to_owned()),
                    actual.as_str(),
                    "{expected}"
                );
            }
        }
    }
}

/// What a client's settings say to run.
fn command_line(entry: &Value) -> String {
    let arguments = entry["args"].as_array().into_iter().flatten().map(text);
    arguments.fold(text(&entry["command"]), |line, argument| format!("{line} {argument}"))
}

fn masked(line: &str) -> String {
    VARYING.replace_all(line, "*").split_whitespace().collect::<Vec<_>>().join(" ")
}
