//! Windows. `unix.rs` says what each item is for, and this file says why it differs.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File, Metadata},
    io::{self, Read, Write},
    os::windows::process::CommandExt,
    panic,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crossterm_winapi::{Console, Handle};

pub(crate) const CLAUDE_MANAGED_FOLDER: &str = r"C:\Program Files\ClaudeCode";
pub(crate) const CAN_READ_LOCKED_FILES: bool = false;
pub(crate) const SCRIPTS_NEED_LF: bool = false;
pub(crate) const USER_VARIABLE: &str = "USERNAME";

const PIPES: &str = r"\\.\pipe\";
const CREATE_NO_WINDOW: u32 = 0x0800_0000;
/// What Linux and macOS give a main thread. Windows gives 1 MiB.
const STACK_BYTES: usize = 8 << 20;

/// Without one, a killed process is taken for lost power, which costs a rebuild and is safe.
pub(crate) fn boot_id() -> Option<String> {
    None
}

/// Only a handle that may write can sync.
pub(crate) fn sync_file(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.sync_all()
}

/// A folder cannot be opened as a file. NTFS logs changes of names itself.
pub(crate) fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A handle that appends may not change the length.
pub(crate) fn truncate(_file: &File, path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

/// It inherits the access list of the folder above, which in a user's profile is private.
pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub(crate) fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// Access lists are not read, as libpq does not read them.
pub(crate) fn is_open_to_others(_: &Metadata) -> bool {
    false
}

/// No pipe can lie in a folder.
pub(crate) fn open_plain_file(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn is_executable(_: &Path) -> Option<bool> {
    None
}

/// The standard library gives only times that a program can set back.
pub(crate) fn inode_and_change_time(_: &Metadata) -> Option<(u64, Duration)> {
    None
}

/// Clients differ in the separator and the letter case that they write.
pub(crate) fn is_spelling_of(path: &Path, text: &str) -> bool {
    super::with_slashes(path).to_lowercase() == super::with_slashes(text.as_ref()).to_lowercase()
}

pub(crate) fn postgres_password_file() -> Option<PathBuf> {
    Some(postgres_folder()?.join("pgpass.conf"))
}

pub(crate) fn postgres_folder() -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os("APPDATA")?).join("postgresql"))
}

/// Git Bash's agent sets `SSH_AUTH_SOCK` to an ordinary file, which a request would overwrite.
pub(crate) fn ssh_agent_address() -> Option<PathBuf> {
    let named = env::var("SSH_AUTH_SOCK").ok().map(|it| it.replace('/', r"\"));
    let pipe = named.filter(|it| it.to_lowercase().starts_with(PIPES));
    Some(pipe.unwrap_or_else(|| format!("{PIPES}openssh-ssh-agent")).into())
}

pub(crate) fn connect_to_ssh_agent(address: &Path) -> io::Result<impl Read + Write + use<>> {
    File::options().read(true).write(true).open(address)
}

/// It reads what is waiting, and does not wait for more.
pub(crate) fn discard_typed_keys() -> io::Result<()> {
    Console::from(Handle::current_in_handle()?).read_console_input().map(drop)
}

/// npm installs a client as `NAME.cmd`, and the standard library looks only for `NAME.exe`.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    Command::new(which::which(&program).unwrap_or_else(|_| program.as_ref().into()))
}

/// `taskkill` finds a program's children without a group.
pub(crate) fn start_in_own_group(_: &mut Command) {}

/// The children of a program that has ended cannot be found.
pub(crate) fn kill_group(leader: &mut Child) {
    if matches!(leader.try_wait(), Ok(None)) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/T", "/F", "/PID", &leader.id().to_string()]);
        _ = taskkill.stdin(Stdio::null()).output();
    }
}

pub(crate) fn terminate_group(leader: &mut Child) {
    kill_group(leader);
}

/// It gets a hidden console. With none at all, each git that it ran would open a window.
pub(crate) fn start_without_terminal(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

pub(crate) fn leave_terminal() {}

/// No process can become another, so this one waits and passes the exit code on.
pub(crate) fn hand_over(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    }
}

pub(crate) fn with_full_stack<T: Send + 'static>(main: fn() -> T) -> T {
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
        Err(_) => main(),
    }
}

#[cfg(feature = "serve")]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
