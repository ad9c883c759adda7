//! Context that lies outside the project: user-level files, installed plugins and agents' own memory.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{
    File, Gathering, Inventory, Kind, Loading, Unread, exclusions::Exclusions, home::Home,
    user_commands::project_scripts, walk::Walk,
};
use crate::{context::providers::Provider, platform, text::read_bytes};

/// What each provider reads from its own folder, such as `~/.claude`. The rest of such a folder is
/// history, caches and credentials. `A=B` says that A works like the path B of a project.
#[rustfmt::skip]
const OWN_FOLDER: &[(&str, &[&str])] = &[
    ("claude", &["CLAUDE.md=CLAUDE.md", "rules", "skills", "agents", "commands", "output-styles", "workflows", "settings.json"]),
    ("codex", &["AGENTS.override.md=AGENTS.override.md", "AGENTS.md=AGENTS.md", "skills", "agents", "prompts", "rules", "config.toml", "hooks.json", "plugins/cache"]),
    ("gemini", &["GEMINI.md=GEMINI.md", "skills", "agents", "commands", "policies", "extensions", "system.md", "settings.json", ".env"]),
    ("cursor", &["rules", "skills", "agents", "commands", "plugins", "hooks.json", "mcp.json"]),
    ("copilot", &[
        "copilot-instructions.md=.github/copilot-instructions.md", "instructions=.github/instructions", "skills=.github/skills",
        "agents=.github/agents", "hooks=.github/hooks", "extensions", "installed-plugins", "settings.json", "mcp-config.json=.github/mcp.json",
    ]),
    ("cline", &["rules"]), ("roo", &["rules"]), ("kiro", &["steering"]),
    ("factory", &["AGENTS.md=AGENTS.md"]), ("hermes", &["SOUL.md=HERMES.md"]),
];

/// What they read elsewhere in the home folder, besides other providers' skills.
const ELSEWHERE: &[(&str, &str, &str)] = &[
    ("windsurf", ".codeium/windsurf/memories/global_rules.md", ".windsurfrules"),
    ("codex", ".agents/skills", ".agents/skills"),
    ("cline", "Documents/Cline/Rules", ".cline/rules"),
    ("cline", ".agents/AGENTS.md", "AGENTS.md"),
    ("opencode", ".config/opencode/AGENTS.md", "AGENTS.md"),
];

/// What they read in every folder above the project.
const ABOVE_ROOT: &[(&str, &str)] = &[
    ("claude", "CLAUDE.md"),
    ("claude", "CLAUDE.local.md"),
    ("claude", ".claude/CLAUDE.md"),
    ("claude", ".claude/rules"),
    ("gemini", "GEMINI.md"),
];

/// `~/.claude.json` grows with use, far past the limit for settings.
const CLAUDE_STATE_LIMIT_BYTES: u64 = 64 << 20;

/// How many links and imports in a row are followed out of the home folder.
const HOPS_LIMIT: usize = 5;

/// The path of a project that a script which a hook runs works like.
const LIKE_A_HOOK: &str = ".claude/hooks/script";

/// A file or folder outside the project, and the path of a project that it works like.
type Place = (PathBuf, String);

/// What one provider loads from outside a project.
#[derive(Debug, Default)]
pub(crate) struct UserLevel {
    /// By path, which starts with `~/` or is absolute.
    pub files: BTreeMap<String, File>,
    /// The paths of those that an agent writes for itself.
    pub memory: HashSet<String>,
}

impl Inventory {
    /// Adds what providers load from `home`, and from above `root`, for the project there.
    pub fn add_user_level(&mut self, root: &Path, home: &Path) {
        let mut all = BTreeMap::new();
        for provider in UserLevel::providers() {
            let found = UserLevel::take(root, &Home(home.to_owned()), provider, true);
            let own = format!("~/.{}/", provider.id);
            self.in_use
                .extend(found.files.keys().any(|it| it.starts_with(&own)).then_some(provider.id));
            found.files.into_values().for_each(|file| merge(&mut all, file));
        }
        self.files.extend(all.into_values());
    }
}

impl UserLevel {
    /// The providers whose places outside a project are known.
    pub fn providers() -> impl Iterator<Item = &'static Provider> {
        let known = OWN_FOLDER.iter().map(|row| row.0).chain(ELSEWHERE.iter().map(|row| row.0));
        let known: HashSet<_> = known.collect();
        Provider::all().filter(move |provider| known.contains(provider.id))
    }

    pub fn take(
        root: &Path,
        home: &Home,
        provider: &'static Provider,
        with_auto_memory: bool,
    ) -> Self {
        let real_home = platform::real_path(&home.0).unwrap_or_else(|_| home.0.clone());
        let reader = Reader { home: &Home(real_home), provider };
        let mut files = BTreeMap::new();
        reader.read(memory_places(root, home, provider.id, with_auto_memory), 0, &mut files);
        let memory = files.keys().cloned().collect();
        reader.read(places(root, home, provider), 0, &mut files);
        files.extend((provider.id == "claude").then(|| claude_servers(root, home)).flatten());
        let mut seen = HashSet::new();
        for _ in 0..HOPS_LIMIT {
            let known = files.values().filter(|file| seen.insert(file.path.clone()));
            let scripts = project_scripts(root, known, provider).into_iter();
            let scripts = scripts.map(|path| (root.join(path), LIKE_A_HOOK.to_owned()));
            reader.read(scripts.collect(), 0, &mut files);
        }
        Self { files, memory }
    }
}

fn places(root: &Path, home: &Home, provider: &Provider) -> Vec<Place> {
    let (id, own) = (provider.id, home.folder_of(provider.id));
    let mut places = Vec::new();
    for entry in OWN_FOLDER.iter().filter(|row| row.0 == id).flat_map(|row| row.1) {
        places.push(match entry.split_once('=') {
            Some((real, like)) => (own.join(real), like.to_owned()),
            None => (own.join(entry), format!(".{id}/{entry}")),
        });
    }
    let borrowed = provider.borrows_skills.iter().map(|folder| format!("{folder}/skills"));
    places.extend(borrowed.map(|skills| (home.0.join(&skills), skills)));
    let elsewhere = ELSEWHERE.iter().filter(|row| row.0 == id);
    places.extend(elsewhere.map(|(_, real, like)| (home.0.join(real), (*like).to_owned())));
    for folder in root.ancestors().skip(1).chain([platform::CLAUDE_MANAGED_FOLDER.as_ref()]) {
        let above = ABOVE_ROOT.iter().filter(|row| row.0 == id);
        places.extend(above.map(|(_, name)| (folder.join(name), (*name).to_owned())));
    }
    if id == "claude" {
        let plugins = home.claude_plugins().into_iter().enumerate();
        places.extend(plugins.map(|(number, real)| (real, format!(".claude/plugins/{number}"))));
    }
    places
}

fn memory_places(root: &Path, home: &Home, id: &str, with_auto_memory: bool) -> Vec<Place> {
    let own = home.folder_of(id);
    let with_index = |folder: PathBuf, index: &str| {
        [(folder.join("MEMORY.md"), index.to_owned()), (folder, format!(".{id}/memory"))]
    };
    match id {
        "claude" => {
            let folders = home.auto_memory_folders(root).into_iter().filter(|_| with_auto_memory);
            let of_subagents = (own.join("agent-memory"), ".claude/agent-memory".to_owned());
            folders.flat_map(|it| with_index(it, "CLAUDE.md")).chain([of_subagents]).collect()
        }
        "codex" => vec![(own.join("memories"), ".codex/memories".to_owned())],
        "gemini" => with_index(home.gemini_memory_folder(root), "GEMINI.md").into(),
        _ => Vec::new(),
    }
}

/// The user's own MCP servers. The rest of their file changes with every session.
fn claude_servers(root: &Path, home: &Home) -> Option<(String, File)> {
    let moved = Some(home.folder_of("claude").join(".claude.json")).filter(|it| it.exists());
    let state =
        Some(moved.unwrap_or_else(|| home.0.join(".claude.json"))).filter(|it| it.is_file())?;
    let state: Value =
        serde_json::from_slice(&read_bytes(&state, CLAUDE_STATE_LIMIT_BYTES).ok()?).ok()?;
    let of_project = &Home::project_entry(&state, root)["mcpServers"];
    let servers = [&state["mcpServers"], of_project].into_iter().filter_map(|it| it.as_object());
    let servers: Vec<_> = servers.flatten().collect();
    let path = "~/.claude.json#mcpServers".to_owned();
    let mut file = File::new(path.clone(), Kind::Settings, Ok(json!(servers).to_string().into()));
    (file.user_level, file.loads) = (true, [("claude", Loading::Configuration)].into());
    (!servers.is_empty()).then_some((path, file))
}

struct Reader<'a> {
    /// With links resolved.
    home: &'a Home,
    provider: &'static Provider,
}

impl Reader<'_> {
    /// A walk stays within one folder, so a link or an import that leaves it starts another.
    fn read(&self, places: Vec<Place>, hops: usize, files: &mut BTreeMap<String, File>) {
        let mut by_base: BTreeMap<PathBuf, Vec<Place>> = BTreeMap::new();
        for (real, like) in places {
            let Ok(real) = platform::real_path(&real) else { continue };
            let in_home = Some(self.home.0.as_path()).filter(|home| real.starts_with(home));
            let base = in_home.or(real.parent()).unwrap_or(&real).to_owned();
            by_base.entry(base).or_default().push((real, like));
        }
        for (base, places) in by_base {
            let mut further = Vec::new();
            for mut file in self.walk(&base, &places) {
                if matches!(file.content, Err(Unread::External)) && hops < HOPS_LIMIT {
                    further.push(self.destination(&base, &places, &file));
                    continue;
                }
                let real = base.join(self.home.expand(&file.path));
                file.path = match real.strip_prefix(&self.home.0) {
                    Ok(inside) => format!("~/{}", platform::with_slashes(inside)),
                    Err(_) => real.display().to_string(),
                };
                (file.user_level, file.aliases) = (true, Vec::new());
                merge(files, file);
            }
            self.read(further, hops + 1, files);
        }
    }

    fn walk(&self, base: &Path, places: &[Place]) -> Vec<File> {
        let exclusions = Exclusions::default();
        let mut walk = Walk::new(base, &exclusions);
        for (real, like) in places {
            walk.one(&platform::with_slashes(real.strip_prefix(base).unwrap_or(real)), like);
        }
        walk.routes.iter_mut().for_each(|route| route.place.readers = vec![self.provider]);
        Gathering::complete(base, &exclusions, walk).files
    }

    /// Where a link or an import that the walk did not follow leads.
    fn destination(&self, base: &Path, places: &[Place], file: &File) -> Place {
        let link = places.iter().find_map(|(real, like)| {
            let rest = file.path.strip_prefix(like)?.strip_prefix('/')?;
            Some((real.join(rest), file.path.clone()))
        });
        let like = if file.kind == Kind::Hook { LIKE_A_HOOK } else { "CLAUDE.md" };
        link.unwrap_or_else(|| (base.join(self.home.expand(&file.path)), like.to_owned()))
    }
}

fn merge(files: &mut BTreeMap<String, File>, file: File) {
    match files.get_mut(&file.path) {
        Some(known) => {
            for (provider, loading) in file.loads {
                let most = known.loads.entry(provider).or_insert(loading);
                *most = loading.max(*most);
            }
        }
        None => _ = files.insert(file.path.clone(), file),
    }
}
