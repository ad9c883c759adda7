//! When each event entered the log, from stamps that are only their signers' word.
//!
//! A log whose stamps rise with position keeps them. Where they do not, no one key's clock may hide
//! the events of others, and no one key's backdating may undo a time on which two keys agree.

use std::collections::VecDeque;

use ledger_format::{PublicKey, Record, Timestamp};

use crate::{ledger::View, time};

/// The time of each event, in order. The times never fall.
pub(super) fn times<'a>(view: &'a View) -> impl Iterator<Item = Timestamp> + 'a {
    let stamps = view
        .records(0..view.head.size)
        .map(|(position, record)| Stamp::of(position, &record, view.outcome(position).is_none()));
    reconcile(stamps, time::now())
}

#[derive(Clone, Copy)]
enum Stamp {
    Signed(PublicKey, Timestamp),
    /// The event has no effect, so its stamp says nothing about any other.
    Ineffective(Timestamp),
    /// The event came in with a merge, whenever it was signed.
    Carried,
}

impl Stamp {
    fn of(position: u64, record: &Record, has_effect: bool) -> Self {
        let envelope = record.envelope();
        match (envelope.prior.size < position, has_effect) {
            (true, _) => Self::Carried,
            (false, true) => Self::Signed(envelope.signer, envelope.time),
            (false, false) => Self::Ineffective(envelope.time),
        }
    }
}

struct Clock {
    now: Timestamp,
    /// Two keys have signed at this time or later, so no later event is earlier.
    agreed: Timestamp,
    /// The latest signer and its time, which the next other signer may overrule.
    latest: Option<(PublicKey, Timestamp)>,
    /// The times that may yet be overruled, oldest first.
    open: VecDeque<Timestamp>,
    newest: Timestamp,
}

fn reconcile(
    mut stamps: impl Iterator<Item = Stamp>,
    now: Timestamp,
) -> impl Iterator<Item = Timestamp> {
    let start = Timestamp(i64::MIN);
    let mut clock =
        Clock { now, agreed: start, latest: None, open: VecDeque::new(), newest: start };
    std::iter::from_fn(move || {
        while clock.open.front().is_none_or(|time| *time > clock.agreed)
            && let Some(stamp) = stamps.next()
        {
            clock.take(stamp);
        }
        clock.open.pop_front()
    })
}

impl Clock {
    fn take(&mut self, stamp: Stamp) {
        let floor = self.latest.map_or(self.agreed, |(_, time)| time);
        self.newest = match stamp {
            Stamp::Carried => self.newest,
            Stamp::Ineffective(time) => time.max(floor),
            // A time that has not come yet is wrong, whoever agrees with it.
            Stamp::Signed(_, time) if time > self.now => time,
            Stamp::Signed(signer, time) => {
                let is_same_signer = self.latest.is_some_and(|(latest, _)| latest == signer);
                let time = time.max(if is_same_signer { floor } else { self.agreed });
                if !is_same_signer {
                    self.agreed = time.min(floor);
                }
                self.latest = Some((signer, time));
                time
            }
        };
        let later = self.open.iter_mut().rev().take_while(|time| **time > self.newest);
        later.for_each(|time| *time = self.newest);
        self.open.push_back(self.newest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a10` is signed by the key `a` at 10, `x10` has no effect, and `-` is carried. It is now 100.
    fn reconciled(log: &str) -> Vec<i64> {
        let stamp = |word: &str| {
            let time = || Timestamp(word[1..].parse().unwrap());
            match word.as_bytes()[0] {
                b'-' => Stamp::Carried,
                b'x' => Stamp::Ineffective(time()),
                key => Stamp::Signed(PublicKey::Ed25519([key; 32]), time()),
            }
        };
        reconcile(log.split(' ').map(stamp), Timestamp(100)).map(|time| time.0).collect()
    }

    #[test]
    fn one_wrong_clock_moves_little() {
        let cases: [(&str, &str, &[i64]); 9] = [
            ("honest stamps stay", "a1 b2 b3 a4 c4", &[1, 2, 3, 4, 4]),
            ("ahead hides nobody", "a1 b90 b91 a4 b5", &[1, 4, 4, 4, 5]),
            ("nor does the future", "a1 b999 a999 b4 b5", &[1, 4, 4, 4, 5]),
            ("a last event keeps its stamp", "a1 b999", &[1, 999]),
            ("backdating stops at one's own last", "a1 b5 a8 a9 b0", &[1, 5, 5, 5, 5]),
            ("and at what two keys agree on", "a1 b5 a8 c9 d0", &[1, 5, 8, 8, 8]),
            ("and moves nothing of one's own", "a1 b5 b0", &[1, 5, 5]),
            ("carried events arrive with their merge", "a1 a9 - - b10", &[1, 9, 9, 9, 10]),
            ("events without effect have no say", "a1 a5 x0 x90 a6", &[1, 5, 5, 6, 6]),
        ];
        for (name, log, times) in cases {
            assert_eq!(reconciled(log), times, "{name}");
        }
    }
}
