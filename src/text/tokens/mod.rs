//! Exact token counts in the o200k vocabulary.

use std::{sync::Once, thread};

/// The number of o200k tokens in `text`.
///
/// The first call loads the vocabulary, which takes longer than most commands. A token is at
/// least one byte, so a caller whose byte count is already within its budget need not call this.
pub(crate) fn count(text: &str) -> usize {
    if text.is_empty() { 0 } else { vocabulary().map_or(text.len(), |it| it.count(text)) }
}

/// Starts loading the vocabulary beside the caller's other work.
pub(crate) fn preload() {
    static STARTED: Once = Once::new();
    // If no thread can be had, the first `count` does the loading.
    STARTED.call_once(|| _ = thread::Builder::new().spawn(vocabulary));
}

fn vocabulary() -> Option<&'static tiktoken::CoreBpe> {
    let vocabulary = tiktoken::get_encoding("o200k_base");
    debug_assert!(vocabulary.is_some(), "Cargo.toml turns on the vocabulary's feature");
    vocabulary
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

    #[test]
    fn counts_agree_with_another_implementation() {
        use rand::{RngExt, SeedableRng, rngs::StdRng};

        let pieces = [
            "a",
            "The",
            "I'LL",
            "'s",
            " ",
            "  ",
            "\n",
            "\r\n",
            "\t",
            "123",
            "é",
            "e\u{301}",
            "日本",
            "Ж",
            "ǅ",
            "🙂",
            "\u{200d}",
            "\u{a0}",
            "/",
            "=-",
            "\0",
            "<|endoftext|>",
            "٣",
            "ſ",
        ];
        let mut random = StdRng::seed_from_u64(7);
        let mixed = (0..2_000).map(|_| {
            (0..random.random_range(1..40))
                .map(|_| pieces[random.random_range(0..pieces.len())])
                .collect()
        });
        let runs = pieces.iter().map(|piece| piece.repeat(40_000 / piece.len()));
        for text in mixed.chain(runs).chain([include_str!("../../../SPEC.md").into()]) {
            let text: String = text;
            assert_eq!(count(&text), bpe_openai::o200k_base().count(text.as_str()), "{text:.80?}");
        }
    }
}
