//! The digest by which the ledger knows a file.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use sha2::{Digest, Sha256};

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

/// [`digest`] of a file that may be too large to hold.
pub(crate) fn file_digest(path: &Path) -> io::Result<[u8; 32]> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    let (mut raw, mut folded, mut is_text, mut held_return) =
        (Sha256::new(), Sha256::new(), true, false);
    loop {
        let chunk = file.fill_buf()?;
        if held_return && !chunk.starts_with(b"\n") {
            folded.update(b"\r");
        }
        if chunk.is_empty() {
            return Ok(if is_text { folded } else { raw }.finalize().into());
        }
        raw.update(chunk);
        is_text &= memchr::memchr(0, chunk).is_none();
        held_return = chunk.ends_with(b"\r");
        let mut from = 0;
        for carriage_return in memchr::memmem::find_iter(chunk, b"\r\n") {
            folded.update(&chunk[from..carriage_return]);
            from = carriage_return + 1;
        }
        folded.update(&chunk[from..chunk.len() - usize::from(held_return)]);
        let length = chunk.len();
        file.consume(length);
    }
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

    #[test]
    fn a_streamed_digest_is_that_of_the_whole_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for ending in ["", "\r", "\r\n", "\r\r\n", "\rb\r\n", "\r\n\0"] {
            let bytes = "a".repeat((64 << 10) - 1) + ending;
            std::fs::write(&file, &bytes).unwrap();
            assert_eq!(file_digest(file.path()).unwrap(), digest(bytes.as_bytes()), "{ending:?}");
        }
    }
}
