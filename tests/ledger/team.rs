//! A ledger with a key for every role, driven through the library.

use credence::{BeliefState, Citation, Ledger, NewClaim, Quality, Query, Role, Signer, Status};
use ledger_format::Envelope;
use tempfile::TempDir;

use crate::forger::{Forger, records};

pub struct Team {
    pub ledger: Ledger,
    pub keys: Keys,
    pub folder: TempDir,
}

pub struct Keys(Vec<(Role, Signer)>);

impl std::ops::Index<Role> for Keys {
    type Output = Signer;

    fn index(&self, role: Role) -> &Signer {
        &self.0.iter().find(|(held, _)| *held == role).unwrap().1
    }
}

impl Team {
    /// Each principal is named after its role. The owner is a reviewer too.
    pub fn new() -> Self {
        Self::in_format(2)
    }

    pub fn in_format(format: u32) -> Self {
        let folder = TempDir::new().unwrap();
        let keys = Keys(
            Role::ALL
                .iter()
                .map(|role| {
                    (*role, Signer::create(folder.path().join(role.as_str()), None).unwrap())
                })
                .collect(),
        );
        let mut ledger =
            Ledger::init_in_format(folder.path(), "owner", &keys[Role::Owner], format).unwrap();
        for (role, key) in &keys.0[1..] {
            ledger.enrol(&keys[Role::Owner], key.public_key(), role.as_str(), &[*role]).unwrap();
        }
        Self { ledger, keys, folder }
    }

    pub fn set_policy(&mut self, toml: &str) {
        assert!(self.ledger.set_policy(&self.keys[Role::Owner], toml).unwrap().effective);
    }

    /// Lets the probe raise these beliefs, in place of any other policy.
    pub fn bind_probes(&mut self, beliefs: &[&str]) {
        let probe = |belief| format!("[[probes]]\nbelief='{belief}'\ncommand=['true']\n");
        self.set_policy(&beliefs.iter().map(probe).collect::<String>());
    }

    /// A new statement by `role`, citing `source`.
    pub fn note(&mut self, role: Role, source: &str) -> String {
        let claim = NewClaim::new(format!("note {}", self.ledger.size()))
            .citing(Citation::new(Quality::ModelInference, source));
        self.remember(role, &claim)
    }

    pub fn remember(&mut self, role: Role, claim: &NewClaim) -> String {
        self.ledger.remember(&self.keys[role], claim).unwrap().state.belief_id.to_string()
    }

    pub fn cite(&mut self, role: Role, belief: &str, citation: Citation) {
        self.ledger.add_evidence(&self.keys[role], belief, &[citation]).unwrap();
    }

    /// Gives the rule that refused, if one did.
    pub fn promote(&mut self, role: Role, belief: &str) -> Option<String> {
        rule(self.ledger.promote(&self.keys[role], &[belief], "checked"))
    }

    pub fn shift(&mut self, role: Role, belief: &str, to: Status) -> Option<String> {
        rule(self.ledger.transition(&self.keys[role], belief, to, "because"))
    }

    pub fn quarantine(&mut self, role: Role, target: &str) -> Option<String> {
        rule(self.ledger.quarantine(&self.keys[role], &[target], "doubtful"))
    }

    pub fn clear(&mut self, role: Role, target: &str) -> Option<String> {
        rule(self.ledger.clear(&self.keys[role], &[target], "harmless"))
    }

    /// Moves a new belief to `state`, with no reviewer confirming it.
    pub fn drive(&mut self, belief: &str, state: Status) {
        use Role::*;
        let steps: &[(Role, &str)] = match &*state.to_string() {
            "supported" => &[(Probe, "supported")],
            "contradicted" => &[(Probe, "contradicted")],
            "superseded" => &[(Reviewer, "superseded")],
            "hidden" => &[(Policy, "hidden")],
            "normal" => &[(Probe, "normal")],
            "privileged_only" => &[(Probe, "normal"), (Policy, "privileged_only")],
            "blocked" => &[(Policy, "blocked")],
            "suspicious" => &[(Sentinel, "suspicious")],
            "quarantined" => &[(Sentinel, "quarantined")],
            "malicious" => &[(Sentinel, "quarantined"), (Sentinel, "malicious")],
            "stale" => &[(System, "stale")],
            "expired" => &[(System, "stale"), (System, "expired")],
            _ => &[],
        };
        for (role, word) in steps {
            assert_eq!(self.shift(*role, belief, Status::parse(state.axis(), word).unwrap()), None);
        }
    }

    pub fn state(&self, belief: &str) -> BeliefState {
        self.ledger.show(belief).unwrap().state
    }

    /// `served`, or the reason that the default policy gives an agent.
    pub fn gate(&self, belief: &str) -> &'static str {
        let answer = self.ledger.recall(Some(&self.keys[Role::Agent]), &Query::default()).unwrap();
        let rejected = answer.rejected.iter().find(|it| it.belief_id.to_string() == belief);
        assert_ne!(
            rejected.is_some(),
            answer.accepted.iter().any(|it| it.state.belief_id.to_string() == belief)
        );
        rejected.map_or("served", |it| it.reason)
    }

    /// The same history in another ledger, each event signed `age_ms(position)` earlier.
    pub fn backdated(&self, age_ms: impl Fn(usize) -> i64) -> Ledger {
        let (export, project) =
            (self.folder.path().join("backdated.jsonl"), self.folder.path().join("backdated"));
        let mut forger =
            Forger::new(Role::ALL.iter().map(|role| self.folder.path().join(role.as_str())));
        for (position, record) in
            records(&self.ledger.status().unwrap().paths.journal).into_iter().enumerate()
        {
            let time = credence::Timestamp(record.envelope().time.0 - age_ms(position));
            forger.sign(Envelope { time, ..record.envelope().clone() }, record.content().to_vec());
        }
        std::fs::create_dir_all(project.join(".git"))
            .and_then(|()| std::fs::write(&export, forger.lines()))
            .unwrap();
        Ledger::restore(project, export, &credence::Pins::default()).unwrap()
    }
}

pub fn rule<T>(result: credence::Result<T>) -> Option<String> {
    let error = result.err()?;
    assert_eq!(error.kind(), credence::ErrorKind::Refused, "{error}");
    Some(error.code().to_owned())
}

pub fn refused(rule: &str) -> Option<String> {
    Some(rule.to_owned())
}

pub fn axes(state: BeliefState) -> [Status; 4] {
    [
        Status::Truth(state.truth),
        Status::Retrieval(state.retrieval),
        Status::Security(state.security),
        Status::Freshness(state.freshness),
    ]
}
