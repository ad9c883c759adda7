//! Many writers, killed writers, and damage to the journal, to sled, or to both.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Instant,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::common::{Run, Sandbox, text};

struct Store {
    sandbox: Sandbox,
    journal: PathBuf,
    sled: PathBuf,
}

impl Store {
    /// Ten events: a promoted belief and a pending one.
    fn new() -> Self {
        let sandbox = Sandbox::with_ledger();
        sandbox.promoted("first");
        sandbox.remember("second");
        let paths = sandbox.ok(&["status"])["paths"].clone();
        Self { journal: text(&paths["journal"]).into(), sled: text(&paths["sled"]).into(), sandbox }
    }

    fn folder(&self) -> &Path {
        self.journal.parent().unwrap()
    }

    /// Opens the store, which must mend itself to `events` events. Gives what it said.
    #[track_caller]
    fn mends_to(&self, events: u64) -> String {
        let run = self.sandbox.run(&["log"]);
        assert_eq!(run.code, 0, "{run:?}");
        assert_eq!(self.sandbox.ok(&["verify"])["events"], events);
        run.stderr
    }
}

fn edit(path: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    edit(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| {
        if path.is_dir() {
            files(&path)
        } else {
            BTreeMap::from([(path.clone(), fs::read(path).unwrap())])
        }
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn put_back(saved: &BTreeMap<PathBuf, Vec<u8>>, folder: &Path) {
    fs::remove_dir_all(folder).unwrap();
    for (path, bytes) in saved {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
}

fn rounds(default: u64) -> u64 {
    std::env::var("CREDENCE_FAULT_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}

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
    let before = files(store.folder());
    store.sandbox.remember("never acknowledged");
    let (written, old_length) = (fs::read(&store.journal).unwrap(), before[&store.journal].len());
    let first_line = written[old_length..].iter().position(|byte| *byte == b'\n').unwrap();
    for landed in [9, first_line + 1, first_line + 40] {
        put_back(&before, store.folder());
        fs::write(&store.journal, &written[..old_length + landed]).unwrap();
        assert!(store.mends_to(10).contains("not whole"));
        assert!(
            files(&store.folder().join("aside"))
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
    let old_sled = files(&store.sled);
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

#[test]
fn seeded_damage_to_sled_loses_nothing_and_shows_no_panic() {
    let store = Store::new();
    for seed in 0..rounds(25) {
        let mut random = StdRng::seed_from_u64(seed);
        let victims: Vec<_> =
            files(&store.sled).into_iter().filter(|(_, bytes)| !bytes.is_empty()).collect();
        let (path, bytes) = &victims[random.random_range(0..victims.len())];
        let written: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] != 0).collect();
        let at = written[random.random_range(0..written.len())];
        match seed % 4 {
            0 => edit(path, |bytes| bytes.truncate(at)),
            1 => fs::remove_file(path).unwrap(),
            _ => edit(path, |bytes| bytes[at] ^= 1 << random.random_range(0..8)),
        }
        let run = store.sandbox.run(&["--json", "verify"]);
        assert!(
            run.code == 0 && !run.stderr.contains("panic"),
            "seed {seed}, {} at {at}: {run:?}",
            path.display()
        );
        assert!(run.stdout.contains("\"events\": 10"), "seed {seed}");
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
    let found = files(store.folder());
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
    assert_eq!(files(store.folder()), found);
    store.sandbox.ok(&["restore", "backup.jsonl"]);
    store.mends_to(10);
    put_back(&found, store.folder());
    store.sandbox.ok(&["rebuild", "--accept-loss"]);
    store.mends_to(7);
}

#[test]
fn rolling_back_both_is_noticed() {
    let store = Store::new();
    let (old_journal, old_sled) = (fs::read(&store.journal).unwrap(), files(&store.sled));
    store.sandbox.remember("third");
    fs::write(&store.journal, old_journal).unwrap();
    put_back(&old_sled, &store.sled);
    assert_eq!(store.sandbox.exits(1, &["verify"])["violations"][0]["rule"], "store-damaged");
}

#[test]
fn two_valid_histories_stop_the_store_at_their_first_difference() {
    let store = Store::new();
    let before = files(store.folder());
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

#[test]
fn seeded_kills_during_append_erase_and_recovery_lose_nothing() {
    let store = Store::new();
    let (mut acknowledged, mut killed) = (vec![store.sandbox.remember("third")], 0);
    let started = Instant::now();
    store.sandbox.ok(&["rebuild"]);
    let longest = started.elapsed();
    for seed in 0..rounds(40) {
        let (mut random, note) = (StdRng::seed_from_u64(seed), format!("note {seed}"));
        let (arguments, span) = match seed % 8 {
            0 => (vec!["erase", acknowledged.last().unwrap(), "--reason", "private"], longest),
            1 => (vec!["rebuild"], longest),
            _ => (vec!["--json", "remember", &note, "--evidence", "tool_result:x"], longest / 2),
        };
        let mut child = store
            .sandbox
            .command(&arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        std::thread::sleep(span.mul_f64(random.random_range(0.0..1.2)));
        child.kill().unwrap();
        let run = Run::from(child.wait_with_output().unwrap());
        killed += u64::from(run.code == -1);
        assert!(run.code <= 0, "seed {seed}: {run:?}");
        acknowledged.extend(
            serde_json::from_str::<serde_json::Value>(&run.stdout)
                .map(|answer| text(&answer["belief_id"])),
        );
        // Otherwise the next victim is the one that recovers.
        if random.random_bool(0.5) {
            store.sandbox.ok(&["verify"]);
        }
    }
    println!("{killed} killed, {} acknowledged", acknowledged.len());
    let held = store.sandbox.ok(&["recall"])["rejected"].to_string();
    assert!(killed > 0 && acknowledged.iter().all(|belief| held.contains(belief)));
    store.sandbox.ok(&["verify"]);
}
