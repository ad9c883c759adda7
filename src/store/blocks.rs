//! Neighbouring rows, packed into one value. sled's cost is by the value, hardly by the byte, and most
//! rows arrive in key order, so a block takes many rows for the price of one.

use std::{collections::BTreeMap, io};

use bincode::config;

/// Larger blocks are quicker to fill, and make fewer pages for sled to list each time that it opens.
/// They are slower to read one row from.
const BLOCK_BYTES: usize = 8_192;

/// A key and its value.
pub(super) type Row<'a> = (&'a [u8], &'a [u8]);

/// The rows of a table that come after the block before, up to the one that its name gives.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub name: sled::IVec,
    pub bytes: sled::IVec,
}

/// The name of a block that ends at `key`. Names sort as their keys do, and tables stay apart.
pub(super) fn name_of(table: &str, key: &[u8]) -> Vec<u8> {
    [table.as_bytes(), &[0], key].concat()
}

/// The name of a table's last block, which has no end.
pub(super) fn last_name(table: &str) -> Vec<u8> {
    [table.as_bytes(), &[1]].concat()
}

impl Block {
    pub fn end(&self, table: &str) -> Option<&[u8]> {
        self.name.get(table.len()..)?.strip_prefix(&[0])
    }

    /// Whether `key` is no further than the block's end.
    pub fn reaches(&self, table: &str, key: &[u8]) -> bool {
        self.end(table).is_none_or(|end| key <= end)
    }

    /// In key order.
    pub fn rows(&self) -> impl Iterator<Item = io::Result<Row<'_>>> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            let bytes = Some(std::mem::take(&mut rest)).filter(|bytes| !bytes.is_empty())?;
            Some(first_row(bytes).map(|(row, length)| {
                rest = &bytes[length..];
                row
            }))
        })
    }

    /// Drops the rows before `key`.
    pub fn skip_to(&mut self, key: &[u8]) -> io::Result<()> {
        let mut skipped = 0;
        while let rest @ [_, ..] = &self.bytes[skipped..]
            && let ((held, _), length) = first_row(rest)?
            && held < key
        {
            skipped += length;
        }
        self.drop_bytes(skipped);
        Ok(())
    }

    pub fn take_row(&mut self) -> io::Result<(Vec<u8>, Vec<u8>)> {
        let ((key, value), length) = first_row(&self.bytes)?;
        let row = (key.to_vec(), value.to_vec());
        self.drop_bytes(length);
        Ok(row)
    }

    /// The blocks that take its place once `changes` are made. An empty one is to be deleted.
    pub fn changed<'a>(
        &self,
        table: &str,
        changes: impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)>,
    ) -> io::Result<Vec<Self>> {
        let kept = self.rows().map(|row| row.map(|(key, value)| (key, Some(value))));
        let mut rows = kept.collect::<io::Result<BTreeMap<_, _>>>()?;
        changes.for_each(|(key, value)| _ = rows.insert(key, value));
        let rows: Vec<Row> = rows.into_iter().filter_map(|(key, it)| Some((key, it?))).collect();
        // Even parts, or a full block would shed one row each time it gained one.
        let total: usize = rows.iter().map(|(key, value)| key.len() + value.len()).sum();
        let part = total / total.div_ceil(BLOCK_BYTES).max(1);
        let (mut blocks, mut bytes, mut held) = (Vec::new(), Vec::new(), 0);
        for (count, row @ (key, value)) in (1..).zip(&rows) {
            bincode::encode_into_std_write(row, &mut bytes, config::standard())
                .map_err(io::Error::other)?;
            held += key.len() + value.len();
            if held >= part && count < rows.len() {
                blocks.push(Self { name: name_of(table, key).into(), bytes: bytes[..].into() });
                bytes.clear();
                held = 0;
            }
        }
        blocks.push(Self { name: self.name.clone(), bytes: bytes.into() });
        Ok(blocks)
    }

    fn drop_bytes(&mut self, count: usize) {
        self.bytes = self.bytes.subslice(count, self.bytes.len() - count);
    }
}

/// With its length in bytes.
fn first_row(bytes: &[u8]) -> io::Result<(Row<'_>, usize)> {
    bincode::borrow_decode_from_slice(bytes, config::standard()).map_err(io::Error::other)
}
