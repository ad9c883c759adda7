//! One event, as an investigator reads it.

use std::collections::BTreeSet;

use ledger_format::{EventId, Kind, PublicKey, Record, Role, Slot};
use serde::Serialize;
use serde_json::Value;

use super::{Lens, summary};
use crate::{ledger::View, time};

/// An event of the log.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its place in the log, from 0.
    pub position: u64,
    /// Its id.
    pub event_id: EventId,
    /// When its signer says it signed, in RFC 3339.
    pub time: String,
    /// Whose key signed it.
    pub principal: String,
    /// That key.
    pub key: PublicKey,
    /// The role that the key acted in.
    pub role: Role,
    /// Whether a device reported a person's touch for it.
    pub touched: bool,
    /// None if the body is malformed.
    pub kind: Option<Kind>,
    /// Whether it counts.
    pub effect: Effect,
    /// The rule that denied it effect.
    pub rule: Option<&'static str>,
    /// One line for people.
    pub summary: String,
    /// The body's fields, with its text in place; null where text is erased or withheld.
    /// For an agent it is null altogether, unless the gate admits the event's text.
    pub details: Value,
}

/// Whether an event counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// The rules accepted it.
    Applied,
    /// Its group lost a race in a merge.
    Void,
    /// Its group broke a rule.
    Violation,
}

impl Entry {
    pub(super) fn of(lens: &Lens, position: u64, record: &Record) -> Self {
        let (view, envelope, ceiling) = (lens.view, record.envelope(), lens.ceiling(record));
        let mut details = serde_json::to_value(ceiling.and(record.body())).unwrap_or_default();
        fill_slots(&mut details, &|slot| record.text_up_to(slot, ceiling?));
        Self {
            position,
            event_id: envelope.id,
            time: time::format(envelope.time),
            principal: view.principal_of(&envelope.signer),
            key: envelope.signer,
            role: envelope.role,
            touched: record.had_touch(),
            kind: record.body().map(|body| body.kind()),
            effect: Effect::at(view, position),
            rule: view.outcome(position).map(|outcome| outcome.refusal.rule.id()),
            summary: summary::of(lens, record),
            details,
        }
    }

    /// The events at these positions, each once and in order.
    pub(super) fn list(lens: &Lens, positions: BTreeSet<u64>) -> Vec<Self> {
        let entry = |position| Some(Self::of(lens, position, &lens.view.record(position)?));
        positions.into_iter().filter_map(entry).collect()
    }
}

impl Effect {
    pub(super) fn at(view: &View, position: u64) -> Self {
        match view.outcome(position) {
            None => Self::Applied,
            Some(outcome) if outcome.is_void => Self::Void,
            Some(_) => Self::Violation,
        }
    }
}

fn fill_slots<'a>(value: &mut Value, text: &impl Fn(Slot) -> Option<&'a str>) {
    match value {
        Value::Object(fields) => match fields.get("slot").and_then(Value::as_u64) {
            Some(slot) => *value = text(Slot { slot: slot as u32 }).into(),
            None => fields.values_mut().for_each(|field| fill_slots(field, text)),
        },
        Value::Array(items) => items.iter_mut().for_each(|item| fill_slots(item, text)),
        _ => {}
    }
}
