//! Versions of a file that git still holds, for a reviewer whose machine never approved them.

use std::{io, path::Path, time::Duration};

use ledger_format::Hash;

use crate::{
    context::inventory::Content,
    local_git,
    process::{self, Limits},
};

/// Of the commits that changed the file, on any branch, the newest this many are looked at.
const MAX_COMMITS: &str = "--max-count=200";
const LIMITS: Limits = Limits { time: Duration::from_secs(10), output_bytes: 32 << 20 };

/// The bytes with this digest, if some commit of the project has them at `path`.
pub(crate) fn version_in_git(root: &Path, path: &str, digest: Hash) -> Option<Vec<u8>> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let git = |arguments: &[&str], input: &[u8]| {
        let mut git = local_git::command(top);
        git.arg("--literal-pathspecs").args(arguments);
        let mut output = Vec::new();
        io::copy(&mut process::run(&mut git, input, LIMITS).ok()?, &mut output).ok().map(|_| output)
    };
    let file = root.strip_prefix(top).ok()?.join(path);
    let log = [
        "log",
        "--all",
        "--full-history",
        "--root",
        "-m",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--format=",
    ];
    let changes = git(&[&log[..], &[MAX_COMMITS, "--", file.to_str()?]].concat(), b"")?;
    // Each change is `:MODE MODE OLD NEW STATUS`, and then its path.
    let changes = String::from_utf8_lossy(&changes);
    let blobs =
        changes.lines().filter(|it| it.starts_with(':')).filter_map(|it| it.split(' ').nth(3));
    let list: String = blobs.map(|blob| format!("{blob}\n")).collect();
    let objects = git(&["cat-file", "--batch=%(objectsize)"], list.as_bytes())?;
    let mut rest = &objects[..];
    while let Some(end) = memchr::memchr(b'\n', rest) {
        let size = String::from_utf8_lossy(&rest[..end]).parse::<usize>();
        rest = &rest[end + 1..];
        // A blank line follows each blob, and a deletion names no object.
        let Ok(size) = size else { continue };
        let (bytes, after) = rest.split_at_checked(size)?;
        let content = Content::new(bytes.to_vec());
        if content.digest == digest {
            return Some(content.bytes);
        }
        rest = after;
    }
    None
}
