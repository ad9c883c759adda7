//! The write-ahead copy of the log, in the line format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use ledger_format::MAX_LINE_BYTES;

use crate::{Error, Result, platform};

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
            let cut = platform::truncate(&self.file, &self.path, self.length);
            self.is_sound = cut.and_then(|()| self.file.sync_data()).is_ok();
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

pub(super) fn copy_after(journal: &Path, events: u64, copy: &Path) -> Result<()> {
    let copied = File::create(copy).map(BufWriter::new).and_then(|mut file| {
        lines_after(journal, events).try_for_each(|line| file.write_all(&line?))?;
        file.into_inner()?.sync_all()
    });
    copied.map_err(|cause| Error::io("write", copy, cause))
}

/// Whether all that follows `events` events is one line with no end: the mark of a torn write.
pub(crate) fn is_torn_after(log: &Path, events: u64) -> bool {
    lines_after(log, events).all(|line| line.is_ok_and(|line| !line.ends_with(b"\n")))
}

/// The lines of a log, each with its line break, whatever they hold. None if it is gone.
pub(crate) fn raw_lines(log: &Path) -> impl Iterator<Item = Result<Vec<u8>>> {
    let lines = log.exists().then(|| lines(log)).into_iter().flatten();
    lines.map(|line| line.map_err(|cause| Error::io("read", log, cause)))
}

/// A line past the limit comes in parts.
fn lines(log: &Path) -> impl Iterator<Item = io::Result<Vec<u8>>> + use<> {
    let mut input = Some(File::open(log).map(BufReader::new));
    std::iter::from_fn(move || {
        let read = input.take()?.and_then(|mut reader| {
            let mut line = Vec::new();
            reader.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
            input = Some(Ok(reader));
            Ok((!line.is_empty()).then_some(line))
        });
        read.transpose()
    })
}

fn lines_after(log: &Path, mut events: u64) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    lines(log).skip_while(move |line| {
        let Some(line) = line.as_ref().ok().filter(|_| events > 0) else { return false };
        events -= u64::from(!line.trim_ascii().is_empty());
        true
    })
}
