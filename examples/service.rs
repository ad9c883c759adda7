//! An agent, a reviewer and an investigator, each with a handle on one ledger.

use credence::{Citation, Ledger, NewClaim, Quality, Query, Signer, service::Service};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (project, keys) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let key = Signer::create(keys.path().join("reviewer"), None)?;
    Ledger::init(project.path(), "reviewer", &key)?;

    let service = Service::open(project.path())?;
    let agent = service.project_agent()?.in_session(Some("session-1".into()))?;
    let (reviewer, investigator) = (service.reviewer(key), service.investigator(None));

    let note = NewClaim::new("Tests run with cargo test")
        .citing(Citation::new(Quality::ToolResult, "ci-log"));
    let belief = agent.remember(&note)?.state.belief_id.to_string();
    assert!(agent.recall(&Query::default())?.accepted.is_empty());

    reviewer.promote(&[&belief], "checked against the CI log")?;
    assert_eq!(agent.recall(&Query::default())?.accepted[0].statement, note.statement);
    assert!(investigator.verify()?.ok);
    Ok(())
}
