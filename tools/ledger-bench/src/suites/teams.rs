//! Clones, small pulls and write-through, against a bare git repository and a PostgreSQL server.

#[path = "../../../../tests/teams/cluster.rs"]
mod cluster;

use std::{
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use cluster::Cluster;
use credence::{
    Citation, Ledger, NewClaim, Pins, Quality, RemoteSettings, Role, Sensitivity, Signer,
    SyncOptions,
};

use crate::{
    Bench, Result,
    bench::{Project, in_turns, succeed},
};

pub(super) const SMALL: u64 = 1_000;
pub(super) const LARGE: u64 = 100_000;
const PULLED_EVENTS: u64 = 10;
const WRITERS: usize = 4;
const WRITING_ROUNDS: usize = 5;
const WRITING_TIME: Duration = Duration::from_secs(2);

pub fn run(bench: &Bench) -> Result<()> {
    let cluster = Cluster::start()?;
    let (small, large) = (bench.project(SMALL)?, bench.project(LARGE)?);
    for name in ["git", "PostgreSQL"] {
        let url = || if name == "git" { bare_repository(bench) } else { Ok(cluster.url()) };
        let (small_remote, large_remote) = (publish(&small, url()?)?, publish(&large, url()?)?);
        let large_clone = time_clone(bench, name, &large, &large_remote)?;
        let small_clone = clone(bench, &small, &small_remote)?;
        let (at_small, at_large) =
            (time_pull(&small, &small_clone)?, time_pull(&large, &large_clone)?);
        bench.ratio(
            &format!("Pull 10 events onto 100,000, {name}"),
            at_large,
            "onto 1,000",
            at_small,
            "about 1",
        );
    }
    Ok(())
}

pub(super) fn bare_repository(bench: &Bench) -> Result<String> {
    let folder = bench.folder()?;
    succeed(Command::new("git").args(["init", "--bare"]).arg(&folder))?;
    Ok(folder.display().to_string())
}

pub(super) fn publish(project: &Project, url: String) -> Result<RemoteSettings> {
    let mut remote = RemoteSettings::new(url);
    remote.up_to = Sensitivity::Secret;
    let mut ledger = Ledger::open(&project.root)?;
    ledger.set_remote(&remote)?;
    ledger.sync(None, &SyncOptions::default())?;
    Ok(remote)
}

pub(super) fn clone(bench: &Bench, project: &Project, remote: &RemoteSettings) -> Result<PathBuf> {
    let (folder, mut pins) = (bench.folder()?, Pins::default());
    pins.ledger_id = Some(Ledger::open(&project.root)?.id());
    Ledger::clone_remote(&folder, remote, &pins)?;
    Ok(folder)
}

/// Gives the folder of one of the clones.
fn time_clone(
    bench: &Bench,
    name: &str,
    project: &Project,
    remote: &RemoteSettings,
) -> Result<PathBuf> {
    let (id, export) =
        (Ledger::open(&project.root)?.id().to_string(), project.export.display().to_string());
    let in_new_folder = |arguments: &[&str]| -> Result<PathBuf> {
        let folder = bench.folder()?;
        succeed(&mut bench.credence(&folder, arguments)).map(|_| folder)
    };
    let (cloning, mut cloned) = (["clone", &remote.url, "--ledger-id", &id], PathBuf::new());
    let (clone, restore) = in_turns(
        5,
        || in_new_folder(&cloning).map(|folder| cloned = folder),
        || in_new_folder(&["restore", &export]),
    )?;
    bench.ratio(
        &format!("Clone 100,000 events, {name}"),
        clone,
        "`restore`",
        restore,
        "at most 1.5",
    );
    Ok(cloned)
}

/// The median time of a sync that finds ten new events, with the store already open.
fn time_pull(project: &Project, clone: &Path) -> Result<Duration> {
    let (mut source, mut copy) = (Ledger::open(&project.root)?, Ledger::open(clone)?);
    let (reviewer, options) = (Signer::open(&project.reviewer_key)?, SyncOptions::default());
    let mut times = Vec::new();
    for _ in 0..9 {
        write_ten_events(&mut source, &reviewer)?;
        source.sync(None, &options)?;
        let start = Instant::now();
        let pulled = copy.sync(None, &options)?.pulled;
        times.push(start.elapsed());
        if pulled != PULLED_EVENTS {
            return Err(format!("{pulled} events were pulled").into());
        }
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// Two beliefs of five events each.
pub(super) fn write_ten_events(ledger: &mut Ledger, reviewer: &Signer) -> Result<()> {
    for _ in 0..2 {
        let claim = cited(format!("Build {} passed", rand::random::<u64>()))
            .citing(Citation::new(Quality::ToolResult, "lint"))
            .citing(Citation::new(Quality::ToolResult, "tests"));
        ledger.remember(reviewer, &claim)?;
    }
    Ok(())
}

/// Each writer has its own store, key and connection, and waits for each `remember` of three events.
pub fn write_through(bench: &Bench) -> Result<()> {
    let (cluster, project) = (Cluster::start()?, &bench.project(SMALL)?);
    let mut remote = publish(project, cluster.url())?;
    remote.write_through = true;
    let reviewer = Signer::open(&project.reviewer_key)?;
    let mut nodes = Vec::new();
    for number in 0..WRITERS {
        let mut ledger = Ledger::open(clone(bench, project, &remote)?)?;
        let agent = Signer::open(ledger.status()?.paths.agent_key)?;
        ledger.enrol(&reviewer, agent.public_key(), &format!("writer-{number}"), &[Role::Agent])?;
        nodes.push((ledger, agent));
    }
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..WRITING_ROUNDS {
        for (rates, writers) in rates.iter_mut().zip([1, WRITERS]) {
            rates.push(writing_rate(&mut nodes[..writers])?);
        }
    }
    let [alone, together] =
        rates.map(|mut rates| *rates.select_nth_unstable_by(WRITING_ROUNDS / 2, f64::total_cmp).1);
    bench.row(
        &format!("Write-through, {WRITERS} writers"),
        format!("{together:.0} events/s"),
        format!("1 writer: {alone:.0} events/s"),
        together / alone,
        "1000 events/s",
    );
    Ok(())
}

/// Events a second, from all of the nodes at once.
fn writing_rate(nodes: &mut [(Ledger, Signer)]) -> Result<f64> {
    nodes.iter_mut().try_for_each(|(ledger, _)| ledger.catch_up())?;
    let (before, start) = (nodes[0].0.size(), Instant::now());
    let write = |(ledger, agent): &mut (Ledger, Signer)| {
        while start.elapsed() < WRITING_TIME {
            let statement = format!("Job {} of {} passed", ledger.size(), agent.public_key());
            ledger.remember(agent, &cited(statement))?;
        }
        Ok::<_, credence::Error>(())
    };
    thread::scope(|scope| {
        let running: Vec<_> = nodes.iter_mut().map(|node| scope.spawn(|| write(node))).collect();
        running.into_iter().try_for_each(|writer| -> Result<()> {
            Ok(writer.join().map_err(|_| "a writer panicked")??)
        })
    })?;
    let seconds = start.elapsed().as_secs_f64();
    nodes[0].0.catch_up()?;
    Ok((nodes[0].0.size() - before) as f64 / seconds)
}

pub(super) fn cited(statement: String) -> NewClaim {
    NewClaim::new(statement).citing(Citation::new(Quality::ToolResult, "build"))
}
