//! `credence model`

use std::path::PathBuf;

use serde_json::json;

use crate::{
    Result,
    cli::{Outcome, Session, output::count},
    model,
    service::ModelStatus,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Download a model, or copy one from a folder, for all of your projects
    Install {
        /// `english` (91 MB, the default), `multilingual` (480 MB), or a folder that holds a model
        #[arg(value_name = "NAME or FOLDER")]
        source: Option<PathBuf>,
    },
    /// Make the vectors that this project still lacks
    Index,
    /// Check the installed model, and count this project's vectors
    Status,
    /// Delete the installed model, so that recall goes by keywords
    Remove,
}

pub(super) fn run(command: &Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Install { source } => {
            model::install(source.as_deref())?;
            session.print(&session.service()?.model_status()?, describe)
        }
        Command::Index => session.print(&session.service()?.index_vectors()?, |made| {
            let (beliefs, assets) = (count(made.embedded, "belief"), count(made.assets, "asset"));
            format!("Made vectors for {beliefs} and {assets}. None is missing.")
        }),
        Command::Status => {
            let status = session.service()?.model_status()?;
            session.print(&status, describe)?;
            Ok(Outcome::passed(status.problem.is_none()))
        }
        Command::Remove => {
            let removed = model::remove()?;
            let said = if removed { "Removed the model." } else { "No model is installed." };
            session
                .print(&json!({"removed": removed}), |_| format!("{said} Recall goes by keywords."))
        }
    }
}

fn describe(status: &ModelStatus) -> String {
    let model = match (&status.problem, &status.name) {
        (Some(problem), _) => {
            format!(
                "Recall goes by keywords, because {problem}. `credence model install` mends that."
            )
        }
        (None, Some(name)) => {
            let megabytes = status.bytes.div_ceil(1_000_000);
            format!("{} is installed ({megabytes} MB).", crate::text::printable(name))
        }
        (None, None) => "No model is installed, so recall matches only shared words. \
            `credence model install` downloads one (91 MB), which runs on this machine."
            .to_owned(),
    };
    match (status.vectors, status.missing_vectors) {
        (Some(vectors), Some(0)) => format!("{model}\nEvery belief here has a vector ({vectors})."),
        (_, Some(missing)) => format!(
            "{model}\nVectors are missing for {}. Make them with `credence model index`.",
            count(missing, "belief")
        ),
        _ => model,
    }
}
