//! Installs and removes the user's model. An installation that fails leaves the earlier one in use.

use std::{fs, path::Path};

use ledger_embed::{Embedder, FILES};

use super::{
    Installed, ModelFile,
    catalogue::{self, MODELS, Published},
    download::download,
    models_folder,
};
use crate::{Error, Result, platform, store::durable};

/// Installs the model in the folder `source`, or else the one of that name. With neither, it is
/// the default one, unless another of the catalogue is installed already.
pub(crate) fn install(source: Option<&Path>) -> Result<Installed> {
    if let Some(folder) = source.filter(|source| source.is_dir()) {
        let name = platform::real_path(folder).ok();
        let name = name.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        return install_with(&name, None, |staging| copy(folder, staging));
    }
    let current = Installed::read().ok().flatten();
    let model = match source {
        Some(name) => catalogue::find(&name.to_string_lossy())?,
        None => current.as_ref().and_then(published_as).unwrap_or(&MODELS[0]),
    };
    match current.filter(|it| is_copy_of(it, model) && it.verify().is_ok()) {
        Some(current) => Ok(current),
        None => install_with(model.name, Some(model), |staging| download(model, staging)),
    }
}

/// False if there was nothing to remove.
pub(crate) fn remove() -> Result<bool> {
    let (folder, was_there) = (models_folder()?, !matches!(Installed::read(), Ok(None)));
    durable::remove_folder(&folder).map(|()| was_there)
}

fn install_with(
    name: &str,
    pinned: Option<&Published>,
    fetch: impl FnOnce(&Path) -> Result<()>,
) -> Result<Installed> {
    let models = models_folder()?;
    durable::make_folder(&models)?;
    let staging = tempfile::tempdir_in(&models).map_err(|it| Error::io("write", &models, it))?;
    fetch(staging.path())?;
    let [config, tokenizer, weights] = FILES.map(|name| {
        let path = staging.path().join(name);
        let synced = platform::sync_file(&path);
        synced.and_then(|()| ModelFile::read(&path)).map_err(|it| Error::io("write", &path, it))
    });
    let mut installed = Installed { name: name.to_owned(), files: [config?, tokenizer?, weights?] };
    if pinned.is_some_and(|model| !is_copy_of(&installed, model)) {
        return Err(Error::refused(
            "model-digest",
            format!("what was downloaded is not the {name} whose digests this release pins"),
            "nothing was installed; try again, or check HF_ENDPOINT and any proxy",
        ));
    }
    if let Some(model) = published_as(&installed) {
        installed.name = model.name.to_owned();
    }
    Embedder::load(staging.path()).and_then(|it| it.embed("a test")).map_err(unsupported)?;
    let folder = installed.folder()?;
    durable::remove_folder(&folder)?;
    fs::rename(staging.path(), &folder).map_err(|cause| Error::io("write", &folder, cause))?;
    installed.write()?;
    // Earlier models, and what an interrupted download left.
    let others = fs::read_dir(&models).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut others = others.filter(|path| path.is_dir() && *path != folder);
    others.try_for_each(|path| durable::remove_folder(&path)).map(|()| installed)
}

/// Copies only the bytes, since the files of a download cache are often read-only.
fn copy(source: &Path, staging: &Path) -> Result<()> {
    FILES.iter().try_for_each(|name| {
        let mut from = fs::File::open(source.join(name))
            .map_err(|cause| unsupported(format!("{name}: {cause}")))?;
        let path = staging.join(name);
        let copied = fs::File::create(&path).and_then(|mut to| std::io::copy(&mut from, &mut to));
        copied.map(drop).map_err(|cause| Error::io("write", &path, cause))
    })
}

fn published_as(installed: &Installed) -> Option<&'static Published> {
    MODELS.iter().find(|model| is_copy_of(installed, model))
}

fn is_copy_of(installed: &Installed, model: &Published) -> bool {
    installed.files.iter().zip(model.files).all(|(file, (sha256, _))| file.sha256 == sha256)
}

fn unsupported(cause: impl std::fmt::Display) -> Error {
    Error::input(
        "bad-model",
        format!("this is not a model that Credence can run: {cause}"),
        format!("give the folder of a sentence-transformers BERT model, with {}", FILES.join(", ")),
    )
}
