//! Commands that write beliefs.

mod adopt;
mod assert;
mod claim;
mod claim_fields;
mod dismiss;
mod evidence;
mod promote;
mod quarantine;
mod remember;
mod report;
mod retract;
mod supersede;
mod transition;

use super::{Outcome, Session};
use crate::{BeliefState, Result, service::Reviewer};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Claim something, cite evidence and adopt it, to await review
    // The usual line puts TEXT last, where it would be taken for more evidence.
    #[command(override_usage = "credence remember <TEXT> --evidence <QUALITY:SOURCE>... [OPTIONS]")]
    Remember(remember::Arguments),
    /// State a fact yourself, as a reviewer, so that agents are served it at once
    #[command(override_usage = "credence assert <TEXT> [OPTIONS]")]
    Assert(assert::Arguments),
    /// Record a claim without adopting it
    #[command(override_usage = "credence claim <TEXT> [OPTIONS]")]
    Claim(claim::Arguments),
    /// Add evidence to a claim
    #[command(subcommand)]
    Evidence(evidence::Command),
    /// Make a claim a belief
    Adopt(adopt::Arguments),
    /// Move one axis of a belief
    Transition(transition::Arguments),
    /// Make beliefs supported and normal, so that agents are served them
    Promote(promote::Arguments),
    /// Mark a belief as replaced by another
    Supersede(supersede::Arguments),
    /// Hide a belief
    Retract(BeliefAndReason),
    /// Ask the reviewers to look at a belief
    Report(BeliefAndReason),
    /// Close the reports on a belief
    Dismiss(BeliefAndReason),
    /// Quarantine beliefs or context files
    Quarantine(quarantine::Arguments),
    /// Lift quarantines, and accept a file's poisoning signals
    Clear(quarantine::Arguments),
}

#[derive(clap::Args)]
pub(super) struct BeliefAndReason {
    /// The belief
    id: String,
    /// Why
    #[arg(long)]
    reason: String,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Remember(arguments) => remember::run(arguments, session),
        Command::Assert(arguments) => assert::run(arguments, session),
        Command::Claim(arguments) => claim::run(arguments, session),
        Command::Evidence(arguments) => evidence::run(arguments, session),
        Command::Adopt(arguments) => adopt::run(arguments, session),
        Command::Transition(arguments) => transition::run(arguments, session),
        Command::Promote(arguments) => promote::run(arguments, session),
        Command::Supersede(arguments) => supersede::run(arguments, session),
        Command::Retract(arguments) => retract::run(arguments, session),
        Command::Report(arguments) => report::run(arguments, session),
        Command::Dismiss(arguments) => dismiss::run(arguments, session),
        Command::Quarantine(arguments) => quarantine::run(arguments, session, Reviewer::quarantine),
        Command::Clear(arguments) => quarantine::run(arguments, session, Reviewer::clear),
    }
}

fn describe_state(state: &BeliefState) -> String {
    format!("Belief {} is {}.", state.belief_id.short(), state.axes())
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
