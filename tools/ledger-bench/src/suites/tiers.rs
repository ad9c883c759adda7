//! Context tiers on the real projects: speed, search quality, and what demotion saves.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

use crate::{
    Bench, Result,
    bench::{median, succeed},
};

const RUNS: usize = 15;
const HEAVIEST: usize = 5;
const QUERY_SETS: [(&str, &str, &str); 2] = [
    ("queries", include_str!("../../../../fixtures/tiers/queries.tsv"), "≥ 0.90"),
    ("held-out queries", include_str!("../../../../fixtures/tiers/held-out.tsv"), ""),
];

/// A project of the cases, approved and built.
struct Case {
    root: PathBuf,
    built: Value,
    /// Before the build.
    startup_tokens: u64,
}

pub fn run(bench: &Bench) -> Result<()> {
    let folder = bench.folder()?;
    let archive = bench.shared.join("cases/projects/projects.tar.gz");
    succeed(Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder))?;
    let mut cases = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        cases.insert(
            entry.file_name().to_string_lossy().into_owned(),
            prepare(bench, entry.path())?,
        );
    }
    for (tier, field, budget) in
        [("Bridge", "bridge_tokens", 500), ("Top quickref", "quickref_tokens", 1_500)]
    {
        let most = cases.values().filter_map(|case| case.built[field].as_u64()).max().unwrap_or(0);
        let work = format!("{tier}, the largest of {} projects", cases.len());
        bench.row(
            &work,
            format!("{most} tokens"),
            format!("budget: {budget}"),
            most as f64 / f64::from(budget),
            "≤ 1",
        );
    }
    let largest = cases.values().max_by_key(|case| case.built["assets"].as_u64());
    measure_speed(bench, largest.ok_or("the cases hold no project")?)?;
    for (name, table, target) in QUERY_SETS {
        let rows: Vec<_> = table.lines().skip(1).collect();
        let hits = rows
            .iter()
            .map(|row| is_found(bench, &cases, row).map(usize::from))
            .sum::<Result<usize>>()?;
        let work = format!("Right asset in the top 3, {name}");
        bench.row(
            &work,
            hits,
            format!("asked: {}", rows.len()),
            hits as f64 / rows.len() as f64,
            target,
        );
    }
    let mut by_weight = Vec::from_iter(&cases);
    by_weight.sort_by_key(|(_, case)| std::cmp::Reverse(case.startup_tokens));
    for (name, case) in by_weight.into_iter().take(HEAVIEST) {
        let (before, after) = (case.startup_tokens, demote_all(bench, &case.root)?);
        let work = format!("Start-up tokens after demotion, bridge included, {name}");
        bench.row(&work, after, format!("before: {before}"), after as f64 / before as f64, "");
    }
    Ok(())
}

fn prepare(bench: &Bench, root: PathBuf) -> Result<Case> {
    succeed(Command::new("git").args(["init", "--quiet"]).current_dir(&root))?;
    ask(bench, &root, &["init", "--name", "reviewer"])?;
    ask(bench, &root, &["baseline", "approve", "--confirm-reviewed"])?;
    let startup_tokens = startup_tokens(bench, &root)?;
    Ok(Case { built: build(bench, &root)?, root, startup_tokens })
}

fn measure_speed(bench: &Bench, Case { root, built, .. }: &Case) -> Result<()> {
    let time = |arguments: &[&str]| median(RUNS, || succeed(&mut bench.credence(root, arguments)));
    let find = ["context", "find", "some tests pass on one run and fail on the next"];
    let id = string(&ask(bench, root, &find)?["results"][0]["id"]);
    let scan = time(&["scan"])?;
    for (work, arguments, target) in [
        ("`context find`", &find[..], "≤ 100 ms"),
        ("`context load`", &["context", "load", &id], "≤ 100 ms"),
        ("`context load` of a quickref", &["context", "load", "quickref:index"], "≤ 100 ms"),
        ("`context build`", &["context", "build"], ""),
        ("`context check`", &["context", "check"], ""),
    ] {
        bench.ratio(
            &format!("{work}, {} assets", built["assets"]),
            time(arguments)?,
            "`scan`",
            scan,
            target,
        );
    }
    Ok(())
}

fn is_found(bench: &Bench, cases: &BTreeMap<String, Case>, row: &str) -> Result<bool> {
    let [project, query, right] = row.split('\t').collect::<Vec<_>>()[..] else {
        return Err(format!("not a query: {row}").into());
    };
    let root = &cases.get(project).ok_or(project)?.root;
    let real = |path: &str| root.join(path).canonicalize().ok();
    let right: Vec<_> = right.split(" | ").filter_map(real).collect();
    let found = ask(bench, root, &["context", "find", query, "--limit", "3"])?;
    let paths = items(&found["results"]).flat_map(|it| items(&it["copies"]).chain([&it["path"]]));
    Ok(paths.filter_map(|path| real(path.as_str()?)).any(|path| right.contains(&path)))
}

/// Takes every suggestion of `context check`, which is the most that demotion can save.
fn demote_all(bench: &Bench, root: &Path) -> Result<u64> {
    // It exits 1 where it also finds violations.
    let report = bench.credence(root, &["--json", "context", "check"]).output()?.stdout;
    let report: Value = serde_json::from_slice(&report)?;
    let mut paths = BTreeSet::new();
    for (number, suggestion) in items(&report["suggestions"]).enumerate() {
        let path = string(&suggestion["path"]);
        let mut arguments = vec!["context", "demote", &path, "--yes"];
        arguments
            .extend(suggestion["section"].as_str().into_iter().flat_map(|it| ["--section", it]));
        // Two files may each have a section of one name.
        let name = format!("part-{number}");
        let renamed = [&arguments[..], &["--name", &name]].concat();
        let demotion = ask(bench, root, &arguments).or_else(|_| ask(bench, root, &renamed))?;
        paths.extend(items(&demotion["moves"]).map(|moved| string(&moved["to"])));
        // A file that holds the bridge is approved after the build.
        if !fs::read_to_string(root.join(&path))?.contains("<!-- credence:begin -->") {
            paths.insert(path);
        }
    }
    approve(bench, root, paths)?;
    build(bench, root)?;
    ask(bench, root, &["scan", "--strict"])?;
    startup_tokens(bench, root)
}

fn build(bench: &Bench, root: &Path) -> Result<Value> {
    let built = ask(bench, root, &["context", "build"])?;
    let written = items(&built["files"]).filter(|file| file["change"] != "removed");
    approve(bench, root, written.map(|file| string(&file["path"])).collect())?;
    Ok(built)
}

fn approve(bench: &Bench, root: &Path, paths: BTreeSet<String>) -> Result<()> {
    succeed(bench.credence(root, &["baseline", "approve", "--confirm-reviewed"]).args(paths))
        .map(drop)
}

fn startup_tokens(bench: &Bench, root: &Path) -> Result<u64> {
    Ok(ask(bench, root, &["scan"])?["totals"]["startup_tokens"].as_u64().ok_or("no total")?)
}

fn ask(bench: &Bench, root: &Path, arguments: &[&str]) -> Result<Value> {
    Ok(serde_json::from_slice(&succeed(bench.credence(root, arguments).arg("--json"))?.stdout)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
