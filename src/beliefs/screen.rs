//! The one screening of text that comes in, whether from a caller, an import, a task or another copy.

use std::collections::BTreeSet;

use ledger_format::{Body, Record, Source};

use crate::text::{credentials, signals};

/// The ids of the strong poisoning signals and the credentials in `texts`, each once and in order.
pub(crate) fn screen(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut strong = BTreeSet::new();
    for text in texts {
        let found = signals::detect(text.as_ref()).into_iter().filter(|it| it.strong);
        strong.extend(found.map(|it| it.id.to_owned()).chain(credentials::detect(text.as_ref())));
    }
    strong.into_iter().collect()
}

/// All that the signer of a claim or of evidence was free to write: every piece of its content,
/// even one that no field points to, and the names in its body.
pub(super) fn free_text(record: &Record) -> Vec<String> {
    let names = match record.body() {
        Some(Body::Claim(claim)) => {
            let parts = claim.predicate.iter().flat_map(|it| [it.subject, it.relation, it.object]);
            // A reader meets the parts side by side.
            let predicate =
                parts.filter_map(|slot| record.text(slot)).collect::<Vec<_>>().join(" ");
            vec![
                Some(predicate),
                Some(claim.scope.id.clone()),
                claim.session.clone(),
                record.extras().repo.clone(),
            ]
        }
        Some(Body::Evidence(evidence)) => {
            let path = if let Source::File(path) = &evidence.source { Some(path) } else { None };
            vec![path.cloned(), evidence.group.clone()]
        }
        _ => Vec::new(),
    };
    let pieces = record.content().iter().flatten().map(|piece| piece.text.clone());
    pieces.chain(names.into_iter().flatten()).filter(|text| !text.is_empty()).collect()
}
