//! Whether a belief rests on something that is under quarantine.

use ledger_format::{EventId, FileRef, Hash, Security, Source, Target};

use super::{Gate, source_names::covers};
use crate::belief::Belief;

impl Gate<'_> {
    pub(super) fn is_tainted(&self, id: EventId, belief: &Belief) -> bool {
        self.state.rested_on(id).into_iter().any(|(id, evidence)| match &evidence.source {
            Source::Belief(cited) => self.belief_taints(*cited, belief),
            Source::File(path) => self.file_taints(path, evidence.source_digest),
            _ => self.citation_taints(id),
        })
    }

    fn belief_taints(&self, cited: EventId, belief: &Belief) -> bool {
        self.state.beliefs.get(&cited).is_some_and(|cited| cited.security == Security::Malicious)
            || self.state.open_on(Target::Belief(cited)).any(|(id, quarantine)| {
                let follows_raise = belief.first_raise.is_some_and(|at| quarantine.position >= at);
                !(quarantine.is_ungranted
                    && (follows_raise || belief.unseen_quarantines.contains(&id)))
            })
    }

    fn file_taints(&self, path: &str, digest: Option<Hash>) -> bool {
        let first = FileRef { path: path.to_owned(), digest: digest.unwrap_or_default() };
        matches!(
            self.state.open_from(Target::File(first)).next(),
            Some((Target::File(file), _))
                if file.path == path && digest.is_none_or(|digest| digest == file.digest)
        )
    }

    fn citation_taints(&self, evidence: EventId) -> bool {
        let is_erased = self.state.erased.contains_key(&evidence);
        let text = self.texts.cited.get(&evidence).filter(|_| !is_erased);
        self.state.open_from(Target::Source(String::new())).any(|(target, _)| {
            matches!(target, Target::Source(source) if text.is_none_or(|text| covers(source, text)))
        })
    }
}
