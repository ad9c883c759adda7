//! The context files that a strict scan would refuse.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use crate::{
    Result,
    context::{Reach, Reviews, Survey},
    text::printable,
};

const FILES_NAMED: usize = 8;

/// The path of each file, with the code of its first violation.
pub(super) struct Unapproved {
    root: PathBuf,
    files: BTreeMap<String, &'static str>,
}

impl Unapproved {
    pub fn find(root: &Path, reviews: &Reviews) -> Result<Self> {
        let mut files = BTreeMap::new();
        for finding in Survey::take(root, reviews, &Reach::default())?.violations() {
            files.entry(finding.path.clone().unwrap_or_default()).or_insert(finding.code);
        }
        Ok(Self { root: root.to_owned(), files })
    }

    /// Keeps only the files whose real path is wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(&Path) -> bool) {
        self.files.retain(|path, _| is_wanted(&self.root.join(path)));
    }

    /// One sentence, or none if all is approved. Whoever planted a file chose its name, so a name
    /// is quoted and cut short.
    pub fn describe(&self) -> Option<String> {
        let named = self.files.iter().take(FILES_NAMED);
        let mut list: Vec<_> =
            named.map(|(path, code)| format!("{:?} ({code})", short(path))).collect();
        if self.files.len() > FILES_NAMED {
            list.push(format!("and {} more", self.files.len() - FILES_NAMED));
        }
        (!list.is_empty())
            .then(|| format!("Credence: context is not approved: {}.", list.join(", ")))
    }
}

fn short(path: &str) -> String {
    const LIMIT_BYTES: usize = 100;
    let path = printable(path);
    let start = (path.len().saturating_sub(LIMIT_BYTES)..).find(|at| path.is_char_boundary(*at));
    start.filter(|start| *start > 0).map_or(path.clone(), |start| format!("...{}", &path[start..]))
}
