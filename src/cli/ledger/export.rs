//! `credence export`

use std::path::PathBuf;

use crate::{
    Result, Sensitivity,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Where to write it
    file: PathBuf,
    /// Leave out text that is more sensitive than this; the export still verifies
    #[arg(long, value_name = "SENSITIVITY", default_value = "secret")]
    up_to: Sensitivity,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    session.print(&session.investigator()?.export(&arguments.file, arguments.up_to)?, |exported| {
        format!(
            "Wrote {} events to {}; pieces of text withheld: {}.",
            exported.events,
            arguments.file.display(),
            exported.withheld
        )
    })
}
