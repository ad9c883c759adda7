//! Reading and hashing the files that users name.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Reads a whole file, refusing one of more than `limit_bytes`.
pub(crate) fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, cause))?;
    if bytes.len() as u64 > limit_bytes {
        return Err(Error::input(
            "too-large",
            format!("`{}` is over the limit of {limit_bytes} bytes", path.display()),
            "check that this is the file you meant",
        ));
    }
    Ok(bytes)
}

/// Reads a whole text file, without its byte order mark.
pub(crate) fn read_text(path: &Path, limit_bytes: u64) -> Result<String> {
    decode(&read_bytes(path, limit_bytes)?).map(Cow::into_owned).ok_or_else(|| {
        Error::input(
            "not-text",
            format!("`{}` is not UTF-8 text", path.display()),
            "save it as UTF-8",
        )
    })
}

/// The text of UTF-8 bytes, or of UTF-16 bytes behind a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then_some(text)
}

/// SHA-256 of a file, with CRLF folded to LF unless it holds a NUL byte (git's test for text),
/// so that one approval holds on every checkout.
pub(crate) fn digest(bytes: &[u8]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    let mut from = 0;
    if memchr::memchr(0, bytes).is_none() {
        for carriage_return in memchr::memmem::find_iter(bytes, b"\r\n") {
            hasher.update(&bytes[from..carriage_return]);
            from = carriage_return + 1;
        }
    }
    hasher.chain_update(&bytes[from..]).finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_change_the_digest_of_binary_files_only() {
        assert_eq!(digest(b"a\r\nb\r\n"), <[u8; 32]>::from(Sha256::digest(b"a\nb\n")));
        assert_ne!(digest(b"a\rb"), digest(b"ab"));
        assert_ne!(digest(b"\0a\r\n"), digest(b"\0a\n"));
    }
}
