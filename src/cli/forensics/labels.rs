//! `credence labels`

use std::path::Path;

use serde_json::json;

use super::{from_root, inspect, wording};
use crate::{
    At, Result,
    cli::{Outcome, Session},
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
}

pub(super) fn run(Arguments { paths, at }: Arguments, session: &Session) -> Result<Outcome> {
    let (folders, (moment, mut files)) = inspect(session, |ledger, _| {
        let spell = |typed: &String| spell_path(ledger.root(), &from_root(ledger, typed));
        let labels = match at {
            Some(at) => ledger.labels_at(at).map(|(moment, files)| (Some(moment), files))?,
            None => (None, ledger.labels()?),
        };
        Ok((paths.iter().map(spell).collect::<Result<Vec<_>>>()?, labels))
    })?;
    files.retain(|it| {
        folders.is_empty() || folders.iter().any(|folder| Path::new(&it.path).starts_with(folder))
    });
    session.print(&json!({"at": moment, "files": files}), |_| {
        let when = moment
            .map_or("On disk now".to_owned(), |it| format!("As recorded at {}", it.describe()));
        let head = format!("{when}: {}.", wording::count(files.len(), "file"));
        wording::paragraphs([(true, head), (!files.is_empty(), wording::labels(&files))])
    })
}
