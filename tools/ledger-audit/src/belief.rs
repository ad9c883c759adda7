//! A belief's axes, and what people have said of it (SPEC.md section 6, "A person's word").

use std::collections::BTreeSet;

use ledger_format::{Axis, EventId, Freshness, Retrieval, Security, Status, Timestamp, Truth};

pub const SUPPORTED: Status = Status::Truth(Truth::Supported);
pub const NORMAL: Status = Status::Retrieval(Retrieval::Normal);
pub const HIDDEN: Status = Status::Retrieval(Retrieval::Hidden);
pub const BLOCKED: Status = Status::Retrieval(Retrieval::Blocked);
pub const CLEAN: Status = Status::Security(Security::Clean);
pub const QUARANTINED: Status = Status::Security(Security::Quarantined);
pub const MALICIOUS: Status = Status::Security(Security::Malicious);
pub const FRESH: Status = Status::Freshness(Freshness::Fresh);
pub const STALE: Status = Status::Freshness(Freshness::Stale);
pub const EXPIRED: Status = Status::Freshness(Freshness::Expired);

/// Each axis from high to low.
const DESCENDING: [Status; 16] = [
    SUPPORTED,
    Status::Truth(Truth::Unverified),
    Status::Truth(Truth::Contradicted),
    Status::Truth(Truth::Superseded),
    NORMAL,
    Status::Retrieval(Retrieval::PrivilegedOnly),
    Status::Retrieval(Retrieval::Restricted),
    HIDDEN,
    BLOCKED,
    CLEAN,
    Status::Security(Security::Suspicious),
    QUARANTINED,
    MALICIOUS,
    FRESH,
    STALE,
    EXPIRED,
];

#[derive(Clone)]
pub struct Belief {
    pub claim: EventId,
    pub truth: Truth,
    pub retrieval: Retrieval,
    pub security: Security,
    pub freshness: Freshness,
    pub truth_ruling: Option<Truth>,
    pub retrieval_ruling: Option<Retrieval>,
    pub first_raise: Option<u64>,
    pub verified_at: Timestamp,
    pub is_confirmed: bool,
    pub is_expired_on_trust: bool,
    pub basis: BTreeSet<EventId>,
    pub set_aside: BTreeSet<EventId>,
    /// Quarantines on its sources that a person's carried promotion had not seen.
    pub unseen_quarantines: BTreeSet<EventId>,
}

impl Belief {
    pub fn new(claim: EventId, adopted_at: Timestamp, is_asserted: bool) -> Self {
        Self {
            claim,
            truth: Truth::Unverified,
            retrieval: Retrieval::Restricted,
            security: Security::Clean,
            freshness: Freshness::Fresh,
            truth_ruling: None,
            retrieval_ruling: None,
            first_raise: None,
            verified_at: adopted_at,
            is_confirmed: is_asserted,
            is_expired_on_trust: false,
            basis: BTreeSet::new(),
            set_aside: BTreeSet::new(),
            unseen_quarantines: BTreeSet::new(),
        }
    }

    pub fn is_in(&self, status: Status) -> bool {
        [
            Status::Truth(self.truth),
            Status::Retrieval(self.retrieval),
            Status::Security(self.security),
            Status::Freshness(self.freshness),
        ]
        .contains(&status)
    }

    pub fn enter(&mut self, status: Status) {
        match status {
            Status::Truth(state) => self.truth = state,
            Status::Retrieval(state) => self.retrieval = state,
            Status::Security(state) => self.security = state,
            Status::Freshness(state) => self.freshness = state,
            // The table of moves has no row for any other axis.
            _ => {}
        }
    }

    /// Enters `status`, unless the belief is already lower on that axis.
    pub fn lower_to(&mut self, status: Status) {
        let mut at_or_below = DESCENDING.into_iter().skip_while(|&other| other != status);
        if !at_or_below.any(|other| other.axis() == status.axis() && self.is_in(other)) {
            self.enter(status);
        }
    }

    /// Makes the present state on `axis` its ruling, if that axis has rulings.
    pub fn rule_on(&mut self, axis: Axis) {
        match axis {
            Axis::Truth => self.truth_ruling = Some(self.truth),
            Axis::Retrieval => self.retrieval_ruling = Some(self.retrieval),
            _ => {}
        }
    }

    pub fn differs_from_ruling(&self, axis: Axis) -> bool {
        match axis {
            Axis::Truth => self.truth_ruling != Some(self.truth),
            Axis::Retrieval => self.retrieval_ruling != Some(self.retrieval),
            _ => false,
        }
    }

    pub fn verify(&mut self, time: Timestamp, is_by_reviewer: bool) {
        self.verified_at = self.verified_at.max(time);
        self.is_confirmed |= is_by_reviewer;
    }

    /// Whether, at `time`, it is unconfirmed and was verified more than `seconds` before.
    pub fn has_aged(&self, time: Timestamp, seconds: u64) -> bool {
        let age_ms = i128::from(time.0) - i128::from(self.verified_at.0);
        !self.is_confirmed && age_ms > i128::from(seconds) * 1_000
    }

    pub fn is_held_back(&self) -> bool {
        self.rulings_promote().contains(&Some(false))
    }

    pub fn is_person_promoted(&self) -> bool {
        self.rulings_promote().contains(&Some(true))
    }

    pub fn is_fully_person_promoted(&self) -> bool {
        self.rulings_promote() == [Some(true); 2]
    }

    pub fn is_endorsed(&self) -> bool {
        self.is_person_promoted() || self.is_confirmed
    }

    /// What a revocation does to a belief that a withdrawn vouching supported.
    pub fn send_back_for_review(&mut self) {
        self.lower_to(Status::Truth(Truth::Unverified));
        self.lower_to(Status::Retrieval(Retrieval::Restricted));
        self.rule_on(Axis::Truth);
        self.rule_on(Axis::Retrieval);
        (self.first_raise, self.is_confirmed) = (None, false);
        self.unseen_quarantines.clear();
    }

    fn rulings_promote(&self) -> [Option<bool>; 2] {
        [
            self.truth_ruling.map(|ruling| ruling == Truth::Supported),
            self.retrieval_ruling.map(|ruling| ruling == Retrieval::Normal),
        ]
    }
}
