//! An agent remembers, cannot promote itself, and is served once a reviewer agrees.

use credence::{Citation, Ledger, NewClaim, Pins, Quality, Query, Signer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (project, keys) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let reviewer = Signer::create(keys.path().join("reviewer"), None)?;
    let mut ledger = Ledger::init(project.path(), "reviewer", &reviewer)?;
    let agent = Signer::open(ledger.status()?.paths.agent_key)?;

    let note = NewClaim::new("Tests run with cargo test")
        .citing(Citation::new(Quality::ToolResult, "ci-log"));
    let belief = ledger.remember(&agent, &note)?.state.belief_id.to_string();
    assert!(ledger.recall(Some(&agent), &Query::default())?.accepted.is_empty());

    let refusal = ledger.promote(&agent, &[&belief], "it worked for me").err();
    assert_eq!(refusal.as_ref().map(|error| error.code()), Some("no-self-promotion"));

    ledger.promote(&reviewer, &[&belief], "checked against the CI log")?;
    let answer = ledger.recall(Some(&agent), &Query::default())?;
    assert_eq!(answer.accepted[0].statement, "Tests run with cargo test");
    assert!(ledger.verify(&Pins::default())?.ok);
    Ok(())
}
