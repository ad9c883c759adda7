//! Which claims and actions may belong to a session.

use std::collections::BTreeMap;

use ledger_format::PublicKey;

use crate::activity::is_known_session;

/// A key, in one of its sessions or in none that it named.
pub(super) type Reader<'a> = (PublicKey, Option<&'a str>);

/// Whether what two readers did may be one session's work. Two ids tell sessions apart only if
/// clients gave both, or MCP servers made up both.
pub(super) fn may_be_one((key, session): Reader, (other_key, other): Reader) -> bool {
    let are_comparable = session.is_some()
        && other.is_some()
        && is_known_session(session) == is_known_session(other);
    key == other_key && (session == other || !are_comparable)
}

/// Each reader's claims or actions, oldest first, by their places in the graph. Each is handed out once.
#[derive(Default)]
pub(super) struct BySession<'a> {
    known: BTreeMap<Reader<'a>, Vec<usize>>,
    unknown: BTreeMap<Reader<'a>, Vec<usize>>,
}

impl<'a> BySession<'a> {
    pub fn of(readers: impl Iterator<Item = Reader<'a>>) -> Self {
        let mut all = Self::default();
        for (place, reader) in readers.enumerate() {
            let lists = if is_known_session(reader.1) { &mut all.known } else { &mut all.unknown };
            lists.entry(reader).or_default().push(place);
        }
        all
    }

    /// Takes the newest of each session that may be `reader`'s, for as long as they are `is_later`.
    pub fn take(&mut self, reader: Reader<'a>, is_later: impl Fn(usize) -> bool) -> Vec<usize> {
        let (key, is_known) = (reader.0, is_known_session(reader.1));
        let known = self.known.range_mut(if is_known { reader } else { (key, None) }..);
        let known = known.take_while(|(it, _)| may_be_one(reader, **it));
        let unknown = self.unknown.range_mut((key, None)..).take_while(|(it, _)| it.0 == key);
        let mut taken = Vec::new();
        for (_, places) in known.chain(unknown.filter(|(it, _)| may_be_one(reader, **it))) {
            let later = places.iter().rev().take_while(|place| is_later(**place)).count();
            taken.extend(places.drain(places.len() - later..));
        }
        taken
    }
}
