//! The project's thresholds and defaults, from `.claude/context-firewall.local.md`.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::documents::{Constraints, PATH_LIMIT_BYTES, Risk, within};
use crate::{
    Error, Result,
    text::{front_matter::Markdown, read_text},
};

pub(super) const SETTINGS_FILE: &str = ".claude/context-firewall.local.md";
const SETTINGS_LIMIT_BYTES: u64 = 1 << 20;

/// The front matter of `.claude/context-firewall.local.md`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// If false, tasks read nothing and hooks steer nothing.
    pub enabled: bool,
    /// A read of a larger file is steered to a task.
    pub read_warn_bytes: u64,
    /// Longer tool output is steered to a task.
    pub tool_output_warn_chars: usize,
    pub sample_rate: SampleRate,
    /// What `task new` writes where no flag says otherwise.
    pub constraints: Constraints,
    pub persist: Persist,
}

/// The share of claims that verification samples at each risk.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SampleRate {
    #[schemars(range(min = 0, max = 1))]
    low: f64,
    #[schemars(range(min = 0, max = 1))]
    medium: f64,
    #[schemars(range(min = 0, max = 1))]
    high: f64,
}

/// Where specs, results, reports and tool output are kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Persist {
    pub enabled: bool,
    /// A folder inside the project.
    pub dir: String,
}

impl Settings {
    /// The settings of the project at `root`, or the defaults if it has no settings file.
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(SETTINGS_FILE);
        if !path.is_file() {
            return Ok(Self::default());
        }
        Self::parse(&read_text(&path, SETTINGS_LIMIT_BYTES)?).map_err(invalid)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let markdown = Markdown::split(text.trim_start());
        if markdown.front_matter.is_none() && markdown.body.starts_with("---") {
            return Err("the front matter has no closing `---` line".into());
        }
        if markdown.front_matter.is_none_or(|it| it.trim().is_empty())
            && let Some(name) = first_setting_in(markdown.body)
        {
            return Err(format!(
                "`{name}` is outside the front matter, which starts the file between two `---` lines"
            ));
        }
        let settings: Self = markdown.parse()?;
        let SampleRate { low, medium, high } = settings.sample_rate;
        [low, medium, high]
            .into_iter()
            .try_for_each(|rate| within("sample_rate", rate, 0.0, 1.0))?;
        within("the length of persist.dir", settings.persist.dir.len(), 0, PATH_LIMIT_BYTES)?;
        settings.constraints.check()?;
        Ok(settings)
    }
}

fn first_setting_in(notes: &str) -> Option<&str> {
    let known = serde_json::to_value(Settings::default()).ok()?;
    let mut names = notes.lines().filter_map(|line| Some(line.split_once(':')?.0.trim()));
    names.find(|name| known.get(name).is_some())
}

pub(super) fn invalid(cause: String) -> Error {
    Error::input(
        "invalid-settings",
        format!("`{SETTINGS_FILE}` is not valid: {cause}"),
        "correct its front matter; `credence task schema settings` lists the fields",
    )
}

impl SampleRate {
    pub(super) fn at(self, risk: Risk) -> f64 {
        match risk {
            Risk::Low => self.low,
            Risk::Medium => self.medium,
            Risk::High => self.high,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            read_warn_bytes: 524_288,
            tool_output_warn_chars: 20_000,
            sample_rate: SampleRate::default(),
            constraints: Constraints::default(),
            persist: Persist::default(),
        }
    }
}

impl Default for SampleRate {
    fn default() -> Self {
        Self { low: 0.05, medium: 0.15, high: 0.30 }
    }
}

impl Default for Persist {
    fn default() -> Self {
        Self { enabled: true, dir: ".claude/context-firewall".into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_left_out_keeps_its_default() {
        let text = "\r\n---\r\nread_warn_bytes: 10\r\nsample_rate: {high: 1}\r\n---\r\nNotes";
        let settings = Settings::parse(text).unwrap();
        assert_eq!((settings.read_warn_bytes, settings.tool_output_warn_chars), (10, 20_000));
        assert_eq!(settings.sample_rate, SampleRate { low: 0.05, medium: 0.15, high: 1.0 });
    }

    #[test]
    fn notes_may_mention_a_setting_below_the_front_matter() {
        assert!(
            !Settings::parse("---\nenabled: false\n---\nenabled: true is the default")
                .unwrap()
                .enabled
        );
        assert_eq!(Settings::parse("Todo: tune this").unwrap(), Settings::default());
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, named) in [
            ("---\nread_warn_byte: 1\n---", "read_warn_byte"),
            ("---\nsample_rate: {low: 5}\n---", "sample_rate"),
            ("---\nconstraints: {max_claims: 0}\n---", "max_claims"),
            ("---\nenabled: false\n", "closing"),
            ("enabled: false\n", "`enabled` is outside"),
            ("---\n---\npersist:\n  enabled: false\n---\n", "`persist` is outside"),
            ("# Settings\n\n---\nread_warn_bytes: 1\n---\n", "`read_warn_bytes` is outside"),
        ] {
            assert!(Settings::parse(text).unwrap_err().contains(named), "{text}");
        }
    }
}
