//! The whole history as one HTML page that needs no network.

mod data;
mod verdicts;

use data::Data;
use ledger_format::Sensitivity;

use super::Lens;
use crate::{Audit, Error, Ledger, Pins, Result, web::Page};

/// A browser holds all of the page's data in memory, as one string at first.
const MAX_EVENTS: u64 = 500_000;

pub(crate) const STYLE: &str = include_str!("page.css");
pub(crate) const MARKUP: &str = include_str!("page.html");
/// By file name, each after those that it imports.
pub(crate) const MODULES: [(&str, &str); 7] = [
    ("model.js", include_str!("model.js")),
    ("chart.js", include_str!("chart.js")),
    ("rows.js", include_str!("rows.js")),
    ("attention.js", include_str!("attention.js")),
    ("changes.js", include_str!("changes.js")),
    ("detail.js", include_str!("detail.js")),
    ("page.js", include_str!("page.js")),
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
        let (json, audit) = self.timeline_data(pins, up_to)?;
        // Without `<` the data cannot end its element.
        let data = format!(
            "<script id=\"data\" type=\"application/json\">{}</script>\n",
            json.replace('<', "\\u003c")
        );
        let page = Page {
            title: "Credence timeline",
            style: STYLE,
            body: &[MARKUP, &data].concat(),
            modules: &MODULES.map(|(_, source)| source),
        };
        Ok(Timeline { html: page.render(), audit })
    }

    /// The JSON that the page draws.
    pub(crate) fn timeline_data(&self, pins: &Pins, up_to: Sensitivity) -> Result<(String, Audit)> {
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
        Ok((serde_json::to_string(&data).unwrap_or_default(), audit))
    }
}
