//! The context files of real projects.

use std::{collections::HashMap, fs};

use super::{
    common::{rows, shared},
    *,
};

#[test]
#[ignore = "needs ../shared"]
fn real_context_is_found_and_not_quarantined() {
    let sandbox = Sandbox::outside_git();
    let archive = shared("cases/projects/projects.tar.gz");
    succeeds(sandbox.program("tar").arg("xzf").arg(archive));

    let inventory = fs::read_to_string(shared("cases/projects/inventory.tsv")).unwrap();
    let rows: Vec<_> = rows(&inventory).into_iter().filter(|row| row[2] != "supporting").collect();
    let mut reports = HashMap::new();
    let mut missed = Vec::new();
    for row in &rows {
        let report = reports.entry(row[0]).or_insert_with(|| sandbox.ok(&["-C", row[0], "scan"]));
        let leads_here = |record: &Value| {
            record["path"] == row[1]
                || record["aliases"].as_array().unwrap().contains(&row[1].into())
        };
        if !report["records"].as_array().unwrap().iter().any(leads_here) {
            missed.push(row);
        }
    }
    let records = reports.values().flat_map(|report| report["records"].as_array().unwrap());
    let held: Vec<_> = records.filter(|record| record["trust"] != "user-authored").collect();
    println!("found {} of {}; {} held back", rows.len() - missed.len(), rows.len(), held.len());
    assert!(rows.len() > 500 && missed.len() * 100 <= rows.len(), "{missed:?}");
    assert!(held.len() <= 1, "{held:#?}");
}
