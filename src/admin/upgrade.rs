//! Moving a ledger to the newest format and rules.

use ledger_format::{FORMAT_VERSION, RULES_VERSION, Role, Upgrade};
use serde::Serialize;

use super::Tally;
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, View},
    rules::{Key, Proposal},
};

const NEWEST: Upgrade = Upgrade { format: FORMAT_VERSION, rules: RULES_VERSION };

const CHANGES: [&str; 4] = [
    "Only a reviewer can raise what a reviewer lowered.",
    "A program lowers what a reviewer vouched for only if the policy's `may_lower` lists its role.",
    "Security keys, passkeys, `require_touch` and `belief_quorum` can be used.",
    "So can named repositories, records of what sessions fetch, and quarantines of a URL or site.",
];

/// Where a ledger stands on its way to the newest format and rules.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Upgraded {
    /// The format in force.
    pub format: u32,
    /// The version of the rules in force.
    pub rules: u32,
    /// What the upgrade changes, in sentences. Empty if the ledger needed none.
    pub changes: Vec<String>,
    /// How far the vote has got, if one was cast.
    #[serde(flatten)]
    pub tally: Option<Tally>,
}

impl Ledger {
    /// What [`Ledger::upgrade`] would change. It needs no key and writes nothing.
    pub fn plan_upgrade(&self) -> Result<Upgraded> {
        self.read(|view| Ok(Upgraded::of(view, changes(view), None)))
    }

    /// Votes, as an owner, for the newest format and rules. Releases that know only format 1 stop
    /// reading at the first vote. A ledger that is up to date is left as it is.
    pub fn upgrade(&mut self, signer: &Signer) -> Result<Upgraded> {
        let plan = self.plan_upgrade()?;
        if plan.changes.is_empty() {
            return Ok(plan);
        }
        self.write(signer, Group::of(|_| NEWEST))?;
        self.read(|view| {
            Ok(Upgraded::of(view, plan.changes, Some(Tally::of(view, &Proposal::Upgrade(NEWEST)))))
        })
    }
}

impl Upgraded {
    fn of(view: &View, changes: Vec<String>, tally: Option<Tally>) -> Self {
        let versions = view.versions();
        Self { format: versions.format, rules: versions.rules, changes, tally }
    }
}

fn changes(view: &View) -> Vec<String> {
    if view.format() == NEWEST.format {
        return Vec::new();
    }
    let of_keys = unchecked_powers(view)
        .into_iter()
        .map(|(principal, power)| format!("The key of {principal} loses its power to {power}."));
    CHANGES.map(str::to_owned).into_iter().chain(of_keys).collect()
}

/// Each program that rules 1 let overrule a reviewer, and how.
pub(crate) fn unchecked_powers(view: &View) -> Vec<(String, &'static str)> {
    let power = |role: &Role| match role {
        Role::Probe => Some("promote or contradict beliefs that no probe is bound to"),
        Role::Reflection => Some("contradict or supersede a reviewed belief"),
        Role::Policy => Some("hide or block a reviewed belief"),
        Role::System => Some("expire a reviewed belief early"),
        _ => None,
    };
    let live = view.rows::<Key>().filter(|key| key.revoked_at.is_none());
    let mut powers = Vec::new();
    for key in live {
        powers.extend(key.roles.iter().filter_map(power).map(|it| (key.principal.clone(), it)));
    }
    powers.sort_unstable();
    powers.dedup();
    powers
}
