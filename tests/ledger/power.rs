//! Lost power. strace stops a command after each call that changes the store. From what it had
//! synced by then, the test lays out each disk that could be left, and opens it.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::Stdio,
    time::SystemTime,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    common::{files_under, text},
    store::{Store, put_back},
};

const CALLS: &str = "write,pwrite64,ftruncate,fsync,fdatasync,rename,unlinkat";
/// Opening deletes the first and ignores the second, so they make no disk differ from another.
const UNREAD: [&str; 2] = ["scratch", "aside"];

type Inode = u64;
type Disk = BTreeMap<PathBuf, Content>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Content {
    bytes: Vec<u8>,
    modified: Option<SystemTime>,
}

/// Names and contents are kept apart, since each is made durable by a sync of its own.
#[derive(Clone, Default)]
struct Image {
    folders: HashMap<Inode, Vec<(OsString, Inode, bool)>>,
    files: HashMap<Inode, Content>,
}

/// What becomes of bytes that were written and not synced.
#[derive(Clone, Copy)]
enum Unsynced {
    Lost,
    Landed,
    /// Half of what a file gained has landed, and sled is unreadable.
    Torn,
    /// The disk took the seal ahead of everything else.
    OnlySeal,
}

impl Image {
    /// Files stay open in `held`, so that no inode is used twice.
    fn take_in(&mut self, path: &Path, held: &mut HashMap<Inode, File>) -> Option<(Inode, bool)> {
        let (file, about) = (File::open(path).ok()?, path.metadata().ok()?);
        held.insert(about.ino(), file);
        if about.is_dir() {
            let entries = path.read_dir().ok()?.flatten().filter_map(|entry| {
                let (inode, is_folder) = self.take_in(&entry.path(), held)?;
                Some((entry.file_name(), inode, is_folder))
            });
            let entries = entries.collect();
            self.folders.insert(about.ino(), entries);
        } else {
            let content = Content { bytes: fs::read(path).ok()?, modified: about.modified().ok() };
            self.files.insert(about.ino(), content);
        }
        Some((about.ino(), about.is_dir()))
    }

    fn paths(&self, folder: Inode, path: &Path) -> Vec<(PathBuf, Inode)> {
        let entries = self.folders.get(&folder).into_iter().flatten();
        let read = entries.filter(|(name, ..)| !UNREAD.iter().any(|unread| name == unread));
        read.flat_map(|(name, inode, is_folder)| match is_folder {
            true => self.paths(*inode, &path.join(name)),
            false => vec![(path.join(name), *inode)],
        })
        .collect()
    }
}

impl Unsynced {
    fn leaves(self, path: &Path, synced: Content, written: Content) -> Content {
        match self {
            _ if synced == written => synced,
            Self::Landed => written,
            Self::OnlySeal if path.ends_with("seal") => written,
            Self::Torn if path.ends_with("sled/db") => {
                Content { bytes: vec![0xa5; 9_000], ..written }
            }
            Self::Torn if written.bytes.len() > synced.bytes.len() => {
                let length = synced.bytes.len().midpoint(written.bytes.len());
                Content { bytes: written.bytes[..length].to_vec(), ..written }
            }
            _ => synced,
        }
    }
}

/// Runs the command. Gives every disk that it could have left, and whether it had answered by then.
fn possible_disks(store: &Store, arguments: &[&str]) -> HashMap<Disk, bool> {
    let (mut now, mut held, mut disks) = (Image::default(), HashMap::new(), HashMap::new());
    let (root, _) = now.take_in(store.folder(), &mut held).unwrap();
    let (mut durable, mut just_synced, mut has_answered) = (now.clone(), Vec::new(), false);
    let mut strace = store.sandbox.program("strace");
    strace.args(["-f", "-qq", "-y", "-o", "/dev/stderr", &format!("--trace=execve,{CALLS}")]);
    strace.arg(format!("--inject={CALLS}:signal=STOP")).arg(env!("CARGO_BIN_EXE_credence"));
    let mut strace =
        strace.args(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(strace.stderr.take().unwrap()).lines().map(Result::unwrap);
    let process = lines.next().unwrap().split(' ').next().unwrap().to_owned();
    for line in lines {
        has_answered |= line.contains(" write(1<");
        if line.contains("sync(") {
            let path = line.split(['<', '>']).nth(1).unwrap();
            just_synced.push(fs::metadata(path).unwrap().ino());
        }
        if !(line.starts_with(&format!("{process} ")) && line.contains("stopped by SIGSTOP")) {
            continue;
        }
        now.take_in(store.folder(), &mut held);
        for inode in just_synced.drain(..) {
            durable.files.extend(now.files.get(&inode).map(|content| (inode, content.clone())));
            durable.folders.extend(now.folders.get(&inode).map(|names| (inode, names.clone())));
        }
        for names in [&durable, &now] {
            for fate in [Unsynced::Lost, Unsynced::Landed, Unsynced::Torn, Unsynced::OnlySeal] {
                let disk = names.paths(root, store.folder()).into_iter().map(|(path, inode)| {
                    let [synced, written] = [&durable, &now]
                        .map(|it| it.files.get(&inode).cloned().unwrap_or_default());
                    let content = fate.leaves(&path, synced, written);
                    (path, content)
                });
                disks.insert(disk.collect(), has_answered);
            }
        }
        kill_process(Pid::from_raw(process.parse().unwrap()).unwrap(), Signal::CONT).unwrap();
    }
    assert!(strace.wait().unwrap().success() && has_answered);
    disks
}

/// Lays the disk out, as the next boot finds it.
fn boot(store: &Store, disk: &Disk) {
    let this_boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
    let bytes = disk.iter().map(|(path, Content { bytes, .. })| match path.ends_with("seal") {
        true => (
            path.clone(),
            String::from_utf8_lossy(bytes).replace(this_boot.trim(), "earlier").into(),
        ),
        false => (path.clone(), bytes.clone()),
    });
    put_back(&bytes.collect(), store.folder());
    if let Some(modified) = disk[&store.journal].modified {
        File::open(&store.journal).unwrap().set_modified(modified).unwrap();
    }
}

/// Ten events were acknowledged before. `check` runs wherever the command's own are there too.
fn lose_power_during(store: &Store, arguments: &[&str], added: u64, check: impl Fn()) {
    let disks = possible_disks(store, arguments);
    let mut lacking = 0;
    for (disk, has_answered) in &disks {
        boot(store, disk);
        let events = store.sandbox.ok(&["verify"])["events"].as_u64().unwrap();
        if events == 10 + added {
            check();
        } else {
            assert!(events == 10 && !has_answered, "{events} events; answered: {has_answered}");
            lacking += 1;
        }
    }
    println!("{}: {} disks, {lacking} without its events", arguments[0], disks.len());
    assert!(lacking < disks.len() && (lacking > 0 || added == 0));
}

#[test]
#[ignore = "needs strace"]
fn an_append_survives_lost_power() {
    let arguments = ["remember", "at risk", "--evidence", "tool_result:x"];
    lose_power_during(&Store::new(), &arguments, 3, || ());
}

#[test]
#[ignore = "needs strace"]
fn an_erasure_survives_lost_power_and_is_finished() {
    let store = Store::new();
    let belief = text(&store.sandbox.ok(&["recall"])["accepted"][0]["belief_id"]);
    lose_power_during(&store, &["erase", &belief, "--reason", "private"], 1, || {
        let holds_it = |bytes: &Vec<u8>| memchr::memmem::find(bytes, b"first").is_some();
        assert!(!files_under(store.folder()).values().any(holds_it));
    });
}

#[test]
#[ignore = "needs strace"]
fn restoring_the_journal_from_sled_survives_lost_power() {
    let store = Store::new();
    File::options().write(true).open(&store.journal).unwrap().set_len(1_000).unwrap();
    lose_power_during(&store, &["status"], 0, || ());
}
