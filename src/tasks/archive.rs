//! The folder that keeps specs, results, reports and saved tool output.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    Workspace,
    documents::{DOCUMENT_LIMIT_BYTES, TaskSpec},
    quote::hash_text,
    settings::{self, SETTINGS_FILE},
    workspace::Place,
};
use crate::{
    Error, Result,
    text::{compact_json, read_text},
};

const IGNORE_ALL: &str = "*\n";
/// As the Cache Directory Tagging Specification has it.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// So that an endless pipe does not fill the disk.
pub(super) const FILE_LIMIT_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, Copy)]
pub(super) enum Folder {
    Specs,
    Results,
    /// A result's coverage before it was shortened to fit.
    Coverage,
    Reports,
}

/// Tool output that a task can now take as an input.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SavedOutput {
    /// From the project's root.
    pub path: String,
    /// The tool's name.
    pub tool: String,
    /// How a citation names the call's arguments.
    pub args_hash: String,
}

impl Workspace {
    /// Keeps the output of a call to `tool`, in place of any earlier output for the same arguments.
    pub fn save_tool_output(
        &self,
        tool: &str,
        args: &Value,
        output: impl Read,
    ) -> Result<SavedOutput> {
        if !self.settings.persist.enabled {
            return Err(Error::input(
                "persist-disabled",
                "this project keeps no tool output",
                format!("set `persist.enabled: true` in `{SETTINGS_FILE}`"),
            ));
        }
        let args_hash = args_hash(args);
        let place = self.tool_output(tool, &args_hash)?;
        // Tool output may hold secrets, so git is kept away before any is written.
        let ignore = self.archived("tool-output/.gitignore")?.file;
        if !ignore.exists() {
            write(&ignore, IGNORE_ALL.as_bytes())?;
        }
        mark_as_output(&ignore)?;
        write(&place.file, output)?;
        Ok(SavedOutput { path: place.name, tool: tool.into(), args_hash })
    }

    /// Where the output of a call is, if it was saved.
    pub(super) fn tool_output(&self, tool: &str, args_hash: &str) -> Result<Place> {
        let call = Sha256::digest(format!("{tool}\n{}", args_hash.to_ascii_lowercase()));
        self.archived(&format!("tool-output/{}.txt", hex::encode(&call[..16])))
    }

    pub(super) fn keep(
        &self,
        kind: Folder,
        task_id: &str,
        document: &impl Serialize,
    ) -> Result<()> {
        if !self.settings.persist.enabled {
            return Ok(());
        }
        let file = self.shelved(kind, task_id)?;
        // Quotes may hold secrets too. A folder that was there before may be the user's own.
        let ignore = file.with_file_name(".gitignore");
        if file.parent().is_some_and(|folder| !folder.exists()) {
            write(&ignore, IGNORE_ALL.as_bytes())?;
        }
        mark_as_output(&ignore)?;
        write(&file, (compact_json(document) + "\n").as_bytes())
    }

    /// Notes that this user ran `spec` here. If that fails, verifying needs `--spec`.
    pub(super) fn note_outside_run(&self, spec: &TaskSpec) {
        if let Some(note) = self.outside_run_note(spec).filter(|_| self.settings.persist.enabled) {
            _ = write(&note, io::empty());
        }
    }

    fn outside_run_note(&self, spec: &TaskSpec) -> Option<PathBuf> {
        let run =
            Sha256::digest(format!("{}\n{}", self.root.display(), compact_json(&spec.inputs)));
        Some(self.user_folder.as_ref()?.join("tasks").join(hex::encode(run)))
    }

    /// The spec that last ran under this id. Whoever wrote a result may have put this file there
    /// too, so its inputs open nothing outside the root unless this user really ran them.
    pub(super) fn kept_spec(&self, task_id: &str) -> Option<TaskSpec> {
        let file = self.shelved(Folder::Specs, task_id).ok().filter(|file| file.is_file())?;
        let mut spec = TaskSpec::parse(&read_text(&file, DOCUMENT_LIMIT_BYTES).ok()?).ok()?;
        if !self.outside_run_note(&spec).is_some_and(|note| note.exists()) {
            spec.inputs.clear();
        }
        Some(spec)
    }

    fn shelved(&self, kind: Folder, task_id: &str) -> Result<PathBuf> {
        let folder = match kind {
            Folder::Specs => "task-specs",
            Folder::Results => "results",
            Folder::Coverage => "coverage",
            Folder::Reports => "verify",
        };
        Ok(self.archived(&format!("{folder}/{}.json", file_stem(task_id)))?.file)
    }

    /// Anyone who can edit the project sets `persist.dir`, so it may not lead out of the project.
    fn archived(&self, path: &str) -> Result<Place> {
        let place = self.place(Path::new(&self.settings.persist.dir).join(path));
        if !place.inside {
            let cause = format!("`persist.dir` leads to `{}`, outside the project", place.name);
            return Err(settings::invalid(cause));
        }
        Ok(place)
    }
}

/// SHA-256 of the arguments as compact JSON with sorted keys.
pub(super) fn args_hash(args: &Value) -> String {
    let mut args = args.clone();
    args.sort_all_objects();
    hash_text(args.to_string().as_bytes())
}

/// The id itself if it is a plain file name, and otherwise its hash.
fn file_stem(task_id: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if task_id.len() <= 128 && task_id.bytes().all(plain) && !task_id.starts_with('.') {
        return task_id.into();
    }
    hex::encode(&Sha256::digest(task_id)[..16])
}

/// By default the archive lies in an agent's folder, where a scan takes every file for context unless
/// its folder has this tag. Only a folder of ours gets one, as its `.gitignore` shows.
fn mark_as_output(ignore: &Path) -> Result<()> {
    let tag = ignore.with_file_name("CACHEDIR.TAG");
    let is_ours = || read_text(ignore, IGNORE_ALL.len() as u64).is_ok_and(|it| it == IGNORE_ALL);
    if !tag.exists() && is_ours() { write(&tag, CACHE_TAG.as_bytes()) } else { Ok(()) }
}

fn write(path: &Path, content: impl Read) -> Result<()> {
    let failed = |cause| Error::io("write", path, cause);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
    let mut file = AtomicWriteFile::open(path).map_err(failed)?;
    let length = io::copy(&mut content.take(FILE_LIMIT_BYTES + 1), &mut file).map_err(failed)?;
    if length > FILE_LIMIT_BYTES {
        return Err(Error::input(
            "too-large",
            format!("the output is over the limit of {FILE_LIMIT_BYTES} bytes, and was not kept"),
            "write it to a file, and give that file as the task's input",
        ));
    }
    file.commit().map_err(failed)
}
