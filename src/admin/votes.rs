//! How far a proposal is from its quorum.

use serde::Serialize;

use crate::{
    ledger::View,
    rules::{Ballot, Proposal},
};

/// The standing of something that takes a quorum.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// What was proposed, for people.
    pub proposal: String,
    /// Whether it has taken effect.
    pub effective: bool,
    /// The principals whose votes are waiting for more.
    pub votes: Vec<String>,
    /// How many principals it takes.
    pub needed: usize,
}

impl Tally {
    /// For a proposal that has been voted on: with no vote left waiting, it has taken effect.
    pub(crate) fn of(view: &View, proposal: &Proposal) -> Self {
        let votes: Vec<_> = view.votes(proposal).into_iter().map(|vote| vote.principal).collect();
        let described = match proposal {
            Proposal::Approve { file, repo: None, .. } => format!("approve `{}`", file.path),
            Proposal::Approve { file, repo: Some(repo), .. } => {
                format!("approve `{}` in {repo}", file.path)
            }
            Proposal::Promote { belief, to } => format!("make belief {} `{to}`", belief.short()),
            Proposal::Clear { target, .. } => format!("clear {target}"),
            Proposal::Enrol(enrol) => {
                let roles: Vec<_> = enrol.roles.iter().map(|role| role.as_str()).collect();
                format!("enrol {} for {} as {}", enrol.key, enrol.principal, roles.join(", "))
            }
            Proposal::Policy(..) => "change the policy".to_owned(),
            Proposal::Upgrade(to) => {
                format!("upgrade to format {} and rules {}", to.format, to.rules)
            }
        };
        Self {
            proposal: described,
            effective: votes.is_empty(),
            votes,
            needed: view.votes_needed(proposal),
        }
    }

    pub(crate) fn all_waiting(view: &View) -> Vec<Self> {
        view.rows::<Ballot>()
            .map(|ballot| Self::of(view, &ballot.proposal))
            .filter(|tally| !tally.effective)
            .collect()
    }

    /// One line for people.
    pub(crate) fn describe(&self) -> String {
        if self.effective {
            return format!("Done: {}.", self.proposal);
        }
        format!(
            "Waiting: {} has {} of {} votes ({}).",
            self.proposal,
            self.votes.len(),
            self.needed,
            self.votes.join(", ")
        )
    }
}
