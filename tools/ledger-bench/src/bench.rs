//! What every suite needs: the binary, scratch folders, large ledgers, a stopwatch and the table.

use std::{
    fmt::Display,
    fs::{self, File},
    io::BufWriter,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

use credence::{Ledger, Pins, Signer};
use ledger_format::EventId;
use tempfile::TempDir;

use crate::{Result, workload};

pub struct Bench {
    scratch: TempDir,
    pub binary: PathBuf,
    pub sizes: Vec<u64>,
    pub shared: PathBuf,
}

/// A project with a generated ledger. Commands run in it sign with the project's agent key.
pub struct Project {
    pub root: PathBuf,
    pub export: PathBuf,
    /// An owner's and reviewer's key, for `--key`.
    pub reviewer_key: PathBuf,
    /// In order of adoption.
    pub beliefs: Vec<EventId>,
}

impl Bench {
    pub fn new(sizes: Vec<u64>, shared: PathBuf) -> Result<Self> {
        let binary = std::env::current_exe()?
            .with_file_name(format!("credence{}", std::env::consts::EXE_SUFFIX));
        if !binary.exists() {
            return Err("build the binary first: cargo build --release --workspace".into());
        }
        Ok(Self { scratch: TempDir::new()?, binary, sizes, shared: std::path::absolute(shared)? })
    }

    /// A new empty folder, removed when the run ends.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(TempDir::new_in(self.scratch.path())?.keep())
    }

    /// The binary, started in `directory` with a home folder of its own.
    pub fn credence(&self, directory: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(directory).args(arguments).stdin(Stdio::null());
        command
            .env("HOME", self.scratch.path())
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("XDG_DATA_HOME");
        command.env_remove("CREDENCE_KEY").env_remove("CREDENCE_LEDGER_ID");
        command
    }

    /// A ledger of at least `events` events of every kind, about a quarter as many beliefs.
    pub fn project(&self, events: u64) -> Result<Project> {
        let (root, beside) = (self.folder()?, self.folder()?);
        let (export, reviewer_key, agent_key) =
            (beside.join("export.jsonl"), beside.join("reviewer"), beside.join("agent"));
        let keys = [
            Signer::create(&reviewer_key, None)?.public_key(),
            Signer::create(&agent_key, None)?.public_key(),
        ];
        let beliefs =
            workload::generate(events, Some(keys), BufWriter::new(File::create(&export)?))?;
        let paths = Ledger::restore(&root, &export, &Pins::default())?.status()?.paths;
        fs::copy(agent_key, paths.agent_key)?;
        // The first open after a bulk load writes sled's snapshot.
        drop(Ledger::open(&root)?);
        Ok(Project { root, export, reviewer_key, beliefs })
    }

    pub fn heading(suite: &str) {
        println!(
            "\n### {suite}\n\n| Work | Measured | Yardstick | Ratio | Target |\n|---|---|---|---|---|"
        );
    }

    /// Prints how long `work` took against how long `yardstick` took.
    pub fn ratio(
        &self,
        work: &str,
        measured: Duration,
        yardstick: &str,
        against: Duration,
        target: &str,
    ) {
        let ratio = measured.as_secs_f64() / against.as_secs_f64();
        self.row(
            work,
            format!("{measured:.1?}"),
            format!("{yardstick}: {against:.1?}"),
            ratio,
            target,
        );
    }

    pub fn row(
        &self,
        work: &str,
        measured: impl Display,
        yardstick: impl Display,
        ratio: f64,
        target: &str,
    ) {
        println!("| {work} | {measured} | {yardstick} | {ratio:.2} | {target} |");
    }
}

/// Runs a command, which must exit with 0.
pub fn succeed(command: &mut Command) -> Result<Output> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!(
            "{command:?} failed: {}",
            String::from_utf8_lossy(&[output.stderr, output.stdout].concat())
        )
        .into());
    }
    Ok(output)
}

/// The median time of `runs` calls.
pub fn median<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<Duration> {
    let timed = |_| {
        let start = Instant::now();
        work().map(|_| start.elapsed())
    };
    let mut times = (0..runs).map(timed).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times.get(runs / 2).copied().unwrap_or_default())
}

/// The median time of each, from `runs` calls. Taking turns gives both the same machine.
pub fn in_turns<A, B>(
    runs: usize,
    mut work: impl FnMut() -> Result<A>,
    mut yardstick: impl FnMut() -> Result<B>,
) -> Result<(Duration, Duration)> {
    let pair = |_| Ok((median(1, &mut work)?, median(1, &mut yardstick)?));
    let (mut times, mut against): (Vec<_>, Vec<_>) = (0..runs).map(pair).collect::<Result<_>>()?;
    Ok((*times.select_nth_unstable(runs / 2).1, *against.select_nth_unstable(runs / 2).1))
}

/// Of a process that is running. Only Linux tells.
pub fn peak_megabytes(process: &Child) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// Runs a command under GNU time. Gives its duration and its peak memory in megabytes.
pub fn time_and_memory(command: &Command) -> Result<(Duration, f64)> {
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args())
        .stdout(Stdio::null());
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => timed.env(name, value),
            None => timed.env_remove(name),
        };
    }
    let start = Instant::now();
    let report = String::from_utf8(succeed(&mut timed)?.stderr)?;
    let kibibytes: f64 = report.lines().last().unwrap_or_default().parse()?;
    Ok((start.elapsed(), kibibytes * 1024.0 / 1e6))
}
