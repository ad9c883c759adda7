//! Opening and lifting quarantines, on beliefs, files and sources alike.

use ledger_format::{Clear, EventId, Role, Security, Target};

use super::{Case, Judged};
use crate::{
    event::{PRECONDITION, QUARANTINE_ONE_WAY},
    state::{Ballot, Demotion, Proposal, Quarantine, Vouching},
};

impl Case<'_> {
    pub(super) fn quarantine(&mut self, target: &Target) -> Judged {
        const GUARDS: &[Role] = &[Role::Reviewer, Role::Probe, Role::Sentinel];
        let &Target::Belief(named) = target else {
            self.needs(GUARDS)?;
            self.needs_grant(None)?;
            self.open_own_quarantine(target);
            return Ok(());
        };
        if self.acts_as(Role::Agent) {
            self.check_own_belief(self.belief(named)?)?;
        } else {
            self.needs(GUARDS)?;
        }
        let id = self.belief_to_lower(named);
        let Ok(belief) = self.belief(id) else { return Ok(()) };
        if belief.is_endorsed() {
            self.needs_grant(Some(id))?;
        }
        self.open_own_quarantine(&Target::Belief(id));
        Ok(())
    }

    pub(super) fn clear(&mut self, clear: &Clear) -> Judged {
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
        let is_open = |&id| self.state.open_quarantines.contains_key(&(target.clone(), id));
        PRECONDITION
            .race("it names a quarantine that is not open")
            .unless(lifts.iter().all(is_open))?;

        let proposal = Proposal::Clearance { lifts: lifts.clone(), signals: signals.clone() };
        let Some(votes) = self.vote(Ballot::Clearance(target.clone()), proposal)? else {
            return Ok(());
        };
        self.vouch_for_result(&votes, &Vouching::Clearance(Box::new(clear.clone())));
        lifts.iter().for_each(|&id| self.state.open_quarantines.remove((target.clone(), id)));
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
        self.open_quarantines(&clear.target, &clear.lifts, Demotion::default());
    }

    /// Opens the quarantine that has this event's id.
    pub(super) fn open_own_quarantine(&mut self, target: &Target) {
        let belief = if let Target::Belief(id) = target { Some(*id) } else { None };
        let (id, is_ungranted) = (self.event.envelope.id, self.is_ungranted(belief));
        self.state.quarantines.set(id, Quarantine { position: self.event.position, is_ungranted });
        self.open_quarantines(target, &[id], Demotion { is_ungranted, repo: None });
    }

    fn open_quarantines(&mut self, target: &Target, ids: &[EventId], demotion: Demotion) {
        ids.iter().for_each(|&id| self.state.open_quarantines.add((target.clone(), id)));
        self.demote_target(target.clone(), demotion);
        self.update_security(target);
    }

    /// Brings a belief's security in line with its open quarantines.
    fn update_security(&mut self, target: &Target) {
        let Target::Belief(id) = target else { return };
        let is_quarantined = self.state.is_quarantined(target);
        self.state.beliefs.edit(*id, |belief| match belief.security {
            Security::Malicious => {}
            _ if is_quarantined => belief.security = Security::Quarantined,
            _ => belief.security = Security::Clean,
        });
    }
}
