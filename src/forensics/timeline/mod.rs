//! The whole history as one HTML page that needs no network.

mod data;
mod verdicts;

use data::Data;
use ledger_format::Sensitivity;

use super::Lens;
use crate::{Audit, Error, Ledger, Pins, Result, web::Page};

/// A browser holds all of the page's data in memory, as one string at first.
const MAX_EVENTS: u64 = 500_000;

const MODULES: [&str; 7] = [
    include_str!("model.js"),
    include_str!("chart.js"),
    include_str!("rows.js"),
    include_str!("attention.js"),
    include_str!("changes.js"),
    include_str!("detail.js"),
    include_str!("page.js"),
];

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
        // Strings, numbers and lists always serialise. Without `<` they cannot end their element.
        let json = serde_json::to_string(&data).unwrap_or_default().replace('<', "\\u003c");
        let page = Page {
            title: "Credence timeline",
            style: include_str!("page.css"),
            body: &include_str!("page.html").replace("{{data}}", &json),
            modules: &MODULES,
        };
        Ok(Timeline { html: page.render(), audit })
    }
}
