//! Holds `ledger-audit` and `credence verify` to the same answers. The second is a black box here.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod agreement;
mod both;
mod command_line;
mod corners;
mod damage;
mod drafts;
mod extras;
mod history;
mod illegal;
mod node;
mod persons_word;
mod races;
mod script;
mod seeds;
mod served;
mod writer;
