//! AIWG's baseline file, as a plan for a reviewer to sign.
//!
//! That file is unsigned and lies in the checkout, so reading it approves nothing.

use std::{collections::BTreeMap, path::Path};

use ledger_format::{FileRef, Label};
use serde::{Deserialize, Serialize};

use super::{Approval, Need, approve::Choice, plan};
use crate::{
    Error, Ledger, Result, Signer,
    context::{Survey, deployment::has_hash, finding::argument},
    text,
};

const SCHEMA: &str = "aiwg.context-memory-firewall-baseline/v1";
const MAX_BASELINE_BYTES: u64 = 64 << 20;

/// What signing an AIWG baseline would approve. Nothing has been written.
#[derive(Debug, Serialize)]
pub(crate) struct AiwgPlan {
    pub plan_id: String,
    /// The files that still have the bytes that the baseline lists.
    pub approve: Vec<FileRef>,
    /// Those of them that it marks `superseded`.
    pub retire: Vec<String>,
    /// The other entries, by path, each with the reason.
    pub left_out: BTreeMap<String, String>,
    /// The command by which a reviewer signs this plan.
    pub command: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Baseline {
    schema_version: String,
    files: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    digest: Option<String>,
    trust: Option<Label>,
}

impl AiwgPlan {
    /// Holds the AIWG baseline in `file` against the project.
    pub(crate) fn of(survey: &Survey, file: &Path) -> Result<Self> {
        let (chosen, left_out) = choose(survey, &read(file)?);
        let version = |choice: &Choice| {
            Some(FileRef { path: choice.file.path.clone(), digest: choice.file.digest()? })
        };
        let plan_id = plan::id_of(survey);
        let source = argument(&file.to_string_lossy());
        Ok(Self {
            command: format!(
                "credence baseline approve --confirm-reviewed --plan {plan_id} --aiwg-baseline {source}"
            ),
            plan_id,
            approve: chosen.iter().filter_map(version).collect(),
            retire: chosen
                .iter()
                .filter(|choice| choice.retired)
                .map(|choice| choice.file.path.clone())
                .collect(),
            left_out,
        })
    }
}

impl Ledger {
    /// Signs what [`AiwgPlan::of`] lists.
    pub(crate) fn approve_aiwg_baseline(
        &mut self,
        signer: &Signer,
        survey: &Survey,
        file: &Path,
        plan: Option<&str>,
    ) -> Result<Approval> {
        plan.iter().try_for_each(|id| plan::require_unchanged(survey, id))?;
        self.sign_for(signer, &choose(survey, &read(file)?).0)
    }
}

fn read(file: &Path) -> Result<Baseline> {
    let invalid = |cause: String| {
        let message = format!("`{}` is not an AIWG baseline: {cause}", file.display());
        Error::input(
            "bad-baseline",
            message,
            "give the project's `.aiwg/context-memory-firewall-baseline.json`",
        )
    };
    let baseline: Baseline = text::json::parse(&text::read_text(file, MAX_BASELINE_BYTES)?)
        .map_err(|cause| invalid(cause.to_string()))?;
    match baseline.schema_version == SCHEMA {
        true => Ok(baseline),
        false => Err(invalid(format!("its `schemaVersion` is not {SCHEMA}"))),
    }
}

fn choose<'a>(
    survey: &'a Survey,
    baseline: &Baseline,
) -> (Vec<Choice<'a>>, BTreeMap<String, String>) {
    let (mut chosen, mut left_out) = (BTreeMap::new(), BTreeMap::new());
    for (path, entry) in &baseline.files {
        match consider(survey, path, entry) {
            Ok(choice) => _ = chosen.insert(&choice.file.path, choice),
            Err(reason) => _ = left_out.insert(path.clone(), reason),
        }
    }
    (chosen.into_values().collect(), left_out)
}

fn consider<'a>(survey: &'a Survey, path: &str, entry: &Entry) -> Result<Choice<'a>, String> {
    let path = path.replace('\\', "/");
    let (file, verdict) =
        survey.find(path.trim_start_matches("./")).ok_or("it is not a context file here")?;
    let is_same = file
        .content
        .as_ref()
        .is_ok_and(|content| has_hash(content, entry.digest.as_deref().unwrap_or_default()));
    let retired = entry.trust == Some(Label::Superseded) || verdict.label == Label::Superseded;
    match (entry.trust, verdict.violations.first()) {
        (Some(label @ (Label::External | Label::Quarantined | Label::Stale)), _) => {
            Err(format!("the baseline marks it {label}"))
        }
        _ if !is_same => Err("it has changed since that baseline was written".to_owned()),
        (_, Some(cause)) if Need::of(verdict) != Need::Approval => Err(cause.message.clone()),
        (_, None) if retired == (verdict.label == Label::Superseded) => {
            Err("it is approved already".to_owned())
        }
        _ => Ok(Choice { file, verdict, retired }),
    }
}
