//! `credence key add`, `key admit` and `key revoke`

use std::path::PathBuf;

use serde_json::json;

use crate::{
    At, Enrolment, Error, KeyInfo, OfferedKey, Result, Revoked, Role, Tally, Withdrawn,
    cli::{Outcome, Session},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Add {
    /// The .pub file or the line from `key prove`; - reads standard input
    #[arg(value_name = "PUB")]
    file: PathBuf,
    /// The principal that the key belongs to
    #[arg(long)]
    name: String,
    /// owner, reviewer, probe, sentinel, reflection, policy, observer, system or agent
    #[arg(long = "role", value_name = "ROLE", required = true, num_args = 1.., value_delimiter = ',')]
    roles: Vec<Role>,
    /// The person whom an agent's key belongs to, and leaves with
    #[arg(long = "for", value_name = "PERSON")]
    person: Option<String>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Admit {
    /// The newcomer
    #[arg(long)]
    name: String,
    /// Their public key, as text
    #[arg(long, value_name = "KEY")]
    public_key: String,
    /// The public key of their checkout's agents, as text
    #[arg(long, value_name = "KEY")]
    agent_key: String,
    /// What they may do
    #[arg(long = "role", value_name = "ROLE", default_value = "reviewer", value_delimiter = ',')]
    roles: Vec<Role>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Revoke {
    /// A person, whose agents' keys go too; another principal; or a key's fingerprint
    name_or_fingerprint: String,
    /// Why
    #[arg(long)]
    reason: String,
    /// Also withdraw what they raised, approved, cleared or enrolled from this position or time on
    #[arg(long, value_name = "AT")]
    since: Option<String>,
}

pub(in crate::cli) fn add(
    Add { file, name, roles, person }: Add,
    session: &Session,
) -> Result<Outcome> {
    if person.is_some() && roles != [Role::Agent] {
        return Err(Error::input(
            "usage",
            "only an agent's key belongs to a person",
            "leave --for out",
        ));
    }
    let enrolment = Enrolment { person, ..Enrolment::new(OfferedKey::read(file)?, &name, &roles) };
    session.print(&session.reviewer()?.add_key(&enrolment)?, Tally::describe)
}

pub(in crate::cli) fn admit(arguments: Admit, session: &Session) -> Result<Outcome> {
    let parse = |line: &str| {
        OfferedKey::parse(line).map_err(|cause| {
            Error::input(
                "bad-key",
                format!("that is not a public key: {cause}"),
                "paste the whole command again",
            )
        })
    };
    let person = Enrolment::new(parse(&arguments.public_key)?, &arguments.name, &arguments.roles);
    let agent_key = parse(&arguments.agent_key)?.key();
    let tallies = session.reviewer()?.admit(&person, agent_key)?;
    session.print(&json!({"enrolments": tallies}), |_| {
        let mut lines: Vec<_> = tallies.iter().map(Tally::describe).collect();
        lines.extend(
            (!tallies[0].effective)
                .then(|| "Pass the same command on to another owner.".to_owned()),
        );
        lines.join("\n")
    })
}

/// `list` lays the revoked keys out.
pub(in crate::cli) fn revoke(
    Revoke { name_or_fingerprint, reason, since }: Revoke,
    list: fn(&[KeyInfo]) -> String,
    session: &Session,
) -> Result<Outcome> {
    let revoked = match since.as_deref().map(str::parse::<At>).transpose()? {
        Some(since) => session.reviewer()?.revoke_since(&name_or_fingerprint, since, &reason),
        None => session.reviewer()?.revoke(&name_or_fingerprint, None, &reason),
    }?;
    session.print(&revoked, |revoked| describe_revoked(revoked, list))
}

fn describe_revoked(outcome: &Revoked, list: fn(&[KeyInfo]) -> String) -> String {
    let Revoked { revoked, cancelled, policy_to_check, since, withdrawn } = outcome;
    let mut lines = Vec::from_iter((!revoked.is_empty()).then(|| list(revoked)));
    lines.extend(
        cancelled.iter().map(|key| {
            format!("Cancelled the enrolment of {key}, which can never be enrolled now.")
        }),
    );
    lines.extend(since.map(|position| match withdrawn.is_empty() {
        true => format!("They vouched for no file or belief from position {position} on."),
        false => {
            format!("Withdrawn, from position {position} on. `credence review` has these again:")
        }
    }));
    let is_unannounced = since.is_none() && !withdrawn.is_empty();
    lines
        .extend(is_unannounced.then(|| "Withdrawn. `credence review` has these again:".to_owned()));
    lines.extend(withdrawn.iter().map(|withdrawn| match withdrawn {
        Withdrawn::Approval { path, digest, repo } => {
            let place = repo.as_ref().map(|repo| format!(" in {repo}")).unwrap_or_default();
            printable(&format!("  the approval of {path} at {digest:.12}{place}"))
        }
        Withdrawn::Belief { belief_id } => format!("  belief {}", belief_id.short()),
    }));
    lines.extend(policy_to_check.map(|position| {
        format!("The policy in force was signed by a revoked key, at position {position}: read `credence policy show`.")
    }));
    lines.join("\n")
}
