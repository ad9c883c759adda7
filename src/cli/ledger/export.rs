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
    // The export takes the name over, so a pipe, device or link there would be destroyed.
    let is_special = arguments.file.symlink_metadata().is_ok_and(|found| !found.is_file());
    if is_special || arguments.file.as_os_str() == "-" {
        let message = format!("`{}` is not a regular file", arguments.file.display());
        return Err(crate::Error::input("bad-path", message, "name a file to write"));
    }
    let ledger = session.ledger()?;
    if session.is_agent(&ledger)? {
        return Err(crate::Error::refused(
            "authority",
            "an export would take an agent past the gate",
            "read with `credence recall`",
        ));
    }
    session.print(&ledger.export(&arguments.file, arguments.up_to)?, |exported| {
        format!(
            "Wrote {} events to {}; pieces of text withheld: {}.",
            exported.events,
            arguments.file.display(),
            exported.withheld
        )
    })
}
