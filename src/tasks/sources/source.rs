//! One input, and its text.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use tempfile::TempPath;

use super::blocks::Blocks;
use crate::{
    process::{self, Failure, Limits},
    tasks::documents::{Evidence, Locator},
};

/// For `pdftotext` and `git diff`.
pub(super) const CONVERTER_LIMITS: Limits =
    Limits { time: Duration::from_secs(300), output_bytes: 1 << 30 };
/// No more than the smallest quote limit, since a converter's complaint may repeat its input.
const COMPLAINT_CHARS: usize = 40;
const SHORTEST_HOLE_BYTES: usize = 16;

/// One thing to read.
#[derive(Debug, Clone)]
pub(in crate::tasks) struct Source {
    /// As evidence names it.
    pub name: String,
    pub file: PathBuf,
    /// Its input's place in the spec.
    pub input: usize,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub(in crate::tasks) enum Form {
    Text,
    Image,
    /// Cited by the call that produced it. If it is not to be kept, the file goes with this value.
    ToolOutput {
        call: Locator,
        _scratch: Option<Arc<TempPath>>,
    },
}

/// Why a file gave no text.
#[derive(Debug, Clone)]
pub(in crate::tasks) enum Unread {
    /// Nothing is there, so whatever cites it is wrong.
    Missing,
    /// It may well say what is claimed, but we cannot look.
    Because(String),
}

impl Source {
    /// Evidence for `quote`, which lies in lines `start` to `end`.
    pub fn cite(&self, start: u64, end: u64, quote: &str) -> Evidence {
        let locator = match &self.form {
            Form::ToolOutput { call, .. } => call.clone(),
            Form::Text | Form::Image => Locator::LineRange { path: self.name.clone(), start, end },
        };
        Evidence { source: self.name.clone(), locator, quote: Some(quote.into()), quote_hash: None }
    }

    /// The text in blocks of about `block_bytes`, unless it is binary.
    pub fn blocks(&self, block_bytes: usize) -> Result<Blocks, Unread> {
        let mut text = open_text(&self.file)?;
        let mut start = Vec::new();
        // A read that fails here fails again in `Blocks`, which reports it after the text before it.
        let failure = text.by_ref().take(8000).read_to_end(&mut start).err();
        if is_binary(&start) {
            return Err(Unread::Because("it is not text".into()));
        }
        let rest: Box<dyn Read + Send> = match failure {
            Some(cause) => Box::new(Broken(cause)),
            None => text,
        };
        Ok(Blocks::new(Box::new(io::Cursor::new(start).chain(rest)), block_bytes))
    }
}

/// A crash leaves a long run of NULs in a log. Other files have them in ones and twos.
fn is_binary(start: &[u8]) -> bool {
    let mut runs = start.split(|&byte| byte != 0).filter(|run| !run.is_empty());
    runs.any(|run| run.len() < SHORTEST_HOLE_BYTES)
}

/// A log that was truncated under its writer starts with as many NULs as it had bytes.
fn skip_hole(bytes: impl Read) -> io::Result<impl Read> {
    let mut reader = BufReader::with_capacity(64 << 10, bytes);
    loop {
        match reader.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(reader),
            nuls => reader.consume(nuls),
        }
    }
}

/// A stream that has failed.
struct Broken(io::Error);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.to_string()))
    }
}

/// The text of a plain, gzip or PDF file, without a byte order mark.
pub(in crate::tasks) fn open_text(path: &Path) -> Result<Box<dyn Read + Send>, Unread> {
    let bytes = match open(path)? {
        (file, Packing::Plain) => Box::new(file) as Box<dyn Read + Send>,
        (file, Packing::Gzip) => Box::new(MultiGzDecoder::new(file)),
        (_, Packing::Pdf) => {
            let mut command = Command::new("pdftotext");
            command.args(["-layout", "-enc", "UTF-8", "-eol", "unix"]).arg(path).arg("-");
            Box::new(process::run(&mut command, b"", CONVERTER_LIMITS)?)
        }
    };
    Ok(Box::new(
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(skip_hole(bytes)?),
    ))
}

/// All of [`open_text`]. `purpose` says what the limit is for, as in "JSON is queried".
pub(in crate::tasks) fn read_whole(
    path: &Path,
    limit_bytes: u64,
    purpose: &str,
) -> Result<Vec<u8>, Unread> {
    let mut bytes = Vec::new();
    open_text(path)?.take(limit_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit_bytes {
        return Err(Unread::Because(format!("{purpose} in files of up to {limit_bytes} bytes")));
    }
    Ok(bytes)
}

/// Up to `length` bytes from `start`, counted after gzip is undone.
pub(in crate::tasks) fn read_bytes_at(
    path: &Path,
    start: u64,
    length: u64,
) -> Result<Vec<u8>, Unread> {
    let mut bytes = Vec::new();
    match open(path)? {
        (file, Packing::Gzip) => {
            let mut stream = MultiGzDecoder::new(file);
            io::copy(&mut stream.by_ref().take(start), &mut io::sink())?;
            stream.take(length).read_to_end(&mut bytes)?;
        }
        (mut file, Packing::Plain | Packing::Pdf) => {
            file.seek(io::SeekFrom::Start(start.min(file.metadata()?.len())))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
    }
    Ok(bytes)
}

enum Packing {
    Plain,
    Gzip,
    Pdf,
}

fn open(path: &Path) -> Result<(File, Packing), Unread> {
    // Opening a pipe or a device could wait for ever.
    if !path.metadata()?.is_file() {
        return Err(Unread::Missing);
    }
    let mut file = File::open(path)?;
    let mut magic = Vec::new();
    Read::by_ref(&mut file).take(5).read_to_end(&mut magic)?;
    file.rewind()?;
    let packing = match magic.as_slice() {
        [0x1f, 0x8b, ..] => Packing::Gzip,
        b"%PDF-" => Packing::Pdf,
        _ => Packing::Plain,
    };
    Ok((file, packing))
}

impl From<io::Error> for Unread {
    fn from(cause: io::Error) -> Self {
        use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
        match cause.kind() {
            NotFound | NotADirectory | InvalidFilename => Self::Missing,
            _ => Self::Because(cause.to_string()),
        }
    }
}

impl From<Failure> for Unread {
    fn from(failure: Failure) -> Self {
        Self::Because(failure.describe(COMPLAINT_CHARS))
    }
}

impl std::fmt::Display for Unread {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Missing => "there is no such file",
            Self::Because(cause) => cause,
        })
    }
}
