//! Reading the files that users name, within a limit.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use crate::{Error, Result};

/// Reads a whole file, refusing one of more than `limit_bytes`.
pub(crate) fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    read_stream(file, path, limit_bytes)
}

/// Reads a whole text file, without its byte order mark.
pub(crate) fn read_text(path: &Path, limit_bytes: u64) -> Result<String> {
    require_text(&read_bytes(path, limit_bytes)?, path)
}

/// As [`read_text`], for standard input.
pub(crate) fn read_standard_input(limit_bytes: u64) -> Result<String> {
    let name = Path::new("standard input");
    require_text(&read_stream(std::io::stdin(), name, limit_bytes)?, name)
}

/// The text of UTF-8 bytes, or of UTF-16 bytes behind a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then_some(text)
}

fn read_stream(stream: impl Read, name: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(limit_bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::unreadable(name, cause))?;
    if bytes.len() as u64 > limit_bytes {
        return Err(Error::input(
            "too-large",
            format!("`{}` is over the limit of {limit_bytes} bytes", name.display()),
            "check that this is the file you meant",
        ));
    }
    Ok(bytes)
}

fn require_text(bytes: &[u8], name: &Path) -> Result<String> {
    decode(bytes).map(Cow::into_owned).ok_or_else(|| {
        Error::input(
            "not-text",
            format!("`{}` is not UTF-8 text", name.display()),
            "save it as UTF-8",
        )
    })
}
