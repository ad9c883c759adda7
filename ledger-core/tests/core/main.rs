//! The core, driven by signed events alone: no store, and no clock.
#![allow(clippy::unwrap_used, clippy::panic)]

mod audit;
mod extras;
mod histories;
mod indexes;
mod node;
mod overruling;
mod persons_word;
mod refusals;
mod replay;
mod rows;
mod touch;
mod versions;
mod votes;
