//! Which session a call to Credence belongs to.
//!
//! A client tells its hooks the session's id, but not its MCP servers, and one server may outlive
//! many sessions. So the hook that runs before a call leaves a note of what is about to be asked and
//! by whom, and the server or command that is then asked just that looks the note up.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use ledger_format::{Hash, is_name};
use serde_json::{Map, Value};

/// A person may take this long to permit a call. A call that was denied leaves its note behind.
const NOTE_LIFETIME: Duration = Duration::from_secs(3_600);
/// The variables in which clients name the session to the commands that they run.
const SESSION_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"];

/// What is asked, in a form on which a hook and the program that is asked agree.
pub(crate) struct CallKey(Hash);

/// The calls that hooks have announced and that have not ended.
pub(crate) struct Calls(PathBuf);

impl CallKey {
    /// Only text arguments count, since clients add and convert the others.
    pub fn of_tool(tool: &str, arguments: Option<&Map<String, Value>>) -> Self {
        let values = arguments.into_iter().flat_map(Map::values);
        let mut texts: Vec<_> = values.filter_map(Value::as_str).collect();
        texts.sort_unstable();
        Self::of([tool].into_iter().chain(texts))
    }

    /// `arguments` are those after the program's name.
    pub fn of_command(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of(arguments)
    }

    fn of(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words: String = words.into_iter().map(|word| format!("{}\0", word.as_ref())).collect();
        Self(Hash::of(&[words.as_bytes()]))
    }
}

/// A note that cannot be written or read only leaves a session unknown, which a trace allows for.
impl Calls {
    pub fn in_store(store: &Path) -> Self {
        Self(store.join("calls"))
    }

    pub fn announce(&self, call: &CallKey, session: &str) {
        _ = fs::create_dir(&self.0);
        _ = fs::write(self.note(call, session), session);
    }

    pub fn finish(&self, call: &CallKey, session: &str) {
        _ = fs::remove_file(self.note(call, session));
    }

    /// The session that announced this call, unless none or several did.
    pub fn session_of(&self, CallKey(call): &CallKey) -> Option<String> {
        let prefix = format!("{call:.32}-");
        let mut notes = self.notes().filter(|note| {
            note.file_name().to_string_lossy().starts_with(&prefix) && !is_expired(note)
        });
        let only = notes.next().filter(|_| notes.next().is_none())?;
        fs::read_to_string(only.path()).ok().filter(|session| is_name(session))
    }

    pub fn forget_expired(&self) {
        self.notes().filter(is_expired).for_each(|note| _ = fs::remove_file(note.path()));
    }

    fn notes(&self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(&self.0).into_iter().flatten().flatten()
    }

    fn note(&self, CallKey(call): &CallKey, session: &str) -> PathBuf {
        self.0.join(format!("{call:.32}-{:.16}", Hash::of(&[session.as_bytes()])))
    }
}

fn is_expired(note: &fs::DirEntry) -> bool {
    let age = crate::time::file_age(note.metadata());
    age.is_some_and(|age| age > NOTE_LIFETIME)
}

/// The session that the client names to this process. With one client inside another, it is unknown.
pub(crate) fn session_in_environment() -> Option<String> {
    let mut named = SESSION_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
    named.next().filter(|session| is_name(session) && named.next().is_none())
}

/// Whether `session` is a client's. An MCP server that cannot tell the session names itself instead.
pub(crate) fn is_known_session(session: Option<&str>) -> bool {
    session.is_some_and(|id| {
        id.strip_prefix("mcp-").is_none_or(|it| uuid::Uuid::try_parse(it).is_err())
    })
}
