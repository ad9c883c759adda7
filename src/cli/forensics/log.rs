//! `credence log`

use serde_json::json;

use super::wording;
use crate::{
    At, Kind, LogFilter, Result,
    cli::{Outcome, Session},
    forensics::local_time,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only events that hold all these words, in any letter case
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Only what this principal, or the key with this fingerprint, signed
    #[arg(long, value_name = "NAME")]
    principal: Option<String>,
    /// Only these kinds, such as claim,transition,quarantine
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Only events about this belief
    #[arg(long, value_name = "ID")]
    belief: Option<String>,
    /// Only events about this file
    #[arg(long)]
    path: Option<String>,
    /// Only the claims, receipts and activity of this agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// From this position or time: 17, '2026-12-24 14:05', '2h ago'
    #[arg(long, value_name = "AT")]
    since: Option<At>,
    /// Up to this position or time
    #[arg(long, value_name = "AT")]
    until: Option<At>,
    /// Only violations and void events
    #[arg(long)]
    without_effect: bool,
    /// Only the newest N events
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { principal, belief, since, until, without_effect, limit, .. } = arguments;
    let filter = LogFilter {
        principal,
        kinds: arguments.kind,
        search: arguments.search,
        belief,
        path: arguments.path.map(|typed| session.spelled_from_root(&typed)).transpose()?,
        session: arguments.session,
        since,
        until,
        without_effect,
        limit,
    };
    let events = session.investigator()?.log(&filter)?;
    let read_as = |at| if let Some(At::Time(time)) = at { Some(local_time(time)) } else { None };
    let (since, until) = (read_as(since), read_as(until));
    session.print(&json!({"since": since, "until": until, "events": events}), |_| {
        let bounds = [("Since", &since), ("Until", &until)];
        let bounds =
            bounds.iter().filter_map(|(name, at)| Some(format!("{name} {}\n", at.as_ref()?)));
        let listed = if events.is_empty() {
            "No event matches.".to_owned()
        } else {
            wording::events(&events)
        };
        bounds.chain([listed]).collect()
    })
}
