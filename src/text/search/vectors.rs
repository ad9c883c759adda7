//! Files of vectors, which only grow, until an erasure rewrites them.
//!
//! A file is a header (a mark, the number of values in a vector, and a random generation), and then
//! rows: a key, a scale, one byte for each value, and a checksum. A row that fails its checksum is
//! a missing vector. Writers take turns by holding the ledger; readers need no lock.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{checked, meaning::Direction};

const MARK: &[u8; 6] = b"vecs1\n";
const HEADER_BYTES: usize = 16;
const KEY_BYTES: usize = size_of::<VectorKey>();
const ROW_OVERHEAD_BYTES: usize = KEY_BYTES + size_of::<f32>() + size_of::<u32>();

/// Says which text a vector is of.
pub(crate) type VectorKey = [u8; 16];

/// The vectors in some files, held in memory.
pub(crate) struct Vectors {
    files: Vec<Loaded>,
    places: HashMap<VectorKey, Place>,
}

/// Where a vector is held. It is good until [`Vectors::refresh`] starts again.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    file: u32,
    row: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Vector<'a> {
    scale: f32,
    values: &'a [u8],
}

struct Loaded {
    path: PathBuf,
    header: Option<Header>,
    rows: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
struct Header([u8; HEADER_BYTES]);

impl Vectors {
    /// Holds nothing until it is refreshed.
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let files = paths.into_iter().map(|path| Loaded { path, header: None, rows: Vec::new() });
        Self { files: files.collect(), places: HashMap::new() }
    }

    /// Reads what has been added. True if a file was replaced, so that it had to start again.
    pub fn refresh(&mut self) -> bool {
        let opened: Vec<_> = self.files.iter().map(|file| open(&file.path, false)).collect();
        let is_replaced = self.files.iter().zip(&opened).any(|(file, opened)| {
            file.header.is_some() && file.header != opened.as_ref().map(|(_, header)| *header)
        });
        if is_replaced {
            *self = Self::new(self.files.drain(..).map(|file| file.path));
        }
        for ((file, loaded), opened) in (0..).zip(&mut self.files).zip(opened) {
            let Some((source, header)) = opened else { continue };
            let known = loaded.rows.len() / header.row_bytes();
            loaded.read_on(source, header);
            let rows = (0..).zip(loaded.rows.chunks_exact(header.row_bytes())).skip(known);
            self.places.reserve(rows.size_hint().0);
            let keyed = rows.filter_map(|(row, bytes)| Some((key_of(bytes)?, Place { file, row })));
            self.places.extend(keyed);
        }
        is_replaced
    }

    pub fn place_of(&self, key: &VectorKey) -> Option<Place> {
        self.places.get(key).copied()
    }

    pub fn at(&self, place: Place) -> Option<Vector<'_>> {
        let file = self.files.get(place.file as usize)?;
        let size = file.header?.row_bytes();
        let row = file.rows.get(place.row as usize * size..)?.get(KEY_BYTES..size - 4)?;
        let (scale, values) = row.split_first_chunk()?;
        Some(Vector { scale: f32::from_le_bytes(*scale), values })
    }

    pub fn get(&self, key: &VectorKey) -> Option<Vector<'_>> {
        self.at(self.place_of(key)?)
    }
}

impl Vector<'_> {
    pub fn cosine(self, other: &Direction) -> f32 {
        // The compiler does runs of a fixed length twice as fast.
        let (own, others) = (self.values.as_chunks::<32>(), other.values.as_chunks::<32>());
        let runs = own.0.iter().zip(others.0).map(|(own, other)| dot_product(own, other));
        let dot = runs.sum::<i32>() + dot_product(own.1, others.1);
        dot as f32 * self.scale * other.scale
    }

    pub fn cosine_with(self, other: &[f32]) -> f32 {
        self.cosine(&Direction::of(other))
    }

    pub fn to_values(self) -> Vec<f32> {
        self.values.iter().map(|value| f32::from(*value as i8) * self.scale).collect()
    }
}

fn dot_product(own: &[u8], other: &[i16]) -> i32 {
    own.iter().zip(other).map(|(own, other)| i32::from(*own as i8) * i32::from(*other)).sum()
}

/// Adds vectors, all of one length, to the file at `path`. One that is missing or unusable is begun again.
pub(crate) fn append(path: &Path, vectors: &[(VectorKey, &[f32])]) -> io::Result<()> {
    let Some((_, first)) = vectors.first() else { return Ok(()) };
    let fresh = Header::new(first.len());
    let mut rows = Vec::with_capacity(vectors.len() * fresh.row_bytes());
    for (key, vector) in vectors {
        debug_assert_eq!(vector.len(), first.len());
        let (start, Direction { values, scale }) = (rows.len(), Direction::of(vector));
        rows.extend(key.iter().chain(&scale.to_le_bytes()));
        rows.extend(values.iter().map(|value| *value as u8));
        rows.extend(crc32fast::hash(&rows[start..]).to_le_bytes());
    }
    match open(path, true).filter(|(_, header)| header.row_bytes() == fresh.row_bytes()) {
        Some((mut file, header)) => {
            // A row that a crash cut short is written over.
            let length = file.metadata()?.len();
            let torn = length.saturating_sub(HEADER_BYTES as u64) % header.row_bytes() as u64;
            file.seek(SeekFrom::Start(length - torn))?;
            file.write_all(&rows)
        }
        None => fs::write(path, [&fresh.0[..], &rows].concat()),
    }
}

/// The file at `path` without the vectors that `is_doomed`, and without any damaged row.
pub(crate) fn without(path: &Path, is_doomed: impl Fn(&VectorKey) -> bool) -> Vec<u8> {
    let Some((file, header)) = open(path, false) else { return Vec::new() };
    let mut loaded = Loaded { path: path.to_owned(), header: None, rows: Vec::new() };
    loaded.read_on(file, header);
    let mut bytes = Header::new(header.row_bytes() - ROW_OVERHEAD_BYTES).0.to_vec();
    let rows = loaded.rows.chunks_exact(header.row_bytes());
    rows.filter(|row| key_of(row).is_some_and(|key| !is_doomed(&key)))
        .for_each(|row| bytes.extend(row));
    bytes
}

impl Loaded {
    /// What cannot be read is missing, and is tried again next time.
    fn read_on(&mut self, mut file: File, header: Header) {
        self.header = Some(header);
        let start = SeekFrom::Start((HEADER_BYTES + self.rows.len()) as u64);
        _ = file.seek(start).and_then(|_| file.read_to_end(&mut self.rows));
        self.rows.truncate(self.rows.len() - self.rows.len() % header.row_bytes());
    }
}

impl Header {
    fn new(dimensions: usize) -> Self {
        let mut bytes: [u8; HEADER_BYTES] = rand::random();
        bytes[..6].copy_from_slice(MARK);
        bytes[6..8].copy_from_slice(&(dimensions as u16).to_le_bytes());
        Self(bytes)
    }

    fn row_bytes(self) -> usize {
        ROW_OVERHEAD_BYTES + usize::from(u16::from_le_bytes([self.0[6], self.0[7]]))
    }
}

fn open(path: &Path, for_writing: bool) -> Option<(File, Header)> {
    let mut file = File::options().read(true).write(for_writing).open(path).ok()?;
    let mut header = [0; HEADER_BYTES];
    file.read_exact(&mut header).ok()?;
    header.starts_with(MARK).then_some((file, Header(header)))
}

fn key_of(row: &[u8]) -> Option<VectorKey> {
    checked(row)?.first_chunk().copied()
}
