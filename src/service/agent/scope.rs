//! Holding an agent to one scope.

use ledger_format::Scope;

use super::Agent;
use crate::{Citation, Error, NewClaim, Result, rules::gate};

impl Agent {
    pub(in crate::service) fn held_to(self, scope: Option<Scope>) -> Self {
        Self { scope, ..self }
    }

    /// The scope of a call that `asked` for this one, or for none.
    pub(crate) fn scope_for(&self, asked: Option<Scope>) -> Result<Option<Scope>> {
        match (&self.scope, asked) {
            (Some(own), Some(asked)) if *own != asked => Err(outside(own, "another scope")),
            (own, asked) => Ok(asked.or_else(|| own.clone())),
        }
    }

    /// `note`, if it keeps to the scope. A citation of a file becomes a label, so that no file is read.
    pub(super) fn confined(&self, note: &NewClaim) -> Result<NewClaim> {
        let Some(own) = &self.scope else { return Ok(note.clone()) };
        self.scope_for(Some(note.scope.clone()))?;
        if let Some(replaced) = &note.replaces {
            self.require_in_scope(replaced)?;
            if self.with(|ledger| ledger.read(|view| view.find_belief(replaced)))?.1.scope != *own {
                return Err(outside(own, "a global belief's place"));
            }
        }
        note.evidence
            .iter()
            .filter_map(Citation::belief)
            .try_for_each(|it| self.require_in_scope(it))?;
        let evidence = note.evidence.iter().cloned().map(Citation::without_file).collect();
        Ok(NewClaim { evidence, ..note.clone() })
    }

    /// A claim's scope never changes, so this need not share a turn with the work that follows it.
    pub(super) fn require_in_scope(&self, belief: &str) -> Result<()> {
        let Some(own) = &self.scope else { return Ok(()) };
        match self.with(|ledger| ledger.read(|view| view.find_belief(belief))) {
            Ok((_, claim)) if gate::is_in_scope(&claim, Some(own)) => Ok(()),
            Ok(_) => Err(outside(own, "a belief of another scope")),
            // The message names the matches, which may be another scope's.
            Err(error) if error.is_ambiguous() => Err(error.reworded(
                |_| format!("{belief:?} matches more than one belief"),
                "give the whole id",
            )),
            Err(error) => Err(error),
        }
    }

    /// For work that reads the project's files, which belong to no scope.
    pub(crate) fn require_unscoped(&self, work: &str) -> Result<()> {
        self.scope.as_ref().map_or(Ok(()), |own| Err(outside(own, work)))
    }
}

fn outside(own: &Scope, what: &str) -> Error {
    Error::refused(
        "scope",
        format!("this token is held to {own}, so it cannot use {what}"),
        "leave the scope out, or use a token from `credence token new` that has the right one",
    )
}
