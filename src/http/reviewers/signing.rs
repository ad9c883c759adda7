//! Signing from the page: prepare, have the passkey sign, submit. An unlocked key takes the first step alone.

use ledger_format::{FileRef, Target};
use serde::{Deserialize, Serialize};

use super::{
    passkeys::{Assertion, Binary},
    sessions::Session,
};
use crate::{
    Enrolment, Error, EventId, OfferedKey, Result, Role,
    service::{Decided, Decision, PreparedDecisions, Reviewer},
};

const QUARANTINED: &str = "quarantined in review";

/// What one signature is to do.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Act {
    Decide(Vec<Decision>),
    QuarantineBelief(EventId),
    QuarantineFile {
        path: String,
        digest: String,
    },
    /// Makes the key that this line offers a reviewer's.
    Enrol(String),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    /// For the passkey to sign.
    Challenge(Binary),
    /// The places of the decisions whose items have changed. Nothing was signed.
    Outdated(Vec<usize>),
    Signed(Vec<Decided>),
}

pub(super) fn prepare(session: &Session, act: Act, on_signed: fn(&str)) -> Result<Step> {
    let reviewer = &session.reviewer;
    let prepared = match (act.prepare(reviewer), &act) {
        (Err(error), Act::Decide(decisions)) if error.code() == "plan-changed" => {
            return reviewer.outdated(decisions).map(Step::Outdated);
        }
        (prepared, _) => prepared?,
    };
    let Some(signed) = reviewer.sign(&prepared)? else {
        let challenge = prepared.challenge()?;
        *session.prepared() = Some(prepared);
        return Ok(Step::Challenge(Binary(challenge)));
    };
    let decided = reviewer.submit(&signed)?;
    decided.iter().for_each(|it| on_signed(&format!("{}: {}", it.subject, it.summary)));
    act.summary().into_iter().for_each(|summary| on_signed(&summary));
    Ok(Step::Signed(decided))
}

pub(super) fn submit(session: &Session, assertion: &Assertion) -> Result<Step> {
    let prepared = session.prepared().take();
    let prepared = prepared
        .ok_or_else(|| Error::input("usage", "nothing waits for a signature", "sign again"))?;
    session.reviewer.submit(&prepared.with_signature(assertion.signature()?)?).map(Step::Signed)
}

impl Act {
    fn prepare(&self, reviewer: &Reviewer) -> Result<PreparedDecisions> {
        match self {
            Self::Decide(decisions) => reviewer.prepare(decisions),
            Self::QuarantineBelief(id) => {
                reviewer.prepare_quarantine(Target::Belief(*id), QUARANTINED)
            }
            Self::QuarantineFile { path, digest } => {
                let digest = digest
                    .parse()
                    .map_err(|cause| Error::input("usage", cause, "load the page again"))?;
                reviewer.prepare_quarantine(
                    Target::File(FileRef { path: path.clone(), digest }),
                    QUARANTINED,
                )
            }
            Self::Enrol(line) => {
                let (key, name) = offered(line)?;
                reviewer.prepare_enrolment(&Enrolment::new(key, &name, &[Role::Reviewer]))
            }
        }
    }

    /// None for decisions, which each have their own.
    fn summary(&self) -> Option<String> {
        match self {
            Self::Decide(_) => None,
            Self::QuarantineBelief(id) => Some(format!("belief {}: Quarantined.", id.short())),
            Self::QuarantineFile { path, .. } => Some(format!("file {path}: Quarantined.")),
            Self::Enrol(line) => offered(line)
                .ok()
                .map(|(key, name)| format!("key {}: Signed for {name}.", key.key())),
        }
    }
}

/// The key and name in an offer's line, or in the command that holds the line.
pub(super) fn offered(pasted: &str) -> Result<(OfferedKey, String)> {
    let in_command =
        shlex::split(pasted).filter(|words| words.first().is_some_and(|it| it == "echo"));
    let line = in_command.and_then(|words| words.into_iter().nth(1));
    let key = OfferedKey::parse(line.as_deref().unwrap_or(pasted)).ok();
    key.and_then(|key| Some((key.clone(), key.name()?.to_owned()))).ok_or_else(|| {
        let hint =
            "paste all that the newcomer's page showed, or the line from `credence key prove`";
        Error::input("bad-key", "that is not a key with its holder's proof", hint)
    })
}
