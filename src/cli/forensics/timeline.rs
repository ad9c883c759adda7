//! `credence timeline`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{
    Error, Result, Sensitivity, Timeline,
    cli::{Outcome, Session, output::warn},
    store::durable::write_file,
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The page to write
    #[arg(value_name = "FILE.html")]
    file: PathBuf,
    /// Leave out text that is more sensitive than this
    #[arg(long, value_name = "SENSITIVITY", default_value = "internal")]
    up_to: Sensitivity,
    /// Hold the page's audit to this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

pub(super) fn run(
    Arguments { file, up_to, checkpoint }: Arguments,
    session: &Session,
) -> Result<Outcome> {
    require_html(&file)?;
    session.service_with(session.pins(checkpoint.as_deref(), None)?, None)?;
    let Timeline { html, audit } = session.investigator()?.timeline(up_to)?;
    write_file(&file, html.as_bytes())?;
    if !audit.ok {
        warn("the ledger fails its audit; the page lists the findings");
    }
    let name = file.display().to_string();
    session.print(
        &json!({"file": name, "events": audit.events, "ok": audit.ok, "up_to": up_to}),
        |_| {
            format!("Wrote {}: {} events, with text up to {up_to}.", printable(&name), audit.events)
        },
    )
}

/// `timeline CLAUDE.md`, typed as `why` and `trace` are, must not replace that file.
pub(super) fn require_html(file: &Path) -> Result<()> {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "html" || extension == "htm" {
        return Ok(());
    }
    let message = format!("`{}` does not end in .html", file.display());
    Err(Error::input("bad-path", message, "name the page to write, such as incident.html"))
}
