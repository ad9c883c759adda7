//! An asset's id, which follows from its path unless it declares one, so that edits keep it.

use std::fmt;

use serde::Serialize;

use super::{DEMOTED_FOLDER, QUICKREF_FOLDER, prose::slug};
use crate::{
    context::inventory::{File, Kind, file_name, parent},
    text::front_matter::Markdown,
};

/// What an asset is for. It opens the id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "their names say it")]
pub enum AssetKind {
    Skill,
    Rule,
    Behavior,
    Agent,
    Command,
    /// The instruction file of a folder below the root.
    Guide,
    Reference,
    Quickref,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Identity {
    pub kind: AssetKind,
    /// Slugs joined by dots.
    pub name: String,
    /// Whose copy it is, such as `claude`.
    pub home: String,
}

/// Folders that only repeat the kind.
#[rustfmt::skip]
const SECTIONS: &[&str] = &[
    "skills", "skill", "rules", "steering", "instructions", "behaviors", "behaviours", "microagents",
    "agents", "agent", "droids", "subagents", "chatmodes", "modes", "cli-agents",
    "commands", "command", "prompts", "workflows", "recipes",
];
/// What Copilot puts before the extension.
const ROLES: &[&str] = &[".instructions", ".prompt", ".agent", ".chatmode"];
const DOCUMENTS: &[&str] = &["md", "mdc", "mdx", "markdown", "txt", "rst", "xml"];

impl Identity {
    /// `None` for what is no asset: settings, scripts, memory, and the root's own instructions.
    pub fn of(file: &File) -> Option<Self> {
        let text = file.text().unwrap_or_default();
        if let Some(identity) = Self::of_demoted(&file.path, &text).filter(|_| !file.user_level) {
            return Some(identity);
        }
        // A file that is linked into an agent's folder goes by its name there.
        let path = file.paths().find(|path| parent(path).split('/').any(is_hidden));
        let path = path.unwrap_or(&file.path).to_lowercase();
        Some(Self::at(&path, kind_of(file, &path)?).or_declared_in(&text))
    }

    /// Where `demote` puts the asset with this kind and name, so that its id stays.
    pub fn demoted_path(kind: AssetKind, name: &str) -> String {
        let folder = if kind == AssetKind::Rule { String::new() } else { format!("{kind}s/") };
        format!("{DEMOTED_FOLDER}/{folder}{name}.md")
    }

    /// The inverse of [`Self::demoted_path`].
    pub fn of_demoted(path: &str, text: &str) -> Option<Self> {
        let name = dotted(file_name(path.strip_prefix(DEMOTED_FOLDER)?).strip_suffix(".md")?);
        let mut kinds = AssetKind::ALL.into_iter().filter(|kind| *kind != AssetKind::Quickref);
        let kind = kinds.find(|kind| Self::demoted_path(*kind, &name) == path)?;
        Some(Self { kind, name, home: "credence".to_owned() }.or_declared_in(text))
    }

    /// Documents written for a site have an `id` with another meaning.
    fn or_declared_in(self, text: &str) -> Self {
        let declared = declared_name(text).filter(|_| self.kind < AssetKind::Guide);
        Self { name: declared.unwrap_or(self.name), ..self }
    }

    fn at(path: &str, kind: AssetKind) -> Self {
        let mut parts: Vec<&str> = parent(path).split('/').collect();
        let mut home = String::new();
        if let Some(depth) = parts.iter().position(|part| is_hidden(part)) {
            home = slug(parts.remove(depth));
            match parts.get(depth).copied() {
                // Each section may have a README of its own.
                Some(section)
                    if kind == AssetKind::Reference
                        && (section != "skills" || parts.len() == depth + 1) => {}
                Some(section) if SECTIONS.contains(&section) || kind == AssetKind::Quickref => {
                    parts.remove(depth);
                }
                Some(section) => parts[depth] = section.strip_prefix("rules-").unwrap_or(section),
                None => {}
            }
        } else if kind == AssetKind::Skill {
            parts.retain(|part| *part != "skills");
        }
        let stem = stem(path);
        match kind {
            AssetKind::Skill => {}
            AssetKind::Guide => home = slug(&format!("{stem} {home}")),
            AssetKind::Rule => parts.push(unnumbered(stem)),
            AssetKind::Reference if !path.ends_with(".md") => parts.push(file_name(path)),
            _ => parts.push(stem),
        }
        let or_root = |text: String| if text.is_empty() { "root".to_owned() } else { text };
        Self { kind, name: or_root(dotted(&parts.join("."))), home: or_root(home) }
    }

    pub fn id(&self) -> String {
        format!("{}:{}", self.kind, self.name)
    }

    /// The id of this provider's copy alone.
    pub fn qualified(&self) -> String {
        format!("{}@{}", self.id(), self.home)
    }
}

impl AssetKind {
    pub(crate) const ALL: [Self; 8] = [
        Self::Skill,
        Self::Rule,
        Self::Behavior,
        Self::Agent,
        Self::Command,
        Self::Guide,
        Self::Reference,
        Self::Quickref,
    ];

    /// As in `1 skill` or `3 skills`.
    pub(crate) fn counted(self, count: usize) -> String {
        format!("{count} {self}{}", if count == 1 { "" } else { "s" })
    }
}

impl fmt::Display for AssetKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// `text` as the name in an id.
pub(super) fn dotted(text: &str) -> String {
    let slugs: Vec<_> = text.split('.').map(slug).filter(|slug| !slug.is_empty()).collect();
    slugs.join(".")
}

/// The file name of `path` without its extension.
pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty());
    let stem = stem.unwrap_or(name);
    ROLES.iter().find_map(|role| stem.strip_suffix(role)).unwrap_or(stem)
}

pub(super) fn is_quickref(file: &File) -> bool {
    !file.user_level && parent(&file.path) == QUICKREF_FOLDER
}

/// Whether it instructs the whole project, as `AGENTS.md` and `.claude/CLAUDE.md` do.
pub(super) fn is_root_instructions(file: &File) -> bool {
    let is_root = |folder: &str| folder.is_empty() || is_hidden(folder) && !folder.contains('/');
    file.kind == Kind::Instructions && file.paths().map(parent).any(is_root)
}

fn kind_of(file: &File, path: &str) -> Option<AssetKind> {
    let is_document = path.rsplit_once('.').is_some_and(|(_, it)| DOCUMENTS.contains(&it));
    let is_behavior = path.split('/').any(|part| matches!(part, "behaviors" | "behaviours"));
    // A personal file is missing from other checkouts, whose quickrefs would then differ.
    if file.user_level || file_name(path).contains(".local.") || is_root_instructions(file) {
        return None;
    }
    Some(match file.kind {
        _ if is_quickref(file) => AssetKind::Quickref,
        Kind::Skill => AssetKind::Skill,
        Kind::Instructions => AssetKind::Guide,
        Kind::Rule | Kind::Agent | Kind::Command if stem(path) == "readme" => AssetKind::Reference,
        Kind::Rule | Kind::Supporting if is_behavior => AssetKind::Behavior,
        Kind::Rule => AssetKind::Rule,
        Kind::Agent => AssetKind::Agent,
        Kind::Command => AssetKind::Command,
        Kind::Import | Kind::SkillFile | Kind::Supporting | Kind::Local if is_document => {
            AssetKind::Reference
        }
        _ => return None,
    })
}

/// The `id` in the front matter, which keeps an id through a rename.
fn declared_name(text: &str) -> Option<String> {
    let markdown = Markdown::split(text);
    markdown.front_matter?.lines().find(|line| line.starts_with("id:"))?;
    let fields = markdown.fields();
    let name = fields.get("id")?.as_str()?.rsplit(':').next()?;
    Some(dotted(name)).filter(|name| !name.is_empty())
}

/// Some clients order rules by a leading number, which their other copies lack.
fn unnumbered(stem: &str) -> &str {
    let rest = stem.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_numbered = (1..=3).contains(&(stem.len() - rest.len()));
    rest.strip_prefix(['-', '_'])
        .filter(|rest| is_numbered && rest.starts_with(char::is_alphabetic))
        .unwrap_or(stem)
}

fn is_hidden(folder: &str) -> bool {
    folder.starts_with('.')
}

#[cfg(test)]
mod tests {
    use super::{AssetKind::*, *};

    #[test]
    fn ids_follow_from_paths() {
        for (path, kind, expected) in [
            (".claude/skills/deploy/skill.md", Skill, "skill:deploy@claude"),
            ("plugins/x/skills/deploy/skill.md", Skill, "skill:plugins.x.deploy@root"),
            ("web/.cursor/rules/a_b.mdc", Rule, "rule:web.a-b@cursor"),
            (".github/instructions/testing.instructions.md", Rule, "rule:testing@github"),
            (".roo/rules/03-testing.md", Rule, "rule:testing@roo"),
            (".roo/rules-code/2fa.md", Rule, "rule:code.2fa@roo"),
            (".clinerules/network.md", Rule, "rule:network@clinerules"),
            (".gemini/commands/git/tidy.toml", Command, "command:git.tidy@gemini"),
            ("src/api/agents.md", Guide, "guide:src.api@agents"),
            (".claude/skills/deploy/docs/faq.md", Reference, "reference:deploy.docs.faq@claude"),
            (".claude/skills/readme.md", Reference, "reference:skills.readme@claude"),
            (".claude/agents/readme.txt", Reference, "reference:agents.readme.txt@claude"),
            (".credence/quickrefs/index.md", Quickref, "quickref:index@credence"),
        ] {
            assert_eq!(Identity::at(path, kind).qualified(), expected);
        }
    }

    #[test]
    fn demotion_keeps_any_id() {
        for (kind, name) in [(Rule, "readme"), (Rule, "1-a.instructions"), (Reference, "a.local.b")]
        {
            let identity = Identity::of_demoted(&Identity::demoted_path(kind, name), "").unwrap();
            assert_eq!(identity.id(), format!("{kind}:{name}"));
        }
    }
}
