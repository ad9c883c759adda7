//! One context file, as found.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind,
    path::Path,
};

use ledger_format::Hash;
use serde::Serialize;

use super::{SettingsLimit, disk, places};
use crate::{
    context::providers::{CREDENCE, TOOLS},
    text,
};

/// A real file that some agent loads, however many paths lead to it.
#[derive(Debug, Clone)]
pub(crate) struct File {
    /// Relative to the root, with links resolved and `/` between parts. For what leaves the root:
    /// the link, or the import's target.
    pub path: String,
    /// The other paths by which agents reach it.
    pub aliases: Vec<String>,
    pub kind: Kind,
    pub category: Category,
    /// When each provider, by id, loads it.
    pub loads: BTreeMap<&'static str, Loading>,
    /// The first file that names it, and the line.
    pub imported_by: Option<(String, usize)>,
    /// Every file that imports, names or runs it.
    pub named_by: BTreeSet<String>,
    /// What it runs or loads that no approval can cover, each as a phrase.
    pub not_covered: BTreeSet<String>,
    /// Where it looks for a script and finds none.
    pub absent_scripts: BTreeSet<String>,
    /// Known for scripts alone, and only where the system has such a bit.
    pub is_executable: Option<bool>,
    /// Whether a command starts it without naming an interpreter.
    pub is_executed: bool,
    /// Whether a command has a shell run it.
    pub is_shell_script: bool,
    /// Whether it is a script that `.gitattributes` gives CRLF line ends at the next checkout.
    pub is_checked_out_with_crlf: bool,
    /// Whether `content` is only the steering variables of a file such as `.env`.
    pub is_environment: bool,
    /// Whether it lies outside the project and was asked for. The ledger has no say over it.
    pub user_level: bool,
    pub content: Result<Content, Unread>,
    /// How it compares with what should have produced it, if anything did.
    pub provenance: Option<Provenance>,
}

/// Bytes that were read once, so that what is judged is what is served.
#[derive(Debug, Clone)]
pub(crate) struct Content {
    pub bytes: Vec<u8>,
    pub digest: Hash,
    /// More than `bytes` has for a large binary file, which is hashed and not kept.
    pub size: u64,
}

/// Why a file has no content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unread {
    External,
    TooLarge {
        bytes: u64,
    },
    /// The files before it used up what one scan reads.
    OverTotal,
    /// Settings that may name files which were not looked for. No approval can make up for that.
    Settings {
        bytes: u64,
        past: SettingsLimit,
    },
    /// A file such as `.env`, which something would hand to a model with all its secrets.
    Secrets,
    NotRegular,
    /// A submodule that is not checked out here, and may be wherever an agent runs.
    Submodule,
    Unreadable(ErrorKind),
}

/// A generated file, held against its source.
#[derive(Debug, Clone, Default)]
pub(crate) struct Provenance {
    /// `None` if it is current. Otherwise a clause that says what it differs from, and the fix.
    pub drift: Option<(String, String)>,
    /// The size and digest of the packaged source, if one was found.
    pub packaged: Option<(u64, Hash)>,
}

/// What a file is to an agent. A file that plays several parts takes the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// `AGENTS.md` and its like, at the root or nested.
    Instructions,
    /// A rule or steering file.
    Rule,
    /// A `SKILL.md`.
    Skill,
    /// A subagent or mode.
    Agent,
    /// A command, prompt or workflow.
    Command,
    /// Notes that an agent keeps.
    Memory,
    /// A file of `.aiwg/context` or `.aiwg/memory`.
    Local,
    /// Settings, including hook and MCP configuration.
    Settings,
    /// A script or plugin that a client runs.
    Hook,
    /// A file that is context only because another names it.
    Import,
    /// A reference, script or asset of a skill.
    SkillFile,
    /// Any other file of an agent's folder or a plugin, or data that a setting names.
    Supporting,
}

/// The six contributions to an agent's context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Category {
    /// Instruction files, their imports and agents' notes.
    Memory,
    /// Rules.
    Rule,
    /// Skills with their files, and commands.
    Skill,
    /// Subagents.
    Agent,
    /// Instruction files that a tool writes, in whole or in part.
    GeneratedBridge,
    /// Workspace context, settings, hooks and supporting files.
    ProjectLocal,
}

/// When a file reaches the model, from least to most eagerly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loading {
    /// Never: the client obeys or runs it.
    Configuration,
    /// When a task calls for it.
    OnDemand,
    /// Its name and description at start-up, and the rest on demand.
    Listed,
    /// In every session.
    Startup,
}

/// Marks, in lower case, that generators leave in the instruction files they write. They move a
/// file to another category and earn it nothing.
const BRIDGE_MARKS: &[&str] =
    &["<!-- credence:", "<!-- aiwg", "<!-- begin aiwg", "generated by aiwg"];

impl File {
    pub(super) fn new(path: String, kind: Kind, bytes: Result<Vec<u8>, Unread>) -> Self {
        Self {
            path,
            aliases: Vec::new(),
            kind,
            category: Category::ProjectLocal,
            loads: BTreeMap::new(),
            imported_by: None,
            named_by: BTreeSet::new(),
            not_covered: BTreeSet::new(),
            absent_scripts: BTreeSet::new(),
            is_executable: None,
            is_executed: false,
            is_shell_script: false,
            is_checked_out_with_crlf: false,
            is_environment: false,
            user_level: false,
            content: bytes.map(Content::new),
            provenance: None,
        }
    }

    /// Any file of the root, given by its real path, as though it were context.
    pub fn read(root: &Path, path: &str) -> Self {
        let bytes = match disk::resolve(root, path.as_ref()) {
            disk::Destination::Outside => Err(Unread::External),
            _ => disk::read(&root.join(path)),
        };
        Self::new(path.to_owned(), Kind::Supporting, bytes)
    }

    pub fn digest(&self) -> Option<Hash> {
        self.content.as_ref().ok().map(|content| content.digest)
    }

    /// Its size on disk, if known.
    pub fn bytes(&self) -> u64 {
        match &self.content {
            Ok(content) => content.size,
            Err(Unread::TooLarge { bytes } | Unread::Settings { bytes, .. }) => *bytes,
            Err(_) => 0,
        }
    }

    /// The text of the hashed bytes. `None` if the file is binary or was not read.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        text::decode(&self.content.as_ref().ok()?.bytes).filter(|text| !text.contains('\0'))
    }

    /// Its most eager loading by any provider.
    pub fn loading(&self) -> Loading {
        self.loads.values().copied().max().unwrap_or(Loading::OnDemand)
    }

    /// When `provider` loads it, by itself or through a tool.
    pub fn loading_by(&self, provider: &str) -> Option<Loading> {
        TOOLS.iter().chain([&provider]).filter_map(|id| self.loads.get(id).copied()).max()
    }

    /// Its real path and then its aliases.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.path).chain(&self.aliases).map(String::as_str)
    }

    /// Whether it may rightly be binary, as a skill's template, a hook's sound or a plugin's program is.
    pub fn is_asset(&self) -> bool {
        let is_script = self.content.as_ref().is_ok_and(|content| content.bytes.starts_with(b"#!"));
        let may_be_anything = matches!(self.kind, Kind::SkillFile | Kind::Supporting | Kind::Hook);
        may_be_anything && !is_script && !self.paths().any(places::is_textual)
            || self.paths().all(places::is_media)
    }

    pub(super) fn categorise(&self) -> Category {
        let is_named = |name| places::file_name(&self.path).eq_ignore_ascii_case(name);
        let is_marked = || {
            let text = self.text().unwrap_or_default().to_ascii_lowercase();
            BRIDGE_MARKS.iter().any(|mark| text.contains(mark))
        };
        match self.kind {
            Kind::Instructions if is_named("WORKSPACE.md") => Category::ProjectLocal,
            Kind::Instructions if is_named("AIWG.md") || is_marked() => Category::GeneratedBridge,
            Kind::Instructions | Kind::Memory | Kind::Import => Category::Memory,
            Kind::Supporting if self.loads.contains_key(CREDENCE) => Category::GeneratedBridge,
            Kind::Rule => Category::Rule,
            Kind::Skill | Kind::SkillFile | Kind::Command => Category::Skill,
            Kind::Agent => Category::Agent,
            Kind::Local | Kind::Settings | Kind::Hook | Kind::Supporting => Category::ProjectLocal,
        }
    }
}

impl Content {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { digest: Hash(text::digest(&bytes)), size: bytes.len() as u64, bytes }
    }
}

impl Category {
    pub(crate) const ALL: [Self; 6] = [
        Self::Memory,
        Self::Rule,
        Self::Skill,
        Self::Agent,
        Self::GeneratedBridge,
        Self::ProjectLocal,
    ];

    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Rule => "rule",
            Self::Skill => "skill",
            Self::Agent => "agent",
            Self::GeneratedBridge => "generated-bridge",
            Self::ProjectLocal => "project-local",
        }
    }
}

impl Serialize for Category {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
