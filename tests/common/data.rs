//! Finding test data, saving it in other forms, and picking values out of answers.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use sha2::{Digest, Sha256};

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}

/// One field of every item of a list. What is not a string is given as JSON.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let cell =
        |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(cell).collect()
}

/// What a scan's report says of one file.
#[track_caller]
pub fn record<'a>(report: &'a Value, path: &str) -> &'a Value {
    let records = &report["records"];
    let found = records.as_array().unwrap().iter().find(|record| record["path"] == path);
    found.unwrap_or_else(|| panic!("no {path} in {:?}", column(records, "path")))
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the outside cases. Tests that use it are `#[ignore = "needs ../shared"]`.
pub fn shared(path: &str) -> PathBuf {
    repository("../shared").join(path)
}

/// The rows of a tab-separated table, less its header.
pub fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// Every file under `folder`, with its bytes.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| {
        if path.is_dir() {
            files_under(&path)
        } else {
            BTreeMap::from([(path.clone(), fs::read(path).unwrap())])
        }
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// Little-endian, after a byte order mark.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// `sha256:HEX`, computed without the product's code.
pub fn hash(bytes: impl AsRef<[u8]>) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}
