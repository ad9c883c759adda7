//! A token budget that loads the tokenizer only when lengths in bytes cannot settle it.

use crate::text::tokens;

/// A long text that does not fit lets shorter ones try, but not all of a large ledger.
const MAX_MISSES: usize = 16;

pub(super) struct Budget {
    /// Tokens left, before `uncounted`. None is no budget.
    left: Option<usize>,
    /// Texts let in on their length alone, since a token is at least one byte.
    uncounted: Vec<String>,
    uncounted_bytes: usize,
    misses: usize,
}

impl Budget {
    pub fn new(tokens: Option<usize>) -> Self {
        Self { left: tokens, uncounted: Vec::new(), uncounted_bytes: 0, misses: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.left == Some(0) || self.misses >= MAX_MISSES
    }

    /// Takes `text` and a line break out of the budget, if they fit.
    pub fn spend(&mut self, text: impl FnOnce() -> String) -> bool {
        let Some(left) = &mut self.left else { return true };
        let text = text() + "\n";
        if self.uncounted_bytes + text.len() <= *left {
            self.uncounted_bytes += text.len();
            self.uncounted.push(text);
            return true;
        }
        *left -= self.uncounted.drain(..).map(|text| tokens::count(&text)).sum::<usize>();
        self.uncounted_bytes = 0;
        let rest = left.checked_sub(tokens::count(&text));
        *left = rest.unwrap_or(*left);
        self.misses += usize::from(rest.is_none());
        rest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_tokens_exactly_and_lets_a_shorter_text_follow_a_miss() {
        // Each is four tokens with its line break, and 14 bytes.
        let mut budget = Budget::new(Some(18));
        let fitted = (0..9).filter(|_| budget.spend(|| "Hello, world!".to_owned())).count();
        assert_eq!(fitted, 4);
        assert!(budget.spend(|| "Hello".to_owned()));
        assert!(budget.is_spent());
    }
}
