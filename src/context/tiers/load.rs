//! Tier 3: the loader.

use std::collections::HashSet;

use ledger_format::{FileRef, Hash};
use rayon::prelude::*;
use serde::Serialize;

use super::{
    Library,
    catalogue::{Asset, Catalogue, Source},
    identity::{self, AssetKind},
    provenances,
};
use crate::{
    Error, Result,
    context::inventory::{file_name, parent},
};

/// An error offers this many ids.
const MAX_OFFERED: usize = 5;

/// An asset, as a reviewer signed it.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Loaded {
    /// Its whole id.
    pub id: String,
    /// What it is.
    pub kind: AssetKind,
    /// From the project's root.
    pub path: String,
    /// Of the whole file, as a reviewer signed it.
    #[schemars(with = "String")]
    pub digest: Hash,
    /// The part that `text` is, if not the whole.
    pub section: Option<String>,
    /// The parts that can be asked for.
    pub sections: Vec<String>,
    /// The ids of a skill's reference documents.
    pub references: Vec<String>,
    /// The signed text.
    pub text: String,
}

impl Library<'_> {
    /// `typed` is an id, a unique start or end of one, or a path from the root; `#section` may follow.
    pub fn load(&self, typed: &str, section: Option<&str>) -> Result<Loaded> {
        let catalogue = self.catalogue();
        let typed = typed.trim().trim_matches('`');
        let (typed, section) = match typed.split_once('#') {
            Some((id, anchor)) if self.survey.find(typed).is_none() => {
                (id, section.or(Some(anchor)))
            }
            _ => (typed, section),
        };
        let (asset, copy) = self.resolve(&catalogue, typed)?;
        if asset.kind() == AssetKind::Quickref
            && !self.is_screened
            && !(self.is_current(copy) && self.lists_only_screened(&catalogue, copy))
        {
            // Only screening every asset tells whether it leaves out just those that it should.
            let loaded = Library::open_screened(&self.root, self.reviews)?.load(typed, section)?;
            // The files were read again, and only the approval of the first bytes has been checked.
            return (loaded.file() == copy.version()).then_some(loaded).ok_or_else(|| {
                let message = format!("`{}` changed while it was being read", copy.file.path);
                Error::refused("changed", message, "load it again")
            });
        }
        asset.require_screened(self.reviews)?;
        if copy.file.path != asset.main.file.path {
            copy.require_screened(self.reviews)?;
        }
        let outline = copy.document().outline;
        let section = section.map(|typed| outline.section(typed, &asset.id)).transpose()?;
        let FileRef { path, digest } = copy.version();

        let references = catalogue.served().filter(|other| asset.owns(other));
        Ok(Loaded {
            id: asset.id.clone(),
            kind: asset.kind(),
            path,
            digest,
            section: section.map(|section| section.anchor.clone()),
            sections: outline.sections.iter().map(|section| section.anchor.clone()).collect(),
            references: references.map(|asset| asset.id.clone()).collect(),
            text: section
                .map_or(&*copy.text, |section| &copy.text[section.range.clone()])
                .to_owned(),
        })
    }

    /// Whether the approved assets give this very quickref.
    fn is_current(&self, quickref: &Source) -> bool {
        let files = &self.survey.inventory.files;
        provenances(self.survey.files()).into_iter().any(|(position, provenance)| {
            files[position].path == quickref.file.path && provenance.drift.is_none()
        })
    }

    /// Whether each asset with an entry in it passes today's signals: an approval may predate one.
    fn lists_only_screened(&self, catalogue: &Catalogue, quickref: &Source) -> bool {
        let listed =
            catalogue.served().filter(|it| quickref.text.contains(&format!("`{}`", it.id)));
        let reviews = self.reviews;
        Vec::from_iter(listed).into_par_iter().all(|asset| asset.require_screened(reviews).is_ok())
    }

    pub(super) fn resolve<'c, 'a>(
        &self,
        catalogue: &'c Catalogue<'a>,
        typed: &str,
    ) -> Result<(&'c Asset<'a>, &'c Source<'a>)> {
        let (id, path) = (typed.to_lowercase(), typed.trim_start_matches("./"));
        let by_path = || catalogue.with(|copy| copy.file.paths().any(|own| own == path));
        if let Some(found) = catalogue.with_id(&id).or_else(by_path) {
            return Ok(found);
        }
        let matching = |test: &dyn Fn(&Asset) -> bool| -> Vec<_> {
            catalogue.assets.iter().filter(|asset| !id.is_empty() && test(asset)).collect()
        };
        let mut candidates =
            matching(&|asset| asset.id.split_once(':').is_some_and(|(_, name)| name == id));
        if candidates.is_empty() {
            // Or else the id of a deleted asset would load another that starts the same way.
            self.require_not_removed(catalogue, path)?;
            candidates = matching(&|asset| asset.id.starts_with(&id) || asset.id.ends_with(&id));
        }
        match candidates[..] {
            [asset] => Ok((asset, &asset.main)),
            [] => Err(Error::input(
                "unknown-id",
                format!("no asset has the id {typed:?}"),
                match id.starts_with("quickref:") {
                    true => "run `credence context build`, which writes the quickrefs",
                    false => "look for it with `credence context find`",
                },
            )),
            _ => {
                // The id of an asset that is held back may come from its text.
                let served = candidates.iter().filter(|asset| asset.require_served().is_ok());
                let offered: String =
                    served.take(MAX_OFFERED).map(|asset| format!(" `{}`", asset.id)).collect();
                let message = format!(
                    "{typed:?} fits {} assets{}{offered}",
                    candidates.len(),
                    if offered.is_empty() { "" } else { ", among them" }
                );
                Err(Error::ambiguous(message, "give the whole id"))
            }
        }
    }

    fn require_not_removed(&self, catalogue: &Catalogue, typed: &str) -> Result<()> {
        let present: HashSet<&str> = catalogue
            .assets
            .iter()
            .flat_map(Asset::copies)
            .flat_map(|copy| copy.file.paths())
            .collect();
        let name = identity::dotted(typed.rsplit([':', '.']).next().unwrap_or(typed));
        let had_name = |path: &str| {
            let stems = [identity::stem(path), file_name(parent(path))];
            path == typed || !name.is_empty() && stems.map(identity::dotted).contains(&name)
        };
        let approved = self.reviews.files.values().filter(|history| !history.approvals.is_empty());
        let mut gone =
            approved.map(|history| history.path.as_str()).filter(|path| !present.contains(path));
        gone.find(|path| had_name(path)).map_or(Ok(()), |path| {
            Err(Error::refused(
                "removed",
                format!("`{path}` was approved, but is gone or is no asset"),
                "look for what took its place with `credence context find`",
            ))
        })
    }
}

impl Loaded {
    /// The version that was served.
    pub(crate) fn file(&self) -> FileRef {
        FileRef { path: self.path.clone(), digest: self.digest }
    }
}
