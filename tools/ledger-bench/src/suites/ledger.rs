//! The log itself: verifying, appending, importing, rebuilding, exporting and opening.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Write},
    process::Command,
    time::Duration,
};

use credence::{Ledger, Signer};
use ed25519_zebra::{Signature, VerificationKeyBytes, batch};
use ledger_format::{Record, signature::preamble};

use crate::{
    Bench, Result,
    bench::{Project, in_turns, median, succeed, time_and_memory},
    workload,
};

type Signed = (VerificationKeyBytes, Signature, Vec<u8>);

const APPENDS_A_RUN: u32 = 400;
const SCALING_WORK: [&str; 4] = ["verify FILE", "rebuild", "import", "export"];

pub fn run(bench: &Bench) -> Result<()> {
    let small = bench.project(1_000)?;
    append(bench, &small)?;
    whole_commands(bench, &small, 1_000)?;
    let mut smaller: Option<(u64, [Duration; 4])> = None;
    for &size in &bench.sizes {
        let project = bench.project(size)?;
        let runs = if size < 1_000_000 { 3 } else { 1 };
        let time = |arguments: &[&str]| {
            median(runs, || succeed(&mut bench.credence(&project.root, arguments)))
        };
        whole_commands(bench, &project, size)?;
        let times = [
            verify(bench, &project, size)?,
            time(&["rebuild"])?,
            import(bench, size)?,
            time(&["export", "copy"])?,
        ];
        if let Some((smaller_size, smaller_times)) = smaller.replace((size, times)) {
            for ((work, time), against) in SCALING_WORK.iter().zip(times).zip(smaller_times) {
                bench.ratio(
                    &format!("`{work}`, {size} events"),
                    time,
                    &format!("{smaller_size} events"),
                    against,
                    "≤ 12",
                );
            }
        }
        fs::remove_dir_all(project.root).and_then(|()| fs::remove_file(project.export))?;
    }
    Ok(())
}

fn verify(bench: &Bench, project: &Project, size: u64) -> Result<Duration> {
    let mut command = bench.credence(&project.root, &["verify"]);
    command.arg(&project.export);
    let ((_, megabytes), signed) = (time_and_memory(&command)?, signatures(project)?);
    let runs = if size < 1_000_000 { 9 } else { 3 };
    let (time, bare) = in_turns(runs, || succeed(&mut command), || bare_batches(&signed))?;
    // In turns too, since the machine's speed drifts within a run.
    let mut rates = Vec::new();
    let sample = || openssl_verify_rate().map(|rate| rates.push(rate));
    let (beside_openssl, _) = in_turns(5, || succeed(&mut command), sample)?;
    rates.sort_by(f64::total_cmp);
    let (rate, openssl_rate) = (size as f64 / beside_openssl.as_secs_f64(), rates[rates.len() / 2]);
    let work = format!("`verify FILE`, {size} events");
    bench.row(
        &work,
        format!("{rate:.0}/s"),
        format!("`openssl speed ed25519`: {openssl_rate:.0}/s"),
        rate / openssl_rate,
        "≥ 14",
    );
    bench.ratio(&work, time, "bare batch verification", bare, "≤ 1.5");
    bench.row(
        &format!("{work}, memory"),
        format!("{megabytes:.0} MB"),
        "256 MB",
        megabytes / 256.0,
        "≤ 1",
    );
    Ok(time)
}

fn signatures(project: &Project) -> Result<Vec<Signed>> {
    let mut signed = Vec::new();
    for line in BufReader::new(File::open(&project.export)?).split(b'\n') {
        let record = Record::from_line(&line?)?;
        let key = VerificationKeyBytes::try_from(record.envelope().signer.as_bytes())?;
        signed.push((
            key,
            Signature::from_slice(record.signature().as_bytes())?,
            preamble(record.signed_bytes()),
        ));
    }
    Ok(signed)
}

/// The signatures alone, already parsed and hashed, in batches on every core.
fn bare_batches(signed: &[Signed]) -> Result<()> {
    let holds = |batch: &[Signed]| {
        let mut verifier = batch::Verifier::new();
        batch
            .iter()
            .for_each(|(key, signature, message)| verifier.queue((*key, *signature, message)));
        verifier.verify(rand::rng()).is_ok()
    };
    let share = signed.len().div_ceil(std::thread::available_parallelism()?.get());
    let all_hold = std::thread::scope(|scope| {
        let workers: Vec<_> = signed
            .chunks(share)
            .map(|share| scope.spawn(|| share.chunks(2_048).all(holds)))
            .collect();
        workers.into_iter().all(|worker| worker.join().unwrap_or(false))
    });
    if all_hold { Ok(()) } else { Err("a generated signature does not hold".into()) }
}

fn openssl_verify_rate() -> Result<f64> {
    let report =
        succeed(Command::new("openssl").args(["speed", "-seconds", "1", "ed25519"]))?.stdout;
    Ok(String::from_utf8(report)?.split_whitespace().last().unwrap_or_default().parse()?)
}

fn append(bench: &Bench, project: &Project) -> Result<()> {
    let mut ledger = Ledger::open(&project.root)?;
    let paths = ledger.status()?.paths;
    let (agent, before) = (Signer::open(paths.agent_key)?, paths.journal.metadata()?.len());
    let belief = project.beliefs[0].to_string();
    let mut report = || ledger.report(&agent, &belief, "this no longer matches the build");
    report()?;
    let line = vec![b'x'; (paths.journal.metadata()?.len() - before) as usize];
    let mut file = File::options().create(true).append(true).open(project.root.join("bare"))?;
    let mut bare = || file.write_all(&line).and_then(|()| file.sync_data());
    // Runs are long enough to hold the work that an append leaves for later.
    let (measured, bare) = in_turns(
        15,
        || Ok((0..APPENDS_A_RUN).try_for_each(|_| report().map(drop))?),
        || Ok((0..APPENDS_A_RUN).try_for_each(|_| bare())?),
    )?;
    let (measured, bare) = (measured / APPENDS_A_RUN, bare / APPENDS_A_RUN);
    bench.ratio("One durable append, in process", measured, "append and fdatasync", bare, "≤ 2");
    Ok(())
}

fn whole_commands(bench: &Bench, project: &Project, size: u64) -> Result<()> {
    let sled = Ledger::open(&project.root)?.status()?.paths.sled;
    let open = || sled::Config::new().path(&sled).flush_every_ms(None).open();
    // sled's lock can outlive its last holder by a moment.
    let opening = median(5, || {
        Ok(std::iter::repeat_with(open)
            .take(1_000)
            .find_map(|it| it.ok())
            .ok_or("sled does not open")?)
    })?;
    let target = format!(
        "≤ {} ms",
        [(1_000, 30), (100_000, 100)].iter().find(|(most, _)| size <= *most).map_or(500, |it| it.1)
    );
    let mut notes = (0..).map(|number| format!("The benchmark has written note {number}"));
    let remember = median(31, || {
        succeed(&mut bench.credence(
            &project.root,
            &["remember", &notes.next().unwrap_or_default(), "--evidence", "tool_result:bench"],
        ))
    })?;
    // By the short id that people type, which takes longest to find.
    let belief = project.beliefs[project.beliefs.len() / 2].short();
    let show = median(31, || succeed(&mut bench.credence(&project.root, &["show", &belief])))?;
    bench.ratio(&format!("`remember`, {size} events"), remember, "opening sled", opening, &target);
    bench.ratio(&format!("`show`, {size} events"), show, "opening sled", opening, &target);
    Ok(())
}

/// Each record becomes three events: claim, evidence and adoption.
fn import(bench: &Bench, size: u64) -> Result<Duration> {
    let root = bench.folder()?;
    let mut records = BufWriter::new(File::create(root.join("records.jsonl"))?);
    for number in 0..size / 3 {
        writeln!(
            records,
            "{}",
            serde_json::json!({"statement": workload::statement(number), "source": "an older store"})
        )?;
    }
    records.flush()?;
    succeed(&mut bench.credence(&root, &["init", "--name", "bench"]))?;
    let (time, megabytes) =
        time_and_memory(&bench.credence(&root, &["import", "records.jsonl", "--format", "jsonl"]))?;
    let (work, rate) = (format!("`import`, {size} events"), size as f64 / time.as_secs_f64());
    bench.row(&work, format!("{rate:.0}/s"), "15000/s", rate / 15_000.0, "≥ 1");
    bench.row(
        &format!("{work}, memory"),
        format!("{megabytes:.0} MB"),
        "1000 MB",
        megabytes / 1_000.0,
        "≤ 1",
    );
    fs::remove_dir_all(root)?;
    Ok(time)
}
