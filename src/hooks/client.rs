//! The agent clients, and what each calls its events and files.

use serde::Serialize;

/// A program that runs an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Client {
    /// Claude Code
    #[cfg_attr(feature = "cli", value(alias = "claude-code"))]
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// Gemini CLI
    #[cfg_attr(feature = "cli", value(alias = "gemini-cli"))]
    Gemini,
}

/// A point in an agent's session at which a hook runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    SettingsChange,
}

impl Moment {
    /// Whether the client heeds a block here. A session starts, and a tool has run, regardless.
    pub fn can_block(self) -> bool {
        !matches!(self, Self::Start | Self::AfterTool)
    }
}

impl Client {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Cursor, Self::Gemini];

    /// The word on the command line, and the scanner's name for the provider.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Gemini => "gemini",
        }
    }

    /// The events that we hook.
    pub(super) fn events(self) -> &'static [(&'static str, Moment)] {
        use Moment::*;
        const CLAUDE: &[(&str, Moment)] = &[
            ("SessionStart", Start),
            ("UserPromptSubmit", Prompt),
            ("PreToolUse", BeforeTool),
            ("PostToolUse", AfterTool),
            ("ConfigChange", SettingsChange),
        ];
        match self {
            Self::Claude => CLAUDE,
            Self::Codex => &CLAUDE[..4],
            Self::Cursor => &[
                ("sessionStart", Start),
                ("beforeSubmitPrompt", Prompt),
                ("preToolUse", BeforeTool),
                ("postToolUse", AfterTool),
            ],
            Self::Gemini => &[
                ("SessionStart", Start),
                ("BeforeAgent", Prompt),
                ("BeforeTool", BeforeTool),
                ("AfterTool", AfterTool),
            ],
        }
    }

    /// The most that a hook may add to the context. Claude Code cuts at 10,000 characters, and
    /// Codex near 2,500 tokens. Bytes bound both without loading a vocabulary.
    pub(super) fn context_limit_bytes(self) -> usize {
        match self {
            Self::Codex => 6_000,
            Self::Claude | Self::Cursor | Self::Gemini => 9_500,
        }
    }

    pub(super) fn hooks_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    pub(super) fn servers_file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }
}
