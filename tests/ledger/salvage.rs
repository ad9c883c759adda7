//! Damage that meets something else: a crash, an erasure, or the restoring of an export.

use std::fs::{self, File};

use serde_json::json;

use crate::{
    common::{files_under, text},
    store::{Store, edit, put_back},
};

impl Store {
    /// Flips a bit in a line of the journal, as a disk would: its length and time stay.
    fn rot(&self, line: usize) {
        let modified = self.journal.metadata().unwrap().modified().unwrap();
        edit(&self.journal, |bytes| {
            let lines = bytes.split_inclusive(|byte| *byte == b'\n');
            let start: usize = lines.take(line).map(<[u8]>::len).sum();
            bytes[start + 60] ^= 1;
        });
        File::open(&self.journal).unwrap().set_modified(modified).unwrap();
    }

    /// Has three more events acknowledged, and then the machine go down before the store is sealed.
    fn crash_after_a_write(&self, reaches_sled: bool) {
        let seal = self.folder().join("seal");
        let (old_seal, old_sled) = (fs::read_to_string(&seal).unwrap(), files_under(&self.sled));
        self.sandbox.remember("third");
        fs::write(seal, old_seal.replace("\"closed\"", "{\"open\":\"an earlier boot\"}")).unwrap();
        if !reaches_sled {
            put_back(&old_sled, &self.sled);
        }
    }

    fn holds(&self, words: &str) -> bool {
        let holds = |bytes: &Vec<u8>| memchr::memmem::find(bytes, words.as_bytes()).is_some();
        files_under(self.folder()).values().any(holds)
    }
}

#[test]
fn a_journal_restored_from_sled_keeps_the_events_that_sled_lacked() {
    let store = Store::new();
    store.crash_after_a_write(false);
    let crashed = files_under(store.folder());
    for line in [0, 3, 9] {
        put_back(&crashed, store.folder());
        store.rot(line);
        assert!(store.mends_to(13).contains("restored from sled"), "line {line}");
        assert_eq!(fs::read(&store.journal).unwrap(), crashed[&store.journal]);
    }
    for (lines, lost) in [([3, 10], 10), ([3, 12], 12), ([9, 10], 10)] {
        put_back(&crashed, store.folder());
        lines.into_iter().for_each(|line| store.rot(line));
        let message = text(&store.sandbox.exits(3, &["recall"])["error"]["message"]);
        assert!(message.contains(&format!("damaged at position {lost}")), "{lines:?}: {message}");
    }
}

#[test]
fn damage_that_hides_where_sled_ends_loses_no_event_in_silence() {
    let store = Store::new();
    let length = fs::read(&store.journal).unwrap().len();
    store.crash_after_a_write(false);
    let crashed = files_under(store.folder());
    edit(&store.journal, |bytes| bytes[length - 50..].fill(0));
    assert_eq!(store.sandbox.error(3, &["recall"]), "store-damaged");

    // One later event, run together with the last that sled has.
    put_back(&crashed, store.folder());
    store.mends_to(13);
    let (before, length) = (files_under(store.folder()), fs::read(&store.journal).unwrap().len());
    let belief = text(&store.sandbox.ok(&["recall"])["accepted"][0]["belief_id"]);
    store.sandbox.ok(&["quarantine", &belief, "--reason", "odd"]);
    let journal = fs::read(&store.journal).unwrap();
    put_back(&before, store.folder());
    fs::remove_file(store.folder().join("seal")).unwrap();
    fs::write(&store.journal, [&journal[..length - 1], b"\x0b", &journal[length..]].concat())
        .unwrap();
    store.mends_to(14);
}

#[test]
fn a_damaged_seal_or_swapped_lines_condemn_no_whole_copy() {
    let store = Store::new();
    let (whole, seal) = (files_under(store.folder()), store.folder().join("seal"));
    for field in ["\"size\":", "\"root\":\""] {
        let at = fs::read_to_string(&seal).unwrap().find(field).unwrap() + field.len();
        edit(&seal, |bytes| bytes[at] ^= 2);
        store.mends_to(10);
    }
    put_back(&whole, store.folder());
    let mut lines: Vec<_> = whole[&store.journal].split_inclusive(|byte| *byte == b'\n').collect();
    lines.swap(8, 9);
    fs::write(&store.journal, lines.concat()).unwrap();
    store.mends_to(10);
}

#[test]
fn a_journal_cut_after_a_crash_is_compared_with_sled() {
    let store = Store::new();
    let length = fs::read(&store.journal).unwrap().len();
    store.crash_after_a_write(true);
    edit(&store.journal, |bytes| bytes.truncate(length));
    assert!(store.mends_to(13).contains("restored from sled"));
}

#[test]
fn sled_from_another_history_of_the_same_length_is_not_served() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.remember("one way");
    let (other_sled, length) = (files_under(&store.sled), store.journal.metadata().unwrap().len());
    put_back(&before, store.folder());
    store.sandbox.remember("our way");
    assert_eq!(store.journal.metadata().unwrap().len(), length);
    put_back(&other_sled, &store.sled);
    let message = text(&store.sandbox.exits(3, &["recall"])["error"]["message"]);
    assert!(message.contains("differ at position 10"), "{message}");
    fs::copy(&store.journal, store.sandbox.root().join("ours.jsonl")).unwrap();
    let refusal = store.sandbox.exits(1, &["restore", "ours.jsonl"])["error"].to_string();
    assert!(refusal.contains("--accept-loss"), "{refusal}");
    let said = store.sandbox.ok(&["rebuild", "--accept-loss"])["notices"].to_string();
    assert!(said.contains("from position 10 on") && said.contains("given up"), "{said}");
    assert!(store.holds("one way"), "the other history is set aside");
}

#[test]
fn an_older_export_is_not_restored_over_damage_until_the_loss_is_accepted() {
    let store = Store::new();
    store.sandbox.ok(&["export", "old.jsonl"]);
    let before = files_under(store.folder());
    let damages: [&dyn Fn(); 2] = [
        // Only the seal knows of the later events, and then only the journal.
        &|| {
            store.sandbox.remember("third");
            edit(&store.journal, |bytes| bytes.truncate(before[&store.journal].len()));
        },
        &|| store.crash_after_a_write(false),
    ];
    for damage in damages {
        put_back(&before, store.folder());
        damage();
        store.rot(7);
        fs::remove_dir_all(&store.sled).unwrap();
        let found = files_under(store.folder());
        assert_eq!(store.sandbox.error(1, &["restore", "old.jsonl"]), "would-lose-events");
        assert_eq!(files_under(store.folder()), found);
        let said = store.sandbox.ok(&["rebuild", "--accept-loss"])["notices"].to_string();
        assert!(said.contains("from position 7 on") && said.contains("given up"), "{said}");
        store.sandbox.ok(&["restore", "old.jsonl"]);
        store.mends_to(10);
    }
}

#[test]
fn an_export_that_lacks_only_the_newest_event_is_not_restored_over_damage() {
    let store = Store::new();
    let belief = text(&store.sandbox.ok(&["recall"])["accepted"][0]["belief_id"]);
    store.sandbox.ok(&["export", "old.jsonl"]);
    let length = fs::read(&store.journal).unwrap().len();
    store.sandbox.ok(&["quarantine", &belief, "--reason", "odd"]);
    store.sandbox.ok(&["export", "new.jsonl"]);
    let (whole, seal) = (files_under(store.folder()), store.folder().join("seal"));
    let restore_old = || store.sandbox.error(1, &["restore", "old.jsonl"]);
    let damages: [&dyn Fn(); 3] =
        [&|| store.rot(10), &|| edit(&store.journal, |bytes| bytes[length - 1] = 0), &|| {
            store.rot(3);
            edit(&store.journal, |bytes| bytes[length..].fill(0));
        }];
    for (case, damage) in damages.into_iter().enumerate() {
        for is_sealed in [true, false] {
            put_back(&whole, store.folder());
            fs::remove_dir_all(&store.sled).unwrap();
            damage();
            if !is_sealed {
                fs::remove_file(&seal).unwrap();
            }
            assert_eq!(restore_old(), "would-lose-events", "{case} {is_sealed}");
            // With no seal, nothing shows that even this export has all that the damaged end had.
            if !is_sealed {
                assert_eq!(store.sandbox.error(1, &["restore", "new.jsonl"]), "would-lose-events");
                store.sandbox.ok(&["rebuild", "--accept-loss"]);
            }
            assert_eq!(store.sandbox.ok(&["restore", "new.jsonl"])["events"], 11);
        }
    }
}

#[test]
fn events_that_a_lost_merge_carried_do_not_pass_for_the_whole_log() {
    let store = Store::new();
    let (before, length) = (files_under(store.folder()), fs::read(&store.journal).unwrap().len());
    let old_sled = files_under(&store.sled);
    store.sandbox.remember("carried");
    store.sandbox.ok(&["export", "carried.jsonl"]);
    put_back(&before, store.folder());
    store.sandbox.remember("written beside it");
    let merge_starts = fs::read(&store.journal).unwrap().len();
    store.sandbox.ok(&["merge", "carried.jsonl"]);
    put_back(&old_sled, &store.sled);
    fs::remove_file(store.folder().join("seal")).unwrap();
    edit(&store.journal, |bytes| bytes[length - 50..merge_starts + 50].fill(0));
    assert_eq!(store.sandbox.error(3, &["recall"]), "store-damaged");
}

#[test]
fn an_export_from_before_a_merge_is_not_restored_over_damage() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.remember("carried");
    store.sandbox.ok(&["export", "carried.jsonl"]);
    put_back(&before, store.folder());
    store.sandbox.remember("written beside it");
    store.sandbox.ok(&["merge", "carried.jsonl"]);
    store.rot(3);
    fs::remove_dir_all(&store.sled).unwrap();
    fs::remove_file(store.folder().join("seal")).unwrap();
    assert_eq!(store.sandbox.error(1, &["restore", "carried.jsonl"]), "would-lose-events");
}

#[test]
fn an_erasure_mends_a_rotten_journal_and_is_finished() {
    let store = Store::new();
    store.rot(3);
    let run = store.sandbox.run(&["erase", "#7", "--reason", "private"]);
    assert!(run.code == 0 && run.stderr.contains("restored from sled"), "{run:?}");
    assert!(store.holds("first") && !store.holds("second"));
    store.mends_to(11);
}

#[test]
fn a_merge_says_that_it_mended_a_rotten_journal() {
    let store = Store::new();
    store.sandbox.ok(&["export", "full.jsonl"]);
    store.sandbox.ok(&["export", "bare.jsonl", "--up-to", "public"]);
    fs::remove_dir_all(store.folder()).unwrap();
    store.sandbox.ok(&["restore", "bare.jsonl"]);
    store.rot(3);
    let run = store.sandbox.run(&["merge", "full.jsonl"]);
    assert!(run.code == 0 && run.stderr.contains("restored from sled"), "{run:?}");
}

#[test]
fn text_that_was_set_aside_goes_when_its_erasure_arrives() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.ok(&["erase", "#7", "--reason", "private"]);
    store.sandbox.ok(&["export", "erased.jsonl"]);
    put_back(&before, store.folder());
    store.rot(3);
    fs::remove_dir_all(&store.sled).unwrap();
    let run = store.sandbox.run(&["restore", "erased.jsonl"]);
    assert!(run.code == 0 && run.stderr.contains("set aside before is deleted"), "{run:?}");
    assert!(store.holds("first") && !store.holds("second"));

    // The log lacks the text here too, so this erasure has nothing to purge from it.
    put_back(&before, store.folder());
    store.sandbox.ok(&["export", "bare.jsonl", "--up-to", "public"]);
    fs::copy(store.sandbox.root().join("bare.jsonl"), &store.journal).unwrap();
    store.mends_to(10);
    assert!(store.holds("second"));
    store.sandbox.ok(&["erase", "#7", "--reason", "private"]);
    assert!(!store.holds("second"));

    // A backup brings the text back, and erasing it again must reach that too.
    let sled = before.into_iter().filter(|(path, _)| path.starts_with(&store.sled));
    put_back(&sled.collect(), &store.sled);
    fs::remove_file(store.folder().join("seal")).unwrap();
    assert_eq!(store.sandbox.ok(&["erase", "#7", "--reason", "private"])["events"], json!([]));
    assert!(!store.holds("second"));
}
