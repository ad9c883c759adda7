//! The project's assets, each with its copies and the verdict on them.

use std::{borrow::Cow, collections::BTreeMap, path::Path};

use ledger_format::{FileRef, Label};
use rayon::prelude::*;

use super::{
    block,
    entry::{Document, Entry},
    identity::{AssetKind, Identity},
    prose, route,
};
use crate::{
    Error, Result,
    context::{
        FileVerdict, Review, Reviews,
        finding::argument,
        inventory::{File, parent},
        verdict,
    },
    text::front_matter::Markdown,
};

/// Of copies for several providers, these are served first; the others follow by name.
const PREFERRED_HOMES: &[&str] = &["credence", "agents", "claude"];

pub(super) struct Catalogue<'a> {
    /// By kind, then name.
    pub assets: Vec<Asset<'a>>,
}

pub(super) struct Asset<'a> {
    pub id: String,
    /// The copy that is served.
    pub main: Source<'a>,
    pub others: Vec<Source<'a>>,
}

pub(super) struct Source<'a> {
    pub identity: Identity,
    pub file: &'a File,
    pub verdict: &'a FileVerdict,
    /// Of the bytes that were hashed and judged.
    pub text: Cow<'a, str>,
}

/// An asset that may be served, as Tier 2 shows it.
pub(super) struct Listed<'a> {
    pub asset: &'a Asset<'a>,
    pub entry: Entry,
}

impl<'a> Catalogue<'a> {
    pub fn new(files: impl Iterator<Item = (&'a File, &'a FileVerdict)>) -> Self {
        let mut by_id = BTreeMap::<_, Vec<Source>>::new();
        for copy in files.filter_map(|(file, verdict)| Source::new(file, verdict)) {
            by_id.entry((copy.identity.kind, copy.identity.name.clone())).or_default().push(copy);
        }
        Self { assets: by_id.into_values().flat_map(Asset::gather).collect() }
    }

    /// The assets that may be served, but for the quickrefs, which only list them.
    pub fn served(&self) -> impl Iterator<Item = &Asset<'a>> {
        self.routed().filter(|asset| asset.require_served().is_ok())
    }

    pub fn withheld(&self) -> impl Iterator<Item = (&Asset<'a>, Error)> {
        self.routed().filter_map(|asset| Some((asset, asset.require_served().err()?)))
    }

    pub fn routed(&self) -> impl Iterator<Item = &Asset<'a>> {
        self.assets.iter().filter(|asset| asset.kind() != AssetKind::Quickref)
    }

    /// What feeds the first two tiers. References are only counted, so their entries are empty.
    pub fn listed(&self) -> Vec<Listed<'_>> {
        let served: Vec<_> = self.served().collect();
        let listed = served.into_par_iter().map(|asset| match asset.kind() {
            AssetKind::Reference => Listed { asset, entry: Entry::default() },
            _ => Listed { asset, entry: asset.main.document().entry().summarised() },
        });
        listed.collect()
    }

    /// The asset with exactly this id, and the copy that the id names.
    pub fn with_id(&self, id: &str) -> Option<(&Asset<'a>, &Source<'a>)> {
        let plain = self.assets.iter().find(|asset| asset.id == id);
        plain
            .map(|asset| (asset, &asset.main))
            .or_else(|| self.with(|copy| copy.identity.qualified() == id))
    }

    pub fn with(&self, wanted: impl Fn(&Source) -> bool) -> Option<(&Asset<'a>, &Source<'a>)> {
        self.assets
            .iter()
            .find_map(|asset| Some((asset, asset.copies().find(|copy| wanted(copy))?)))
    }
}

impl<'a> Asset<'a> {
    /// The assets among files of one id. A provider's file that is unlike the first keeps its own.
    fn gather(mut copies: Vec<Source<'a>>) -> Vec<Self> {
        copies.sort_by_cached_key(|copy| {
            let home = copy.identity.home.clone();
            let rank = PREFERRED_HOMES.iter().position(|it| *it == home).unwrap_or(usize::MAX);
            (!copy.is_in_force(), rank, home)
        });
        let mut assets: Vec<Self> = Vec::new();
        for copy in copies {
            let shares_home = |asset: &Self| asset.copies().any(|it| it.identity == copy.identity);
            let is_like = |asset: &Self| prose::are_alike(asset.main.body(), copy.body());
            match assets.iter().position(shares_home).or_else(|| assets.iter().position(is_like)) {
                Some(position) => assets[position].others.push(copy),
                None => {
                    let id = if assets.is_empty() {
                        copy.identity.id()
                    } else {
                        copy.identity.qualified()
                    };
                    assets.push(Self { id, main: copy, others: Vec::new() });
                }
            }
        }
        assets
    }

    pub fn kind(&self) -> AssetKind {
        self.main.identity.kind
    }

    /// Whether this is a skill, and `other` a reference document in its folder.
    pub fn owns(&self, other: &Self) -> bool {
        (self.kind(), other.kind()) == (AssetKind::Skill, AssetKind::Reference)
            && self.copies().any(|own| {
                let folder = parent(&own.file.path);
                other.copies().any(|copy| Path::new(&copy.file.path).starts_with(folder))
            })
    }

    pub fn copies(&self) -> impl Iterator<Item = &Source<'a>> + Clone {
        std::iter::once(&self.main).chain(&self.others)
    }

    pub fn require_served(&self) -> Result<()> {
        self.require_each(Source::require_served)
    }

    /// As [`Self::require_served`], with today's signals: an approval may predate one.
    pub fn require_screened(&self, reviews: &Reviews) -> Result<()> {
        self.require_each(|copy| copy.require_screened(reviews))
    }

    /// Copies are one asset, so doubt about one in force holds them all back.
    fn require_each(&self, test: impl Fn(&Source<'a>) -> Result<()>) -> Result<()> {
        test(&self.main)?;
        self.others.iter().filter(|copy| copy.is_in_force()).try_for_each(test)?;
        self.require_unique(Source::is_in_force)
    }

    /// Fails if one provider has two different files by this id, among those that `count`.
    pub fn require_unique(&self, counts: impl Fn(&Source<'a>) -> bool) -> Result<()> {
        let copies: Vec<_> = self.copies().filter(|copy| counts(copy)).collect();
        let pairs = copies
            .iter()
            .enumerate()
            .flat_map(|(count, right)| copies[..count].iter().map(move |left| (left, right)));
        let mut clashes = pairs.filter(|(left, right)| {
            left.identity == right.identity && !prose::have_same_words(&left.text, &right.text)
        });
        clashes.next().map_or(Ok(()), |(left, right)| {
            Err(Error::input(
                "duplicate-id",
                format!(
                    "`{}` and `{}` differ but have the same id",
                    left.file.path, right.file.path
                ),
                "rename one, or give it an `id` of its own in its front matter",
            ))
        })
    }
}

impl<'a> Source<'a> {
    fn new(file: &'a File, verdict: &'a FileVerdict) -> Option<Self> {
        let identity = Identity::of(file)?;
        let text = exact_text(file).map(Cow::from).or_else(|| file.text()).unwrap_or_default();
        // A file that holds the bridge cannot also feed it.
        (!block::is_host(file) && !route::is_pointer(&text)).then_some(Self {
            identity,
            file,
            verdict,
            text,
        })
    }

    pub fn body(&self) -> &str {
        Markdown::split(&self.text).body.trim()
    }

    pub fn document(&self) -> Document<'_> {
        Document::new(&self.file.path, &self.text)
    }

    pub fn version(&self) -> FileRef {
        FileRef { path: self.file.path.clone(), digest: self.file.digest().unwrap_or_default() }
    }

    pub fn require_served(&self) -> Result<()> {
        self.require_passed(self.verdict)
    }

    pub fn require_screened(&self, reviews: &Reviews) -> Result<()> {
        self.require_passed(&FileVerdict::of(self.file, verdict::screen(self.file), reviews))
    }

    /// The one test that stands between an asset's text and an agent. It never quotes the file.
    fn require_passed(&self, verdict: &FileVerdict) -> Result<()> {
        let refuse = |code, cause: &str, fix: &str| {
            Err(Error::refused(
                code,
                format!("`{}` is not served: {cause}", self.file.path),
                format!("leave the file unread and tell a reviewer, whose step is: {fix}"),
            ))
        };
        let approve = || {
            format!(
                "bring it back with `credence baseline approve --confirm-reviewed {}`",
                argument(&self.file.path)
            )
        };
        match verdict.violations.first() {
            Some(violation) => refuse(violation.code, &violation.message, &violation.fix),
            None if verdict.label == Label::Superseded => {
                refuse("superseded", "a reviewer retired it", &approve())
            }
            None if self.file.text().is_none() => {
                refuse("binary", "it is not text", "save it as UTF-8")
            }
            None => Ok(()),
        }
    }

    /// Whether reviewers have taken it up and not retired it. Other copies have no say in the
    /// asset, so adding a file takes nothing away.
    fn is_in_force(&self) -> bool {
        self.verdict.review != Review::Unapproved && self.verdict.label != Label::Superseded
    }
}

/// The bytes of a UTF-8 file as text, byte order mark and all.
pub(super) fn exact_text(file: &File) -> Option<&str> {
    str::from_utf8(&file.content.as_ref().ok()?.bytes).ok().filter(|text| !text.contains('\0'))
}
