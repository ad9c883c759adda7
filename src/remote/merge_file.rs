//! `merge FILE`: the same ledger, from someone who cannot reach the remote.

use std::path::Path;

use super::{
    Synced,
    compare::{Comparison, Overlap, Texts},
    exchange::blame,
    link::Link,
    report::Watch,
};
use crate::{
    Ledger, Result, Sensitivity, Signer,
    ledger::{NotMerged, flaw_error, open_export},
};

impl Ledger {
    /// Takes in the events and text of an export that this copy lacks. If both have new events,
    /// `signer` signs a merge that carries the export's in; any enrolled key will do.
    pub fn merge_file(
        &mut self,
        signer: Option<&Signer>,
        export: impl AsRef<Path>,
    ) -> Result<Synced> {
        Ok(self.try_merge_file(signer, export.as_ref())?)
    }

    /// As [`Ledger::merge_file`], for a caller that may have another key to try.
    pub(crate) fn try_merge_file(
        &mut self,
        signer: Option<&Signer>,
        export: &Path,
    ) -> Result<Synced, NotMerged> {
        self.require_undamaged()?;
        self.catch_up()?;
        let report = self.without_write_through(|ledger| Ok(merge(ledger, signer, export)))??;
        // In write-through mode this publishes what came in.
        Ok(self.catch_up().map(|()| report)?)
    }
}

fn merge(ledger: &mut Ledger, signer: Option<&Signer>, export: &Path) -> Result<Synced, NotMerged> {
    let folder = ledger.store_folder()?;
    let mut link = Link::read(&folder)?;
    let mut compared = compare_whole(ledger, export).map_err(|error| {
        let hint = error.hint().to_owned();
        blame(&export.display().to_string(), error).reworded(str::to_owned, &hint)
    })?;
    if !compared.gained.is_empty() && link.seen.is_some() {
        link.doubt_shared_text();
        link.write(&folder)?;
    }
    let mut report = Synced {
        pulled: compared.new,
        texts_pulled: compared.gained.len() as u64,
        ..Synced::default()
    };
    let watch = Watch::start(ledger, &compared)?;
    let keeps_published = link.seen.is_none_or(|seen| seen.mark.events <= compared.fork);
    match compared.overlap(ledger)? {
        _ if compared.new == 0 => compared.adopt_text(ledger)?,
        Overlap::Behind => compared.adopt(ledger)?,
        Overlap::Carried if keeps_published => compared.adopt(ledger)?,
        _ => {
            ledger.carry_in(signer, compared.fork, std::mem::take(&mut compared.theirs))?;
            compared.adopt_text(ledger)?;
            report.merged = true;
        }
    }
    Ok(watch.finish(ledger, &mut report).map(|()| report)?)
}

/// A flawed file is refused whole, since its sender can send it again.
fn compare_whole(ledger: &mut Ledger, export: &Path) -> Result<Comparison> {
    let compared =
        Comparison::of(ledger, 0, open_export(export)?, Texts::new(), Sensitivity::Secret)?;
    match &compared.flaw {
        Some((position, flaw)) => Err(flaw_error(*position, flaw)),
        None => Ok(compared),
    }
}
