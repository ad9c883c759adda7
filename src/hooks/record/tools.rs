//! What a tool call fetches and writes, in each client's names for its tools.

use std::path::PathBuf;

use serde_json::Value;

use super::shell;
use crate::{ActionKind, activity::CallKey, hooks::Call};

/// The tools of Credence's own server.
const OWN_TOOLS: [&str; 10] = [
    "remember",
    "recall",
    "why",
    "report",
    "retract",
    "context_find",
    "context_load",
    "task_run",
    "task_verify",
    "task_ingest",
];
/// What clients put before those names. Cursor leaves the server's name out.
const OWN_PREFIXES: [&str; 5] =
    ["mcp__credence__", "mcp__plugin_credence_credence__", "mcp_credence_", "credence-", "mcp:"];
const WRITING_TOOLS: [&str; 9] = [
    "write",
    "edit",
    "multiedit",
    "notebookedit",
    "write_file",
    "replace",
    "create",
    "strreplace",
    "delete",
];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Default)]
pub(super) struct Effects {
    pub intake: Vec<(ActionKind, String)>,
    pub written: Vec<PathBuf>,
    pub credence_calls: Vec<CallKey>,
}

impl Effects {
    pub fn of(call: &Call) -> Self {
        let (tool, mut effects) = (call.tool().to_lowercase(), Self::default());
        // Cursor gives a server's arguments as JSON in a string.
        let parsed = call.input.tool_input.as_str().and_then(|it| serde_json::from_str(it).ok());
        let arguments: &Value = parsed.as_ref().unwrap_or(&call.input.tool_input);
        let text = |names: &[&str]| names.iter().find_map(|name| arguments.get(name)?.as_str());
        if tool.contains("mcp") || tool.contains('-') {
            // A server may be registered under any name, but only the usual ones go unrecorded.
            let own = OWN_TOOLS.iter().find_map(|own| Some((own, tool.strip_suffix(own)?)));
            effects
                .credence_calls
                .extend(own.map(|(own, _)| CallKey::of_tool(own, arguments.as_object())));
            if !own.is_some_and(|(_, prefix)| OWN_PREFIXES.contains(&prefix)) {
                effects.intake.push((ActionKind::Tool, call.tool().to_owned()));
                effects.fetch_all_in(text(&["url", "uri", "urls"]));
            }
            return effects;
        }
        match tool.as_str() {
            "webfetch" | "web_fetch" => effects.fetch_all_in(text(&["url", "prompt"])),
            "websearch" | "web_search" | "google_web_search" => {
                let terms = text(&["query", "search_term"]).unwrap_or_default();
                effects.intake.push((ActionKind::Search, terms.to_owned()));
            }
            // An edit that failed wrote nothing, but a command that failed may have done anything.
            _ if call.input.hook_event_name.ends_with("Failure") && call.script().is_none() => {}
            "apply_patch" => {
                effects.patch(
                    call,
                    text(&["command", "input"]).or(arguments.as_str()).unwrap_or_default(),
                );
            }
            tool if WRITING_TOOLS.contains(&tool) => {
                let path = text(&["file_path", "notebook_path", "absolute_path", "path"]);
                effects.written.extend(path.map(|path| call.locate(path)));
            }
            _ => call.script().iter().for_each(|script| shell::add(&mut effects, call, script)),
        }
        effects.written.sort_unstable();
        effects.written.dedup();
        effects.intake.dedup();
        effects
    }

    /// Gemini CLI takes the URLs within a prompt.
    fn fetch_all_in(&mut self, text: Option<&str>) {
        let words = text.into_iter().flat_map(str::split_whitespace);
        let urls = words.filter_map(|word| Some(&word[word.to_ascii_lowercase().find("http")?..]));
        let urls = urls
            .filter(|it| it.contains("://"))
            .map(|url| if text == Some(url) { url } else { without_punctuation(url) });
        self.intake.extend(urls.map(|url| (ActionKind::Fetch, url.to_owned())));
    }

    pub fn patch(&mut self, call: &Call, patch: &str) {
        let header = |line| PATCH_HEADERS.iter().find_map(|it| str::strip_prefix(line, it));
        self.written.extend(patch.lines().filter_map(header).map(|path| call.locate(path.trim())));
    }
}

/// A URL in a sentence, which keeps a closing bracket only if it opened one.
fn without_punctuation(mut url: &str) -> &str {
    loop {
        url = url.trim_end_matches([',', '.', '>', '"']);
        let is_unmatched = |_: &&str| url.matches(')').count() > url.matches('(').count();
        match url.strip_suffix(')').filter(is_unmatched) {
            Some(shorter) => url = shorter,
            None => return url,
        }
    }
}
