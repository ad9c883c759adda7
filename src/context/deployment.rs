//! Holds files that AIWG deployed against its manifests and its packaged sources.
//!
//! A manifest lies in the checkout, so anyone can write one. It can therefore make a file `stale`
//! or `generated`, and never approved.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use ledger_format::Hash;
use serde::Deserialize;

use super::{
    finding::{Code, Finding},
    inventory::{self, Content, File, Kind, Provenance, file_name, parent},
};
use crate::{Error, Result, platform, text};

const MANIFEST: &str = ".aiwg-manifest.json";
const SKILL_MARKER: &str = ".aiwg-managed";
const SOURCES: &str = "agentic/code";

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(default)]
    managed: HashMap<String, Deployed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Deployed {
    hash: Option<String>,
    framework_slug: Option<String>,
}

/// The sources in an AIWG package, by kind and name.
#[derive(Default)]
pub(super) struct Package(HashMap<(&'static str, String), Vec<PathBuf>>);

/// Sets the provenance of deployed files, and reports the manifests that cannot be read.
pub(super) fn compare(root: &Path, files: &mut [File], package: &Package) -> Vec<Finding> {
    let mut manifests = HashMap::new();
    let mut broken = Vec::new();
    for file in files.iter_mut().filter(|file| !file.user_level) {
        let Ok(content) = &file.content else { continue };
        let folder = parent(&file.path);
        let manifest = manifests.entry(folder.to_owned()).or_insert_with(|| {
            read_manifest(root, folder).unwrap_or_else(|finding| {
                broken.push(*finding);
                Manifest::default()
            })
        });
        let deployed = manifest.managed.get(file_name(&file.path));
        let is_marked = file.kind == Kind::Skill && root.join(folder).join(SKILL_MARKER).exists();
        let source = package.source_of(file, content, deployed);
        let matches_source = source.as_ref().map(|source| source.digest == content.digest);
        let matches_manifest =
            deployed.and_then(|it| it.hash.as_deref()).map(|hash| has_hash(content, hash));
        let drift = match (matches_manifest, matches_source) {
            (None, None) => continue,
            // The user's own file, which only shares a name with a packaged one.
            (None, Some(false)) if deployed.is_none() && !is_marked => continue,
            (Some(false), _) => Some("it differs from its deployment manifest"),
            (_, Some(false)) => Some("it differs from its packaged source"),
            _ => None,
        };
        let provider = file.loads.keys().find(|id| file.path.contains(**id)).unwrap_or(&"PROVIDER");
        let fix = format!(
            "run `aiwg refresh --provider {provider}`, or `aiwg remove NAME` if it is not needed"
        );
        file.provenance = Some(Provenance {
            drift: drift.map(|message| (message.to_owned(), fix)),
            packaged: source.map(|source| (source.bytes.len() as u64, source.digest)),
        });
    }
    broken
}

/// AIWG hashes raw bytes, and a checkout may have changed the line endings since.
pub(super) fn has_hash(content: &Content, recorded: &str) -> bool {
    recorded
        .parse()
        .is_ok_and(|hash: Hash| hash == content.digest || hash == Hash::of(&[&content.bytes]))
}

fn read_manifest(root: &Path, folder: &str) -> Result<Manifest, Box<Finding>> {
    let path = Path::new(folder).join(MANIFEST);
    if fs::symlink_metadata(root.join(&path)).is_err() {
        return Ok(Manifest::default());
    }
    let bytes = inventory::read(&root.join(&path)).ok();
    bytes.and_then(|bytes| serde_json::from_str(&text::decode(&bytes)?).ok()).ok_or_else(|| {
        let message = "it is not a readable AIWG manifest, so drift in its folder would go unseen";
        Box::new(Finding::about(Code::BrokenManifest, &platform::with_slashes(&path), message))
    })
}

impl Package {
    pub fn open(package_root: &Path) -> Result<Self> {
        let sources = package_root.join(SOURCES);
        if !sources.is_dir() {
            return Err(Error::input(
                "no-package",
                format!("`{}` has no `{SOURCES}` folder", package_root.display()),
                "give `--package-root` the folder in which AIWG is installed",
            ));
        }
        let mut package = Self::default();
        let mut walk = ignore::WalkBuilder::new(&sources);
        for entry in walk.standard_filters(false).sort_by_file_name(Ord::cmp).build() {
            let path = entry.map_err(|cause| Error::unreadable(&sources, cause))?.into_path();
            if let Some(key) = source_key(&platform::with_slashes(&path)) {
                package.0.entry(key).or_default().push(path);
            }
        }
        Ok(package)
    }

    /// Of the sources with its name, in its framework if that is known, the one that it equals, or else the first.
    fn source_of(
        &self,
        file: &File,
        content: &Content,
        deployed: Option<&Deployed>,
    ) -> Option<Content> {
        let name = name(&file.path).to_owned();
        let candidates = self.0.get(&match file.kind {
            Kind::Rule => ("rules", name),
            Kind::Agent => ("agents", name),
            Kind::Skill => ("skills", name),
            _ => return None,
        })?;
        let framework = deployed.and_then(|deployed| deployed.framework_slug.as_deref());
        let is_in_framework =
            |path: &&PathBuf| framework.is_some_and(|slug| path.iter().any(|part| part == slug));
        let is_known = candidates.iter().any(|path| is_in_framework(&path));
        (candidates.iter().filter(|path| !is_known || is_in_framework(path)))
            .filter_map(|path| inventory::read(path).ok().map(Content::new))
            .min_by_key(|source| source.digest != content.digest)
    }
}

fn source_key(path: &str) -> Option<(&'static str, String)> {
    let kind = match (file_name(parent(path)), file_name(path)) {
        (_, "SKILL.md") => "skills",
        ("rules", file) if file.ends_with(".md") => "rules",
        ("agents", file) if file.ends_with(".md") => "agents",
        _ => return None,
    };
    Some((kind, name(path).to_owned()))
}

/// A skill goes by its folder, and anything else by its name without an extension.
fn name(path: &str) -> &str {
    match file_name(path) {
        file if file.eq_ignore_ascii_case("SKILL.md") => file_name(parent(path)),
        file => file.rsplit_once('.').map_or(file, |(stem, _)| stem),
    }
}
