//! The context files of real projects.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{
    common::{rows, shared, succeeds},
    *,
};

/// A project of the cases, with everything approved.
fn unpacked(name: &str) -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    let mut unpack = sandbox.program("tar");
    unpack.arg("-xzf").arg(shared("cases/projects/projects.tar.gz")).arg("--strip-components=2");
    succeeds(unpack.arg(format!("./{name}")));
    sandbox.approve(&[]);
    sandbox
}

#[test]
#[ignore = "needs ../shared"]
fn every_project_builds_within_budget() {
    let inventory = fs::read_to_string(shared("cases/projects/inventory.tsv")).unwrap();
    let names: HashSet<_> = rows(&inventory).iter().map(|row| row[0]).collect();
    assert_eq!(names.len(), 31);
    names.par_iter().for_each(|name| {
        let sandbox = unpacked(name);
        sandbox.build_and_approve();
        let report: Value =
            serde_json::from_str(&sandbox.run(&["--json", "context", "check"]).stdout).unwrap();
        // One project does copy its rules into its instruction files.
        assert!(
            column(&report["violations"], "code").iter().all(|code| code == "full-body"),
            "{name}: {report}"
        );
        let sizes = report["sizes"].as_array().unwrap();
        assert!(sizes.iter().any(|size| size["tier"] == 1), "{name}");
        for size in sizes.iter().filter(|size| size["tier"] == 1 || size["path"] == INDEX) {
            assert!(
                size["tokens"].as_u64().unwrap() <= if size["tier"] == 1 { 500 } else { 1_500 }
            );
        }
    });
}

#[test]
#[ignore = "needs ../shared"]
fn nine_queries_in_ten_have_the_right_asset_in_the_top_three() {
    let table = fs::read_to_string(repository("fixtures/tiers/queries.tsv")).unwrap();
    let queries = rows(&table);
    assert_eq!(queries.len(), 100);
    let misses = queries.par_chunk_by(|left, right| left[0] == right[0]).flat_map_iter(|group| {
        let sandbox = unpacked(group[0][0]);
        group.iter().filter(move |row| {
            let real = |path: &str| sandbox.root().join(path).canonicalize().unwrap();
            let right: Vec<_> = row[2].split(" | ").map(real).collect();
            let found = sandbox.ok(&["context", "find", row[1], "--limit", "3"]);
            let results = found["results"].as_array().unwrap().iter();
            let mut paths =
                results.flat_map(|it| it["copies"].as_array().unwrap().iter().chain([&it["path"]]));
            !paths.any(|path| right.contains(&real(&text(path))))
        })
    });
    let misses: Vec<_> = misses.map(|row| row[1]).collect();
    assert!(misses.len() <= 10, "{misses:#?}");
}
