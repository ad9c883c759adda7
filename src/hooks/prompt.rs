//! What an agent is told with each prompt: the few approved beliefs that bear on it.

use super::{Call, Client, reply::Reply};
use crate::{Answer, Result, Served, service::Agent};

/// About 400 tokens.
const BUDGET_BYTES: usize = 1_600;

const OPENING: &str = "These approved beliefs from Credence may bear on this prompt.";

/// A session starts with no more beliefs than this, but for rules, when its prompts bring the others.
const MOST_AT_START: usize = 20;

/// A statement with one of these is a rule, which no prompt can be counted on to call up.
const RULE_WORDS: [&str; 9] =
    ["always", "avoid", "don't", "must", "never", "not", "only", "prefer", "prefers"];

/// Cuts a start-up answer down to the standing rules, and the first others that there is room for.
pub(super) fn keep_standing_rules(answer: &mut Answer, client: Client) {
    let surplus = answer.accepted.len().saturating_sub(MOST_AT_START);
    if surplus > 0 && reaches_model(client) {
        let is_rule = |belief: &Served| {
            let mut words = belief.statement.split(|it: char| !it.is_alphabetic() && it != '\'');
            words.any(|word| RULE_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
        };
        answer.accepted.sort_by_cached_key(|belief| !is_rule(belief));
        let rules = answer.accepted.iter().take_while(|belief| is_rule(belief)).count();
        let dropped = answer.accepted.split_off(rules.max(MOST_AT_START));
        answer.left_out.limit += dropped.len();
    }
}

/// Whether the client passes on to the model what its prompt hook says.
fn reaches_model(client: Client) -> bool {
    matches!(client, Client::Claude | Client::Codex | Client::Gemini)
}

/// Adds the beliefs to the reply's context, once their receipt is logged.
pub(super) fn add(reply: &mut Reply, agent: &Agent, call: &Call) -> Result<()> {
    let prompt = call.input.prompt.as_str().unwrap_or_default();
    if prompt.trim().is_empty() || reply.block.is_some() || !reaches_model(call.client) {
        return Ok(());
    }
    let session = call.session().map(str::to_owned);
    let answer = agent.in_session(session)?.recall_for_prompt(prompt, BUDGET_BYTES)?;
    if !answer.accepted.is_empty() {
        let opening = format!("{OPENING} {}", answer.notice);
        let lines = reply.context.take().into_iter().chain([opening]);
        let lines: Vec<_> = lines.chain(answer.accepted.iter().map(|it| it.line())).collect();
        reply.context = Some(lines.join("\n"));
    }
    Ok(())
}
