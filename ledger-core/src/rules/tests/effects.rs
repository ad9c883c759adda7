//! What events leave for readers. The two auditors compare only verdicts, and so see none of this.

use std::collections::HashSet;

use super::*;
use crate::rules::{Ballot, Dependency, Evidence as EvidenceRow, Proposal, Rule};

const AGENT: usize = 0;
const OWNER: usize = 2;
const REVIEWER: usize = 3;
const PROBE: usize = 4;
const POLICY: usize = 7;
const SYSTEM: usize = 9;
const PATH: &str = "AGENTS.md";

fn version(number: u8) -> FileRef {
    FileRef { path: PATH.to_owned(), digest: Hash([number; 32]) }
}

fn approve(number: u8, signals: &[&str]) -> Approve {
    let signals = signals.iter().map(|&signal| signal.to_owned()).collect();
    Approve {
        entries: vec![Reviewed { file: version(number), label: Label::UserAuthored, signals }],
    }
}

fn clear(target: Target, lifts: &[EventId], signals: &[&str]) -> Clear {
    let signals = signals.iter().map(|&signal| signal.to_owned()).collect();
    Clear { target, lifts: lifts.to_vec(), signals, reason: TEXT }
}

impl World {
    fn cited(&self) -> Belief {
        self.state.belief(self.beliefs[CITED].0).unwrap()
    }

    fn moves(&mut self, signer: usize, to: Status) -> Belief {
        let (belief, checked) = self.beliefs[CITED];
        let (from, evidence) = (self.cited().status(to.axis()), vec![checked]);
        self.commit(
            signer,
            Transition { belief, from, to, evidence, successor: None, reason: TEXT },
        );
        self.cited()
    }

    fn allows(&mut self, signer: usize, body: impl Into<Body>) -> bool {
        let is_allowed = self.attempt(signer, ROLES[signer], &body.into()).is_some();
        self.state.roll_back();
        is_allowed
    }

    fn revoke(&mut self, signer: usize, since: Option<u64>) {
        self.commit(OWNER, Revoke { key: self.keys[signer], since, reason: TEXT });
    }

    fn approved(&self) -> [bool; 3] {
        [1, 2, 3].map(|number| self.state.file(PATH).is_approved(version(number).digest))
    }
}

#[test]
fn only_a_reviewer_asserts_and_only_its_word_does_not_age() {
    let mut world = World::new();
    let asserted = |origin| format::Claim { origin, ..claim() };
    for (origin, signer) in [(Origin::UserAsserted, REVIEWER), (Origin::PolicyAsserted, POLICY)] {
        assert!(!world.allows(AGENT, asserted(origin)));
        let claim = world.commit(signer, asserted(origin));
        let belief = world.commit(signer, adopt(claim, Truth::Unverified, Vec::new()));
        assert_eq!(world.state.belief(belief).unwrap().confirmed, signer == REVIEWER);
    }
}

#[test]
fn a_promotion_notes_who_vouched_and_when() {
    for (signer, confirmed) in [(PROBE, false), (REVIEWER, true)] {
        let mut world = World::new();
        world.time = 5;
        let visible = world.moves(signer, Status::Retrieval(Retrieval::Normal));
        assert_eq!((visible.vouched_by, visible.verified_at), (None, Timestamp(0)));
        let supported = world.moves(signer, Status::Truth(Truth::Supported));
        assert_eq!(supported.vouched_by, Some(format!("key {signer}")));
        assert_eq!((supported.verified_at, supported.confirmed), (Timestamp(5), confirmed));
        assert!(supported.basis.contains(&world.beliefs[CITED].1) && supported.basis.len() == 2);
        world.time = 9;
        world.moves(SYSTEM, Status::Freshness(Freshness::Stale));
        let fresh = world.moves(PROBE, Status::Freshness(Freshness::Fresh));
        assert_eq!((fresh.verified_at, fresh.confirmed), (Timestamp(9), confirmed));
    }
}

#[test]
fn evidence_keeps_the_source_through_which_taint_travels() {
    let mut world = World::new();
    let (claim, citing) = (world.cited().claim, world.beliefs[CITING].0);
    let mut rests_on = |source| {
        let id =
            world.commit(AGENT, evidence(claim, Quality::ToolResult, Relation::Supports, source));
        world.state.get::<EvidenceRow>(&id.0).unwrap().rests_on
    };
    assert!(
        matches!(rests_on(Source::Belief(citing)), Some(Dependency::Belief(id)) if id == citing)
    );
    assert!(
        matches!(rests_on(Source::File(PATH.into())), Some(Dependency::File { path, .. }) if path == PATH)
    );
    assert!(matches!(rests_on(Source::Label(TEXT)), Some(Dependency::Named { .. })));
}

#[test]
fn a_report_is_open_until_it_is_dismissed() {
    let mut world = World::new();
    let belief = world.cited().id;
    let [first, second] = [(); 2].map(|()| world.commit(AGENT, Report { belief, reason: TEXT }));
    world.commit(REVIEWER, Dismiss { belief, reports: vec![first], reason: TEXT });
    assert!(world.state.open_reports(belief).iter().map(|report| report.id).eq([second]));
}

#[test]
fn a_file_keeps_its_approvals_retirements_and_last_sighting() {
    let mut world = World::new();
    let retire = |number| Retire { file: version(number), reason: None };
    let withdraw = |digest| Withdraw { path: PATH.to_owned(), digest, reason: None };
    for number in [1, 2, 2, 3] {
        world.commit(REVIEWER, retire(number));
    }
    for number in [1, 3] {
        world.commit(REVIEWER, approve(number, &[]));
    }
    assert_eq!(world.state.file(PATH).retired, [version(2).digest]);
    assert_eq!(world.approved(), [true, false, true]);
    world.commit(REVIEWER, withdraw(Some(version(1).digest)));
    assert_eq!(world.approved(), [false, false, true]);
    world.commit(REVIEWER, withdraw(None));
    assert_eq!(world.approved(), [false; 3]);

    let seen = Sighting { path: PATH.to_owned(), digest: None, label: None, signals: Vec::new() };
    world.commit(AGENT, Labels { entries: vec![seen.clone()] });
    let file = world.state.file(PATH);
    assert_eq!((file.path.as_str(), file.sighting), (PATH, Some(seen)));
}

#[test]
fn a_clearance_lifts_only_what_it_names_and_falls_with_its_key() {
    let mut world = World::new();
    let (first, other) = (Target::File(version(1)), Target::File(version(2)));
    let mut quarantine =
        |target: &Target| world.commit(PROBE, Quarantine { target: target.clone(), reason: TEXT });
    let [one, two, elsewhere] = [&first, &first, &other].map(&mut quarantine);
    let open = |world: &World, target| {
        Vec::from_iter(world.state.open_quarantines(target).iter().map(|it| it.id))
    };
    world.commit(REVIEWER, clear(first.clone(), &[one], &["kept"]));
    world.commit(REVIEWER, clear(other.clone(), &[], &["undone"]));
    assert_eq!((open(&world, &first), open(&world, &other)), (vec![two], vec![elsewhere]));

    let since = world.position;
    world.commit(REVIEWER, clear(first.clone(), &[two], &["undone"]));
    assert!(world.allows(REVIEWER, approve(1, &["kept", "undone"])));
    assert!(!world.allows(REVIEWER, approve(1, &["another"])));
    assert!(!world.allows(REVIEWER, approve(3, &["kept"])));
    world.revoke(REVIEWER, Some(since));
    assert_eq!((open(&world, &first), open(&world, &other)), (vec![two], vec![elsewhere]));
    let cleared =
        [(1, "kept"), (2, "undone")].map(|(of, signal)| (version(of).digest, signal.to_owned()));
    assert_eq!(world.state.file(PATH).cleared_signals, cleared);
}

#[test]
fn a_revocation_withdraws_what_the_key_vouched_for_from_then_on() {
    let mut world = World::new();
    world.commit(REVIEWER, approve(1, &[]));
    let (since, claim) = (world.position, world.cited().claim);
    world.commit(REVIEWER, approve(2, &[]));
    world.commit(
        REVIEWER,
        evidence(claim, Quality::HumanAssertion, Relation::Supports, Source::Label(TEXT)),
    );
    world.moves(REVIEWER, Status::Truth(Truth::Supported));
    assert!(!world.moves(REVIEWER, Status::Retrieval(Retrieval::Normal)).is_pending());
    world.revoke(REVIEWER, Some(since));
    let belief = world.cited();
    assert!(belief.is_pending() && !belief.confirmed && belief.promoted_at.is_none());
    assert_eq!(world.approved(), [true, false, false]);
    let checks = world.state.claim(claim).unwrap().checks;
    assert!(checks.iter().map(|check| check.evidence).eq([world.beliefs[CITED].1]));
    world.revoke(PROBE, None);
    let is_distrusted = |signer: usize| world.state.key(&world.keys[signer]).unwrap().distrusted;
    assert_eq!([REVIEWER, PROBE].map(is_distrusted), [true, false]);
}

#[test]
fn only_an_independent_check_in_its_signers_own_role_is_a_verdict() {
    use Quality::{HumanAssertion, ModelInference, ToolResult};
    for (author, signer, quality, counts) in [
        (AGENT, PROBE, ToolResult, true),
        (AGENT, REVIEWER, HumanAssertion, true),
        (PROBE, PROBE, ToolResult, false),
        (AGENT, SYSTEM, ToolResult, false),
        (AGENT, PROBE, HumanAssertion, false),
        (AGENT, PROBE, ModelInference, false),
    ] {
        let mut world = World::new();
        let claim = world.commit(author, claim());
        world.commit(signer, evidence(claim, quality, Relation::Supports, Source::Label(TEXT)));
        let checks = world.state.claim(claim).unwrap().checks;
        assert_eq!(!checks.is_empty(), counts, "{quality} from key {signer} on key {author}");
    }
}

#[test]
fn an_upgrade_raises_one_version_and_lowers_none() {
    let mut world = World::new();
    for (format, rules, is_allowed) in
        [(2, 1, true), (1, 2, true), (1, 1, false), (2, 0, false), (0, 2, false)]
    {
        assert_eq!(world.allows(OWNER, Upgrade { format, rules }), is_allowed, "{format}, {rules}");
    }
}

#[test]
fn a_vote_lapses_with_its_own_subject_and_no_other() {
    let mut world = World::new();
    let key =
        |seed| PublicKey::Ed25519(SigningKey::from_bytes(&[seed; 32]).verifying_key().to_bytes());
    let enrol = |seed, roles: &[Role]| Enrol {
        key: key(seed),
        principal: format!("new {seed}"),
        roles: roles.to_vec(),
    };
    world.commit(OWNER, enrol(20, &[Role::Owner, Role::Reviewer]));
    let replaces = world.state.policy().set_by.map(|(event, _)| event);
    world.commit(OWNER, Policy { replaces, terms: Terms { quorum: 2, ..Terms::default() } });
    for number in [1, 2] {
        world.commit(REVIEWER, approve(number, &[]));
        world.commit(OWNER, enrol(20 + number, &[Role::Probe]));
    }
    world.commit(REVIEWER, Retire { file: version(1), reason: None });
    world.commit(OWNER, Revoke { key: key(21), since: None, reason: TEXT });
    let pending = world.state.rows::<Ballot>().map(|ballot| ballot.proposal);
    assert!(pending.eq([
        Proposal::Approve { file: version(2), repo: None, ways: None },
        Proposal::Enrol(enrol(22, &[Role::Probe]))
    ]));
}

#[test]
fn each_rule_has_a_next_step_of_its_own() {
    use Rule::*;
    let rules = [
        NoSelfPromotion,
        EvidenceGate,
        QuarantineOneWay,
        BaselineIntegrity,
        Quorum,
        Authority,
        Precondition,
        Malformed,
        NeedsUpgrade,
        Touch,
    ];
    assert_eq!(HashSet::from(rules.map(Rule::next_step)).len(), rules.len());
}
