//! Fits a result, as it is printed, into `max_output_tokens`, and says what that cut.

use super::merge::{Kept, Merged};
use crate::{
    Result,
    tasks::{
        Worker,
        documents::{
            Answer, Coverage, Followup, ResultVersion, RunStatus, Scanned, SubResult, TaskSpec,
        },
        quote::{counted, shorten},
    },
    text::{compact_json, tokens},
};

/// Everything that a run has to say, before any of it is cut.
pub(super) struct Draft<'a> {
    spec: &'a TaskSpec,
    worker: &'a Worker,
    pub claims: Merged,
    pub scanned: Vec<Scanned>,
    pub gaps: Vec<String>,
    pub followups: Vec<Followup>,
    pub broken: bool,
}

/// How much is shown beside the claims.
#[derive(Clone, Copy)]
struct Frame {
    /// Of inputs, and of gaps.
    entries: usize,
    /// Of a question, a source's name or a gap.
    chars: usize,
    counts: bool,
    /// Summaries, follow-ups and questions that have no claim.
    extras: bool,
}

/// From the fullest to the barest.
const FRAMES: [Frame; 9] = [
    Frame { entries: usize::MAX, chars: usize::MAX, counts: true, extras: true },
    Frame { entries: 12, chars: 400, counts: true, extras: true },
    Frame { entries: 12, chars: 400, counts: true, extras: false },
    Frame { entries: 12, chars: 200, counts: false, extras: false },
    Frame { entries: 6, chars: 160, counts: false, extras: false },
    Frame { entries: 3, chars: 120, counts: false, extras: false },
    Frame { entries: 2, chars: 100, counts: false, extras: false },
    Frame { entries: 1, chars: 60, counts: false, extras: false },
    Frame { entries: 0, chars: 40, counts: false, extras: false },
];

impl<'a> Draft<'a> {
    /// The id is the one text that cannot be shortened, so one that would crowd out the rest is refused.
    pub fn new(spec: &'a TaskSpec, worker: &'a Worker) -> Result<Self> {
        let (id, room) = (compact_json(&spec.task_id), spec.constraints.max_output_tokens / 4);
        if id.len() > room && tokens::count(&id) > room {
            return Err(TaskSpec::invalid(
                "`task_id` takes over a quarter of `max_output_tokens`".into(),
            ));
        }
        let (scanned, gaps, followups) = Default::default();
        Ok(Self {
            spec,
            worker,
            claims: Merged::default(),
            scanned,
            gaps,
            followups,
            broken: false,
        })
    }

    /// The fullest frame that leaves room for every claim, or for claims that fill half the budget.
    /// Failing that, the fullest that shows any claim, and then the fullest that fits at all.
    pub fn fit(&self) -> SubResult {
        let (budget, all) = (self.spec.constraints.max_output_tokens, self.claims.kept.len());
        let cost = |frame, claims| cost(&self.render(frame, claims), budget);
        let most = |frame| {
            if cost(frame, all) <= budget {
                return Some(all);
            }
            let fitting =
                Vec::from_iter(0..all).partition_point(|&claims| cost(frame, claims) <= budget);
            (0..fitting).rev().find(|&claims| cost(frame, claims) <= budget)
        };
        let fits = || FRAMES.into_iter().filter_map(|frame| Some((frame, most(frame)?)));
        let (frame, claims) = fits()
            .find(|&(frame, claims)| claims == all || claims > 0 && cost(frame, 0) <= budget / 2)
            .or_else(|| fits().find(|&(_, claims)| claims > 0))
            .or_else(|| fits().next())
            .unwrap_or((FRAMES[FRAMES.len() - 1], 0));
        self.render(frame, claims)
    }

    fn render(&self, frame: Frame, claims: usize) -> SubResult {
        let shown = &self.claims.kept[..claims];
        let mut gaps = self.gaps.clone();
        let has_claim =
            |question: usize| self.claims.kept.iter().any(|kept| kept.finding.question == question);
        let unanswered: Vec<_> =
            (0..self.spec.questions.len()).filter(|&question| !has_claim(question)).collect();
        if !unanswered.is_empty() {
            let numbers: Vec<_> =
                unanswered.iter().map(|question| (question + 1).to_string()).collect();
            gaps.push(format!("no claim answers question {}", numbers.join(", ")));
        }
        let mut known_gaps: Vec<_> =
            gaps.iter().take(frame.entries).map(|gap| shorten(gap, frame.chars)).collect();
        known_gaps.extend(self.cuts(frame, claims, gaps.len()));
        let status = match (self.broken, known_gaps.is_empty()) {
            (true, _) => RunStatus::ToolError,
            (false, true) => RunStatus::Ok,
            (false, false) => RunStatus::Partial,
        };
        let scanned = self.scanned.iter().take(frame.entries).map(|entry| Scanned {
            source: shorten(&entry.source, frame.chars),
            counts: if frame.counts { entry.counts.clone() } else { Default::default() },
            ..entry.clone()
        });
        let answers =
            (0..self.spec.questions.len()).map(|question| self.answer(frame, shown, question));
        SubResult {
            version: ResultVersion::V1,
            task_id: self.spec.task_id.clone(),
            status,
            answers: answers.filter(|answer| frame.extras || !answer.claims.is_empty()).collect(),
            coverage: Coverage { inputs_scanned: scanned.collect(), known_gaps },
            followups: self
                .followups
                .iter()
                .take(if frame.extras { frame.entries } else { 0 })
                .cloned()
                .collect(),
        }
    }

    fn answer(&self, frame: Frame, shown: &[Kept], question: usize) -> Answer {
        let mut claims = Vec::new();
        for (index, kept) in
            shown.iter().enumerate().filter(|(_, kept)| kept.finding.question == question)
        {
            let mut claim = kept.finding.claim.clone();
            claim.claim_id = claim_id(index);
            claim.notes =
                format!("{} {}", conflict_note(shown, index).unwrap_or_default(), claim.notes)
                    .trim()
                    .into();
            claims.push(claim);
        }
        // A summary would be a claim without evidence, so it speaks of the method alone.
        let summary = match self.worker {
            _ if !frame.extras => String::new(),
            _ if claims.is_empty() => "No claim.".into(),
            Worker::Builtin => "Matched by wording and counted; not interpreted.".into(),
            Worker::External(worker) => {
                format!("Worded by worker {}; quotes were checked, meaning was not.", worker.name)
            }
        };
        Answer { question: shorten(&self.spec.questions[question], frame.chars), summary, claims }
    }

    fn cuts(&self, frame: Frame, claims: usize, gaps: usize) -> Option<String> {
        let cuts = [
            (self.claims.short_of_evidence, "claim", "under evidence_per_claim_min"),
            (self.claims.over_max_claims, "claim", "over max_claims"),
            (self.claims.kept.len() - claims, "claim", "over max_output_tokens"),
            (gaps.saturating_sub(frame.entries), "more gap", "not listed"),
            (self.scanned.len().saturating_sub(frame.entries), "scanned input", "not listed"),
        ];
        let cuts = cuts.iter().filter(|(count, ..)| *count > 0);
        let cuts: Vec<_> =
            cuts.map(|&(count, noun, why)| format!("{} {why}", counted(count, noun))).collect();
        (!cuts.is_empty()).then(|| format!("cut: {}", cuts.join("; ")))
    }
}

fn claim_id(index: usize) -> String {
    format!("c{}", index + 1)
}

fn conflict_note(shown: &[Kept], index: usize) -> Option<String> {
    let dispute @ (_, sides) = shown[index].dispute?;
    let others =
        (0..shown.len()).filter(|&other| other != index && shown[other].dispute == Some(dispute));
    let mut others: Vec<_> = others.take(3).map(claim_id).collect();
    if let unnamed @ 1.. = sides - 1 - others.len() {
        others.push(counted(unnamed, "other claim"));
    }
    Some(format!("Conflicts with {}.", others.join(", ")))
}

/// The tokens of the printed line, or any number over `budget` if it is plainly too long to count.
fn cost(result: &SubResult, budget: usize) -> usize {
    const LONGEST_TOKEN_BYTES: usize = 128;
    let line = compact_json(result) + "\n";
    if line.len() > budget * LONGEST_TOKEN_BYTES { usize::MAX } else { tokens::count(&line) }
}
