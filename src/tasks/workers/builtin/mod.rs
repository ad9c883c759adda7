//! The worker with no model: it finds the lines that a spec asks about, and counts their repeats.

mod clusters;
mod values;

use std::{cmp::Reverse, collections::HashSet};

use clusters::{Cluster, Table};

use super::job::{FoundClaim, Job, ReadOutcome, WorkerOutput, broke_off, in_parallel};
use crate::tasks::{
    documents::{Claim, TaskSpec},
    filter::append_template,
    quote::{counted, shorten},
    sources::{Form, Source},
    symbols::Outline,
};

/// Each has a table of its own, so this bounds the memory. Every core works on each.
const SOURCES_AT_ONCE: usize = 2;
const SHOWN_LIMIT_CHARS: usize = 100;
/// The values of one cluster that are counted and cited.
const SHOWN_VALUES: usize = 4;
const DEFINING_WORDS: [&str; 9] =
    ["fn", "def", "func", "function", "class", "struct", "enum", "interface", "trait"];

struct Candidate {
    source: usize,
    key: Vec<u8>,
    cluster: Cluster,
    /// Lowest first: by repeats, then by relevance, then by place.
    rank: (Reverse<(u64, u32)>, usize, u64),
}

/// The best of one source.
struct Scan {
    candidates: Vec<Candidate>,
    clusters: usize,
    reading: ReadOutcome,
    gaps: Vec<String>,
}

pub(super) fn read(job: Job<'_>) -> WorkerOutput {
    let (mut output, mut candidates) = (WorkerOutput::default(), Vec::new());
    for scan in in_parallel(SOURCES_AT_ONCE, 0..job.sources.len(), |source| scan(job, source)) {
        match scan {
            Ok(scan) => {
                output.passed_over += scan.clusters;
                output.readings.push(Some(scan.reading));
                output.gaps.extend(scan.gaps);
                candidates.extend(scan.candidates);
            }
            Err(gap) => {
                output.readings.push(None);
                output.gaps.push(gap);
            }
        }
    }
    let describe = |(question, candidate): (usize, Candidate)| FoundClaim {
        question,
        claim: describe(job.spec, &job.sources[candidate.source], &candidate.cluster),
        counted: true,
    };
    output.findings = choose(job, candidates).into_iter().map(describe).collect();
    output.passed_over -= output.findings.len();
    output
}

fn scan(job: Job<'_>, index: usize) -> Result<Scan, String> {
    let source = &job.sources[index];
    if matches!(source.form, Form::Image) {
        return Err(broke_off(source, 0, "the built-in worker takes no images"));
    }
    let mut table =
        Table::count(job, source, |_| true).map_err(|cause| broke_off(source, 0, cause))?;
    let (clusters, mut gaps) = (table.clusters.len(), Vec::new());
    let mut best = best_of(job, index, &mut table);
    if table.overflowed {
        gaps.push(format!(
            "{}: too many different lines to keep; rare ones were dropped",
            source.name
        ));
    }
    if best.iter().any(|candidate| !candidate.cluster.exact) {
        let keys: HashSet<_> = best.into_iter().map(|candidate| candidate.key).collect();
        table = Table::count(job, source, |key| keys.contains(key))
            .map_err(|cause| broke_off(source, 0, cause))?;
        best = best_of(job, index, &mut table);
    }
    match &table.failure {
        Some(cause) if table.tally.lines == 0 => return Err(broke_off(source, 0, cause)),
        Some(cause) => gaps.push(broke_off(source, table.tally.lines, cause)),
        None => {}
    }
    let reading = ReadOutcome { tally: table.tally, whole: table.failure.is_none() };
    Ok(Scan { candidates: best, clusters, reading, gaps })
}

/// Every cluster of one source that could be chosen, whatever the other sources hold.
fn best_of(job: Job<'_>, source: usize, table: &mut Table) -> Vec<Candidate> {
    let name = &job.sources[source].name;
    let (is_code, in_name) =
        (Outline::knows(name), job.filter.terms.all_in(name.to_ascii_lowercase().as_bytes()));
    let candidates = table.clusters.drain().map(|(key, cluster)| {
        let (line, quote) = &cluster.examples[0];
        // In code, a line is no more telling for being repeated, and a definition says most.
        let worth = if is_code {
            let defines =
                quote.split_whitespace().take(4).any(|word| DEFINING_WORDS.contains(&word));
            (1, (cluster.terms | in_name).count_ones() + 2 * u32::from(defines))
        } else {
            (cluster.count, cluster.terms.count_ones())
        };
        Candidate { source, rank: (Reverse(worth), source, *line), key, cluster }
    });
    let mut candidates: Vec<_> = candidates.collect();
    sort(&mut candidates);
    let mut room = vec![job.spec.constraints.max_claims; job.spec.questions.len()];
    let mut seen_keywords = 0;
    candidates.retain(|Candidate { cluster, .. }| {
        let mut wanted = cluster.terms & job.filter.terms.required & !seen_keywords != 0;
        seen_keywords |= cluster.terms;
        for (_, room) in room
            .iter_mut()
            .enumerate()
            .filter(|(question, room)| **room > 0 && answers(job, cluster, *question))
        {
            *room -= 1;
            wanted = true;
        }
        wanted
    });
    candidates.shrink_to_fit();
    candidates
}

/// The best cluster of each keyword, and then the best that is left for each question in turn.
fn choose(job: Job<'_>, mut candidates: Vec<Candidate>) -> Vec<(usize, Candidate)> {
    sort(&mut candidates);
    let (questions, mut chosen) = (0..job.spec.questions.len(), Vec::new());
    let mut unseen = job.filter.terms.required;
    while let Some(best) =
        candidates.iter().position(|candidate| candidate.cluster.terms & unseen != 0)
    {
        let best = candidates.remove(best);
        unseen &= !best.cluster.terms;
        chosen.push((
            questions.clone().find(|&question| answers(job, &best.cluster, question)).unwrap_or(0),
            best,
        ));
    }
    let mut open: Vec<usize> = questions.collect();
    while chosen.len() < job.spec.constraints.max_claims {
        let served =
            |question: usize| chosen.iter().filter(|(answered, _)| *answered == question).count();
        let Some(&question) = open.iter().min_by_key(|&&question| served(question)) else { break };
        match candidates.iter().position(|candidate| answers(job, &candidate.cluster, question)) {
            Some(best) => chosen.push((question, candidates.remove(best))),
            None => open.retain(|&other| other != question),
        }
    }
    chosen
}

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_unstable_by(|one, other| (one.rank, &one.key).cmp(&(other.rank, &other.key)));
}

/// A cluster answers each question whose words it holds, and the first if it holds those of none.
fn answers(job: Job<'_>, cluster: &Cluster, question: usize) -> bool {
    let by_question = &job.filter.terms.by_question;
    cluster.terms & by_question[question] != 0
        || question == 0 && by_question.iter().all(|terms| cluster.terms & terms == 0)
}

fn describe(spec: &TaskSpec, source: &Source, cluster: &Cluster) -> Claim {
    let mut values = if cluster.count > 1 { cluster.values.telling() } else { Vec::new() };
    values.truncate(SHOWN_VALUES);
    let mut examples: Vec<_> = cluster.examples.iter().collect();
    for example in values.iter().flat_map(|value| &value.example) {
        if examples.iter().all(|(line, _)| *line != example.0) {
            examples.push(example);
        }
    }
    let mut evidence: Vec<_> =
        examples.iter().map(|(line, quote)| source.cite(*line, *line, quote)).collect();
    let mut shown = cluster.examples[0].1.clone().into_bytes();
    if cluster.count > 1 {
        append_template(&std::mem::take(&mut shown), &mut shown, &mut Vec::new());
    }
    let shown = shorten(
        &String::from_utf8_lossy(&shown),
        SHOWN_LIMIT_CHARS.min(spec.constraints.quote_max_chars),
    );
    let mut place = source.name.clone();
    if let Some(outline) = Outline::knows(&source.name)
        .then(|| Outline::read(&source.name, &source.file).ok())
        .flatten()
    {
        let symbols: Vec<_> =
            evidence.iter_mut().map(|evidence| outline.cite_symbol(evidence)).collect();
        if let (1, Some(Some(symbol))) = (cluster.count, symbols.first()) {
            place = format!("{symbol} in {place}");
        }
    }
    let amount = counted(cluster.count, if cluster.whole_lines { "line" } else { "passage" });
    let mut claim = match cluster.span {
        _ if cluster.count == 1 => format!("{place} has `{shown}`"),
        Some((first, last)) => format!("{place} has {amount} like `{shown}`, {first} to {last}"),
        None => format!("{place} has {amount} like `{shown}`"),
    };
    for (index, value) in values.iter().enumerate() {
        let (separator, text) =
            (if index == 0 { ';' } else { ',' }, String::from_utf8_lossy(&value.text));
        claim += &format!("{separator} {} with `{text}`", value.count);
    }
    Claim { claim_id: String::new(), claim, confidence: 1.0, evidence, notes: String::new() }
}
