//! Many writers, and damage to the journal, to sled, or to both.

use std::{fs, path::Path, process::Stdio};

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    common::{Sandbox, files_under, text},
    store::{Store, edit, put_back, rounds},
};

#[test]
fn eight_processes_writing_at_once_lose_nothing() {
    let sandbox = Sandbox::with_ledger();
    let written: Vec<String> = std::thread::scope(|scope| {
        let sandbox = &sandbox;
        let write = |writer| {
            scope.spawn(move || {
                (0..6)
                    .map(|note| sandbox.remember(&format!("note {note} of {writer}")))
                    .collect::<Vec<_>>()
            })
        };
        (0..8)
            .map(write)
            .collect::<Vec<_>>()
            .into_iter()
            .flat_map(|writer| writer.join().unwrap())
            .collect()
    });
    let held = sandbox.ok(&["recall"])["rejected"].to_string();
    assert!(written.iter().all(|belief| held.contains(belief)));
    assert_eq!(sandbox.ok(&["verify"])["events"], 2 + 8 * 6 * 3);
}

#[test]
fn a_holder_can_tell_that_it_is_wanted() {
    let sandbox = Sandbox::with_ledger();
    let ledger = credence::Ledger::open(sandbox.root()).unwrap();
    assert!(!ledger.is_wanted());
    let mut waiter = sandbox.command(&["status"]).stdout(Stdio::null()).spawn().unwrap();
    while !ledger.is_wanted() {
        assert!(waiter.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    drop(ledger);
    assert!(waiter.wait().unwrap().success());
}

#[test]
fn a_short_damaged_or_missing_journal_is_restored_from_sled() {
    let store = Store::new();
    let whole = fs::read(&store.journal).unwrap();
    let seven_lines = whole.split_inclusive(|byte| *byte == b'\n').take(7).map(<[u8]>::len).sum();
    let damages: [&dyn Fn(); 4] = [
        &|| edit(&store.journal, |bytes| bytes.truncate(seven_lines)),
        &|| edit(&store.journal, |bytes| bytes.truncate(100)),
        &|| edit(&store.journal, |bytes| bytes[seven_lines / 2] ^= 1),
        &|| fs::remove_file(&store.journal).unwrap(),
    ];
    for damage in damages {
        damage();
        assert!(store.mends_to(10).contains("restored from sled"));
        assert_eq!(fs::read(&store.journal).unwrap(), whole);
    }
}

#[test]
fn a_torn_tail_is_saved_aside_and_half_a_group_is_not_taken_in() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.remember("never acknowledged");
    let (written, old_length) = (fs::read(&store.journal).unwrap(), before[&store.journal].len());
    let first_line = written[old_length..].iter().position(|byte| *byte == b'\n').unwrap();
    for landed in [9, first_line + 1, first_line + 40] {
        put_back(&before, store.folder());
        fs::write(&store.journal, &written[..old_length + landed]).unwrap();
        assert!(store.mends_to(10).contains("not whole"));
        assert!(
            files_under(&store.folder().join("aside"))
                .values()
                .any(|saved| *saved == written[old_length..][..landed])
        );
    }
    put_back(&before, store.folder());
    fs::write(&store.journal, written.trim_ascii_end()).unwrap();
    store.sandbox.remember("after a line that lacked only its end");
    store.mends_to(16);
}

#[test]
fn sled_that_is_behind_gone_or_left_open_across_a_reboot_is_made_again() {
    let store = Store::new();
    let old_sled = files_under(&store.sled);
    store.sandbox.remember("third");
    put_back(&old_sled, &store.sled);
    store.mends_to(13);
    fs::remove_dir_all(&store.sled).unwrap();
    assert!(store.mends_to(13).contains("rebuilt"));
    edit(&store.folder().join("seal"), |seal| {
        *seal = String::from_utf8_lossy(seal)
            .replace("\"closed\"", "{\"open\":\"an earlier boot\"}")
            .into()
    });
    fs::write(store.sled.join("db"), "what lost power left").unwrap();
    assert!(store.mends_to(13).contains("rebuilt"));
}

/// Flips a bit of a file, cuts it short, or deletes it. Says which.
fn damage(path: &Path, random: &mut StdRng) -> String {
    let bytes = fs::read(path).unwrap();
    // sled's file is mostly holes, where damage would do nothing.
    let written: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] != 0).collect();
    let (at, how) = (written[random.random_range(0..written.len())], random.random_range(0..4));
    match how {
        0 => edit(path, |bytes| bytes.truncate(at)),
        1 => fs::remove_file(path).unwrap(),
        _ => edit(path, |bytes| bytes[at] ^= 1 << random.random_range(0..8)),
    }
    format!("damage {how} to {} at {at}", path.display())
}

#[test]
fn seeded_damage_to_one_copy_loses_nothing_and_to_both_is_named() {
    let store = Store::new();
    let whole = files_under(store.folder());
    for seed in 0..rounds(45) {
        put_back(&whole, store.folder());
        let mut random = StdRng::seed_from_u64(seed);
        let mut in_sled = files_under(&store.sled);
        in_sled.retain(|_, bytes| !bytes.is_empty());
        let in_sled = in_sled.keys().nth(random.random_range(0..in_sled.len())).unwrap();
        let victims = [&[in_sled][..], &[&store.journal], &[in_sled, &store.journal]];
        let victims = victims[seed as usize % 3];
        let done: Vec<_> = victims.iter().map(|path| damage(path, &mut random)).collect();
        let found = files_under(store.folder());
        let run = store.sandbox.run(&["--json", "verify"]);
        let is_whole = run.code == 0 && run.stdout.contains("\"events\": 10");
        let is_named = run.code == 1 && run.stderr.contains("position");
        assert!(
            !run.stderr.contains("panic")
                && (is_whole
                    || is_named && victims.len() == 2 && files_under(store.folder()) == found),
            "seed {seed}, {done:?}: {run:?}"
        );
    }
}

#[test]
fn damage_to_both_is_named_read_up_to_and_left_as_found() {
    let store = Store::new();
    store.sandbox.ok(&["export", "backup.jsonl"]);
    edit(&store.journal, |bytes| {
        *bytes = String::from_utf8_lossy(bytes).replace("second", "forged").into()
    });
    fs::remove_dir_all(&store.sled).unwrap();
    let found = files_under(store.folder());
    let log = store.sandbox.run(&["log"]);
    assert!(
        log.code == 0
            && log.stdout.contains("first")
            && !log.stdout.contains("forged")
            && log.stderr.contains("position 7"),
        "{log:?}"
    );
    assert_eq!(store.sandbox.exits(1, &["verify"])["violations"][0]["position"], 7);
    for command in [
        &["recall"][..],
        &["rebuild"],
        &["export", "out"],
        &["remember", "x", "--evidence", "tool_result:x"],
    ] {
        assert_eq!(store.sandbox.error(3, command), "store-damaged");
    }
    assert_eq!(files_under(store.folder()), found);
    store.sandbox.ok(&["restore", "backup.jsonl"]);
    store.mends_to(10);
    put_back(&found, store.folder());
    store.sandbox.ok(&["rebuild", "--accept-loss"]);
    store.mends_to(7);
}

#[test]
fn rolling_back_both_is_noticed() {
    let store = Store::new();
    let (old_journal, old_sled) = (fs::read(&store.journal).unwrap(), files_under(&store.sled));
    store.sandbox.remember("third");
    fs::write(&store.journal, old_journal).unwrap();
    put_back(&old_sled, &store.sled);
    assert_eq!(store.sandbox.exits(1, &["verify"])["violations"][0]["rule"], "store-damaged");
}

#[test]
fn two_valid_histories_stop_the_store_at_their_first_difference() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.remember("one way");
    let one_way = fs::read(&store.journal).unwrap();
    put_back(&before, store.folder());
    store.sandbox.remember("the other way");
    fs::write(&store.journal, one_way).unwrap();
    assert!(
        text(&store.sandbox.exits(3, &["recall"])["error"]["message"])
            .contains("differ at position 10")
    );
}
