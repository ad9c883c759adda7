//! Edits JSON settings in place, so that order, comments and layout stay as they were.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
    json,
};

use super::{Goal, SECRET_VARIABLES, SERVER_NAME, taken_name};
use crate::clients::{Client, HOOK_DEADLINE_SECONDS, HookPoint, is_credence};

/// A client lets the action through when it gives up on a hook, so it must outwait ours.
const TIMEOUT_SECONDS: u64 = HOOK_DEADLINE_SECONDS + 5;

const AUTO_MEMORY: &str = "autoMemoryEnabled";

/// The new text of the file at `path`; empty if nothing but our entries was in it.
pub(super) fn edit(text: &str, path: &str, client: Client, goal: Goal) -> Result<String, String> {
    let file = parse(text)?;
    let settings = file.object_value_or_create().ok_or("it does not hold a JSON object")?;
    let (has_hooks, has_servers) = (path == client.hooks_file(), path == client.servers_file());
    match goal {
        Goal::Installed { program, strict, keeps_auto_memory } => {
            if has_hooks {
                add_hooks(&settings, client, program, strict)?;
            }
            if has_hooks && client == Client::Claude {
                set_auto_memory(&settings, keeps_auto_memory);
            }
            if has_servers {
                add_server(&settings, client, program)?;
            }
            Ok(file.to_string())
        }
        Goal::Removed => {
            if has_hooks && client == Client::Claude && hooked_events(text, client) > 0 {
                set_auto_memory(&settings, true);
            }
            if !((has_hooks && remove_hooks(&settings)) | (has_servers && remove_server(&settings)))
            {
                return Ok(text.to_owned());
            }
            let rest = file.to_string();
            let is_bare = ["{}", r#"{"version":1}"#]
                .contains(&rest.split_whitespace().collect::<String>().as_str());
            Ok(if is_bare { String::new() } else { rest })
        }
    }
}

/// How many of the client's events have our hook.
pub(super) fn hooked_events(text: &str, client: Client) -> usize {
    let Ok(file) = parse(text) else { return 0 };
    let events = file.object_value().and_then(|settings| settings.object_value("hooks"));
    let lists = client.events().iter().filter_map(|(name, _)| events.as_ref()?.array_value(name));
    lists.filter(|list| our_handlers(list).iter().any(sees_every_call)).count()
}

pub(super) fn has_server(text: &str) -> bool {
    parse(text).is_ok_and(|file| file.object_value().as_ref().and_then(our_server).is_some())
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    // Gemini CLI allows comments. No client allows the rest, so such a file would not be loaded.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_trailing_commas: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|cause| cause.to_string())
}

fn add_hooks(
    settings: &CstObject,
    client: Client,
    program: &str,
    strict: bool,
) -> Result<(), String> {
    let program = shlex::try_quote(program).map_err(|cause| cause.to_string())?;
    let command =
        format!("{program} hook {}{}", client.name(), if strict { " --strict" } else { "" });
    if matches!(client, Client::Cursor | Client::Copilot) && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let events = settings.object_value_or_create("hooks").ok_or("`hooks` is not an object")?;
    for (name, point) in client.events() {
        let list = events.array_value_or_create(name).ok_or(format!("`{name}` is not a list"))?;
        if !our_handlers(&list).iter().any(sees_every_call) {
            list.append(entry(client, *point, &command));
        }
        for handler in our_handlers(&list) {
            set(&handler, "command", command.as_str().into());
            if client == Client::Cursor {
                set_fail_closed(&handler, *point, strict);
            }
        }
    }
    Ok(())
}

fn entry(client: Client, point: HookPoint, command: &str) -> CstInputValue {
    let timeout = match (client, point) {
        (Client::Gemini, _) => TIMEOUT_SECONDS * 1_000,
        // Codex allows no more here, and warns in every session if asked for more.
        (Client::Codex, HookPoint::End) => 3,
        _ => TIMEOUT_SECONDS,
    };
    match client {
        Client::Cursor => json!({"command": command, "timeout": timeout}),
        Client::Copilot => json!({"type": "command", "command": command, "timeoutSec": timeout}),
        _ => json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}),
    }
}

/// Cursor alone can block when the hook cannot be started.
fn set_fail_closed(handler: &CstObject, point: HookPoint, strict: bool) {
    if strict && point.can_block() {
        set(handler, "failClosed", true.into());
    } else if let Some(property) = handler.get("failClosed") {
        property.remove();
    }
}

/// Claude Code's own memory goes round the ledger. JSON has no comments, so the entry's place, right
/// after `hooks`, is what tells ours from one that the user made.
fn set_auto_memory(settings: &CstObject, is_on: bool) {
    let after_hooks = || settings.get("hooks").map_or(0, |hooks| hooks.property_index() + 1);
    let present = settings.get(AUTO_MEMORY);
    let is_off =
        present.as_ref().and_then(|it| it.value()?.as_boolean_lit()).is_some_and(|it| !it.value());
    match present {
        Some(entry) if is_on && is_off && entry.property_index() == after_hooks() => entry.remove(),
        _ if is_on || is_off => {}
        present => {
            present.into_iter().for_each(|entry| entry.remove());
            settings.insert(after_hooks(), AUTO_MEMORY, false.into());
        }
    }
}

fn add_server(settings: &CstObject, client: Client, program: &str) -> Result<(), String> {
    let servers =
        settings.object_value_or_create("mcpServers").ok_or("`mcpServers` is not an object")?;
    match our_server(settings) {
        Some(server) => set(&server, "command", program.into()),
        None if servers.get(SERVER_NAME).is_some() => return Err(taken_name()),
        None => _ = servers.append(SERVER_NAME, json!({"command": program, "args": ["mcp"]})),
    }
    if let Some(server) = our_server(settings).filter(|_| client == Client::Gemini) {
        let variables = server.object_value_or_create("env").ok_or("`env` is not an object")?;
        for name in SECRET_VARIABLES.iter().filter(|name| variables.get(name).is_none()) {
            variables.append(name, format!("${{{name}:-}}").into());
        }
    }
    Ok(())
}

/// Removes our handlers, and each list or object that held nothing else.
fn remove_hooks(settings: &CstObject) -> bool {
    let Some(events) = settings.object_value("hooks") else { return false };
    let lists = events.properties().into_iter().filter_map(|event| event.array_value());
    let handlers: Vec<_> = lists.flat_map(|list| our_handlers(&list)).collect();
    handlers.iter().for_each(|handler| remove_with_holders(handler.clone().into()));
    !handlers.is_empty()
}

fn remove_server(settings: &CstObject) -> bool {
    let property = our_server(settings).and_then(|server| server.parent());
    property.map(|property| remove_with_holders(property.into())).is_some()
}

fn remove_with_holders(node: CstNode) {
    let holder = node.parent();
    node.remove();
    let emptied = holder.filter(|holder| holder.children_exclude_trivia_and_tokens().is_empty());
    let Some(property) = emptied.and_then(|holder| holder.parent()?.as_object_prop()) else {
        return;
    };
    // A matcher group is nothing without its handlers. Only a group sits in a list.
    match property.parent().filter(|group| group.parent().is_some_and(|list| list.is_array())) {
        Some(group) => remove_with_holders(group.into()),
        None => remove_with_holders(property.into()),
    }
}

/// Cursor and Copilot CLI list handlers. The others list groups of them.
fn our_handlers(list: &CstArray) -> Vec<CstObject> {
    let objects = |list: &CstArray| list.elements().into_iter().filter_map(|node| node.as_object());
    let handlers = objects(list).flat_map(|entry| match entry.array_value("hooks") {
        Some(group) => objects(&group).collect(),
        None => vec![entry],
    });
    let is_ours = |handler: &CstObject| {
        let words = command(handler).and_then(|command| shlex::split(&command)).unwrap_or_default();
        matches!(&words[..], [program, verb, ..] if is_credence(program) && verb == "hook")
    };
    handlers.filter(is_ours).collect()
}

/// A matcher, a condition or `async` would let some calls through unchecked.
fn sees_every_call(handler: &CstObject) -> bool {
    let group = handler.parent().and_then(|list| list.parent()?.parent()?.as_object());
    let value = |object: &CstObject, name| object.get(name)?.value().map(|it| it.to_string());
    let mut matchers = group.iter().chain([handler]).filter_map(|it| value(it, "matcher"));
    matchers.all(|matcher| ["\"\"", "\"*\"", "\".*\""].contains(&matcher.as_str()))
        && value(handler, "async").is_none_or(|it| it == "false")
        && handler.get("if").is_none()
}

fn our_server(settings: &CstObject) -> Option<CstObject> {
    let server = settings.object_value("mcpServers")?.object_value(SERVER_NAME)?;
    is_credence(&command(&server)?).then_some(server)
}

fn command(object: &CstObject) -> Option<String> {
    object.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

fn set(object: &CstObject, name: &str, value: CstInputValue) {
    match object.get(name) {
        Some(property) => property.set_value(value),
        None => _ = object.append(name, value),
    }
}
