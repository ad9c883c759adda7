//! Brings in another tool's memories, as beliefs that wait for review.
//!
//! ```no_run
//! use credence::service::{Service, import::{Format, Import}};
//!
//! # fn main() -> credence::Result<()> {
//! let agent = Service::open(".")?.project_agent()?;
//! let summary = agent.import(&Import::new("memories.json", Format::Mem0))?;
//! println!("{} new, {} skipped", summary.imported, summary.skipped);
//! # Ok(()) }
//! ```

use std::path::Path;

use super::{Agent, Service};
pub use crate::import::{DryRun, Format, Import, Preview, Problem, Summary};
use crate::{
    Result,
    context::{Reach, baseline::aiwg::AiwgPlan},
};

impl Agent {
    /// Writes each record as an unverified belief. The store is held only while a batch is written.
    /// Batches that were written before a failure stay, and a second run passes over them.
    pub fn import(&self, import: &Import) -> Result<Summary> {
        import.run(Some(&|claims| self.write(|ledger, signer| ledger.remember_all(signer, claims))))
    }
}

impl Service {
    /// What a reviewer would sign to adopt the AIWG baseline in `file`.
    pub(crate) fn plan_aiwg_baseline(&self, file: &Path) -> Result<AiwgPlan> {
        AiwgPlan::of(&self.survey(&Reach::default())?, file)
    }
}
