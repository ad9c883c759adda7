//! The whole history as one HTML page that needs no network.

mod data;

use base64::{Engine, prelude::BASE64_STANDARD};
use data::Data;
use ledger_format::{Hash, Sensitivity};

use super::Lens;
use crate::{Audit, Error, Ledger, Pins, Result};

/// Browsers cap the height of a scrolling list, and a row is 34 pixels.
const MAX_EVENTS: u64 = 500_000;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    include_str!("model.js"),
    include_str!("drawing.js"),
    include_str!("detail.js"),
    include_str!("page.js"),
);

/// A timeline page.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Timeline {
    /// The page.
    pub html: String,
    /// The audit whose verdict it shows.
    pub audit: Audit,
}

impl Ledger {
    /// Audits the ledger and draws its history, without the text that is more sensitive than
    /// `up_to`. This is the investigator's view: its text has not been through the gate.
    pub fn timeline(&self, pins: &Pins, up_to: Sensitivity) -> Result<Timeline> {
        if self.size() > MAX_EVENTS {
            let message = format!("{} events are over a page's limit of {MAX_EVENTS}", self.size());
            return Err(Error::input(
                "too-large",
                message,
                "use `credence log --since` and `credence trace`",
            ));
        }
        let audit = self.verify(pins)?;
        let data = self.read(|view| Data::of(self, &Lens::up_to(view, up_to), &audit, up_to))?;
        // Strings, numbers and lists always serialise.
        Ok(Timeline { html: page(&serde_json::to_string(&data).unwrap_or_default()), audit })
    }
}

fn page(json: &str) -> String {
    // A browser folds CRLF before it hashes, and a Windows checkout has CRLF.
    let [style, script] = [STYLE, SCRIPT].map(|source| source.replace("\r\n", "\n"));
    let allow = |source: &str| {
        format!("'sha256-{}'", BASE64_STANDARD.encode(Hash::of(&[source.as_bytes()]).0))
    };
    let policy = format!(
        "default-src 'none'; style-src {}; script-src {}; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
        allow(&style),
        allow(&script)
    );
    // The data goes in last, so that nothing in it is taken for a marker. Without `<` it cannot end its element.
    PAGE.replace("{{policy}}", &policy)
        .replace("{{style}}", &style)
        .replace("{{script}}", &script)
        .replace("{{data}}", &json.replace('<', "\\u003c"))
}
