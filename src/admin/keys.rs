//! Enrolling, listing and revoking keys.

use std::collections::BTreeSet;

use ledger_format::{KeyType, PublicKey, Revoke, Role, Sensitivity, is_name};
use serde::Serialize;

use super::{Enrolment, Tally, Withdrawn, people};
use crate::{
    Error, Ledger, Result, Signer,
    keys::openssh_line,
    ledger::{Group, View, require_reason},
    rules::{Ballot, Key, Proposal},
    text::printable,
};

const MIN_FINGERPRINT_PART: usize = 6;

/// A key that is or was enrolled.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct KeyInfo {
    /// The principal that it belongs to.
    pub name: String,
    /// As JSON, its OpenSSH fingerprint.
    pub fingerprint: PublicKey,
    /// How it signs.
    #[serde(rename = "type")]
    pub key_type: KeyType,
    /// The key as a `.pub` file has it.
    pub public_key: String,
    /// The person whom an agent's key belongs to.
    #[serde(rename = "for")]
    pub person: Option<String>,
    /// What it may do.
    pub roles: Vec<Role>,
    /// The position at which its enrolment took effect.
    pub enrolled_at: u64,
    /// The position at which it was revoked.
    pub revoked_at: Option<u64>,
}

/// What a revocation reached.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Revoked {
    /// The keys named, and any that fell with them.
    pub revoked: Vec<KeyInfo>,
    /// The keys named whose enrolment still waited for votes. They can never be enrolled now.
    pub cancelled: Vec<PublicKey>,
    /// The position of the present policy, if a key that fell signed it since the position given.
    /// A revocation does not undo a policy, so an owner should read it.
    pub policy_to_check: Option<u64>,
    /// The position from which their word is withdrawn, if one was given.
    pub since: Option<u64>,
    /// What they had vouched for from there on.
    pub withdrawn: Vec<Withdrawn>,
}

impl Ledger {
    /// Every key that is or was enrolled, oldest first.
    pub fn keys(&self) -> Result<Vec<KeyInfo>> {
        let mut keys: Vec<_> = self.read(|view| Ok(view.rows().map(KeyInfo::of).collect()))?;
        keys.sort_by_key(|key| key.enrolled_at);
        Ok(keys)
    }

    /// Votes to give `key` to the principal `name`. An agent's key needs no quorum.
    pub fn enrol(
        &mut self,
        signer: &Signer,
        key: PublicKey,
        name: &str,
        roles: &[Role],
    ) -> Result<Tally> {
        self.add_key(signer, &Enrolment::new(key, name, roles))
    }

    /// Revokes every key of a principal and of their agents, or the key with a fingerprint. With `since`, what they
    /// raised, approved, cleared or enrolled from that position on goes back before a reviewer.
    /// A key whose enrolment still waits for votes counts too.
    pub fn revoke(
        &mut self,
        signer: &Signer,
        name_or_fingerprint: &str,
        since: Option<u64>,
        reason: &str,
    ) -> Result<Revoked> {
        require_reason(reason)?;
        let first = self.size();
        if let Some(since) = since.filter(|since| *since > first) {
            let message = format!("there is no position {since}: the log has {first} events");
            return Err(Error::input(
                "bad-position",
                message,
                "find the first doubtful event with `credence log`",
            ));
        }
        let (mut named, known) = (
            self.read(|view| {
                let candidates = enrolled(view).chain(awaiting_votes(view)).collect();
                let own = pick(candidates, name_or_fingerprint)?;
                // Agents' keys go first, or they would fall with their person's before their turn.
                Ok([people::agents_of(view, name_or_fingerprint), own].concat())
            })?,
            self.keys()?,
        );
        let info_of = |key: &PublicKey| known.iter().find(|info| info.fingerprint == *key);
        // The signer's own key goes last, since it signs the others.
        named.sort_by_key(|key| *key == signer.public_key());
        let mut group = Group::default();
        let is_live = |key: &&PublicKey| info_of(key).is_none_or(|info| info.revoked_at.is_none());
        for key in named.iter().filter(|key| is_live(key) || since.is_some()) {
            group.push(|texts| Revoke {
                key: *key,
                since,
                reason: texts.add(reason, Sensitivity::Internal),
            });
        }
        let approved = self.read(|view| Ok(people::approvals(view)))?;
        self.write(signer, group)?;
        let withdrawn = self.read(|view| Ok(people::withdrawn(view, first, &approved)))?;
        let mut revoked = self.keys()?;
        revoked.retain(|key| key.revoked_at >= Some(first) || named.contains(&key.fingerprint));
        let policy_to_check = self.read(|view| {
            let by_revoked = |at: &u64| {
                view.record(*at).is_some_and(|it| {
                    revoked.iter().any(|key| key.fingerprint == it.envelope().signer)
                })
            };
            Ok(view
                .policy()
                .set_by
                .map(|(_, at)| at)
                .filter(|at| since.is_some_and(|since| *at >= since))
                .filter(by_revoked))
        })?;
        named.retain(|key| info_of(key).is_none());
        Ok(Revoked { revoked, cancelled: named, policy_to_check, since, withdrawn })
    }
}

impl KeyInfo {
    fn of(key: Key) -> Self {
        let Key { key, principal, roles, person, enrolled_at, revoked_at, .. } = key;
        Self {
            name: principal,
            fingerprint: key,
            key_type: key.key_type(),
            public_key: openssh_line(&key),
            person,
            roles,
            enrolled_at,
            revoked_at,
        }
    }
}

/// The keys of the principal `typed`, or the one key whose fingerprint starts or ends with it.
pub(crate) fn find_keys(view: &View, typed: &str) -> Result<Vec<PublicKey>> {
    pick(enrolled(view).collect(), typed)
}

fn enrolled(view: &View) -> impl Iterator<Item = (PublicKey, String)> {
    view.rows::<Key>().map(|key| (key.key, key.principal))
}

fn awaiting_votes(view: &View) -> impl Iterator<Item = (PublicKey, String)> {
    view.rows::<Ballot>().filter_map(|ballot| match ballot.proposal {
        Proposal::Enrol(enrol) => Some((enrol.key, enrol.principal)),
        _ => None,
    })
}

fn pick(candidates: Vec<(PublicKey, String)>, typed: &str) -> Result<Vec<PublicKey>> {
    let typed = typed.trim();
    let part = typed.trim_start_matches("SHA256:");
    let has_fingerprint = |key: &PublicKey| {
        let fingerprint = key.to_string();
        part.len() >= MIN_FINGERPRINT_PART
            && (fingerprint.trim_start_matches("SHA256:").starts_with(part)
                || fingerprint.ends_with(part))
    };
    // Sets, because rival enrolments may name one key.
    let named = candidates.iter().filter(|(_, name)| name.to_lowercase() == typed.to_lowercase());
    let by_name: BTreeSet<_> = named.map(|(key, _)| *key).collect();
    let by_fingerprint: BTreeSet<_> =
        candidates.iter().map(|(key, _)| *key).filter(has_fingerprint).collect();
    let hint = "`credence key list` shows names and fingerprints, and `credence status` those that wait for votes";
    match (by_name.is_empty(), by_fingerprint.len()) {
        (false, 0) => Ok(Vec::from_iter(by_name)),
        (true, 1) => Ok(Vec::from_iter(by_fingerprint)),
        (true, 0) => Err(Error::input(
            "unknown-key",
            format!("no key has the name or fingerprint {typed:?}"),
            hint,
        )),
        _ => Err(Error::ambiguous(format!("{typed:?} matches more than one key"), hint)),
    }
}

pub(crate) fn check_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if is_name(name) && printable(name) == name && !name.starts_with("SHA256:") {
        return Ok(name);
    }
    Err(Error::input(
        "bad-name",
        format!("{name:?} cannot name a principal"),
        "use 1 to 128 bytes of visible characters",
    ))
}
