//! Runs both auditors on one file.

use std::{fs, path::Path};

use ledger_format::{Hash, Sensitivity};
use serde_json::{Value, json};

use crate::node::Node;

#[derive(Debug, Default)]
pub struct Pins {
    pub ledger_id: Option<Hash>,
    pub checkpoint: Option<String>,
    pub up_to: Option<Sensitivity>,
}

/// The JSON that both give, less its free text; otherwise how they differ.
pub fn audit(bytes: &[u8], pins: &Pins) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let (ledger, note) = (folder.path().join("ledger.jsonl"), folder.path().join("checkpoint"));
    fs::write(&ledger, bytes).unwrap();
    let note = pins.checkpoint.as_ref().map(|text| {
        fs::write(&note, text).unwrap();
        note.as_path()
    });
    let ours = without_free_text(ours(&ledger, note, pins));
    let theirs = without_free_text(theirs(&ledger, note, pins));
    if ours == theirs {
        Ok(ours)
    } else {
        Err(format!("ledger-audit: {ours}\ncredence:     {theirs}"))
    }
}

/// The same, for a whole log with no pins.
pub fn audit_node(node: &Node) -> Value {
    audit(&node.lines().concat(), &Pins::default())
        .unwrap_or_else(|difference| panic!("{difference}"))
}

pub fn without_free_text(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
        let of_format_2 = ["format", "rules", "touched", "untouched", "checkpoint_signer"];
        fields.retain(|name, _| !of_format_2.contains(&name.as_str()));
        fields.retain(|name, _| !["message", "hint", "caveats"].contains(&name.as_str()));
    }
    match value {
        Value::Object(fields) => {
            fields.into_iter().map(|(name, it)| (name, without_free_text(it))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_free_text).collect(),
        plain => plain,
    }
}

fn ours(ledger: &Path, note: Option<&Path>, pins: &Pins) -> Value {
    let report = note.map(ledger_audit::Pins::read_checkpoint).transpose().and_then(|checkpoint| {
        let pins = ledger_audit::Pins { ledger_id: pins.ledger_id, checkpoint, up_to: pins.up_to };
        ledger_audit::audit_file(ledger, &pins)
    });
    report.map_or_else(|error| json!({ "error": error }), |report| json!(report))
}

fn theirs(ledger: &Path, note: Option<&Path>, pins: &Pins) -> Value {
    let mut theirs = credence::Pins::default();
    (theirs.ledger_id, theirs.up_to) = (pins.ledger_id, pins.up_to);
    let report = note
        .map_or(Ok(()), |note| theirs.read_checkpoint(note))
        .and_then(|()| credence::Ledger::verify_file(ledger, &theirs));
    report.map_or_else(|error| json!({ "error": { "code": error.code() } }), |report| json!(report))
}
