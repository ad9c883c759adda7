//! `credence recall`

use crate::{
    Answer, Query, Result, Scope, Sensitivity,
    cli::{Outcome, Session, output::table},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only this scope, and what is global
    #[arg(long, value_name = "LEVEL:ID")]
    scope: Option<Scope>,
    /// A context policy that is granted to your key's role
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    /// Lower the policy's sensitivity ceiling
    #[arg(long, value_name = "SENSITIVITY")]
    up_to: Option<Sensitivity>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let (ledger, reader) = session.as_reader()?;
    let query = Query {
        scope: arguments.scope,
        policy: arguments.policy,
        max_sensitivity: arguments.up_to,
    };
    let answer = ledger.recall(reader.as_ref(), &query)?;
    drop(ledger);
    session.print(&answer, describe)
}

fn describe(answer: &Answer) -> String {
    let rows = answer
        .accepted
        .iter()
        .map(|served| [served.state.belief_id.short(), served.statement.clone()]);
    format!("{}\n\nWithheld: {}", table(["BELIEF", "STATEMENT"], rows), answer.rejected.len())
}
