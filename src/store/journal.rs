//! The write-ahead copy of the log, in the line format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use ledger_format::MAX_LINE_BYTES;

use crate::{Error, Result};

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    /// The last line is whole but for its line break.
    lacks_line_break: bool,
    /// False after a write that could be neither finished nor undone.
    is_sound: bool,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut file = File::options().read(true).append(true).open(path)?;
            let (length, mut last) = (file.metadata()?.len(), [b'\n']);
            if length > 0 {
                file.seek(SeekFrom::End(-1))?;
                file.read_exact(&mut last)?;
            }
            Ok(Self {
                path: path.to_owned(),
                file,
                length,
                lacks_line_break: last != [b'\n'],
                is_sound: true,
            })
        };
        open().map_err(|cause| Error::io("open", path, cause))
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn is_sound(&self) -> bool {
        self.is_sound
    }

    /// A crash in here leaves a torn tail or whole groups that nobody was told of. Both are safe.
    pub fn append(&mut self, lines: &[u8]) -> Result<()> {
        if !self.is_sound {
            return Err(Error::io(
                "append to",
                &self.path,
                io::Error::other("an earlier write is in doubt"),
            ));
        }
        let line_break: &[u8] = if self.lacks_line_break { b"\n" } else { b"" };
        let written = self.file.write_all(line_break).and_then(|()| self.file.write_all(lines));
        if let Err(cause) = written.and_then(|()| self.file.sync_data()) {
            self.is_sound =
                self.file.set_len(self.length).and_then(|()| self.file.sync_data()).is_ok();
            return Err(Error::io("append to", &self.path, cause));
        }
        self.length += (line_break.len() + lines.len()) as u64;
        self.lacks_line_break = false;
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|cause| Error::io("sync", &self.path, cause))
    }
}

pub(super) fn copy_after(journal: &Path, lines: u64, copy: &Path) -> Result<()> {
    let copied = after(journal, lines).and_then(|mut rest| {
        let mut file = File::create(copy)?;
        io::copy(&mut rest, &mut file).and_then(|_| file.sync_all())
    });
    copied.map_err(|cause| Error::io("write", copy, cause))
}

pub(super) fn is_torn_after(journal: &Path, lines: u64) -> bool {
    after(journal, lines)
        .is_ok_and(|rest| rest.bytes().all(|byte| byte.is_ok_and(|byte| byte != b'\n')))
}

fn after(journal: &Path, mut lines: u64) -> io::Result<BufReader<File>> {
    let mut reader = BufReader::new(File::open(journal)?);
    let mut line = Vec::new();
    while lines > 0 && reader.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? > 0
    {
        lines -= u64::from(!line.trim_ascii().is_empty());
        line.clear();
    }
    Ok(reader)
}
