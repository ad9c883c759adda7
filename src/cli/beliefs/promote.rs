//! `credence promote`

use serde_json::json;

use super::{as_strs, describe_state};
use crate::{
    Query, Result,
    beliefs::gate_for,
    cli::{Outcome, Session, output::warn},
    time,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The beliefs
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (mut ledger, signer) = session.as_reviewer()?;
    let beliefs = ledger.promote(&signer, &as_strs(&arguments.ids), &arguments.reason)?;
    ledger.read(|view| {
        // There is no such gate where the default policy is not granted to agents.
        let Ok(gate) = gate_for(view, None, &Query::default(), time::now()) else { return Ok(()) };
        for state in &beliefs {
            let belief = view.known_belief(state.belief_id)?;
            if let Err(reason) = gate.admit(&belief, &view.claim_of(&belief)?) {
                let id = belief.id.short();
                warn(&format!("belief {id} is still withheld from agents ({reason})"));
            }
        }
        Ok(())
    })?;
    session.print(&json!({"beliefs": beliefs}), |_| {
        beliefs.iter().map(describe_state).collect::<Vec<_>>().join("\n")
    })
}
