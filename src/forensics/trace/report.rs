//! One incident on a page that prints, for a reader who does not know Credence.

use std::collections::BTreeSet;

use ledger_format::{Body, EventId, Quarantine, Sensitivity, Target};

use super::{ActionLink, Link, Trace, Traced, TracedAction};
use crate::{
    ActionKind,
    forensics::{Lens, local_time},
    time,
    web::{Page, escape},
};

/// A longer table is not read on paper, and `trace --json` has the rest.
const MAX_ROWS: usize = 200;

struct Report<'a> {
    /// Leaves out the text that is too sensitive for the page.
    lens: &'a Lens<'a>,
    trace: &'a Trace,
    up_to: Sensitivity,
}

impl Trace {
    /// The page. `checkpoint` is a signed head of the log that was traced.
    pub(crate) fn report(&self, lens: &Lens, up_to: Sensitivity, checkpoint: &str) -> String {
        let report = Report { lens: &Lens::up_to(lens.view, up_to), trace: self, up_to };
        let steps = report.steps_left();
        let steps = if steps.is_empty() {
            "<p>Nothing that the ledger knows of.</p>".to_owned()
        } else {
            format!("<ol><li>{}</li></ol>", steps.join("</li>\n<li>"))
        };
        let sections = [
            ("What came in, and when", report.arrival()),
            ("Who was served it", report.readers()),
            ("What it led to", report.consequences()),
            ("What has been contained, and by whom", report.containment()),
            ("What is left to do", steps),
            ("How to check this", report.proof(checkpoint)),
        ];
        let sections = sections.map(|(title, body)| format!("<h2>{title}</h2>\n{body}\n")).concat();
        let body = format!("<main>\n{}{sections}</main>\n", report.opening());
        let title = format!("Incident report: {}", self.target);
        Page { title: &title, style: include_str!("report.css"), body: &body, modules: &[] }
            .render()
    }
}

impl Report<'_> {
    fn opening(&self) -> String {
        let (Trace { kind, target, .. }, to_quarantine) = (self.trace, self.trace.targets());
        let served = self.beliefs().filter(|it| it.standing.served).count();
        let standing = self.written_files().filter(|it| it.unchanged != Some(false)).count();
        let (tone, verdict) = match (to_quarantine.len(), standing) {
            (0, 0) => ("good", "Contained.".to_owned()),
            (0, files) => {
                ("waiting", format!("Contained, with {} to check.", count(files, "file")))
            }
            (open, _) => ("bad", format!("Not contained: {} to quarantine.", count(open, "item"))),
        };
        let fetched = self.actions(ActionLink::Target).map(|it| (&it.principal, &it.session));
        let readers = self.trace.served_to.iter().map(|it| (&it.principal, &it.session));
        let sessions = fetched.chain(readers).collect::<BTreeSet<_>>().len();
        format!(
            "<p class=\"quiet\">Incident report, made {made}</p>\n<h1>The {kind} {target}</h1>\n\
             <p class=\"notice {tone}\"><strong>{verdict}</strong> It reached {sessions}, and led to {beliefs} and {files}. \
             Agents are still given {served} of those beliefs.</p>\n\
             <p class=\"quiet\">A <em>belief</em> is a note that AI agents keep for later. They are <em>served</em> it once \
             it is approved. A <em>session</em> is one conversation with an agent. A <em>quarantine</em> is a signed order \
             that stops something being served.</p>\n",
            made = local_time(time::now()),
            target = quoted(target),
            sessions = count(sessions, "agent session"),
            beliefs = count(self.beliefs().count(), "belief"),
            files = count(self.written_files().count(), "written file"),
            served = if served == 0 { "none".to_owned() } else { served.to_string() },
        )
    }

    fn arrival(&self) -> String {
        let acted = self.actions(ActionLink::Before).chain(self.actions(ActionLink::Target));
        let mut rows: Vec<_> =
            acted.map(|it| (it.action.timestamp(), self.action_row(it))).collect();
        for traced in self.trace.beliefs.iter().filter(|it| it.via.is_none()) {
            let Some(record) = self.record_of(traced.standing.state.claim_id) else { continue };
            let session = match record.body() {
                Some(Body::Claim(claim)) => claim.session.clone(),
                _ => None,
            };
            let (time, who) = (record.envelope().time, who(&traced.standing.author, &session));
            let what = format!("noted {}", self.statement(traced));
            rows.push((Some(time), [when(&time::format(time)), who, what]));
        }
        rows.sort_by_key(|(time, _)| *time);
        let rows = rows.into_iter().map(|(_, row)| row);
        table(
            ["When", "Who", "What"],
            rows,
            "The ledger has no record of it being fetched or cited.",
        )
    }

    fn readers(&self) -> String {
        let rows = self.trace.served_to.iter().map(|it| {
            [when(&it.time), who(&it.principal, &it.session), count(it.receipts as usize, "time")]
        });
        table(["First served", "To", "How often"], rows, "No receipt shows it served to anyone.")
    }

    fn consequences(&self) -> String {
        let beliefs = self.beliefs().map(|traced| {
            let via = traced.via.map_or("it".to_owned(), |id| format!("belief {}", id.short()));
            let how = match traced.link {
                Link::Target => "It is the belief that was traced".to_owned(),
                Link::Wrote => "Written by it".to_owned(),
                Link::Vouched => "Vouched for by it".to_owned(),
                Link::Cites => format!("Cites {via}"),
                Link::AfterServing => format!("Written after being served {via}"),
                Link::AfterFetching => "Written after fetching it".to_owned(),
                Link::CitesWrittenFile => "Cites a file written afterwards".to_owned(),
            };
            let now = match traced.standing.reason {
                None => "<strong>Still served</strong>".to_owned(),
                Some(reason) => format!("Withheld: {}", reason.replace('_', " ")),
            };
            let id = traced.standing.state.belief_id.short();
            let what = format!("{} <span class=\"code\">{id}</span>", self.statement(traced));
            [what, how + doubt(traced.uncertain), now]
        });
        let later: Vec<_> =
            self.actions(ActionLink::Afterwards).map(|it| self.action_row(it)).collect();
        let lead =
            if later.is_empty() { "" } else { "<p>Afterwards those sessions did this:</p>\n" };
        table(["Belief", "Connection", "Now"], beliefs, "No belief rests on it.")
            + lead
            + &table(["When", "Who", "What"], later, "No later fetch or write is on record.")
    }

    fn containment(&self) -> String {
        let view = self.lens.view;
        let beliefs = self.beliefs().map(|it| Target::Belief(it.standing.state.belief_id));
        let written = self.trace.actions.iter().filter_map(TracedAction::written);
        let files = self.trace.files.iter().cloned().chain(written).map(Target::File);
        let targets = self.trace.covering_sources(view).into_iter().chain(files).chain(beliefs);
        let open: BTreeSet<_> =
            targets.flat_map(|it| view.open_quarantines(&it)).map(|it| it.position).collect();
        let rows = open.into_iter().filter_map(|position| {
            let record = view.record(position)?;
            let Body::Quarantine(Quarantine { target, reason }) = record.body()? else {
                return None;
            };
            let envelope = record.envelope();
            let reason = self.lens.text(&record, *reason);
            Some([
                when(&time::format(envelope.time)),
                quoted(&view.principal_of(&envelope.signer)),
                format!("quarantined {}", quoted(&target.to_string().replace('`', ""))),
                quoted(reason.unwrap_or(self.lens.placeholder(envelope.id))),
            ])
        });
        table(["When", "Who", "What", "Why"], rows, "Nobody has quarantined any of it yet.")
    }

    fn steps_left(&self) -> Vec<String> {
        let Trace { kind, target, served_to, .. } = self.trace;
        let to_quarantine = self.trace.targets();
        let mut steps = Vec::new();
        if !to_quarantine.is_empty() {
            let typed = format!("{kind}:{target}");
            let typed = shlex::try_quote(&typed).unwrap_or_default();
            steps.push(format!(
                "Have a reviewer quarantine the {} that the trace lists: <code class=\"block\">credence trace {} --quarantine</code>",
                count(to_quarantine.len(), "item"),
                escape(&typed)
            ));
        }
        let (standing, changed): (Vec<_>, Vec<_>) =
            self.written_files().partition(|it| it.unchanged != Some(false));
        let names = |files: Vec<&TracedAction>| {
            files.iter().take(MAX_ROWS).map(|it| self.name(it)).collect::<Vec<_>>().join(", ")
        };
        if !standing.is_empty() {
            steps.push(format!("Read or revert what the agent wrote: {}.", names(standing)));
        }
        if !changed.is_empty() {
            steps.push(format!(
                "Make sure that nothing of it is left in the files that have changed or gone since: {}.",
                names(changed)
            ));
        }
        if self.actions(ActionLink::Afterwards).any(|it| it.action.is_intake()) {
            steps.push(
                "Check the later fetches and calls above for anything that was sent out.".into(),
            );
        }
        if !served_to.is_empty() || self.actions(ActionLink::Target).next().is_some() {
            steps.push(
                "End those sessions, and do not resume them: they still hold what they read."
                    .into(),
            );
        }
        steps
    }

    fn proof(&self, checkpoint: &str) -> String {
        let view = self.lens.view;
        let waiting = self.trace.actions.iter().filter(|it| it.position.is_none()).count();
        let waiting = (waiting > 0).then(|| {
            format!(" The log does not yet hold {} shown here.", count(waiting, "action"))
        });
        format!(
            "<p>This page was made from {events} of the ledger <code>{id}</code>, with text up to \
             the level <em>{up_to}</em>. Save the checkpoint below as <code>incident.checkpoint</code>. With a copy of the \
             ledger, <code>credence verify --checkpoint incident.checkpoint</code> shows that no event up to it has been \
             altered or removed, and <code>credence trace</code> gives these findings again.</p>\n<pre>{checkpoint}</pre>\n\
             <p class=\"quiet\">Fetches and writes are attested by the agent's own key, and only where its hooks ran. Times are \
             the word of whoever signed.{waiting}</p>",
            events = count(view.head.size as usize, "event"),
            id = view.ledger_id,
            up_to = self.up_to,
            checkpoint = escape(checkpoint),
            waiting = waiting.unwrap_or_default(),
        )
    }

    fn beliefs(&self) -> impl Iterator<Item = &Traced> {
        self.trace.beliefs.iter().chain(&self.trace.written_afterwards)
    }

    fn actions(&self, link: ActionLink) -> impl Iterator<Item = &TracedAction> {
        self.trace.actions.iter().filter(move |it| it.link == link)
    }

    /// The last write to each file.
    fn written_files(&self) -> impl Iterator<Item = &TracedAction> {
        let mut seen = BTreeSet::new();
        let writes =
            self.trace.actions.iter().rev().filter(|it| it.action.kind == ActionKind::Write);
        writes.filter(move |it| seen.insert(&it.action.name))
    }

    fn action_row(&self, traced: &TracedAction) -> [String; 3] {
        let state = Some(traced.file_state()).filter(|it| !it.is_empty());
        let state = state.map(|it| format!(" ({it})")).unwrap_or_default();
        let what = format!("{} {}{state}", traced.action.kind.verb(), self.name(traced));
        let who = who(&traced.principal, &traced.session);
        [when(&traced.action.time), who, what + doubt(traced.uncertain)]
    }

    fn name(&self, traced: &TracedAction) -> String {
        let name =
            if self.up_to < Sensitivity::Internal { "(withheld)" } else { &traced.action.name };
        format!("<code>{}</code>", quoted(name))
    }

    fn statement(&self, traced: &Traced) -> String {
        let id = traced.standing.state.claim_id;
        let statement = self.lens.view.claim(id).and_then(|claim| self.lens.statement(&claim));
        statement.map_or(self.lens.placeholder(id).to_owned(), |it| format!("“{}”", quoted(&it)))
    }

    fn record_of(&self, event: EventId) -> Option<ledger_format::Record> {
        self.lens.view.record(self.lens.view.position_of(event)?)
    }
}

/// Someone else's text, kept from reordering what is around it.
fn quoted(text: &str) -> String {
    format!("<bdi>{}</bdi>", escape(text))
}

fn who(principal: &str, session: &Option<String>) -> String {
    let session = session
        .as_deref()
        .map(|id| format!(", session <span class=\"code\">{}</span>", quoted(id)));
    quoted(principal) + &session.unwrap_or_default()
}

fn when(rfc_3339: &str) -> String {
    format!(
        "<time>{}</time>",
        escape(&time::parse_date(rfc_3339).map_or(rfc_3339.to_owned(), local_time))
    )
}

fn doubt(is_uncertain: bool) -> &'static str {
    if is_uncertain { " <em>(it may belong: its session is not known)</em>" } else { "" }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The cells are markup.
fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    when_empty: &str,
) -> String {
    let mut rows = rows.into_iter();
    let row = |cells: [String; N]| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"));
    let shown: String = rows.by_ref().take(MAX_ROWS).map(row).collect();
    if shown.is_empty() {
        return format!("<p>{when_empty}</p>\n");
    }
    let more = match rows.count() {
        0 => String::new(),
        more => format!(
            "<p>There are {more} more, which <code>credence trace --json</code> lists.</p>\n"
        ),
    };
    format!(
        "<table><thead><tr><th>{}</th></tr></thead>\n{shown}</table>\n{more}",
        header.join("</th><th>")
    )
}
