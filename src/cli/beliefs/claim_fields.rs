//! The flags that `remember` and `claim` share.

use crate::{
    Citation, NewClaim, Origin, Result, Scope, Sensitivity, cli::output::warn, project::Project,
    time,
};

#[derive(clap::Args)]
pub(super) struct ClaimFields {
    /// What is claimed
    text: String,
    /// Where it applies: global, or organization, user, project, repo or session with an id
    #[arg(long, value_name = "LEVEL:ID", default_value = "global")]
    scope: Scope,
    /// public, internal, confidential or secret
    #[arg(long, default_value = "internal")]
    sensitivity: Sensitivity,
    /// What it is about; beliefs with the same subject and relation are rivals
    #[arg(long, requires_all = ["relation", "object"])]
    subject: Option<String>,
    /// What it says of the subject
    #[arg(long, requires = "subject")]
    relation: Option<String>,
    /// The value of that relation
    #[arg(long, requires = "subject")]
    object: Option<String>,
    /// From 0 to 1 [default: 0.8]
    #[arg(long)]
    confidence: Option<f64>,
    /// When it stops being served: a duration such as 30d, or a date such as 2027-01-31
    #[arg(long, value_name = "WHEN")]
    expires: Option<String>,
    /// observed, inferred, user_asserted, policy_asserted, imported or synthetic
    #[arg(long)]
    origin: Option<Origin>,
    /// The agent session that makes the claim, for `trace`
    #[arg(long, value_name = "ID", env = "CREDENCE_SESSION", hide_env_values = true)]
    session: Option<String>,
    /// The belief that this one supersedes once it is promoted
    #[arg(long, value_name = "ID")]
    replaces: Option<String>,
}

impl ClaimFields {
    pub fn into_claim(self, evidence: &[String]) -> Result<NewClaim> {
        let defaults = NewClaim::new(self.text);
        Ok(NewClaim {
            evidence: citations(evidence)?,
            scope: self.scope,
            sensitivity: self.sensitivity,
            predicate: self
                .subject
                .zip(self.relation)
                .zip(self.object)
                .map(|((subject, relation), object)| [subject, relation, object]),
            confidence: self.confidence.unwrap_or(defaults.confidence),
            expires: self.expires.as_deref().map(time::parse_expiry).transpose()?,
            origin: self.origin,
            session: self.session,
            replaces: self.replaces,
            ..defaults
        })
    }
}

pub(super) fn citations(typed: &[String]) -> Result<Vec<Citation>> {
    let project = Project::find(".".as_ref())?;
    let read = |text: &String| {
        let citation = text.parse::<Citation>()?.typed_in(".".as_ref());
        if let Some(source) = citation.missed_file(project.root()) {
            warn(&format!(
                "{source:?} is no file of this project, so it is kept as a label, which `sweep` and quarantines do not follow"
            ));
        }
        Ok(citation)
    };
    typed.iter().map(read).collect()
}
