//! `credence trace`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{timeline::require_html, wording};
use crate::{
    At, Exposure, Link, Result, Sensitivity, Target, Trace, TraceOptions, Traced, TracedAction,
    cli::{
        Outcome, Session,
        output::{count, table, warn},
    },
    forensics::local_time,
    store::durable::write_file,
    text::printable,
};

const MAY_BELONG: &str = "may belong";

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A path[@digest], URL, site, label, belief, key or session; path:, source:, belief:, key: or session: says which
    target: String,
    /// Start only from what was cited, signed or served from this position or time on
    #[arg(long, value_name = "AT")]
    since: Option<At>,
    /// Preview quarantining all of it
    #[arg(long)]
    quarantine: bool,
    /// Sign that quarantine, in one group
    #[arg(long, requires_all = ["quarantine", "reason"])]
    confirm: bool,
    /// Refuse unless it is just what the preview with this id listed
    #[arg(long, value_name = "ID", requires = "confirm")]
    plan: Option<String>,
    /// Why
    #[arg(long, requires = "quarantine")]
    reason: Option<String>,
    /// Leave what readers wrote afterwards out of the quarantine
    #[arg(long, requires = "quarantine")]
    derived_only: bool,
    /// Leave this belief out of the quarantine
    #[arg(long, value_name = "ID", requires = "quarantine")]
    except: Vec<String>,
    /// Write a page about this incident, for people who do not use Credence
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Leave text that is more sensitive than this out of that page
    #[arg(long, value_name = "SENSITIVITY", default_value = "internal", requires = "report")]
    up_to: Sensitivity,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    trace: Trace,
    /// Whether `to_quarantine` has been signed.
    quarantined: bool,
    /// The page that was written.
    report: Option<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments {
        target,
        since,
        quarantine,
        confirm,
        plan,
        reason,
        derived_only,
        except,
        report,
        up_to,
    } = arguments;
    report.as_deref().map(require_html).transpose()?;
    let options = TraceOptions { since, derived_only, except };
    let target = session.spelled_from_root(&target)?;
    let trace = match reason.filter(|_| confirm) {
        None => session.investigator()?.trace(&target, &options)?,
        Some(reason) => session.reviewer()?.contain(&target, &options, plan.as_deref(), &reason)?,
    };
    let write = |file: &Path| write_report(session, &target, &options, up_to, file);
    let report = report.as_deref().map(write).transpose()?;
    session.print(
        &Report { trace, quarantined: confirm, report },
        |Report { trace, report, .. }| {
            let since =
                if let Some(At::Time(time)) = since { Some(local_time(time)) } else { None };
            let since = since.map(|time| format!(", since {time}")).unwrap_or_default();
            wording::paragraphs([
                (true, printable(&format!("Traced the {} {}{since}.", trace.kind, trace.target))),
                (true, describe(trace)),
                (quarantine, describe_containment(trace, confirm)),
                (
                    report.is_some(),
                    format!("Wrote {}.", printable(report.as_deref().unwrap_or_default())),
                ),
            ])
        },
    )
}

fn write_report(
    session: &Session,
    target: &str,
    options: &TraceOptions,
    up_to: Sensitivity,
    file: &Path,
) -> Result<String> {
    // The checkpoint should cover all that the page shows.
    if let Err(error) = session.service()?.project_agent().and_then(|it| it.log_actions(|_| true)) {
        warn(&format!("the actions that hooks have seen could not be logged: {error}"));
    }
    let (_, checkpoint) = session.any_signer()?.checkpoint()?;
    let page = session.investigator()?.incident_report(target, options, up_to, &checkpoint)?;
    write_file(file, page.as_bytes()).map(|()| file.display().to_string())
}

fn describe(trace: &Trace) -> String {
    let beliefs = |title: &str, beliefs: &[Traced]| {
        let header = ["BELIEF", "HOW", "BY", "RECALL", "STATEMENT"];
        (!beliefs.is_empty(), format!("{title}:\n{}", table(header, beliefs.iter().map(row))))
    };
    let files = trace.files.iter().map(|file| [file.path.clone(), format!("{:.12}", file.digest)]);
    let readers = trace.served_to.iter().map(
        |Exposure { principal, session, position, time, receipts, .. }| {
            let session = session.clone().unwrap_or_default();
            [
                principal.clone(),
                session,
                position.to_string(),
                wording::local(time),
                receipts.to_string(),
            ]
        },
    );
    let readers = table(["WHO", "SESSION", "FIRST AT", "TIME", "RECEIPTS"], readers);
    let actions =
        table(["TIME", "SESSION", "DID", "WHAT", "NOTE"], trace.actions.iter().map(action_row));
    let notes = trace.beliefs.iter().chain(&trace.written_afterwards).map(|it| it.uncertain);
    let is_uncertain = notes.chain(trace.actions.iter().map(|it| it.uncertain)).any(|it| it);
    let unadopted = count(trace.unadopted_claims.len(), "claim");
    wording::paragraphs([
        (!trace.files.is_empty(), table(["FILE", "VERSION"], files)),
        (trace.beliefs.is_empty(), "No belief rests on it.".to_owned()),
        beliefs("Derived from it", &trace.beliefs),
        (trace.served_to.is_empty(), "No receipt shows it served to anyone.".to_owned()),
        (!trace.served_to.is_empty(), format!("Served to:\n{readers}")),
        beliefs("Written afterwards by those sessions", &trace.written_afterwards),
        (
            !trace.actions.is_empty(),
            format!("Fetched and written, by the agent's own account:\n{actions}"),
        ),
        (
            is_uncertain,
            format!("\"{MAY_BELONG}\" marks what is included because its session is not known."),
        ),
        beliefs("Cited on these, which do not rest on it and are left alone", &trace.mentioning),
        (
            !trace.unadopted_claims.is_empty(),
            format!("It also reached {unadopted} not yet adopted; --json lists them."),
        ),
    ])
}

fn action_row(traced: &TracedAction) -> [String; 5] {
    let notes = [traced.file_state(), if traced.uncertain { MAY_BELONG } else { "" }];
    [
        wording::local(&traced.action.time),
        traced.session.clone().unwrap_or_default(),
        traced.action.kind.verb().to_owned(),
        traced.action.name.clone(),
        notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join(", "),
    ]
}

fn row(Traced { standing, link, via, uncertain, .. }: &Traced) -> [String; 5] {
    let via = via.map_or("it".to_owned(), |id| id.short());
    let how = match link {
        Link::Target => "is the target".to_owned(),
        Link::Wrote => "written by it".to_owned(),
        Link::Vouched => "vouched for by it".to_owned(),
        Link::Cites => format!("cites {via}"),
        Link::AfterServing => format!("after reading {via}"),
        Link::AfterFetching => "after fetching it".to_owned(),
        Link::CitesWrittenFile => "cites a written file".to_owned(),
    };
    let how = if *uncertain { format!("{how} ({MAY_BELONG})") } else { how };
    let statement = wording::statement_cell(standing);
    [
        standing.state.belief_id.short(),
        how,
        standing.author.clone(),
        wording::verdict(standing),
        statement,
    ]
}

fn describe_containment(trace: &Trace, is_signed: bool) -> String {
    let (targets, plan_id) = (trace.targets(), &trace.plan_id);
    let counted =
        |noun, is_one: fn(&&Target) -> bool| count(targets.iter().filter(is_one).count(), noun);
    let (beliefs, files) = (
        counted("belief", |it| matches!(it, Target::Belief(_))),
        counted("file version", |it| matches!(it, Target::File(_))),
    );
    let all = match trace.source_to_quarantine {
        Some(_) => format!("{beliefs}, {files} and 1 source"),
        None => format!("{beliefs} and {files}"),
    };
    let named = printable(&targets.iter().map(Target::to_string).collect::<Vec<_>>().join(", "));
    match (targets.is_empty(), is_signed) {
        (true, _) => "Nothing is left to quarantine.".to_owned(),
        (false, true) => format!("Quarantined {all}, in one signed group: {named}."),
        (false, false) => format!(
            "This would quarantine {all}: {named}.\nNothing was written: to sign just this, add --confirm --plan {plan_id} --reason WHY"
        ),
    }
}
