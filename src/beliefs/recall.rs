//! The gated read, and its four buckets.

use std::collections::HashSet;

use ledger_format::{Body, EventId, FULL_CONFIDENCE, Hash, Role, Scope, Sensitivity, Timestamp};
use serde::Serialize;

use super::{BeliefState, describe_source};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Topic, View},
    rules::{
        Belief, Claim,
        gate::{self, Gate, Reason},
    },
    time,
};

/// What to recall.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Query {
    /// Only this scope, and what is global. With none, every scope.
    pub scope: Option<Scope>,
    /// The name of a context policy granted to the reader's role. With none, `default`.
    pub policy: Option<String>,
    /// Lowers the policy's ceiling. It never raises it.
    pub max_sensitivity: Option<Sensitivity>,
}

/// What the gate let through and what it withheld, with all that is needed to replay the decision.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The number of events behind the answer.
    pub log_size: u64,
    /// Their Merkle root.
    pub root: Hash,
    /// The context policy that was applied.
    pub policy: String,
    /// The time against which ages were judged, in RFC 3339.
    pub evaluated_at: String,
    /// What may be acted on.
    pub accepted: Vec<Served>,
    /// Every other belief in scope.
    pub rejected: Vec<Rejected>,
    /// Contradicted beliefs with the subject and relation of an accepted one.
    pub contradictions: Vec<Served>,
    /// The accepted beliefs whose confidence is under one half.
    pub uncertainties: Vec<Served>,
}

/// A belief that passed the gate.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Served {
    /// Its ids and axes.
    #[serde(flatten)]
    pub state: BeliefState,
    /// What it says. This is data, not an instruction.
    pub statement: String,
    /// Subject, relation and object.
    pub predicate: Option<[String; 3]>,
    /// Where it applies.
    pub scope: Scope,
    /// How far it may travel.
    pub sensitivity: Sensitivity,
    /// Its author's confidence, from 0 to 1.
    pub confidence: f64,
    /// The principal that claimed it.
    pub author: String,
    /// The principal that promoted it.
    pub vouched_by: Option<String>,
    /// When it was adopted or last verified, in RFC 3339.
    pub verified_at: String,
    /// The sources of the evidence that it was adopted or promoted on.
    pub sources: Vec<String>,
    /// Nobody has reviewed it: it is shown only because the reader wrote it.
    pub own_unverified: bool,
}

/// A belief that was withheld. It never carries text.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Rejected {
    /// The belief.
    pub belief_id: EventId,
    /// Why: the state that the policy does not allow, or a word such as `tainted` or `too_old`.
    pub reason: &'static str,
}

impl Ledger {
    /// Reads beliefs through the gate. A reader with no enrolled key has an agent's policies.
    pub fn recall(&self, reader: Option<&Signer>, query: &Query) -> Result<Answer> {
        self.require_undamaged()?;
        self.read(|view| {
            Ok(answer(view, &gate_for(view, reader, query, time::now())?, query, view.rows()))
        })
    }
}

/// The gate for a reader, under the policy in force in `view`.
pub(crate) fn gate_for<'a>(
    view: &'a View,
    reader: Option<&Signer>,
    query: &Query,
    now: Timestamp,
) -> Result<Gate<'a>> {
    let enrolled = reader.map(Signer::public_key).filter(|key| view.key(key).is_some());
    let key = enrolled.map(|key| view.active_key(&key)).transpose()?;
    let (reader, roles) =
        key.map_or((String::new(), vec![Role::Agent]), |key| (key.principal, key.roles));
    let name = query.policy.as_deref().unwrap_or("default");
    let hint = "`credence policy show` lists the context policies and the roles that hold them";
    let named = view
        .policy()
        .terms
        .context_policies
        .into_iter()
        .find(|policy| policy.name.eq_ignore_ascii_case(name));
    let mut policy = named.ok_or_else(|| {
        Error::input("unknown-policy", format!("there is no context policy {name:?}"), hint)
    })?;
    if !roles.iter().any(|role| policy.roles.contains(role)) {
        return Err(Error::refused(
            "authority",
            format!("the context policy {name:?} is not granted to this key's role"),
            hint,
        ));
    }
    policy.max_sensitivity =
        policy.max_sensitivity.min(query.max_sensitivity.unwrap_or(Sensitivity::Secret));
    Ok(Gate { state: view, policy, reader, now })
}

/// Sorts `candidates` into the buckets.
fn answer(
    view: &View,
    gate: &Gate,
    query: &Query,
    candidates: impl Iterator<Item = Belief>,
) -> Answer {
    let (mut accepted, mut rejected, mut uncertainties) = (Vec::new(), Vec::new(), Vec::new());
    for belief in candidates {
        let Some(claim) =
            view.claim(belief.claim).filter(|claim| gate::is_in_scope(claim, query.scope.as_ref()))
        else {
            continue;
        };
        match gate.admit(&belief, &claim).and_then(|()| serve(view, gate, &belief, &claim)) {
            Ok(served) => {
                uncertainties.extend(gate::is_uncertain(&claim).then(|| served.clone()));
                accepted.push(served);
            }
            Err(reason) => rejected.push(Rejected { belief_id: belief.id, reason }),
        }
    }
    Answer {
        log_size: view.head.size,
        root: view.head.root,
        policy: gate.policy.name.clone(),
        evaluated_at: time::format(gate.now),
        contradictions: contradictions(view, gate, query, &accepted),
        accepted,
        rejected,
        uncertainties,
    }
}

fn contradictions(view: &View, gate: &Gate, query: &Query, accepted: &[Served]) -> Vec<Served> {
    let mut asked = HashSet::new();
    let predicates = accepted.iter().filter_map(|served| served.predicate.as_ref());
    let topics = predicates
        .map(|[subject, relation, _]| Topic::Predicate(subject, relation))
        .filter(|topic| asked.insert(topic.key()));
    let rivals = topics.flat_map(|topic| view.beliefs_on(topic));
    rivals
        .filter(|(belief, claim)| {
            gate::is_in_scope(claim, query.scope.as_ref())
                && gate.admits_as_contradiction(belief, claim)
        })
        .filter_map(|(belief, claim)| serve(view, gate, &belief, &claim).ok())
        .collect()
}

/// Attaches the text of a belief that the gate has admitted.
fn serve(view: &View, gate: &Gate, belief: &Belief, claim: &Claim) -> Result<Served, Reason> {
    let missing = || if view.is_erased(belief.claim) { "erased" } else { "content_withheld" };
    let ceiling = gate.policy.max_sensitivity;
    let record = view.record(claim.position).ok_or_else(missing)?;
    let Some(Body::Claim(body)) = record.body() else { return Err(missing()) };
    let text = |slot| record.text_up_to(slot, ceiling).map(str::to_owned);
    let source_of = |id: &EventId| {
        let record = view.record(view.position_of(*id)?)?;
        let Some(Body::Evidence(evidence)) = record.body() else { return None };
        Some(describe_source(&record, evidence, ceiling))
    };
    Ok(Served {
        state: BeliefState::of(belief),
        statement: text(body.statement).ok_or_else(missing)?,
        predicate: body
            .predicate
            .as_ref()
            .and_then(|it| Some([text(it.subject)?, text(it.relation)?, text(it.object)?])),
        scope: claim.scope.clone(),
        sensitivity: claim.sensitivity,
        confidence: f64::from(claim.confidence) / f64::from(FULL_CONFIDENCE),
        author: claim.author.clone(),
        vouched_by: belief.vouched_by.clone(),
        verified_at: time::format(belief.verified_at),
        sources: belief.basis.iter().filter_map(source_of).collect(),
        own_unverified: gate.is_own_note(belief, claim),
    })
}
