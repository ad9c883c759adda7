//! Which session an agent's call belongs to, and the record of what that session did.

use super::Agent;
use crate::{
    Ledger, NewClaim, Result, Signer,
    activity::{Batch, CallKey, Calls, has_intake, is_known_session, session_in_environment},
    service::Service,
};

impl Service {
    /// The session whose hook announced this call, if just one did.
    pub(crate) fn session_of_call(&self, call: &CallKey) -> Option<String> {
        let (_, store) = self.project().existing_store().ok()?;
        Calls::in_store(&store.0).session_of(call)
    }
}

impl Agent {
    /// Logs the actions that hooks have seen, of each session whose batch `is_due`.
    pub(crate) fn log_actions(&self, is_due: impl Fn(&Batch) -> bool) -> Result<()> {
        self.write(|ledger, signer| ledger.log_actions(signer, is_due))
    }

    /// The same agent in the session that runs this command with these arguments, if that is known.
    /// Nobody asked for receipts here, so an agent that could not sign one stays outside the session.
    pub(crate) fn in_session_of_command(self, arguments: &[String]) -> Result<Self> {
        let announced = self.service.session_of_call(&CallKey::of_command(arguments));
        let can_sign = || {
            let store = self.service.project().existing_store();
            store.is_ok_and(|(_, store)| tempfile::tempfile_in(store.0).is_ok())
                && self.require_active().is_ok()
        };
        match announced.or_else(session_in_environment).filter(|_| can_sign()) {
            Some(session) => self.in_session(Some(session)),
            None => Ok(self),
        }
    }

    /// Writes a note, after what its session has read.
    pub(super) fn write_note<T>(
        &self,
        note: &NewClaim,
        write: impl FnOnce(&mut Ledger, &Signer, &NewClaim) -> Result<T>,
    ) -> Result<T> {
        let note = &self.confined(note)?;
        self.write(|ledger, signer| {
            // Naming another session must not hide what this one has read.
            if let Some(own) = self.session_id().filter(|own| note.session.as_deref() != Some(own))
            {
                log_intake(ledger, signer, Some(own))?;
                if ledger.read(|view| Ok(has_intake(view, own)))? {
                    let note = NewClaim { session: Some(own.to_owned()), ..note.clone() };
                    return write(ledger, signer, &note);
                }
            }
            log_intake(ledger, signer, note.session.as_deref())?;
            write(ledger, signer, note)
        })
    }
}

/// Puts what a session has read into the log ahead of its note, so that every copy of the ledger that
/// has the note can tell what came before it.
fn log_intake(ledger: &mut Ledger, signer: &Signer, session: Option<&str>) -> Result<()> {
    // Hooks watch only the project's own agent.
    let watched = ledger.agent_key_path().and_then(|path| crate::read_public_key(path).ok());
    if watched != Some(signer.public_key()) {
        return Ok(());
    }
    ledger.log_actions(signer, |batch| {
        let may_be_own = !is_known_session(session)
            || batch.session.as_deref().is_none_or(|other| Some(other) == session);
        may_be_own && batch.actions.iter().any(|action| action.is_intake())
    })
}
