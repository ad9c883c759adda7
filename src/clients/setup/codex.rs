//! Codex keeps its MCP servers in TOML.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Goal, OTHER_VARIABLES, SECRET_VARIABLES, SERVER_NAME, taken_name};
use crate::clients::is_credence;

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
        (Goal::Installed { .. }, None) if servers.contains_key(SERVER_NAME) => {
            return Err(taken_name());
        }
        (Goal::Installed { program, .. }, present) => {
            let server = [("command", value(program)), ("args", value(Array::from_iter(["mcp"])))];
            if !servers.contains_key(SERVER_NAME) {
                servers.insert(SERVER_NAME, Item::Table(Table::from_iter(server)));
            }
            let server = &mut file[SERVERS][SERVER_NAME];
            let is_same_program = present.as_deref() == Some(program);
            if !forward_variables(server)? && is_same_program {
                return Ok(text.to_owned());
            }
            server["command"] = value(program);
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

/// Codex gives a server only the variables that are listed. Gives whether the list grew.
fn forward_variables(server: &mut Item) -> Result<bool, String> {
    let listed = server["env_vars"].or_insert(value(Array::new()));
    let listed = listed.as_array_mut().ok_or("`env_vars` is not a list")?;
    let mut missing = [SECRET_VARIABLES, OTHER_VARIABLES].concat();
    missing.retain(|name| !listed.iter().any(|it| it.as_str() == Some(name)));
    missing.iter().for_each(|name| listed.push(*name));
    Ok(!missing.is_empty())
}

pub(super) fn has_server(text: &str) -> bool {
    text.parse().is_ok_and(|file| our_program(&file).is_some())
}

fn our_program(file: &DocumentMut) -> Option<&str> {
    file.get(SERVERS)?.get(SERVER_NAME)?.get("command")?.as_str().filter(|word| is_credence(word))
}
