//! The bytes that format 2 adds to bodies.

use ledger_format::{signature::Signature, *};
use proptest::prelude::*;

use crate::{public_key, repository, seeded};

const TEXT: Slot = Slot { slot: 0 };

fn approval(signals: &[&str]) -> Approve {
    let file = FileRef { path: "a".to_owned(), digest: Hash([7; 32]) };
    let signals = signals.iter().map(|&signal| signal.to_owned()).collect();
    Approve { entries: vec![Reviewed { file, label: Label::Generated, signals }] }
}

fn claim() -> Claim {
    Claim {
        statement: TEXT,
        predicate: None,
        scope: "global".parse().unwrap(),
        confidence: 1,
        origin: Origin::Inferred,
        expires: None,
        session: None,
    }
}

fn enrol(role: Role) -> Enrol {
    Enrol { key: public_key(), principal: "helper".to_owned(), roles: vec![role] }
}

fn policy() -> Policy {
    Policy { replaces: None, terms: Terms::default() }
}

fn with(body: impl Into<Body>, edit: impl FnOnce(&mut Extras)) -> Extended {
    let mut extras = Extras::default();
    edit(&mut extras);
    Extended::new(body, extras)
}

/// Between them they have every extra, kind and target of format 2.
pub fn samples() -> Vec<Extended> {
    let settings = Settings {
        require_touch: true,
        belief_quorum: 2,
        may_lower: vec![Role::Probe, Role::System],
        max_copy_age_seconds: Some(60),
        record_actions: false,
    };
    assert_eq!(Settings::of(&settings.to_extras()), settings);
    vec![
        Extended::new(policy(), settings.to_extras()),
        with(claim(), |it| {
            (it.key, it.metadata, it.replaces) = (Some(TEXT), Some(TEXT), Some(EventId([1; 16])));
            it.unknown.push(("later".to_owned(), vec![9]));
        }),
        with(approval(&[]), |it| {
            (it.repo, it.ways) = (Some("shop".into()), Some(vec![vec!["executable".into()]]));
        }),
        with(enrol(Role::Agent), |it| {
            (it.person, it.proof) = (Some("ada".into()), Some(Signature::SshEd25519(vec![3; 64])));
        }),
        Activity { session: Some("one".to_owned()), actions: TEXT }.into(),
        Cover { leaves: vec![Hash([5; 32])] }.into(),
        Quarantine { target: Target::Source("example.invalid".to_owned()), reason: TEXT }.into(),
    ]
}

#[test]
fn each_sample_reads_back() {
    for sample in samples() {
        assert_eq!(sample.to_bytes()[..4], (sample.body.kind() as u32).to_le_bytes());
        assert_eq!(Extended::from_bytes(&sample.to_bytes(), 1), Ok(sample));
    }
    assert!(Settings::default().to_extras().is_empty());
}

#[test]
fn the_example_in_the_specification_has_these_bytes() {
    let specification = std::fs::read_to_string(repository("SPEC.md")).unwrap();
    let example = specification.split("```text\n0d000000").nth(1).unwrap().split("```").next();
    let digits =
        example.unwrap().lines().flat_map(|line| line.split('#').next().unwrap().split(' '));
    let approval = with(approval(&["aa", "b"]), |it| it.repo = Some("shop".to_owned()));
    assert!(approval.is_well_formed(0));
    assert_eq!(format!("0d000000{}", digits.collect::<String>()), hex::encode(approval.to_bytes()));
}

#[test]
fn extras_that_break_their_conditions_are_malformed() {
    let too_many = (0..=MAX_WAYS).map(|number| format!("{number:04}")).collect();
    for malformed in [
        with(claim(), |it| it.require_touch = Some(true)),
        with(claim(), |it| it.metadata = Some(Slot { slot: 1 })),
        with(claim(), |it| it.repo = Some(String::new())),
        with(claim(), |it| it.unknown.push(("\n".to_owned(), Vec::new()))),
        with(enrol(Role::Probe), |it| it.person = Some("ada".to_owned())),
        with(policy(), |it| it.belief_quorum = Some(0)),
        with(policy(), |it| it.may_lower = Some(vec![Role::Agent])),
        with(policy(), |it| it.may_lower = Some(vec![Role::System, Role::Probe])),
        with(approval(&[]), |it| it.ways = Some(Vec::new())),
        with(approval(&[]), |it| it.ways = Some(vec![vec!["b".into(), "aa".into()]])),
        with(approval(&[]), |it| it.ways = Some(vec![too_many])),
        with(Upgrade { format: 2, rules: 2 }, |it| it.unknown.push(("a".into(), Vec::new()))),
        Quarantine { target: Target::Source("a\nb".to_owned()), reason: TEXT }.into(),
        Cover { leaves: Vec::new() }.into(),
    ] {
        assert!(Extended::from_bytes(&malformed.to_bytes(), 1).is_err(), "{malformed:?}");
    }
    let empty_list = [Body::from(claim()).to_bytes(), vec![0; 8]].concat();
    assert!(Extended::from_bytes(&empty_list, 1).is_err());
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn whatever_decodes_has_one_spelling(pick: prop::sample::Index, edits: [(prop::sample::Index, u8); 2]) {
        static ENCODED: std::sync::LazyLock<Vec<Vec<u8>>> =
            std::sync::LazyLock::new(|| samples().iter().map(Extended::to_bytes).collect());
        let mut bytes = pick.get(&ENCODED).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Ok(extended) = Extended::from_bytes(&bytes, 1) {
            prop_assert_eq!(extended.to_bytes(), bytes);
        }
    }
}
