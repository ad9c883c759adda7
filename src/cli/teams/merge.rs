//! `credence merge`

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{report, with_merge_key};
use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An export of this ledger
    file: PathBuf,
}

pub(super) fn run(Arguments { file }: Arguments, session: &Session) -> Result<Outcome> {
    // A pipe may keep its reader waiting, and can be read only once.
    let spooled = (!file.is_file()).then(|| spool(&file)).transpose()?;
    let file = spooled.as_ref().map_or(file.as_path(), NamedTempFile::path);
    let merged = with_merge_key(session, |signer, has_another_key| {
        session.service()?.merge_file(file, signer, has_another_key)
    })?;
    report::warn_of_violations(&merged);
    session.print(&merged, report::describe_merge)
}

fn spool(pipe: &Path) -> Result<NamedTempFile> {
    let copy = || {
        let mut copy = NamedTempFile::new()?;
        io::copy(&mut File::open(pipe)?, &mut copy).map(|_| copy)
    };
    copy().map_err(|cause| crate::Error::unreadable(pipe, cause))
}
