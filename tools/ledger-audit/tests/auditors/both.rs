//! Runs both auditors on one file.

use std::{collections::BTreeMap, fs, path::Path, time::UNIX_EPOCH};

use ledger_audit::Reading;
use ledger_format::{Hash, Sensitivity, Timestamp};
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
    agreed(ours, theirs)
}

/// For each time, or for now, what both give an agent in `repo`: `served` or a reason, by belief.
/// The audit must pass, since `credence` reads from a store that is restored from `bytes`.
pub fn serve(
    bytes: &[u8],
    repo: Option<&str>,
    times: &[Option<Timestamp>],
) -> Result<Vec<Value>, String> {
    let folder = tempfile::tempdir().unwrap();
    let (export, project) = (folder.path().join("ledger.jsonl"), folder.path().join("project"));
    fs::write(&export, bytes).unwrap();
    fs::create_dir_all(project.join(".git")).unwrap();
    let mut store = credence::Ledger::restore(project, &export, &credence::Pins::default())
        .map_err(|error| format!("cannot restore: {error}"))?;
    repo.into_iter().for_each(|repo| store.name_repository(repo).unwrap());
    let answers = times.iter().map(|&time| {
        agreed(we_serve(&export, repo, time), they_serve(&store, time))
            .map_err(|difference| format!("at {time:?}: {difference}"))
    });
    answers.collect()
}

fn agreed(ours: Value, theirs: Value) -> Result<Value, String> {
    if ours == theirs {
        return Ok(ours);
    }
    let only_in = |one: &Value, other: &Value| -> Value {
        let Some(fields) = one.as_object() else { return one.clone() };
        let differing = fields.iter().filter(|(name, it)| other.get(name.as_str()) != Some(*it));
        differing.map(|(name, it)| (name.clone(), it.clone())).collect()
    };
    Err(format!(
        "ledger-audit: {}, but credence: {}",
        only_in(&ours, &theirs),
        only_in(&theirs, &ours)
    ))
}

/// The same, for a whole log with no pins.
pub fn audit_node(node: &Node) -> Value {
    audit(&node.lines().concat(), &Pins::default())
        .unwrap_or_else(|difference| panic!("{difference}"))
}

pub fn without_free_text(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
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
        let pins = ledger_audit::Pins {
            ledger_id: pins.ledger_id,
            checkpoint,
            up_to: pins.up_to,
            ..Default::default()
        };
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

fn we_serve(export: &Path, repo: Option<&str>, time: Option<Timestamp>) -> Value {
    let time = time.unwrap_or(Timestamp(UNIX_EPOCH.elapsed().unwrap().as_millis() as i64));
    let (pins, reading) =
        (ledger_audit::Pins::default(), Reading { time, repo: repo.map(str::to_owned) });
    let report = ledger_audit::audit_and_read_file(export, &pins, Some(reading)).unwrap();
    let Some(served) = report.served.filter(|it| it.policy.is_some()) else { return Value::Null };
    let accepted = served.accepted.iter().map(|id| (id.to_string(), "served"));
    let rejected = served.rejected.iter().map(|it| (it.belief_id.to_string(), it.reason));
    json!(BTreeMap::from_iter(accepted.chain(rejected)))
}

fn they_serve(store: &credence::Ledger, time: Option<Timestamp>) -> Value {
    let mut query = credence::Query::default();
    query.at = time.map(|time| (store.size(), time));
    let Ok(answer) = store.recall(None, &query) else { return Value::Null };
    let accepted = answer.accepted.iter().map(|it| (it.state.belief_id.to_string(), "served"));
    let rejected = answer.rejected.iter().map(|it| (it.belief_id.to_string(), it.reason));
    json!(BTreeMap::from_iter(accepted.chain(rejected)))
}
