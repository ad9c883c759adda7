//! How the team commands put things to people.

use crate::{
    Ineffective, RemoteSettings, RemoteStatus, Sensitivity, Synced,
    cli::output::{count, table, warn},
    remote::behind_notice,
    text::printable,
};

pub(in crate::cli) fn describe_status(status: &RemoteStatus) -> String {
    let mut lines = Vec::new();
    if let Some(remote) = &status.remote {
        lines.push(format!("Remote   {}", describe_settings(remote)));
        let last = status.last_sync.as_deref().unwrap_or("never");
        lines.push(format!("Synced   {last}; {} unpublished", count(status.unpublished, "event")));
        lines.extend(
            status.sync_failure.iter().map(|cause| format!("Failed   {}", printable(cause))),
        );
        lines.extend(stayed_behind(status.withheld, remote));
    } else {
        lines.push("Remote   none".to_owned());
    }
    lines.extend(
        (status.unpulled > 0).then(|| format!("Behind   {}", behind_notice(status.unpulled))),
    );
    lines.extend(
        status
            .proposal_error
            .iter()
            .map(|cause| format!("The remote in .credence/config.toml is ignored: {cause}")),
    );
    lines.extend(status.proposed_remote.iter().map(|proposed| {
        format!(
            "Proposed {}, in .credence/config.toml; `credence remote set` accepts it",
            describe_settings(proposed)
        )
    }));
    lines.join("\n")
}

/// What the settings mean for the team, and how to change them.
pub(super) fn explain_terms(remote: &RemoteSettings) -> String {
    let mut lines = vec![match remote.up_to {
        Sensitivity::Public => format!(
            "The text of beliefs written here is NOT shared, so other machines cannot serve them. {}",
            how_to_share(&remote.url, Sensitivity::Internal)
        ),
        level => format!(
            "The text of beliefs is shared up to {level}, with all who can read the remote."
        ),
    }];
    lines.extend((!remote.auto_sync && !remote.write_through).then(|| {
        format!(
            "A quarantine travels only when people run `credence sync`. To sync automatically: credence remote set {} --auto-sync",
            quoted(&remote.url)
        )
    }));
    lines.join("\n")
}

pub(super) fn describe_sync(synced: &Synced, remote: &RemoteSettings) -> String {
    let mut lines = vec![format!(
        "Pulled {} and pushed {}{}",
        count(synced.pulled, "event"),
        synced.pushed,
        ending(synced)
    )];
    lines.extend(
        (synced.texts_pushed > 0)
            .then(|| format!("Sent the text of {}.", count(synced.texts_pushed, "earlier event"))),
    );
    lines.extend(
        synced
            .set_aside
            .iter()
            .map(|file| format!("The unpublished events were moved to {}", file.display())),
    );
    lines.extend(synced.signed_again.iter().map(|event| format!("Signed again: {event}")));
    lines.extend(synced.dropped.iter().map(|event| format!("No longer in effect: {event}")));
    lines.extend(synced.lines_cut_to.iter().map(|file| {
        let cut = count(synced.lines_cut, "line");
        format!("Cut {cut} off the remote. A copy is in {}", file.display())
    }));
    lines.extend(stayed_behind(synced.withheld, remote));
    lines.extend((synced.erased_on_remote > 0).then(|| {
        let remedy = match remote.url.starts_with("postgres") {
            true => "a sync as the owner of its tables blanks it",
            false => "git history keeps whatever was pushed",
        };
        format!(
            "The remote may hold the text of {}: {remedy}.",
            count(synced.erased_on_remote, "erased event")
        )
    }));
    lines.extend(consequences(synced));
    lines.join("\n")
}

pub(super) fn describe_merge(merged: &Synced) -> String {
    let summary = format!("Took in {}{}", count(merged.pulled, "event"), ending(merged));
    [summary].into_iter().chain(consequences(merged)).collect::<Vec<_>>().join("\n")
}

pub(super) fn warn_of_violations(synced: &Synced) {
    if let Some(first) = synced.violations.first() {
        warn(&format!(
            "the event at position {} broke the rule `{}` and has no effect; `credence verify` fails until an owner acknowledges each violation",
            first.position, first.rule
        ));
    }
}

pub(super) fn how_to_share(url: &str, level: Sensitivity) -> String {
    format!("To share {level} text: credence remote set {} --up-to {level}", quoted(url))
}

/// A word that can be pasted into a shell.
pub(super) fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

fn describe_settings(remote: &RemoteSettings) -> String {
    let mode = match (remote.write_through, remote.auto_sync) {
        (true, _) => ", write-through",
        (false, true) => ", synced automatically",
        (false, false) => "",
    };
    format!("{} (text up to {}{mode})", remote.url, remote.up_to)
}

fn stayed_behind(withheld: u64, remote: &RemoteSettings) -> Option<String> {
    let next =
        Sensitivity::ALL.iter().find(|level| **level > remote.up_to).filter(|_| withheld > 0)?;
    let pieces = count(withheld, "piece");
    Some(format!(
        "{pieces} of text above {} stayed on this machine. {}",
        remote.up_to,
        how_to_share(&remote.url, *next)
    ))
}

fn ending(synced: &Synced) -> String {
    let merge = if synced.merged { ", with a merge" } else { "" };
    format!("{merge}; the ledger has {}.", synced.events)
}

fn consequences(synced: &Synced) -> impl Iterator<Item = String> {
    let texts = (synced.texts_pulled > 0)
        .then(|| format!("Received the text of {}.", count(synced.texts_pulled, "earlier event")));
    let void = listing(
        "Void, having lost a race. Look again, and sign again what still applies:",
        &synced.void,
    );
    let tainted = synced.tainted.iter().map(|belief| {
        let id = belief.short();
        format!("Belief {id} is promoted but not served, since what it cites was quarantined meanwhile. See: credence why {id}")
    }).collect::<Vec<_>>();
    texts.into_iter().chain(tainted).chain(void).chain(listing("Violations:", &synced.violations))
}

fn listing(heading: &str, events: &[Ineffective]) -> Option<String> {
    let row = |event: &Ineffective| {
        let kind = event.kind.map_or("malformed", |kind| kind.as_str());
        [
            event.position.to_string(),
            kind.to_owned(),
            event.signer.clone(),
            event.rule.to_owned(),
            event.reason.clone(),
        ]
    };
    let header = ["POSITION", "KIND", "SIGNER", "RULE", "WHY"];
    (!events.is_empty()).then(|| format!("\n{heading}\n{}", table(header, events.iter().map(row))))
}
