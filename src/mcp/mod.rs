//! The MCP server: an agent's way to the ledger, with an agent's key and through the gate.

mod arguments;
mod context;
mod pages;
mod roots;
mod server;
pub(crate) mod tools;

pub(crate) use context::Context;
pub(crate) use roots::Opener;
pub(crate) use server::{Server, serve};
