//! Exact token counts in the o200k vocabulary.

use std::{sync::Once, thread};

/// The number of o200k tokens in `text`.
///
/// The first call loads the vocabulary, which takes longer than most commands. A token is at
/// least one byte, so a caller whose byte count is already within its budget need not call this.
pub(crate) fn count(text: &str) -> usize {
    if text.is_empty() { 0 } else { bpe_openai::o200k_base().count(text) }
}

/// Starts loading the vocabulary beside the caller's other work.
pub(crate) fn preload() {
    static STARTED: Once = Once::new();
    // If no thread can be had, the first `count` does the loading.
    STARTED.call_once(|| _ = thread::Builder::new().spawn(bpe_openai::o200k_base));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_tokens_and_not_bytes() {
        assert_eq!(count(""), 0);
        assert_eq!(count("Hello, world!"), 4);
        assert_eq!(count("1234567890"), 4);
    }
}
