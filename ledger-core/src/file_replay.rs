//! A replay of only the events that bear on some versions of files, each with its signature checked.
//!
//! The index that finds them is not trusted. Whoever alters it can leave events out, but cannot add one.

use std::collections::BTreeSet;

use bincode::{Decode, Encode};
use ledger_format::{
    Approve, Body, Clear, Extras, FileRef, Flaw, Hash, Quarantine, Record, Role, Target, Verified,
};

use crate::{
    State,
    index::{self, Outcome},
    rules::{self, PlacedEvent, Refusal},
    state::encode,
    stored_in,
};

/// What an event bears on.
#[derive(Encode)]
enum Matter<'a> {
    /// Who may decide: the genesis, keys other than agents', the policy and the versions.
    Authority,
    /// One digest of a path, or every digest.
    File(&'a str, Option<Hash>),
}

/// Its key is a matter, then the position of an event that bears on it.
#[derive(Encode, Decode)]
struct Bearing;

stored_in! { Bearing => Bearings }

/// The state that the events of `log` give to the keys, the policy and `versions`. It says nothing
/// true of any other version, or of any belief.
pub fn replay(log: &State, ledger: Hash, versions: &BTreeSet<FileRef>) -> Result<State, Flaw> {
    let of_versions = versions
        .iter()
        .flat_map(|it| [Some(it.digest), None].map(|digest| Matter::File(&it.path, digest)));
    let keys =
        of_versions.chain([Matter::Authority]).flat_map(|it| log.scan::<Bearing>(&encode(&it)));
    let positions: BTreeSet<u64> =
        keys.filter_map(|(key, _)| key.last_chunk().copied().map(u64::from_be_bytes)).collect();
    let (mut state, mut cover) = (State::default(), None);
    for position in positions {
        if log.get::<Outcome>(&position.to_be_bytes()).is_none() {
            let event = verified_at(log, position, &mut cover)?;
            if ledger != if position == 0 { event.leaf() } else { event.envelope().ledger } {
                return Err(Flaw::LedgerId);
            }
            // A refused event has no effect, here as in a full replay.
            _ = take(&mut state, position, &event, versions);
        }
    }
    Ok(state)
}

/// Notes what the event at `position` bears on.
pub(crate) fn add_to_index(state: &mut State, position: u64, record: &Record) {
    for matter in record.body().map(matters).unwrap_or_default() {
        state.put(&encode(&(matter, position.to_be_bytes())), &Bearing);
    }
}

fn matters(body: &Body) -> Vec<Matter<'_>> {
    fn of(file: &FileRef) -> Matter<'_> {
        Matter::File(&file.path, Some(file.digest))
    }
    match body {
        Body::Enrol(enrol) if enrol.roles.contains(&Role::Agent) => Vec::new(),
        Body::Genesis(_)
        | Body::Enrol(_)
        | Body::Revoke(_)
        | Body::Policy(_)
        | Body::Upgrade(_) => {
            vec![Matter::Authority]
        }
        Body::Approve(approve) => approve.entries.iter().map(|entry| of(&entry.file)).collect(),
        Body::Retire(retire) => vec![of(&retire.file)],
        Body::Withdraw(withdraw) => vec![Matter::File(&withdraw.path, withdraw.digest)],
        Body::Quarantine(Quarantine { target: Target::File(file), .. })
        | Body::Clear(Clear { target: Target::File(file), .. }) => vec![of(file)],
        _ => Vec::new(),
    }
}

/// `cover` is the last cover that was checked, with its position. A sitting's events share one.
fn verified_at(
    log: &State,
    position: u64,
    cover: &mut Option<(u64, Verified)>,
) -> Result<Verified, Flaw> {
    let record = index::record_at(log, position).ok_or(Flaw::Incomplete)?;
    if !record.signature().is_covered() {
        return Verified::check(record);
    }
    let (at, signed) = match cover.take().filter(|(at, _)| *at > position) {
        Some(known) => known,
        None => {
            let (at, found) = index::cover_of(log, position..u64::MAX).ok_or(Flaw::Incomplete)?;
            (at, Verified::check(found)?)
        }
    };
    Verified::check_covered(record, &cover.insert((at, signed)).1)
}

fn take(
    state: &mut State,
    position: u64,
    event: &Verified,
    versions: &BTreeSet<FileRef>,
) -> Result<(), Refusal> {
    let narrowed = narrowed(event, versions);
    let whole = event.body().map(|body| (body, event.extras()));
    let Some((body, extras)) = narrowed.as_ref().map(|(body, extras)| (body, extras)).or(whole)
    else {
        return Ok(());
    };
    if position > 0 {
        rules::require_format(state.format(), event.signature_format())?;
    }
    // Races were settled by the full replay, which left an outcome on each event that lost one.
    let placed = PlacedEvent {
        envelope: event.envelope(),
        body,
        extras,
        touched: event.had_touch(),
        position,
        fork: position,
        has_seen: &|_| true,
    };
    let permit = rules::decide(state, &placed)?;
    rules::apply(state, permit);
    Ok(())
}

/// An approval without its other files, which could not be judged without their own histories.
fn narrowed(event: &Record, versions: &BTreeSet<FileRef>) -> Option<(Body, Extras)> {
    let Body::Approve(Approve { entries }) = event.body()? else { return None };
    let is_kept: Vec<bool> = entries.iter().map(|entry| versions.contains(&entry.file)).collect();
    let ways = event.extras().ways.as_ref().map(|ways| kept(ways, &is_kept));
    let approve = Approve { entries: kept(entries, &is_kept) };
    Some((approve.into(), Extras { ways, ..event.extras().clone() }))
}

fn kept<T: Clone>(items: &[T], is_kept: &[bool]) -> Vec<T> {
    items.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept).map(|(it, _)| it.clone()).collect()
}
