//! Both auditors serve an agent the same beliefs, and withhold the others for the same reasons.

use std::fs;

use ledger_format::*;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{
    both::{self, Pins},
    damage,
    drafts::*,
    history,
    node::{DAY_MS, Draft, START},
    script::Script,
    seeds,
    writer::Dice,
};

const REASONS: [&str; 12] = [
    "served",
    "quarantined",
    "unverified",
    "contradicted",
    "restricted",
    "hidden",
    "sensitivity",
    "expired",
    "too_old",
    "uncertain",
    "tainted",
    "content_withheld",
];

#[test]
fn both_serve_alike_on_random_histories() {
    seeds::run("0..30", compare, []);
}

#[test]
#[ignore = "needs about half a minute of CPU"]
fn both_serve_alike_on_enough_histories_to_reach_the_common_reasons() {
    seeds::run("30..330", compare, REASONS.iter().map(|&reason| reason.to_owned()));
}

fn fixture(path: &str) -> Vec<u8> {
    fs::read(format!("{}/../../fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn both_serve_alike_from_the_fixture_of_format_1() {
    let export = fixture("format-1/export.jsonl");
    assert_eq!(both::audit(&export, &Pins::default()).unwrap()["events"], 71);
    let answers = both::serve(&export, None, &[None, Some(START)]).unwrap();
    assert_eq!(answers[0].as_object().unwrap().len(), 12);
}

#[test]
fn both_give_what_the_fixture_of_format_2_expects() {
    let export = fixture("format-2/export.jsonl");
    let expected: Value = serde_json::from_slice(&fixture("format-2/expected.json")).unwrap();
    let checkpoint = String::from_utf8(fixture("format-2/checkpoint")).ok();
    let pins = Pins { checkpoint, up_to: Some(Sensitivity::Secret), ledger_id: None };
    let report = both::audit(&export, &pins).unwrap();
    assert_eq!(report["ok"], true);
    for field in ["events", "void", "touched", "untouched"] {
        assert_eq!(report[field], expected[field], "{field}");
    }
    let served = |repo| both::serve(&export, Some(repo), &[None]).unwrap().remove(0);
    assert_eq!(served("shop"), expected["served_in_shop"]);
    assert_ne!(served("blog"), expected["served_in_shop"]);
}

#[test]
fn a_quarantined_source_covers_what_the_specification_says() {
    let cases = [
        ("https://evil.example", "tainted"),
        ("HTTP://me:pw@WWW.Evil.Example.:443/a", "tainted"),
        ("evil.example:8080/a", "tainted"),
        ("https://cdn.evil.example/a", "tainted"),
        ("as read at https://evil.example/a today", "tainted"),
        ("https://docs.example/a/..//%62ad/./page?x=1", "tainted"),
        ("https://docs.example/bad#top", "tainted"),
        ("as the guide says (https://evil.example/a).", "tainted"),
        ("Build   LOG: line 3", "tainted"),
        ("https://notevil.example", "served"),
        ("https://evil.example.org", "served"),
        ("https://evil.example@good.example/", "served"),
        ("https://docs.example/badge", "served"),
        ("https://cdn.docs.example/bad", "served"),
        ("build logs", "served"),
    ];
    let mut script = Script::in_format(2);
    for source in ["evil.example", "docs.example/bad", "build log"] {
        script.allows(REVIEWER, quarantine(Target::Source(source.to_owned())));
    }
    let beliefs = cases.map(|(cited, _)| {
        let claim = script.allows(AGENT, claim());
        let citation =
            script.node.draft(AGENT, Evidence { source: Source::Url(TEXT), ..evidence(claim) });
        let evidence = vec![citation.id];
        script.node.append(&[Draft { text: Some(cited), ..citation }]);
        let (truth, retrieval) = (Truth::Supported, Retrieval::Normal);
        script.allows(REVIEWER, Adopt { truth, retrieval, evidence, ..adopt(claim) })
    });
    let answers = both::serve(&script.node.lines().concat(), None, &[None]);
    let answers = answers.unwrap_or_else(|difference| panic!("{difference}\n{beliefs:#?}"));
    for ((cited, result), belief) in cases.into_iter().zip(beliefs) {
        assert_eq!(answers[0][belief.to_string()], result, "{cited}");
    }
}

fn compare(seed: u64) -> Result<Vec<String>, String> {
    let dice = &mut Dice::seed_from_u64(seed);
    let mut node = history::generate_about_beliefs(dice);
    node.acknowledge_violations();
    let export = damage::export(dice, &node).concat();
    let explain = |difference| format!("{difference}\n{}", seeds::listing(&node));
    if both::audit(&export, &Pins::default()).map_err(explain)?["ok"] != true {
        return Ok(vec!["no store takes it, since its audit fails".to_owned()]);
    }
    let mut records = node.events.iter().map(|event| &event.record);
    let needs_name =
        records.any(|it| it.envelope().role.is_persons() && it.extras().repo.is_some());
    let is_named = node.judge.format() > 1 && (needs_name || dice.random());
    let repo = is_named.then(|| if dice.random() { "shop" } else { "blog" });
    let times = [1, dice.random_range(2..150)].map(|days| Some(Timestamp(START.0 + days * DAY_MS)));
    let answers = both::serve(&export, repo, &[times[0], times[1], None]).map_err(explain)?;
    let reasons = answers.iter().filter_map(|it| it.as_object()).flat_map(|it| it.values());
    let reasons = reasons.map(|reason| reason.as_str().unwrap());
    Ok(reasons.chain(["histories compared"]).map(str::to_owned).collect())
}
