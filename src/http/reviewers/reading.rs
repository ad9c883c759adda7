//! What a reviewer who has signed in may read.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::signing::offered;
use crate::{
    Error, EventId, Sensitivity,
    context::ScanOptions,
    http::{
        reply::{self, Failure, Reply},
        request::parse,
    },
    service::{Item, Reviewer, Service, Subject},
};

/// Each takes a search.
const MAX_ITEMS: usize = 100;

#[derive(Deserialize)]
struct Inbox {
    is_thorough: bool,
}

#[derive(Deserialize)]
struct Items {
    subjects: Vec<Subject>,
}

#[derive(Deserialize)]
struct OneBelief {
    belief_id: EventId,
}

#[derive(Deserialize)]
struct Offer {
    line: String,
}

#[derive(Serialize)]
struct Opened {
    #[serde(flatten)]
    item: Item,
    is_routine: bool,
}

pub(super) fn answer(
    service: &Service,
    reviewer: &Reviewer,
    name: &str,
    body: &[u8],
) -> Result<Reply, Failure> {
    let investigator = service.investigator(Some(reviewer.key()));
    Ok(match name {
        "keys" => reply::json(&json!({
            "project": service.root().file_name().map(|name| name.to_string_lossy()),
            "own": reviewer.key(),
            "keys": investigator.keys()?,
            "waiting_for_votes": investigator.waiting_for_votes()?,
        })),
        "inbox" => {
            let mark = service.change_mark()?;
            reply::json(
                &json!({"mark": mark, "entries": reviewer.listing(parse::<Inbox>(body)?.is_thorough)?}),
            )
        }
        "items" => {
            let Items { subjects } = parse(body)?;
            if subjects.len() > MAX_ITEMS {
                return Err(Error::input(
                    "too-large",
                    format!("at most {MAX_ITEMS} items open at once"),
                    "ask for fewer",
                )
                .into());
            }
            let opened = |item: Item| Opened { is_routine: item.is_routine(), item };
            reply::json(&Vec::from_iter(reviewer.compared_items(subjects)?.into_iter().map(opened)))
        }
        "beliefs" => reply::json(&investigator.browse(&parse(body)?)?),
        "belief" => {
            reply::json(&investigator.why(&parse::<OneBelief>(body)?.belief_id.to_string())?)
        }
        "files" => reply::json(&investigator.scan_with_survey(&ScanOptions::default(), false)?.0),
        "timeline" => reply::of_type(reply::JSON, investigator.timeline_data(Sensitivity::Secret)?),
        "offer" => {
            let (key, name) = offered(&parse::<Offer>(body)?.line)?;
            reply::json(
                &json!({"name": name, "fingerprint": key.key(), "origin": key.key().origin()}),
            )
        }
        _ => return Err(Failure::no_route()),
    })
}
