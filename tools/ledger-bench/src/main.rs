//! Benchmarks. Each row is a ratio to a yardstick from the same run, since absolute times drift.

mod bench;
mod suites;
mod workload;

use std::{fs::File, io::BufWriter, path::PathBuf};

use bench::Bench;
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Benchmarks the `credence` binary beside this one. Build both with --release.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The suites to run [default: all]
    #[arg(value_parser = suites::ALL.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    suites: Vec<String>,
    /// The ledger sizes for the suite `ledger`; `history` takes the largest
    #[arg(long, value_delimiter = ',', default_value = "10000,100000,1000000")]
    events: Vec<u64>,
    /// The folder of outside cases
    #[arg(long, default_value = "../shared")]
    shared: PathBuf,
    /// Run nothing; write an export with the first size of --events to FILE
    #[arg(long, value_name = "FILE")]
    generate: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { suites, events, shared, generate } = Arguments::parse();
    if let Some(path) = generate {
        let size = events.first().copied().unwrap_or_default();
        return workload::generate(size, None, BufWriter::new(File::create(path)?)).map(drop);
    }
    let bench = Bench::new(events, shared)?;
    for (name, run) in suites::ALL
        .iter()
        .filter(|(name, _)| suites.is_empty() || suites.iter().any(|asked| asked == name))
    {
        Bench::heading(name);
        run(&bench)?;
    }
    Ok(())
}
