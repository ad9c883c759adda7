//! The version of a file that was cited. The log holds only its digest.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use ledger_format::Hash;
use sha2::{Digest, Sha256};

use crate::{
    beliefs::CitedFile,
    local_git,
    project::Project,
    store::{Folder, durable},
    text,
};

/// A larger file is compared by its digest alone.
pub(super) const MAX_COMPARED_BYTES: usize = 1 << 20;

/// How many of the commits that changed a file are searched.
const MAX_COMMITS: &str = "--max-count=30";

/// How long a read takes it that git still lacks a version.
const SEARCH_AGAIN_AFTER: Duration = Duration::from_secs(600);

pub(super) fn cache_in(store: &Folder) -> PathBuf {
    store.derived().join("cited")
}

/// Keeps the version that is being cited, since git may never see it. Without the copy a later edit
/// is only judged more strictly, so a failure is no error.
pub(in crate::beliefs) fn keep_copy(root: &Path, path: &str, bytes: &[u8]) {
    if let Ok((_, store)) = Project::find(root).and_then(|project| project.existing_store()) {
        write_copy(&cache_in(&store), path, bytes);
    }
}

/// Its text, with CRLF folded: from the copy, from the start of the file as it is `now`, or from git.
pub(super) fn find(
    root: &Path,
    cache: Option<&Path>,
    path: &str,
    digest: Hash,
    now: Option<&CitedFile>,
    trusts_last_search: bool,
) -> Option<String> {
    let is_cited = |bytes: &Vec<u8>| Hash(text::digest(bytes)) == digest;
    let copy = cache.and_then(|cache| fs::read(cache.join(digest.to_string())).ok());
    let from_git = || {
        let missed = cache.map(|cache| (cache, cache.join(format!("{digest}.missed"))));
        let age = missed.as_ref().and_then(|(_, it)| crate::time::file_age(it.metadata()));
        if trusts_last_search && age.is_some_and(|age| age < SEARCH_AGAIN_AFTER) {
            return None;
        }
        let found = committed_versions(root, path).find(is_cited);
        if let Some((cache, note)) = missed.filter(|_| found.is_none()) {
            _ = durable::make_folder(cache).map(|()| fs::write(note, "\n"));
        }
        found
    };
    let bytes = copy.filter(is_cited).or_else(|| {
        let appended_to = now.and_then(CitedFile::text).and_then(|text| start_of(text, digest));
        let bytes = appended_to.or_else(from_git)?;
        cache.iter().for_each(|cache| write_copy(cache, path, &bytes));
        Some(bytes)
    })?;
    Some(text::decode(&bytes)?.replace("\r\n", "\n"))
}

/// Credentials are neither stored a second time nor shown.
pub(super) fn may_be_copied(path: &str, text: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    text.len() <= MAX_COMPARED_BYTES
        && !name.split('.').any(|part| matches!(part, "env" | "envrc"))
        && text::credentials::detect(text).is_empty()
}

fn write_copy(cache: &Path, path: &str, bytes: &[u8]) {
    let file = cache.join(Hash(text::digest(bytes)).to_string());
    let is_new = file.metadata().map_or(true, |copy| copy.len() != bytes.len() as u64);
    if is_new && text::decode(bytes).is_some_and(|text| may_be_copied(path, &text)) {
        _ = durable::make_folder(cache).map(|()| fs::write(file, bytes));
    }
}

/// The first lines of `text` that have this digest.
fn start_of(text: &str, digest: Hash) -> Option<Vec<u8>> {
    let (mut hasher, mut end) = (Sha256::new(), 0);
    let mut pieces = text.split_inclusive('\n').flat_map(|line| {
        let body = line.trim_end_matches('\n');
        [body, &line[body.len()..]]
    });
    let reaches_digest = |piece: &str| {
        hasher.update(piece);
        end += piece.len();
        hasher.clone().finalize()[..] == digest.0
    };
    (text.len() <= MAX_COMPARED_BYTES && pieces.any(reaches_digest))
        .then(|| text.as_bytes()[..end].to_vec())
}

/// The newest first. There are none without git.
fn committed_versions(root: &Path, path: &str) -> impl Iterator<Item = Vec<u8>> {
    let git = move |arguments: &[&str]| {
        local_git::output(local_git::command(root).arg("--literal-pathspecs").args(arguments))
    };
    let commits = git(&["rev-list", MAX_COMMITS, "HEAD", "--", path]).unwrap_or_default();
    let commits: Vec<_> = String::from_utf8_lossy(&commits).lines().map(str::to_owned).collect();
    let blobs = commits.into_iter().map(move |commit| format!("{commit}:./{path}"));
    let versions = blobs.filter_map(move |blob| git(&["cat-file", "blob", &blob]));
    versions.take_while(|bytes| bytes.len() <= MAX_COMPARED_BYTES)
}
