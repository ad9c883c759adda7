//! Writes the first two tiers from the approved assets.

mod hosts;

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    Library, QUICKREF_FOLDER, block, bridge,
    catalogue::Listed,
    edit::{self, Edit},
    identity::is_quickref,
    quickref::{self, Layout},
};
use crate::{Error, ErrorKind, Result, context::inventory::parent, text::tokens};

/// What a build comes to. Nothing is written before [`Built::write`].
#[derive(Debug, Serialize)]
pub(crate) struct Built {
    /// Whether the files were already as they should be.
    pub up_to_date: bool,
    /// How many assets feed it.
    pub assets: usize,
    pub bridge_tokens: usize,
    /// Of the top quickref.
    pub quickref_tokens: usize,
    pub files: Vec<Output>,
    /// Provider files that get no bridge.
    pub skipped: Vec<Omission>,
    /// Assets that may not be served, and so feed nothing.
    pub withheld: Vec<Omission>,
    pub missing_fields: Vec<Gaps>,
    /// What a reviewer runs next, if any output awaits approval.
    pub approve: Option<String>,
    #[serde(skip)]
    edits: Vec<Edit>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Output {
    pub path: String,
    pub tier: u8,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Change {
    Created,
    Updated,
    Removed,
    Unchanged,
}

#[derive(Debug, Serialize)]
pub(crate) struct Omission {
    pub path: String,
    pub reason: String,
}

/// The fields that an asset does not state.
#[derive(Debug, Serialize)]
pub(crate) struct Gaps {
    pub id: String,
    pub path: String,
    pub fields: Vec<&'static str>,
}

impl Library<'_> {
    /// Plans the quickrefs, and the bridge for `providers`: by default, those that have a file.
    pub fn build(&self, providers: &[String]) -> Result<Built> {
        let catalogue = self.catalogue();
        let mut withheld = Vec::new();
        for (asset, refusal) in catalogue.withheld() {
            if refusal.kind() != ErrorKind::Refused {
                return Err(refusal);
            }
            withheld.push(Omission {
                path: asset.main.file.path.clone(),
                reason: refusal.code().to_owned(),
            });
        }
        let listed = catalogue.listed();
        let bridge = bridge::render(&listed);
        let bridge_tokens = tokens::count(&bridge);
        require_within(
            "the bridge",
            bridge_tokens,
            "bridge_tokens",
            self.reviews.terms.bridge_tokens,
        )?;
        let (layout, quickref_tokens) = fit(&listed, self.reviews.terms.quickref_tokens)?;

        let (hosts, skipped) = hosts::choose(self, providers)?;
        let mut edits = self.quickref_edits(quickref::render(&listed, layout))?;
        for path in hosts {
            let before =
                self.survey.find(&path).map(|(file, _)| edit::editable_text(file)).transpose()?;
            let after = block::splice(&path, before.unwrap_or_default(), &bridge)?;
            edits.push(Edit { path, before: before.map(str::to_owned), after: Some(after) });
        }
        let files: Vec<_> = edits.iter().map(Output::of).collect();
        edits.retain(|edit| edit.before != edit.after);
        let mut edited = edits.iter().filter_map(|edit| self.survey.find(&edit.path));
        edited.try_for_each(|(file, _)| self.require_editable(file))?;
        Ok(Built {
            up_to_date: edits.is_empty(),
            assets: listed.len(),
            bridge_tokens,
            quickref_tokens,
            approve: self.approval_of(&files),
            files,
            skipped,
            withheld,
            missing_fields: quickref::with_entries(&listed).iter().filter_map(Gaps::of).collect(),
            edits,
        })
    }

    /// Pages that are no longer needed go: they hold nothing but generated text.
    fn quickref_edits(&self, mut wanted: BTreeMap<String, String>) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for file in self.survey.inventory.files.iter().filter(|file| is_quickref(file)) {
            let before = edit::editable_text(file)?;
            if !quickref::is_marked(before) {
                return Err(Error::input(
                    "in-the-way",
                    format!(
                        "`{}` lacks the first line of a generated quickref, so nothing was written",
                        file.path
                    ),
                    format!("move it out of `{QUICKREF_FOLDER}`, or delete it"),
                ));
            }
            let after = wanted.remove(&file.path);
            let after =
                after.map(
                    |after| if block::is_same(before, &after) { before.to_owned() } else { after },
                );
            edits.push(Edit { path: file.path.clone(), before: Some(before.to_owned()), after });
        }
        edits.extend(wanted.into_iter().map(|(path, text)| Edit {
            path,
            before: None,
            after: Some(text),
        }));
        edits.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(edits)
    }

    fn approval_of(&self, files: &[Output]) -> Option<String> {
        let waiting = files.iter().filter(|output| match output.change {
            Change::Created | Change::Updated => true,
            Change::Unchanged => self.survey.find(&output.path).is_some_and(|(_, it)| !it.passes()),
            Change::Removed => false,
        });
        let mut paths: Vec<_> =
            waiting.map(|it| if it.tier == 2 { QUICKREF_FOLDER } else { &it.path }).collect();
        paths.dedup();
        (!paths.is_empty()).then(|| edit::approval_command(paths.into_iter()))
    }
}

impl Built {
    pub fn write(&self, library: &Library) -> Result<()> {
        edit::apply(&library.root, &self.edits)
    }
}

impl Output {
    fn of(Edit { path, before, after }: &Edit) -> Self {
        let change = match (before, after) {
            (None, _) => Change::Created,
            (_, None) => Change::Removed,
            _ if before == after => Change::Unchanged,
            _ => Change::Updated,
        };
        Self {
            path: path.clone(),
            tier: if parent(path) == QUICKREF_FOLDER { 2 } else { 1 },
            change,
        }
    }
}

impl Gaps {
    fn of(Listed { asset, entry }: &Listed) -> Option<Self> {
        let fields = Some(entry.missing()).filter(|fields| !fields.is_empty())?;
        Some(Self { id: asset.id.clone(), path: asset.main.file.path.clone(), fields })
    }
}

/// The most detailed index within `budget`, and its tokens.
fn fit(listed: &[Listed], budget: u64) -> Result<(Layout, usize)> {
    let mut smallest = (Layout::Inline, usize::MAX);
    for layout in Layout::choices(listed) {
        let count = tokens::count(&quickref::render_index(listed, layout));
        if count < smallest.1 {
            smallest = (layout, count);
        }
        if count as u64 <= budget {
            break;
        }
    }
    require_within("the top quickref", smallest.1, "quickref_tokens", budget).map(|()| smallest)
}

fn require_within(what: &str, count: usize, key: &str, budget: u64) -> Result<()> {
    (count as u64 <= budget).then_some(()).ok_or_else(|| {
        Error::refused(
            "over-budget",
            format!("{what} needs {count} tokens and the signed budget is {budget}, so nothing was written"),
            format!("raise `{key}` with `credence policy set`"),
        )
    })
}
