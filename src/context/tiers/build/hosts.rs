//! Which files hold the bridge.

use std::collections::BTreeSet;

use super::Omission;
use crate::{
    Error, Result,
    context::{
        Finding, Loading,
        finding::Code,
        inventory::File,
        providers::Provider,
        tiers::{Library, block},
    },
};

/// The file that most providers read.
const COMMON: &str = "AGENTS.md";
const OWN_FILES: &[(&str, &str)] = &[
    ("codex", COMMON),
    ("claude", "CLAUDE.md"),
    ("gemini", "GEMINI.md"),
    ("warp", "WARP.md"),
    ("hermes", ".hermes.md"),
    ("copilot", ".github/copilot-instructions.md"),
];

/// The real paths of the hosts, present or to be made, and the files passed over.
pub(super) fn choose(
    library: &Library,
    providers: &[String],
) -> Result<(BTreeSet<String>, Vec<Omission>)> {
    let inventory = &library.survey.inventory;
    let mut names = BTreeSet::new();
    for name in providers {
        let provider = Provider::named(name)?;
        names.insert(file_for(library, provider).ok_or_else(|| {
            let message =
                format!("{} reads no instruction file that could hold the bridge", provider.id);
            Error::input("unknown-provider", message, "leave `--provider` out, or name another")
        })?);
    }
    // Every block is kept current, or it would scan as stale.
    let holders = inventory.files.iter().filter(|file| block::is_host(file));
    let mut hosts: BTreeSet<_> = holders.map(|file| file.path.clone()).collect();
    if providers.is_empty() {
        names.extend(
            OWN_FILES.iter().map(|(_, name)| *name).filter(|name| inventory.find(name).is_some()),
        );
    }
    if names.is_empty() && hosts.is_empty() {
        let in_use =
            inventory.in_use.iter().filter(|id| OWN_FILES.iter().any(|(own, _)| own == *id));
        names.extend(in_use.filter_map(|id| file_for(library, Provider::named(id).ok()?)));
        names.extend(names.is_empty().then_some(COMMON));
    }

    let mut skipped = Vec::new();
    for name in &names {
        let Some(file) = inventory.find(name) else {
            hosts.insert((*name).to_owned());
            continue;
        };
        let imported =
            names.iter().filter_map(|name| inventory.find(name)).find(|it| imports(file, it));
        let is_severed = |note: &Finding| {
            note.code == Code::LinkNotCheckedOut.id() && note.path.as_deref() == Some(&file.path)
        };
        let reason = match imported {
            _ if hosts.contains(&file.path) => continue,
            _ if file.content.is_err() => "it leaves the project or cannot be read".to_owned(),
            _ if inventory.notes.iter().any(is_severed) => {
                "it is a link, checked out as a plain file".to_owned()
            }
            Some(imported) => format!("it imports `{}`, which has the bridge", imported.path),
            None => {
                hosts.insert(file.path.clone());
                continue;
            }
        };
        skipped.push(Omission { path: (*name).to_owned(), reason });
    }
    Ok((hosts, skipped))
}

/// The provider's own file, unless making it would stop the provider reading one that is there.
fn file_for(library: &Library, provider: &Provider) -> Option<&'static str> {
    let exists = |name: &str| library.survey.inventory.find(name).is_some();
    let own = OWN_FILES.iter().find(|(id, _)| *id == provider.id).map(|(_, name)| *name);
    let own = own
        .or_else(|| provider.instruction_names().find(|name| *name == COMMON))
        .or_else(|| provider.instruction_names().next())?;
    let would_choose = |name| provider.chooses(name, |other| other == own || exists(other));
    let mut read_now =
        provider.instruction_names().filter(|name| exists(name) && provider.chooses(name, exists));
    match would_choose(own) {
        true => read_now.find(|name| !would_choose(name)).or(Some(own)),
        false => read_now.next(),
    }
}

/// Whether each session that reads `file` gets `other` through it. Only `AGENTS.md` is relied on,
/// so two files that import each other are not both passed over.
fn imports(file: &File, other: &File) -> bool {
    let mut owners = OWN_FILES.iter().filter(|(_, name)| file.paths().any(|path| path == *name));
    let line = format!("@{COMMON}");
    let has_line = |text: &str| {
        text.split_whitespace().any(|word| word.replace("@./", "@").trim_end_matches('.') == line)
    };
    file.path != other.path
        && other.paths().any(|path| path == COMMON)
        && owners.all(|(id, _)| {
            Provider::named(id).is_ok_and(|it| it.import_hops > 0)
                && other.loading_by(id) == Some(Loading::Startup)
        })
        && file.text().is_some_and(|text| has_line(&text))
}
