//! Registers the hooks and the MCP server in a project's settings, and takes them out again.

mod codex;
mod json;
mod switches;

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::Client;
use crate::{
    Error, Result, platform,
    store::durable,
    text::{read_text, settings::MAX_SETTINGS_BYTES},
};

const SERVER_NAME: &str = "credence";

/// What the MCP server reads from its environment, and Gemini CLI may take for a secret and strip.
const SECRET_VARIABLES: &[&str] =
    &["CREDENCE_LEDGER_ID", "PGPASSWORD", "PGSSLCERT", "PGSSLKEY", "PGSSLROOTCERT"];
/// The rest of what it reads. Codex strips these too.
const OTHER_VARIABLES: &[&str] = &[
    "CREDENCE_REPO",
    "CREDENCE_SESSION",
    "PGPASSFILE",
    "PGSSLMODE",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];

/// What the settings should hold.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal<'a> {
    Installed { program: &'a str, strict: bool, keeps_auto_memory: bool },
    Removed,
}

/// A change to one settings file. `None` stands for no file.
#[derive(Debug)]
pub(crate) struct Edit {
    pub path: &'static str,
    pub before: Option<String>,
    pub after: Option<String>,
    target: PathBuf,
}

/// What a project's settings hold for one client.
#[derive(Debug, Clone)]
pub(crate) struct Installed {
    pub client: Client,
    /// Whether every event has its hook.
    pub hooks: bool,
    /// The setting that keeps the client from running them, and its file.
    pub switched_off_by: Option<String>,
}

/// The clients that are set up in the project at `root`, wholly or in part.
pub(crate) fn installed(root: &Path) -> Vec<Installed> {
    let read = |path| read_text(&root.join(path), MAX_SETTINGS_BYTES as u64).unwrap_or_default();
    let inspect = |client: Client| {
        let hooked = json::hooked_events(&read(client.hooks_file()), client);
        let servers = read(client.servers_file());
        let mcp_server = match client {
            Client::Codex => codex::has_server(&servers),
            _ => json::has_server(&servers),
        };
        let hooks = hooked == client.events().len();
        (hooked > 0 || mcp_server).then(|| Installed {
            client,
            hooks,
            switched_off_by: switches::switched_off_by(root, client),
        })
    };
    Client::ALL.into_iter().filter_map(inspect).collect()
}

/// Whether the project has every hook for `client`, and they are switched on.
pub(crate) fn has_hooks(root: &Path, client: Client) -> bool {
    let mut all = installed(root).into_iter();
    all.any(|it| it.client == client && it.hooks && it.switched_off_by.is_none())
}

/// The edits that reach `goal`. Nothing is written, so one bad file stops them all.
pub(crate) fn plan(root: &Path, client: Client, goal: Goal) -> Result<Vec<Edit>> {
    let mut paths = vec![client.hooks_file(), client.servers_file()];
    paths.dedup();
    let mut edits = Vec::new();
    for path in paths {
        let target = resolve(root, path)?;
        let before =
            target.exists().then(|| read_text(&target, MAX_SETTINGS_BYTES as u64)).transpose()?;
        let text = before.as_deref().unwrap_or_default();
        let is_toml = path.ends_with(".toml");
        let edited =
            if is_toml { codex::edit(text, goal) } else { json::edit(text, path, client, goal) };
        let edited = edited.map_err(|cause| {
            Error::input(
                "bad-settings",
                format!("cannot edit `{path}`: {cause}"),
                "repair the file and run this again; nothing was changed",
            )
        })?;
        if edited != text {
            let after = match edited.trim() {
                // Deleting a link's target would leave the link dangling.
                "" if root.join(path).is_symlink() => {
                    Some(if is_toml { "" } else { "{}\n" }.into())
                }
                "" => None,
                _ => Some(edited),
            };
            edits.push(Edit { path, before, after, target });
        }
    }
    Ok(edits)
}

impl Edit {
    pub fn apply(&self) -> Result<()> {
        let folder = self.target.parent().unwrap_or(Path::new("."));
        let Some(text) = &self.after else {
            fs::remove_file(&self.target)
                .map_err(|cause| Error::io("remove", &self.target, cause))?;
            // The client's own folder goes too, if the file was all that it held.
            if self.path.contains('/') && self.target.ends_with(self.path) {
                _ = fs::remove_dir(folder);
            }
            return Ok(());
        };
        fs::create_dir_all(folder).map_err(|cause| Error::io("make", folder, cause))?;
        durable::write_file(&self.target, text.as_bytes())
    }

    /// The change as a unified diff.
    pub fn diff(&self) -> String {
        let [before, after] =
            [&self.before, &self.after].map(|text| text.as_deref().unwrap_or("").replace('\r', ""));
        let name = |text: &Option<String>| if text.is_some() { self.path } else { "/dev/null" };
        similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .header(name(&self.before), name(&self.after))
            .to_string()
    }
}

/// The file behind any links, so that a link stays one. A cloned project may link anywhere, so
/// the file must be inside it.
fn resolve(root: &Path, path: &str) -> Result<PathBuf> {
    let mut target = root.to_owned();
    for part in path.split('/') {
        target.push(part);
        if target.is_symlink() {
            target =
                platform::real_path(&target).map_err(|cause| Error::unreadable(&target, cause))?;
        }
    }
    if !target.starts_with(root) {
        return Err(Error::input(
            "external-settings",
            format!("`{path}` leads out of the project, to `{}`", target.display()),
            "replace the link with a file of the project; nothing was changed",
        ));
    }
    Ok(target)
}

fn taken_name() -> String {
    format!("its MCP server named `{SERVER_NAME}` runs another program")
}
