//! The contract of [`Remote`]. A back end does not look inside lines, so any text will do.

use std::{io::BufRead, thread};

use ledger_format::{Hash, Head};
use tempfile::TempDir;

use crate::remote::{
    address::Address,
    backend::{Batch, Line, Mark, Remote, Spool},
};

pub const CASES: &[fn(&Place)] = &[
    one_of_many_first_writers_wins,
    reads_go_on_from_a_mark,
    an_append_at_an_old_mark_adds_nothing,
    a_repeated_append_adds_nothing_twice,
    a_mark_of_another_history_gives_everything,
    a_large_batch_arrives_whole_and_in_order,
    a_node_that_has_kept_only_its_mark_can_append,
    a_cut_keeps_the_sound_part_unless_the_remote_has_moved,
];

/// One ledger at one remote.
pub struct Place {
    url: String,
    ledger: Hash,
    folder: TempDir,
}

impl Place {
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), ledger: Hash(rand::random()), folder: TempDir::new().unwrap() }
    }

    fn node(&self) -> Box<dyn Remote> {
        let mirror = TempDir::new_in(&self.folder).unwrap().keep();
        Address::parse(&self.url).unwrap().remote(self.ledger, self.folder.path(), &mirror).unwrap()
    }

    fn events(&self) -> Vec<String> {
        lines(self.node().read(&Mark::default()).unwrap().events)
    }
}

fn a_node_that_has_kept_only_its_mark_can_append(place: &Place) {
    let end = place.node().append(&Mark::default(), &batch(&["a"], &[])).unwrap().unwrap();
    assert!(place.node().append(&end, &batch(&["b"], &[])).unwrap().is_some());
    assert_eq!(place.events(), ["a", "b"]);
}

fn a_cut_keeps_the_sound_part_unless_the_remote_has_moved(place: &Place) {
    let (mut node, sound) = (place.node(), Head { size: 3, root: Hash([3; 32]) });
    let first = node.append(&Mark::default(), &batch(&["a", "b"], &["text"])).unwrap().unwrap();
    let second = node.append(&first, &batch(&["c", "junk"], &[])).unwrap().unwrap();
    let third = node.append(&second, &batch(&["more junk"], &[])).unwrap().unwrap();
    assert!(!node.cut(&second, sound).unwrap());
    assert!(node.cut(&third, sound).unwrap());
    let end = node.read(&first).unwrap().end;
    assert_eq!((end.events, end.texts), (3, 1));
    node.append(&end, &batch(&["d"], &[])).unwrap().unwrap();
    assert_eq!(place.events(), ["a", "b", "c", "d"]);
}

fn one_of_many_first_writers_wins(place: &Place) {
    let names = ["a", "b", "c", "d"];
    let won: Vec<&str> = thread::scope(|scope| {
        let race = |name| {
            place
                .node()
                .append(&Mark::default(), &batch(&[name, "end"], &[]))
                .unwrap()
                .map(|_| name)
        };
        names
            .map(|name| scope.spawn(move || race(name)))
            .into_iter()
            .filter_map(|it| it.join().unwrap())
            .collect()
    });
    assert_eq!(won.len(), 1);
    assert_eq!(place.events(), [won[0], "end"]);
}

fn reads_go_on_from_a_mark(place: &Place) {
    let (mut writer, mut reader) = (place.node(), place.node());
    let start = reader.read(&Mark::default()).unwrap().end;
    assert_eq!(start, Mark::default());
    let first = writer.append(&start, &batch(&["a", "b"], &[])).unwrap().unwrap();
    assert_eq!(reader.read(&start).unwrap().end, first);
    let second = writer.append(&first, &batch(&[], &["text of a"])).unwrap().unwrap();
    let third = writer.append(&second, &batch(&["c ' \\ é"], &["text of b"])).unwrap().unwrap();
    assert_eq!((third.events, third.texts), (3, 2));

    let fetched = reader.read(&first).unwrap();
    assert_eq!((&fetched.start, &fetched.end), (&first, &third));
    assert_eq!(lines(fetched.events), ["c ' \\ é"]);
    assert_eq!(lines(fetched.texts), ["text of a", "text of b"]);
    let fetched = reader.read(&third).unwrap();
    assert_eq!((&fetched.end, fetched.events.count(), fetched.texts.count()), (&third, 0, 0));
}

fn an_append_at_an_old_mark_adds_nothing(place: &Place) {
    let (mut early, mut late) = (place.node(), place.node());
    early.append(&Mark::default(), &batch(&["a"], &[])).unwrap().unwrap();
    let mut mark = late.read(&Mark::default()).unwrap().end;
    for winner in [batch(&["b"], &[]), batch(&[], &["text of a"])] {
        early.append(&mark, &winner).unwrap().unwrap();
        assert_eq!(late.append(&mark, &batch(&["x"], &["y"])).unwrap(), None);
        mark = late.read(&mark).unwrap().end;
    }
    assert_eq!((place.events(), mark.texts), (vec!["a".to_owned(), "b".to_owned()], 1));
}

fn a_repeated_append_adds_nothing_twice(place: &Place) {
    let mut node = place.node();
    for _ in 0..2 {
        // A hold begins at the next read.
        node.hold();
        node.read(&Mark::default()).unwrap();
        node.append(&Mark::default(), &batch(&["a", "b"], &[])).unwrap();
    }
    assert_eq!(place.events(), ["a", "b"]);
}

fn a_mark_of_another_history_gives_everything(place: &Place) {
    let mut node = place.node();
    let end = node.append(&Mark::default(), &batch(&["a", "b"], &[])).unwrap().unwrap();
    for events in [2, 5] {
        let fetched = node.read(&Mark { events, texts: 0, version: "1".repeat(40) }).unwrap();
        assert_eq!((&fetched.start, &fetched.end), (&Mark::default(), &end));
        assert_eq!(lines(fetched.events), ["a", "b"]);
    }
}

fn a_large_batch_arrives_whole_and_in_order(place: &Place) {
    let sent: Vec<String> = (0..9_000).map(|number| format!("{number:0>600}")).collect();
    let large = batch(&sent.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    let end = place.node().append(&Mark::default(), &large).unwrap().unwrap();
    let fetched = place.node().read(&Mark::default()).unwrap();
    assert_eq!(fetched.end, end);
    assert!(lines(fetched.events) == sent);
}

fn batch(events: &[&str], texts: &[&str]) -> Batch {
    let lines = |all: &[&str]| {
        all.iter().map(|text| Line { position: 0, text: (*text).to_owned() }).collect()
    };
    Batch {
        events: lines(events),
        texts: lines(texts),
        root: Hash::of(&[events.concat().as_bytes()]),
    }
}

fn lines(mut spool: Spool) -> Vec<String> {
    spool.read().unwrap().lines().map(Result::unwrap).collect()
}
