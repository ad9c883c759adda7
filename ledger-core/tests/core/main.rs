//! The core, driven by signed events alone: no store, and no clock.
#![allow(clippy::unwrap_used, clippy::panic)]

mod audit;
mod extras;
mod histories;
mod inbox;
mod indexes;
mod node;
mod persons_word;
mod refusals;
mod replay;
mod rows;
mod touch;
mod versions;
mod votes;
