//! The paths that signed policy takes out of the scan. Nothing in the checkout can add to them.

use globset::GlobSet;

use crate::{
    context::finding::{Code, Finding},
    text::{self, MAX_EXCLUSIONS},
};

#[derive(Default)]
pub(super) struct Exclusions<'a> {
    patterns: Vec<&'a str>,
    globs: Vec<GlobSet>,
    /// Warnings about the patterns that exclude nothing.
    pub notes: Vec<Finding>,
}

impl<'a> Exclusions<'a> {
    /// The rules accept any text as a pattern, and another program may have signed the policy.
    pub fn new(patterns: &'a [String]) -> Self {
        let mut exclusions = Self::default();
        for (pattern, number) in patterns.iter().take(MAX_EXCLUSIONS).zip(1..) {
            match compile(pattern) {
                Ok(globs) => {
                    exclusions.patterns.push(pattern);
                    exclusions.globs.extend(globs);
                }
                Err(cause) => exclusions.warn(format!(
                    "pattern {number} of the policy's `exclude` excludes nothing: {cause}"
                )),
            }
        }
        if patterns.len() > MAX_EXCLUSIONS {
            exclusions.warn(format!(
                "the policy's `exclude` has {} patterns, and only the first {MAX_EXCLUSIONS} are used",
                patterns.len()
            ));
        }
        exclusions
    }

    /// Whether the walk leaves out this path.
    pub fn covers(&self, path: &str) -> bool {
        self.globs.iter().any(|glob| glob.is_match(path))
    }

    /// Whether an import of this path is left out. It must be named exactly: otherwise one
    /// approved `@vendor/notes.md` would open a door that stays open.
    pub fn names(&self, path: &str) -> bool {
        self.patterns.contains(&path)
    }

    fn warn(&mut self, message: String) {
        self.notes.push(Finding::new(Code::BadExclusion, message));
    }
}

fn compile(pattern: &str) -> Result<Vec<GlobSet>, String> {
    text::check_glob_length(pattern)?;
    // A matching folder is not entered, so `a`, `a/` and `a/**` all mean the same.
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    let mut forms = vec![pattern, pattern.trim_end_matches("/**")];
    forms.dedup();
    forms.iter().map(|form| text::glob(form, |glob| _ = glob.literal_separator(true))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unusable_pattern_excludes_nothing_and_the_others_still_apply() {
        let braces = |depth| "{a,".repeat(depth) + "b" + &"}".repeat(depth);
        for unusable in [
            "a".repeat(1_025),
            "./".repeat(600) + "a",
            braces(100_000),
            // Short enough, but nested too deeply.
            braces(255),
            "a[".to_owned(),
            "a\\/**".to_owned(),
        ] {
            let patterns = ["vendor/**".to_owned(), unusable.clone(), "z".repeat(1_024)];
            let exclusions = Exclusions::new(&patterns);
            assert!(exclusions.covers("vendor") && exclusions.covers(&patterns[2]));
            for path in ["a", "a/b", &unusable] {
                assert!(!exclusions.covers(path) && !exclusions.names(path), "{unusable:.20}");
            }
            let [note] = &exclusions.notes[..] else { panic!("{:?}", exclusions.notes) };
            assert!(note.message.starts_with("pattern 2 ") && note.message.len() < 200, "{note:?}");
        }
    }

    #[test]
    fn patterns_past_the_limit_exclude_nothing() {
        let patterns: Vec<_> = (1..=300_000).map(|number| number.to_string()).collect();
        assert_eq!(Exclusions::new(&patterns[..1_000]).notes, []);
        let exclusions = Exclusions::new(&patterns);
        assert!(exclusions.covers("1000") && !exclusions.covers("1001"));
        assert!(!exclusions.names("1001") && exclusions.notes.len() == 1);
    }
}
