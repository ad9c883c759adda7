//! Reads 32-bit tensors from a safetensors file, piece by piece, so that it is never all in memory.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
    sync::{Mutex, PoisonError},
};

use ndarray::{Array1, Array2};
use serde::Deserialize;

use crate::{Error, unsupported};

const VALUE_BYTES: usize = size_of::<f32>();
const READ_VALUES: usize = 16 << 10;
const MAX_HEADER_BYTES: u64 = 16 << 20;

pub(crate) struct Tensors {
    file: Mutex<File>,
    entries: HashMap<String, Entry>,
    data: Range<u64>,
}

/// Every field is optional, since the header also has an entry of free metadata.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut file, mut length, mut header) = (File::open(path)?, [0; 8], Vec::new());
        file.read_exact(&mut length)?;
        (&file).take(u64::from_le_bytes(length).min(MAX_HEADER_BYTES)).read_to_end(&mut header)?;
        let entries = serde_json::from_slice(&header)
            .map_err(|_| unsupported("the weights are not in the safetensors format"))?;
        let data = file.stream_position()?..file.metadata()?.len();
        Ok(Self { file: Mutex::new(file), entries, data })
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, Error> {
        self.read(self.start_of(name, &[length])?, length).map(Array1::from)
    }

    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Array2<f32>, Error> {
        let values = self.read(self.start_of(name, &shape)?, shape[0] * shape[1])?;
        Array2::from_shape_vec(shape, values).map_err(unsupported)
    }

    pub fn row(&self, name: &str, shape: [usize; 2], row: usize) -> Result<Array1<f32>, Error> {
        let start = self.start_of(name, &shape)?;
        if row >= shape[0] {
            return Err(unsupported(format!("`{name}` has no row {row}")));
        }
        self.read(start + (row * shape[1] * VALUE_BYTES) as u64, shape[1]).map(Array1::from)
    }

    /// Where the tensor begins, if it has this shape and lies whole within the file.
    fn start_of(&self, name: &str, shape: &[usize]) -> Result<u64, Error> {
        let find = || {
            let entry =
                self.entries.get(name).filter(|it| it.dtype == "F32" && it.shape == shape)?;
            let bytes = shape.iter().try_fold(VALUE_BYTES, |bytes, it| bytes.checked_mul(*it))?;
            let start = self.data.start.checked_add(entry.data_offsets[0])?;
            (start.checked_add(bytes as u64)? <= self.data.end).then_some(start)
        };
        find().ok_or_else(|| unsupported(format!("the weights lack `{name}`, as F32 {shape:?}")))
    }

    fn read(&self, start: u64, count: usize) -> Result<Vec<f32>, Error> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        let mut values = Vec::with_capacity(count);
        let mut buffer = vec![[0; VALUE_BYTES]; count.min(READ_VALUES)];
        while values.len() < count {
            let part = &mut buffer[..READ_VALUES.min(count - values.len())];
            file.read_exact(part.as_flattened_mut())?;
            values.extend(part.iter().copied().map(f32::from_le_bytes));
        }
        Ok(values)
    }
}
