//! What context costs in o200k tokens, at start-up and on demand.

use serde::Serialize;

use super::inventory::{File, Kind, Listing, Loading};
use crate::text::tokens;

/// The size of one file to a model.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Weight {
    pub whole: u64,
    /// Its name and description, if some provider lists it.
    pub listing: u64,
}

/// The cost of some files to one provider.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// How many files there are.
    pub files: u64,
    /// Their size on disk.
    pub bytes: u64,
    /// What every session pays.
    pub startup_tokens: u64,
    /// What a session could load later.
    pub on_demand_tokens: u64,
}

impl Weight {
    pub fn of(file: &File) -> Self {
        // A checkout's line endings are not the author's choice.
        let count = |text: &str| tokens::count(&text.replace("\r\n", "\n")) as u64;
        if file.loading() == Loading::Configuration {
            return Self::default();
        }
        let is_listed = file.loads.values().any(|&loading| loading == Loading::Listed);
        let listing = is_listed.then(|| Listing::of(file)).map(|listing| match file.kind {
            Kind::Rule => count(&listing.description),
            _ => count(&format!("{}: {}", listing.name, listing.description)),
        });
        Self { whole: count(&file.text().unwrap_or_default()), listing: listing.unwrap_or(0) }
    }

    pub fn at_startup(self, loading: Loading) -> u64 {
        match loading {
            Loading::Startup => self.whole,
            Loading::Listed => self.listing,
            Loading::OnDemand | Loading::Configuration => 0,
        }
    }
}

impl Cost {
    /// A file that `provider` does not read by itself counts as on demand.
    pub(crate) fn of<'a>(files: impl Iterator<Item = (&'a File, Weight)>, provider: &str) -> Self {
        files.fold(Self::default(), |sum, (file, weight)| {
            let loading = file.loading_by(provider).unwrap_or(Loading::OnDemand);
            Self {
                files: sum.files + 1,
                bytes: sum.bytes + file.bytes(),
                startup_tokens: sum.startup_tokens + weight.at_startup(loading),
                on_demand_tokens: sum.on_demand_tokens
                    + if loading == Loading::Startup { 0 } else { weight.whole },
            }
        })
    }
}
