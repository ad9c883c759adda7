//! SIGKILL at seeded moments of appending, importing, syncing, erasing and recovering.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, text},
    store::rounds,
};

/// A new pair of nodes takes over after this many, so that the rounds stay short.
const KILLS_A_PAIR: u64 = 40;
/// Enough rows that sled takes them without a transaction.
const IMPORTED_RECORDS: usize = 200;
const WORK: &[&str] = &["remember", "sync", "erase", "remember", "sync", "rebuild"];

/// Two nodes with a git remote in common. Only the first is ever killed.
struct Pair {
    victim: Sandbox,
    peer: Sandbox,
    random: StdRng,
    acknowledged: Vec<String>,
    erased: Vec<String>,
    /// How long each command lasts, as far as is known.
    spans: BTreeMap<&'static str, Duration>,
}

impl Pair {
    fn new(seed: u64) -> Self {
        let (victim, peer) = (Sandbox::with_ledger(), Sandbox::new());
        let remote = victim.home().join("remote.git").display().to_string();
        victim.git(&["init", "--quiet", "--bare", &remote]);
        let (key, first) = (victim.enrol("peer", "reviewer"), victim.remember("first"));
        victim.ok(&["remote", "set", &remote, "--up-to", "internal"]);
        victim.ok(&["sync"]);
        peer.ok(&["clone", &remote, "--key", &key, "--up-to", "internal"]);
        let record = |number| json!({"statement": format!("Record {number}"), "source": "old"});
        let records = (0..IMPORTED_RECORDS).map(|number| format!("{}\n", record(number)));
        victim.write("records.jsonl", records.collect::<String>());
        let (random, spans) = (StdRng::seed_from_u64(seed), BTreeMap::new());
        Self { victim, peer, random, acknowledged: vec![first], erased: Vec::new(), spans }
    }

    /// Starts `work` and kills it. False if it ended first.
    fn interrupt(&mut self, work: &'static str) -> bool {
        let note = format!("note {}", self.random.random::<u64>());
        let remember = ["remember", &note, "--evidence", "tool_result:x"];
        let belief = self.acknowledged.last().unwrap().clone();
        let arguments = match work {
            "remember" => &remember[..],
            "erase" => &["erase", &belief, "--reason", "private"],
            "import" => &["import", "records.jsonl", "--format", "jsonl"],
            _ => &[work],
        };
        if work == "sync" {
            let written = self.peer.ok(&[&remember[..], &["--reviewer"]].concat());
            self.peer.ok(&["sync"]);
            self.acknowledged.insert(0, text(&written["belief_id"]));
        }
        let mut command = self.victim.command(&[&["--json"], arguments].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (start, span) =
            (Instant::now(), self.spans.entry(work).or_insert(Duration::from_secs(1)));
        let delay = span.mul_f64(self.random.random_range(0.0..1.2));
        while start.elapsed() < delay && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(run.code <= 0, "{arguments:?}: {run:?}");
        *span = if run.code == 0 { start.elapsed() } else { start.elapsed().max(*span) };
        match (work, serde_json::from_str::<Value>(&run.stdout)) {
            ("remember", Ok(answer)) => self.acknowledged.push(text(&answer["belief_id"])),
            ("erase", Ok(_)) => self.erased.push(belief),
            _ => {}
        }
        run.code != 0
    }

    /// Both nodes hold one valid history, with all that was acknowledged and no part of a group.
    fn check(&self) {
        let roots = [&self.victim, &self.peer].map(|node| node.ok(&["sync"])["root"].clone());
        assert_eq!(roots[0], roots[1]);
        for node in [&self.victim, &self.peer] {
            node.ok(&["verify"]);
            let log = node.ok(&["log"]);
            let ids = |kind: &str| {
                let events = log["events"].as_array().unwrap().iter();
                BTreeSet::from_iter(
                    events.filter(|it| it["kind"] == kind).map(|it| text(&it["event_id"])),
                )
            };
            let beliefs = ids("adopt");
            assert!(self.acknowledged.iter().all(|belief| beliefs.contains(belief)));
            assert_eq!([ids("claim").len(), ids("evidence").len()], [beliefs.len(); 2]);
            for belief in &self.erased {
                assert_eq!(node.ok(&["show", belief])["statement"], Value::Null);
            }
        }
    }
}

#[test]
fn seeded_kills_lose_nothing() {
    let mut kills = BTreeMap::<_, u64>::new();
    for seed in 0..rounds(KILLS_A_PAIR).div_ceil(KILLS_A_PAIR) {
        println!("seed {seed}");
        let (mut pair, mut landed) = (Pair::new(seed), 0);
        while landed < KILLS_A_PAIR {
            let is_last = landed + 2 >= KILLS_A_PAIR;
            let work =
                if is_last { "import" } else { WORK[pair.random.random_range(0..WORK.len())] };
            if pair.interrupt(work) {
                landed += 1;
                *kills.entry(work).or_default() += 1;
            }
            // Otherwise the next command to be killed is the one that recovers.
            if pair.random.random_bool(0.4) {
                pair.victim.ok(&["verify"]);
            }
        }
        pair.check();
    }
    println!("killed: {kills:?}");
}
