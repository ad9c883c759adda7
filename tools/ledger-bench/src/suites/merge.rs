//! Merges through a git remote, and how long syncs keep a hook from the store.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use credence::{Ledger, RemoteSettings, Signer};

use super::teams::{LARGE, SMALL, bare_repository, cited, clone, publish, write_ten_events};
use crate::{
    Bench, Result,
    bench::{Project, succeed, time_and_memory},
};

const MERGES: usize = 9;
const LOOPING_TIME: Duration = Duration::from_secs(30);
const HOOK_INTERVAL: Duration = Duration::from_millis(50);

/// A project, its remote, and a clone that writes with the reviewer's key.
struct Team {
    project: Project,
    remote: RemoteSettings,
    other: PathBuf,
}

pub fn run(bench: &Bench) -> Result<()> {
    let [small, large] = [SMALL, LARGE].map(|events| -> Result<Team> {
        let project = bench.project(events)?;
        let remote = publish(&project, bare_repository(bench)?)?;
        Ok(Team { other: clone(bench, &project, &remote)?, project, remote })
    });
    let (teams, mut times, mut memory) = ([small?, large?], [Vec::new(), Vec::new()], [0.0_f64; 2]);
    for _ in 0..MERGES {
        for (index, team) in teams.iter().enumerate() {
            let (time, megabytes) = time_merge(bench, team)?;
            times[index].push(time);
            memory[index] = memory[index].max(megabytes);
        }
    }
    let [at_small, at_large] = times.map(|mut times| *times.select_nth_unstable(MERGES / 2).1);
    bench.ratio("Merge 10 events onto 100,000", at_large, "onto 1,000", at_small, "at most 2");
    let [small, large] = memory;
    let (measured, against) = (format!("{large:.0} MB"), format!("onto 1,000: {small:.0} MB"));
    bench.row("Its peak memory", measured, against, large / small, "60 MB");

    let mut waits = waits_among_three(bench, &teams[1])?;
    waits.sort_unstable();
    let (longest, high) = (waits[waits.len() - 1], waits[waits.len() * 99 / 100]);
    let work = format!("Longest of {} waits for the store, 3 nodes syncing", waits.len());
    bench.ratio(&work, longest, "99th percentile", high, "200 ms");
    Ok(())
}

/// Both sides write ten events, and the project's `credence sync` pulls, merges and pushes.
fn time_merge(bench: &Bench, Team { project, other, .. }: &Team) -> Result<(Duration, f64)> {
    let reviewer = Signer::open(&project.reviewer_key)?;
    succeed(&mut bench.credence(other, &["sync"]))?;
    for root in [other, &project.root] {
        write_ten_events(&mut Ledger::open(root)?, &reviewer)?;
    }
    succeed(&mut bench.credence(other, &["sync"]))?;
    let before = Ledger::open(&project.root)?.size();
    let measured = time_and_memory(&bench.credence(&project.root, &["sync"]))?;
    match Ledger::open(&project.root)?.size() - before {
        11 => Ok(measured),
        added => Err(format!("the sync added {added} events, not ten and a merge").into()),
    }
}

/// Takes the project's lock as often as a busy session's hooks would, while three nodes write and sync.
fn waits_among_three(bench: &Bench, team: &Team) -> Result<Vec<Duration>> {
    let Team { project, remote, other } = team;
    let (third, is_over) = (clone(bench, project, remote)?, AtomicBool::new(false));
    let lock = Ledger::open(&project.root)?.status()?.paths.journal.with_file_name("lock");
    let key = project.reviewer_key.display().to_string();
    let keep_syncing = |root: &Path| {
        let reviewer = Signer::open(&key)?;
        while !is_over.load(Relaxed) {
            Ledger::open(root)?
                .remember(&reviewer, &cited(format!("Job {} passed", rand::random::<u64>())))?;
            // Losing the race for the remote twelve times is no concern here.
            _ = bench.credence(root, &["sync", "--key", &key]).output();
        }
        Ok::<_, credence::Error>(())
    };
    thread::scope(|scope| {
        let nodes = [&project.root, other, &third].map(|root| scope.spawn(|| keep_syncing(root)));
        let waits = time_waits(&lock);
        is_over.store(true, Relaxed);
        for node in nodes {
            node.join().map_err(|_| "a node panicked")??;
        }
        waits
    })
}

fn time_waits(lock: &Path) -> Result<Vec<Duration>> {
    let (started, mut waits) = (Instant::now(), Vec::new());
    while started.elapsed() < LOOPING_TIME {
        let asked = Instant::now();
        File::open(lock)?.lock()?;
        waits.push(asked.elapsed());
        thread::sleep(HOOK_INTERVAL);
    }
    Ok(waits)
}
