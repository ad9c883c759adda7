//! Counts the repeats of each message in a source, exactly and in bounded memory.

use std::{collections::HashMap, ops::Range};

use rayon::prelude::*;

use super::values::Values;
use crate::tasks::{
    filter::{Hit, LogTime, Tally, TermSet, append_template, widen},
    quote::around,
    sources::{Block, Blocks, Source, Unread},
    workers::Job,
};

const BLOCK_BYTES: usize = 256 << 10;
/// Read ahead while the batch before it is searched.
const BATCH_BYTES: usize = 2 << 20;
const TABLE_LIMIT_BYTES: usize = 16 << 20;
/// What an entry takes beside its key and its quotes.
const ENTRY_BYTES: usize = 256;

/// Lines that differ only in their times, ids and numbers.
#[derive(Debug, Clone)]
pub(super) struct Cluster {
    pub count: u64,
    /// Whether it was counted from its first line on. It was unless the table overflowed.
    pub exact: bool,
    pub terms: TermSet,
    pub whole_lines: bool,
    /// The number and a quote of its first lines.
    pub examples: Vec<(u64, String)>,
    pub span: Option<(LogTime, LogTime)>,
    pub values: Values,
}

/// The clusters of one source.
#[derive(Default)]
pub(super) struct Table {
    pub clusters: HashMap<Vec<u8>, Cluster>,
    pub tally: Tally,
    /// Why the reading stopped short, if it did.
    pub failure: Option<String>,
    /// Whether rare clusters were dropped to make room.
    pub overflowed: bool,
    held_bytes: usize,
}

/// A block's hits, each with its part of `keys` and of `masked`.
struct SearchedBlock {
    block: Block,
    tally: Tally,
    hits: Vec<(Hit, Range<usize>, Range<usize>)>,
    keys: Vec<u8>,
    masked: Vec<Range<usize>>,
}

impl Table {
    /// Counts the clusters whose keys are `wanted`.
    pub fn count(
        job: Job<'_>,
        source: &Source,
        wanted: impl Fn(&[u8]) -> bool + Sync,
    ) -> Result<Self, Unread> {
        let mut blocks = source.blocks(BLOCK_BYTES)?;
        let (mut table, mut failure) = (Self::default(), None);
        let (mut batch, mut pending) = (Vec::new(), Vec::new());
        // Three stages at once: read a batch, search the one before, and count the one before that.
        loop {
            let ((read, ()), searched) = rayon::join(
                || {
                    rayon::join(
                        || next_batch(&mut blocks, &mut failure),
                        || table.add(job, pending, &wanted),
                    )
                },
                || batch.into_par_iter().map(|block| search(job, block)).collect::<Vec<_>>(),
            );
            if read.is_empty() && searched.is_empty() {
                return Ok(Self { failure, ..table });
            }
            (batch, pending) = (read, searched);
        }
    }

    fn add(&mut self, job: Job<'_>, batch: Vec<SearchedBlock>, wanted: impl Fn(&[u8]) -> bool) {
        let (constraints, asked) = (job.spec.constraints, &job.filter.terms.values);
        for SearchedBlock { block, tally, hits, keys, masked } in batch {
            self.tally.add(&tally);
            for (hit, key, masks) in hits {
                let (key, masked, passage) =
                    (&keys[key], &masked[masks], &block.bytes[hit.passage.clone()]);
                let example_at = |focus: usize| {
                    let focus = String::from_utf8_lossy(&passage[..focus]).len();
                    let text = String::from_utf8_lossy(passage);
                    (hit.line, around(&text, focus, constraints.quote_max_chars).to_owned())
                };
                let example = || example_at(hit.focus);
                let span = hit.time.map(|time| (time, time));
                if let Some(cluster) = self.clusters.get_mut(key) {
                    cluster.count += 1;
                    cluster.span = widen(cluster.span, span);
                    self.held_bytes += cluster.values.add(passage, masked, asked, example_at);
                    if cluster.examples.len() < constraints.evidence_per_claim_min {
                        cluster.examples.push(example());
                        self.held_bytes += hit.passage.len();
                    }
                } else if wanted(key) {
                    let (exact, examples) = (!self.overflowed, vec![example()]);
                    let cluster = Cluster {
                        count: 1,
                        exact,
                        terms: hit.terms,
                        whole_lines: hit.whole_line,
                        examples,
                        span,
                        values: Values::of(passage, masked, asked),
                    };
                    self.held_bytes += size(key, &cluster);
                    self.clusters.insert(key.into(), cluster);
                }
                if self.held_bytes > TABLE_LIMIT_BYTES {
                    self.drop_rarest();
                }
            }
        }
    }

    /// Drops half of the clusters: the rarest and, among equals, the latest.
    fn drop_rarest(&mut self) {
        let worth = |cluster: &Cluster| (cluster.count, std::cmp::Reverse(cluster.examples[0].0));
        let mut worths: Vec<_> = self.clusters.values().map(worth).collect();
        let middle = worths.len() / 2;
        let median = *worths.select_nth_unstable(middle).1;
        self.clusters.retain(|_, cluster| worth(cluster) > median);
        self.held_bytes = self.clusters.iter().map(|(key, cluster)| size(key, cluster)).sum();
        self.overflowed = true;
    }
}

fn size(key: &[u8], cluster: &Cluster) -> usize {
    ENTRY_BYTES
        + key.len()
        + cluster.values.size()
        + cluster.examples.iter().map(|(_, quote)| quote.len()).sum::<usize>()
}

fn next_batch(blocks: &mut Blocks, failure: &mut Option<String>) -> Vec<Block> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES {
        match blocks.next() {
            Some(Ok(block)) => {
                bytes += block.bytes.len();
                batch.push(block);
            }
            Some(Err(cause)) => *failure = Some(cause.to_string()),
            None => break,
        }
    }
    batch
}

fn search(job: Job<'_>, block: Block) -> SearchedBlock {
    let (mut hits, mut keys, mut masked) = (Vec::new(), Vec::new(), Vec::new());
    let tally = job.filter.search(&block, |hit| {
        let (start, first_masked) = (keys.len(), masked.len());
        append_template(&block.bytes[hit.passage.clone()], &mut keys, &mut masked);
        // A keyword such as `504` is masked in the template, and must still set its lines apart.
        keys.extend(hit.terms.to_le_bytes());
        keys.push(hit.whole_line.into());
        hits.push((hit, start..keys.len(), first_masked..masked.len()));
    });
    SearchedBlock { block, tally, hits, keys, masked }
}
