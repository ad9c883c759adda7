//! Whether recall can match by meaning.

use super::Check;
use crate::{service::Service, text::count};

/// Having no model is a choice, so it passes, with a word on what one would add.
pub(super) fn check(service: &Service) -> Check {
    let status = match service.model_status() {
        Ok(status) => status,
        Err(error) => return Check::warn("model", error.message(), error.hint()),
    };
    match (status.problem, status.name, status.missing_vectors.unwrap_or(0)) {
        (Some(problem), ..) => Check::warn("model", problem, "run `credence model install`"),
        (None, None, _) => Check::pass(
            "model",
            "none: recall matches only shared words; `credence model install` adds meaning",
        ),
        (None, Some(name), 0) => Check::pass("model", format!("recall uses {name}")),
        (None, Some(_), missing) => Check::warn(
            "model",
            format!("vectors are missing for {}", count(missing, "belief")),
            "run `credence model index`",
        ),
    }
}
