//! `credence acknowledge`

use serde_json::json;

use super::wording;
use crate::{
    Result,
    cli::{Outcome, Session},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The position that `credence verify` reports
    position: u64,
    /// Why it may stay
    #[arg(long)]
    reason: String,
}

pub(super) fn run(Arguments { position, reason }: Arguments, session: &Session) -> Result<Outcome> {
    let remaining = session.reviewer()?.acknowledge(position, &reason)?;
    session.print(&json!({"position": position, "remaining": remaining}), |_| {
        let rest = if remaining.is_empty() {
            "No other is open.".to_owned()
        } else {
            format!("Still open: {}.", wording::positions(&remaining))
        };
        format!(
            "Acknowledged the violation at position {position}; it stays without effect. {rest}"
        )
    })
}
