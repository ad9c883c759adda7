//! A belief in one line: its axes, its text, and whether recall serves it.

use ledger_format::Timestamp;
use serde::Serialize;

use super::Lens;
use crate::{
    BeliefState, Query,
    beliefs::{gate_for, promotion_votes},
    ledger::View,
    rules::{
        Belief, Claim, Dependency,
        gate::{self, Gate, Reason},
    },
};

/// Where a belief stands at some moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its ids and axes.
    #[serde(flatten)]
    pub state: BeliefState,
    /// None if erased or withheld.
    pub statement: Option<String>,
    /// The principal that claimed it.
    pub author: String,
    /// Whether recall gives it to an agent under the default policy.
    pub served: bool,
    /// Why not, in recall's words.
    pub reason: Option<&'static str>,
}

/// Judges beliefs as recall would have at one moment.
pub(super) struct Judge<'a> {
    lens: &'a Lens<'a>,
    view: &'a View<'a>,
    /// None if the policy of that moment grants agents no default.
    gate: Option<Gate<'a>>,
}

impl<'a> Judge<'a> {
    pub fn at(lens: &'a Lens<'a>, view: &'a View<'a>, time: Timestamp) -> Self {
        let reader = lens.gate().map(|gate| gate.reader.clone()).unwrap_or_default();
        let gate = gate_for(view, None, &Query::default(), time).ok();
        Self { lens, view, gate: gate.map(|gate| Gate { reader, ..gate }) }
    }

    /// Judges the present, by the reader's own gate if there is one.
    pub fn now(lens: &'a Lens<'a>) -> Self {
        let own = lens.gate().map(|gate| Gate {
            policy: gate.policy.clone(),
            reader: gate.reader.clone(),
            ..*gate
        });
        own.map_or_else(
            || Self::at(lens, lens.view, crate::time::now()),
            |gate| Self { lens, view: lens.view, gate: Some(gate) },
        )
    }

    pub fn standing(&self, belief: &Belief) -> Option<Standing> {
        let claim = self.view.claim(belief.claim)?;
        let statement = self.lens.statement(&claim);
        let reason = self.admit(belief, &claim, statement.is_some()).err();
        Some(Standing {
            state: BeliefState::of(belief),
            statement,
            author: claim.author,
            served: reason.is_none(),
            reason,
        })
    }

    /// Every belief, oldest first.
    pub fn all(&self) -> Vec<Standing> {
        let mut beliefs: Vec<Belief> = self.view.rows().collect();
        beliefs.sort_by_key(|belief| belief.position);
        beliefs.iter().filter_map(|belief| self.standing(belief)).collect()
    }

    /// Why the belief is withheld, if it is, from the earliest time and from each time at which that
    /// changes while the ledger does not.
    pub fn verdicts_over_time(&mut self, belief: &Belief) -> Vec<(Timestamp, Option<Reason>)> {
        let Some(claim) = self.view.claim(belief.claim) else { return Vec::new() };
        let max_age = self.gate.as_ref().and_then(|gate| gate.policy.max_age_seconds);
        let too_old = max_age.map(|seconds| {
            let oldest =
                belief.verified_at.0.saturating_add_unsigned(seconds.saturating_mul(1_000));
            Timestamp(oldest.saturating_add(1))
        });
        let mut times: Vec<_> =
            [Some(Timestamp(i64::MIN)), claim.expires, too_old].into_iter().flatten().collect();
        times.sort_unstable();
        let is_shown = self.lens.statement(&claim).is_some();
        let mut verdict_at = |time| {
            self.gate.iter_mut().for_each(|gate| gate.now = time);
            self.admit(belief, &claim, is_shown).err()
        };
        let mut verdicts: Vec<_> = times.into_iter().map(|time| (time, verdict_at(time))).collect();
        verdicts.dedup_by_key(|(_, reason)| *reason);
        debug_assert_eq!(
            verdicts.last().map(|(_, reason)| *reason),
            Some(verdict_at(Timestamp(i64::MAX))),
            "the gate has a deadline that is not among `times`"
        );
        verdicts
    }

    /// The gate's verdict as a sentence. It holds no text of any belief.
    pub fn explain(&self, belief: &Belief, reason: Option<Reason>) -> String {
        let policy = self.gate.as_ref().map_or("default", |gate| &gate.policy.name);
        let Some(reason) = reason else {
            return format!("it meets every condition of the context policy `{policy}`");
        };
        match (reason, gate::taint(self.view, belief)) {
            // No reviewer need have seen the paths that another belief cites.
            ("tainted", Some(Dependency::File { .. })) if self.lens.is_gated() => {
                "its evidence leads to a file that is under quarantine".into()
            }
            ("tainted", Some(Dependency::File { path, .. })) => {
                format!("its evidence leads to `{path}`, which is under quarantine")
            }
            ("tainted", Some(Dependency::Belief(id))) => {
                format!("its evidence leads to belief {}, which is under quarantine", id.short())
            }
            ("tainted", Some(Dependency::Named { position })) => self.explain_source(position),
            ("unverified", _) => match &promotion_votes(self.view, belief.id)[..] {
                [] => "no reviewer or probe vouches for it; `credence promote` would".into(),
                votes => format!(
                    "{} voted for it, and `belief_quorum` asks for more reviewers",
                    votes.join(" and ")
                ),
            },
            ("quarantined", _) => {
                "it is under quarantine until a reviewer runs `credence clear`".into()
            }
            ("malicious", _) => "it was judged malicious, which is final".into(),
            ("expired", _) => "it has expired".into(),
            ("too_old", _) => format!("it was last verified longer ago than `{policy}` allows"),
            ("sensitivity", _) => format!("it is more sensitive than `{policy}` allows"),
            ("synthetic", _) => "it is synthetic, made for a test".into(),
            ("uncertain", _) => {
                format!("its confidence is under one half, which `{policy}` leaves out")
            }
            ("erased", _) => "an owner erased its text".into(),
            ("content_withheld", _) => "this copy of the ledger does not hold its text".into(),
            ("no_policy", _) => "no context policy named `default` is granted to agents".into(),
            ("policy", _) => format!("the context policy `{policy}` asks for other states"),
            (state, _) => {
                format!("it is `{state}`, which the context policy `{policy}` leaves out")
            }
        }
    }

    fn explain_source(&self, evidence: u64) -> String {
        let is_lacking =
            self.lens.view.record(evidence).is_none_or(|it| it.content().contains(&None));
        match gate::sources::covering(self.view, evidence).first() {
            _ if is_lacking => "this copy lacks the name of a source that it rests on, which may be under quarantine".into(),
            // Like the citation itself, the name is no text for a reader who is refused the belief.
            Some(name) if !self.lens.is_gated() => {
                format!("its evidence leads to `{name}`, which is under quarantine")
            }
            _ => "its evidence leads to a source that is under quarantine".into(),
        }
    }

    fn admit(&self, belief: &Belief, claim: &Claim, is_shown: bool) -> Result<(), Reason> {
        let admitted = self.gate.as_ref().ok_or("no_policy")?.admit(belief, claim)?;
        crate::beliefs::require_no_intake(self.view, admitted)?;
        if self.view.is_erased(belief.claim) {
            return Err("erased");
        }
        // Text that was erased only later was there to be served at this moment.
        let was_there = is_shown
            || self.lens.view.is_erased(belief.claim)
            || self.view.statement(claim).is_some();
        was_there.then_some(()).ok_or("content_withheld")
    }
}
