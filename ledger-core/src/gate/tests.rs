use ledger_format::{EventId, Hash, Relation, Sensitivity};

use super::*;
use crate::rules::{Dependency, Evidence, Mandate, OpenQuarantine, newborn};

const DAY: i64 = 86_400_000;
const SOURCE: EventId = EventId([2; 16]);
const DIGEST: Hash = Hash([7; 32]);

/// A belief that the default policy serves. It rests on another, which rests on a file.
struct Case {
    state: State,
    policy: ContextPolicy,
    belief: Belief,
    claim: Claim,
}

type Edit = fn(&mut Case);

impl Case {
    fn with(edit: Edit) -> Self {
        let claim = Claim {
            position: 3,
            author: "agent".to_owned(),
            scope: "project:one".parse().unwrap(),
            sensitivity: Sensitivity::Internal,
            confidence: FULL_CONFIDENCE / 2,
            origin: Origin::Inferred,
            is_asserted: false,
            repo: None,
            replaces: None,
            expires: None,
            belief: None,
            checks: Vec::new(),
        };
        let belief = |id: EventId, basis: u8| Belief {
            truth: Truth::Supported,
            retrieval: Retrieval::Normal,
            promoted_at: Some(10),
            basis: vec![EventId([basis; 16])],
            ..newborn(id, 5, Timestamp(99 * DAY), id, &claim)
        };
        let (own, source) = (belief(EventId([1; 16]), 11), belief(SOURCE, 12));
        let (state, policy) = Default::default();
        let mut case = Self { state, policy, belief: own, claim };
        case.state.put(&SOURCE.0, &source);
        case.rest(11, Dependency::Belief(SOURCE));
        case.rest(12, Dependency::File { path: "notes.md".to_owned(), digest: Some(DIGEST) });
        edit(&mut case);
        case
    }

    fn gate(&self) -> Gate<'_> {
        let (policy, reader) = (self.policy.clone(), "agent".to_owned());
        Gate { state: &self.state, policy, reader, repo: None, now: Timestamp(100 * DAY) }
    }

    fn rest(&mut self, evidence: u8, on: Dependency) {
        let row = Evidence {
            claim_position: 3,
            relation: Relation::Supports,
            rests_on: Some(on),
            by_author: true,
            is_verifier_grade: false,
        };
        self.state.put(&[evidence; 16], &row);
    }

    fn quarantine_source(&mut self, position: u64, by_agent: bool) {
        let mandate = if by_agent { Mandate::Ungranted } else { Mandate::Person };
        let open = OpenQuarantine { id: SOURCE, position, by_agent, mandate };
        self.state.update(&SOURCE.0, |source: &mut Belief| source.quarantines.push(open));
    }

    fn quarantine_file(&mut self, digest: Hash) {
        let open =
            OpenQuarantine { id: SOURCE, position: 20, by_agent: false, mandate: Mandate::Person };
        self.state.update_file("notes.md", |file| file.quarantines.push((digest, open)));
    }

    fn pending(&mut self) -> &mut Self {
        (self.belief.truth, self.belief.retrieval) = (Truth::Unverified, Retrieval::Restricted);
        self
    }

    fn own_notes(&mut self) -> &mut Self {
        self.policy.own_unverified = true;
        self
    }

    fn doubted(&mut self, origin: Origin) -> &mut Self {
        (self.claim.origin, self.policy.uncertainties) = (origin, false);
        self.claim.confidence -= 1;
        self
    }
}

#[rustfmt::skip]
const CASES: &[(Edit, Result<(), Reason>)] = &[
    (|_| (), Ok(())),
    (|it| it.belief.security = Security::Suspicious, Err("suspicious")),
    (|it| it.pending().belief.security = Security::Quarantined, Err("quarantined")),
    (|it| it.policy.security.clear(), Err("policy")),
    (|it| _ = it.pending(), Err("unverified")),
    (|it| it.belief.retrieval = Retrieval::Hidden, Err("hidden")),
    (|it| it.policy.retrieval.clear(), Err("policy")),
    (|it| _ = it.pending().own_notes(), Ok(())),
    (|it| it.pending().own_notes().claim.author = "another".to_owned(), Err("unverified")),
    (|it| it.pending().own_notes().belief.retrieval = Retrieval::Hidden, Err("unverified")),
    (|it| it.pending().own_notes().belief.truth = Truth::Contradicted, Err("contradicted")),
    (|it| {
        it.pending().own_notes().belief.security = Security::Quarantined;
        it.policy.security.push(Security::Quarantined);
    }, Err("unverified")),
    (|it| it.claim.sensitivity = Sensitivity::Confidential, Err("sensitivity")),
    (|it| it.claim.origin = Origin::Synthetic, Err("synthetic")),
    (|it| it.belief.freshness = Freshness::Expired, Err("expired")),
    (|it| it.claim.expires = Some(Timestamp(100 * DAY)), Err("expired")),
    (|it| it.claim.expires = Some(Timestamp(100 * DAY + 1)), Ok(())),
    (|it| it.belief.verified_at = Timestamp(70 * DAY), Ok(())),
    (|it| it.belief.verified_at = Timestamp(70 * DAY - 1), Err("too_old")),
    (|it| (it.belief.verified_at, it.belief.confirmed) = (Timestamp(1), true), Ok(())),
    (|it| it.policy.uncertainties = false, Ok(())),
    (|it| it.claim.confidence = 0, Ok(())),
    (|it| _ = it.doubted(Origin::Inferred), Err("uncertain")),
    (|it| _ = it.doubted(Origin::UserAsserted), Ok(())),
    (|it| _ = it.doubted(Origin::PolicyAsserted), Ok(())),
    (|it| it.doubted(Origin::UserAsserted).policy.user_asserted_takes_priority = false, Err("uncertain")),
    (|it| it.doubted(Origin::PolicyAsserted).policy.policy_asserted_takes_priority = false, Err("uncertain")),
    (|it| it.quarantine_source(20, false), Err("tainted")),
    (|it| it.quarantine_source(9, true), Err("tainted")),
    (|it| it.quarantine_source(11, true), Ok(())),
    (|it| { it.belief.promoted_at = None; it.quarantine_source(11, true) }, Err("tainted")),
    (|it| it.state.update(&SOURCE.0, |it: &mut Belief| it.security = Security::Malicious), Err("tainted")),
    (|it| it.quarantine_file(DIGEST), Err("tainted")),
    (|it| it.quarantine_file(Hash([8; 32])), Ok(())),
    (|it| {
        it.rest(12, Dependency::File { path: "notes.md".to_owned(), digest: None });
        it.quarantine_file(Hash([8; 32]));
    }, Err("tainted")),
    // A circle of citations ends.
    (|it| it.rest(12, Dependency::Belief(SOURCE)), Ok(())),
];

#[test]
fn each_check_withholds_for_its_own_reason() {
    for (number, (edit, expected)) in CASES.iter().enumerate() {
        let case = Case::with(*edit);
        assert_eq!(
            case.gate().admit(&case.belief, &case.claim).map(drop),
            *expected,
            "case {number}"
        );
    }
}

#[test]
fn a_rival_is_shown_only_if_contradicted_and_otherwise_fit() {
    let cases: [(Truth, Edit, bool); 4] = [
        (Truth::Contradicted, |_| (), true),
        (Truth::Supported, |_| (), false),
        (Truth::Contradicted, |it| it.policy.contradictions = false, false),
        (Truth::Contradicted, |it| it.quarantine_file(DIGEST), false),
    ];
    for (number, (truth, edit, is_shown)) in cases.into_iter().enumerate() {
        let case = Case::with(edit);
        let belief = Belief { truth, ..case.belief.clone() };
        assert_eq!(case.gate().admits_as_contradiction(&belief, &case.claim), is_shown, "{number}");
    }
}

#[test]
fn a_scope_sees_itself_and_what_is_global() {
    let (one, two) = ("project:one".parse().unwrap(), "project:two".parse().unwrap());
    let sees = |claim| [None, Some(&one), Some(&two)].map(|scope| is_in_scope(&claim, scope));
    assert_eq!(sees(Case::with(|_| ()).claim), [true, true, false]);
    assert_eq!(sees(Case::with(|it| it.claim.scope.level = Level::Global).claim), [true; 3]);
}

#[test]
fn the_witness_says_whether_only_its_author_is_shown_the_belief() {
    let is_own_note = |edit: Edit| {
        let case = Case::with(edit);
        case.gate().admit(&case.belief, &case.claim).map(Admitted::is_own_note)
    };
    assert_eq!(is_own_note(|it| _ = it.own_notes()), Ok(false));
    assert_eq!(is_own_note(|it| _ = it.pending().own_notes()), Ok(true));
}
