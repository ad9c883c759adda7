//! What every worker is given, and what it brings back.

use std::{sync::Mutex, thread};

use crate::tasks::{
    documents::{Claim, TaskSpec},
    filter::{LineFilter, Tally},
    sources::{Block, Source},
};

/// One run's question and material.
#[derive(Clone, Copy)]
pub(in crate::tasks) struct Job<'a> {
    pub spec: &'a TaskSpec,
    pub filter: &'a LineFilter,
    pub sources: &'a [Source],
}

/// Consecutive lines of one source, or a whole image.
pub(super) struct Part {
    pub source: usize,
    pub block: Block,
    /// An image's `data:` URL.
    pub image: Option<String>,
}

/// What a worker brought back.
#[derive(Default)]
pub(in crate::tasks) struct WorkerOutput {
    /// The most telling first.
    pub findings: Vec<FoundClaim>,
    /// For each source, what was read of it, if anything.
    pub readings: Vec<Option<ReadOutcome>>,
    pub gaps: Vec<String>,
    /// Findings too far down the ranking to be written out.
    pub passed_over: usize,
    /// Whether the worker was asked and never gave a valid answer.
    pub broken: bool,
}

#[derive(Debug, Clone)]
pub(in crate::tasks) struct FoundClaim {
    /// Counted from 0.
    pub question: usize,
    pub claim: Claim,
    /// Whether we counted it ourselves. Such a claim is exact, and contradicts no other.
    pub counted: bool,
}

#[derive(Debug, Clone, Default)]
pub(in crate::tasks) struct ReadOutcome {
    pub tally: Tally,
    pub whole: bool,
}

/// Maps `items` in order on at most `threads` threads, drawing each only when a thread is free.
pub(super) fn in_parallel<T, R: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let (items, done) = (Mutex::new(items.enumerate()), Mutex::new(Vec::new()));
    let drain = || {
        // A lock is poisoned only by a panic, which the scope passes on.
        while let Some((index, item)) = items.lock().ok().and_then(|mut items| items.next()) {
            let result = work(item);
            _ = done.lock().map(|mut done| done.push((index, result)));
        }
    };
    thread::scope(|scope| {
        // With fewer threads than asked for, the work only takes longer.
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, drain));
        drain();
    });
    let mut done = done.into_inner().unwrap_or_default();
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// The gap for a stream that failed after `lines` good lines.
pub(super) fn broke_off(source: &Source, lines: u64, cause: impl std::fmt::Display) -> String {
    match lines {
        0 => format!("{}: not read: {cause}", source.name),
        _ => format!("{}: not read after line {lines}: {cause}", source.name),
    }
}
