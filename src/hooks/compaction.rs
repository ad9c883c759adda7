//! Tells when a client has summarised its history, and the briefing with it.
//!
//! Claude Code and Codex then run the start hook again, and need nothing from here.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use ledger_format::Hash;

use super::{Call, Client, briefing};
use crate::{project::Project, text};

/// A hook runs after every tool, so a summary that is news lies near the end.
const TRANSCRIPT_TAIL_BYTES: u64 = 1 << 20;
const GEMINI_SUMMARY: &str = "<state_snapshot>";

/// Copilot CLI and Cursor announce a compaction, at a point where nothing can be said to the model.
pub(super) fn note(call: &Call, project: &Project) {
    if let Some(marker) = marker(call, project) {
        _ = marker.parent().map(fs::create_dir_all);
        _ = fs::write(marker, "");
    }
}

/// Whether the briefing must be given again. The caller does so, or the chance is gone.
pub(super) fn take(call: &Call, project: &Project) -> bool {
    match (call.client, &call.input.transcript_path) {
        // Gemini CLI announces one before every request, whether or not it follows.
        (Client::Gemini, Some(transcript)) => is_summary_newer(transcript).unwrap_or(false),
        _ => marker(call, project).is_some_and(|marker| fs::remove_file(marker).is_ok()),
    }
}

fn marker(call: &Call, project: &Project) -> Option<PathBuf> {
    if !matches!(call.client, Client::Copilot | Client::Cursor) {
        return None;
    }
    let session = Hash(text::digest(call.input.session_id.to_string().as_bytes()));
    Some(project.existing_store().ok()?.1.0.join(format!("compacted/{session:.16}")))
}

fn is_summary_newer(transcript: &Path) -> io::Result<bool> {
    let (mut file, mut tail) = (File::open(transcript)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TRANSCRIPT_TAIL_BYTES)))?;
    file.take(TRANSCRIPT_TAIL_BYTES).read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let mut records = tail.lines().rev();
    let last = records.find(|it| it.contains(GEMINI_SUMMARY) || it.contains(briefing::FIRST_WORDS));
    Ok(last.is_some_and(|record| record.contains(GEMINI_SUMMARY)))
}
