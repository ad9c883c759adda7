//! How an answer was ranked, and what would rank it better.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{model::NoModel, text::search::Meaning};

/// What put the matches in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ranking {
    /// Shared words alone.
    #[default]
    Keyword,
    /// Shared words, and meaning.
    Hybrid,
}

/// The ranking of an answer, and what it lacked.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Ranked {
    /// What put the matches in order.
    pub ranking: Ranking,
    /// How many of the texts that were searched could match only by their words, though a model is installed.
    pub missing_vectors: usize,
    /// Why meaning was not used, or not for every text, and what would mend that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranking_notice: Option<String>,
}

/// What the model made of a query's words, or why there is nothing.
#[derive(Debug, Clone)]
pub(crate) struct QueryMeaning(pub Result<Meaning, NoModel>);

impl Default for QueryMeaning {
    fn default() -> Self {
        Self(Err(NoModel::NotAsked))
    }
}

impl QueryMeaning {
    /// Runs the user's model, so hold no ledger meanwhile.
    pub fn of(text: &str) -> Self {
        Self(crate::model::meaning_of(text))
    }

    pub fn get(&self) -> Option<&Meaning> {
        self.0.as_ref().ok()
    }

    /// For a search among texts of which `with` have a vector, and `without` have none.
    pub fn ranked(&self, with: usize, without: usize) -> Ranked {
        if let Err(absence) = &self.0 {
            return Ranked { ranking_notice: absence.notice(), ..Ranked::default() };
        }
        Ranked {
            ranking: if with > 0 || without == 0 { Ranking::Hybrid } else { Ranking::Keyword },
            missing_vectors: without,
            ranking_notice: (without > 0).then(|| {
                format!(
                    "Vectors are missing for {without} of {}, which match only by shared words. `credence model index` makes them.",
                    with + without
                )
            }),
        }
    }
}
