//! Why a log is not accepted.

use ledger_format::{Flaw, Hash};

use crate::audit::Breach;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Rejection {
    #[error("at position {position}: {flaw}")]
    Flawed { position: u64, flaw: Flaw },
    #[error("this is ledger {found}, not the pinned {pinned}")]
    OtherLedger { found: Hash, pinned: Hash },
    #[error("the ledger fails its audit at position {}: {}", .0.position, .0.message)]
    Breached(Breach),
}
