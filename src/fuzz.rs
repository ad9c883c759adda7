//! What the targets in `fuzz/` call. Each says whether the input was accepted, and panics on a fault.
#![allow(clippy::unwrap_used, reason = "a panic is how a fault is reported")]

use std::{fs, path::Path};

use ledger_format::{
    Envelope, Reader, Record, SignedCheckpoint, merkle::Frontier, signature::Signature,
};

use crate::{
    Hash, PublicKey,
    context::{Reach, Reviews, Survey, tiers::Library},
    import::{Format, Import},
    ledger::Replay,
    rules,
};

pub use crate::keys::fuzz::{keys, signatures};

const SEPARATOR: &[u8] = b"\n--\n";

/// One of each kind of context file that has a parser of its own.
const CONTEXT_FILES: &[&str] = &[
    "CLAUDE.md",
    ".claude/skills/release/SKILL.md",
    ".cursor/rules/style.mdc",
    ".claude/settings.json",
    ".codex/config.toml",
    ".aider.conf.yml",
    "opencode.json",
    ".gemini/commands/release.toml",
];
#[cfg(feature = "tasks")]
const SOURCES: &[(&str, &str)] = &[
    ("app.log", "2026-01-05 ERROR timed out\n  at connect (db.js:7)\n  at main (app.js:2)\né\n"),
    ("main.py", "class Pool:\n    def connect(self):\n        return None\n"),
    ("run.json", r#"{"jobs": [{"name": "build", "ok": false}, {"name": "lint"}]}"#),
];

/// Envelopes and their signatures in turn, each followed by a separator. Signatures go unchecked and
/// roots are mended, since no fuzzer would otherwise reach the rules.
pub fn events(input: &[u8]) -> bool {
    let (mut rest, mut tree, mut ledger) = (input, Frontier::default(), Hash::default());
    let mut take = || {
        let (part, after) = rest.split_at(memchr::memmem::find(rest, SEPARATOR)?);
        rest = &after[SEPARATOR.len()..];
        Some(part)
    };
    let records = std::iter::from_fn(|| {
        let (signed, signature) = (take()?, Signature::from_bytes(take()?)?);
        let mut envelope = Envelope::from_bytes(signed).ok()?;
        assert_eq!(envelope.to_bytes().unwrap(), signed, "an envelope has two spellings");
        envelope.ledger = ledger;
        if envelope.prior.size == tree.size() {
            envelope.prior = tree.head();
        }
        let content = vec![None; envelope.content.len()];
        let record = Record::new(envelope.to_bytes().unwrap(), signature, content).unwrap();
        if let Some(body) = record.body() {
            let extended = ledger_format::Extended::new(body.clone(), record.extras().clone());
            assert_eq!(extended.to_bytes(), envelope.body, "a body has two spellings");
        }
        if tree.size() == 0 {
            ledger = record.leaf();
        }
        tree.push(record.leaf());
        Some(record)
    });
    Replay::of_past(records).is_ok_and(|replay| replay.chain.is_whole()) && rest.is_empty()
}

/// A file in the line format.
pub fn lines(input: &[u8]) -> bool {
    for line in input.split(|byte| *byte == b'\n') {
        if let Ok(record) = Record::from_line(line) {
            assert_eq!(Record::from_line(&record.to_line()).unwrap(), record);
            assert_eq!(Record::from_cached(&record.to_cached()).unwrap(), record);
        }
    }
    Reader::new(input).all(|record| record.is_ok())
}

/// A signed note.
pub fn checkpoints(input: &[u8]) -> bool {
    let Ok(note) = String::from_utf8_lossy(input).parse::<SignedCheckpoint>() else { return false };
    let stranger = PublicKey::Ed25519([9; 32]);
    assert_eq!(note.signer([stranger]), None, "a key that never signed is taken to have");
    let again: SignedCheckpoint = note.checkpoint().note(&stranger, &[0; 64]).parse().unwrap();
    assert_eq!(again.checkpoint(), note.checkpoint());
    true
}

/// Another tool's export, read as each format.
pub fn imports(input: &[u8]) -> bool {
    use Format::*;
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("export");
    fs::write(path, input).unwrap();
    [Mem0, Letta, Zep, McpMemory, ClaudeMemory, Lodestar, Jsonl]
        .map(|format| Import::new(path, format).preview().is_ok())
        .contains(&true)
}

/// A context file, whose kind the first byte picks. It is scanned, approved, and then served.
pub fn context_files(input: &[u8]) -> bool {
    let Some((pick, content)) = input.split_first() else { return false };
    let folder = tempfile::tempdir().unwrap();
    let root = crate::platform::real_path(folder.path()).unwrap();
    write(&root, CONTEXT_FILES[usize::from(*pick) % CONTEXT_FILES.len()], content);
    let mut reviews = Reviews { has_ledger: true, ..Reviews::default() };
    let survey = Survey::take(&root, &reviews, &Reach::default()).unwrap();
    for (file, verdict) in survey.files() {
        assert!(!verdict.passes(), "`{}` passes with no approval", file.path);
        let approval =
            |digest| rules::ApprovedVersion { digest, position: 1, ..Default::default() };
        let approvals = Vec::from_iter(file.digest().map(approval));
        let history =
            rules::FileHistory { path: file.path.clone(), approvals, ..Default::default() };
        reviews.files.insert(file.path.clone(), history);
    }
    let library = Library::open_screened(&root, &reviews).unwrap();
    for found in library.find("release the test style", 3).unwrap().results {
        library.load(&found.id, None).unwrap();
    }
    library.check();
    library.build(&[]).is_ok()
}

/// A task's result, whose citations are then checked; or its spec.
#[cfg(feature = "tasks")]
pub fn task_results(input: &[u8]) -> bool {
    use crate::tasks::{self, SubResult, TaskSpec, VerifyOptions};
    let text = String::from_utf8_lossy(input);
    let Ok(result) = SubResult::parse(&text) else { return TaskSpec::parse(&text).is_ok() };
    let folder = tempfile::tempdir().unwrap();
    SOURCES.iter().for_each(|(path, text)| write(folder.path(), path, text.as_bytes()));
    let project = tasks::Workspace::confined(folder.path()).unwrap();
    tasks::verify(&project, &result, &VerifyOptions { all: true, ..Default::default() }).is_ok()
}

fn write(root: &Path, path: &str, content: &[u8]) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content)).unwrap();
}

#[cfg(test)]
mod tests {
    use super::*;

    type Target = fn(&[u8]) -> bool;

    const EXPORT: &[u8] = include_bytes!("../fixtures/format-2/export.jsonl");

    /// A target that turned every input away at the door would find nothing.
    #[test]
    fn each_target_accepts_a_sound_input_and_refuses_a_broken_one() {
        let framed = Reader::new(EXPORT).map(Result::unwrap).flat_map(|record| {
            [record.signed_bytes(), SEPARATOR, &record.signature().to_bytes(), SEPARATOR].concat()
        });
        let sound: [(Target, &[u8]); 5] = [
            (events, &framed.collect::<Vec<_>>()),
            (lines, EXPORT),
            (checkpoints, include_bytes!("../fixtures/format-1/checkpoint")),
            (imports, include_bytes!("../fixtures/import/mem0.json")),
            (task_results, include_bytes!("../fixtures/tasks/every-locator.json")),
        ];
        for (number, (target, input)) in sound.into_iter().enumerate() {
            assert!(target(input), "{number}");
            assert!(!target(&[b"\xff\0", input].concat()), "{number}");
        }
        assert!(context_files(b"\x01---\nname: release\n---\n# Release\nTag it.\n"));
        assert!(!context_files(b"\0<!-- credence:begin -->\n"));
    }
}
