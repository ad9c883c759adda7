//! One suite for each part of the product.

mod forensics;
mod history;
mod hook;
mod large_tree;
mod ledger;
mod merge;
mod recall;
mod recording;
mod scan;
mod serve;
mod tasks;
mod teams;
mod tiers;

use crate::{Bench, Result};

type Suite = fn(&Bench) -> Result<()>;

pub const ALL: &[(&str, Suite)] = &[
    ("ledger", ledger::run),
    ("scan", scan::run),
    ("large-tree", large_tree::run),
    ("recall", recall::run),
    ("serve", serve::run),
    ("hook", hook::run),
    ("history", history::run),
    ("forensics", forensics::run),
    ("recording", recording::run),
    ("tasks", tasks::run),
    ("tiers", tiers::run),
    ("teams", teams::run),
    ("merge", merge::run),
    ("write-through", teams::write_through),
];
