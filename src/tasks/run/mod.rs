//! `task run`: read the inputs, merge what was found, and fit it into the budget.

mod budget;
mod coverage;
mod critic;
mod merge;

use budget::Draft;

use super::{
    Worker, Workspace,
    archive::Folder,
    documents::{Coverage, SubResult, TaskSpec},
    filter::LineFilter,
    settings::SETTINGS_FILE,
    sources,
    workers::Job,
};
use crate::{Result, text::tokens};

/// Who reads a task's inputs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// By default, the built-in one.
    pub worker: Worker,
    /// Runs the critic pass whatever the spec's trigger.
    pub criticise: bool,
    /// Who criticises, if not the worker itself.
    pub critic: Option<Worker>,
}

/// Runs a task. Whatever could not be read is a known gap of the result, not an error.
pub(crate) fn run(project: &Workspace, spec: &TaskSpec, options: &RunOptions) -> Result<SubResult> {
    spec.check().map_err(TaskSpec::invalid)?;
    let mut draft = Draft::new(spec, &options.worker)?;
    if !project.settings.enabled {
        draft.gaps.push(format!("nothing was read: `enabled` is false in {SETTINGS_FILE}"));
        return Ok(draft.fit());
    }
    tokens::preload();
    let filter = LineFilter::of(spec)?;
    let inputs = sources::resolve(project, spec)?;
    project.keep(Folder::Specs, &spec.task_id, spec)?;
    if inputs.leave_the_root {
        project.note_outside_run(spec);
    }
    let job = Job { spec, filter: &filter, sources: &inputs.sources };
    let output = options.worker.read(job);

    draft.scanned =
        coverage::scanned(job, &inputs.labels, &output.readings, &options.worker.method(&filter));
    draft.gaps = [inputs.gaps, output.gaps, coverage::unmet(job, &output.readings)].concat();
    draft.followups = inputs.followups;
    draft.broken = output.broken;
    draft.claims = merge::merge(spec, output.findings, output.passed_over);
    if options.criticise || critic::is_called_for(spec, &draft.claims) {
        let critic = options.critic.as_ref().unwrap_or(&options.worker);
        draft.gaps.extend(critic::review(project, spec, critic, &mut draft.claims));
    }

    let unabridged =
        Coverage { inputs_scanned: draft.scanned.clone(), known_gaps: draft.gaps.clone() };
    let result = draft.fit();
    project.keep(Folder::Coverage, &spec.task_id, &unabridged)?;
    project.keep(Folder::Results, &spec.task_id, &result)?;
    Ok(result)
}
