//! What each agent client loads, as data. A new client is a new row.

use crate::{Error, Result};

/// An agent client.
#[derive(Debug)]
pub(crate) struct Provider {
    pub id: &'static str,
    /// Folders that are its own, at any depth.
    pub folders: &'static [&'static str],
    /// Other clients' folders whose skills it lists too.
    pub borrows_skills: &'static [&'static str],
    /// Instruction files. In each chain, `>` leads to what is read only if nothing before it exists.
    pub instructions: &'static [&'static str],
    /// Instruction files of the root that only some task reads, such as a review.
    pub on_request: &'static [&'static str],
    pub nested: Nested,
    /// Settings that lie outside its folders.
    pub settings: &'static [&'static str],
    pub rules: RuleSwitch,
    /// How many `@path` imports it follows in a row.
    pub import_hops: usize,
}

/// What becomes of instruction files below the root.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nested {
    Ignored,
    OnDemand,
    Startup,
}

/// The front matter that decides when a rule loads.
#[derive(Debug, Clone, Copy)]
pub(crate) enum RuleSwitch {
    Always,
    /// At start-up unless `paths` is given, and also if the front matter is not YAML.
    Paths,
    /// `alwaysApply`, `globs` and `description`, in `.mdc` files alone.
    Mdc,
    /// At start-up unless `globs` is given or `alwaysApply` is false.
    Globs,
    /// One field, with the values that mean "always" and "listed". An absent field reads as "".
    Field {
        name: &'static str,
        always: &'static [&'static str],
        listed: &'static [&'static str],
    },
}

/// Stands for clients without a row: any dot folder with `rules`, `skills` and the like.
pub(crate) static OTHER: Provider = PLAIN;

const PLAIN: Provider = Provider {
    id: "other",
    folders: &[],
    borrows_skills: &[],
    instructions: &[],
    on_request: &[],
    nested: Nested::OnDemand,
    settings: &[],
    rules: RuleSwitch::Globs,
    import_hops: 0,
};

/// Folders that hold much besides context, so that only their known places count.
pub(crate) const SHARED_FOLDERS: &[&str] = &[".github", ".aiwg", ".credence"];

/// The row for what `credence context` writes, which its loader serves on demand.
pub(crate) const CREDENCE: &str = "credence";
/// Rows that are no clients: their files reach whichever client is running.
pub(crate) const TOOLS: [&str; 2] = ["aiwg", CREDENCE];

/// A name that several clients read belongs to the first row that lists it, but `AGENTS.md` to Codex.
#[rustfmt::skip]
pub(crate) static PROVIDERS: &[Provider] = &[
    Provider { id: "claude", folders: &[".claude", ".claude-plugin"],
        instructions: &["CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md > AGENTS.md .claude/AGENTS.md"], on_request: &["REVIEW.md"],
        settings: &[".mcp.json", ".lsp.json"], rules: RuleSwitch::Paths, import_hops: 4, ..PLAIN },
    Provider { id: "codex", folders: &[".codex", ".agents", ".codex-plugin"],
        instructions: &["AGENTS.override.md > AGENTS.md"], ..PLAIN },
    Provider { id: "gemini", folders: &[".gemini"], borrows_skills: &[".agents"],
        instructions: &["GEMINI.md"], settings: &["gemini-extension.json"], import_hops: 5, ..PLAIN },
    Provider { id: "cursor", folders: &[".cursor", ".cursor-plugin"], borrows_skills: &[".agents", ".claude", ".codex"],
        instructions: &["AGENTS.md CLAUDE.md .cursorrules"], rules: RuleSwitch::Mdc, import_hops: 5, ..PLAIN },
    Provider { id: "copilot", folders: &[".github", ".copilot"], borrows_skills: &[".agents", ".claude"],
        instructions: &[".github/copilot-instructions.md AGENTS.md CLAUDE.md .claude/CLAUDE.md GEMINI.md"],
        settings: &[".github/mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".mcp.json",
            ".github/lsp.json", ".vscode/tasks.json"], import_hops: 5,
        rules: RuleSwitch::Field { name: "applyTo", always: &["**", "**/*"], listed: &[] }, ..PLAIN },
    Provider { id: "windsurf", folders: &[".windsurf", ".devin"], instructions: &["AGENTS.md .windsurfrules"],
        rules: RuleSwitch::Field { name: "trigger", always: &["always_on"], listed: &["model_decision"] }, ..PLAIN },
    Provider { id: "cline", folders: &[".cline", ".clinerules"], borrows_skills: &[".claude"],
        instructions: &[".clinerules AGENTS.md .cursorrules"], rules: RuleSwitch::Paths, ..PLAIN },
    Provider { id: "roo", folders: &[".roo"], instructions: &[".roorules > .clinerules", "AGENTS.md > AGENT.md", "AGENTS.local.md"],
        settings: &[".roomodes"], rules: RuleSwitch::Always, ..PLAIN },
    Provider { id: "opencode", folders: &[".opencode"], borrows_skills: &[".agents", ".claude"],
        instructions: &["AGENTS.md > CLAUDE.md"], settings: &["opencode.json", "opencode.jsonc"], ..PLAIN },
    Provider { id: "warp", folders: &[".warp"],
        borrows_skills: &[".agents", ".claude", ".codex", ".cursor", ".gemini", ".github", ".factory", ".opencode"],
        instructions: &["WARP.md > AGENTS.md"], ..PLAIN },
    Provider { id: "factory", folders: &[".factory"], instructions: &["AGENTS.md CLAUDE.md"], ..PLAIN },
    Provider { id: "kiro", folders: &[".kiro"], instructions: &["AGENTS.md"], nested: Nested::Startup, import_hops: 5,
        rules: RuleSwitch::Field { name: "inclusion", always: &["", "always"], listed: &["auto"] }, ..PLAIN },
    Provider { id: "hermes", folders: &[".hermes"],
        instructions: &[".hermes.md HERMES.md > AGENTS.override.md > AGENTS.md > CLAUDE.md > .cursorrules"], ..PLAIN },
    Provider { id: "antigravity", folders: &[".agent"], borrows_skills: &[".agents"], instructions: &["GEMINI.md AGENTS.md"],
        rules: RuleSwitch::Field { name: "trigger", always: &["", "always_on"], listed: &["model_decision"] }, ..PLAIN },
    Provider { id: "amazonq", folders: &[".amazonq"], instructions: &["AmazonQ.md"], rules: RuleSwitch::Always, ..PLAIN },
    Provider { id: "continue", folders: &[".continue"], instructions: &[".continuerules"], ..PLAIN },
    Provider { id: "trae", folders: &[".trae"], ..PLAIN },
    Provider { id: "qwen", folders: &[".qwen"], instructions: &["QWEN.md AGENTS.md"], import_hops: 5, ..PLAIN },
    Provider { id: "kilo", folders: &[".kilocode", ".kilo"], instructions: &[".kilocoderules", "AGENTS.md > AGENT.md > CLAUDE.md"],
        settings: &[".kilocodemodes", "kilo.json", "kilo.jsonc"], rules: RuleSwitch::Always, ..PLAIN },
    Provider { id: "junie", folders: &[".junie"], instructions: &[".junie/guidelines.md .junie/AGENTS.md > AGENTS.md"], ..PLAIN },
    Provider { id: "augment", folders: &[".augment"], instructions: &[".augment-guidelines AGENTS.md CLAUDE.md"], ..PLAIN },
    Provider { id: "zed", settings: &[".zed/settings.json", ".zed/tasks.json"],
        instructions: &[".rules > .cursorrules > .windsurfrules > .clinerules > .github/copilot-instructions.md > AGENT.md > AGENTS.md > CLAUDE.md > GEMINI.md"], ..PLAIN },
    Provider { id: "goose", folders: &[".goose"], instructions: &[".goosehints AGENTS.md"], ..PLAIN },
    Provider { id: "crush", settings: &["crush.json", ".crush.json", "crushrc", ".crushrc"],
        instructions: &["CRUSH.md CRUSH.local.md AGENTS.md CLAUDE.md CLAUDE.local.md GEMINI.md .cursorrules .github/copilot-instructions.md"], ..PLAIN },
    Provider { id: "openhands", folders: &[".openhands"], instructions: &["AGENTS.md"], ..PLAIN },
    Provider { id: "codebuddy", folders: &[".codebuddy"], instructions: &["CODEBUDDY.md > AGENTS.md"], ..PLAIN },
    Provider { id: "iflow", folders: &[".iflow"], instructions: &["IFLOW.md"], ..PLAIN },
    Provider { id: "qoder", folders: &[".qoder"], instructions: &["AGENTS.md"], ..PLAIN },
    Provider { id: "pi", folders: &[".pi"], borrows_skills: &[".agents"], instructions: &["AGENTS.md > CLAUDE.md"], ..PLAIN },
    Provider { id: "amp", folders: &[".amp"], instructions: &["AGENTS.md > AGENT.md > CLAUDE.md"], ..PLAIN },
    Provider { id: "vibe", folders: &[".vibe"], instructions: &["AGENTS.md"], ..PLAIN },
    Provider { id: "kimi", folders: &[".kimi"], instructions: &["AGENTS.md"], ..PLAIN },
    Provider { id: "firebase", instructions: &[".idx/airules.md"], ..PLAIN },
    Provider { id: "replit", instructions: &["replit.md"], nested: Nested::Ignored, ..PLAIN },
    Provider { id: "aider", instructions: &["CONVENTIONS.md"], nested: Nested::Ignored, settings: &[".aider.conf.yml", ".aider.model.settings.yml"], ..PLAIN },
    Provider { id: "aiwg", folders: &[".aiwg"], instructions: &["AIWG.md .aiwg/AIWG.md WORKSPACE.md"],
        nested: Nested::Ignored, import_hops: 4, ..PLAIN },
    Provider { id: CREDENCE, folders: &[".credence"], ..PLAIN },
];

const ALIASES: &[(&str, &str)] = &[
    ("claude-code", "claude"),
    ("openai", "codex"),
    ("gemini-cli", "gemini"),
    ("github-copilot", "copilot"),
    ("devin", "windsurf"),
    ("roo-code", "roo"),
];

impl Provider {
    /// Every row, and [`OTHER`] last.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        PROVIDERS.iter().chain([&OTHER])
    }

    /// The client that a user names.
    pub fn named(name: &str) -> Result<&'static Self> {
        let typed = name.trim().to_ascii_lowercase().replace([' ', '_'], "-");
        let id = ALIASES.iter().find(|(alias, _)| *alias == typed).map_or(&*typed, |(_, id)| id);
        Self::all().find(|provider| provider.id == id).ok_or_else(|| {
            let ids: Vec<_> = Self::all().map(|provider| provider.id).collect();
            Error::input(
                "unknown-provider",
                format!("there is no provider `{name}`"),
                format!("name one of {}", ids.join(", ")),
            )
        })
    }

    pub fn instruction_names(&self) -> impl Iterator<Item = &'static str> {
        let words = self.instructions.iter().flat_map(|chain| chain.split(' '));
        words.filter(|word| *word != ">").chain(self.on_request.iter().copied())
    }

    /// Whether it reads `name` in a folder where the names for which `exists` holds are present.
    pub fn chooses(&self, name: &str, exists: impl Fn(&str) -> bool) -> bool {
        let first_present =
            |chain: &&'static str| chain.split(" > ").find(|names| names.split(' ').any(&exists));
        let mut chosen = self.instructions.iter().filter_map(first_present);
        chosen.any(|names| names.split(' ').any(|chosen| chosen == name))
    }
}
