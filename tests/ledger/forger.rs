//! Signs whatever it is given with real key files, with no rules in the way.

use std::path::{Path, PathBuf};

use ed25519_dalek::SigningKey;
use ledger_format::{
    Body, Content, Envelope, EventId, PublicKey, Record, Role, Verified, merkle::Frontier,
};

pub struct Forger {
    keys: Vec<SigningKey>,
    pub log: Vec<Record>,
}

pub fn records(path: &Path) -> Vec<Record> {
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| Record::from_line(line.as_bytes()).unwrap())
        .collect()
}

impl Forger {
    pub fn new(key_files: impl IntoIterator<Item = PathBuf>) -> Self {
        let read = |path| {
            let key = ssh_key::PrivateKey::read_openssh_file(path).unwrap();
            SigningKey::from_bytes(key.key_data().ed25519().unwrap().private.as_ref())
        };
        Self { keys: key_files.into_iter().map(read).collect(), log: Vec::new() }
    }

    /// Goes on from the export `log`, with one key.
    pub fn after(log: &Path, key_file: impl Into<PathBuf>) -> Self {
        Self { log: records(log), ..Self::new([key_file.into()]) }
    }

    /// The same, with a fixture's public key: one byte, repeated.
    pub fn after_fixture(log: &Path, seed: u8) -> Self {
        Self { log: records(log), keys: vec![SigningKey::from_bytes(&[seed; 32])] }
    }

    /// Signs `envelope` as the next event of this log.
    pub fn sign(&mut self, envelope: Envelope, content: Vec<Option<Content>>) {
        let mut frontier = Frontier::default();
        frontier.extend(self.log.iter().map(Record::leaf));
        let key = self
            .keys
            .iter()
            .find(|key| key.verifying_key().as_bytes() == envelope.signer.as_bytes())
            .unwrap();
        let envelope = Envelope {
            ledger: self.log.first().map(Record::leaf).unwrap_or_default(),
            prior: frontier.head(),
            ..envelope
        };
        self.log.push(Verified::sign(&envelope, content, key).unwrap().into());
    }

    /// Appends `body`, signed by the first key in `role`, with the text of the log's last event.
    pub fn append(&mut self, role: Role, body: impl Into<Body>) {
        let last = self.log.last().unwrap().clone();
        let (id, signer) = (
            EventId([self.log.len() as u8; 16]),
            PublicKey::Ed25519(self.keys[0].verifying_key().to_bytes()),
        );
        self.sign(
            Envelope { id, signer, role, body: body.into().to_bytes(), ..last.envelope().clone() },
            last.content().to_vec(),
        );
    }

    pub fn lines(&self) -> Vec<u8> {
        self.log.iter().flat_map(Record::to_line).collect()
    }
}
