//! Every public item of `ledger_format` 0.1.0, used as a program could use it.

use std::{fmt::Debug, fmt::Display, io::BufRead, iter::Extend, ops::Deref, str::FromStr};

use bincode::{Decode, Encode};
use ledger_format::{
    Acknowledge, Adopt, Approve, AutoPromotion, Axis, Body, Chain, Checkpoint, Claim, Clear,
    Content, ContentRef, ContextPolicy, Coverage, Dismiss, Earlier, Enrol, Envelope, Erase,
    EventId, Evidence, FORMAT_VERSION, FULL_CONFIDENCE, FileRef, FileTerms, Flaw, Freshness,
    Genesis, Head, Kind, Label, Labels, Level, Locator, MAX_CONTENT_BYTES, MAX_CONTENT_PIECES,
    MAX_EVENT_BYTES, MAX_GROUP_EVENTS, MAX_LINE_BYTES, MAX_NAME_BYTES, Merge, NothingEarlier,
    Origin, Placement, Policy, Predicate, Probe, PublicKey, Quality, Quarantine, RULES_VERSION,
    Reader, Receipt, Record, Refusal, Relation, Report, Retire, Retrieval, Reviewed, Revoke, Role,
    Scope, Security, Sensitivity, Sighting, SignedCheckpoint, Slot, Source, Status, Target, Task,
    TaskVerdict, Terms, Timestamp, Transition, Truth, Upgrade, Verified, Withdraw,
    merkle::Frontier, signature::NAMESPACE, signature::Signature,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{AutoTraits, is};

implements!(Acknowledge: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn acknowledge_parts(it: Acknowledge) {
    let Acknowledge { event: _, reason: _ } = it;
    let _: EventId = it.event;
    let _: Slot = it.reason;
}
implements!(Body: From<Acknowledge>);

implements!(Adopt: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn adopt_parts(it: Adopt) {
    let Adopt { claim: _, truth: _, retrieval: _, evidence: _, signals: _ } = it;
    let _: EventId = it.claim;
    let _: Truth = it.truth;
    let _: Retrieval = it.retrieval;
    let _: Vec<EventId> = it.evidence;
    let _: Vec<String> = it.signals;
}
implements!(Body: From<Adopt>);

implements!(Approve: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn approve_parts(it: Approve) {
    let Approve { entries: _ } = it;
    let _: Vec<Reviewed> = it.entries;
}
implements!(Body: From<Approve>);

implements!(AutoPromotion: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn auto_promotion_parts(it: AutoPromotion) {
    let AutoPromotion { role: _, scope: _, max_sensitivity: _, min_net_support: _ } = it;
    let _: Role = it.role;
    let _: Scope = it.scope;
    let _: Sensitivity = it.max_sensitivity;
    let _: u32 = it.min_net_support;
}

implements!(Axis: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn axis_parts(it: Axis) {
    match it {
        Axis::Truth => {}
        Axis::Retrieval => {}
        Axis::Security => {}
        Axis::Freshness => {}
        _ => {}
    }
}
const _: &[Axis] = Axis::ALL;
fn axis_as_str(it: Axis) -> &'static str {
    Axis::as_str(it)
}

implements!(Body: Clone + Eq + From<Acknowledge> + From<Adopt> + From<Approve> + From<Claim> + From<Clear> + From<Dismiss> + From<Enrol> + From<Erase> + From<Evidence> + From<Genesis> + From<Labels> + From<Merge> + From<Policy> + From<Quarantine> + From<Receipt> + From<Refusal> + From<Report> + From<Retire> + From<Revoke> + From<Task> + From<Transition> + From<Upgrade> + From<Withdraw> + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn body_parts(it: Body) {
    match it {
        Body::Genesis(value) => is::<Genesis>(value),
        Body::Upgrade(value) => is::<Upgrade>(value),
        Body::Enrol(value) => is::<Enrol>(value),
        Body::Revoke(value) => is::<Revoke>(value),
        Body::Policy(value) => is::<Policy>(value),
        Body::Claim(value) => is::<Claim>(value),
        Body::Evidence(value) => is::<Evidence>(value),
        Body::Adopt(value) => is::<Adopt>(value),
        Body::Transition(value) => is::<Transition>(value),
        Body::Report(value) => is::<Report>(value),
        Body::Dismiss(value) => is::<Dismiss>(value),
        Body::Quarantine(value) => is::<Quarantine>(value),
        Body::Clear(value) => is::<Clear>(value),
        Body::Approve(value) => is::<Approve>(value),
        Body::Retire(value) => is::<Retire>(value),
        Body::Withdraw(value) => is::<Withdraw>(value),
        Body::Labels(value) => is::<Labels>(value),
        Body::Refusal(value) => is::<Refusal>(value),
        Body::Erase(value) => is::<Erase>(value),
        Body::Acknowledge(value) => is::<Acknowledge>(value),
        Body::Merge(value) => is::<Merge>(value),
        Body::Receipt(value) => is::<Receipt>(value),
        Body::Task(value) => is::<Task>(value),
        _ => {}
    }
}
fn body_is_well_formed(it: &Body, pieces: usize) -> bool {
    Body::is_well_formed(it, pieces)
}
fn body_kind(it: &Body) -> Kind {
    Body::kind(it)
}
fn body_to_bytes(it: &Body) -> Vec<u8> {
    Body::to_bytes(it)
}
fn body_from_bytes(bytes: &[u8], pieces: usize) -> Result<Body, Flaw> {
    Body::from_bytes(bytes, pieces)
}

implements!(Chain: Default + Debug + AutoTraits);
fn chain_resume(ledger: ledger_format::Hash, frontier: Frontier) -> Chain {
    Chain::resume(ledger, frontier)
}
fn chain_ledger(it: &Chain) -> ledger_format::Hash {
    Chain::ledger(it)
}
fn chain_frontier(it: &Chain) -> &Frontier {
    Chain::frontier(it)
}
fn chain_head_at(it: &Chain, size: u64, earlier: &dyn Earlier) -> Option<Head> {
    Chain::head_at(it, size, earlier)
}
fn chain_is_whole(it: &Chain) -> bool {
    Chain::is_whole(it)
}
fn chain_newest_has_seen(it: &Chain, position: u64) -> bool {
    Chain::newest_has_seen(it, position)
}
fn chain_push(it: &mut Chain, record: &Record, earlier: &dyn Earlier) -> Result<Placement, Flaw> {
    Chain::push(it, record, earlier)
}

implements!(Checkpoint: Clone + Copy + Eq + PartialEq + Debug + AutoTraits);
fn checkpoint_parts(it: Checkpoint) {
    let Checkpoint { ledger: _, head: _ } = it;
    let _: ledger_format::Hash = it.ledger;
    let _: Head = it.head;
}
fn checkpoint_text(it: &Checkpoint) -> String {
    Checkpoint::text(it)
}
fn checkpoint_note(it: &Checkpoint, key: &PublicKey, signature: &[u8]) -> String {
    Checkpoint::note(it, key, signature)
}

implements!(Claim: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn claim_parts(it: Claim) {
    let Claim {
        statement: _,
        predicate: _,
        scope: _,
        confidence: _,
        origin: _,
        expires: _,
        session: _,
    } = it;
    let _: Slot = it.statement;
    let _: Option<Predicate> = it.predicate;
    let _: Scope = it.scope;
    let _: u16 = it.confidence;
    let _: Origin = it.origin;
    let _: Option<Timestamp> = it.expires;
    let _: Option<String> = it.session;
}
implements!(Body: From<Claim>);

implements!(Clear: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn clear_parts(it: Clear) {
    let Clear { target: _, lifts: _, signals: _, reason: _ } = it;
    let _: Target = it.target;
    let _: Vec<EventId> = it.lifts;
    let _: Vec<String> = it.signals;
    let _: Slot = it.reason;
}
implements!(Body: From<Clear>);

implements!(Content: Clone + Eq + PartialEq + Decode<()> + Encode + Debug + AutoTraits);
fn content_parts(it: Content) {
    let Content { salt: _, text: _ } = it;
    let _: [u8; 16] = it.salt;
    let _: String = it.text;
}
fn content_digest(it: &Content) -> ledger_format::Hash {
    Content::digest(it)
}

implements!(ContentRef: Clone + Copy + Eq + PartialEq + Decode<()> + Encode + Debug + AutoTraits);
fn content_ref_parts(it: ContentRef) {
    let ContentRef { sensitivity: _, digest: _ } = it;
    let _: Sensitivity = it.sensitivity;
    let _: ledger_format::Hash = it.digest;
}

implements!(ContextPolicy: Clone + Default + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn context_policy_parts(it: ContextPolicy) {
    let ContextPolicy {
        name: _,
        roles: _,
        truth: _,
        retrieval: _,
        security: _,
        max_sensitivity: _,
        max_age_seconds: _,
        contradictions: _,
        uncertainties: _,
        user_asserted_takes_priority: _,
        policy_asserted_takes_priority: _,
        own_unverified: _,
    } = it;
    let _: String = it.name;
    let _: Vec<Role> = it.roles;
    let _: Vec<Truth> = it.truth;
    let _: Vec<Retrieval> = it.retrieval;
    let _: Vec<Security> = it.security;
    let _: Sensitivity = it.max_sensitivity;
    let _: Option<u64> = it.max_age_seconds;
    let _: bool = it.contradictions;
    let _: bool = it.uncertainties;
    let _: bool = it.user_asserted_takes_priority;
    let _: bool = it.policy_asserted_takes_priority;
    let _: bool = it.own_unverified;
}

implements!(Coverage: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn coverage_parts(it: Coverage) {
    let Coverage { source: _, method: _, scope: _ } = it;
    let _: Slot = it.source;
    let _: Slot = it.method;
    let _: Slot = it.scope;
}

implements!(Dismiss: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn dismiss_parts(it: Dismiss) {
    let Dismiss { belief: _, reports: _, reason: _ } = it;
    let _: EventId = it.belief;
    let _: Vec<EventId> = it.reports;
    let _: Slot = it.reason;
}
implements!(Body: From<Dismiss>);

implements!(Enrol: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn enrol_parts(it: Enrol) {
    let Enrol { key: _, principal: _, roles: _ } = it;
    let _: PublicKey = it.key;
    let _: String = it.principal;
    let _: Vec<Role> = it.roles;
}
implements!(Body: From<Enrol>);

implements!(Envelope: Clone + Eq + PartialEq + Decode<()> + Encode + Debug + AutoTraits);
fn envelope_parts(it: Envelope) {
    let Envelope {
        ledger: _,
        id: _,
        signer: _,
        role: _,
        time: _,
        prior: _,
        following: _,
        content: _,
        body: _,
    } = it;
    let _: ledger_format::Hash = it.ledger;
    let _: EventId = it.id;
    let _: PublicKey = it.signer;
    let _: Role = it.role;
    let _: Timestamp = it.time;
    let _: Head = it.prior;
    let _: u32 = it.following;
    let _: Vec<ContentRef> = it.content;
    let _: Vec<u8> = it.body;
}
fn envelope_to_bytes(it: &Envelope) -> Result<Vec<u8>, Flaw> {
    Envelope::to_bytes(it)
}
fn envelope_from_bytes(bytes: &[u8]) -> Result<Envelope, Flaw> {
    Envelope::from_bytes(bytes)
}

implements!(Erase: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn erase_parts(it: Erase) {
    let Erase { events: _, reason: _ } = it;
    let _: Vec<EventId> = it.events;
    let _: Slot = it.reason;
}
implements!(Body: From<Erase>);

implements!(EventId: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + Display + std::hash::Hash + FromStr<Err = &'static str> + AutoTraits);
fn event_id_parts(it: EventId) {
    let EventId(_) = it;
    let _: [u8; 16] = it.0;
}
fn event_id_short(it: EventId) -> String {
    EventId::short(it)
}

implements!(Evidence: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn evidence_parts(it: Evidence) {
    let Evidence {
        claim: _,
        quality: _,
        relation: _,
        group: _,
        source: _,
        source_digest: _,
        locator: _,
        span_digest: _,
        quote: _,
    } = it;
    let _: EventId = it.claim;
    let _: Quality = it.quality;
    let _: Relation = it.relation;
    let _: Option<String> = it.group;
    let _: Source = it.source;
    let _: Option<ledger_format::Hash> = it.source_digest;
    let _: Option<Locator> = it.locator;
    let _: Option<ledger_format::Hash> = it.span_digest;
    let _: Option<Slot> = it.quote;
}
implements!(Body: From<Evidence>);
const _: u32 = FORMAT_VERSION;
const _: u16 = FULL_CONFIDENCE;

implements!(FileRef: Clone + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + std::hash::Hash + AutoTraits);
fn file_ref_parts(it: FileRef) {
    let FileRef { path: _, digest: _ } = it;
    let _: String = it.path;
    let _: ledger_format::Hash = it.digest;
}

implements!(FileTerms: Clone + Default + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn file_terms_parts(it: FileTerms) {
    let FileTerms {
        budget_tokens: _,
        warn_percent: _,
        exclude: _,
        required: _,
        latest_only: _,
        bridge_tokens: _,
        quickref_tokens: _,
    } = it;
    let _: u64 = it.budget_tokens;
    let _: u32 = it.warn_percent;
    let _: Vec<String> = it.exclude;
    let _: Vec<String> = it.required;
    let _: bool = it.latest_only;
    let _: u64 = it.bridge_tokens;
    let _: u64 = it.quickref_tokens;
}

implements!(Flaw: Clone + Eq + PartialEq + std::error::Error + Debug + Display + AutoTraits);
fn flaw_parts(it: Flaw) {
    match it {
        Flaw::Encoding(value) => is::<String>(value),
        Flaw::Signature => {}
        Flaw::Content => {}
        Flaw::Genesis => {}
        Flaw::LedgerId => {}
        Flaw::Chain => {}
        Flaw::Duplicate => {}
        Flaw::Group => {}
        Flaw::Merge => {}
        Flaw::Incomplete => {}
        Flaw::NewerRelease => {}
        Flaw::Unreadable(value) => is::<String>(value),
        _ => {}
    }
}
fn flaw_id(it: &Flaw) -> &'static str {
    Flaw::id(it)
}

implements!(Freshness: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn freshness_parts(it: Freshness) {
    match it {
        Freshness::Fresh => {}
        Freshness::Stale => {}
        Freshness::Expired => {}
        _ => {}
    }
}
const _: &[Freshness] = Freshness::ALL;
fn freshness_as_str(it: Freshness) -> &'static str {
    Freshness::as_str(it)
}

implements!(Genesis: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn genesis_parts(it: Genesis) {
    let Genesis { format: _, rules: _, principal: _ } = it;
    let _: u32 = it.format;
    let _: u32 = it.rules;
    let _: String = it.principal;
}
implements!(Body: From<Genesis>);

implements!(ledger_format::Hash: Clone + Copy + Default + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + Display + std::hash::Hash + FromStr<Err = &'static str> + AutoTraits);
fn hash_parts(it: ledger_format::Hash) {
    let ledger_format::Hash(_) = it;
    let _: [u8; 32] = it.0;
}
fn hash_of(parts: &[&[u8]]) -> ledger_format::Hash {
    ledger_format::Hash::of(parts)
}
implements!(Frontier: Extend<ledger_format::Hash>);

implements!(Head: Clone + Copy + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn head_parts(it: Head) {
    let Head { size: _, root: _ } = it;
    let _: u64 = it.size;
    let _: ledger_format::Hash = it.root;
}

implements!(Kind: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn kind_parts(it: Kind) {
    match it {
        Kind::Genesis => {}
        Kind::Upgrade => {}
        Kind::Enrol => {}
        Kind::Revoke => {}
        Kind::Policy => {}
        Kind::Claim => {}
        Kind::Evidence => {}
        Kind::Adopt => {}
        Kind::Transition => {}
        Kind::Report => {}
        Kind::Dismiss => {}
        Kind::Quarantine => {}
        Kind::Clear => {}
        Kind::Approve => {}
        Kind::Retire => {}
        Kind::Withdraw => {}
        Kind::Labels => {}
        Kind::Refusal => {}
        Kind::Erase => {}
        Kind::Acknowledge => {}
        Kind::Merge => {}
        Kind::Receipt => {}
        Kind::Task => {}
        _ => {}
    }
}
const _: &[Kind] = Kind::ALL;
fn kind_as_str(it: Kind) -> &'static str {
    Kind::as_str(it)
}

implements!(Label: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn label_parts(it: Label) {
    match it {
        Label::External => {}
        Label::Quarantined => {}
        Label::Stale => {}
        Label::Superseded => {}
        Label::Generated => {}
        Label::UserAuthored => {}
        _ => {}
    }
}
const _: &[Label] = Label::ALL;
fn label_as_str(it: Label) -> &'static str {
    Label::as_str(it)
}

implements!(Labels: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn labels_parts(it: Labels) {
    let Labels { entries: _ } = it;
    let _: Vec<Sighting> = it.entries;
}
implements!(Body: From<Labels>);

implements!(Level: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn level_parts(it: Level) {
    match it {
        Level::Global => {}
        Level::Organization => {}
        Level::User => {}
        Level::Project => {}
        Level::Repo => {}
        Level::Session => {}
        _ => {}
    }
}
const _: &[Level] = Level::ALL;
fn level_as_str(it: Level) -> &'static str {
    Level::as_str(it)
}

implements!(Locator: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn locator_parts(it: Locator) {
    match it {
        Locator::LineRange { start, end } => {
            let _: u64 = start;
            let _: u64 = end;
        }
        Locator::SymbolRange { symbol, kind, signature_hint } => {
            let _: Slot = symbol;
            let _: Option<Slot> = kind;
            let _: Option<Slot> = signature_hint;
        }
        Locator::ToolCall { tool, args_hash, rerun_hint } => {
            let _: Slot = tool;
            let _: ledger_format::Hash = args_hash;
            let _: Option<Slot> = rerun_hint;
        }
        Locator::ByteRange { start, end } => {
            let _: u64 = start;
            let _: u64 = end;
        }
        Locator::JsonPath { path } => {
            let _: Slot = path;
        }
        Locator::StackSignature { signature } => {
            let _: Slot = signature;
        }
        _ => {}
    }
}
const _: usize = MAX_CONTENT_BYTES;
const _: usize = MAX_CONTENT_PIECES;
const _: usize = MAX_EVENT_BYTES;
const _: u32 = MAX_GROUP_EVENTS;
const _: usize = MAX_LINE_BYTES;
const _: usize = MAX_NAME_BYTES;

implements!(Merge: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn merge_parts(it: Merge) {
    let Merge { base: _, leaves: _ } = it;
    let _: u64 = it.base;
    let _: Vec<ledger_format::Hash> = it.leaves;
}
implements!(Body: From<Merge>);

implements!(NothingEarlier: Earlier + AutoTraits);
fn nothing_earlier_parts(it: NothingEarlier) {
    let NothingEarlier = it;
}

implements!(Origin: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn origin_parts(it: Origin) {
    match it {
        Origin::Observed => {}
        Origin::Inferred => {}
        Origin::UserAsserted => {}
        Origin::PolicyAsserted => {}
        Origin::Imported => {}
        Origin::Synthetic => {}
        _ => {}
    }
}
const _: &[Origin] = Origin::ALL;
fn origin_as_str(it: Origin) -> &'static str {
    Origin::as_str(it)
}

implements!(Placement: Clone + Copy + Eq + PartialEq + Debug + AutoTraits);
fn placement_parts(it: Placement) {
    let _: u64 = it.position;
    let _: Option<u64> = it.carried_by;
    let _: u64 = it.fork;
}

implements!(Policy: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn policy_parts(it: Policy) {
    let Policy { replaces: _, terms: _ } = it;
    let _: Option<EventId> = it.replaces;
    let _: Terms = it.terms;
}
implements!(Body: From<Policy>);

implements!(Predicate: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn predicate_parts(it: Predicate) {
    let Predicate { subject: _, relation: _, object: _ } = it;
    let _: Slot = it.subject;
    let _: Slot = it.relation;
    let _: Slot = it.object;
}

implements!(Probe: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn probe_parts(it: Probe) {
    let Probe { belief: _, command: _, timeout_seconds: _ } = it;
    let _: EventId = it.belief;
    let _: Vec<String> = it.command;
    let _: u32 = it.timeout_seconds;
}

implements!(PublicKey: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + Display + std::hash::Hash + AutoTraits);
fn public_key_parts(it: PublicKey) {
    match it {
        PublicKey::Ed25519(value) => is::<[u8; 32]>(value),
        _ => {}
    }
}
fn public_key_as_bytes(it: &PublicKey) -> &[u8] {
    PublicKey::as_bytes(it)
}
fn public_key_ssh_blob(it: &PublicKey) -> Vec<u8> {
    PublicKey::ssh_blob(it)
}
fn public_key_is_weak(it: &PublicKey) -> bool {
    PublicKey::is_weak(it)
}

implements!(Quality: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn quality_parts(it: Quality) {
    match it {
        Quality::DirectObservation => {}
        Quality::ToolResult => {}
        Quality::HumanAssertion => {}
        Quality::ModelInference => {}
        Quality::ExternalDocument => {}
        Quality::SyntheticProbe => {}
        _ => {}
    }
}
const _: &[Quality] = Quality::ALL;
fn quality_as_str(it: Quality) -> &'static str {
    Quality::as_str(it)
}

implements!(Quarantine: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn quarantine_parts(it: Quarantine) {
    let Quarantine { target: _, reason: _ } = it;
    let _: Target = it.target;
    let _: Slot = it.reason;
}
implements!(Body: From<Quarantine>);
const _: u32 = RULES_VERSION;

implements!(Reader<&'static [u8]>: Iterator<Item = Result<Verified, Flaw>>);
fn reader_new<R: BufRead>(input: R) -> Reader<R> {
    Reader::new(input)
}

implements!(Receipt: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn receipt_parts(it: Receipt) {
    let Receipt { session: _, beliefs: _, files: _ } = it;
    let _: Option<String> = it.session;
    let _: Vec<EventId> = it.beliefs;
    let _: Vec<FileRef> = it.files;
}
implements!(Body: From<Receipt>);

implements!(Record: Clone + Eq + From<Verified> + PartialEq + Debug + AutoTraits);
fn record_to_line(it: &Record) -> Vec<u8> {
    Record::to_line(it)
}
fn record_from_line(bytes: &[u8]) -> Result<Record, Flaw> {
    Record::from_line(bytes)
}
fn record_new(
    signed: Vec<u8>,
    signature: Signature,
    content: Vec<Option<Content>>,
) -> Result<Record, Flaw> {
    Record::new(signed, signature, content)
}
fn record_envelope(it: &Record) -> &Envelope {
    Record::envelope(it)
}
fn record_body(it: &Record) -> Option<&Body> {
    Record::body(it)
}
fn record_signed_bytes(it: &Record) -> &[u8] {
    Record::signed_bytes(it)
}
fn record_signature(it: &Record) -> &Signature {
    Record::signature(it)
}
fn record_leaf(it: &Record) -> ledger_format::Hash {
    Record::leaf(it)
}
fn record_content(it: &Record) -> &[Option<Content>] {
    Record::content(it)
}
fn record_text(it: &Record, slot: Slot) -> Option<&str> {
    Record::text(it, slot)
}
fn record_text_up_to(it: &Record, slot: Slot, ceiling: Sensitivity) -> Option<&str> {
    Record::text_up_to(it, slot, ceiling)
}
fn record_detach(it: &mut Record, unwanted: impl Fn(&ContentRef) -> bool) {
    Record::detach(it, unwanted)
}
fn record_attach_from(it: &mut Record, other: &Record) -> bool {
    Record::attach_from(it, other)
}
fn record_to_cached(it: &Record) -> Vec<u8> {
    Record::to_cached(it)
}
fn record_from_cached(bytes: &[u8]) -> Result<Record, Flaw> {
    Record::from_cached(bytes)
}

implements!(Refusal: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn refusal_parts(it: Refusal) {
    let Refusal { rule: _, attempted: _, target: _ } = it;
    let _: String = it.rule;
    let _: Kind = it.attempted;
    let _: Option<Target> = it.target;
}
implements!(Body: From<Refusal>);

implements!(Relation: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn relation_parts(it: Relation) {
    match it {
        Relation::Supports => {}
        Relation::Contradicts => {}
        Relation::Contextualizes => {}
        _ => {}
    }
}
const _: &[Relation] = Relation::ALL;
fn relation_as_str(it: Relation) -> &'static str {
    Relation::as_str(it)
}

implements!(Report: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn report_parts(it: Report) {
    let Report { belief: _, reason: _ } = it;
    let _: EventId = it.belief;
    let _: Slot = it.reason;
}
implements!(Body: From<Report>);

implements!(Retire: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn retire_parts(it: Retire) {
    let Retire { file: _, reason: _ } = it;
    let _: FileRef = it.file;
    let _: Option<Slot> = it.reason;
}
implements!(Body: From<Retire>);

implements!(Retrieval: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn retrieval_parts(it: Retrieval) {
    match it {
        Retrieval::Hidden => {}
        Retrieval::Restricted => {}
        Retrieval::Normal => {}
        Retrieval::PrivilegedOnly => {}
        Retrieval::Blocked => {}
        _ => {}
    }
}
const _: &[Retrieval] = Retrieval::ALL;
fn retrieval_as_str(it: Retrieval) -> &'static str {
    Retrieval::as_str(it)
}

implements!(Reviewed: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn reviewed_parts(it: Reviewed) {
    let Reviewed { file: _, label: _, signals: _ } = it;
    let _: FileRef = it.file;
    let _: Label = it.label;
    let _: Vec<String> = it.signals;
}

implements!(Revoke: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn revoke_parts(it: Revoke) {
    let Revoke { key: _, since: _, reason: _ } = it;
    let _: PublicKey = it.key;
    let _: Option<u64> = it.since;
    let _: Slot = it.reason;
}
implements!(Body: From<Revoke>);

implements!(Role: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn role_parts(it: Role) {
    match it {
        Role::Owner => {}
        Role::Reviewer => {}
        Role::Probe => {}
        Role::Sentinel => {}
        Role::Reflection => {}
        Role::Policy => {}
        Role::Observer => {}
        Role::System => {}
        Role::Agent => {}
        _ => {}
    }
}
const _: &[Role] = Role::ALL;
fn role_as_str(it: Role) -> &'static str {
    Role::as_str(it)
}

implements!(Scope: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + Display + FromStr<Err = String> + AutoTraits);
fn scope_parts(it: Scope) {
    let Scope { level: _, id: _ } = it;
    let _: Level = it.level;
    let _: String = it.id;
}

implements!(Security: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn security_parts(it: Security) {
    match it {
        Security::Clean => {}
        Security::Suspicious => {}
        Security::Quarantined => {}
        Security::Malicious => {}
        _ => {}
    }
}
const _: &[Security] = Security::ALL;
fn security_as_str(it: Security) -> &'static str {
    Security::as_str(it)
}

implements!(Sensitivity: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn sensitivity_parts(it: Sensitivity) {
    match it {
        Sensitivity::Public => {}
        Sensitivity::Internal => {}
        Sensitivity::Confidential => {}
        Sensitivity::Secret => {}
        _ => {}
    }
}
const _: &[Sensitivity] = Sensitivity::ALL;
fn sensitivity_as_str(it: Sensitivity) -> &'static str {
    Sensitivity::as_str(it)
}

implements!(Sighting: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn sighting_parts(it: Sighting) {
    let Sighting { path: _, digest: _, label: _, signals: _ } = it;
    let _: String = it.path;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: Option<Label> = it.label;
    let _: Vec<String> = it.signals;
}

implements!(SignedCheckpoint: Clone + Debug + FromStr<Err = &'static str> + AutoTraits);
fn signed_checkpoint_checkpoint(it: &SignedCheckpoint) -> Checkpoint {
    SignedCheckpoint::checkpoint(it)
}
fn signed_checkpoint_signer(
    it: &SignedCheckpoint,
    known: impl IntoIterator<Item = PublicKey>,
) -> Option<PublicKey> {
    SignedCheckpoint::signer(it, known)
}

implements!(Slot: Clone + Copy + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn slot_parts(it: Slot) {
    let Slot { slot: _ } = it;
    let _: u32 = it.slot;
}

implements!(Source: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn source_parts(it: Source) {
    match it {
        Source::File(value) => is::<String>(value),
        Source::Url(value) => is::<Slot>(value),
        Source::Label(value) => is::<Slot>(value),
        Source::Belief(value) => is::<EventId>(value),
        _ => {}
    }
}

implements!(Status: Clone + Copy + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + Display + std::hash::Hash + AutoTraits);
fn status_parts(it: Status) {
    match it {
        Status::Truth(value) => is::<Truth>(value),
        Status::Retrieval(value) => is::<Retrieval>(value),
        Status::Security(value) => is::<Security>(value),
        Status::Freshness(value) => is::<Freshness>(value),
        _ => {}
    }
}
fn status_parse(axis: Axis, word: &str) -> Result<Status, String> {
    Status::parse(axis, word)
}
fn status_axis(it: Status) -> Axis {
    Status::axis(it)
}

implements!(Target: Clone + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + Display + std::hash::Hash + AutoTraits);
fn target_parts(it: Target) {
    match it {
        Target::Belief(value) => is::<EventId>(value),
        Target::File(value) => is::<FileRef>(value),
        _ => {}
    }
}

implements!(Task: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn task_parts(it: Task) {
    let Task {
        task_id: _,
        claims: _,
        coverage: _,
        gaps: _,
        verdict: _,
        checked: _,
        failed: _,
        report: _,
    } = it;
    let _: Slot = it.task_id;
    let _: Vec<EventId> = it.claims;
    let _: Vec<Coverage> = it.coverage;
    let _: Vec<Slot> = it.gaps;
    let _: TaskVerdict = it.verdict;
    let _: u32 = it.checked;
    let _: u32 = it.failed;
    let _: Option<Slot> = it.report;
}
implements!(Body: From<Task>);

implements!(TaskVerdict: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn task_verdict_parts(it: TaskVerdict) {
    match it {
        TaskVerdict::Unchecked => {}
        TaskVerdict::Ok => {}
        TaskVerdict::Partial => {}
        TaskVerdict::Failed => {}
        _ => {}
    }
}
const _: &[TaskVerdict] = TaskVerdict::ALL;
fn task_verdict_as_str(it: TaskVerdict) -> &'static str {
    TaskVerdict::as_str(it)
}

implements!(Terms: Clone + Default + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn terms_parts(it: Terms) {
    let Terms {
        quorum: _,
        auto_promotion: _,
        context_policies: _,
        probes: _,
        files: _,
        receipts: _,
        strict_hooks: _,
        stale_after_seconds: _,
        expire_after_seconds: _,
    } = it;
    let _: u32 = it.quorum;
    let _: Vec<AutoPromotion> = it.auto_promotion;
    let _: Vec<ContextPolicy> = it.context_policies;
    let _: Vec<Probe> = it.probes;
    let _: FileTerms = it.files;
    let _: bool = it.receipts;
    let _: bool = it.strict_hooks;
    let _: u64 = it.stale_after_seconds;
    let _: u64 = it.expire_after_seconds;
}

implements!(Timestamp: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + Debug + std::hash::Hash + AutoTraits);
fn timestamp_parts(it: Timestamp) {
    let Timestamp(_) = it;
    let _: i64 = it.0;
}

implements!(Transition: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn transition_parts(it: Transition) {
    let Transition { belief: _, from: _, to: _, evidence: _, successor: _, reason: _ } = it;
    let _: EventId = it.belief;
    let _: Status = it.from;
    let _: Status = it.to;
    let _: Vec<EventId> = it.evidence;
    let _: Option<EventId> = it.successor;
    let _: Slot = it.reason;
}
implements!(Body: From<Transition>);

implements!(Truth: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Decode<()> + Encode + Serialize + DeserializeOwned + Debug + Display + std::hash::Hash + FromStr<Err = String> + AutoTraits);
fn truth_parts(it: Truth) {
    match it {
        Truth::Unverified => {}
        Truth::Supported => {}
        Truth::Contradicted => {}
        Truth::Superseded => {}
        _ => {}
    }
}
const _: &[Truth] = Truth::ALL;
fn truth_as_str(it: Truth) -> &'static str {
    Truth::as_str(it)
}

implements!(Upgrade: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn upgrade_parts(it: Upgrade) {
    let Upgrade { format: _, rules: _ } = it;
    let _: u32 = it.format;
    let _: u32 = it.rules;
}
implements!(Body: From<Upgrade>);

implements!(Verified: Clone + Eq + PartialEq + Debug + Deref<Target = Record> + AutoTraits);
fn verified_check(record: Record) -> Result<Verified, Flaw> {
    Verified::check(record)
}
fn verified_check_all(records: Vec<Record>) -> Vec<Result<Verified, Flaw>> {
    Verified::check_all(records)
}
fn verified_sign(
    envelope: &Envelope,
    content: Vec<Option<Content>>,
    key: &ed25519_dalek::SigningKey,
) -> Result<Verified, Flaw> {
    Verified::sign(envelope, content, key)
}
fn verified_detach(it: &mut Verified, unwanted: impl Fn(&ContentRef) -> bool) {
    Verified::detach(it, unwanted)
}
fn verified_attach_from(it: &mut Verified, other: &Record) -> bool {
    Verified::attach_from(it, other)
}
implements!(Record: From<Verified>);

implements!(Withdraw: Clone + Eq + PartialEq + Decode<()> + Encode + Serialize + Debug + AutoTraits);
fn withdraw_parts(it: Withdraw) {
    let Withdraw { path: _, digest: _, reason: _ } = it;
    let _: String = it.path;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: Option<Slot> = it.reason;
}
implements!(Body: From<Withdraw>);
fn is_name(text: &str) -> bool {
    ledger_format::is_name(text)
}
fn is_path(text: &str) -> bool {
    ledger_format::is_path(text)
}

implements!(Frontier: Clone + Default + Eq + PartialEq + Decode<()> + Encode + Debug + Extend<ledger_format::Hash> + AutoTraits);
fn merkle_frontier_size(it: &Frontier) -> u64 {
    Frontier::size(it)
}
fn merkle_frontier_head(it: &Frontier) -> Head {
    Frontier::head(it)
}
fn merkle_frontier_push(it: &mut Frontier, leaf: ledger_format::Hash) {
    Frontier::push(it, leaf)
}
fn merkle_check_consistency(old: Head, new: Head, proof: &[ledger_format::Hash]) -> bool {
    ledger_format::merkle::check_consistency(old, new, proof)
}
fn merkle_check_inclusion(
    head: Head,
    index: u64,
    leaf: ledger_format::Hash,
    proof: &[ledger_format::Hash],
) -> bool {
    ledger_format::merkle::check_inclusion(head, index, leaf, proof)
}
fn merkle_leaf_hash(parts: &[&[u8]]) -> ledger_format::Hash {
    ledger_format::merkle::leaf_hash(parts)
}
fn merkle_prove_consistency(
    leaves: &[ledger_format::Hash],
    old_size: u64,
) -> Option<Vec<ledger_format::Hash>> {
    ledger_format::merkle::prove_consistency(leaves, old_size)
}
fn merkle_prove_inclusion(
    leaves: &[ledger_format::Hash],
    index: u64,
) -> Option<Vec<ledger_format::Hash>> {
    ledger_format::merkle::prove_inclusion(leaves, index)
}
const _: &str = NAMESPACE;

implements!(Signature: Clone + Eq + PartialEq + Decode<()> + Encode + Debug + AutoTraits);
fn signature_signature_parts(it: Signature) {
    match it {
        Signature::SshEd25519(value) => is::<Vec<u8>>(value),
        _ => {}
    }
}
fn signature_signature_as_bytes(it: &Signature) -> &[u8] {
    Signature::as_bytes(it)
}
fn signature_holds(key: &PublicKey, message: &[u8], signature: &[u8]) -> bool {
    ledger_format::signature::holds(key, message, signature)
}
fn signature_preamble(event: &[u8]) -> Vec<u8> {
    ledger_format::signature::preamble(event)
}
