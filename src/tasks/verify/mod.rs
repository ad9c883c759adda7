//! `task verify`: reads a sample of the cited spans again, and compares them with their quotes.

mod checker;
mod json;
mod lines;
mod span;
mod stack;

pub(super) use checker::{Checker, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Map;
use sha2::{Digest, Sha256};

use super::{
    Workspace,
    archive::Folder,
    documents::{
        Claim, Failure, ReportVersion, Risk, SubResult, TaskSpec, Verdict, VerifyReport, to_value,
    },
    quote::counted,
};
use crate::Result;

/// Which claims to check.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Sets the share that is sampled. By default it is the spec's, or else `medium`.
    pub risk: Option<Risk>,
    /// Checks every claim.
    pub all: bool,
    /// Repeats an earlier sample. Whoever wrote the result must not choose it, so it is never read from JSON.
    #[serde(skip)]
    pub seed: Option<u64>,
    /// The task that the result answers. By default it is the one that last ran under its id.
    #[serde(skip)]
    pub spec: Option<TaskSpec>,
}

pub(crate) fn verify(
    project: &Workspace,
    result: &SubResult,
    options: &VerifyOptions,
) -> Result<VerifyReport> {
    result.check()?;
    let spec = options.spec.clone().or_else(|| project.kept_spec(&result.task_id));
    let mut claims: Vec<_> = result.claims().collect();
    let mut method = format!("Checked all of {}.", counted(claims.len(), "claim"));
    if !options.all {
        let risk = options.risk.or(spec.as_ref().map(|spec| spec.risk_level)).unwrap_or_default();
        // Drawn only now, when the result can no longer change.
        let seed = options.seed.unwrap_or_else(rand::random);
        let places = sample(claims.len(), project.settings.sample_rate.at(risk), seed);
        method = format!(
            "Sampled {} of {} with seed {seed}.",
            places.len(),
            counted(claims.len(), "claim")
        );
        claims = places.into_iter().map(|place| claims[place].clone()).collect();
    }
    let sampled: Vec<&Claim> = claims.iter().map(|&(_, claim)| claim).collect();
    let outcomes = Checker::new(project, spec.as_ref()).check(&sampled, |_, _| ());
    let report = report(&result.task_id, &claims, &outcomes, method);
    project.keep(Folder::Reports, &result.task_id, &report)?;
    Ok(report)
}

/// The places whose SHA-256 with the seed is lowest, so that anyone can draw the sample again.
fn sample(total: usize, rate: f64, seed: u64) -> Vec<usize> {
    // In floating point, 15% of 20 is a hair over 3.
    let size = ((total as f64 * rate - 1e-9).ceil() as usize).max(1);
    let mut places = Vec::from_iter(0..total);
    places.sort_by_cached_key(|place| <[u8; 32]>::from(Sha256::digest(format!("{seed}:{place}"))));
    places.truncate(size);
    places.sort_unstable();
    places
}

/// A claim passes if all of its evidence holds, and fails if any of it is wrong or it has none.
pub(super) fn report<T>(
    task_id: &str,
    claims: &[(String, &Claim)],
    outcomes: &[Vec<Outcome<T>>],
    method: String,
) -> VerifyReport {
    let (mut failures, mut unchecked) = (Vec::new(), Vec::new());
    for ((id, claim), outcomes) in claims.iter().zip(outcomes) {
        let failure = claim.evidence.iter().zip(outcomes).find_map(|(evidence, outcome)| {
            let Outcome::Failed(reason) = outcome else { return None };
            let place = [
                ("source".into(), to_value(&evidence.source)),
                ("locator".into(), to_value(&evidence.locator)),
            ];
            Some((reason.clone(), Map::from_iter(place)))
        });
        match failure
            .or_else(|| outcomes.is_empty().then(|| ("it has no evidence".into(), Map::new())))
        {
            Some((reason, evidence)) => {
                failures.push(Failure { claim_id: id.clone(), reason, evidence })
            }
            None => unchecked.extend(outcomes.iter().find_map(|outcome| match outcome {
                Outcome::Unchecked(reason) => Some(format!("{id}: {reason}")),
                _ => None,
            })),
        }
    }
    let mut advice = vec![method];
    if !failures.is_empty() {
        advice.push(
            "Do not rely on the failed claims, and check the rest with --all. If a source has changed, run the task again. \
             Otherwise ask for stronger evidence: raise evidence_per_claim_min, narrow must_cover, or run with --critic."
                .into(),
        );
    }
    if !unchecked.is_empty() {
        let (amount, first) =
            (counted(unchecked.len(), "claim"), unchecked[..unchecked.len().min(5)].join("; "));
        advice.push(format!("{amount} could not be checked ({first}). Ask for line_range evidence, or save the tool's output."));
    }
    let status = match (failures.is_empty(), unchecked.is_empty() && !claims.is_empty()) {
        (false, _) => Verdict::Failed,
        (true, false) => Verdict::Partial,
        (true, true) => {
            advice.push(
                "The sources hold what is quoted; that does not make the claims true.".into(),
            );
            Verdict::Ok
        }
    };
    VerifyReport {
        version: ReportVersion::V1,
        task_id: task_id.into(),
        status,
        checked: claims.len(),
        passed: claims.len() - failures.len() - unchecked.len(),
        failed: failures.len(),
        failures,
        recommendation: advice.join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_rounded_up_and_reaches_every_claim_equally() {
        let sizes = [(0, 0.3), (1, 0.0), (20, 0.15), (21, 0.15), (100, 0.3), (7, 1.0)];
        assert_eq!(sizes.map(|(total, rate)| sample(total, rate, 1).len()), [0, 1, 3, 4, 30, 7]);
        let mut drawn = [0; 10];
        (0..1000).flat_map(|seed| sample(10, 0.3, seed)).for_each(|place| drawn[place] += 1);
        assert!(drawn.iter().all(|times| (250..350).contains(times)), "{drawn:?}");
    }
}
