//! `credence trace`

use serde::Serialize;

use super::wording;
use crate::{
    At, Exposure, Link, Result, Target, Trace, TraceOptions, Traced,
    cli::{
        Outcome, Session,
        output::{count, table},
    },
    forensics::local_time,
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A path[@digest], URL, label, belief, key or session; path:, source:, belief:, key: or session: says which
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
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    trace: Trace,
    /// Whether `to_quarantine` has been signed.
    quarantined: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { target, since, quarantine, confirm, plan, reason, derived_only, except } =
        arguments;
    let options = TraceOptions { since, derived_only, except };
    let target = session.spelled_from_root(&target)?;
    let trace = match reason.filter(|_| confirm) {
        None => session.investigator()?.trace(&target, &options)?,
        Some(reason) => session.reviewer()?.contain(&target, &options, plan.as_deref(), &reason)?,
    };
    session.print(&Report { trace, quarantined: confirm }, |Report { trace, .. }| {
        let since = if let Some(At::Time(time)) = since { Some(local_time(time)) } else { None };
        let since = since.map(|time| format!(", since {time}")).unwrap_or_default();
        wording::paragraphs([
            (true, printable(&format!("Traced the {} {}{since}.", trace.kind, trace.target))),
            (true, describe(trace)),
            (quarantine, describe_containment(trace, confirm)),
        ])
    })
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
    let unadopted = count(trace.unadopted_claims.len(), "claim");
    wording::paragraphs([
        (!trace.files.is_empty(), table(["FILE", "VERSION"], files)),
        (trace.beliefs.is_empty(), "No belief rests on it.".to_owned()),
        beliefs("Derived from it", &trace.beliefs),
        (trace.served_to.is_empty(), "No receipt shows it served to anyone.".to_owned()),
        (!trace.served_to.is_empty(), format!("Served to:\n{readers}")),
        beliefs("Written afterwards by those readers", &trace.written_afterwards),
        beliefs("Cited on these, which do not rest on it and are left alone", &trace.mentioning),
        (
            !trace.unadopted_claims.is_empty(),
            format!("It also reached {unadopted} not yet adopted; --json lists them."),
        ),
    ])
}

fn row(Traced { standing, link, via, .. }: &Traced) -> [String; 5] {
    let via = via.map_or("it".to_owned(), |id| id.short());
    let how = match link {
        Link::Target => "is the target".to_owned(),
        Link::Wrote => "written by it".to_owned(),
        Link::Vouched => "vouched for by it".to_owned(),
        Link::Cites => format!("cites {via}"),
        Link::AfterServing => format!("after reading {via}"),
    };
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
    let Trace { to_quarantine: targets, plan_id, .. } = trace;
    let files = targets.iter().filter(|target| matches!(target, Target::File(_))).count();
    let all =
        format!("{} and {}", count(targets.len() - files, "belief"), count(files, "file version"));
    let named = printable(&targets.iter().map(Target::to_string).collect::<Vec<_>>().join(", "));
    match (targets.is_empty(), is_signed) {
        (true, _) => "Nothing is left to quarantine.".to_owned(),
        (false, true) => format!("Quarantined {all}, in one signed group: {named}."),
        (false, false) => format!(
            "This would quarantine {all}: {named}.\nNothing was written: to sign just this, add --confirm --plan {plan_id} --reason WHY"
        ),
    }
}
