//! Lines on a remote that are no part of the ledger, and `sync --mend`, which cuts them off.

use ledger_format::{Flaw, Head, Record, Verified};

use super::{
    Synced,
    backend::{Mark, Spool, for_each_line},
    exchange::Exchange,
};
use crate::{Error, ErrorKind, Ledger, Result, ledger::flaw_error, store::durable};

/// The first flaw on a remote.
pub(super) struct Garbage {
    pub position: u64,
    pub flaw: Flaw,
    /// The head of the events before it, less any group or merge that it leaves unfinished.
    pub sound: Head,
    /// How many of the fetched lines are under that head.
    pub lines_before: u64,
}

impl Exchange {
    /// Cuts the garbage off if the user asked for that. Otherwise it is an error.
    pub(super) fn mend_or_refuse(
        &mut self,
        ledger: &mut Ledger,
        garbage: &Garbage,
        end: &Mark,
        mut fetched: Spool,
        report: &mut Synced,
    ) -> Result<()> {
        let (error, url) = (flaw_error(garbage.position, &garbage.flaw), &self.settings.url);
        // A newer release's events are not garbage, and a stranger's branch is not ours to cut.
        let is_ours = garbage.sound.size > 0 || self.link.seen_at(url).is_some();
        if error.kind() != ErrorKind::Refused || !is_ours {
            return Err(self.blame(error));
        } else if !self.options.mend {
            return Err(error.reworded(
                |message| format!("`{url}` holds bad lines {message}"),
                "nothing can be pushed until someone with write access runs `credence sync --mend`",
            ));
        }
        let (mut lines, mut skipped) = (Vec::new(), 0);
        for_each_line(fetched.read()?, |line| {
            if skipped < garbage.lines_before {
                skipped += 1;
            } else {
                lines.push(line.to_vec());
            }
            Ok(())
        })?;
        if !self.options.accept_rewrite {
            require_no_decisions(ledger, &lines)?;
        }
        let copy = ledger.store_folder()?.new_file_aside()?;
        durable::write_file(&copy, &lines.join(&b'\n'))?;
        if self.call_remote(ledger, 0, |remote| remote.cut(end, garbage.sound))?.0 {
            report.lines_cut += lines.len() as u64;
            report.lines_cut_to = Some(copy);
            // What was published and is now gone goes again from here.
            self.link.seen.take_if(|seen| seen.mark.events > garbage.sound.size);
        }
        Ok(())
    }
}

/// An edit to an old line may stand before a quarantine that this node has never pulled.
fn require_no_decisions(ledger: &Ledger, lines: &[Vec<u8>]) -> Result<()> {
    let records = lines.iter().filter_map(|line| Record::from_line(line).ok());
    let signer = ledger.read(|view| {
        let unknown = records.filter(|record| view.position_of(record.envelope().id).is_none());
        let mut signed = unknown.filter_map(|record| Verified::check(record).ok());
        Ok(signed
            .find_map(|event| view.key(&event.envelope().signer).filter(|key| !key.is_agent())))
    })?;
    signer.map_or(Ok(()), |key| {
        Err(Error::loss_of_events(format!("the lines to be cut hold events by {} that this node lacks", key.principal),
            "run `credence sync --mend` on a node that has them; or add --accept-rewrite, and have their signers run `credence sync --accept-rewrite`",
        ))
    })
}
