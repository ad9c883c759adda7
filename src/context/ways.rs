//! How a file loads, which an approval binds along with its bytes.

use std::{collections::BTreeSet, fmt};

use ledger_format::{Hash, MAX_WAYS, is_path};

use super::{
    finding::{Code, Finding},
    inventory::{File, Kind},
};
use crate::{platform, rules, text};

/// No file's digest starts with as many zero bytes.
const MARK_ZEROS: usize = 12;

/// One fact about how a file loads.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    /// Unlike the others, it is the loss of this one that needs a review.
    Executable,
    /// A command starts it, and the system would refuse.
    NotExecutable,
    /// It is a script whose line ends stop it.
    CarriageReturns,
    /// It is also reached by this path.
    Link(String),
    /// This file imports, names or runs it.
    NamedBy(String),
    /// The digest of links and imports that are too many to list.
    More(Hash),
}

impl Way {
    /// Sorted.
    pub fn all_of(file: &File) -> Vec<Self> {
        let mut ways = BTreeSet::new();
        ways.extend((file.is_executable == Some(true)).then_some(Self::Executable));
        let is_refused = file.is_executed && file.is_executable == Some(false);
        ways.extend(is_refused.then_some(Self::NotExecutable));
        ways.extend(is_stopped_by_line_ends(file).then_some(Self::CarriageReturns));
        // On macOS the name in another letter case is the file itself, and on Linux nothing.
        let links =
            file.aliases.iter().filter(|it| is_path(it) && !it.eq_ignore_ascii_case(&file.path));
        ways.extend(links.cloned().map(Self::Link));
        ways.extend(file.named_by.iter().cloned().map(Self::NamedBy));
        let mut ways = Vec::from_iter(ways);
        if ways.len() > MAX_WAYS {
            let rest: String = ways.drain(MAX_WAYS - 1..).map(|way| format!("{way}\0")).collect();
            ways.push(Self::More(Hash(text::digest(rest.as_bytes()))));
        }
        ways
    }

    /// What stands for it in a format-1 ledger, whose approvals hold only a path and a digest: one
    /// more approved digest of the path, which no file can have. An import needs none, since the
    /// importer cannot gain it unseen.
    pub fn mark(&self) -> Option<Hash> {
        if matches!(self, Self::Executable | Self::NamedBy(_)) {
            return None;
        }
        let mut mark = text::digest(self.to_string().as_bytes());
        mark[..MARK_ZEROS].fill(0);
        Some(Hash(mark))
    }

    fn disables(&self) -> bool {
        matches!(self, Self::NotExecutable | Self::CarriageReturns)
    }

    /// As a clause for a reviewer.
    pub fn describe(&self) -> String {
        match self {
            Self::Executable => "it is executable".into(),
            Self::NotExecutable => "it is not executable, so it cannot be started".into(),
            Self::CarriageReturns => "its lines end in CRLF, which stops it from running".into(),
            Self::Link(path) => format!("it also loads as `{path}`"),
            Self::NamedBy(path) => format!("`{path}` brings it in"),
            Self::More(_) => "it has more links and imports than can be listed".into(),
        }
    }
}

/// As the ledger holds it.
impl fmt::Display for Way {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Executable => write!(formatter, "executable"),
            Self::NotExecutable => write!(formatter, "not-executable"),
            Self::CarriageReturns => write!(formatter, "crlf"),
            Self::Link(path) => write!(formatter, "link {path}"),
            Self::NamedBy(path) => write!(formatter, "named-by {path}"),
            Self::More(digest) => write!(formatter, "more {digest}"),
        }
    }
}

/// Whether `digest` is a [`Way::mark`] and no version of a file.
pub(crate) fn is_mark(digest: Hash) -> bool {
    digest.0[..MARK_ZEROS].iter().all(|byte| *byte == 0)
}

/// How the loading of an approved file differs from what was approved.
pub(super) struct Departure {
    ways: Vec<Way>,
    /// Whether the approval says how the file loaded. One of format 1 does not.
    was_recorded: bool,
}

impl Departure {
    /// None if the approvals of `digest` cover the way that `file` loads now.
    pub fn of(file: &File, digest: Hash, history: &rules::FileHistory) -> Option<Self> {
        let approvals = history.approvals.iter().filter(|approval| approval.digest == digest);
        let recorded: Vec<_> = approvals.filter_map(|approval| approval.ways.as_ref()).collect();
        let was_recorded = !recorded.is_empty();
        // Branches that each added a link pass once they are merged.
        let is_approved = |way: &Way| match was_recorded {
            true => {
                *way == Way::Executable || recorded.iter().any(|it| it.contains(&way.to_string()))
            }
            false => way.mark().is_none_or(|mark| history.is_approved(mark)),
        };
        let mut ways = Way::all_of(file);
        ways.retain(|way| !is_approved(way));
        let was_executable =
            was_recorded && recorded.iter().all(|it| it.contains(&Way::Executable.to_string()));
        if was_executable && file.is_executable == Some(false) && !file.is_executed {
            ways.insert(0, Way::NotExecutable);
        }
        (!ways.is_empty()).then_some(Self { ways, was_recorded })
    }

    /// Whether a script that ran when it was approved no longer does. Only an approval by name
    /// accepts that, since a guard that cannot run lets everything through.
    pub fn is_disabling(&self) -> bool {
        self.was_recorded && self.ways.iter().any(Way::disables)
    }

    pub fn findings(&self, file: &File) -> impl Iterator<Item = Finding> {
        let since = match self.was_recorded {
            true => "which was not so when it was approved",
            false => "which is new, or newly covered by approvals",
        };
        self.ways.iter().map(move |way| {
            let finding = Finding::about(
                Code::LoadingChanged,
                &file.path,
                format!("{}, {since}", way.describe()),
            );
            let repair = match way {
                Way::NotExecutable => "make it executable with `chmod +x`",
                Way::CarriageReturns => "give it LF line ends, with `eol=lf` in `.gitattributes`",
                _ => return finding,
            };
            let fix = format!("{repair}; or {}", finding.fix);
            finding.fixed_by(fix)
        })
    }
}

/// A digest folds CRLF to LF, but a Unix shell does not, and nor does the `#!` line.
fn is_stopped_by_line_ends(file: &File) -> bool {
    let Ok(content) = &file.content else { return false };
    let first_line = content.bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let may_be_started = file.is_executed || file.kind == Kind::Hook && file.named_by.is_empty();
    let will_be_stopped = file.is_checked_out_with_crlf && content.bytes.contains(&b'\n');
    platform::SCRIPTS_NEED_LF
        && (may_be_started && first_line.starts_with(b"#!") && first_line.ends_with(b"\r")
            || file.is_shell_script && memchr::memmem::find(&content.bytes, b"\r\n").is_some()
            || will_be_stopped && (file.is_shell_script || first_line.starts_with(b"#!")))
}
