//! Linux and macOS.

use std::{
    ffi::OsStr,
    fs::{self, DirBuilder, File, Metadata, OpenOptions},
    io::{self, Read, Write},
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
        net::UnixStream,
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command},
    time::Duration,
};

use rustix::{
    fs::OFlags,
    process::{Pid, Signal, kill_process_group},
    termios::{QueueSelector, tcflush},
};

/// Where an organisation puts Claude Code's managed settings and `CLAUDE.md`.
pub(crate) const CLAUDE_MANAGED_FOLDER: &str = match cfg!(target_os = "macos") {
    true => "/Library/Application Support/ClaudeCode",
    false => "/etc/claude-code",
};
/// Whether a file that another process has locked can still be read.
pub(crate) const CAN_READ_LOCKED_FILES: bool = true;
/// Whether carriage returns stop a shell script, or a `#!` line.
pub(crate) const SCRIPTS_NEED_LF: bool = true;
/// The variable that holds the user's login name.
pub(crate) const USER_VARIABLE: &str = "USER";

/// Differs after every start of the machine.
#[cfg(target_os = "macos")]
pub(crate) fn boot_id() -> Option<String> {
    use sysctl::Sysctl;
    sysctl::Ctl::new("kern.bootsessionuuid").and_then(|it| it.value_string()).ok()
}

/// Differs after every start of the machine.
#[cfg(not(target_os = "macos"))]
pub(crate) fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()
}

pub(crate) fn sync_file(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Makes the names in a folder durable.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    sync_file(path)
}

/// Cuts `file`, which is `path` opened for appending.
pub(crate) fn truncate(file: &File, _path: &Path, length: u64) -> io::Result<()> {
    file.set_len(length)
}

/// Makes a folder that only its owner can enter.
pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Makes a new file that only its owner can read.
pub(crate) fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().mode(0o600).write(true).create_new(true).open(path)
}

pub(crate) fn is_open_to_others(metadata: &Metadata) -> bool {
    metadata.mode() & 0o077 != 0
}

/// Opens for reading, without following a link or waiting on a pipe.
pub(crate) fn open_plain_file(path: &Path) -> io::Result<File> {
    let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
    OpenOptions::new().read(true).custom_flags(flags).open(path)
}

/// None if it is missing, or if the system has no such bit.
pub(crate) fn is_executable(path: &Path) -> Option<bool> {
    fs::metadata(path).ok().map(|metadata| metadata.mode() & 0o100 != 0)
}

/// A file's number, and the time of its last change, which no program can set.
pub(crate) fn inode_and_change_time(metadata: &Metadata) -> Option<(u64, Duration)> {
    let seconds = Duration::from_secs(metadata.ctime().try_into().ok()?);
    let nanoseconds = Duration::from_nanos(metadata.ctime_nsec().try_into().ok()?);
    Some((metadata.ino(), seconds + nanoseconds))
}

/// Whether a client that wrote `text` meant `path`.
pub(crate) fn is_spelling_of(path: &Path, text: &str) -> bool {
    path.to_string_lossy() == text
}

pub(crate) fn postgres_password_file() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".pgpass"))
}

/// Where libpq looks for certificates.
pub(crate) fn postgres_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql"))
}

pub(crate) fn ssh_agent_address() -> Option<PathBuf> {
    std::env::var_os("SSH_AUTH_SOCK").filter(|socket| !socket.is_empty()).map(PathBuf::from)
}

pub(crate) fn connect_to_ssh_agent(address: &Path) -> io::Result<impl Read + Write + use<>> {
    UnixStream::connect(address)
}

/// Forgets the keys that were pressed and not yet read.
pub(crate) fn discard_typed_keys() -> io::Result<()> {
    Ok(tcflush(io::stdin(), QueueSelector::IFlush)?)
}

/// Runs a program that the user named, found as their shell would find it.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    Command::new(program)
}

/// Lets [`kill_group`] and [`terminate_group`] reach all that the program starts.
pub(crate) fn start_in_own_group(command: &mut Command) {
    command.process_group(0);
}

pub(crate) fn kill_group(leader: &mut Child) {
    _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
}

/// As [`kill_group`], but the programs may tidy up first.
pub(crate) fn terminate_group(leader: &mut Child) {
    _ = kill_process_group(Pid::from_child(leader), Signal::TERM);
}

/// The parent's part in keeping a background program off the terminal. The child's is [`leave_terminal`].
pub(crate) fn start_without_terminal(_: &mut Command) {}

pub(crate) fn leave_terminal() {
    _ = rustix::process::setsid();
}

/// Has the program take this one's place. Returns only if it could not be started.
pub(crate) fn hand_over(command: &mut Command) -> io::Error {
    command.exec()
}

/// Runs `main` with the stack that the limits on nesting assume.
pub(crate) fn with_full_stack<T: Send + 'static>(main: fn() -> T) -> T {
    main()
}

/// Ends when the user or the system asks the process to stop.
#[cfg(feature = "serve")]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(
        async move { _ = tokio::select! { it = interrupt.recv() => it, it = terminate.recv() => it } },
    )
}
