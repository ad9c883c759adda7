//! The agent clients, and what each calls its events and files.

use serde::Serialize;

/// A program that runs an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot CLI
    Copilot,
}

/// A point in an agent's session at which a hook runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HookPoint {
    Start,
    SubagentStart,
    Prompt,
    BeforeTool,
    AfterTool,
    SettingsChange,
    BeforeCompaction,
    End,
}

impl HookPoint {
    /// Whether the client heeds a block here. A session starts, and a tool has run, regardless.
    pub fn can_block(self) -> bool {
        matches!(self, Self::Prompt | Self::BeforeTool | Self::SettingsChange)
    }
}

impl Client {
    pub const ALL: [Self; 5] =
        [Self::Claude, Self::Codex, Self::Cursor, Self::Gemini, Self::Copilot];

    /// The word on the command line, and the scanner's name for the provider.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// The events that we hook.
    pub(crate) fn events(self) -> &'static [(&'static str, HookPoint)] {
        use HookPoint::*;
        const CLAUDE: &[(&str, HookPoint)] = &[
            ("SessionStart", Start),
            ("UserPromptSubmit", Prompt),
            ("PreToolUse", BeforeTool),
            ("PostToolUse", AfterTool),
            ("SubagentStart", SubagentStart),
            ("SessionEnd", End),
            // Claude Code starts a session anew after this, but Copilot CLI runs its hooks too.
            ("PreCompact", BeforeCompaction),
            ("ConfigChange", SettingsChange),
            // It comes in place of `PostToolUse`, though the model still reads what was printed.
            ("PostToolUseFailure", AfterTool),
        ];
        match self {
            Self::Claude => CLAUDE,
            Self::Copilot => &CLAUDE[..7],
            Self::Codex => &CLAUDE[..6],
            Self::Cursor => &[
                ("sessionStart", Start),
                ("beforeSubmitPrompt", Prompt),
                ("preToolUse", BeforeTool),
                ("postToolUse", AfterTool),
                ("preCompact", BeforeCompaction),
                ("sessionEnd", End),
            ],
            Self::Gemini => &[
                ("SessionStart", Start),
                ("BeforeAgent", Prompt),
                ("BeforeTool", BeforeTool),
                ("AfterTool", AfterTool),
                ("SessionEnd", End),
            ],
        }
    }

    /// The most that a hook may add to the context. Claude Code cuts at 10,000 characters, and
    /// Codex near 2,500 tokens. Bytes bound both without loading a vocabulary.
    pub(crate) fn context_limit_bytes(self) -> usize {
        match self {
            Self::Codex => 6_000,
            Self::Claude | Self::Cursor | Self::Gemini | Self::Copilot => 9_500,
        }
    }

    pub(crate) fn hooks_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Copilot => ".github/hooks/credence.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    pub(crate) fn servers_file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Copilot => ".github/mcp.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }
}
