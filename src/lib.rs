//! Credence decides what an AI agent may believe and load, and proves who decided.

mod cli;
pub mod context;
mod error;
mod evidence;
mod hooks;
mod import;
mod text;

#[doc(hidden)]
pub use cli::run_command_line;
pub use error::{Error, ErrorKind, Result};
