//! What `setup claude` does with the notes that Claude Code has kept for itself.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    Result,
    cli::{
        Session,
        output::{count, warn},
    },
    context::inventory::Home,
    service::import::{Format, Import},
    text::printable,
};

/// Whether the notes may be imported.
#[derive(Clone, Copy)]
pub(super) enum Consent {
    Given,
    Withheld,
    Ask,
}

#[derive(Serialize)]
pub(super) struct AutoMemory {
    kept: bool,
    /// The folders that hold notes.
    folders: Vec<PathBuf>,
    notes: u64,
    /// How many of them went into the ledger, if they were imported.
    imported: Option<u64>,
}

impl AutoMemory {
    pub fn settle(session: &Session, kept: bool, consent: Consent) -> Result<Self> {
        let root = session.root()?;
        let mut memory = Self { kept, folders: Vec::new(), notes: 0, imported: None };
        for folder in Home::of_user().iter().flat_map(|home| home.auto_memory_folders(&root)) {
            let read = notes_in(&folder).preview().ok().and_then(|summary| summary.dry_run);
            if let Some(read) = read.filter(|read| read.readable > 0) {
                memory.notes += read.readable;
                memory.folders.push(folder);
            }
        }
        let is_wanted = || match consent {
            Consent::Given => true,
            Consent::Withheld => false,
            Consent::Ask => {
                !session.json
                    && session.project().is_ok_and(|it| !it.lacks_ledger())
                    && memory.ask()
            }
        };
        if memory.notes > 0 && is_wanted() {
            for folder in &memory.folders {
                let summary = session.agent()?.import(&notes_in(folder))?;
                summary.warnings.iter().for_each(|warning| warn(warning));
                *memory.imported.get_or_insert(0) += summary.imported;
            }
        }
        Ok(memory)
    }

    pub fn describe(&self) -> String {
        let state = match self.kept {
            true => {
                "Claude Code's auto-memory is kept. The hooks treat it as unapproved context until you run `credence accept`."
            }
            false => {
                "This turns off Claude Code's auto-memory in this project, since it reaches the model unreviewed. Its files stay; --keep-auto-memory leaves it on."
            }
        };
        let folders: Vec<_> =
            self.folders.iter().map(|it| printable(&it.to_string_lossy())).collect();
        let notes = match self.imported {
            Some(imported) => {
                format!("\nImported {} for `credence review`.", count(imported as usize, "note"))
            }
            None if self.notes == 0 => String::new(),
            None => format!(
                "\nIt has {} in {}. To import them for review, run this again with --import-auto-memory.",
                count(self.notes as usize, "note"),
                folders.join(" and ")
            ),
        };
        format!("{state}{notes}")
    }

    fn ask(&self) -> bool {
        let notes = count(self.notes as usize, "note");
        let question = format!("Claude Code's auto-memory has {notes}. Import them for review?");
        io::stdin().is_terminal()
            && dialoguer::Confirm::new()
                .with_prompt(question)
                .default(true)
                .interact()
                .unwrap_or(false)
    }
}

fn notes_in(folder: &Path) -> Import {
    Import { path: folder.to_owned(), format: Format::ClaudeMemory, scope: None, sensitivity: None }
}
