//! A reviewer's word that a belief holds although the files that it cites have changed.

use std::{collections::BTreeSet, path::Path};

use ledger_format::Quality;

use super::{SourceChange, watched_citations};
use crate::{
    Citation, Result,
    ledger::{Group, View},
    rules::Belief,
};

/// Adds the reviewer's word, which settles all that `belief` has cited, and then cites each of
/// those files as it is now, so that the next change is noticed.
pub(crate) fn draft_confirmation(
    group: &mut Group,
    view: &View,
    root: &Path,
    belief: &Belief,
    changes: &[SourceChange],
    reason: &str,
) -> Result<()> {
    let moved_to = |path: &str| changes.iter().find(|it| it.path == path)?.renamed_to.clone();
    let cited = watched_citations(view, belief).into_iter();
    let paths: BTreeSet<_> = cited.map(|it| moved_to(&it.path).unwrap_or(it.path)).collect();
    let files = paths.into_iter().filter(|path| root.join(path).is_file());
    let files = files.map(|path| Citation::new(Quality::ExternalDocument, path));
    let sensitivity = crate::beliefs::reason_sensitivity(&view.claim_of(belief)?);
    [Citation::label(Quality::HumanAssertion, reason)].into_iter().chain(files).try_for_each(
        |citation| citation.draft(group, view, root, belief.claim, sensitivity).map(drop),
    )
}
