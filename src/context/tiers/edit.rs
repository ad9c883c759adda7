//! Changes to the project's files. All are checked before the first is made.

use std::{fs, io::ErrorKind, path::Path};

use super::catalogue::exact_text;
use crate::{
    Error, Result,
    context::{
        finding::argument,
        inventory::{self, File},
    },
    store::durable,
};

#[derive(Debug, Clone)]
pub(super) struct Edit {
    /// The real path, so that links to it stay links.
    pub path: String,
    /// `None` if there is to be no such file yet.
    pub before: Option<String>,
    /// `None` to remove it.
    pub after: Option<String>,
}

/// Makes `edits` in order, unless a file is no longer as it was read.
pub(super) fn apply(root: &Path, edits: &[Edit]) -> Result<()> {
    edits.iter().try_for_each(|edit| require_as_read(root, edit))?;
    for Edit { path, after, .. } in edits {
        let path = root.join(path);
        let Some(after) = after else {
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
            continue;
        };
        let folder = path.parent().unwrap_or(root);
        fs::create_dir_all(folder).map_err(|cause| Error::io("make", folder, cause))?;
        durable::write_file(&path, after.as_bytes())?;
    }
    Ok(())
}

/// The text of a file that is to be edited in place.
pub(super) fn editable_text(file: &File) -> Result<&str> {
    exact_text(file).ok_or_else(|| {
        Error::input(
            "not-text",
            format!(
                "`{}` is not a UTF-8 text file inside the project, so nothing was written",
                file.path
            ),
            "save it as UTF-8; `credence scan` says what else may be wrong with it",
        )
    })
}

/// The command by which a reviewer approves `paths`.
pub(super) fn approval_command<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let paths: Vec<_> = paths.map(argument).collect();
    format!("credence baseline approve --confirm-reviewed {}", paths.join(" "))
}

fn require_as_read(root: &Path, Edit { path, before, .. }: &Edit) -> Result<()> {
    let full = root.join(path);
    let is_link = |part: &Path| part.is_symlink();
    if let Some(link) = full.ancestors().take_while(|part| *part != root).find(|part| is_link(part))
    {
        return Err(Error::input(
            "in-the-way",
            format!(
                "`{}` is a link, so nothing was written",
                link.strip_prefix(root).unwrap_or(link).display()
            ),
            "remove the link, or point it at a file of the project",
        ));
    }
    let is_as_read = match before {
        Some(before) => inventory::read(&full).is_ok_and(|bytes| bytes == before.as_bytes()),
        None => fs::symlink_metadata(&full).is_err_and(|cause| cause.kind() == ErrorKind::NotFound),
    };
    is_as_read.then_some(()).ok_or_else(|| {
        Error::input(
            "in-the-way",
            format!(
                "`{path}` changed meanwhile or is hidden from the scan, so nothing was written"
            ),
            "run the command again; if the signed policy excludes the file, take it off `exclude`",
        )
    })
}
