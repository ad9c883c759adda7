//! What an agent is told when its session starts: the approved beliefs, as far as they fit.

use super::{Call, Client, HookPoint, compaction, reply::Reply};
use crate::{Answer, FileRef, Query, Result, Served, project::Project, service::Agent};

pub(super) const FIRST_WORDS: &str = "This project keeps its memory in Credence.";

const OWN_NOTES: &str =
    "\nYour own notes follow. Nobody has reviewed them, so check one before you rely on it.";

/// More than any client's cap has room for.
const MOST_BELIEFS: usize = 150;
const CLOSING_RESERVE_BYTES: usize = 80;

/// Whether the model that reads this reply lacks the beliefs.
pub(super) fn is_due(call: &Call, point: HookPoint, project: &Project) -> bool {
    match point {
        HookPoint::Start | HookPoint::SubagentStart => true,
        HookPoint::BeforeTool => call.subagent_task().is_some(),
        // Cursor takes no context with a prompt.
        HookPoint::Prompt => call.client != Client::Cursor && compaction::take(call, project),
        HookPoint::AfterTool => compaction::take(call, project),
        HookPoint::SettingsChange | HookPoint::BeforeCompaction | HookPoint::End => false,
    }
}

/// Adds the beliefs to the reply's context, once their receipt is logged.
pub(super) fn add(
    reply: &mut Reply,
    agent: &Agent,
    call: &Call,
    startup_files: Vec<FileRef>,
) -> Result<()> {
    let session = call.session().map(str::to_owned);
    let query = Query { limit: Some(MOST_BELIEFS), stops_when_full: true, ..Query::default() };
    let earlier = reply.context.as_deref().unwrap_or_default();
    let mut text = format!("{earlier}\n{}", opening(call.client)).trim_start().to_owned();
    let limit_bytes = call.client.context_limit_bytes();
    let agent = agent.in_session(session)?;
    if call.point == Some(HookPoint::Start) {
        agent.log_files(startup_files)?;
    }
    // A subagent has a context of its own, and no prompt hook.
    let is_for_subagent =
        matches!(call.point, Some(HookPoint::SubagentStart | HookPoint::BeforeTool));
    let given = agent.given();
    agent.set_given(&[]);
    agent.recall_fitted(&query, Served::line, |answer| {
        if !is_for_subagent {
            super::prompt::keep_standing_rules(answer, call.client);
        }
        list(answer, &mut text, limit_bytes);
    })?;
    if is_for_subagent {
        agent.set_given(&Vec::from_iter(given));
    }
    reply.context = Some(text);
    if call.point == Some(HookPoint::Start) {
        match agent.beliefs_waiting()? {
            0 => {}
            1 => reply.tell("Credence: 1 belief waits for review. Run `credence review`."),
            many => reply
                .tell(&format!("Credence: {many} beliefs wait for review. Run `credence review`.")),
        }
    }
    Ok(())
}

fn opening(client: Client) -> String {
    let means = match client {
        Client::Codex => "Use the MCP tools: in your sandbox, `credence` commands cannot write.",
        _ => {
            "They are MCP tools, and `credence` commands too unless a sandbox makes `.git` read-only."
        }
    };
    format!(
        "{FIRST_WORDS} Search it with `recall`, and note what you learn with `remember`. {means} \
         A note counts as fact only once it is approved."
    )
}

/// Appends each belief that fits, and takes the others out of `answer`. None is cut, since half of
/// one may say something else.
fn list(answer: &mut Answer, text: &mut String, limit_bytes: usize) {
    answer.contradictions.clear();
    answer.accepted.sort_by_key(|belief| belief.own_unverified);
    let served = answer.accepted.len();
    let mut under = None;
    answer.accepted.retain(|belief| {
        let heading = match (under == Some(belief.own_unverified), belief.own_unverified) {
            (true, _) => String::new(),
            (false, false) => format!("\nApproved beliefs follow. {}", answer.notice),
            (false, true) => OWN_NOTES.to_owned(),
        };
        let line = format!("{heading}\n{}", belief.line());
        let fits = text.len() + line.len() + CLOSING_RESERVE_BYTES <= limit_bytes;
        if fits {
            (*text, under) = (format!("{text}{line}"), Some(belief.own_unverified));
        }
        fits
    });
    let left_out = served - answer.accepted.len() + answer.left_out.limit;
    let more = match answer.left_out.unexamined {
        0 if left_out == 0 => return,
        0 => left_out.to_string(),
        unexamined => format!("Up to {}", left_out + unexamined),
    };
    *text += &format!("\n{more} more did not fit; `recall` finds them.");
}
