//! Agents plant unique words in every field, at every moment, whole or withheld. No word that a
//! reviewer was not shown may reach an agent.

use std::collections::BTreeSet;

use credence::{
    Signer,
    service::{Choice, Matter, Service, Subject},
};
use ledger_format::{FileRef, Hash, Kind, Labels, Receipt, Refusal, Sighting, Target};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::{
    common::{Sandbox, text},
    forged::{Forgery, PIECES},
    mcp_client::Client,
    server::{Server, new_token},
};

const MARK: &str = "zq";
const WORD_BYTES: usize = 7;

type Words = BTreeSet<String>;

struct Scene {
    server: Server,
    token: String,
    sandbox: Sandbox,
    random: StdRng,
    planted: usize,
    beliefs: Vec<Planted>,
    /// Exports that hold pieces which were withheld.
    supplies: Vec<String>,
    /// Plans that a reviewer has read and not yet signed, with their beliefs and what was shown.
    read: Vec<(String, String, Words)>,
    /// What a reviewer was shown of the beliefs that they then promoted.
    vouched: Words,
    served: Words,
}

#[derive(Clone)]
struct Planted {
    id: String,
    /// The words that its id fixes.
    fixed: Words,
}

fn word(planted: &mut usize) -> String {
    *planted += 1;
    format!("{MARK}{planted:05}")
}

fn words_in(text: &str) -> Words {
    let words = text.match_indices(MARK).filter_map(|(at, _)| text.get(at..at + WORD_BYTES));
    words
        .filter(|it| it[MARK.len()..].bytes().all(|it| it.is_ascii_digit()))
        .map(str::to_owned)
        .collect()
}

#[test]
fn no_word_reaches_an_agent_that_a_reviewer_was_not_shown() {
    let seeds = std::env::var("CREDENCE_PLANTED_SEEDS").map_or(2, |it| it.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut scene = Scene::new(seed);
        for _ in 0..3 {
            scene.write_belief();
            for _ in 0..14 {
                if scene.random.random_bool(0.55) {
                    scene.agent_acts()
                } else {
                    scene.reviewer_acts()
                }
            }
            scene.read_as_an_agent();
        }
        let logged = words_in(&scene.sandbox.ok(&["log"]).to_string());
        assert!(!scene.served.is_empty() && logged.difference(&scene.vouched).count() > 20);
    }
}

impl Scene {
    fn new(seed: u64) -> Self {
        let sandbox = Sandbox::with_ledger();
        Self {
            server: Server::start(&sandbox, &[]),
            token: new_token(&sandbox, &["bot", "--key", &sandbox.agent_key()]),
            sandbox,
            random: StdRng::seed_from_u64(seed),
            planted: 0,
            beliefs: Vec::new(),
            supplies: Vec::new(),
            read: Vec::new(),
            vouched: Words::new(),
            served: Words::new(),
        }
    }

    /// Runs a command in which each `?` stands for a new word.
    fn run(&mut self, command: &str) -> Option<serde_json::Value> {
        let fill = |argument: &str| {
            let parts = argument.split('?').map(str::to_owned);
            parts.reduce(|left, right| left + &word(&mut self.planted) + &right).unwrap()
        };
        let arguments: Vec<_> = command.split(' ').chain(["--json"]).map(fill).collect();
        let run = self.sandbox.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(run.code <= 1, "{arguments:?}: {run:?}");
        (run.code == 0).then(|| serde_json::from_str(&run.stdout).unwrap())
    }

    fn source(&mut self) -> String {
        match self.random.random_range(0..3) {
            0 => "tool_result:?".to_owned(),
            1 => "external_document:https://example.invalid/?".to_owned(),
            _ => {
                let path = format!("notes/{}.txt", word(&mut self.planted));
                self.sandbox.write(&path, "A line.\n");
                format!("direct_observation:{path}#L1")
            }
        }
    }

    fn write_belief(&mut self) {
        let before = self.planted;
        let fields = "? --subject ? --relation ? --object ? --scope repo:? --session ? --evidence";
        let (source, other) = (self.source(), self.source());
        let id = match self.random.random_range(0..4) {
            3 => {
                let [note, key, name, value] = [(); 4].map(|()| word(&mut self.planted));
                let memory = json!({"text": note, "id": key, "metadata": {name: value}});
                text(&self.server.ok(&self.token, "/v1/add", memory)["belief_id"])
            }
            0 => text(
                &self.run(&format!("remember {fields} {source} {other}")).unwrap()["belief_id"],
            ),
            1 => {
                let claim =
                    text(&self.run(&format!("claim {fields} {source}")).unwrap()["claim_id"]);
                self.run(&format!("evidence add {claim} {other} --quote ? --group ?")).unwrap();
                text(&self.run(&format!("adopt {claim}")).unwrap()["belief_id"])
            }
            _ => {
                let mut forgery = Forgery::new(&self.sandbox);
                let id = forgery.belief(|| word(&mut self.planted));
                let withheld =
                    self.random.random_bool(0.6).then(|| self.random.random_range(0..PIECES));
                self.supplies.push(forgery.merge(withheld));
                id
            }
        };
        let fixed = (before..self.planted).map(|mut number| word(&mut number)).collect();
        self.beliefs.push(Planted { id, fixed });
    }

    fn agent_acts(&mut self) {
        let Planted { id, .. } = self.beliefs.choose(&mut self.random).unwrap().clone();
        match self.random.random_range(0..9) {
            0 => self.write_belief(),
            1 | 2 => {
                let source = self.source();
                self.run(&format!("evidence add {id} {source} --quote ? --group ?")).unwrap();
            }
            3 => _ = self.run(&format!("report {id} --reason ?")),
            4 => _ = self.run("recall --session ?"),
            5 => {
                let claim = text(&self.sandbox.ok(&["show", &id])["claim_id"]).parse().unwrap();
                let mut forgery = Forgery::new(&self.sandbox);
                forgery.evidence(claim, || word(&mut self.planted));
                self.supplies.push(forgery.merge(Some(self.random.random_range(0..PIECES))));
            }
            6 => self.forge_records(),
            7 => _ = self.supplies.pop().map(|file| self.sandbox.ok(&["merge", &file])),
            _ => _ = self.run(&format!("retract {id} --reason ?")),
        }
    }

    /// The kinds that any key may sign, and that grant nothing.
    fn forge_records(&mut self) {
        let (mut forgery, mut text) = (Forgery::new(&self.sandbox), || word(&mut self.planted));
        let mut file = || FileRef { path: text(), digest: Hash::default() };
        let (served, refused, seen) = (file(), file(), file());
        let beliefs = self.beliefs.iter().map(|it| it.id.parse().unwrap()).collect();
        forgery.add(Receipt { session: Some(text()), beliefs, files: vec![served] }, &[text()]);
        let target = Some(Target::File(refused));
        forgery.add(Refusal { rule: text(), attempted: Kind::Approve, target }, &[]);
        let label = Some(ledger_format::Label::External);
        let seen =
            Sighting { path: seen.path, digest: Some(seen.digest), label, signals: vec![text()] };
        forgery.add(Labels { entries: vec![seen] }, &[]);
        forgery.merge(None);
    }

    fn reviewer_acts(&mut self) {
        let Planted { id, fixed } = self.beliefs.choose(&mut self.random).unwrap().clone();
        match self.random.random_range(0..10) {
            0..=2 => {
                let shown = words_in(&self.sandbox.shown(&id));
                if self.run(&format!("promote {id} --reason checked")).is_some() {
                    self.vouched.extend(shown.intersection(&fixed).cloned());
                }
            }
            3 | 4 => {
                let plan = text(&self.sandbox.ok(&["show", &id])["plan"]);
                self.read.push((id.clone(), plan, words_in(&self.sandbox.shown(&id))));
            }
            5 | 6 => {
                let Some((id, plan, shown)) = self.read.pop() else { return };
                if self.run(&format!("promote {id} --plan {plan} --reason checked")).is_some() {
                    self.vouched.extend(shown);
                }
            }
            7 => self.approve_in_the_inbox(&id),
            8 => {
                let shown = words_in(&self.sandbox.shown(&id));
                self.run(&format!("transition {id} retrieval restricted --reason checked"));
                if self.run(&format!("transition {id} retrieval normal --reason checked")).is_some()
                {
                    self.vouched.extend(shown.intersection(&fixed).cloned());
                }
            }
            _ => {
                let verb = ["quarantine", "erase"].choose(&mut self.random).unwrap();
                self.run(&format!("{verb} {id} --reason checked")).unwrap();
                self.vouched.retain(|word| !fixed.contains(word));
                self.beliefs.iter_mut().filter(|it| it.id == id).for_each(|it| it.fixed.clear());
            }
        }
    }

    fn approve_in_the_inbox(&mut self, id: &str) {
        let keys = std::fs::read_dir(self.sandbox.home().join(".config/credence/keys")).unwrap();
        let key = keys.map(|it| it.unwrap().path()).find(|it| it.extension().is_none()).unwrap();
        let reviewer =
            Service::open(self.sandbox.root()).unwrap().reviewer(Signer::open(key).unwrap());
        let item = reviewer.item(&Subject::belief(id.parse().unwrap())).unwrap();
        if let Some(item) = item.filter(|it| it.offers(Choice::Approve)) {
            let Matter::Belief(belief) = &item.matter else { panic!("{item:?}") };
            reviewer.decide(&[item.decision(Choice::Approve)]).unwrap();
            self.vouched.extend(words_in(&json!(belief.description).to_string()));
        }
    }

    /// Every route of the API's document, and of the app. Writes get arguments that change nothing.
    fn answers_over_http(&self) -> Vec<(String, String)> {
        let document = self.server.get("/openapi.json");
        let paths = serde_json::from_str::<serde_json::Value>(&document).unwrap()["paths"].take();
        let mut answers = Vec::from(
            ["/", "/timeline", "/healthz"].map(|it| (it.to_owned(), self.server.get(it))),
        );
        let mut ask = |path: &str, body| {
            answers
                .push((path.to_owned(), self.server.post(&self.token, path, body).1.to_string()));
        };
        for Planted { id, .. } in &self.beliefs {
            let scope = self.sandbox.ok(&["show", id])["scope"].take();
            for (path, operation) in paths.as_object().unwrap() {
                let body = match path.trim_start_matches("/v1/") {
                    "/healthz" => continue,
                    "why" | "get" | "history" => json!({"id": id}),
                    "recall" | "list" => json!({"scope": scope}),
                    "search" => json!({"query": "any words at all", "scope": scope}),
                    "context_find" => json!({"query": MARK}),
                    "context_load" => json!({"id": id}),
                    "remember" => json!({"statement": "", "replaces": id}),
                    "add" | "update" => json!({"id": id, "text": ""}),
                    "report" | "retract" => json!({"id": id, "reason": ""}),
                    "delete" => json!({"id": id, "scope": "user:nobody"}),
                    "task_run" | "task_verify" | "task_ingest" => json!({}),
                    other => panic!("this test does not cover {other} yet"),
                };
                let call = json!({"name": operation["post"]["operationId"], "arguments": body});
                ask(
                    "/mcp",
                    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
                );
                ask(path, body);
            }
            ask("/review/belief", json!({"belief_id": id}));
        }
        for path in ["/review/inbox", "/review/timeline", "/welcome/about"] {
            ask(path, json!({"is_thorough": true}));
        }
        answers
    }

    fn read_as_an_agent(&mut self) {
        let sandbox = &self.sandbox;
        let stranger = sandbox.ssh_key(&format!("stranger-{}", self.planted), &[]);
        let keys = [sandbox.agent_key(), stranger];
        let (events, export) = (sandbox.events(), sandbox.outside("export.jsonl"));
        let middle = events / 2;
        let mut commands: Vec<_> = [
            "recall",
            "log",
            "status",
            "review --list",
            "verify",
            "scan",
            "labels",
            "labels --history",
            "labels --at now",
            "sweep --dry-run",
            "replay",
            "diff 0",
            "trace agent",
            "timeline page.html",
        ]
        .map(str::to_owned)
        .into();
        commands.extend([
            format!("recall --at {middle}"),
            format!("replay --at {middle}"),
            format!("export {export}"),
        ]);
        let positions = (0..4).map(|_| self.random.random_range(0..events));
        commands.extend(positions.map(|at| format!("prove inclusion {at} --up-to secret")));
        let mut client = Client::connect(sandbox, &[]);
        let mut answers = vec![
            ("the start-up hook".to_owned(), sandbox.hook("SessionStart", json!({}))),
            (
                "the prompt hook".to_owned(),
                sandbox.hook("UserPromptSubmit", json!({"prompt": MARK})),
            ),
            ("the tool recall".to_owned(), client.call("recall", json!({})).to_string()),
        ];
        for Planted { id, .. } in &self.beliefs {
            commands.extend(["show", "why", "trace"].map(|verb| format!("{verb} {id}")));
            answers.push((
                format!("the tool why {id}"),
                client.call("why", json!({"id": id})).to_string(),
            ));
        }
        answers.extend(self.answers_over_http());
        for command in commands {
            let key = keys.choose(&mut self.random).unwrap();
            let arguments = command.split(' ').chain(["--json", "--key", key]);
            let run = sandbox.run(&arguments.collect::<Vec<_>>());
            answers.push((command, run.stdout + &run.stderr));
        }
        assert!(
            !std::path::Path::new(&export).exists() && !sandbox.root().join("page.html").exists()
        );
        let mut leaks = Vec::new();
        for (route, answer) in answers {
            let words = words_in(&answer);
            leaks.extend(words.difference(&self.vouched).next().map(|word| {
                let line = answer.lines().find(|line| line.contains(word)).unwrap_or_default();
                format!("{route} gave {word}: {:.300}", line.trim())
            }));
            self.served.extend(words);
        }
        assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    }
}
