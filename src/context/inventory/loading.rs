//! When each client loads a file that it has found.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{File, Kind, Loading, places, walk::Route};
use crate::{
    context::{
        finding::{Code, Finding},
        providers::{Nested, Provider, RuleSwitch},
    },
    text::front_matter::Markdown,
};

const MAX_FRONT_MATTER_BYTES: usize = 16 << 10;

/// What a client is told of a skill, command or rule before it is used.
pub(crate) struct Listing {
    pub name: String,
    pub description: String,
}

impl Listing {
    pub fn of(file: &File) -> Self {
        let text = file.text().unwrap_or_default();
        let markdown = split(&text);
        let fields = markdown.fields();
        let own_name =
            if file.kind == Kind::Skill { places::parent(&file.path) } else { &file.path };
        let stem = places::file_name(own_name).split('.').next().unwrap_or_default();
        let first_line = markdown.body.lines().find(|line| !line.trim().is_empty());
        let description = words(&fields, "description").or(first_line).unwrap_or_default();
        let when = words(&fields, "when_to_use").unwrap_or_default();
        Self {
            name: words(&fields, "name").unwrap_or(stem).to_owned(),
            description: format!("{description} {when}").trim().to_owned(),
        }
    }
}

/// How each reader loads `file` by `route`. `at_root` holds the instruction files of the root.
pub(super) fn by_route(
    route: &Route,
    file: &File,
    at_root: &HashSet<&str>,
    notes: &mut Vec<Finding>,
) -> Vec<(&'static Provider, Loading)> {
    let place = &route.place;
    let has_switches =
        place.at_root && matches!(place.kind, Kind::Rule | Kind::Skill | Kind::Command);
    let text = has_switches.then(|| file.text()).flatten().unwrap_or_default();
    let markdown = split(&text);
    let fields = markdown.fields();
    let is_unlisted = flag(&fields, "disable-model-invocation") == Some(true);
    let mut loading = |provider: &Provider| match place.kind {
        Kind::Settings | Kind::Hook => Loading::Configuration,
        _ if route.severed => Loading::OnDemand,
        Kind::Instructions if provider.nested == Nested::Startup => Loading::Startup,
        _ if !place.at_root => Loading::OnDemand,
        Kind::Instructions => {
            let name = place.name.unwrap_or_default();
            at_startup_if(provider.chooses(name, |name| at_root.contains(name)))
        }
        Kind::Local => Loading::Startup,
        Kind::Rule => rule(provider, &route.path, &markdown, &fields, notes),
        Kind::Skill if !is_unlisted || provider.id == "codex" => Loading::Listed,
        // To Claude Code a command is a skill. Elsewhere only the user sees it.
        Kind::Command if provider.id == "claude" && !is_unlisted => Loading::Listed,
        _ => Loading::OnDemand,
    };
    place.readers.iter().map(|&provider| (provider, loading(provider))).collect()
}

fn rule(
    provider: &Provider,
    path: &str,
    markdown: &Markdown,
    fields: &Map<String, Value>,
    notes: &mut Vec<Finding>,
) -> Loading {
    let has = |name| match fields.get(name) {
        Some(Value::Array(items)) => !items.is_empty(),
        _ => words(fields, name).is_some(),
    };
    let always_apply = flag(fields, "alwaysApply");
    match provider.rules {
        RuleSwitch::Always => Loading::Startup,
        RuleSwitch::Paths if !places::has_extension(path, &["md", "txt"]) => Loading::OnDemand,
        RuleSwitch::Paths if has("paths") && markdown.parse::<Value>().is_err() => {
            let message = format!(
                "its front matter is not YAML, so {} loads it in every session",
                provider.id
            );
            notes.push(Finding::about(Code::BrokenFrontMatter, path, message));
            Loading::Startup
        }
        RuleSwitch::Paths => {
            let is_switched_off =
                provider.id == "cline" && fields.get("paths").is_some_and(Value::is_array);
            at_startup_if(!has("paths") && !is_switched_off)
        }
        RuleSwitch::Mdc if !places::has_extension(path, &["mdc"]) => Loading::OnDemand,
        RuleSwitch::Mdc if always_apply == Some(true) => Loading::Startup,
        RuleSwitch::Mdc if has("description") && !has("globs") => Loading::Listed,
        RuleSwitch::Mdc => Loading::OnDemand,
        RuleSwitch::Globs => at_startup_if(always_apply.unwrap_or(!has("globs"))),
        RuleSwitch::Field { name, always, listed } => {
            let value = words(fields, name).unwrap_or_default().to_ascii_lowercase();
            let is_one_of =
                |known: &[&str]| value.split(',').any(|part| known.contains(&part.trim()));
            if is_one_of(listed) { Loading::Listed } else { at_startup_if(is_one_of(always)) }
        }
    }
}

/// Front matter beyond the limit is not parsed, which leaves a rule unconditional.
fn split(text: &str) -> Markdown<'_> {
    let markdown = Markdown::split(text);
    let front_matter = markdown.front_matter.filter(|yaml| yaml.len() <= MAX_FRONT_MATTER_BYTES);
    Markdown { front_matter, ..markdown }
}

fn at_startup_if(condition: bool) -> Loading {
    if condition { Loading::Startup } else { Loading::OnDemand }
}

fn words<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a str> {
    fields.get(name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

fn flag(fields: &Map<String, Value>, name: &str) -> Option<bool> {
    fields.get(name)?.as_bool().or_else(|| words(fields, name)?.to_ascii_lowercase().parse().ok())
}
