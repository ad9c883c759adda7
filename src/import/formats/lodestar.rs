//! Lodestar's event log, replayed to the beliefs that it still held at the end.

use std::{collections::HashMap, path::Path};

use jsonc_parser::{ast, common::Ranged};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Result,
    import::{
        lines,
        record::{Fields, Parsed, Record, Sink, Skip},
    },
};

const AXES: [&str; 4] = ["truth_status", "retrieval_status", "security_status", "freshness_status"];

/// Importing a belief in one of these states would give it a clean start that nobody granted.
const WITHDRAWN: &[&str] = &[
    "contradicted",
    "superseded",
    "hidden",
    "blocked",
    "suspicious",
    "quarantined",
    "malicious",
    "expired",
];

#[derive(Default)]
struct Log {
    claims: HashMap<String, Claim>,
    /// The latest state of each belief on each axis, with the clock of the event that set it.
    moves: HashMap<(String, String), (u64, String)>,
}

/// What the log says of a claim. Its audit events hold only ids.
#[derive(Default)]
struct Claim {
    line: usize,
    content: Option<Fields>,
    belief_id: Option<String>,
    belief: Option<Fields>,
}

pub(super) fn read(path: &Path, sink: &mut dyn Sink) -> Result<()> {
    let (mut log, mut is_damaged) = (Log::default(), false);
    lines::read(path, sink, |sink, line, json| {
        let taken = json.and_then(|json| log.take(line, json));
        is_damaged |= taken.is_err();
        taken.or_else(|skip| sink.take(path, line, Err(skip)))
    })?;
    if is_damaged {
        sink.warn(
            "an invalid event may have withdrawn a belief that was imported all the same".into(),
        );
    }
    let mut claims: Vec<_> = log.claims.values().collect();
    claims.sort_by_key(|claim| claim.line);
    claims.into_iter().try_for_each(|claim| sink.take(path, claim.line, log.record(claim)))
}

impl Log {
    fn take(&mut self, line: usize, json: &str) -> Parsed<()> {
        let event = lines::fields(json)?;
        let kind = event.required("type")?;
        if payload_hash(json) != Some(event.required("payload_hash")?.to_lowercase()) {
            return Err(Skip::Bad("the payload does not match its `payload_hash`".to_owned()));
        }
        let payload = event.nested("payload");
        match kind.as_str() {
            "firewall.claim.accepted" => _ = self.claim(payload.required("claim_id")?, line),
            "firewall.belief.adopted" => {
                let claim = self.claim(payload.required("claim_id")?, line);
                claim.belief_id.get_or_insert(payload.required("belief_id")?);
            }
            // The first record of an id stands, as it does in Lodestar.
            "claim.extracted" => {
                self.claim(payload.required("id")?, line).content.get_or_insert(payload);
            }
            "belief.adopted" => {
                let claim = self.claim(payload.required("claim_id")?, line);
                claim.belief_id.get_or_insert(payload.required("id")?);
                claim.belief.get_or_insert(payload);
            }
            "firewall.belief.transitioned" | "belief.transitioned" => {
                let clock = event.parsed("logical_clock")?.unwrap_or(0);
                let key = (payload.required("belief_id")?, payload.required("axis")?);
                if self.moves.get(&key).is_none_or(|(latest, _)| *latest <= clock) {
                    self.moves.insert(key, (clock, payload.required("to_value")?));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn claim(&mut self, id: String, line: usize) -> &mut Claim {
        self.claims.entry(id).or_insert(Claim { line, ..Claim::default() })
    }

    fn record(&self, claim: &Claim) -> Parsed {
        let Some(id) = &claim.belief_id else {
            return Err(Skip::LeftOut("Lodestar never adopted the claim".to_owned()));
        };
        let (Some(content), Some(belief)) = (&claim.content, &claim.belief) else {
            return Err(Skip::LeftOut(format!(
                "belief {id} cannot be rebuilt: the log has its id, but no `claim.extracted` and \
                 `belief.adopted` events with its text and axes"
            )));
        };
        for axis in AXES {
            let moved = self.moves.get(&(id.clone(), axis.to_owned()));
            let state =
                moved.map_or_else(|| belief.required(axis), |(_, state)| Ok(state.clone()))?;
            if WITHDRAWN.contains(&state.as_str()) {
                return Err(Skip::LeftOut(format!("belief {id} is {state} in Lodestar")));
            }
        }
        if belief.text("authority")?.is_some_and(|authority| authority == "synthetic") {
            return Err(Skip::LeftOut(format!("belief {id} was made up for a probe")));
        }
        let scope = belief.nested("scope");
        Ok(Record {
            statement: content.required("statement")?,
            id: Some(id.clone()),
            predicate: predicate(&content.nested("structured_predicate")),
            scope: scope
                .parsed("level")?
                .map_or(Ok(None), |level| scope.scope(level, "identifier"))?,
            sensitivity: belief.parsed("sensitivity")?.max(content.parsed("sensitivity")?),
            confidence: belief.confidence()?,
            expires: belief.time("expires_at")?,
            ..Record::default()
        })
    }
}

/// The object may be any JSON value.
fn predicate(fields: &Fields) -> Option<[String; 3]> {
    let object = fields.required("object").ok().or(fields.get("object").map(Value::to_string))?;
    Some([fields.required("subject").ok()?, fields.required("relation").ok()?, object])
}

/// SHA-256 of the payload as compact JSON with sorted keys.
fn payload_hash(event: &str) -> Option<String> {
    let parsed =
        jsonc_parser::parse_to_ast(event, &Default::default(), &Default::default()).ok()?;
    let mut compact = String::new();
    write_sorted(&parsed.value?.as_object()?.get("payload")?.value, event, &mut compact);
    Some(hex::encode(Sha256::digest(compact)))
}

/// Numbers keep their spelling: JavaScript's, which was hashed, is not always Rust's.
fn write_sorted(value: &ast::Value, source: &str, compact: &mut String) {
    let quoted = |text: &str| Value::from(text).to_string();
    let (brackets, mut members): (_, Vec<_>) = match value {
        ast::Value::Object(object) => (
            ['{', '}'],
            object.properties.iter().map(|it| (Some(it.name.as_str()), &it.value)).collect(),
        ),
        ast::Value::Array(array) => {
            (['[', ']'], array.elements.iter().map(|it| (None, it)).collect())
        }
        ast::Value::StringLit(text) => return compact.push_str(&quoted(&text.value)),
        scalar => return compact.push_str(scalar.text(source)),
    };
    members.sort_by_key(|(name, _)| name.map(|name| name.encode_utf16().collect::<Vec<_>>()));
    compact.push(brackets[0]);
    for (index, (name, member)) in members.into_iter().enumerate() {
        compact.push_str(if index > 0 { "," } else { "" });
        compact.extend(name.map(|name| quoted(name) + ":"));
        write_sorted(member, source, compact);
    }
    compact.push(brackets[1]);
}
