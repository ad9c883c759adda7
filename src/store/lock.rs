//! sled admits one process, so processes take turns. Every wait for a turn ends, and names the holder.
//!
//! | File | Is locked by |
//! |---|---|
//! | `lock` | The process that has sled open |
//! | `turn` | The process that is reading or writing now |
//! | `idle` | A process that keeps sled open between turns |
//! | `turnstile` | Those who wait, all at once, so that one who is suspended holds up nobody |

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use super::Folder;
use crate::{Error, Result, platform, progress, text::printable};

/// How long one holder is waited for, unless `CREDENCE_WAIT` gives other seconds.
const DEFAULT_WAIT: Duration = Duration::from_secs(20);
/// A shorter wait is polled quickly, and shows nothing.
const BRIEF_WAIT: Duration = Duration::from_millis(200);
/// A newcomer lets those who wait go first, for as long as they need to look again.
const COURTESY: Duration = Duration::from_millis(15);
const POLL: Duration = Duration::from_millis(1);
const SLOW_POLL: Duration = Duration::from_millis(5);
const MAX_HOLDER_BYTES: u64 = 256;

static PROCESS_NAME: OnceLock<String> = OnceLock::new();

/// How to wait for a turn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patience {
    /// For each holder, so that a queue which moves is never given up.
    pub limit: Duration,
    /// When a turn without sled will do, if its holder is idle and has not closed it. None is never.
    pub borrow_after: Option<Duration>,
}

/// The turn of this process. The system ends it when the process ends, however that happens.
pub(crate) struct Lock {
    folder: PathBuf,
    /// None if the turn is borrowed.
    sled: Option<File>,
    turn: File,
    idle: File,
    turnstile: File,
    is_paused: bool,
    is_noted: bool,
}

/// Why there is no turn.
pub(crate) enum NoTurn {
    Busy(Error),
    Failed(io::Error),
}

/// Sets what others are told of this process when they wait for it, such as `credence mcp`.
pub(crate) fn name_process(name: String) {
    _ = PROCESS_NAME.set(name);
}

impl Default for Patience {
    fn default() -> Self {
        let chosen = std::env::var("CREDENCE_WAIT").ok().and_then(|it| it.trim().parse().ok());
        let limit = chosen.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self { limit: limit.unwrap_or(DEFAULT_WAIT), borrow_after: None }
    }
}

impl Lock {
    pub fn take(folder: &Folder, patience: Patience) -> Result<Self, NoTurn> {
        let open = |name| platform::open_lock_file(&folder.0.join(name));
        let (turnstile, sled, turn, idle) =
            (open("turnstile")?, open("lock")?, open("turn")?, open("idle")?);
        let mut lock = Self {
            folder: folder.0.clone(),
            sled: None,
            turn,
            idle,
            turnstile,
            is_paused: false,
            is_noted: false,
        };
        let started = Instant::now();
        while lock.is_wanted() && started.elapsed() < COURTESY {
            thread::sleep(POLL);
        }
        // A borrower works on a copy of files that the idle process has locked.
        let borrow_after = patience.borrow_after.filter(|_| platform::CAN_READ_LOCKED_FILES);
        let mut has_sled = false;
        lock.wait_until(patience.limit, || {
            has_sled = try_take(&sled)?;
            let may_borrow = || borrow_after.is_some_and(|time| started.elapsed() > time);
            let has_turn =
                (has_sled || may_borrow() && is_held(&lock.idle)) && try_take(&lock.turn)?;
            if has_sled && !has_turn {
                sled.unlock()?;
            }
            Ok(has_turn)
        })?;
        lock.sled = has_sled.then_some(sled);
        note_holder(&lock.note());
        lock.is_noted = true;
        Ok(lock)
    }

    /// Whether another process is waiting.
    pub fn is_wanted(&self) -> bool {
        is_held(&self.turnstile)
    }

    /// Whether sled belongs to an idle process, so that this one must work on a copy.
    pub fn is_borrowed(&self) -> bool {
        self.sled.is_none()
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Gives up the turn and keeps sled. False if it cannot, and the turn is then kept.
    pub fn pause(&mut self) -> bool {
        self.is_paused =
            !self.is_borrowed() && self.idle.try_lock().is_ok() && self.turn.unlock().is_ok();
        self.is_paused
    }

    /// Takes the turn back after [`Lock::pause`].
    pub fn resume(&mut self, patience: Patience) -> Result<(), NoTurn> {
        if self.is_paused {
            self.wait_until(patience.limit, || try_take(&self.turn))?;
            self.is_paused = false;
            self.idle.unlock()?;
        }
        Ok(())
    }

    /// The error for work that a borrowed turn cannot do.
    pub fn needs_sled(&self) -> Error {
        busy("the ledger", &read_holder(&self.folder.join("holder")), None)
    }

    fn note(&self) -> PathBuf {
        self.folder.join(if self.is_borrowed() { "borrower" } else { "holder" })
    }

    fn wait_until(
        &self,
        limit: Duration,
        mut is_taken: impl FnMut() -> io::Result<bool>,
    ) -> Result<(), NoTurn> {
        let holder = || {
            let is_lent = self.is_paused || is_held(&self.idle) && is_held(&self.turn);
            read_holder(&self.folder.join(if is_lent { "borrower" } else { "holder" }))
        };
        let mut is_announced = false;
        let announce_and_try = || {
            // An idle holder's look at the turnstile may be in the way, so it is asked until it
            // is given, and then no more: Windows counts shared locks, and one unlock would not do.
            Ok(is_taken()? || {
                is_announced = is_announced || self.turnstile.try_lock_shared().is_ok();
                false
            })
        };
        let waited = wait("the ledger", limit, holder, announce_and_try);
        _ = self.turnstile.unlock();
        waited
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_noted {
            _ = fs::remove_file(self.note());
        }
    }
}

impl From<io::Error> for NoTurn {
    fn from(cause: io::Error) -> Self {
        Self::Failed(cause)
    }
}

impl NoTurn {
    pub fn into_error(self, path: &Path) -> Error {
        match self {
            Self::Busy(error) => error,
            Self::Failed(cause) => Error::io("lock", path, cause),
        }
    }
}

/// Keeps other processes out of a git mirror until the file is dropped. A fetch holds no [`Lock`].
/// The file lies beside the mirror, so that it outlasts the mirror's deletion.
pub(crate) fn take_mirror_turn(mirror: &Path) -> Result<File> {
    let (note, limit) = (mirror.with_extension("holder"), Patience::default().limit);
    let take = || -> Result<File, NoTurn> {
        let turn = platform::open_lock_file(&mirror.with_extension("turn"))?;
        wait("the copy of the remote", limit, || read_holder(&note), || try_take(&turn))?;
        note_holder(&note);
        Ok(turn)
    };
    take().map_err(|cause| cause.into_error(mirror))
}

/// Polls, because a blocking lock cannot be given a time limit.
fn wait(
    what: &str,
    limit: Duration,
    holder: impl Fn() -> String,
    mut is_taken: impl FnMut() -> io::Result<bool>,
) -> Result<(), NoTurn> {
    let (started, mut waited_for) = (Instant::now(), None::<(String, Instant)>);
    let mut spinner = None;
    while !is_taken()? {
        if started.elapsed() < BRIEF_WAIT.min(limit) {
            thread::sleep(POLL);
            continue;
        }
        let now_holding = holder();
        match &waited_for {
            Some((held_by, since)) if *held_by == now_holding => {
                if since.elapsed() >= limit {
                    return Err(NoTurn::Busy(busy(what, held_by, Some(limit))));
                }
            }
            earlier => {
                let since = if earlier.is_none() { started } else { Instant::now() };
                let spinner = spinner.get_or_insert_with(|| progress::busy("waiting"));
                spinner.set_message(format!("waiting for {now_holding}"));
                waited_for = Some((now_holding, since));
            }
        }
        thread::sleep(SLOW_POLL);
    }
    Ok(())
}

fn try_take(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// Whether another process has locked `file`. This one must not have.
fn is_held(file: &File) -> bool {
    file.try_lock().is_err() || file.unlock().is_err()
}

/// Only a courtesy to those who wait, so a failure is passed over.
fn note_holder(note: &Path) {
    let name = PROCESS_NAME.get().map_or("a program that uses Credence", String::as_str);
    _ = fs::write(note, format!("{name} (process {})", std::process::id()));
}

fn read_holder(note: &Path) -> String {
    let noted = crate::text::read_text(note, MAX_HOLDER_BYTES).ok().filter(|it| !it.is_empty());
    noted.map_or_else(|| "another process".to_owned(), |noted| printable(&noted))
}

fn busy(what: &str, holder: &str, waited: Option<Duration>) -> Error {
    let waited = waited.map(|it| format!(", and still was after {} s", it.as_secs_f32()));
    Error::unavailable(
        "store-busy",
        format!("{what} is held by {holder}{}", waited.unwrap_or_default()),
        "if that process is suspended, resume or end it; if it is at work, try again, or set CREDENCE_WAIT to more seconds",
    )
}
