//! `credence labels`

use std::path::Path;

use serde_json::json;

use super::wording;
use crate::{
    At, FileLabel, LabelChange, Result,
    cli::{
        Outcome, Session,
        output::{count, table},
    },
    forensics::spell_path,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// What the ledger had recorded at a position or time [default: the files on disk]
    #[arg(long)]
    at: Option<At>,
    /// List every recorded change
    #[arg(long, conflicts_with = "at")]
    history: bool,
}

pub(super) fn run(
    Arguments { paths, at, history }: Arguments,
    session: &Session,
) -> Result<Outcome> {
    let (investigator, root) = (session.investigator()?, session.root()?);
    let spell = |typed: &String| spell_path(&root, &session.spelled_from_root(typed)?);
    let folders = paths.iter().map(spell).collect::<Result<Vec<_>>>()?;
    let is_wanted = |file: &FileLabel| {
        folders.is_empty() || folders.iter().any(|folder| Path::new(&file.path).starts_with(folder))
    };
    if history {
        let mut changes = investigator.label_history()?;
        changes.retain(|change| is_wanted(&change.file));
        return session.print(&json!({"changes": changes}), |_| describe_history(&changes));
    }
    let (moment, mut files) = match at {
        Some(at) => investigator.labels_at(at).map(|(moment, files)| (Some(moment), files))?,
        None => (None, investigator.labels()?),
    };
    files.retain(is_wanted);
    session.print(&json!({"at": moment, "files": files}), |_| {
        let when = moment
            .map_or("On disk now".to_owned(), |it| format!("As recorded at {}", it.describe()));
        let head = format!("{when}: {}.", count(files.len(), "file"));
        wording::paragraphs([(true, head), (!files.is_empty(), wording::labels(&files))])
    })
}

fn describe_history(changes: &[LabelChange]) -> String {
    if changes.is_empty() {
        return "No label is recorded; `baseline approve` and `scan --record` record them."
            .to_owned();
    }
    let row = |LabelChange { position, time, principal, kind, file }: &LabelChange| {
        let [trust, review, version] = wording::label(file);
        let kind = kind.map(|kind| kind.to_string()).unwrap_or_default();
        [
            position.to_string(),
            wording::local(time),
            principal.clone(),
            kind,
            file.path.clone(),
            trust,
            review,
            version,
        ]
    };
    table(
        ["POS", "TIME", "WHO", "KIND", "FILE", "LABEL", "REVIEW", "VERSION"],
        changes.iter().map(row),
    )
}
