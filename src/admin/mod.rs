//! Running a ledger: founding it, its keys and policy, its status, and proofs of what it holds.

mod attest;
mod init;
mod keys;
mod people;
mod policy;
mod policy_file;
mod status;
mod upgrade;
mod votes;

pub use attest::DetachedSignature;
pub(crate) use init::{SOLO_POLICY, login_name};
pub use keys::{KeyInfo, Revoked};
pub(crate) use keys::{check_name, find_keys};
pub use people::{Enrolment, Withdrawn};
pub(crate) use policy::ProposedPolicy;
pub(crate) use policy_file::PolicyFile;
pub use status::{LedgerStatus, Paths};
pub use upgrade::Upgraded;
pub(crate) use upgrade::unchecked_powers;
pub use votes::Tally;
