//! What a scan finds wrong, and how to put it right. A finding never quotes a file.

use serde::Serialize;

/// What people read for a file whose label is `quarantined` only because it was edited.
pub(crate) const CHANGED_SINCE_REVIEW: &str = "changed since review";

/// One violation or warning.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable id, such as `changed` or `over-budget`.
    pub code: &'static str,
    /// The file, relative to the root, unless the finding is about the whole project.
    pub path: Option<String>,
    /// The line, counted from 1, if one is to blame.
    pub line: Option<usize>,
    /// The id of the poisoning signal behind it, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<&'static str>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub fix: String,
}

macro_rules! codes {
    ($($name:ident = $id:literal, $summary:literal, $fix:literal;)*) => {
        /// The kinds of finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Code { $($name),* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$name => $summary),* }
            }

            /// The usual remedy, with `PATH` for the file.
            pub fn fix(self) -> &'static str {
                match self { $(Self::$name => $fix),* }
            }
        }
    };
}

codes! {
    NoBaseline = "no-baseline", "No reviewer has approved any context",
        "read the files that `credence baseline plan` lists, then run `credence baseline approve --confirm-reviewed`";
    Unapproved = "unapproved", "A context file has not been approved",
        "read it, then run `credence baseline approve --confirm-reviewed PATH`";
    Changed = "changed", "A context file has changed since it was approved",
        "read the change, then undo it or run `credence baseline approve --confirm-reviewed PATH`";
    LoadingChanged = "loading-changed", "An approved file loads in a way that was not approved",
        "undo that, or run `credence baseline approve --confirm-reviewed PATH`";
    MissingScript = "missing-script", "An approved script is gone, and something still runs it",
        "restore it or stop running it, or run `credence baseline revoke PATH`";
    Secrets = "secrets", "A file of secrets is loaded as context",
        "remove the import or link";
    Quarantined = "quarantined", "A context file has a poisoning signal or a signed quarantine",
        "remove the passage or, if it is harmless, have a reviewer run `credence clear PATH --reason WHY`";
    External = "external", "A link or import leaves the project",
        "copy what it leads to into the project, or remove it";
    Stale = "stale", "A generated file differs from its source",
        "generate it again";
    TooLarge = "too-large", "A context file is too large to review",
        "split or remove it, or add it to `exclude` in the signed policy";
    Binary = "binary", "A context file is not text",
        "save it as UTF-8 or remove it; a reviewer can accept it with `credence clear PATH --reason WHY`";
    Unreadable = "unreadable", "A context file cannot be read",
        "correct its permissions, name or link target, or remove it";
    NotRegular = "not-regular", "A context path is not a regular file",
        "replace it with a regular file, or remove it";
    MissingRequired = "missing-required", "A file that policy requires is missing",
        "restore it, or take it off `required` in the signed policy";
    OverBudget = "over-budget", "Start-up context is over the budget",
        "scope rules to paths and move procedures into skills, or raise `budget_tokens` in the signed policy";
    Outdated = "outdated", "A newer version of a context file has been approved",
        "update the branch, or go back to this version with `credence baseline approve --confirm-reviewed PATH`";
    BrokenManifest = "broken-manifest", "A deployment manifest cannot be read",
        "deploy again with `aiwg refresh`, or remove the manifest";
    NearBudget = "near-budget", "Start-up context is near the budget",
        "scope rules to paths and move procedures into skills";
    WeakSignal = "weak-signal", "A context file has a weak poisoning signal",
        "read the line; approving the file settles it";
    NotCovered = "not-covered", "A context file runs or loads something that no approval covers",
        "decide whether you trust it; approving the file accepts it";
    Superseded = "superseded", "A retired file is still where agents load it",
        "move or delete it";
    Removed = "removed", "An approved file is gone",
        "restore it, or run `credence baseline revoke PATH`";
    Truncated = "truncated", "A provider silently cuts or skips context",
        "shorten it, or move the detail into a skill";
    NameCase = "name-case", "A file name works only on case-insensitive systems",
        "rename it: to the proper spelling if it is meant for agents, else to another name";
    LinkNotCheckedOut = "link-not-checked-out", "A link was checked out as a plain file",
        "set `git config core.symlinks true` and check it out again, or commit an import such as `@AGENTS.md` in its place";
    LinkLoop = "link-loop", "A link leads back to itself",
        "remove the link";
    BrokenFrontMatter = "broken-front-matter", "Broken front matter makes a rule unconditional",
        "write `paths` as a YAML list of quoted patterns";
    BrokenSettings = "broken-settings", "A settings file does not parse",
        "correct its syntax";
    BadExclusion = "bad-exclusion", "A pattern in the policy's `exclude` cannot be used",
        "correct the list and sign it with `credence policy set FILE`";
}

impl Finding {
    /// A finding about the project as a whole.
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let (message, fix) = (message.into(), code.fix().to_owned());
        Self { code: code.id(), path: None, line: None, signal: None, message, fix }
    }

    pub(crate) fn about(code: Code, path: &str, message: impl Into<String>) -> Self {
        let fix = code.fix().replace("PATH", &argument(path));
        Self { path: Some(path.to_owned()), fix, ..Self::new(code, message) }
    }

    /// Whether it says only that a signature is missing, which is no news to a reviewer.
    pub(crate) fn is_routine(&self) -> bool {
        [Code::Unapproved.id(), Code::Changed.id()].contains(&self.code)
    }

    /// What a person is told of its file, in a few words.
    pub(crate) fn state(&self) -> &'static str {
        match self.code {
            code if code == Code::Changed.id() => CHANGED_SINCE_REVIEW,
            code if code == Code::LoadingChanged.id() => "loading changed since review",
            code => code,
        }
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn fixed_by(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

/// `path` as one word of a command that a reviewer may paste.
pub(crate) fn argument(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    shlex::try_quote(&path).map_or_else(|_| "PATH".to_owned(), Into::into)
}
