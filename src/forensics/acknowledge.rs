//! Accepting that a violation stays in history.

use ledger_format::{Acknowledge, Sensitivity};

use crate::{
    Error, Ledger, Result, Signer,
    ledger::{Group, View, require_reason},
    rules::{Rule, Violation},
};

impl Ledger {
    /// Accepts, as an owner, the violation that `verify` reports at `position`. It still has no
    /// effect, but no longer fails the audit. Gives the positions of the violations that remain.
    pub fn acknowledge(
        &mut self,
        signer: &Signer,
        position: u64,
        reason: &str,
    ) -> Result<Vec<u64>> {
        require_reason(reason)?;
        let (event, mut open) = self
            .read(|view| Ok((view.known_record(position)?.envelope().id, open_violations(view))))?;
        if !open.contains(&position) {
            let hint = open.first().map_or("there is none to acknowledge".to_owned(), |first| {
                format!("the first is at position {first}; `credence verify` lists them all")
            });
            let message = format!("there is no open violation at position {position}");
            return Err(Error::refused(Rule::Precondition.id(), message, hint));
        }
        let group = Group::of(|texts| Acknowledge {
            event,
            reason: texts.add(reason, Sensitivity::Internal),
        });
        self.write(signer, group)?;
        open.retain(|other| *other != position);
        Ok(open)
    }
}

fn open_violations(view: &View) -> Vec<u64> {
    let mut open: Vec<_> =
        view.rows::<Violation>().filter(|it| !it.acknowledged).map(|it| it.position).collect();
    open.sort_unstable();
    open
}
