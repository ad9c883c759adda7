//! Finds the records of a JSON listing, each with its line, without building the whole tree.

use std::{ops::Range, path::Path};

use serde::de::IgnoredAny;

use super::{
    lines::fields,
    record::{Fields, OWNER_FIELDS, Parsed, Sink, is_same_name},
};
use crate::{Error, Result};

const RECORD_LIMIT: usize = 2_000_000;
/// No page has as many members, so an object's later ones are not searched for lists.
const PAGE_LIMIT_MEMBERS: usize = 1_000;

/// One or more JSON values: lists of records, pages that hold such lists, or single records.
pub(super) struct Listing<'a> {
    path: &'a Path,
    text: &'a str,
    records: Vec<&'a str>,
    /// The records of each page that names their owner, and those members of the page.
    owned_pages: Vec<(Range<usize>, Fields)>,
    /// The other members of the last page, as JSON text.
    last_page: Vec<(&'a str, &'a str)>,
}

impl<'a> Listing<'a> {
    /// `lists` names the members of a page that hold records.
    pub fn new(path: &'a Path, text: &'a str, lists: &[&str]) -> Result<Self> {
        let mut whole = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        whole.try_for_each(|value| value.map(drop)).map_err(|cause| {
            Error::input(
                "bad-import",
                format!("`{}` is not JSON: {cause}", path.display()),
                "check --format, and that the export is complete; nothing was imported",
            )
        })?;
        let mut listing = Self {
            path,
            text,
            records: Vec::new(),
            owned_pages: Vec::new(),
            last_page: Vec::new(),
        };
        for value in values(text) {
            if value.starts_with('[') {
                inside(value).try_for_each(|item| listing.add(item, lists))?;
            } else {
                listing.add(value, lists)?;
            }
        }
        Ok(listing)
    }

    pub fn records(&self) -> impl Iterator<Item = Parsed<Fields>> {
        self.records.iter().enumerate().map(|(index, json)| {
            let mut record = fields(json)?;
            let page = self.owned_pages.partition_point(|(records, _)| records.end <= index);
            if let Some((_, owner)) = self.owned_pages.get(page).filter(|it| it.0.contains(&index))
                && record.owner()?.is_none()
            {
                record.0.extend(owner.0.clone());
            }
            Ok(record)
        })
    }

    /// Hands the sink what `convert` makes of each record. `None` means that it is no statement.
    pub fn convert(
        &self,
        sink: &mut dyn Sink,
        mut convert: impl FnMut(Fields) -> Option<Parsed>,
    ) -> Result<()> {
        let (mut line, mut counted) = (1, 0);
        for (json, fields) in self.records.iter().zip(self.records()) {
            let start = json.as_ptr().addr() - self.text.as_ptr().addr();
            line += self.text[counted..start].matches('\n').count();
            sink.advance(start - counted, self.text.len() as u64);
            counted = start;
            if let Some(record) = fields.map_or_else(|skip| Some(Err(skip)), &mut convert) {
                sink.take(self.path, line, record)?;
            }
        }
        Ok(())
    }

    /// Warns if the last page points to another.
    pub fn warn_of_more_pages(&self, sink: &mut dyn Sink) -> bool {
        let points_on = |name: &&str| {
            self.of_last_page(name).is_some_and(|next| !matches!(next, "null" | "\"\""))
        };
        let pointer = ["next", "next_cursor", "next_page_token"].into_iter().find(points_on);
        if let Some(name) = pointer {
            sink.warn(format!(
                "the listing has more pages: fetch the one named in `{name}` and import it too"
            ));
        }
        pointer.is_some()
    }

    /// The JSON text of a member of the last page.
    pub fn of_last_page(&self, name: &str) -> Option<&str> {
        self.last_page.iter().find(|(key, _)| is_same_name(key, name)).map(|(_, value)| *value)
    }

    fn add(&mut self, item: &'a str, lists: &[&str]) -> Result<()> {
        let parts = item.starts_with('{').then(|| inside(item).take(2 * PAGE_LIMIT_MEMBERS));
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let members = parts.chunks_exact(2).map(|pair| (pair[0].trim_matches('"'), pair[1]));
        let (held, others): (Vec<_>, Vec<_>) = members.partition(|(key, value)| {
            lists.iter().any(|list| is_same_name(list, key)) && value.starts_with('[')
        });
        if held.is_empty() {
            self.records.push(item);
        } else {
            let first = self.records.len();
            self.records
                .extend(held.into_iter().flat_map(|(_, list)| inside(list)).take(RECORD_LIMIT + 1));
            let owner = others.iter().filter_map(|(key, value)| {
                let (name, ..) = OWNER_FIELDS.iter().find(|(name, ..)| is_same_name(name, key))?;
                // It is copied into each record, so it is cut. What is left is still refused as too long.
                let id = format!("{:.200}", value.trim_matches('"'));
                (*value != "null").then(|| ((*name).to_owned(), id.into()))
            });
            let owner = Fields(owner.collect());
            self.owned_pages
                .extend((!owner.0.is_empty()).then_some((first..self.records.len(), owner)));
            self.last_page = others;
        }
        if self.records.len() > RECORD_LIMIT {
            return Err(Error::input(
                "too-large",
                format!("`{}` is over the limit of {RECORD_LIMIT} records", self.path.display()),
                "split it, and import each part; nothing was imported",
            ));
        }
        Ok(())
    }
}

/// The items of a valid array, or the keys and values of a valid object in turn.
fn inside(json: &str) -> impl Iterator<Item = &str> {
    values(&json[1..json.len() - 1])
}

fn values(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        stream.next()?.ok()?;
        let value;
        (value, rest) = rest.split_at(stream.byte_offset());
        Some(value)
    })
}
