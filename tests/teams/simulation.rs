//! Five machines with automatic syncs, whose commands and background syncs are killed at random.

use std::{process::Stdio, thread, time::Instant};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    automatic::{eventually, session_start},
    common::{Sandbox, column, text},
    team::{Team, journal},
};

const AUTOMATIC: [&str; 3] = ["--up-to", "internal", "--auto-sync"];
const ROUNDS: usize = 10;

/// What a session's start runs in the background. The git of a killed sync may be in its way at first.
fn pull(node: &Sandbox) {
    eventually(|| node.run(&["sync", "--automatic"]).code == 0);
}

fn served_ids(node: &Sandbox) -> Vec<String> {
    column(&node.ok(&["recall"])["accepted"], "belief_id")
}

#[test]
fn nothing_is_lost_and_every_quarantine_holds_after_the_next_pull() {
    let seed = std::env::var("CREDENCE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (team, mut random) = (Team::on(None, &AUTOMATIC), StdRng::seed_from_u64(seed));
    let nodes = [(); 5].map(|()| Sandbox::new());
    for (number, node) in nodes.iter().enumerate() {
        let joining = ["clone", &team.url, "--name", &format!("person-{number}")];
        team.owner.as_told(&node.ok(&[&joining[..], &AUTOMATIC].concat())["enrol"]);
    }
    let started = Instant::now();
    nodes.iter().for_each(pull);
    let one_pull = started.elapsed() / 5;

    let (mut notes, mut quarantined, mut kills) = (Vec::new(), Vec::new(), 0);
    for round in 0..ROUNDS {
        let [author, judge, victim, reader] = [(); 4].map(|()| nodes.choose(&mut random).unwrap());
        let belief = author.promoted(&format!("Belief {round}"));
        notes.extend([belief.clone(), victim.remember(&format!("Unpublished note {round}"))]);
        let doomed = match random.random() {
            true => vec!["sync", "--automatic"],
            false => vec!["quarantine", notes.last().unwrap(), "--reason", "cut short"],
        };
        let mut doomed =
            victim.command(&doomed).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(one_pull.mul_f64(random.random_range(0.0..1.5)));
        doomed.kill().unwrap();
        kills += usize::from(doomed.wait().unwrap().code().is_none());

        session_start(reader, &reader.root());
        [author, judge].into_iter().for_each(pull);
        assert!(served_ids(judge).contains(&belief), "round {round}");
        let decided = judge.run(&["quarantine", &belief, "--reason", "planted"]);
        assert_eq!(decided.code, 0, "{decided:?}");
        if decided.stderr.contains("has not reached the remote") {
            pull(judge);
        }
        quarantined.push(belief);
        pull(reader);
        assert!(served_ids(reader).iter().all(|id| !quarantined.contains(id)), "round {round}");
    }
    assert!(kills > 0);

    nodes.iter().chain(&nodes).for_each(pull);
    for node in &nodes {
        assert_eq!(journal(node), journal(&nodes[0]));
        assert!(served_ids(node).is_empty());
        node.ok(&["verify", "--up-to", "internal"]);
    }
    let known = team.visitor().ok(&["recall"])["rejected"].clone();
    let known: Vec<String> =
        known.as_array().unwrap().iter().map(|it| text(&it["belief_id"])).collect();
    assert!(notes.iter().all(|note| known.contains(note)), "{notes:?} in {known:?}");
}
