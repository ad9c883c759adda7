//! Splits the sources into shards, and has an outside worker read them in parallel.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    External,
    job::{Job, Part, ReadOutcome, WorkerOutput, broke_off, in_parallel},
    reply::{self, Accepted},
};
use crate::{
    tasks::{
        documents::Strategy,
        filter::Tally,
        quote::counted,
        sources::{Block, Form, LINE_LIMIT_BYTES, Source},
    },
    text::read_bytes,
};

/// As much as verification reads of one span.
const IMAGE_LIMIT_BYTES: u64 = LINE_LIMIT_BYTES as u64;

/// What became of one shard.
struct Outcome {
    /// For each part: its source, its lines in words, and what it holds.
    parts: Vec<(usize, String, Tally)>,
    answer: Result<(Accepted, Vec<String>), String>,
}

/// Reads parts from the sources in order, only as fast as shards are asked for.
struct Splitter<'a> {
    worker: &'a External,
    job: Job<'a>,
    /// The source being split, and the number of its last line so far.
    current: Option<(usize, u64)>,
    blocks: Box<dyn Iterator<Item = Result<Block, String>> + Send>,
    /// A part that did not fit the last shard.
    held: Option<Part>,
    /// For each source begun, whether it was handed out without a fault.
    sound: Vec<bool>,
    gaps: Vec<String>,
}

pub(super) fn read(worker: &External, job: Job<'_>) -> WorkerOutput {
    let blocks = Box::new(std::iter::empty());
    let mut splitter = Splitter {
        worker,
        job,
        current: None,
        blocks,
        held: None,
        sound: Vec::new(),
        gaps: Vec::new(),
    };
    let threads = if job.spec.map_reduce.enabled { worker.recipe.jobs } else { 1 };
    let shards = splitter.by_ref().take(worker.recipe.max_shards);
    let outcomes = in_parallel(threads, shards, |parts| ask(worker, job, &parts));
    splitter.give_up();

    let broken = !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.answer.is_err());
    let mut output = WorkerOutput { gaps: splitter.gaps, broken, ..WorkerOutput::default() };
    let (mut sound, mut tallies) = (splitter.sound, vec![None::<Tally>; job.sources.len()]);
    for Outcome { parts, answer } in outcomes {
        let others = if parts.len() > 1 {
            format!(" and {}", counted(parts.len() - 1, "more file"))
        } else {
            String::new()
        };
        let place = format!("{}{}{others}", job.sources[parts[0].0].name, parts[0].1);
        match answer {
            Ok((Accepted { findings, admitted }, faults)) => {
                output.findings.extend(findings);
                output.gaps.extend(faults.first().map(|first| {
                    format!(
                        "{place}: {} dropped after a retry; {first}",
                        counted(faults.len(), "faulty claim")
                    )
                }));
                output
                    .gaps
                    .extend(admitted.iter().map(|gap| format!("{place}: the worker says: {gap}")));
                parts.iter().for_each(|(source, _, tally)| {
                    tallies[*source].get_or_insert_default().add(tally)
                });
            }
            Err(cause) => {
                output.gaps.push(format!("{place}: not read, after a retry: {cause}"));
                parts.iter().for_each(|(source, ..)| sound[*source] = false);
            }
        }
    }
    // A sound source with no tally is an empty file.
    let reading = |(tally, whole): (Option<Tally>, bool)| {
        (whole || tally.is_some()).then(|| ReadOutcome { tally: tally.unwrap_or_default(), whole })
    };
    output.readings = tallies.into_iter().zip(sound).map(reading).collect();
    output.findings.sort_by(|one, other| other.claim.confidence.total_cmp(&one.claim.confidence));
    output
}

fn ask(worker: &External, job: Job<'_>, parts: &[Part]) -> Outcome {
    let summary = |Part { source, block, image }: &Part| match image {
        Some(_) => (*source, String::new(), Tally::default()),
        None => (
            *source,
            format!(" lines {}-{}", block.first_line, block.last_line()),
            job.filter.search(block, drop),
        ),
    };
    let answer = worker.ask(reply::question(job, parts), |reply| reply::judge(job, parts, reply));
    Outcome { parts: parts.iter().map(summary).collect(), answer }
}

impl Splitter<'_> {
    fn next_part(&mut self) -> Option<Part> {
        if let Some(part) = self.held.take() {
            return Some(part);
        }
        loop {
            match (self.current, self.blocks.next()) {
                (Some((source, _)), Some(Ok(block))) => {
                    self.current = Some((source, block.last_line()));
                    return Some(Part { source, block, image: None });
                }
                (Some((source, lines)), Some(Err(cause))) => self.fail(source, lines, cause),
                _ => {
                    let (index, size) = (self.sound.len(), self.worker.recipe.shard_bytes);
                    let source = self.job.sources.get(index)?;
                    self.sound.push(true);
                    self.current = Some((index, 0));
                    match source.form {
                        Form::Image => match self.image(source, index) {
                            Ok(part) => return Some(part),
                            Err(cause) => self.fail(index, 0, cause),
                        },
                        _ => match source.blocks(size) {
                            Ok(blocks) => {
                                self.blocks =
                                    Box::new(blocks.flat_map(move |block| pieces(block, size)))
                            }
                            Err(cause) => self.fail(index, 0, cause.to_string()),
                        },
                    }
                }
            }
        }
    }

    fn fail(&mut self, source: usize, lines: u64, cause: String) {
        self.sound[source] = false;
        self.gaps.push(broke_off(&self.job.sources[source], lines, cause));
    }

    fn image(&self, source: &Source, index: usize) -> Result<Part, String> {
        if !self.worker.recipe.images {
            return Err(format!("worker {} takes no images", self.worker.name));
        } else if !source.file.is_file() {
            return Err("there is no such file".into());
        }
        let bytes =
            read_bytes(&source.file, IMAGE_LIMIT_BYTES).map_err(|error| error.to_string())?;
        let format = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, 0xff, ..] => "jpeg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => return Err("it is not a PNG, JPEG, GIF or WebP image".into()),
        };
        let image = Some(format!("data:image/{format};base64,{}", STANDARD.encode(&bytes)));
        Ok(Part { source: index, block: Block { bytes, ..Block::default() }, image })
    }

    /// Declares whatever no shard was allowed for.
    fn give_up(&mut self) {
        if let Some(part) = self.next_part() {
            let mut cause = format!("the worker's max_shards is {}", self.worker.recipe.max_shards);
            if let later @ 1.. = self.job.sources.len() - self.sound.len() {
                cause += &format!(", which also leaves out {}", counted(later, "later file"));
            }
            self.fail(part.source, part.block.first_line.saturating_sub(1), cause);
        }
        self.sound.resize(self.job.sources.len(), false);
    }

    fn may_share(&self, one: &Part, other: &Part) -> bool {
        let plan = self.job.spec.map_reduce;
        let same_input = self.job.sources[one.source].input == self.job.sources[other.source].input;
        let together = !plan.enabled || plan.strategy == Strategy::ByInput && same_input;
        together && one.source != other.source && one.image.is_none() && other.image.is_none()
    }
}

impl Iterator for Splitter<'_> {
    type Item = Vec<Part>;

    /// Small files share a shard, so that a worker sees them side by side.
    fn next(&mut self) -> Option<Vec<Part>> {
        let mut parts = vec![self.next_part()?];
        let mut bytes = parts[0].block.bytes.len();
        while let Some(part) = self.next_part() {
            bytes += part.block.bytes.len();
            if bytes > self.worker.recipe.shard_bytes
                || !self.may_share(&parts[parts.len() - 1], &part)
            {
                self.held = Some(part);
                break;
            }
            parts.push(part);
        }
        Some(parts)
    }
}

fn pieces(block: std::io::Result<Block>, size: usize) -> Vec<Result<Block, String>> {
    match block {
        Ok(block) => block.split(size).into_iter().map(Ok).collect(),
        Err(cause) => vec![Err(cause.to_string())],
    }
}
