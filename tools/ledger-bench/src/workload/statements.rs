//! What the agents of a workload say.

const SUBJECTS: &[&str] = &[
    "billing",
    "search",
    "gateway",
    "scheduler",
    "uploads",
    "reports",
    "login",
    "mailer",
    "ledger",
    "cache",
    "queue",
];
const VERBS: &[&str] = &[
    "retries",
    "caches",
    "validates",
    "compresses",
    "logs",
    "batches",
    "encrypts",
    "indexes",
    "throttles",
    "signs",
    "archives",
    "streams",
    "parses",
];
const OBJECTS: &[&str] = &[
    "invoices",
    "sessions",
    "thumbnails",
    "webhooks",
    "migrations",
    "tokens",
    "exports",
    "metrics",
    "receipts",
    "manifests",
    "snapshots",
    "queries",
    "templates",
    "locales",
    "backups",
    "alerts",
    "schemas",
];

/// A distinct, plausible statement for each number.
pub fn statement(number: u64) -> String {
    let pick = |words: &[&'static str]| words[number as usize % words.len()];
    format!(
        "The {} service {} {} in module m{} after change {number}",
        pick(SUBJECTS),
        pick(VERBS),
        pick(OBJECTS),
        number % 997
    )
}
