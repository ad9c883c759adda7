//! A program written against release 0.1.0 keeps working. If a test here fails, mend the code, not
//! the test or `fixtures/release-0.1.0/`.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "tests fail by panicking"
)]

mod answers;
mod arguments;
#[path = "../common/mod.rs"]
mod common;
mod rust_api;

fn recorded(name: &str) -> std::path::PathBuf {
    common::repository("fixtures/release-0.1.0").join(name)
}
