//! An index in a folder, shared by processes and brought up to date by whoever reads it.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tantivy::{
    IndexWriter, TantivyError,
    directory::{Directory, MmapDirectory},
    indexer::IndexWriterOptions,
};

use super::{Index, WRITER_MEMORY_BYTES, builder, document, failed};
use crate::{Error, Result};

/// Additions that others see all at once, on [`Update::commit`], or never.
pub(crate) struct Update<'a> {
    index: &'a mut Index,
    writer: IndexWriter,
    /// Declared last, so that it is held until the writer is gone.
    _lock: File,
}

impl Index {
    /// Opens the index in `folder`. One that is missing, damaged or laid out by another release
    /// starts again empty, with no stamp. The file `FOLDER.lock` is made beside it.
    pub fn open(folder: &Path, weights: &[f32]) -> Result<Self> {
        let _lock = lock(folder)?;
        Self::open_locked(folder, weights)
    }

    /// What the last commit said the index covers, such as a log's size and root.
    pub fn stamp(&self) -> Option<&str> {
        self.stamp.as_deref()
    }

    /// Waits for other writers and takes in what they did, so read [`Update::stamp`] afresh.
    pub fn update(&mut self) -> Result<Update<'_>> {
        let no_folder = || failed(TantivyError::InvalidArgument("it is held in memory".into()));
        let folder = self.folder.clone().ok_or_else(no_folder)?;
        let lock = lock(&folder)?;
        *self = Self::open_locked(&folder, &self.weights)?;
        let options = IndexWriterOptions::builder()
            .memory_budget_per_thread(WRITER_MEMORY_BYTES)
            .num_merge_threads(1)
            .build();
        let writer = self.searcher.index().writer_with_options(options).map_err(failed)?;
        Ok(Update { index: self, writer, _lock: lock })
    }

    fn open_locked(folder: &Path, weights: &[f32]) -> Result<Self> {
        Self::open_intact(folder, weights).or_else(|_| {
            remove(folder)?;
            Self::open_intact(folder, weights).map_err(failed)
        })
    }

    fn open_intact(folder: &Path, weights: &[f32]) -> tantivy::Result<Self> {
        fs::create_dir_all(folder)?;
        let index = builder(weights.len()).open_or_create(MmapDirectory::open(folder)?)?;
        // tantivy trusts its files, and would misread a damaged one or panic.
        for file in index.load_metas()?.list_segment_files() {
            let directory = index.directory();
            if directory.exists(&file)? && !directory.validate_checksum(&file)? {
                return Err(io::Error::other("a checksum does not match").into());
            }
        }
        Self::snapshot(&index, weights, Some(folder.to_owned()))
    }
}

impl Update<'_> {
    pub fn stamp(&self) -> Option<&str> {
        self.index.stamp()
    }

    /// Drops every document. Call it before any `add`, when the stamp belongs to another history.
    /// The commit deletes their files.
    pub fn clear(&mut self) -> Result<()> {
        self.writer.delete_all_documents().map(drop).map_err(failed)
    }

    /// Adds a document: one text for each weight. Add each key once.
    pub fn add(&mut self, key: u64, texts: &[&str]) -> Result<()> {
        let texts = &texts[..texts.len().min(self.index.weights.len())];
        self.writer.add_document(document(key, texts)).map(drop).map_err(failed)
    }

    pub fn commit(self, stamp: &str) -> Result<()> {
        let Self { index, mut writer, _lock } = self;
        let publish = || {
            let mut commit = writer.prepare_commit()?;
            commit.set_payload(stamp);
            commit.commit()?;
            // A command exits soon after. Unfinished merges would let segments pile up for ever.
            writer.wait_merging_threads()?;
            Index::snapshot(index.searcher.index(), &index.weights, index.folder.clone())
        };
        *index = publish().map_err(failed)?;
        Ok(())
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.with_extension("lock");
    let take = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().create(true).append(true).open(&path)?;
        file.lock().map(|()| file)
    };
    take().map_err(|cause| Error::io("lock", &path, cause))
}

fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", folder, cause))
        }
        _ => Ok(()),
    }
}
