//! People joining and leaving, and repositories joining.

use ledger_format::PublicKey;

use super::Reviewer;
use crate::{At, Enrolment, Result, Revoked, Tally, read_public_key};

impl Reviewer {
    /// Enrols a key, or votes to. See [`crate::Ledger::add_key`].
    pub fn add_key(&self, enrolment: &Enrolment) -> Result<Tally> {
        self.write(|ledger, signer| ledger.add_key(signer, enrolment))
    }

    /// Enrols a newcomer and, once they have the votes, the agent key of their checkout.
    pub fn admit(&self, person: &Enrolment, agent_key: PublicKey) -> Result<Vec<Tally>> {
        self.write(|ledger, signer| {
            let mut tallies = vec![ledger.add_key(signer, person)?];
            if tallies[0].effective {
                let agent = Enrolment::of_agent(agent_key, &person.name);
                tallies.push(ledger.add_key(signer, &agent)?);
            }
            Ok(tallies)
        })
    }

    /// Enrols this checkout's agent key as the signer's own.
    pub fn enrol_own_agent(&self) -> Result<Tally> {
        let agent_key = read_public_key(self.service.agent_key_path()?)?;
        self.write(|ledger, signer| {
            let person = ledger.read(|view| view.active_key(&signer.public_key()))?.principal;
            ledger.add_key(signer, &Enrolment::of_agent(agent_key, &person))
        })
    }

    /// Makes this checkout's name known to the team, so that every other is asked for its own.
    pub fn announce_repository(&self) -> Result<()> {
        self.write(|ledger, signer| ledger.announce_repository(signer))
    }

    /// As [`Reviewer::revoke`], from a position or a time. A time stands for the first event, by
    /// anyone, that is dated at or after it.
    pub fn revoke_since(&self, name_or_key: &str, since: At, reason: &str) -> Result<Revoked> {
        self.write(|ledger, signer| {
            let since = match since {
                At::Position(position) => position,
                At::Time(time) => ledger.first_position_since(time)?,
                At::Now => ledger.size(),
            };
            ledger.revoke(signer, name_or_key, Some(since), reason)
        })
    }
}
