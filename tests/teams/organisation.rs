//! Runs docs/organisation.md, with a home for each person and a checkout for each of their repositories.

use std::{collections::HashMap, env, fs, path::Path};

use serde_json::Value;

use crate::{
    automatic::session_start,
    common::{Run, Sandbox, column, repository, text},
    team::bare_repository,
};

const OTHERS: [&str; 8] = ["cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo"];
const REPOS: [&str; 5] = ["web", "api", "payments", "mobile", "sandbox"];

#[derive(Default)]
struct Story {
    people: HashMap<String, Sandbox>,
    variables: HashMap<&'static str, String>,
    /// The command that the last newcomer was told to send.
    sent: String,
}

impl Story {
    fn run(&mut self, person: &str, repo: &str, typed: &str) -> String {
        let home = self.people.entry(person.to_owned()).or_insert_with(Sandbox::outside_git);
        if !home.root().join(repo).exists() {
            home.git(&["init", "--quiet", repo]);
        }
        let programs = Path::new(env!("CARGO_BIN_EXE_credence")).with_file_name("");
        let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
        let command = typed.strip_suffix("...").map_or(typed, |start| {
            assert!(self.sent.starts_with(start), "{}", self.sent);
            &self.sent
        });
        let mut shell = home.program("sh");
        shell.current_dir(home.root().join(repo)).env("PATH", path).envs(&self.variables);
        let run = Run::from(shell.args(["-c", command]).output().unwrap());
        assert_eq!(
            run.code,
            i32::from(typed.ends_with("# exits 1")),
            "{person} {repo} $ {command}: {run:?}"
        );
        let ask = |arguments: &[&str]| home.ok(&[&["-C", repo], arguments].concat());
        if typed.contains(" init ") {
            self.variables.insert("ID", text(&ask(&["status"])["ledger_id"]));
        } else if typed.contains(" remember ") {
            self.variables.insert("BELIEF", text(&ask(&["recall"])["rejected"][0]["belief_id"]));
        } else if let Some(start) = run.stdout.find("credence key admit") {
            self.sent = run.stdout[start..].trim().to_owned();
        }
        run.stdout
    }
}

#[test]
fn the_story_runs_as_written() {
    let page = fs::read_to_string(repository("docs/organisation.md")).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let (host, mut story, mut printed) = (Sandbox::outside_git(), Story::default(), String::new());
    story.variables.insert("LEDGER", bare_repository(&host, "ledger.git"));
    let mut joining = "";
    for line in blocks.flat_map(str::lines).filter(|line| !line.is_empty()) {
        let Some((prompt, typed)) = line.split_once(" $ ") else {
            assert!(printed.contains(line), "{line:?} is not in {printed}");
            continue;
        };
        let (person, repo) = prompt.split_once(' ').unwrap();
        printed = story.run(person, repo, typed);
        if typed.contains("clone") && typed.contains("--name bea") {
            joining = typed;
        } else if typed.contains("key admit") {
            for (other, repo) in OTHERS.iter().zip(REPOS.iter().cycle()) {
                story.run(other, repo, &joining.replace("bea", other).replace("web", repo));
                story.run("ana", "web", &typed.replace("bea", other));
            }
        } else if typed.contains("quarantine") {
            let (bea, checkout) = (&story.people["bea"], story.people["bea"].root().join("web"));
            let served = || bea.ok(&["-C", "web", "recall"])["accepted"].as_array().unwrap().len();
            session_start(bea, &checkout);
            crate::automatic::eventually(|| served() == 0);
        }
    }
    assert_eq!(printed.matches("revoked at").count(), 3, "{printed}");

    let ask = |arguments: &[&str]| story.people["ana"].ok(&[&["-C", "web"], arguments].concat());
    let keys = ask(&["key", "list"])["keys"].as_array().unwrap().clone();
    let (agents, people): (Vec<Value>, _) =
        keys.into_iter().partition(|it| it["roles"][0] == "agent");
    assert_eq!(people.len(), 10);
    assert!(column(&agents.into(), "for").iter().all(|it| story.people.contains_key(it)));
    assert_eq!(ask(&["repo", "show"])["repos"].as_array().unwrap().len(), REPOS.len());
    ask(&["verify"]);
}
