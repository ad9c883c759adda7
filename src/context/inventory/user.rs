//! Context that lies outside the project: user-level files and auto-memory. Read on request only.

use std::path::Path;

use super::{Gathering, Inventory, exclusions::Exclusions, walk::Walk};
use crate::context::providers::Provider;

/// For each provider: a path in the home folder, and the project path that it works like.
/// `{project}` stands for the project's own folder.
#[rustfmt::skip]
const HOME_PLACES: &[(&str, &[(&str, &str)])] = &[
    ("claude", &[
        (".claude/CLAUDE.md", "CLAUDE.md"), (".claude/rules", ".claude/rules"), (".claude/skills", ".claude/skills"),
        (".claude/agents", ".claude/agents"), (".claude/commands", ".claude/commands"),
        (".claude/settings.json", ".claude/settings.json"), (".claude/agent-memory", ".claude/agent-memory"),
        (".claude/projects/{project}/memory/MEMORY.md", "CLAUDE.md"), (".claude/projects/{project}/memory", ".claude/memory"),
    ]),
    ("codex", &[
        (".codex/AGENTS.override.md", "AGENTS.override.md"), (".codex/AGENTS.md", "AGENTS.md"),
        (".codex/memories", ".codex/memories"), (".codex/skills", ".codex/skills"), (".agents/skills", ".agents/skills"),
        (".codex/config.toml", ".codex/config.toml"), (".codex/hooks.json", ".codex/hooks.json"),
    ]),
    ("gemini", &[
        (".gemini/GEMINI.md", "GEMINI.md"), (".gemini/skills", ".gemini/skills"), (".gemini/commands", ".gemini/commands"),
        (".gemini/settings.json", ".gemini/settings.json"), (".gemini/tmp/{name}/memory", ".gemini/memory"),
    ]),
    ("cursor", &[(".cursor/rules", ".cursor/rules"), (".cursor/skills", ".cursor/skills"), (".cursor/mcp.json", ".cursor/mcp.json")]),
    ("copilot", &[
        (".copilot/copilot-instructions.md", ".github/copilot-instructions.md"), (".copilot/instructions", ".github/instructions"),
        (".copilot/skills", ".github/skills"), (".copilot/agents", ".github/agents"),
    ]),
    ("windsurf", &[(".codeium/windsurf/memories/global_rules.md", ".windsurfrules")]),
    ("cline", &[(".cline/rules", ".cline/rules"), ("Documents/Cline/Rules", ".cline/rules"), (".agents/AGENTS.md", "AGENTS.md")]),
    ("roo", &[(".roo/rules", ".roo/rules")]),
    ("opencode", &[(".config/opencode/AGENTS.md", "AGENTS.md")]),
    ("factory", &[(".factory/AGENTS.md", "AGENTS.md")]),
    ("kiro", &[(".kiro/steering", ".kiro/steering")]),
    ("hermes", &[(".hermes/SOUL.md", "HERMES.md")]),
];

/// What providers load from every folder above the project.
const ABOVE_ROOT: &[(&str, &str)] =
    &[("claude", "CLAUDE.md"), ("claude", "CLAUDE.local.md"), ("gemini", "GEMINI.md")];

/// Where an organisation puts Claude Code's managed `CLAUDE.md`.
const MANAGED_FOLDER: &str = "/etc/claude-code";

impl Inventory {
    /// Adds what providers load from `home`, and from above `root`, for the project there.
    pub fn add_user_level(&mut self, root: &Path, home: &Path) {
        for (provider, places) in HOME_PLACES {
            self.add_from(home, "~", provider, places, root);
        }
        for folder in root.ancestors().skip(1).chain([MANAGED_FOLDER.as_ref()]) {
            let shown = folder.to_string_lossy();
            for (provider, name) in ABOVE_ROOT {
                self.add_from(folder, shown.trim_end_matches('/'), provider, &[(name, name)], root);
            }
        }
    }

    fn add_from(
        &mut self,
        base: &Path,
        shown: &str,
        id: &str,
        places: &[(&str, &str)],
        root: &Path,
    ) {
        let (Ok(base), Ok(provider)) = (base.canonicalize(), Provider::named(id)) else { return };
        let project =
            root.to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let exclusions = Exclusions::default();
        let mut walk = Walk::new(&base, &exclusions);
        for (real, path) in places {
            walk.one(&real.replace("{project}", &project).replace("{name}", &name), path);
        }
        walk.routes.iter_mut().for_each(|route| route.place.readers = vec![provider]);
        let found = Gathering::complete(&base, &exclusions, walk);
        self.in_use.extend(found.in_use);
        for mut file in found.files {
            if !file.path.starts_with(['~', '/']) {
                file.path = format!("{shown}/{}", file.path);
            }
            (file.user_level, file.aliases) = (true, Vec::new());
            match self.files.iter_mut().find(|known| known.user_level && known.path == file.path) {
                Some(known) => known.loads.extend(file.loads),
                None => self.files.push(file),
            }
        }
    }
}
