//! Opening and lifting quarantines, on beliefs and files alike.

use ledger_format::{Clear, EventId, Role, Security, Target};

use super::{Case, Ruling};
use crate::{
    event::{PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Ballot, Demoted, Proposal, Vouching},
};

impl Case<'_> {
    pub(super) fn quarantine(&mut self, target: &Target) -> Ruling {
        match target {
            Target::Belief(id) if self.acts_as(Role::Agent) => {
                self.check_own_belief(&self.belief(*id)?)?;
            }
            _ => self.needs(&[Role::Reviewer, Role::Probe, Role::Sentinel])?,
        }
        if !matches!(target, Target::Belief(id) if self.belief(*id).is_err()) {
            self.open_quarantines(target, &[self.event.envelope.id]);
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, clear: &Clear) -> Ruling {
        let Clear { target, lifts, signals, .. } = clear;
        QUARANTINE_ONE_WAY
            .broken("only a reviewer may lift a quarantine")
            .unless(self.acts_as(Role::Reviewer))?;
        if let Target::Belief(id) = target {
            let is_malicious = self.belief(*id)?.security == Security::Malicious;
            QUARANTINE_ONE_WAY.race("`malicious` is final").when(is_malicious)?;
        }
        PRECONDITION
            .race("it names nothing to clear")
            .when(lifts.is_empty() && signals.is_empty())?;
        let is_open = |&id| self.state.quarantines.contains_key(&(target.clone(), id));
        PRECONDITION
            .race("it names a quarantine that is not open")
            .unless(lifts.iter().all(is_open))?;

        let proposal = Proposal::Clearance { lifts: lifts.clone(), signals: signals.clone() };
        let Some(votes) = self.vote(Role::Reviewer, Ballot::Clearance(target.clone()), proposal)?
        else {
            return Ok(());
        };
        self.vouch_for_result(&votes, &Vouching::Clearance(Box::new(clear.clone())));
        lifts.iter().for_each(|&id| self.state.quarantines.remove((target.clone(), id)));
        if let Target::File(file) = target {
            for signal in signals {
                self.state.cleared_signals.add((file.clone(), signal.clone()));
            }
        }
        self.update_security(target);
        Ok(())
    }

    pub(super) fn undo_clearance(&mut self, clear: &Clear) {
        if let Target::File(file) = &clear.target {
            for signal in &clear.signals {
                self.state.cleared_signals.remove((file.clone(), signal.clone()));
            }
        }
        self.open_quarantines(&clear.target, &clear.lifts);
    }

    pub(super) fn open_quarantines(&mut self, target: &Target, ids: &[EventId]) {
        ids.iter().for_each(|&id| self.state.quarantines.add((target.clone(), id)));
        self.demote(Demoted::Target(target.clone()));
        self.update_security(target);
    }

    pub(super) fn is_quarantined(&self, target: &Target) -> bool {
        let mut from_first = self.state.quarantines.range((target.clone(), EventId([0; 16]))..);
        from_first.next().is_some_and(|((on, _), ())| on == target)
    }

    /// Brings a belief's security in line with its open quarantines.
    fn update_security(&mut self, target: &Target) {
        let Target::Belief(id) = target else { return };
        let is_quarantined = self.is_quarantined(target);
        self.state.beliefs.edit(*id, |belief| match belief.security {
            Security::Malicious => {}
            _ if is_quarantined => belief.security = Security::Quarantined,
            _ => belief.security = Security::Clean,
        });
    }
}
