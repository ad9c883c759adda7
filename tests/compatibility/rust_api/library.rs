//! Every public item of `credence` 0.1.0, used as a program could use it.

use std::{
    collections::BTreeMap, fmt::Debug, fmt::Display, path::Path, path::PathBuf, process::ExitCode,
    str::FromStr,
};

use credence::{
    Answer, At, Audit, Axis, BeliefProvenance, BeliefState, Change, Citation, CitedBelief,
    Conflict, Containment, DetachedSignature, Difference, Dossier, Effect, Entry, Erasure,
    ErrorKind, EventId, Exported, Exposure, FileLabel, FileProvenance, FileRef, Freshness, Ground,
    Ineffective, Invariant, KeyInfo, Label, LabelChange, Ledger, LedgerStatus, LeftOut, Level,
    Link, LogFilter, Moment, NewClaim, Origin, Overtaken, Paths, Pins, Proof, Proven, ProvenEvent,
    Provenance, PublicKey, Quality, Query, Rejected, Relation, Remembered, RemoteSettings,
    RemoteStatus, Retrieval, Revoked, Role, Scope, Security, Sensitivity, Served, Signer, Snapshot,
    Standing, Sweep, SyncOptions, Synced, Tally, Target, Timeline, Timestamp, Trace, TraceOptions,
    Traced, Truth, context::Approval, context::Category, context::Cost, context::Loading,
    context::Need, context::Plan, context::PlanEntry, context::Record, context::Report,
    context::Review, context::ScanOptions, context::Selection, context::Signal, context::Totals,
    context::Vote,
};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use super::{AutoTraits, is};

implements!(Answer: Clone + Serialize + Debug + AutoTraits);
fn answer_parts(it: Answer) {
    let _: &'static str = it.notice;
    let _: u64 = it.log_size;
    let _: ledger_format::Hash = it.root;
    let _: String = it.policy;
    let _: String = it.evaluated_at;
    let _: Vec<Served> = it.accepted;
    let _: Vec<Rejected> = it.rejected;
    let _: Vec<Served> = it.contradictions;
    let _: Vec<Served> = it.uncertainties;
    let _: Vec<Conflict> = it.conflicts;
    let _: LeftOut = it.left_out;
    let _: usize = it.withheld_since;
    let _: u64 = it.unpulled;
}

implements!(At: Clone + Copy + Eq + PartialEq + Debug + FromStr<Err = credence::Error> + AutoTraits);
fn at_parts(it: At) {
    match it {
        At::Position(value) => is::<u64>(value),
        At::Time(value) => is::<ledger_format::Timestamp>(value),
        At::Now => {}
        _ => {}
    }
}

implements!(Audit: Clone + Serialize + Debug + AutoTraits);
fn audit_parts(it: Audit) {
    let _: bool = it.ok;
    let _: Option<ledger_format::Hash> = it.ledger_id;
    let _: u64 = it.events;
    let _: Vec<credence::Finding> = it.violations;
    let _: Vec<credence::Finding> = it.acknowledged;
    let _: u64 = it.void;
    let _: u64 = it.content_withheld;
    let _: Vec<Invariant> = it.invariants;
    let _: Vec<String> = it.caveats;
}

implements!(BeliefProvenance: Clone + Serialize + Debug + AutoTraits);
fn belief_provenance_parts(it: BeliefProvenance) {
    let _: Dossier = it.dossier;
    let _: bool = it.served;
    let _: Option<&'static str> = it.reason;
    let _: String = it.explanation;
    let _: Vec<Ground> = it.evidence;
    let _: Vec<CitedBelief> = it.cited;
    let _: bool = it.truncated;
}

implements!(BeliefState: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn belief_state_parts(it: BeliefState) {
    let _: ledger_format::EventId = it.belief_id;
    let _: ledger_format::EventId = it.claim_id;
    let _: ledger_format::Truth = it.truth;
    let _: ledger_format::Retrieval = it.retrieval;
    let _: ledger_format::Security = it.security;
    let _: ledger_format::Freshness = it.freshness;
}

implements!(Change<&'static [u8]>: Clone + Serialize + Debug);
fn change_parts<T>(it: Change<T>) {
    let _: Option<T> = it.before;
    let _: Option<T> = it.after;
}

implements!(Citation: Clone + Debug + FromStr<Err = credence::Error> + AutoTraits);
fn citation_new(quality: ledger_format::Quality, source: impl Into<String>) -> Citation {
    Citation::new(quality, source)
}
fn citation_label(quality: ledger_format::Quality, label: impl Into<String>) -> Citation {
    Citation::label(quality, label)
}
fn citation_relation(it: Citation, relation: ledger_format::Relation) -> Citation {
    Citation::relation(it, relation)
}
fn citation_group(it: Citation, group: impl Into<String>) -> Citation {
    Citation::group(it, group)
}
fn citation_quote(it: Citation, quote: impl Into<String>) -> Citation {
    Citation::quote(it, quote)
}

implements!(CitedBelief: Clone + Serialize + Debug + AutoTraits);
fn cited_belief_parts(it: CitedBelief) {
    let _: Standing = it.standing;
    let _: Vec<Ground> = it.evidence;
}

implements!(Conflict: Clone + Serialize + Debug + AutoTraits);
fn conflict_parts(it: Conflict) {
    let _: String = it.subject;
    let _: String = it.relation;
    let _: Vec<ledger_format::EventId> = it.beliefs;
}

implements!(Containment: Clone + Serialize + Debug + AutoTraits);
fn containment_parts(it: Containment) {
    let _: ledger_format::Target = it.target;
    let _: usize = it.open_quarantines;
    let _: Option<Tally> = it.clearance;
}

implements!(DetachedSignature: Clone + Debug + AutoTraits);
fn detached_signature_parts(it: DetachedSignature) {
    let _: Vec<u8> = it.event;
    let _: String = it.signature;
    let _: String = it.allowed_signers;
    let _: String = it.identity;
}

implements!(Difference: Clone + Serialize + Debug + AutoTraits);
fn difference_parts(it: Difference) {
    let _: Moment = it.from;
    let _: Moment = it.to;
    let _: Vec<Change<Standing>> = it.beliefs;
    let _: Vec<Change<FileLabel>> = it.files;
    let _: Vec<Change<KeyInfo>> = it.keys;
    let _: Option<Change<u64>> = it.policy;
}

implements!(Dossier: Clone + Serialize + Debug + AutoTraits);
fn dossier_parts(it: Dossier) {
    let _: BeliefState = it.state;
    let _: Option<String> = it.statement;
    let _: String = it.author;
    let _: Option<String> = it.vouched_by;
    let _: ledger_format::Scope = it.scope;
    let _: ledger_format::Sensitivity = it.sensitivity;
    let _: f64 = it.confidence;
    let _: ledger_format::Origin = it.origin;
    let _: String = it.verified_at;
    let _: Option<String> = it.expires;
    let _: Option<ledger_format::EventId> = it.superseded_by;
    let _: bool = it.tainted;
    let _: Vec<ledger_format::EventId> = it.quarantines;
    let _: Vec<ledger_format::EventId> = it.reports;
    let _: Vec<Entry> = it.history;
}

implements!(Effect: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn effect_parts(it: Effect) {
    match it {
        Effect::Applied => {}
        Effect::Void => {}
        Effect::Violation => {}
        _ => {}
    }
}

implements!(Entry: Clone + Serialize + Debug + AutoTraits);
fn entry_parts(it: Entry) {
    let _: u64 = it.position;
    let _: ledger_format::EventId = it.event_id;
    let _: String = it.time;
    let _: String = it.principal;
    let _: ledger_format::PublicKey = it.key;
    let _: ledger_format::Role = it.role;
    let _: Option<ledger_format::Kind> = it.kind;
    let _: Effect = it.effect;
    let _: Option<&'static str> = it.rule;
    let _: String = it.summary;
    let _: serde_json::Value = it.details;
}

implements!(Erasure: Clone + Serialize + Debug + AutoTraits);
fn erasure_parts(it: Erasure) {
    let _: Option<ledger_format::EventId> = it.belief_id;
    let _: Vec<ledger_format::EventId> = it.events;
    let _: Vec<u64> = it.positions;
    let _: Vec<u64> = it.repeated_at;
    let _: Vec<String> = it.unreached;
}

implements!(credence::Error: Clone + std::error::Error + Debug + Display + AutoTraits);
fn error_kind(it: &credence::Error) -> ErrorKind {
    credence::Error::kind(it)
}
fn error_code(it: &credence::Error) -> &str {
    credence::Error::code(it)
}
fn error_message(it: &credence::Error) -> &str {
    credence::Error::message(it)
}
fn error_hint(it: &credence::Error) -> &str {
    credence::Error::hint(it)
}

implements!(ErrorKind: Clone + Copy + Eq + PartialEq + Debug + AutoTraits);
fn error_kind_parts(it: ErrorKind) {
    match it {
        ErrorKind::Refused => {}
        ErrorKind::Input => {}
        ErrorKind::Unavailable => {}
        _ => {}
    }
}

implements!(Exported: Clone + Serialize + Debug + AutoTraits);
fn exported_parts(it: Exported) {
    let _: ledger_format::Hash = it.ledger_id;
    let _: u64 = it.events;
    let _: u64 = it.withheld;
}

implements!(Exposure: Clone + Serialize + Debug + AutoTraits);
fn exposure_parts(it: Exposure) {
    let _: String = it.principal;
    let _: ledger_format::PublicKey = it.key;
    let _: Option<String> = it.session;
    let _: u64 = it.position;
    let _: String = it.time;
    let _: u64 = it.receipts;
}

implements!(FileLabel: Clone + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn file_label_parts(it: FileLabel) {
    let _: String = it.path;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: Option<ledger_format::Label> = it.trust;
    let _: bool = it.approved;
}

implements!(FileProvenance: Clone + Serialize + Debug + AutoTraits);
fn file_provenance_parts(it: FileProvenance) {
    let _: String = it.path;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: Option<ledger_format::Label> = it.trust;
    let _: Option<Review> = it.review;
    let _: bool = it.passes;
    let _: String = it.explanation;
    let _: Vec<Entry> = it.history;
}

implements!(credence::Finding: Clone + Serialize + Debug + AutoTraits);
fn finding_parts(it: credence::Finding) {
    let _: u64 = it.position;
    let _: &'static str = it.rule;
    let _: String = it.message;
}

implements!(Ground: Clone + Serialize + Debug + AutoTraits);
fn ground_parts(it: Ground) {
    let _: u64 = it.position;
    let _: String = it.principal;
    let _: ledger_format::Quality = it.quality;
    let _: ledger_format::Relation = it.relation;
    let _: String = it.source;
    let _: Option<ledger_format::Hash> = it.source_digest;
    let _: Option<String> = it.quote;
    let _: Option<ledger_format::EventId> = it.belief_id;
    let _: bool = it.in_basis;
}

implements!(Ineffective: Clone + Serialize + Debug + AutoTraits);
fn ineffective_parts(it: Ineffective) {
    let _: u64 = it.position;
    let _: ledger_format::EventId = it.event;
    let _: Option<ledger_format::Kind> = it.kind;
    let _: String = it.signer;
    let _: &'static str = it.rule;
    let _: String = it.reason;
}

implements!(Invariant: Clone + Serialize + Debug + AutoTraits);
fn invariant_parts(it: Invariant) {
    let _: &'static str = it.rule;
    let _: u64 = it.examined;
}

implements!(KeyInfo: Clone + Serialize + Debug + AutoTraits);
fn key_info_parts(it: KeyInfo) {
    let _: String = it.name;
    let _: ledger_format::PublicKey = it.fingerprint;
    let _: String = it.public_key;
    let _: Vec<ledger_format::Role> = it.roles;
    let _: u64 = it.enrolled_at;
    let _: Option<u64> = it.revoked_at;
}

implements!(LabelChange: Clone + Serialize + Debug + AutoTraits);
fn label_change_parts(it: LabelChange) {
    let _: u64 = it.position;
    let _: String = it.time;
    let _: String = it.principal;
    let _: Option<ledger_format::Kind> = it.kind;
    let _: FileLabel = it.file;
}

implements!(Ledger: Send + Sync);
fn ledger_checkpoint(it: &Ledger, signer: &Signer) -> credence::Result<String> {
    Ledger::checkpoint(it, signer)
}
fn ledger_signature(it: &Ledger, position: u64) -> credence::Result<DetachedSignature> {
    Ledger::signature(it, position)
}
fn ledger_init(
    directory: impl AsRef<Path>,
    name: &str,
    owner: &Signer,
) -> credence::Result<Ledger> {
    Ledger::init(directory, name, owner)
}
fn ledger_keys(it: &Ledger) -> credence::Result<Vec<KeyInfo>> {
    Ledger::keys(it)
}
fn ledger_enrol(
    it: &mut Ledger,
    signer: &Signer,
    key: ledger_format::PublicKey,
    name: &str,
    roles: &[ledger_format::Role],
) -> credence::Result<Tally> {
    Ledger::enrol(it, signer, key, name, roles)
}
fn ledger_revoke(
    it: &mut Ledger,
    signer: &Signer,
    name_or_fingerprint: &str,
    since: Option<u64>,
    reason: &str,
) -> credence::Result<Revoked> {
    Ledger::revoke(it, signer, name_or_fingerprint, since, reason)
}
fn ledger_policy(it: &Ledger) -> credence::Result<String> {
    Ledger::policy(it)
}
fn ledger_set_policy(it: &mut Ledger, signer: &Signer, toml: &str) -> credence::Result<Tally> {
    Ledger::set_policy(it, signer, toml)
}
fn ledger_status(it: &Ledger) -> credence::Result<LedgerStatus> {
    Ledger::status(it)
}
fn ledger_transition(
    it: &mut Ledger,
    signer: &Signer,
    belief: &str,
    to: ledger_format::Status,
    reason: &str,
) -> credence::Result<BeliefState> {
    Ledger::transition(it, signer, belief, to, reason)
}
fn ledger_promote(
    it: &mut Ledger,
    signer: &Signer,
    beliefs: &[&str],
    reason: &str,
) -> credence::Result<Vec<BeliefState>> {
    Ledger::promote(it, signer, beliefs, reason)
}
fn ledger_supersede(
    it: &mut Ledger,
    signer: &Signer,
    belief: &str,
    by: &str,
    reason: &str,
) -> credence::Result<BeliefState> {
    Ledger::supersede(it, signer, belief, by, reason)
}
fn ledger_retract(
    it: &mut Ledger,
    signer: &Signer,
    belief: &str,
    reason: &str,
) -> credence::Result<BeliefState> {
    Ledger::retract(it, signer, belief, reason)
}
fn ledger_recall(it: &Ledger, reader: Option<&Signer>, query: &Query) -> credence::Result<Answer> {
    Ledger::recall(it, reader, query)
}
fn ledger_remember(
    it: &mut Ledger,
    signer: &Signer,
    claim: &NewClaim,
) -> credence::Result<Remembered> {
    Ledger::remember(it, signer, claim)
}
fn ledger_claim(
    it: &mut Ledger,
    signer: &Signer,
    claim: &NewClaim,
) -> credence::Result<ledger_format::EventId> {
    Ledger::claim(it, signer, claim)
}
fn ledger_add_evidence(
    it: &mut Ledger,
    signer: &Signer,
    claim: &str,
    citations: &[Citation],
) -> credence::Result<Vec<ledger_format::EventId>> {
    Ledger::add_evidence(it, signer, claim, citations)
}
fn ledger_adopt(
    it: &mut Ledger,
    signer: &Signer,
    claim: &str,
    truth: ledger_format::Truth,
    retrieval: ledger_format::Retrieval,
) -> credence::Result<Remembered> {
    Ledger::adopt(it, signer, claim, truth, retrieval)
}
fn ledger_report(
    it: &mut Ledger,
    signer: &Signer,
    belief: &str,
    reason: &str,
) -> credence::Result<BeliefState> {
    Ledger::report(it, signer, belief, reason)
}
fn ledger_dismiss_reports(
    it: &mut Ledger,
    signer: &Signer,
    belief: &str,
    reason: &str,
) -> credence::Result<BeliefState> {
    Ledger::dismiss_reports(it, signer, belief, reason)
}
fn ledger_plan_sweep(it: &Ledger) -> credence::Result<Sweep> {
    Ledger::plan_sweep(it)
}
fn ledger_sweep(it: &mut Ledger, signer: &Signer) -> credence::Result<Sweep> {
    Ledger::sweep(it, signer)
}
fn ledger_approve_baseline(
    it: &mut Ledger,
    signer: &Signer,
    selection: &Selection,
) -> credence::Result<Approval> {
    Ledger::approve_baseline(it, signer, selection)
}
fn ledger_baseline_plan(it: &Ledger) -> credence::Result<Plan> {
    Ledger::baseline_plan(it)
}
fn ledger_retire_file(
    it: &mut Ledger,
    signer: &Signer,
    path: impl AsRef<Path>,
    reason: Option<&str>,
) -> credence::Result<ledger_format::FileRef> {
    Ledger::retire_file(it, signer, path, reason)
}
fn ledger_revoke_file(
    it: &mut Ledger,
    signer: &Signer,
    path: impl AsRef<Path>,
    digest: Option<&str>,
    reason: Option<&str>,
) -> credence::Result<Vec<ledger_format::FileRef>> {
    Ledger::revoke_file(it, signer, path, digest, reason)
}
fn ledger_scan(it: &Ledger, options: &ScanOptions) -> credence::Result<Report> {
    Ledger::scan(it, options)
}
fn ledger_acknowledge(
    it: &mut Ledger,
    signer: &Signer,
    position: u64,
    reason: &str,
) -> credence::Result<Vec<u64>> {
    Ledger::acknowledge(it, signer, position, reason)
}
fn ledger_plan_erasure(it: &Ledger, target: &str) -> credence::Result<Erasure> {
    Ledger::plan_erasure(it, target)
}
fn ledger_erase(
    it: &mut Ledger,
    signer: &Signer,
    target: &str,
    reason: &str,
) -> credence::Result<Erasure> {
    Ledger::erase(it, signer, target, reason)
}
fn ledger_labels(it: &Ledger) -> credence::Result<Vec<FileLabel>> {
    Ledger::labels(it)
}
fn ledger_labels_at(it: &Ledger, at: At) -> credence::Result<(Moment, Vec<FileLabel>)> {
    Ledger::labels_at(it, at)
}
fn ledger_label_history(it: &Ledger) -> credence::Result<Vec<LabelChange>> {
    Ledger::label_history(it)
}
fn ledger_log(it: &Ledger, filter: &LogFilter) -> credence::Result<Vec<Entry>> {
    Ledger::log(it, filter)
}
fn ledger_prove_inclusion(
    it: &Ledger,
    event: &str,
    checkpoint: &str,
    with_text: Option<ledger_format::Sensitivity>,
) -> credence::Result<Proof> {
    Ledger::prove_inclusion(it, event, checkpoint, with_text)
}
fn ledger_prove_consistency(
    it: &Ledger,
    old_checkpoint: &str,
    checkpoint: &str,
) -> credence::Result<Proof> {
    Ledger::prove_consistency(it, old_checkpoint, checkpoint)
}
fn ledger_show(it: &Ledger, belief: &str) -> credence::Result<Dossier> {
    Ledger::show(it, belief)
}
fn ledger_replay(it: &Ledger, at: At) -> credence::Result<Snapshot> {
    Ledger::replay(it, at)
}
fn ledger_diff(it: &Ledger, from: At, to: At) -> credence::Result<Difference> {
    Ledger::diff(it, from, to)
}
fn ledger_timeline(
    it: &Ledger,
    pins: &Pins,
    up_to: ledger_format::Sensitivity,
) -> credence::Result<Timeline> {
    Ledger::timeline(it, pins, up_to)
}
fn ledger_trace(it: &Ledger, target: &str, options: &TraceOptions) -> credence::Result<Trace> {
    Ledger::trace(it, target, options)
}
fn ledger_contain(
    it: &mut Ledger,
    signer: &Signer,
    trace: &Trace,
    reason: &str,
) -> credence::Result<()> {
    Ledger::contain(it, signer, trace, reason)
}
fn ledger_why(it: &Ledger, belief_or_path: &str) -> credence::Result<Provenance> {
    Ledger::why(it, belief_or_path)
}
fn ledger_export(
    it: &Ledger,
    path: impl AsRef<Path>,
    up_to: ledger_format::Sensitivity,
) -> credence::Result<Exported> {
    Ledger::export(it, path, up_to)
}
fn ledger_restore(
    directory: impl AsRef<Path>,
    export: impl AsRef<Path>,
    pins: &Pins,
) -> credence::Result<Ledger> {
    Ledger::restore(directory, export, pins)
}
fn ledger_rebuild(it: &mut Ledger) -> credence::Result<()> {
    Ledger::rebuild(it)
}
fn ledger_catch_up(it: &mut Ledger) -> credence::Result<()> {
    Ledger::catch_up(it)
}
fn ledger_verify_file(path: impl AsRef<Path>, pins: &Pins) -> credence::Result<Audit> {
    Ledger::verify_file(path, pins)
}
fn ledger_verify(it: &Ledger, pins: &Pins) -> credence::Result<Audit> {
    Ledger::verify(it, pins)
}
fn ledger_id(it: &Ledger) -> ledger_format::Hash {
    Ledger::id(it)
}
fn ledger_size(it: &Ledger) -> u64 {
    Ledger::size(it)
}
fn ledger_root(it: &Ledger) -> &Path {
    Ledger::root(it)
}
fn ledger_agent_key_path(it: &Ledger) -> Option<PathBuf> {
    Ledger::agent_key_path(it)
}
fn ledger_is_wanted(it: &Ledger) -> bool {
    Ledger::is_wanted(it)
}
fn ledger_notices(it: &Ledger) -> &[String] {
    Ledger::notices(it)
}
fn ledger_open(directory: impl AsRef<Path>) -> credence::Result<Ledger> {
    Ledger::open(directory)
}
fn ledger_quarantine(
    it: &mut Ledger,
    signer: &Signer,
    targets: &[&str],
    reason: &str,
) -> credence::Result<Vec<Containment>> {
    Ledger::quarantine(it, signer, targets, reason)
}
fn ledger_clear(
    it: &mut Ledger,
    signer: &Signer,
    targets: &[&str],
    reason: &str,
) -> credence::Result<Vec<Containment>> {
    Ledger::clear(it, signer, targets, reason)
}
fn ledger_clone_remote(
    directory: impl AsRef<Path>,
    settings: &RemoteSettings,
    pins: &Pins,
) -> credence::Result<(Ledger, Synced)> {
    Ledger::clone_remote(directory, settings, pins)
}
fn ledger_merge_file(
    it: &mut Ledger,
    signer: Option<&Signer>,
    export: impl AsRef<Path>,
) -> credence::Result<Synced> {
    Ledger::merge_file(it, signer, export)
}
fn ledger_set_remote(it: &mut Ledger, settings: &RemoteSettings) -> credence::Result<()> {
    Ledger::set_remote(it, settings)
}
fn ledger_unset_remote(it: &mut Ledger) -> credence::Result<()> {
    Ledger::unset_remote(it)
}
fn ledger_remote_status(it: &Ledger) -> credence::Result<RemoteStatus> {
    Ledger::remote_status(it)
}
fn ledger_sync(
    it: &mut Ledger,
    signer: Option<&Signer>,
    options: &SyncOptions,
) -> credence::Result<Synced> {
    Ledger::sync(it, signer, options)
}

implements!(LedgerStatus: Clone + Serialize + Debug + AutoTraits);
fn ledger_status_parts(it: LedgerStatus) {
    let _: ledger_format::Hash = it.ledger_id;
    let _: u64 = it.events;
    let _: ledger_format::Hash = it.root;
    let _: usize = it.keys;
    let _: usize = it.beliefs;
    let _: usize = it.supported;
    let _: usize = it.review_pending;
    let _: usize = it.quarantined;
    let _: usize = it.reports;
    let _: usize = it.approved_files;
    let _: usize = it.violations;
    let _: Vec<Tally> = it.waiting_for_votes;
    let _: Paths = it.paths;
}

implements!(LeftOut: Clone + Copy + Default + Eq + PartialEq + JsonSchema + Serialize + Debug + AutoTraits);
fn left_out_parts(it: LeftOut) {
    let _: usize = it.limit;
    let _: usize = it.budget;
    let _: usize = it.unexamined;
}

implements!(Link: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn link_parts(it: Link) {
    match it {
        Link::Target => {}
        Link::Wrote => {}
        Link::Vouched => {}
        Link::Cites => {}
        Link::AfterServing => {}
        _ => {}
    }
}

implements!(LogFilter: Clone + Default + Debug + AutoTraits);
fn log_filter_parts(it: LogFilter) {
    let _: Option<String> = it.principal;
    let _: Vec<ledger_format::Kind> = it.kinds;
    let _: Option<String> = it.belief;
    let _: Option<String> = it.path;
    let _: Option<String> = it.session;
    let _: Option<At> = it.since;
    let _: Option<At> = it.until;
    let _: bool = it.without_effect;
    let _: Option<usize> = it.limit;
}

implements!(Moment: Clone + Serialize + Debug + AutoTraits);
fn moment_parts(it: Moment) {
    let _: u64 = it.log_size;
    let _: String = it.evaluated_at;
    let _: String = it.local_time;
}

implements!(NewClaim: Clone + Debug + AutoTraits);
fn new_claim_parts(it: NewClaim) {
    let _: String = it.statement;
    let _: Vec<Citation> = it.evidence;
    let _: ledger_format::Scope = it.scope;
    let _: ledger_format::Sensitivity = it.sensitivity;
    let _: Option<[String; 3]> = it.predicate;
    let _: f64 = it.confidence;
    let _: Option<ledger_format::Timestamp> = it.expires;
    let _: Option<ledger_format::Origin> = it.origin;
    let _: Option<String> = it.session;
}
fn new_claim_new(statement: impl Into<String>) -> NewClaim {
    NewClaim::new(statement)
}
fn new_claim_citing(it: NewClaim, citation: Citation) -> NewClaim {
    NewClaim::citing(it, citation)
}

implements!(Overtaken: Clone + Serialize + Debug + AutoTraits);
fn overtaken_parts(it: Overtaken) {
    let _: ledger_format::EventId = it.belief_id;
    let _: ledger_format::Freshness = it.from;
    let _: ledger_format::Freshness = it.to;
    let _: String = it.reason;
    let _: Vec<ledger_format::EventId> = it.evidence;
}

implements!(Paths: Clone + Serialize + Debug + AutoTraits);
fn paths_parts(it: Paths) {
    let _: PathBuf = it.journal;
    let _: PathBuf = it.sled;
    let _: PathBuf = it.agent_key;
}

implements!(Pins: Clone + Default + Debug + AutoTraits);
fn pins_parts(it: Pins) {
    let _: Option<ledger_format::Hash> = it.ledger_id;
    let _: Option<ledger_format::SignedCheckpoint> = it.checkpoint;
    let _: Option<ledger_format::Sensitivity> = it.up_to;
}
fn pins_read_checkpoint(it: &mut Pins, path: impl AsRef<Path>) -> credence::Result<()> {
    Pins::read_checkpoint(it, path)
}

implements!(Proof: Clone + Serialize + DeserializeOwned + Debug + AutoTraits);
fn proof_read(path: impl AsRef<Path>) -> credence::Result<Proof> {
    Proof::read(path)
}
fn proof_check(
    it: &Proof,
    pins: &Pins,
    signers: &[ledger_format::PublicKey],
) -> credence::Result<Proven> {
    Proof::check(it, pins, signers)
}

implements!(Proven: Clone + Serialize + Debug + AutoTraits);
fn proven_parts(it: Proven) {
    let _: ledger_format::Hash = it.ledger_id;
    let _: u64 = it.size;
    let _: ledger_format::Hash = it.root;
    let _: Option<u64> = it.old_size;
    let _: Option<ProvenEvent> = it.event;
    let _: Vec<String> = it.caveats;
}

implements!(ProvenEvent: Clone + Serialize + Debug + AutoTraits);
fn proven_event_parts(it: ProvenEvent) {
    let _: u64 = it.position;
    let _: ledger_format::EventId = it.event_id;
    let _: Option<ledger_format::Kind> = it.kind;
    let _: ledger_format::PublicKey = it.key;
    let _: String = it.time;
    let _: Vec<String> = it.text;
}

implements!(Provenance: Clone + Serialize + Debug + AutoTraits);
fn provenance_parts(it: Provenance) {
    match it {
        Provenance::Belief(value) => is::<Box<BeliefProvenance>>(value),
        Provenance::File(value) => is::<FileProvenance>(value),
        _ => {}
    }
}

implements!(Query: Clone + Default + Debug + AutoTraits);
fn query_parts(it: Query) {
    let _: Option<String> = it.text;
    let _: Option<ledger_format::Scope> = it.scope;
    let _: Option<String> = it.policy;
    let _: Option<ledger_format::Sensitivity> = it.max_sensitivity;
    let _: Option<usize> = it.limit;
    let _: Option<usize> = it.budget_tokens;
    let _: Option<(u64, ledger_format::Timestamp)> = it.at;
}

implements!(Rejected: Clone + Serialize + Debug + AutoTraits);
fn rejected_parts(it: Rejected) {
    let _: ledger_format::EventId = it.belief_id;
    let _: &'static str = it.reason;
}

implements!(Remembered: Clone + Serialize + Debug + AutoTraits);
fn remembered_parts(it: Remembered) {
    let _: BeliefState = it.state;
    let _: bool = it.existing;
    let _: bool = it.review_pending;
    let _: Vec<String> = it.signals;
}

implements!(RemoteSettings: Clone + Eq + PartialEq + Serialize + DeserializeOwned + Debug + AutoTraits);
fn remote_settings_parts(it: RemoteSettings) {
    let _: String = it.url;
    let _: ledger_format::Sensitivity = it.up_to;
    let _: bool = it.write_through;
}
fn remote_settings_new(url: impl Into<String>) -> RemoteSettings {
    RemoteSettings::new(url)
}

implements!(RemoteStatus: Clone + Serialize + Debug + AutoTraits);
fn remote_status_parts(it: RemoteStatus) {
    let _: Option<RemoteSettings> = it.remote;
    let _: Option<RemoteSettings> = it.proposed_remote;
    let _: Option<String> = it.proposal_error;
    let _: u64 = it.unpublished;
    let _: u64 = it.unpulled;
    let _: u64 = it.withheld;
    let _: Option<String> = it.last_sync;
}

implements!(Revoked: Clone + Serialize + Debug + AutoTraits);
fn revoked_parts(it: Revoked) {
    let _: Vec<KeyInfo> = it.revoked;
    let _: Vec<ledger_format::PublicKey> = it.cancelled;
    let _: Option<u64> = it.policy_to_check;
}

implements!(Served: Clone + Serialize + Debug + AutoTraits);
fn served_parts(it: Served) {
    let _: BeliefState = it.state;
    let _: String = it.statement;
    let _: Option<[String; 3]> = it.predicate;
    let _: ledger_format::Scope = it.scope;
    let _: ledger_format::Sensitivity = it.sensitivity;
    let _: f64 = it.confidence;
    let _: String = it.author;
    let _: Option<String> = it.vouched_by;
    let _: String = it.verified_at;
    let _: Vec<String> = it.sources;
    let _: bool = it.own_unverified;
    let _: bool = it.in_conflict;
    let _: Option<&'static str> = it.withheld_now;
}
fn served_line(it: &Served) -> String {
    Served::line(it)
}

implements!(Signer: Debug + AutoTraits);
fn signer_open(path: impl AsRef<Path>) -> credence::Result<Signer> {
    Signer::open(path)
}
fn signer_open_with(
    path: impl AsRef<Path>,
    passphrase: impl FnOnce() -> credence::Result<String>,
) -> credence::Result<Signer> {
    Signer::open_with(path, passphrase)
}
fn signer_create(path: impl AsRef<Path>, passphrase: Option<&str>) -> credence::Result<Signer> {
    Signer::create(path, passphrase)
}
fn signer_public_key(it: &Signer) -> ledger_format::PublicKey {
    Signer::public_key(it)
}

implements!(Snapshot: Clone + Serialize + Debug + AutoTraits);
fn snapshot_parts(it: Snapshot) {
    let _: Moment = it.moment;
    let _: ledger_format::Hash = it.root;
    let _: Option<u64> = it.policy_position;
    let _: Vec<Standing> = it.beliefs;
    let _: Vec<FileLabel> = it.files;
    let _: Vec<KeyInfo> = it.keys;
}

implements!(Standing: Clone + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn standing_parts(it: Standing) {
    let _: BeliefState = it.state;
    let _: Option<String> = it.statement;
    let _: String = it.author;
    let _: bool = it.served;
    let _: Option<&'static str> = it.reason;
}

implements!(Sweep: Clone + Default + Serialize + Debug + AutoTraits);
fn sweep_parts(it: Sweep) {
    let _: usize = it.checked;
    let _: Vec<Overtaken> = it.changed;
    let _: BTreeMap<String, String> = it.unread;
}

implements!(SyncOptions: Clone + Default + Debug + AutoTraits);
fn sync_options_parts(it: SyncOptions) {
    let _: Option<String> = it.remote;
    let _: bool = it.full;
    let _: bool = it.accept_rewrite;
    let _: bool = it.discard_unpublished;
}

implements!(Synced: Clone + Default + Serialize + Debug + AutoTraits);
fn synced_parts(it: Synced) {
    let _: u64 = it.pulled;
    let _: u64 = it.pushed;
    let _: bool = it.merged;
    let _: Vec<Ineffective> = it.void;
    let _: Vec<Ineffective> = it.violations;
    let _: u64 = it.texts_pulled;
    let _: u64 = it.texts_pushed;
    let _: u64 = it.withheld;
    let _: u64 = it.erased_on_remote;
    let _: Option<PathBuf> = it.set_aside;
    let _: u64 = it.events;
    let _: ledger_format::Hash = it.root;
}

implements!(Tally: Clone + Serialize + Debug + AutoTraits);
fn tally_parts(it: Tally) {
    let _: String = it.proposal;
    let _: bool = it.effective;
    let _: Vec<String> = it.votes;
    let _: usize = it.needed;
}

implements!(Timeline: Clone + Debug + AutoTraits);
fn timeline_parts(it: Timeline) {
    let _: String = it.html;
    let _: Audit = it.audit;
}

implements!(Trace: Clone + Serialize + Debug + AutoTraits);
fn trace_parts(it: Trace) {
    let _: &'static str = it.kind;
    let _: String = it.target;
    let _: Vec<ledger_format::FileRef> = it.files;
    let _: Vec<Traced> = it.beliefs;
    let _: Vec<Exposure> = it.served_to;
    let _: Vec<Traced> = it.written_afterwards;
    let _: Vec<Traced> = it.mentioning;
    let _: Vec<ledger_format::EventId> = it.unadopted_claims;
    let _: Vec<ledger_format::Target> = it.to_quarantine;
    let _: String = it.plan_id;
}

implements!(TraceOptions: Clone + Default + Debug + AutoTraits);
fn trace_options_parts(it: TraceOptions) {
    let _: Option<At> = it.since;
    let _: bool = it.derived_only;
    let _: Vec<String> = it.except;
}

implements!(Traced: Clone + Serialize + Debug + AutoTraits);
fn traced_parts(it: Traced) {
    let _: Standing = it.standing;
    let _: Link = it.link;
    let _: Option<ledger_format::EventId> = it.via;
    let _: u32 = it.depth;
}

implements!(Approval: Clone + Default + Serialize + Debug + AutoTraits);
fn context_approval_parts(it: Approval) {
    let _: Vec<ledger_format::FileRef> = it.approved;
    let _: Vec<Vote> = it.pending;
}

implements!(Category: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Serialize + Debug + AutoTraits);
fn context_category_parts(it: Category) {
    match it {
        Category::Memory => {}
        Category::Rule => {}
        Category::Skill => {}
        Category::Agent => {}
        Category::GeneratedBridge => {}
        Category::ProjectLocal => {}
        _ => {}
    }
}
fn context_category_as_str(it: Category) -> &'static str {
    Category::as_str(it)
}

implements!(Cost: Clone + Copy + Default + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn context_cost_parts(it: Cost) {
    let _: u64 = it.files;
    let _: u64 = it.bytes;
    let _: u64 = it.startup_tokens;
    let _: u64 = it.on_demand_tokens;
}

implements!(credence::context::Finding: Clone + Eq + Ord + PartialEq + PartialOrd + Serialize + Debug + AutoTraits);
fn context_finding_parts(it: credence::context::Finding) {
    let _: &'static str = it.code;
    let _: Option<String> = it.path;
    let _: Option<usize> = it.line;
    let _: Option<&'static str> = it.signal;
    let _: String = it.message;
    let _: String = it.fix;
}

implements!(credence::context::Kind: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Serialize + Debug + std::hash::Hash + AutoTraits);
fn context_kind_parts(it: credence::context::Kind) {
    match it {
        credence::context::Kind::Instructions => {}
        credence::context::Kind::Rule => {}
        credence::context::Kind::Skill => {}
        credence::context::Kind::Agent => {}
        credence::context::Kind::Command => {}
        credence::context::Kind::Memory => {}
        credence::context::Kind::Local => {}
        credence::context::Kind::Settings => {}
        credence::context::Kind::Hook => {}
        credence::context::Kind::Import => {}
        credence::context::Kind::SkillFile => {}
        credence::context::Kind::Supporting => {}
        _ => {}
    }
}

implements!(Loading: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Serialize + Debug + AutoTraits);
fn context_loading_parts(it: Loading) {
    match it {
        Loading::Configuration => {}
        Loading::OnDemand => {}
        Loading::Listed => {}
        Loading::Startup => {}
        _ => {}
    }
}

implements!(Need: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn context_need_parts(it: Need) {
    match it {
        Need::Approval => {}
        Need::ApprovalByName => {}
        Need::Fix => {}
        _ => {}
    }
}

implements!(Plan: Clone + Serialize + Debug + AutoTraits);
fn context_plan_parts(it: Plan) {
    let _: String = it.id;
    let _: Vec<PlanEntry> = it.entries;
    let _: usize = it.passing;
}

implements!(PlanEntry: Clone + Serialize + Debug + AutoTraits);
fn context_plan_entry_parts(it: PlanEntry) {
    let _: String = it.path;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: u64 = it.bytes;
    let _: ledger_format::Label = it.trust;
    let _: Need = it.needs;
    let _: Vec<Signal> = it.signals;
    let _: Vec<String> = it.votes;
    let _: Vec<credence::context::Finding> = it.findings;
}

implements!(Record: Clone + Serialize + Debug + AutoTraits);
fn context_record_parts(it: Record) {
    let _: String = it.path;
    let _: Vec<String> = it.aliases;
    let _: credence::context::Kind = it.kind;
    let _: Category = it.category;
    let _: ledger_format::Label = it.trust;
    let _: Review = it.review;
    let _: Option<ledger_format::Hash> = it.digest;
    let _: u64 = it.bytes;
    let _: u64 = it.tokens;
    let _: u64 = it.startup_tokens;
    let _: BTreeMap<&'static str, Loading> = it.providers;
    let _: Vec<Signal> = it.signals;
    let _: Option<String> = it.imported_by;
    let _: Option<u64> = it.packaged_bytes;
    let _: Option<ledger_format::Hash> = it.packaged_digest;
}

implements!(Report: Clone + Serialize + Debug + AutoTraits);
fn context_report_parts(it: Report) {
    let _: credence::context::Status = it.status;
    let _: Totals = it.totals;
    let _: BTreeMap<Category, Cost> = it.categories;
    let _: BTreeMap<&'static str, Cost> = it.providers;
    let _: Vec<credence::context::Finding> = it.violations;
    let _: Vec<credence::context::Finding> = it.warnings;
    let _: Vec<Record> = it.records;
    let _: Vec<String> = it.skipped;
}
fn context_report_passed(it: &Report) -> bool {
    Report::passed(it)
}

implements!(Review: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn context_review_parts(it: Review) {
    match it {
        Review::Approved => {}
        Review::Outdated => {}
        Review::Changed => {}
        Review::Unapproved => {}
        Review::UserLevel => {}
        _ => {}
    }
}

implements!(ScanOptions: Clone + Default + Debug + AutoTraits);
fn context_scan_options_parts(it: ScanOptions) {
    let _: Vec<String> = it.providers;
    let _: Option<u64> = it.budget_tokens;
    let _: Option<PathBuf> = it.package_root;
    let _: Option<PathBuf> = it.home;
}

implements!(Selection: Clone + Default + Debug + AutoTraits);
fn context_selection_parts(it: Selection) {
    let _: Vec<PathBuf> = it.paths;
    let _: Option<String> = it.plan;
    let _: Option<PathBuf> = it.package_root;
}

implements!(Signal: Clone + Copy + Eq + PartialEq + Serialize + Debug + AutoTraits);
fn context_signal_parts(it: Signal) {
    let _: &'static str = it.id;
    let _: usize = it.line;
    let _: bool = it.strong;
}

implements!(credence::context::Status: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Serialize + Debug + AutoTraits);
fn context_status_parts(it: credence::context::Status) {
    match it {
        credence::context::Status::Pass => {}
        credence::context::Status::Warn => {}
        credence::context::Status::Fail => {}
        _ => {}
    }
}

implements!(Totals: Clone + Serialize + Debug + AutoTraits);
fn context_totals_parts(it: Totals) {
    let _: Option<&'static str> = it.provider;
    let _: Cost = it.cost;
    let _: u64 = it.budget_tokens;
    let _: u64 = it.warning_tokens;
}

implements!(Vote: Clone + Serialize + Debug + AutoTraits);
fn context_vote_parts(it: Vote) {
    let _: String = it.path;
    let _: ledger_format::Hash = it.digest;
    let _: usize = it.votes;
    let _: usize = it.needed;
}
fn context_scan(directory: impl AsRef<Path>, options: &ScanOptions) -> credence::Result<Report> {
    credence::context::scan(directory, options)
}
fn read_public_key(path: impl AsRef<Path>) -> credence::Result<ledger_format::PublicKey> {
    credence::read_public_key(path)
}
fn run_command_line() -> ExitCode {
    credence::run_command_line()
}

const _: fn(Axis) -> ledger_format::Axis = |same| same;
const _: fn(EventId) -> ledger_format::EventId = |same| same;
const _: fn(FileRef) -> ledger_format::FileRef = |same| same;
const _: fn(Freshness) -> ledger_format::Freshness = |same| same;
const _: fn(credence::Hash) -> ledger_format::Hash = |same| same;
const _: fn(credence::Kind) -> ledger_format::Kind = |same| same;
const _: fn(Label) -> ledger_format::Label = |same| same;
const _: fn(Level) -> ledger_format::Level = |same| same;
const _: fn(Origin) -> ledger_format::Origin = |same| same;
const _: fn(PublicKey) -> ledger_format::PublicKey = |same| same;
const _: fn(Quality) -> ledger_format::Quality = |same| same;
const _: fn(Relation) -> ledger_format::Relation = |same| same;
const _: fn(Retrieval) -> ledger_format::Retrieval = |same| same;
const _: fn(Role) -> ledger_format::Role = |same| same;
const _: fn(Scope) -> ledger_format::Scope = |same| same;
const _: fn(Security) -> ledger_format::Security = |same| same;
const _: fn(Sensitivity) -> ledger_format::Sensitivity = |same| same;
const _: fn(credence::Status) -> ledger_format::Status = |same| same;
const _: fn(Target) -> ledger_format::Target = |same| same;
const _: fn(Timestamp) -> ledger_format::Timestamp = |same| same;
const _: fn(Truth) -> ledger_format::Truth = |same| same;
