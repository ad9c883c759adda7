//! Taint: a quarantine reaches whatever rests on its target.

use std::collections::HashSet;

use ledger_format::{Security, Target};

use crate::{
    State,
    rules::{Belief, Dependency, Evidence, Mandate, OpenQuarantine},
};

/// The quarantined source that the belief's evidence leads to, at any depth.
pub fn taint(state: &State, belief: &Belief) -> Option<Dependency> {
    let reaches = |open: &OpenQuarantine| reaches(open, belief);
    let mut behind = sources_behind(state, belief);
    let found = behind.find(|(source, cited)| match cited {
        Some(cited) => {
            cited.security == Security::Malicious || cited.quarantines.iter().any(reaches)
        }
        None => !quarantines_of(state, source).is_empty(),
    });
    found.map(|(source, _)| source)
}

/// An ungranted quarantine does not reach what was promoted before it, or in ignorance of it.
/// Otherwise an agent could silence a reviewed belief by quarantining a note that the belief cites.
fn reaches(open: &OpenQuarantine, belief: &Belief) -> bool {
    open.mandate != Mandate::Ungranted
        || belief.promoted_at.is_none_or(|at| open.position < at)
            && !belief.unseen_quarantines.contains(&open.id)
}

pub(crate) fn quarantines_of(state: &State, source: &Dependency) -> Vec<OpenQuarantine> {
    match source {
        Dependency::Belief(id) => state.open_quarantines(&Target::Belief(*id)),
        Dependency::File { path, digest } => {
            let open = state.file(path).quarantines.into_iter();
            open.filter(|(of, _)| digest.is_none_or(|it| it == *of)).map(|(_, it)| it).collect()
        }
        Dependency::Named { position } => {
            let covering = super::sources::covering(state, *position).into_iter();
            covering.flat_map(|name| state.open_quarantines(&Target::Source(name))).collect()
        }
    }
}

pub(crate) fn ungranted_quarantines_behind(state: &State, belief: &Belief) -> Vec<OpenQuarantine> {
    let cited = sources_behind(state, belief).filter_map(|(_, cited)| cited);
    cited.flat_map(|it| it.quarantines).filter(|it| it.mandate == Mandate::Ungranted).collect()
}

/// All that the belief rests on, at any depth, each with its row if it is a belief.
fn sources_behind<'a>(
    state: &'a State,
    belief: &Belief,
) -> impl Iterator<Item = (Dependency, Option<Belief>)> + use<'a> {
    let mut visited = HashSet::from([belief.id]);
    let mut unread = [&belief.basis[..], &belief.set_aside].concat();
    std::iter::from_fn(move || {
        loop {
            let evidence = state.get::<Evidence>(&unread.pop()?.0);
            match evidence.and_then(|evidence| evidence.rests_on) {
                Some(Dependency::Belief(id)) if visited.insert(id) => {
                    let cited = state.belief(id);
                    unread.extend(cited.iter().flat_map(|it| it.basis.iter().chain(&it.set_aside)));
                    return Some((Dependency::Belief(id), cited));
                }
                Some(Dependency::Belief(_)) | None => {}
                Some(source) => return Some((source, None)),
            }
        }
    })
}
