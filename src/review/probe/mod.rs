//! Runs the commands that signed policy binds to a belief, and logs what they showed.
//!
//! It takes three steps, so that the ledger need not be held while a command runs.

mod run;

use std::{collections::HashMap, path::Path};

use ledger_format::{
    Body, EventId, Evidence, Freshness, Hash, Locator, Probe, Quality, Relation, Retrieval, Role,
    Source, Status, Transition, Truth,
};
pub(crate) use run::{ProbeResult, Run};
use serde::Serialize;

use crate::{
    BeliefState, Error, ErrorKind, Ledger, Pins, Result, Signer,
    beliefs::{missing_pieces, reason_sensitivity, require_role},
    ledger::{Group, Topic, View},
    rules::Belief,
};

/// A belief and all of the commands that are bound to it.
pub(crate) struct Binding {
    belief: EventId,
    probes: Vec<Probe>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Probed {
    #[serde(flatten)]
    pub state: BeliefState,
    pub result: ProbeResult,
    pub runs: Vec<Run>,
    /// Why a pass did not raise the belief.
    pub held_back: Option<String>,
}

impl Ledger {
    /// The commands for these beliefs or, with none named, for all. They come from the signed
    /// events, since whoever can write the store could put any command into a projection.
    pub(crate) fn bindings(
        &self,
        signer: &Signer,
        beliefs: &[String],
        pins: &Pins,
    ) -> Result<Vec<Binding>> {
        let mut ids = self.read(|view| {
            let ids = beliefs.iter().map(|typed| Ok(view.find_belief(typed)?.0.id));
            ids.collect::<Result<Vec<_>>>()
        })?;
        let probes = self.read_verified(pins, |view| {
            require_role(view, &signer.public_key(), Role::Probe)?;
            Ok(view.policy().terms.probes)
        })?;
        if beliefs.is_empty() {
            ids.extend(probes.iter().map(|probe| probe.belief));
        }
        ids.sort_unstable();
        ids.dedup();
        let bind = |belief: EventId| {
            let probes: Vec<_> = probes.iter().filter(|it| it.belief == belief).cloned().collect();
            (!probes.is_empty())
                .then_some(Binding { belief, probes })
                .ok_or_else(|| unbound(belief))
        };
        ids.into_iter().map(bind).collect()
    }

    /// Logs the runs as evidence, and then moves the belief as far as they and the rules allow.
    pub(crate) fn record_probe(
        &mut self,
        signer: &Signer,
        binding: &Binding,
        runs: Vec<Run>,
    ) -> Result<Probed> {
        let result = runs.iter().map(|run| run.result).max().unwrap_or(ProbeResult::Inconclusive);
        let mut group = Group::default();
        let (belief, sensitivity, is_overruled) = self.read(|view| {
            let in_force = view.policy().terms.probes;
            if !binding.probes.iter().all(|probe| in_force.contains(probe)) {
                return Err(unbound(binding.belief));
            }
            let belief = view.known_belief(binding.belief)?;
            let sensitivity = reason_sensitivity(&view.claim_of(&belief)?);
            let is_overruled = is_overruled(view, &belief);
            Ok((belief, sensitivity, is_overruled))
        })?;
        let mut evidence = Vec::new();
        for run in &runs {
            // A key's newest verdict replaces its last, so a pass must not follow a failure as one.
            let relation = match (result, run.result) {
                (ProbeResult::Passed, _) => Relation::Supports,
                (_, ProbeResult::Failed) => Relation::Contradicts,
                _ => Relation::Contextualizes,
            };
            evidence.push(group.push(|texts| {
                let line = run.command.join(" ");
                let tool = texts.add(run.command.first().map_or("", String::as_str), sensitivity);
                let args_hash = Hash::of(&[run.command.join("\0").as_bytes()]);
                Evidence {
                    claim: belief.claim,
                    quality: Quality::ToolResult,
                    relation,
                    group: None,
                    source: Source::Label(texts.add(&format!("probe: {line}"), sensitivity)),
                    source_digest: None,
                    locator: Some(Locator::ToolCall { tool, args_hash, rerun_hint: None }),
                    span_digest: None,
                    quote: Some(texts.add(&run.ending, sensitivity)),
                }
            }));
        }
        evidence.sort_unstable();
        self.write(signer, group.acting_as(Role::Probe))?;

        let (mut steps, mut held_back) = moves(&belief, result, is_overruled);
        if result == ProbeResult::Passed && self.read(|view| Ok(missing_pieces(view, &belief)))? > 0
        {
            (steps, held_back) = (Vec::new(), Some("this copy lacks some of its text".to_owned()));
        }
        let mut group = Group::default();
        for to in steps {
            group.push(|texts| Transition {
                belief: belief.id,
                from: belief.status(to.axis()),
                to,
                evidence: evidence.clone(),
                successor: None,
                reason: texts.add(&format!("its probe {}", result.as_str()), sensitivity),
            });
        }
        match self.write(signer, group.acting_as(Role::Probe)) {
            Err(error) if error.kind() == ErrorKind::Refused => {
                held_back = Some(format!("{}: {error}", error.code()));
            }
            written => written?,
        }
        let state = self.read(|view| view.known_belief(belief.id))?;
        Ok(Probed { state: BeliefState::of(&state), result, runs, held_back })
    }
}

impl Binding {
    /// Runs each command in `root`, with no shell and nothing on its input.
    pub fn run(&self, root: &Path) -> Vec<Run> {
        self.probes.iter().map(|probe| run::run(probe, root)).collect()
    }
}

/// Whether the last to take trust from it was anyone but a probe or the sweep. The table would let
/// a probe undo that, and a nightly job would then overrule a reviewer.
fn is_overruled(view: &View, belief: &Belief) -> bool {
    let roles = belief.demotions.iter().filter_map(|position| view.record(*position));
    let last = roles.map(|record| record.envelope().role).rfind(|role| *role != Role::System);
    last.is_some_and(|role| role != Role::Probe) || has_standing_demotion(view, belief)
}

/// Whether their last word on any axis is a demotion, so that a failure in between does not bury it.
fn has_standing_demotion(view: &View, belief: &Belief) -> bool {
    let mut is_demoted = HashMap::new();
    for (position, record) in view.effective(Topic::Id(belief.id)) {
        if let Some(Body::Transition(step)) = record.body()
            && step.belief == belief.id
            && !matches!(record.envelope().role, Role::Probe | Role::System)
            && matches!(step.to, Status::Truth(_) | Status::Retrieval(_))
        {
            is_demoted.insert(step.to.axis(), belief.demotions.contains(&position));
        }
    }
    is_demoted.into_values().any(|is_demoted| is_demoted)
}

/// The moves that a result calls for, or why there are none.
fn moves(
    belief: &Belief,
    result: ProbeResult,
    is_overruled: bool,
) -> (Vec<Status>, Option<String>) {
    let is_served = belief.truth == Truth::Supported && belief.retrieval != Retrieval::Restricted;
    let steps = match result {
        _ if belief.truth == Truth::Superseded => vec![],
        ProbeResult::Inconclusive => vec![],
        ProbeResult::Failed => vec![Status::Truth(Truth::Contradicted)],
        ProbeResult::Passed if belief.is_quarantined() || (is_overruled && !is_served) => {
            return (
                vec![],
                Some("it was demoted or quarantined, so a reviewer decides".to_owned()),
            );
        }
        ProbeResult::Passed => {
            let release = (belief.retrieval == Retrieval::Restricted)
                .then_some(Status::Retrieval(Retrieval::Normal));
            let steps = [Status::Truth(Truth::Supported), Status::Freshness(Freshness::Fresh)];
            steps.into_iter().chain(release).collect()
        }
    };
    (steps.into_iter().filter(|to| belief.status(to.axis()) != *to).collect(), None)
}

fn unbound(belief: EventId) -> Error {
    Error::refused(
        "no-probe",
        format!("the signed policy binds no such command to belief {}", belief.short()),
        "an owner adds `[[probes]]` with `belief` and `command` to the policy, then runs `credence policy set`",
    )
}
