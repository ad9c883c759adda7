//! What a skill, command or agent has its client run or paste in before the model sees it.

use serde_json::Value;

use super::{
    Kind,
    commands::{self, Origin},
    imports,
    names::{Lookup, Named, Usage},
    values,
};
use crate::text::front_matter::Markdown;

/// The front matter that configures a client.
const SETTINGS_FIELDS: &[&str] = &["hooks", "mcpServers", "mcp-servers", "mcp_servers"];
/// What opens and closes a command whose output is pasted in.
const INLINE_COMMANDS: &[(&str, &str)] = &[("!`", "`"), ("```!", "```")];

/// Adds what the Markdown `text`, which lies in `folder`, names to `lookup`.
pub(super) fn follow_markdown(lookup: &mut Lookup, folder: &str, text: &str) {
    let markdown = Markdown::split(text);
    let has_settings = |yaml: &str| SETTINGS_FIELDS.iter().any(|field| yaml.contains(field));
    if markdown.front_matter.is_some_and(has_settings) {
        let mut fields = markdown.fields();
        fields.retain(|name, _| SETTINGS_FIELDS.contains(&name.as_str()));
        values::follow(lookup, folder, &Value::Object(fields), &[]);
    }
    for (opening, closing) in INLINE_COMMANDS {
        for (at, _) in text.match_indices(opening) {
            // As opposed to the end of `panic!` in code.
            let starts_word =
                text[..at].chars().next_back().is_none_or(|it| !it.is_alphanumeric() && it != '`');
            if let Some((command, _)) =
                text[at + opening.len()..].split_once(closing).filter(|_| starts_word)
            {
                let origin = if *closing == "`" && command.contains('\n') {
                    Origin::Setting
                } else {
                    Origin::Command
                };
                commands::follow(lookup, command, origin);
            }
        }
    }
}

/// Gemini's and Qwen's `@{PATH}`, which may name a folder, and `!{COMMAND}`.
pub(super) fn follow_injections(lookup: &mut Lookup, prompt: &str) {
    for command in braced(prompt, "!{") {
        commands::follow(lookup, &command.replace("{{args}}", "$1"), Origin::Command);
    }
    for path in braced(prompt, "@{").map(str::trim).filter(|path| !path.contains("{{")) {
        let mut targets = lookup.files(path);
        for folder in lookup.folders_named(path) {
            targets.extend(lookup.files_below(&folder));
        }
        // It also searches the workspace for a path that it does not find.
        if targets.is_empty()
            && !lookup.note_if_outside(path)
            && path.len() <= imports::MAX_PATH_BYTES
        {
            targets = lookup.files_anywhere(path);
        }
        let pasted =
            |target| Named { target, kind: Kind::Import, at_startup: false, usage: Usage::Read };
        lookup.found.named.extend(targets.into_iter().map(pasted));
    }
}

/// What lies between each `opening` and the brace that balances it.
fn braced<'t>(text: &'t str, opening: &'static str) -> impl Iterator<Item = &'t str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.split_once(opening)?.1;
        let mut depth = 1;
        let end = rest.find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        })?;
        let inside;
        (inside, rest) = rest.split_at(end);
        Some(inside)
    })
}
