//! What this node knows of its remote.
//!
//! A pull request can change `config.toml`, so that file only proposes a remote. What the user has
//! accepted, and the head that is known to be published, are kept in the store.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::PathBuf,
};

use ledger_format::{Head, Sensitivity, Timestamp};
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Table, value};

use super::{SyncOptions, address::Address, backend::Mark};
use crate::{
    Error, Result,
    project::{MAX_CONFIG_BYTES, Project},
    store::{Folder, durable},
    text,
};

/// A remote, and what may go there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RemoteSettings {
    /// A git URL or path, or a `postgres://` URL. It never holds a password.
    pub url: String,
    /// Text that is more sensitive stays on this machine. The default is `public`.
    #[serde(default = "public")]
    pub up_to: Sensitivity,
    /// Whether the database has each write before it is acknowledged. For PostgreSQL only.
    #[serde(default)]
    pub write_through: bool,
    /// Whether a [`Service`](crate::service::Service) publishes decisions and pulls by itself.
    #[serde(default)]
    pub auto_sync: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    pub accepted: Option<RemoteSettings>,
    pub seen: Option<Seen>,
    /// The remote's events that the last sync saw and could not take in.
    #[serde(default)]
    pub unpulled: u64,
}

/// The end of a remote, as last seen. It is noted only once the journal holds as much.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seen {
    pub url: String,
    pub mark: Mark,
    pub root: String,
    /// The remote has all of this node's text up to this level. None if that is not known.
    pub shared_up_to: Option<Sensitivity>,
    /// The pieces of text above that level that this node has and the remote lacks.
    pub withheld: u64,
    pub time: i64,
    /// When the read began that found this end. The first release did not note it.
    #[serde(default)]
    pub read_began: Option<i64>,
}

impl RemoteSettings {
    /// A remote that is sent public text only, and only by [`Ledger::sync`](crate::Ledger::sync).
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), up_to: public(), write_through: false, auto_sync: false }
    }
}

impl Link {
    pub fn read(folder: &Folder) -> Result<Self> {
        let path = path_in(folder);
        match File::open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::io("read", &path, cause)),
            Ok(file) => serde_json::from_reader(BufReader::new(file.take(MAX_CONFIG_BYTES)))
                .map_err(|cause| {
                    let message = format!("`{}` is damaged: {cause}", path.display());
                    Error::unavailable(
                        "store-damaged",
                        message,
                        "delete it, and run `credence remote set URL` again",
                    )
                }),
        }
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        let path = path_in(folder);
        let bytes = serde_json::to_vec_pretty(self)
            .map_err(|cause| Error::io("write", &path, cause.into()))?;
        durable::write_file(&path, &bytes)
    }

    pub fn writes_through(&self) -> bool {
        self.accepted.as_ref().is_some_and(|accepted| accepted.write_through)
    }

    pub fn seen_at(&self, url: &str) -> Option<&Seen> {
        self.seen.as_ref().filter(|seen| seen.url == url)
    }

    /// The link that a sync with these options goes by.
    pub fn doubted_by(mut self, options: &SyncOptions) -> Self {
        self.seen.take_if(|_| options.accept_rewrite);
        if options.full || options.mend {
            self.doubt_shared_text();
        }
        self
    }

    /// Makes the next sync compare everything, since this node may have text that the remote lacks.
    pub fn doubt_shared_text(&mut self) {
        self.seen.iter_mut().for_each(|seen| seen.shared_up_to = None);
    }
}

impl Seen {
    /// The copy has all that the remote had at this time.
    pub fn read_at(&self) -> Timestamp {
        Timestamp(self.read_began.unwrap_or(self.time))
    }

    pub fn is(&self, head: Head) -> bool {
        self.mark.events == head.size && self.root == head.root.to_string()
    }
}

/// The remote that `config.toml` names, if it is one that could be accepted.
pub(crate) fn proposed_settings(project: &Project) -> Option<RemoteSettings> {
    proposal(project)?.ok()
}

/// The `[remote]` table of `config.toml`, if it has one, or why that cannot be used.
pub(super) fn proposal(project: &Project) -> Option<Result<RemoteSettings, String>> {
    let config = text::read_text(&project.config_path(), MAX_CONFIG_BYTES).ok()?;
    let table = config.parse::<toml::Table>().ok()?.remove("remote")?;
    // The parser's own message could quote a password.
    let settings = table.try_into::<RemoteSettings>().map_err(|_| {
        "it needs a `url`; `up_to` must be a sensitivity, and `write_through` and `auto_sync` true or false"
            .to_owned()
    });
    Some(
        settings
            .and_then(|it| Address::parse(&it.url).map(|_| it).map_err(|error| error.to_string())),
    )
}

/// Names the remote in `config.toml`, and leaves the rest of the file as it is.
pub(super) fn propose(project: &Project, settings: Option<&RemoteSettings>) -> Result<()> {
    if settings.is_some() && proposed_settings(project).as_ref() == settings {
        return Ok(());
    }
    let path = project.config_path();
    let parsed = text::read_text(&path, MAX_CONFIG_BYTES)?.parse::<DocumentMut>();
    let mut config = parsed.map_err(|cause| Error::unreadable(&path, cause.message()))?;
    let old = config.remove("remote");
    if let Some(settings) = settings {
        let mut table = old.and_then(|old| old.into_table().ok()).unwrap_or_else(Table::new);
        table["url"] = value(&settings.url);
        table["up_to"] = value(settings.up_to.as_str());
        table["write_through"] = value(settings.write_through);
        table["auto_sync"] = value(settings.auto_sync);
        config["remote"] = Item::Table(table);
    }
    durable::write_file(&path, config.to_string().as_bytes())
}

fn path_in(folder: &Folder) -> PathBuf {
    folder.0.join("remote.json")
}

fn public() -> Sensitivity {
    Sensitivity::Public
}
