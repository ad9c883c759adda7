//! What both back ends must do, against a real bare repository and a real server.

#[path = "../../../tests/teams/cluster.rs"]
mod cluster;
mod conformance;
mod simulation;

use std::process::Command;

use tempfile::TempDir;

fn with_git(test: impl FnOnce(&str)) {
    let folder = TempDir::new().unwrap();
    assert!(
        Command::new("git")
            .args(["init", "--quiet", "--bare"])
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    test(folder.path().to_str().unwrap());
}

#[test]
fn git_conforms() {
    conformance::CASES.iter().for_each(|case| with_git(|url| case(&conformance::Place::new(url))));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_conforms() {
    let cluster = cluster::Cluster::start().unwrap();
    conformance::CASES.iter().for_each(|case| case(&conformance::Place::new(&cluster.url())));
}

#[test]
fn five_nodes_converge_over_git() {
    simulation::seeds(0).for_each(|seed| with_git(|url| simulation::run(seed, url)));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn five_nodes_converge_over_postgres() {
    let cluster = cluster::Cluster::start().unwrap();
    simulation::seeds(1).for_each(|seed| simulation::run(seed, &cluster.url()));
}
