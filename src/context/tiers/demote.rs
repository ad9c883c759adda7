//! Moves always-loaded text to Tier 3, byte for byte, and leaves a route to it.

use std::{ops::Range, path::PathBuf};

use ledger_format::Label;
use serde::Serialize;

use super::{
    Library, block,
    edit::{self, Edit},
    identity::{self, AssetKind, Identity},
    outline::{self, Outline},
    prose, route,
};
use crate::{
    Error, Result,
    context::{
        FileVerdict,
        inventory::{self, Content, File},
    },
    text::{front_matter::Markdown, tokens},
};

/// File systems take 255, and the name gets an extension.
const MAX_NAME_BYTES: usize = 200;
const SEE_CHECK: &str = "`credence context check` names what is worth moving";

#[derive(Debug)]
pub(crate) struct Request {
    /// Absolute, or relative to the root.
    pub path: PathBuf,
    /// Headings to move, each to an asset of its own. With none, the whole file moves.
    pub sections: Vec<String>,
    /// The name in the id, in place of the file's or the heading's.
    pub name: Option<String>,
    /// How the route ends, as in `before any release`.
    pub when: Option<String>,
}

/// What a demotion comes to. Nothing is written before [`Demotion::write`].
#[derive(Debug, Serialize)]
pub(crate) struct Demotion {
    pub path: String,
    pub moves: Vec<Move>,
    /// For the provider that loads most.
    pub startup_tokens_before: u64,
    pub startup_tokens_after: u64,
    /// Copies for other providers, which stay always loaded until they are demoted too.
    pub copies: Vec<String>,
    /// What a reviewer runs next.
    pub approve: String,
    pub applied: bool,
    #[serde(skip)]
    edits: Vec<Edit>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Move {
    pub id: String,
    /// `None` for the whole file.
    pub section: Option<String>,
    pub to: String,
    /// The line that stays.
    pub route: String,
    pub tokens_saved: usize,
    /// Whether there is nothing to move but routes and imports.
    #[serde(skip)]
    is_empty: bool,
    #[serde(skip)]
    text: String,
    /// What `route` replaces.
    #[serde(skip)]
    range: Range<usize>,
}

impl Library<'_> {
    pub fn demote(&self, request: &Request) -> Result<Demotion> {
        let path = inventory::ledger_path(&self.root, &request.path)?;
        let found = self.survey.find(&path).filter(|(file, _)| self.is_always_loaded(file));
        let (file, verdict) = found.ok_or_else(|| {
            let message = format!("`{path}` is not a file that agents load whole in every session");
            Error::input("not-always-loaded", message, SEE_CHECK)
        })?;
        require_movable(file, verdict)?;
        let text = edit::editable_text(file)?;
        let block = block::locate(&path, text)?;
        let moves = plan(file, text, block.as_ref(), request)?;
        if moves.iter().any(|planned| planned.is_empty) {
            let message = format!("that part of `{path}` holds nothing but routes or imports");
            return Err(Error::input("nothing-to-move", message, SEE_CHECK));
        }

        let mut edits = Vec::new();
        for planned in &moves {
            edits.extend(self.destination(file, planned)?);
        }
        // New assets make a bridge stale, so its file is approved after the next build.
        let awaiting =
            moves.iter().map(|it| it.to.as_str()).chain(block.is_none().then_some(&*path));
        let approve = edit::approval_command(awaiting);
        let remainder = remainder(text, block, &moves);
        let edited =
            File { content: Ok(Content::new(remainder.clone().into_bytes())), ..file.clone() };
        // Last, so that a crash leaves the text in both places and never in neither.
        edits.push(Edit {
            path: path.clone(),
            before: Some(text.to_owned()),
            after: Some(remainder),
        });
        let catalogue = self.catalogue();
        let copies = catalogue
            .with(|copy| copy.file.path == path)
            .into_iter()
            .flat_map(|(asset, _)| asset.copies());
        let copies =
            copies.map(|copy| copy.file).filter(|it| it.path != path && self.is_always_loaded(it));
        Ok(Demotion {
            startup_tokens_before: self.startup_tokens(None),
            startup_tokens_after: self.startup_tokens(Some(&edited)),
            copies: copies.map(|file| file.path.clone()).collect(),
            approve,
            applied: false,
            path,
            moves,
            edits,
        })
    }

    /// The file to write for `planned`. None if another provider's copy put the same text there.
    fn destination(&self, source: &File, planned: &Move) -> Result<Option<Edit>> {
        let body = |text| Markdown::split(text).body;
        let catalogue = self.catalogue();
        let taken_by = match self.survey.find(&planned.to) {
            Some((file, _))
                if edit::editable_text(file)
                    .is_ok_and(|text| prose::have_same_words(body(text), body(&planned.text))) =>
            {
                return Ok(None);
            }
            Some((file, _)) => Some(file),
            None => (catalogue.with_id(&planned.id))
                .filter(|(_, copy)| {
                    copy.file.path != source.path
                        && !prose::are_alike(copy.body(), body(&planned.text).trim())
                })
                .map(|(_, copy)| copy.file),
        };
        match taken_by {
            Some(file) => Err(Error::input(
                "duplicate-id",
                format!(
                    "`{}` has the id `{}` already, so nothing was moved",
                    file.path, planned.id
                ),
                "choose another with --name",
            )),
            None => Ok(Some(Edit {
                path: planned.to.clone(),
                before: None,
                after: Some(planned.text.clone()),
            })),
        }
    }
}

impl Demotion {
    pub fn write(&mut self, library: &Library) -> Result<()> {
        edit::apply(&library.root, &self.edits).map(|()| self.applied = true)
    }
}

/// The moves that `request` asks for, in the order of the text.
pub(super) fn plan(
    file: &File,
    text: &str,
    block: Option<&Range<usize>>,
    request: &Request,
) -> Result<Vec<Move>> {
    let own = Identity::of(file);
    let kind = own
        .as_ref()
        .filter(|_| request.sections.is_empty())
        .map_or(AssetKind::Rule, |own| own.kind);
    let own_name = own.map(|own| own.name);
    let outline = Outline::of(text).around(block);
    let mut parts = Vec::new();
    for typed in &request.sections {
        let section = outline.section(typed, &file.path)?;
        let name = format!("{}.{}", own_name.as_deref().unwrap_or_default(), section.anchor);
        let moved = text[section.range.clone()].to_owned();
        parts.push((name, Some(section.anchor.clone()), moved, section.below..section.range.end));
    }
    if parts.is_empty() {
        let name = own_name.unwrap_or_else(|| identity::stem(&file.path).to_owned());
        let moved =
            block.map_or(text.to_owned(), |it| [&text[..it.start], &text[it.end..]].concat());
        // The title stays, to say what the route is for.
        let body = outline::body_start(text);
        let title =
            outline.sections.first().filter(|it| text[body..it.range.start].trim().is_empty());
        parts.push((name, None, moved, title.map_or(body, |title| title.below)..text.len()));
    }
    parts.sort_by_key(|(.., range)| range.start);
    let overlap = parts.windows(2).any(|pair| pair[1].3.start <= pair[0].3.end);
    if overlap || parts.len() > 1 && request.name.is_some() {
        let message = "the sections overlap, or --name would give several the same id";
        return Err(Error::input("usage", message, "demote them one at a time"));
    }
    let moves = parts.into_iter().map(|(name, section, moved, range)| {
        let name = identity::dotted(request.name.as_deref().unwrap_or(&name));
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            let message =
                format!("an id needs a name of 1 to {MAX_NAME_BYTES} bytes of letters or digits");
            return Err(Error::input("usage", message, "give one with --name"));
        }
        let to = Identity::demoted_path(kind, &name);
        let id =
            Identity::of_demoted(&to, &moved).map(|identity| identity.id()).unwrap_or_default();
        let route = route::line(&id, &moved, request.when.as_deref());
        let left = &moved[moved.len()
            - (range.len() - block.filter(|it| range.contains(&it.start)).map_or(0, Range::len))..];
        let is_empty = left.trim().is_empty() || route::is_pointer(left);
        let count = |text: &str| tokens::count(&text.replace("\r\n", "\n"));
        let tokens_saved = if is_empty { 0 } else { count(left).saturating_sub(count(&route)) };
        Ok(Move { id, section, to, route, tokens_saved, is_empty, text: moved, range })
    });
    moves.collect()
}

/// `text` with routes in place of what moves. The block stays.
fn remainder(text: &str, block: Option<Range<usize>>, moves: &[Move]) -> String {
    let mut remainder = text.to_owned();
    for Move { route, range, .. } in moves.iter().rev() {
        let kept =
            block.clone().filter(|block| range.contains(&block.start)).map_or("", |it| &text[it]);
        let above = if text[..range.start].ends_with('\n') { "\n" } else { "" };
        let below = if range.end < text.len() || !kept.is_empty() { "\n" } else { "" };
        let route = block::with_endings_of(text, &format!("{above}{route}{below}"));
        remainder.replace_range(range.clone(), &(route + kept));
    }
    remainder
}

/// At a new path, text would shed the quarantine, the retirement or the drift that binds this one.
pub(super) fn require_movable(file: &File, verdict: &FileVerdict) -> Result<()> {
    let label = match verdict.label_once_approved {
        Label::Stale if block::is_host(file) => return Ok(()),
        Label::Generated | Label::UserAuthored if verdict.label != Label::Superseded => {
            return Ok(());
        }
        Label::Stale => "stale",
        Label::External => "external",
        Label::Quarantined => "quarantined",
        _ => "superseded",
    };
    let message = format!("`{}` is {label}, so nothing was moved", file.path);
    Err(Error::refused(label, message, "settle that first; `credence scan` says how"))
}
