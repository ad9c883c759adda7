//! Finds where a cited file has gone, by its content, so that `mv` is followed as `git mv` is.

use std::{
    cell::{OnceCell, RefCell},
    collections::{HashMap, HashSet},
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
};

use ledger_format::Hash;

use super::earlier::MAX_COMPARED_BYTES;
use crate::{project::relative_path, store::durable, text};

const MAX_FILES_LISTED: usize = 20_000;
const MAX_FILES_READ: usize = 200;

/// Git's own threshold for a rename.
const MIN_SHARE_KEPT: f32 = 0.5;

#[derive(Default)]
pub(super) struct Renames {
    /// The files that git does not ignore, each with its size. Listed when first needed.
    files: OnceCell<Vec<(PathBuf, u64)>>,
    /// Each file is read once, however many cited files are gone.
    read: RefCell<HashMap<PathBuf, Option<Candidate>>>,
}

struct Candidate {
    /// From the root.
    path: String,
    digest: Hash,
    /// The hashes of its distinct lines. Worked out when first needed.
    lines: OnceCell<HashSet<u64>>,
}

impl Renames {
    /// The path of the file that is most like the cited version of `path`, whose text is `earlier`.
    pub fn follow(
        &self,
        root: &Path,
        cache: Option<&Path>,
        path: &str,
        digest: Hash,
        earlier: Option<&str>,
    ) -> Option<String> {
        let lines = earlier.map(distinct_lines).unwrap_or_default();
        let rated = |file: &Path| {
            let mut read = self.read.borrow_mut();
            let entry = read.entry(file.to_owned()).or_insert_with(|| Candidate::of(root, file));
            let candidate = entry.as_ref()?;
            let share = if candidate.digest == digest {
                f32::INFINITY
            } else if lines.is_empty() {
                return None;
            } else {
                let others = candidate.lines.get_or_init(|| lines_of(file).unwrap_or_default());
                lines.intersection(others).count() as f32 / lines.len().max(others.len()) as f32
            };
            (share >= MIN_SHARE_KEPT).then(|| (share, candidate.path.clone()))
        };
        let note = cache.map(|cache| cache.join(format!("{digest}.moved")));
        let noted = note.as_ref().and_then(|note| fs::read_to_string(note).ok());
        if let Some((_, path)) = noted.and_then(|path| rated(&root.join(path))) {
            return Some(path);
        }
        let candidates = self.likeliest(root, Path::new(path), earlier.map(str::len));
        let rated = candidates.into_iter().filter_map(rated);
        let (_, found) = rated.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        if let Some((cache, note)) = cache.zip(note) {
            _ = durable::make_folder(cache).map(|()| fs::write(note, &found));
        }
        Some(found)
    }

    /// Those with the same name first, then the same extension, and then the nearest in size.
    fn likeliest(&self, root: &Path, old: &Path, old_size: Option<usize>) -> Vec<&Path> {
        let mut files: Vec<_> = self.files.get_or_init(|| list(root)).iter().collect();
        files.sort_by_cached_key(|(file, size)| {
            let distance = old_size.map(|old| size.abs_diff(old as u64));
            let is_other_kind = distance != Some(0) && file.extension() != old.extension();
            (file.file_name() != old.file_name(), is_other_kind, distance, file)
        });
        files.into_iter().take(MAX_FILES_READ).map(|(file, _)| file.as_path()).collect()
    }
}

impl Candidate {
    fn of(root: &Path, file: &Path) -> Option<Self> {
        let path = relative_path(root, file).filter(|_| file.is_file())?;
        let bytes =
            text::read_bytes(file, MAX_COMPARED_BYTES as u64).ok().filter(|it| !it.is_empty())?;
        Some(Self { path, digest: Hash(text::digest(&bytes)), lines: OnceCell::new() })
    }
}

fn lines_of(file: &Path) -> Option<HashSet<u64>> {
    let bytes = text::read_bytes(file, MAX_COMPARED_BYTES as u64).ok()?;
    Some(distinct_lines(&text::decode(&bytes)?))
}

fn list(root: &Path) -> Vec<(PathBuf, u64)> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).filter_entry(|it| it.file_name() != ".git" && it.file_name() != ".credence");
    let sized = walk.build().flatten().take(MAX_FILES_LISTED).filter_map(|entry| {
        let size = entry.metadata().ok().filter(|it| it.is_file())?.len();
        Some((entry.into_path(), size))
    });
    sized.collect()
}

/// Without those, such as a lone brace, that any file has.
fn distinct_lines(text: &str) -> HashSet<u64> {
    let lines = text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    lines.map(|line| BuildHasherDefault::<DefaultHasher>::default().hash_one(line)).collect()
}
