//! Setting a ledger up from its remote. It needs no key.

use std::path::Path;

use ledger_format::{Flaw, Verified};

use super::{
    RemoteSettings, SyncOptions, Synced,
    address::Address,
    backend::{Fetched, Mark, Spool},
    compare::{self, Texts},
    exchange::{Exchange, blame},
    last_seen, link,
    postgres::Postgres,
    report::Watch,
    settings::checked,
};
use crate::{Error, Hash, Ledger, Pins, Result, Signer, project::Project, store::durable, time};

impl Ledger {
    /// Fetches and verifies a ledger for the project that holds `directory`, accepts its remote, and
    /// makes an agent key, which is not yet enrolled. It sends nothing.
    ///
    /// The ledger must be the one in `pins` and the one that the project names, if they name one.
    /// With a checkpoint pinned, it must also pass the whole audit. Over an existing store it only ever adds.
    pub fn clone_remote(
        directory: impl AsRef<Path>,
        settings: &RemoteSettings,
        pins: &Pins,
    ) -> Result<(Self, Synced)> {
        Self::clone_since(directory.as_ref(), settings, pins, None)
    }

    /// As [`Ledger::clone_remote`], held to the head in the file `last_seen`, which is then renewed.
    pub(crate) fn clone_since(
        directory: &Path,
        settings: &RemoteSettings,
        pins: &Pins,
        last_seen: Option<&Path>,
    ) -> Result<(Self, Synced)> {
        let (project, read_began) = (Project::find(directory)?, time::now());
        let (settings, named) = (checked(settings, project.root())?, project.ledger_id()?);
        named.map_or(Ok(()), |named| pins.check_ledger(named))?;
        let pinned =
            pins.ledger_id.or(pins.checkpoint.as_ref().map(|note| note.checkpoint().ledger));
        // The store's folder is named after the ledger, which may not be known until it has arrived.
        let stores = project.store_of(Hash::default()).0.with_file_name("");
        durable::make_folder(&stores)?;
        let download =
            tempfile::tempdir_in(&stores).map_err(|cause| Error::io("write in", &stores, cause))?;
        let mirror = download.path().join("mirror");
        let Fetched { end, mut events, texts, .. } =
            fetch(&settings.url, pinned.or(named), &project, &mirror)?;
        last_seen
            .iter()
            .try_for_each(|file| last_seen::require_extended(file, pinned, &mut events))?;

        let held = named.filter(|id| project.has_store(*id)).map(|_| {
            Self::open_local(&project).map(|it| (it.size(), it.require_undamaged().is_err()))
        });
        let (held, is_damaged) = held.transpose()?.unwrap_or_default();
        let texts = compare::late_texts(texts)?;
        if pins.checkpoint.is_some() {
            Self::require_pinned(with_texts(&mut events, &texts)?, pins)
                .map_err(|error| blame(&settings.url, error))?;
        }
        let explain = |error: Error| {
            if !error.is_loss_of_events() {
                return blame(&settings.url, error);
            }
            let hint =
                "this ledger is already here: use `credence remote set URL` and `credence sync`";
            if is_damaged { error } else { error.reworded(str::to_owned, hint) }
        };
        let mut ledger =
            Self::create(&project, with_texts(&mut events, &texts)?, pins).map_err(explain)?;

        let folder = ledger.store_folder()?;
        // This fails if there is a mirror already, which then serves as well.
        _ = std::fs::rename(mirror, folder.mirror());
        if !folder.agent_key().exists() {
            Signer::generate().save(&folder.agent_key(), None)?;
        }
        if named.is_none() {
            link::propose(&project, Some(&settings))?;
        }
        let mut exchange = Exchange::new(
            ledger.id(),
            project.root(),
            &folder,
            settings.clone(),
            SyncOptions::default(),
        )?;
        exchange.read_began = read_began;
        let is_alike = held == 0 && end.events == ledger.size();
        exchange.note(
            Mark { events: ledger.size(), ..end },
            ledger.head(),
            is_alike.then_some(settings.up_to),
            0,
        );
        exchange.link.accepted = Some(settings);
        exchange.save(&mut ledger)?;
        last_seen.iter().try_for_each(|file| last_seen::note(file, ledger.id(), ledger.head()))?;
        ledger.attach_write_through()?;

        let mut report = Synced { pulled: ledger.size().saturating_sub(held), ..Synced::default() };
        Watch::whole_log().finish(&ledger, &mut report)?;
        Ok((ledger, report))
    }
}

fn with_texts(
    events: &mut Spool,
    texts: &Texts,
) -> Result<impl Iterator<Item = Result<Verified, Flaw>>> {
    Ok(compare::verified(events)?.map(|event| {
        let mut event = event?;
        texts.get(&event.leaf()).iter().for_each(|fuller| _ = event.attach_from(fuller));
        Ok(event)
    }))
}

fn fetch(url: &str, wanted: Option<Hash>, project: &Project, mirror: &Path) -> Result<Fetched> {
    let address = Address::parse(url)?;
    let id = match (&address, wanted) {
        (Address::Postgres(server), None) => Postgres::only_ledger(server)?,
        _ => wanted,
    };
    let is_database = matches!(address, Address::Postgres(_));
    let fetched =
        address.remote(id.unwrap_or_default(), project.root(), mirror)?.read(&Mark::default())?;
    let hint = "check the URL, and that someone has run `credence sync` to it";
    match wanted {
        _ if fetched.end.events > 0 => Ok(fetched),
        Some(id) if is_database => {
            Err(Error::refused("ledger-id", format!("`{url}` does not hold ledger {id}"), hint))
        }
        _ => Err(Error::input("no-ledger", format!("`{url}` holds no ledger"), hint)),
    }
}
