//! `credence merge`

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use ledger_format::MAX_LINE_BYTES;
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
        let (mut input, mut copy) = (BufReader::new(File::open(pipe)?), NamedTempFile::new()?);
        let mut line = Vec::new();
        // A line past the limit ends the copy, and is refused when that is read.
        while line.last().is_none_or(|last| *last == b'\n') {
            line.clear();
            if input.by_ref().take(MAX_LINE_BYTES as u64 + 3).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            copy.write_all(&line)?;
        }
        io::Result::Ok(copy)
    };
    copy().map_err(|cause| crate::Error::unreadable(pipe, cause))
}
