//! `credence completions`

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The shell; load the script from its start-up file, as in `source <(credence completions bash)`
    shell: clap_complete::Shell,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::parser(), "credence", &mut script);
    let script = String::from_utf8_lossy(&script);
    session.print(&serde_json::json!({"script": script}), |_| script.to_string())
}
