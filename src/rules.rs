//! The rules, their state and the read gate, all from `ledger-core`.

pub(crate) use ledger_core::{
    Backing, Layer, Pairs, State, Table, classes, gate, rules::*, stored_in,
};
