//! Reading a request, within limits.

use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{
    HeaderMap, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{AUTHORIZATION, AsHeaderName},
};
use serde::de::DeserializeOwned;

use super::reply::Failure;
use crate::Error;

/// Its body is borrowed, so that what a route leaves unread can be skipped afterwards.
pub(super) type Request<'a> = hyper::Request<&'a mut Incoming>;

pub(super) const MAX_BODY_BYTES: usize = 2 << 20;
const BODY_WAIT: Duration = Duration::from_secs(15);
const SKIP_WAIT: Duration = Duration::from_secs(1);

pub(super) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

pub(super) async fn read(body: &mut Incoming) -> Result<Bytes, Failure> {
    let too_large = || {
        let message = format!("the request is over the limit of {MAX_BODY_BYTES} bytes");
        Failure::from(Error::input("too-large", message, "send less at a time"))
    };
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_WAIT, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
        _ => Err(Failure::new(
            StatusCode::REQUEST_TIMEOUT,
            "incomplete",
            "the request did not arrive whole, or in time",
            "send it again",
        )),
    }
}

/// Reads to the end of a body and keeps nothing. Gives false if it is too long or too slow.
pub(super) async fn skip(body: Incoming) -> bool {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return false;
    }
    let mut body = Limited::new(body, MAX_BODY_BYTES);
    let to_end = async {
        while body.frame().await.transpose().ok()?.is_some() {}
        Some(())
    };
    tokio::time::timeout(SKIP_WAIT, to_end).await == Ok(Some(()))
}

/// No body counts as an empty object.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> crate::Result<T> {
    let text = crate::text::decode(body).ok_or_else(|| not_json("it is not text"))?;
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text }).map_err(not_json)
}

/// Runs `work`, which may wait for the store, away from the thread that has the connections.
pub(super) async fn apart<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let hint = "start the server with CREDENCE_LOG=debug, and report what that prints";
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Error::bug(hint).into()))
}

fn not_json(cause: impl std::fmt::Display) -> Error {
    Error::input(
        "usage",
        format!("the body is not the JSON object that this path takes: {cause}"),
        "`/openapi.json` describes it",
    )
}
