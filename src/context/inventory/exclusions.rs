//! The paths that signed policy takes out of the scan. Nothing in the checkout can add to them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Exclusions<'a> {
    patterns: &'a [String],
    globs: GlobSet,
}

impl<'a> Exclusions<'a> {
    pub fn new(patterns: &'a [String]) -> Result<Self> {
        let invalid = |cause: globset::Error| {
            Error::input(
                "bad-exclusion",
                format!("the policy's `exclude` list cannot be used: {cause}"),
                "correct the pattern and sign it with `credence policy set FILE`",
            )
        };
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns {
            // A matching folder is not entered, so `a`, `a/` and `a/**` all mean the same.
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            for form in [pattern, pattern.trim_end_matches("/**")] {
                globs.add(GlobBuilder::new(form).literal_separator(true).build().map_err(invalid)?);
            }
        }
        Ok(Self { patterns, globs: globs.build().map_err(invalid)? })
    }

    /// Whether the walk leaves out this path.
    pub fn covers(&self, path: &str) -> bool {
        self.globs.is_match(path)
    }

    /// Whether an import of this path is left out. It must be named exactly: otherwise one
    /// approved `@vendor/notes.md` would open a door that stays open.
    pub fn names(&self, path: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern == path)
    }
}
