//! What the session that wrote a note had taken in from outside by then.

use std::collections::HashSet;

use ledger_format::{Body, Record};
use serde::Serialize;

use super::{Action, actions_in, is_known_session};
use crate::{
    ledger::{Topic, View},
    rules::Claim,
};

/// How far back another session's intake counts when a note's own session is not known.
const UNKNOWN_SESSION_MILLIS: i64 = 24 * 3_600 * 1_000;

/// What a note's session had read. The agent's own key attests it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// Its fetches, searches and calls to other servers, oldest first and each name once.
    pub actions: Vec<Action>,
    /// The session is not known, so this has what the key took in during the day before.
    pub is_uncertain: bool,
    /// Part of the record is erased, or not in this copy of the ledger.
    pub is_incomplete: bool,
}

impl Reading {
    /// It depends only on the log before the claim. Its names are an agent's text, and unscreened.
    pub(crate) fn before(view: &View, claim: &Claim) -> Self {
        let mut reading = Self::default();
        let Some(record) = view.record(claim.position) else { return reading };
        let (signer, session) = (record.envelope().signer, session_of(&record));
        let earlier = |topic| {
            let positions = view.mentions(topic).into_iter().rev();
            let effective =
                positions.filter(|at| *at < claim.position && view.outcome(*at).is_none());
            effective.filter_map(|at| Some((at, view.record(at)?)))
        };
        let is_known = is_known_session(session);
        let own =
            session.filter(|_| is_known).into_iter().flat_map(|id| earlier(Topic::Session(id)));
        let since = record.envelope().time.0.saturating_sub(UNKNOWN_SESSION_MILLIS);
        let possible = earlier(Topic::Actor(signer))
            .take_while(|(_, it)| it.envelope().time.0 >= since)
            .filter(|(_, it)| !is_known || session_of(it).is_none());
        let mut events: Vec<_> =
            own.filter(|(_, it)| it.envelope().signer == signer).chain(possible).collect();
        events.sort_by_key(|(position, _)| *position);
        let mut seen = HashSet::new();
        for (_, event) in &events {
            let Some(Body::Activity(activity)) = event.body() else { continue };
            let actions = event.text(activity.actions).and_then(actions_in);
            reading.is_incomplete |= actions.is_none();
            for action in actions.into_iter().flatten().filter(Action::is_intake) {
                if seen.insert((action.kind, action.name.clone())) {
                    reading.is_uncertain |= !is_known || activity.session.is_none();
                    reading.actions.push(action);
                }
            }
        }
        reading
    }

    /// Whether nothing from outside is known or suspected to have reached the session.
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty() && !self.is_incomplete
    }
}

/// Whether the log says that `session` has taken something in from outside.
pub(crate) fn has_intake(view: &View, session: &str) -> bool {
    let mut events =
        view.mentions(Topic::Session(session)).into_iter().filter_map(|at| view.record(at));
    events.any(|event| {
        let Some(Body::Activity(activity)) = event.body() else { return false };
        let actions = event.text(activity.actions).and_then(actions_in);
        actions.is_none_or(|actions| actions.iter().any(Action::is_intake))
    })
}

fn session_of(record: &Record) -> Option<&str> {
    match record.body()? {
        Body::Claim(claim) => claim.session.as_deref(),
        Body::Activity(activity) => activity.session.as_deref(),
        _ => None,
    }
}
