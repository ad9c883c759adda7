//! The three workers: built in, a command, and an OpenAI-compatible endpoint.

mod builtin;
mod command;
mod config;
mod endpoint;
mod external;
mod reply;
mod shards;

use std::{sync::Mutex, thread};

pub(crate) use config::{Recipe, Workers};
pub(super) use external::{External, Question};
pub(super) use reply::Reply;

use super::{
    documents::{Claim, TaskSpec},
    filter::{LineFilter, Tally},
    sources::Source,
};

/// What reads a task's inputs.
#[derive(Debug, Clone, Default)]
pub(crate) enum Worker {
    #[default]
    Builtin,
    External(Box<External>),
}

/// One run's question and material.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub spec: &'a TaskSpec,
    pub filter: &'a LineFilter,
    pub sources: &'a [Source],
}

/// What a worker brought back.
#[derive(Default)]
pub(super) struct Harvest {
    /// The most telling first.
    pub findings: Vec<Finding>,
    /// For each source, what was read of it, if anything.
    pub readings: Vec<Option<Reading>>,
    pub gaps: Vec<String>,
    /// Findings too far down the ranking to be written out.
    pub passed_over: usize,
    /// Whether the worker was asked and never gave a valid answer.
    pub broken: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Finding {
    /// Counted from 0.
    pub question: usize,
    pub claim: Claim,
    /// Whether we counted it ourselves. Such a claim is exact, and contradicts no other.
    pub counted: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Reading {
    pub tally: Tally,
    pub whole: bool,
}

impl Worker {
    pub(super) fn read(&self, job: Job<'_>) -> Harvest {
        match self {
            Self::Builtin => builtin::read(job),
            Self::External(worker) => shards::read(worker, job),
        }
    }

    /// As coverage gives it.
    pub(super) fn method(&self, filter: &LineFilter) -> String {
        match self {
            Self::External(worker) => format!("read by worker {}", worker.name),
            Self::Builtin if filter.windows.is_empty() => "keyword scan".into(),
            Self::Builtin => "keyword and time-window scan".into(),
        }
    }
}

/// Maps `items` in order on at most `threads` threads, drawing each only when a thread is free.
fn in_parallel<T, R: Send>(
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
fn broke_off(source: &Source, lines: u64, cause: impl std::fmt::Display) -> String {
    match lines {
        0 => format!("{}: not read: {cause}", source.name),
        _ => format!("{}: not read after line {lines}: {cause}", source.name),
    }
}
