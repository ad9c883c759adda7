//! Codex keeps its MCP servers in TOML.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Goal, SERVER_NAME, taken_name};
use crate::hooks::guard::is_credence;

const SERVERS: &str = "mcp_servers";

pub(super) fn edit(text: &str, goal: Goal) -> Result<String, String> {
    let mut file = text.parse::<DocumentMut>().map_err(|cause| cause.to_string())?;
    let present = our_program(&file).map(str::to_owned);
    let mut no_servers = Table::new();
    no_servers.set_implicit(true);
    let servers = file.entry(SERVERS).or_insert(Item::Table(no_servers));
    let servers = servers.as_table_like_mut().ok_or(format!("`{SERVERS}` is not a table"))?;
    match (goal, present) {
        (Goal::Removed, None) => return Ok(text.to_owned()),
        (Goal::Removed, Some(_)) => _ = servers.remove(SERVER_NAME),
        (Goal::Installed { program, .. }, Some(present)) if program == present => {
            return Ok(text.to_owned());
        }
        (Goal::Installed { .. }, None) if servers.contains_key(SERVER_NAME) => {
            return Err(taken_name());
        }
        (Goal::Installed { program, .. }, _) => {
            let server = [("command", value(program)), ("args", value(Array::from_iter(["mcp"])))];
            if !servers.contains_key(SERVER_NAME) {
                servers.insert(SERVER_NAME, Item::Table(Table::from_iter(server)));
            }
            file[SERVERS][SERVER_NAME]["command"] = value(program);
        }
    }
    // toml_edit writes every line ending as LF.
    let edited = file.to_string();
    Ok(if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

pub(super) fn has_server(text: &str) -> bool {
    text.parse().is_ok_and(|file| our_program(&file).is_some())
}

fn our_program(file: &DocumentMut) -> Option<&str> {
    file.get(SERVERS)?.get(SERVER_NAME)?.get("command")?.as_str().filter(|word| is_credence(word))
}
