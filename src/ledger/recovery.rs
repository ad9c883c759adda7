//! Opening a store: compare journal and sled, and mend whichever a crash or damage left behind.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    path::PathBuf,
    sync::Arc,
};

use ledger_format::{Chain, Flaw, NothingEarlier, Reader};

use super::{
    index::Logged,
    projections::{Projected, Projector, Staged},
    read_log,
    replay::{Replay, flaw_error},
    salvage,
};
use crate::{
    Error, Result, progress,
    rules::Table,
    store::{Cache, Folder, Phase, Seal, Store, durable, is_torn_after},
};

pub(super) struct Opened {
    pub replay: Replay,
    /// None if the ledger can only be read.
    pub store: Option<(Projector, Store)>,
    /// Why the log breaks off early, if it does.
    pub damage: Option<Error>,
}

/// What a file in the line format holds.
struct Survey {
    path: PathBuf,
    chain: Chain,
    /// The events before the first flaw, less any unfinished group or merge.
    whole: u64,
    flaw: Option<(u64, Flaw)>,
    /// The covered events between the flaw's position and the line that has it.
    held_back: u64,
}

/// Opens the store in `folder`, whose lock the caller holds.
pub(super) fn open(folder: &Folder, notices: &mut Vec<String>) -> Result<Opened> {
    durable::remove_folder(&folder.scratch())?;
    if let Some(seal) = Seal::read(folder).filter(|seal| seal.vouches_for_sled(folder)) {
        match open_sled(folder, seal) {
            Ok(opened) => return Ok(opened),
            Err(error) => tracing::debug!(%error, "sled cannot be used as it is"),
        }
    }
    open_mended(folder, notices)
}

/// As [`open`], but it reads the journal whatever the seal says.
pub(super) fn open_mended(folder: &Folder, notices: &mut Vec<String>) -> Result<Opened> {
    let mended = mend(folder, false, notices);
    durable::remove_folder(&folder.scratch())?;
    match (mended?, Seal::read(folder)) {
        (None, Some(seal)) => open_sled(folder, seal),
        (damage, _) => open_read_only(folder)
            .map(|opened| Opened { damage: damage.or(opened.damage), ..opened }),
    }
}

/// Opens the journal with a copy of sled, which an idle process has open. Nothing can be mended.
pub(super) fn open_borrowed(folder: &Folder) -> Result<Opened> {
    let seal = Seal::read(folder).ok_or_else(|| damaged("the seal is damaged".to_owned()))?;
    catch_up(Store::borrow(folder, Table::NAMES)?, &seal)
}

/// Replays the journal into memory up to its first flaw, and alters nothing.
pub(super) fn open_read_only(folder: &Folder) -> Result<Opened> {
    let journal = Survey::of(folder.journal())?;
    let mut replay = Replay::indexed();
    if journal.whole > 0 {
        replay.take_all(journal.whole_records()?)?;
    }
    Ok(Opened { replay, store: None, damage: journal.damage(Seal::read(folder).as_ref()) })
}

pub(super) fn is_read_only(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

fn open_sled(folder: &Folder, seal: Seal) -> Result<Opened> {
    catch_up(Store::open(folder, seal.clone(), Table::NAMES)?, &seal)
}

/// Gives sled the journal's lines that it lacks.
fn catch_up((mut store, cache): (Store, Arc<Cache>), seal: &Seal) -> Result<Opened> {
    let folder = &store.folder().clone();
    let unusable =
        || Error::io("use", &folder.sled(), io::Error::other("it does not match the journal"));
    let resumed = Replay::from_cache(cache.clone())
        .filter(|(_, held_bytes)| *held_bytes <= store.journal_bytes());
    let (mut replay, held_bytes) = resumed.ok_or_else(unusable)?;
    let mut projector = Projector::new(cache);
    if held_bytes < store.journal_bytes() {
        let rest = File::open(folder.journal())
            .and_then(|mut file| file.seek(SeekFrom::Start(held_bytes)).map(|_| file));
        let rest = rest.map_err(|cause| Error::io("read", &folder.journal(), cause))?;
        // Their writer may have died before its sync, and from now on these events will be served.
        store.sync_journal()?;
        replay.take_into(
            &mut projector,
            Reader::new(progress::watch("catching up", rest)),
            |_| Ok(()),
        )?;
        replay.settle(store.journal_bytes());
        projector.finish(&mut replay.state)?;
    }
    // Two histories can be equally long in bytes, so a sled from another copy would fit so far.
    let sealed_head = replay.chain.head_at(seal.size, &Logged(&replay.state));
    if !sealed_head.is_some_and(|head| seal.records(head)) || replay.state.has_failed() {
        return Err(unusable());
    }
    store.settle(replay.head());
    Ok(Opened { replay, store: Some((projector, store)), damage: None })
}

/// Makes journal and sled anew from the longer valid history of the two. If that would lose events,
/// it changes nothing and gives the damage, unless told to `accept_loss`.
pub(super) fn mend(
    folder: &Folder,
    accept_loss: bool,
    notices: &mut Vec<String>,
) -> Result<Option<Error>> {
    folder.finish_new_tail()?;
    let seal = Seal::read(folder);
    let journal = Survey::of(folder.journal())?;
    // An open seal does not know of the newest events, so it would not show that they were cut off.
    let journal_suffices = seal.as_ref().is_some_and(|seal| {
        !matches!(seal.phase, Phase::Open(_)) && journal.flaw.is_none() && journal.reaches(seal)
    });
    let spliced = if journal_suffices { None } else { salvage::splice(folder, seal.as_ref())? };
    let from_sled = spliced.map(Survey::of).transpose()?;
    let fork = from_sled.as_ref().and_then(|sled| sled.first_difference(&journal));
    if let Some(position) = fork.filter(|_| !accept_loss) {
        return Ok(Some(damaged(format!(
            "the journal and sled hold valid histories that differ at position {position}"
        ))));
    }
    let longer = from_sled.filter(|sled| sled.whole > journal.whole && fork.is_none());
    let best = longer.as_ref().unwrap_or(&journal);
    let damage = best.damage(seal.as_ref());
    if damage.is_some() && (!accept_loss || best.whole == 0) {
        return Ok(damage);
    }
    let staged = Staged::build(folder, best.whole_records()?)?;
    let mut notice = match (&longer, &journal.flaw) {
        _ if damage.is_some() => {
            format!(
                "the events from position {} on were damaged or lost, and are given up",
                best.whole
            )
        }
        (Some(_), _) => format!(
            "the journal was damaged or cut at position {}; it was restored from sled and verified",
            journal.whole
        ),
        (None, Some(_)) => format!(
            "the journal's tail from position {} on was not whole, and was left out",
            journal.whole
        ),
        (None, None) => "the projections were rebuilt from the journal".to_owned(),
    };
    if journal.flaw.is_some() && folder.journal().exists() {
        notice +=
            &format!("; the bytes are in `{}`", folder.set_journal_aside(journal.whole)?.display());
    }
    if let Some(position) = fork {
        notice += &format!("; sled's other history, from position {position} on, is given up");
    }
    // A sled that was being replaced is not damaged, and may hold text that has been erased.
    let was_replaced = seal.is_some_and(|seal| seal.phase == Phase::Replacing);
    staged.install((!was_replaced).then(|| folder.aside().join("sled")))?;
    notices.push(notice);
    Ok(None)
}

impl Survey {
    fn of(path: PathBuf) -> Result<Self> {
        let mut survey = Self { path, chain: Chain::default(), whole: 0, flaw: None, held_back: 0 };
        let mut records =
            survey.path.exists().then(|| read_log(&survey.path, "checking")).transpose()?;
        while let Some(record) = records.as_mut().and_then(Reader::next) {
            let position = survey.chain.frontier().size();
            match record.and_then(|record| survey.chain.push(&record, &NothingEarlier)) {
                Ok(_) if survey.chain.is_whole() => survey.whole = position + 1,
                Ok(_) => {}
                Err(flaw @ (Flaw::NewerRelease | Flaw::Unreadable(_))) => {
                    return Err(flaw_error(position, &flaw));
                }
                Err(flaw) => {
                    let held_back = records.as_ref().map_or(0, Reader::held_back);
                    return Ok(Self { flaw: Some((position, flaw)), held_back, ..survey });
                }
            }
        }
        survey.flaw =
            (!survey.chain.is_whole()).then(|| (survey.chain.frontier().size(), Flaw::Incomplete));
        Ok(survey)
    }

    fn whole_records(&self) -> Result<impl Iterator<Item = Result<ledger_format::Verified, Flaw>>> {
        Ok(read_log(&self.path, "rebuilding")?.take(self.whole as usize))
    }

    /// Whether it holds the history that the seal recorded.
    fn reaches(&self, seal: &Seal) -> bool {
        let head = self.chain.head_at(seal.size, &NothingEarlier);
        // A replacement may have put a merged history in the old one's place.
        self.whole >= seal.size
            && (seal.phase == Phase::Replacing || head.is_some_and(|head| seal.records(head)))
    }

    fn first_difference(&self, other: &Self) -> Option<u64> {
        let differs = |size: &u64| {
            self.chain.head_at(*size, &NothingEarlier)
                != other.chain.head_at(*size, &NothingEarlier)
        };
        let sizes: Vec<u64> = (1..=self.whole.min(other.whole)).collect();
        sizes.get(sizes.partition_point(|size| !differs(size))).map(|size| size - 1)
    }

    /// Why going on from this history could lose acknowledged events. A torn last write cannot.
    fn damage(&self, seal: Option<&Seal>) -> Option<Error> {
        let is_short = self.whole == 0 || seal.is_some_and(|seal| !self.reaches(seal));
        let is_torn = |position: u64, flaw: &Flaw| {
            *flaw == Flaw::Incomplete || is_torn_after(&self.path, position + self.held_back)
        };
        match &self.flaw {
            Some((position, flaw)) if is_short || !is_torn(*position, flaw) => {
                Some(damaged(format!("the ledger is damaged at position {position}: {flaw}")))
            }
            _ => is_short.then(|| damaged(format!("the ledger is cut off or altered: it ends at position {}, short of its last known head", self.whole))),
        }
    }
}

fn damaged(message: String) -> Error {
    Error::unavailable(
        "store-damaged",
        message,
        "`credence restore` an export, or go on from the last good event with `credence rebuild --accept-loss`",
    )
}
