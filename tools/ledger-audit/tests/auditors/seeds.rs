//! Runs a comparison on a range of seeds, and shows how the auditors differ if they do.

use std::{collections::BTreeMap, env, fmt::Write};

use ledger_format::Body;
use rayon::prelude::*;
use serde_json::json;

use crate::node::{Node, SIGNERS, START, public};

/// `compare` gives what a seed's history reached, or a difference whose first line sums it up.
/// `AUDIT_SEEDS` overrides the default range, which must reach all of `must_reach`.
pub fn run(
    default_seeds: &str,
    compare: fn(u64) -> Result<Vec<String>, String>,
    must_reach: impl IntoIterator<Item = String>,
) {
    let seeds = env::var("AUDIT_SEEDS").unwrap_or_else(|_| default_seeds.to_owned());
    let (start, end) = seeds.split_once("..").expect("AUDIT_SEEDS is START..END");
    let range = start.parse::<u64>().unwrap()..end.parse().unwrap();
    let results: Vec<_> = range.into_par_iter().map(|seed| (seed, compare(seed))).collect();

    let (mut counts, mut failures) = (BTreeMap::<String, u64>::new(), Vec::new());
    for (seed, result) in results {
        match result {
            Ok(reached) => reached.into_iter().for_each(|it| *counts.entry(it).or_default() += 1),
            Err(difference) => {
                failures.push(format!("AUDIT_SEEDS={seed}..{}: {difference}", seed + 1))
            }
        }
    }
    counts.iter().for_each(|(reached, count)| println!("{count:>8}  {reached}"));
    failures.iter().for_each(|failure| println!("{}", failure.lines().next().unwrap()));
    if let Some(shortest) = failures.iter().min_by_key(|failure| failure.len()) {
        panic!("{} histories of {seeds} differ. The shortest:\n{shortest}", failures.len());
    }
    let missed = Vec::from_iter(must_reach.into_iter().filter(|it| !counts.contains_key(it)));
    assert!(seeds != default_seeds || missed.is_empty(), "the histories never reach {missed:#?}");
}

/// The history as this auditor judged it, an event a line.
pub fn listing(node: &Node) -> String {
    let mut listing = String::new();
    for (position, (event, fate)) in node.events.iter().zip(&node.fates).enumerate() {
        let (record, envelope) = (&event.record, event.record.envelope());
        let (id, role, size) = (envelope.id, envelope.role, envelope.prior.size);
        let signer = (0..SIGNERS).find(|&signer| public(signer) == envelope.signer).unwrap();
        let (seconds, touched) = ((envelope.time.0 - START.0) / 1_000, record.had_touch());
        let said = json!([record.body().map(Body::kind), record.body(), record.extras()]);
        let text = record.content()[0].as_ref().map(|piece| &piece.text);
        writeln!(
            listing,
            "{position} {id} by key {signer} as {role} over {size} at {seconds}s, touched {touched}: {said} {text:?} {fate:?}"
        )
        .unwrap();
    }
    listing
}
