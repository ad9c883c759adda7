//! Runs docs/incident.md: every `$` line must exit as it says and print what the page shows.

use std::{collections::HashMap, env, fs, path::Path, sync::LazyLock};

use regex::Regex;

use crate::common::{Run, Sandbox, repository};

/// What differs from run to run: ids, digests and times.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\b[0-9a-f]{8}(-[0-9a-f-]{27}|[0-9a-f]*)\b").unwrap()
});

#[test]
fn the_walk_through_runs_as_written() {
    let page = fs::read_to_string(repository("docs/incident.md")).unwrap().replace("\r\n", "\n");
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script: String = blocks.collect();
    let steps: Vec<_> = script.strip_prefix("$ ").unwrap().split("\n$ ").collect();
    assert!(steps.len() > 20);

    let sandbox = Sandbox::new();
    let binaries = Path::new(env!("CARGO_BIN_EXE_credence")).parent().unwrap().to_owned();
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&inherited))).unwrap();
    let mut real: HashMap<String, String> = HashMap::new();
    for step in steps {
        let (typed, shown) = step.split_once('\n').unwrap_or((step, ""));
        let command = VARYING.replace_all(typed, |found: &regex::Captures| real[&found[0]].clone());
        let run = Run::from(
            sandbox.program("sh").env("PATH", &path).args(["-c", &command]).output().unwrap(),
        );
        assert_eq!(run.code, i32::from(typed.ends_with("# exits 1")), "{command}: {run:?}");

        let printed = run.stdout + &run.stderr;
        let mut lines = printed.lines();
        for expected in shown.lines().filter(|line| *line != "...") {
            let found = lines.find(|line| masked(line) == masked(expected));
            let found = found
                .unwrap_or_else(|| panic!("`{command}` does not print\n{expected}\nin\n{printed}"));
            let pairs = VARYING.find_iter(expected).zip(VARYING.find_iter(found));
            for (on_page, actual) in pairs.filter(|(on_page, _)| !on_page.as_str().contains(':')) {
                let bound = real
                    .entry(on_page.as_str().to_owned())
                    .or_insert_with(|| actual.as_str().to_owned());
                assert_eq!(bound, actual.as_str(), "{expected}");
            }
        }
    }
}

fn masked(line: &str) -> String {
    VARYING.replace_all(line, "*").split_whitespace().collect::<Vec<_>>().join(" ")
}
