//! The core's replay, and its rejections as errors with a next step.

use ledger_core::Rejection;
pub(crate) use ledger_core::replay::Replay;
use ledger_format::Flaw;

use crate::Error;

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        let message = rejection.to_string();
        match rejection {
            Rejection::Flawed { flaw: flaw @ Flaw::NewerRelease, .. } => Self::unavailable(
                flaw.id(),
                flaw.to_string(),
                "install a newer release of Credence",
            ),
            Rejection::Flawed { flaw: flaw @ Flaw::Unreadable(_), .. } => {
                Self::unavailable(flaw.id(), flaw.to_string(), "check the file and try again")
            }
            Rejection::Flawed { flaw, .. } => Self::refused(
                flaw.id(),
                message,
                "get an unaltered copy of the ledger; `credence verify FILE` checks one",
            ),
            Rejection::OtherLedger { .. } => Self::refused(
                "ledger-id",
                message,
                "check where this ledger came from; change the pin only if the team has moved to a new one",
            ),
            Rejection::Breached(breach) => {
                Self::refused(breach.rule, message, "`credence verify` lists every finding")
            }
        }
    }
}

pub(crate) fn flaw_error(position: u64, flaw: &Flaw) -> Error {
    Rejection::Flawed { position, flaw: flaw.clone() }.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind::{Refused, Unavailable};

    #[test]
    fn a_log_that_could_not_be_judged_is_not_called_altered() {
        let unreadable = Flaw::Unreadable("the disk failed".to_owned());
        let flaws = [Flaw::NewerRelease, unreadable, Flaw::Signature];
        assert_eq!(flaws.map(|it| flaw_error(1, &it).kind()), [Unavailable, Unavailable, Refused]);
    }
}
