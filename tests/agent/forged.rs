//! An agent that signs its own events, and so can write in any field and withhold any piece.

use std::{fs, io::Write, process::Stdio};

use ledger_format::{
    Adopt, Body, Claim, Content, ContentRef, Envelope, EventId, Evidence, Locator, Origin,
    Predicate, Quality, Relation, Retrieval, Role, Sensitivity, Slot, Source, Truth,
};
use serde_json::json;

use crate::{
    common::{Run, Sandbox},
    forger::Forger,
};

/// Events that follow the project's log, and are not in it yet.
pub struct Forgery<'a> {
    sandbox: &'a Sandbox,
    forger: Forger,
    first: usize,
    key: String,
}

const fn slot(slot: u32) -> Slot {
    Slot { slot }
}

impl<'a> Forgery<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        let paths = sandbox.ok(&["status"])["paths"].clone();
        let [journal, key] = ["journal", "agent_key"].map(|it| crate::text(&paths[it]));
        let forger = Forger::after(journal.as_ref(), &key);
        Self { sandbox, first: forger.log.len(), forger, key }
    }

    pub fn add(&mut self, body: impl Into<Body>, texts: &[String]) -> EventId {
        let content: Vec<_> =
            texts.iter().map(|text| Content { salt: [9; 16], text: text.clone() }).collect();
        let signed =
            |it: &Content| ContentRef { sensitivity: Sensitivity::Internal, digest: it.digest() };
        let envelope = Envelope {
            id: EventId(uuid::Uuid::now_v7().into_bytes()),
            signer: credence::read_public_key(&self.key).unwrap(),
            role: Role::Agent,
            following: 0,
            content: content.iter().map(signed).collect(),
            body: body.into().to_bytes(),
            ..self.forger.log.last().unwrap().envelope().clone()
        };
        let id = envelope.id;
        self.forger.sign(envelope, content.into_iter().map(Some).collect());
        id
    }

    /// A belief with `text()` in each of its [`PIECES`] pieces and in every name. It declares no signal.
    pub fn belief(&mut self, mut text: impl FnMut() -> String) -> String {
        let claim = Claim {
            statement: slot(0),
            predicate: Some(Predicate { subject: slot(1), relation: slot(2), object: slot(3) }),
            scope: format!("repo:{}", text()).parse().unwrap(),
            confidence: 9_000,
            origin: Origin::Inferred,
            expires: None,
            session: Some(text()),
        };
        let claim = self.add(claim, &[(); 5].map(|()| text()));
        let evidence = vec![self.evidence(claim, text)];
        let (truth, retrieval) = (Truth::Unverified, Retrieval::Restricted);
        self.add(Adopt { claim, truth, retrieval, evidence, signals: Vec::new() }, &[]).to_string()
    }

    pub fn evidence(&mut self, claim: EventId, mut text: impl FnMut() -> String) -> EventId {
        let locator =
            Locator::SymbolRange { symbol: slot(2), kind: Some(slot(3)), signature_hint: None };
        let evidence = Evidence {
            claim,
            quality: Quality::ToolResult,
            relation: Relation::Supports,
            group: Some(text()),
            source: Source::Label(slot(0)),
            source_digest: None,
            locator: Some(locator),
            span_digest: None,
            quote: Some(slot(1)),
        };
        self.add(evidence, &[(); 5].map(|()| text()))
    }

    /// Merges the events in, less the piece with this number. Gives a file that has every piece.
    pub fn merge(mut self, withheld: Option<usize>) -> String {
        let [whole, part] =
            ["whole", "part"].map(|it| self.sandbox.outside(&format!("{it}-{}", self.first)));
        fs::write(&whole, self.forger.lines()).unwrap();
        let pieces =
            self.forger.log[self.first..].iter().flat_map(|it| it.envelope().content.clone());
        let withheld = withheld.and_then(|number| { pieces }.nth(number));
        for record in &mut self.forger.log[self.first..] {
            record.detach(|piece| Some(*piece) == withheld);
        }
        fs::write(&part, self.forger.lines()).unwrap();
        self.sandbox.ok(&["merge", &part]);
        whole
    }
}

/// Of a claim and its evidence, each with one that no field points to.
pub const PIECES: usize = 10;

impl Sandbox {
    /// All that Claude Code's hook answers to this input.
    pub fn hook(&self, event: &str, mut input: serde_json::Value) -> String {
        for (field, value) in [
            ("hook_event_name", json!(event)),
            ("session_id", json!("one")),
            ("cwd", json!(self.root())),
        ] {
            input[field] = value;
        }
        let mut command = self.command(&["hook", "claude"]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut hook = piped.spawn().unwrap();
        hook.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
        let run = Run::from(hook.wait_with_output().unwrap());
        run.stdout + &run.stderr
    }

    /// What `show` prints of a belief above its history: the text that a reviewer is asked to read.
    pub fn shown(&self, id: &str) -> String {
        let printed = self.run(&["show", id]).stdout;
        printed.split_once("\nPOS ").unwrap().0.to_owned()
    }
}
