//! `credence evidence`

use super::claim_fields::citations;
use crate::{
    Citation, Relation, Result,
    cli::{Outcome, Session},
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Add evidence to a claim, or to a belief's claim
    #[command(override_usage = "credence evidence add <ID> <QUALITY:SOURCE>... [OPTIONS]")]
    Add {
        /// The claim or belief
        id: String,
        /// The evidence, as for `remember`
        #[arg(value_name = "QUALITY:SOURCE", required_unless_present = "evidence")]
        sources: Vec<String>,
        /// The same, as a flag
        #[arg(long, value_name = "QUALITY:SOURCE", num_args = 1..)]
        evidence: Vec<String>,
        /// supports, contradicts or contextualizes
        #[arg(long, default_value = "supports")]
        relation: Relation,
        /// Its independence group; evidence in one group counts once [default: the signer]
        #[arg(long)]
        group: Option<String>,
        /// A short quote from the source
        #[arg(long)]
        quote: Option<String>,
    },
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let Command::Add { id, sources, evidence, relation, group, quote } = command;
    let qualify = |citation: Citation| {
        let citation = group.iter().fold(citation.relation(relation), Citation::group);
        quote.iter().fold(citation, Citation::quote)
    };
    let citations: Vec<_> =
        citations(&[sources, evidence].concat())?.into_iter().map(qualify).collect();
    session.print(&session.agent()?.add_evidence(&id, &citations)?, |added| {
        let count = format!("Pieces of evidence added: {}.", added.evidence_ids.len());
        match added.signals.join(", ") {
            none if none.is_empty() => count,
            signals => {
                format!("{count}\nWhat carries a poisoning signal will not be served: {signals}.")
            }
        }
    })
}
