//! Bounds the values in JSON text before a tree is built of it. A value of two bytes takes a
//! hundred in memory, so a limit on size alone is not enough.

use std::io::{self, Read};

use serde::de::DeserializeOwned;

pub(crate) const MAX_VALUES: usize = 1_000_000;

/// A stream of JSON that fails once it has passed the limit.
pub(crate) struct Bounded<R> {
    stream: R,
    quotes: Quotes,
    values: usize,
}

/// Tells the syntax of JSON, or of JSONPath, from the strings in it.
#[derive(Default)]
pub(crate) struct Quotes {
    open: Option<u8>,
    escaped: bool,
}

/// `serde_json::from_str`, within the limit.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    check_count(json.as_bytes()).map_err(serde_json::Error::io)?;
    serde_json::from_str(json)
}

/// Fails if `json` has too many values. Whether it is JSON at all is left to the parser.
pub(crate) fn check_count(json: &[u8]) -> io::Result<()> {
    if json.len() < MAX_VALUES { Ok(()) } else { Bounded::new(()).count(json) }
}

impl<R> Bounded<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, quotes: Quotes::default(), values: 0 }
    }

    fn count(&mut self, bytes: &[u8]) -> io::Result<()> {
        let syntax = bytes.iter().filter(|&&byte| self.quotes.is_outside(byte));
        self.values += syntax.filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        if self.values > MAX_VALUES {
            return Err(io::Error::other(format!("it has over {MAX_VALUES} JSON values")));
        }
        Ok(())
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.count(&buffer[..length]).map(|()| length)
    }
}

impl Quotes {
    /// Takes the next byte, and says whether it is no part of a string.
    pub fn is_outside(&mut self, byte: u8) -> bool {
        match self.open {
            None if matches!(byte, b'"' | b'\'') => self.open = Some(byte),
            None => return true,
            Some(_) if self.escaped => self.escaped = false,
            Some(quote) if byte == quote => self.open = None,
            Some(_) => self.escaped = byte == b'\\',
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_count_only_outside_strings() {
        let commas = "0,".repeat(MAX_VALUES);
        assert!(check_count(format!(r#"["it's \"{commas}"]"#).as_bytes()).is_ok());
        assert!(check_count(format!(r#"["it's \\",{commas}0]"#).as_bytes()).is_err());
    }
}
