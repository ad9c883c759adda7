//! Where clients keep a user's own settings, memory and plugins.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    platform,
    text::{
        read_text,
        settings::{self, MAX_SETTINGS_BYTES},
    },
};

/// The variable that moves each client's folder, and the folder's path from there.
const MOVED_BY: &[(&str, &str, &str)] = &[
    ("claude", "CLAUDE_CONFIG_DIR", ""),
    ("codex", "CODEX_HOME", ""),
    ("copilot", "COPILOT_HOME", ""),
    ("gemini", "GEMINI_CLI_HOME", ".gemini"),
];

/// Claude Code cuts the name of a project's folder here, and adds a hash.
const PROJECT_NAME_LIMIT: usize = 200;

/// A user's home folder.
#[derive(Debug, Clone)]
pub(crate) struct Home(pub PathBuf);

impl Home {
    pub fn of_user() -> Option<Self> {
        env::home_dir().map(Self)
    }

    /// `~/.claude` for `claude`, unless the environment moves it.
    pub fn folder_of(&self, provider: &str) -> PathBuf {
        let moved = MOVED_BY.iter().find(|(id, ..)| *id == provider).and_then(|(_, name, rest)| {
            let folder = self.variable(name)?;
            Some(Path::new(&folder).join(rest).components().collect())
        });
        moved.unwrap_or_else(|| self.0.join(format!(".{provider}")))
    }

    /// A JSON or TOML file's content, or null if it is absent or broken.
    pub fn read_settings(file: &Path) -> Value {
        let is_toml = file.extension().is_some_and(|it| it == "toml");
        let parse = if is_toml { settings::from_toml } else { settings::from_json };
        let text = file.is_file().then(|| read_text(file, MAX_SETTINGS_BYTES as u64).ok());
        text.flatten().and_then(|text| parse(&text).ok()).unwrap_or_default()
    }

    /// Claude Code's settings files for the project at `root`. An earlier one overrides a later one.
    pub fn claude_settings(&self, root: &Path) -> Vec<PathBuf> {
        vec![
            Path::new(platform::CLAUDE_MANAGED_FOLDER).join("managed-settings.json"),
            root.join(".claude/settings.local.json"),
            root.join(".claude/settings.json"),
            self.folder_of("claude").join("settings.json"),
        ]
    }

    /// Whether Claude Code reads and writes its own memory in the project at `root`.
    pub fn has_auto_memory_on(&self, root: &Path) -> bool {
        const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        let in_settings = self.claude_values(root, &format!("/env/{VARIABLE}")).next();
        let set = in_settings.map(|it| it.to_string().replace('"', ""));
        match set.or_else(|| self.variable(VARIABLE)).map(|it| it.to_lowercase()).as_deref() {
            Some("1" | "true" | "yes" | "on") => false,
            Some("0" | "false" | "no" | "off") => true,
            _ => self.claude_values(root, "/autoMemoryEnabled").next() != Some(false.into()),
        }
    }

    /// The folders in which Claude Code keeps that memory. All worktrees use the main checkout's.
    pub fn auto_memory_folders(&self, root: &Path) -> Vec<PathBuf> {
        let chosen = self.claude_values(root, "/autoMemoryDirectory");
        let mut folders: Vec<_> = chosen.filter_map(|it| Some(self.expand(it.as_str()?))).collect();
        let projects = self.folder_of("claude").join("projects");
        for checkout in main_checkout(root).iter().map(PathBuf::as_path).chain([root]) {
            let units: Vec<_> = checkout.to_string_lossy().encode_utf16().collect();
            let letter = |unit: &u16| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric);
            let name: String = units.iter().map(|it| letter(it).map_or('-', char::from)).collect();
            match name.get(..PROJECT_NAME_LIMIT).filter(|start| *start != name) {
                None => folders.push(projects.join(name).join("memory")),
                Some(start) => {
                    let entries = fs::read_dir(&projects).into_iter().flatten().flatten();
                    let cut =
                        entries.filter(|it| it.file_name().to_string_lossy().starts_with(start));
                    folders.extend(cut.map(|entry| entry.path().join("memory")));
                }
            }
        }
        folders.dedup();
        folders.retain(|folder| folder.is_absolute() && folder.is_dir());
        folders
    }

    /// The folder in which Gemini CLI keeps its memory of the project at `root`.
    pub(super) fn gemini_memory_folder(&self, root: &Path) -> PathBuf {
        let own = self.folder_of("gemini");
        let names = Self::read_settings(&own.join("projects.json"));
        let name = Self::project_entry(&names, root).as_str().map(AsRef::as_ref);
        own.join("tmp").join(name.or(root.file_name()).unwrap_or_default()).join("memory")
    }

    /// The folder of each plugin that Claude Code has installed. One from a marketplace that is a
    /// folder loads from there, and not from its installed copy.
    pub(super) fn claude_plugins(&self) -> Vec<PathBuf> {
        let own = self.folder_of("claude").join("plugins");
        let installed = Self::read_settings(&own.join("installed_plugins.json"));
        let marketplaces = Self::read_settings(&own.join("known_marketplaces.json"));
        let mut folders = Vec::new();
        for (id, copies) in installed["plugins"].as_object().into_iter().flatten() {
            let copies = copies.as_array().map_or(std::slice::from_ref(copies), Vec::as_slice);
            folders.extend(copies.iter().filter_map(|it| Some(it["installPath"].as_str()?.into())));
            let (name, marketplace) = id.rsplit_once('@').unwrap_or_default();
            let marketplace = &marketplaces[marketplace];
            let is_local =
                ["directory", "file"].iter().any(|it| marketplace["source"]["source"] == *it);
            if let Some(base) = marketplace["installLocation"].as_str().filter(|_| is_local) {
                let list =
                    Self::read_settings(&Path::new(base).join(".claude-plugin/marketplace.json"));
                let entries = list["plugins"].as_array().into_iter().flatten();
                let sources =
                    entries.filter(|it| it["name"] == name).filter_map(|it| it["source"].as_str());
                folders.extend(sources.map(|source| Path::new(base).join(source)));
            }
        }
        folders
    }

    /// What a client's state file holds under `projects` for the one at `root`, or null.
    pub(super) fn project_entry<'v>(state: &'v Value, root: &Path) -> &'v Value {
        let mut projects = state["projects"].as_object().into_iter().flatten();
        let found = projects.find(|(path, _)| platform::is_spelling_of(root, path));
        found.map_or(&Value::Null, |(_, entry)| entry)
    }

    /// `path`, with a leading `~/` replaced.
    pub fn expand(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| path.into(), |rest| self.0.join(rest))
    }

    fn claude_values(&self, root: &Path, pointer: &str) -> impl Iterator<Item = Value> {
        let files = self.claude_settings(root).into_iter();
        files.filter_map(move |file| Self::read_settings(&file).pointer(pointer).cloned())
    }

    /// The environment speaks only for the user who runs this.
    fn variable(&self, name: &str) -> Option<String> {
        let is_own = env::home_dir().is_some_and(|own| own == self.0);
        env::var(name).ok().filter(|value| is_own && !value.is_empty())
    }
}

/// The top of the repository that holds `root`; for a worktree, that of the one it belongs to.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let of_worktree = || {
        let pointer = fs::read_to_string(top.join(".git")).ok()?;
        let own = top.join(pointer.strip_prefix("gitdir:")?.trim());
        let common = own.join(fs::read_to_string(own.join("commondir")).ok()?.trim());
        let common = platform::real_path(&common).ok()?;
        Some(common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common).to_owned())
    };
    Some(of_worktree().unwrap_or_else(|| top.to_owned()))
}
