//! Holds generated files against what `build` would write now.
//!
//! A marker only asks for that comparison. It makes a file `generated` or `stale`, never approved.

use super::{
    block, bridge,
    catalogue::Catalogue,
    identity::is_quickref,
    quickref::{self, Layout},
};
use crate::context::{
    FileVerdict,
    inventory::{File, Provenance},
};

/// The provenance of each file that claims to be generated, by its position in `files`.
pub(in crate::context) fn provenances<'a>(
    files: impl Iterator<Item = (&'a File, &'a FileVerdict)>,
) -> Vec<(usize, Provenance)> {
    let files: Vec<_> = files.collect();
    let claimants = files.iter().map(|(file, _)| *file).enumerate();
    let claimants: Vec<_> =
        claimants.filter(|(_, file)| is_quickref(file) || block::is_host(file)).collect();
    if claimants.is_empty() {
        return Vec::new();
    }
    let catalogue = Catalogue::new(files.iter().copied());
    let listed = catalogue.listed();
    let bridge = bridge::render(&listed);
    let index = claimants.iter().find(|(_, file)| file.path == quickref::index_path());
    let layout = index.and_then(|(_, file)| Layout::recorded_in(&file.text()?, &listed));
    let quickrefs = layout.map(|layout| quickref::render(&listed, layout)).unwrap_or_default();

    let drift = |file: &File| {
        let text = file.text().unwrap_or_default();
        let is_current = match is_quickref(file) {
            true => {
                quickrefs.get(&file.path).is_some_and(|expected| block::is_same(&text, expected))
            }
            false => match block::locate(&file.path, &text) {
                Ok(range) => range.is_some_and(|range| block::is_same(&text[range], &bridge)),
                Err(damage) => {
                    return Some((damage.message().to_owned(), damage.hint().to_owned()));
                }
            },
        };
        let message = "it differs from what the approved assets give now";
        let fix = "settle any assets that have changed, then run `credence context build` and approve the result";
        (!is_current).then(|| (message.to_owned(), fix.to_owned()))
    };
    let judged = claimants.into_iter().map(|(position, file)| {
        // Another generator may have found fault with the same file.
        let known = file.provenance.clone().unwrap_or_default();
        (position, Provenance { drift: known.drift.or_else(|| drift(file)), ..known })
    });
    judged.collect()
}
