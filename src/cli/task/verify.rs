//! `credence task verify`

use std::path::PathBuf;

use super::{read_document, read_spec};
use crate::{
    Result,
    cli::{Outcome, output::print_json},
    service::tasks::{Risk, SubResult, Tasks, VerifyOptions},
    tasks::Verdict,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A SubResult.v1 file, or - for standard input
    result: PathBuf,
    /// Sample 5, 15 or 30% of the claims [default: the spec's risk, or else medium]
    #[arg(long, ignore_case = true)]
    risk: Option<Risk>,
    /// Check every claim
    #[arg(long)]
    all: bool,
    /// Repeat the sample of an earlier report
    #[arg(long, conflicts_with = "all")]
    seed: Option<u64>,
    /// The task that the result answers [default: the one that last ran under its id]
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
}

pub(super) fn run(
    Arguments { result, risk, all, seed, spec }: Arguments,
    tasks: &Tasks,
) -> Result<Outcome> {
    let result = SubResult::parse(&read_document(&result)?)?;
    let report =
        tasks.verify(&result, &VerifyOptions { risk, all, seed, spec: read_spec(spec)? })?;
    print_json(&report)?;
    Ok(Outcome::passed(report.status != Verdict::Failed))
}
