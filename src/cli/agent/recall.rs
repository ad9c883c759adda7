//! `credence recall`

use std::fmt::Write;

use crate::{
    Answer, At, LeftOut, Level, Moment, Query, Result, Scope, Sensitivity, Served,
    cli::{
        Outcome, ReceiptSession, Session,
        output::{count, table},
    },
    text::printable,
    time,
};

const DEFAULT_MATCHES: usize = 20;
const IDS_PER_REASON: usize = 5;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Words to rank by; with none, every belief in scope is accepted or rejected
    query: Vec<String>,
    /// Only this scope, and what is global
    #[arg(long, value_name = "LEVEL:ID")]
    scope: Option<Scope>,
    /// A context policy that is granted to your key's role
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    /// Accept at most N beliefs [default: 20 with a QUERY, otherwise all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Accept what fits in N o200k tokens, at one line a belief
    #[arg(long, value_name = "N")]
    budget_tokens: Option<usize>,
    /// Answer as of a position or a time, under the policy of that moment
    #[arg(long, value_name = "AT")]
    at: Option<String>,
    /// Lower the policy's sensitivity ceiling
    #[arg(long, value_name = "SENSITIVITY")]
    up_to: Option<Sensitivity>,
    #[command(flatten)]
    receipt: ReceiptSession,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let at: Option<At> = arguments.at.as_deref().map(str::parse).transpose()?;
    let text = Some(arguments.query.join(" ")).filter(|text| !text.trim().is_empty());
    let query = Query {
        limit: arguments.limit.or(text.as_ref().map(|_| DEFAULT_MATCHES)),
        text,
        scope: arguments.scope,
        policy: arguments.policy,
        max_sensitivity: arguments.up_to,
        budget_tokens: arguments.budget_tokens,
        ..Query::default()
    };
    let answer = match at {
        // As for `replay` and `show`, whoever names no key is investigating.
        Some(at) if session.key.is_none() && arguments.receipt.id().is_none() => {
            session.investigator()?.recall_at(at, session.reading_key()?.as_ref(), &query)
        }
        Some(at) => session.reader(arguments.receipt.id())?.recall_at(at, &query),
        None => session.reader(arguments.receipt.id())?.recall(&query),
    }?;
    session.print(&answer, |answer| describe(answer, &query, at.is_some()))
}

fn describe(answer: &Answer, query: &Query, is_past: bool) -> String {
    let time = time::parse_date(&answer.evaluated_at).filter(|_| is_past);
    let moment = time.map(|time| Moment::new(answer.log_size, time).describe());
    let mut parts = Vec::from_iter(moment.map(|moment| format!("As of {moment}.")));
    parts.push(match (answer.accepted.is_empty(), answer.rejected.is_empty(), &query.text) {
        (false, ..) => format!("{}\n\n{}", answer.notice, beliefs(&answer.accepted)),
        (true, false, _) => "Nothing is served.".to_owned(),
        (true, true, Some(_)) => "No belief matches.".to_owned(),
        (true, true, None) => "There are no beliefs here. `credence remember` adds one.".to_owned(),
    });
    for conflict in &answer.conflicts {
        let (subject, relation) = (printable(&conflict.subject), printable(&conflict.relation));
        let sides = list(conflict.beliefs.iter().map(|id| id.short()), conflict.beliefs.len());
        parts.push(format!("Conflict on \"{subject} {relation}\": {sides}"));
    }
    if !answer.contradictions.is_empty() {
        parts.push(format!("Found to be false:\n{}", beliefs(&answer.contradictions)));
    }
    // With no model, the advice would follow every answer.
    let is_news =
        answer.accepted.is_empty() || !matches!(crate::model::Installed::read(), Ok(None));
    parts.extend(answer.ranked.ranking_notice.clone().filter(|_| is_news));
    parts.extend(answer.caveats.iter().map(|caveat| format!("Note: {caveat}.")));
    parts.extend(withheld(answer));
    parts.extend(left_out(answer.left_out));
    parts.extend((answer.withheld_since > 0).then(|| {
        format!(
            "Served then, and withheld now: {}. A person sees the whole answer without --key or CREDENCE_KEY.",
            count(answer.withheld_since, "belief")
        )
    }));
    parts.join("\n\n")
}

fn beliefs(served: &[Served]) -> String {
    let row = |served: &Served| {
        let mut statement = served.statement.clone();
        let scope = (served.scope.level != Level::Global).then(|| served.scope.to_string());
        let since = served.withheld_now.map(|reason| format!("withheld now: {reason}"));
        let cautions = served.cautions().into_iter().map(str::to_owned);
        for mark in cautions.chain(since).chain(scope).rev() {
            statement.insert_str(0, &format!("[{mark}] "));
        }
        [
            served.state.belief_id.short(),
            served.state.axes(),
            served.vouched_by.clone().unwrap_or_else(|| "nobody".to_owned()),
            console::truncate_str(&printable(&served.sources.join(", ")), 32, "…").into_owned(),
            statement,
        ]
    };
    table(["BELIEF", "STATE", "VOUCHED BY", "SOURCE", "STATEMENT"], served.iter().map(row))
}

fn withheld(answer: &Answer) -> Option<String> {
    let counts = Some(answer.withheld()).filter(|counts| !counts.is_empty())?;
    let rows = counts.into_iter().map(|(reason, count)| {
        let rejected = answer.rejected.iter().filter(|it| it.reason == reason);
        let ids = list(rejected.map(|it| it.belief_id.short()), count);
        [count.to_string(), format!("{reason}: {}", explain(reason)), ids]
    });
    Some(table(["WITHHELD", "WHY", "BELIEFS"], rows))
}

fn explain(reason: &str) -> &'static str {
    match reason {
        "unverified" => "not approved in `credence review`",
        "contradicted" => "found to be false",
        "superseded" => "replaced by a newer belief",
        "hidden" => "retracted",
        "restricted" | "privileged_only" | "blocked" => "not released to this reader",
        "suspicious" | "quarantined" | "malicious" => "may be poisoned",
        "tainted" => "rests on something quarantined",
        "other_repo" => "belongs to another repository",
        "sensitivity" => "above this policy's ceiling",
        "synthetic" => "made by a test",
        "expired" => "past its time",
        "too_old" => "not verified lately",
        "uncertain" => "confidence under one half",
        "erased" | "content_withheld" => "its text is not in this copy",
        _ => "not allowed by this policy",
    }
}

fn left_out(LeftOut { limit, budget, unexamined }: LeftOut) -> Option<String> {
    let counts = [
        (limit, "over --limit"),
        (budget, "over --budget-tokens"),
        (unexamined, "weaker matches not examined"),
    ];
    let parts = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, why)| format!("{count} {why}")).collect();
    (!parts.is_empty()).then(|| format!("Left out: {}.", parts.join(", ")))
}

fn list(ids: impl Iterator<Item = String>, count: usize) -> String {
    let mut list = ids.take(IDS_PER_REASON).collect::<Vec<_>>().join(" ");
    if count > IDS_PER_REASON {
        _ = write!(list, " and {} more", count - IDS_PER_REASON);
    }
    list
}
