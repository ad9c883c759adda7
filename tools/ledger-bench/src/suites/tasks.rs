//! The built-in worker on a 1 GB log, against `grep -c -i` for the same keywords.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
    process::Command,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;

use crate::{
    Bench, Result,
    bench::{median, succeed, time_and_memory},
};

const LOG_BYTES: usize = 1_000_000_000;
const TOKEN_BUDGET: usize = 1200;
const MEMORY_LIMIT_MEGABYTES: f64 = 200.0;
const RUNS: usize = 3;

/// A name, and the keywords. The last is in lines that hardly ever repeat.
const SEARCHES: [(&str, &[&str]); 4] = [
    ("three keywords", &["timeout", "deadline", "connection reset"]),
    ("one keyword", &["timeout"]),
    ("a keyword in most lines", &["served"]),
    ("a keyword in lines that all differ", &["denied"]),
];

pub fn run(bench: &Bench) -> Result<()> {
    let root = bench.folder()?;
    let lines = write_log(&root.join("app.log"))?;
    for (name, keywords) in SEARCHES {
        let mut new = bench.credence(
            &root,
            &["task", "new", "--input", "app.log", "--question", "What happened?"],
        );
        // The C locale is grep's fastest.
        let mut grep = Command::new("grep");
        grep.current_dir(&root).env("LC_ALL", "C").args(["-c", "-i", "app.log"]);
        for keyword in keywords {
            new.args(["--must-cover", keyword]);
            grep.args(["-e", keyword]);
        }
        fs::write(root.join("spec.json"), succeed(&mut new)?.stdout)?;
        let mut task = bench.credence(&root, &["task", "run", "spec.json"]);

        let matched: u64 = String::from_utf8(succeed(&mut grep)?.stdout)?.trim().parse()?;
        let printed = String::from_utf8(succeed(&mut task)?.stdout)?;
        let counted = &serde_json::from_str::<Value>(&printed)?["coverage"]["inputs_scanned"][0]["counts"]
            ["matched"];
        if *counted != matched {
            return Err(format!("the task counts {counted} lines, and grep {matched}").into());
        }
        let (mut megabytes, against) = (0.0_f64, median(RUNS, || succeed(&mut grep))?);
        let measured = median(RUNS, || {
            time_and_memory(&task).map(|(_, peak)| megabytes = megabytes.max(peak))
        })?;
        let tokens =
            tiktoken::get_encoding("o200k_base").ok_or("no vocabulary")?.count(printed.as_str());

        let work = format!("`task run`, 1 GB, {name} ({}% of lines)", 100 * matched / lines);
        bench.ratio(&work, measured, "`grep -c -i`", against, "at most 3");
        let (peak, limit) = (format!("{megabytes:.0} MB"), format!("{MEMORY_LIMIT_MEGABYTES} MB"));
        bench.row("its peak memory", peak, limit, megabytes / MEMORY_LIMIT_MEGABYTES, "at most 1");
        let (size, budget) = (format!("{tokens} tokens"), format!("budget: {TOKEN_BUDGET}"));
        bench.row("its result", size, budget, tokens as f64 / TOKEN_BUDGET as f64, "at most 1");
    }
    Ok(fs::remove_dir_all(root)?)
}

/// Three days of a service's log. Gives the number of lines.
fn write_log(path: &Path) -> Result<u64> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), StdRng::seed_from_u64(6));
    let (mut written, mut lines) = (0, 0);
    while written < LOG_BYTES {
        let service = ["api", "billing", "search", "mailer", "gateway"][random.random_range(0..5)];
        let (id, number): (u64, u16) = random.random();
        let message = match random.random_range(0..100) {
            0..3 => format!(
                "ERROR upstream Timeout after {number}ms calling 10.0.{}.7:8443",
                number % 256
            ),
            3 => format!("WARN query {number} cancelled: context deadline exceeded"),
            4 => format!("ERROR read tcp 10.1.0.4:{number}: connection reset by peer"),
            5..7 => format!(
                "WARN access denied for user {}",
                String::from_iter([(); 8].map(|()| random.random_range('a'..='z')))
            ),
            7..30 => format!("DEBUG cache lookup key=item:{number} hit=true"),
            _ => format!("INFO served GET /v1/items/{number} status=200 in {}ms", number % 300),
        };
        let second = (written as u64) * 3 * 86_400 / LOG_BYTES as u64;
        let (day, hour, minute) = (20 + second / 86_400, second / 3600 % 24, second / 60 % 60);
        let line = format!(
            "2026-01-{day}T{hour:02}:{minute:02}:{:02}Z [{service}] request={id:016x} {message}\n",
            second % 60
        );
        file.write_all(line.as_bytes())?;
        (written, lines) = (written + line.len(), lines + 1);
    }
    file.flush()?;
    Ok(lines)
}
