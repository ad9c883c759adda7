//! Replies, the headers that every one carries, and the status of each failure.

use std::convert::Infallible;

use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    StatusCode,
    body::Bytes,
    header::{self, HeaderName, HeaderValue},
};
use serde::Serialize;

use crate::{Error, ErrorKind};

pub(super) type Reply = hyper::Response<BoxBody<Bytes, Infallible>>;

pub(super) const JSON: &str = "application/json";

const SAFETY_HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // With `no-referrer`, some browsers would send the app's own requests with the origin `null`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// An error, and the status that it is sent with.
#[derive(Debug)]
pub(super) struct Failure {
    status: StatusCode,
    error: Error,
}

impl Failure {
    pub fn new(
        status: StatusCode,
        code: &'static str,
        message: impl Into<String>,
        hint: &str,
    ) -> Self {
        Self { status, error: Error::refused(code, message, hint) }
    }

    pub fn no_route() -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "no-route",
            "there is nothing at this path",
            "`/openapi.json` lists the API",
        )
    }

    pub fn is_unauthorised(&self) -> bool {
        self.status == StatusCode::UNAUTHORIZED
    }

    pub fn into_reply(self) -> Reply {
        let mut reply = json(&self.error.to_json());
        *reply.status_mut() = self.status;
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        reply
            .headers_mut()
            .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        reply
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match (error.kind(), error.code()) {
            (_, "unknown-id") => StatusCode::NOT_FOUND,
            (_, "too-large") => StatusCode::PAYLOAD_TOO_LARGE,
            (_, "plan-changed" | "needs-upgrade") => StatusCode::CONFLICT,
            (_, "internal") => StatusCode::INTERNAL_SERVER_ERROR,
            (ErrorKind::Input, _) => StatusCode::BAD_REQUEST,
            (ErrorKind::Refused, _) => StatusCode::FORBIDDEN,
            (ErrorKind::Unavailable, _) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self { status, error }
    }
}

pub(super) fn json(value: &impl Serialize) -> Reply {
    // Every value that is sent has string keys only, so this cannot fail.
    of_type(JSON, serde_json::to_vec(value).unwrap_or_default())
}

pub(super) fn of_type(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Reply::new(Full::new(body.into()).boxed());
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    reply
}

pub(super) fn redirect(url: &str) -> Reply {
    let mut reply = of_type("text/plain; charset=utf-8", url.to_owned());
    *reply.status_mut() = StatusCode::TEMPORARY_REDIRECT;
    reply.headers_mut().extend(HeaderValue::from_str(url).map(|url| (header::LOCATION, url)));
    reply
}

pub(super) fn wrong_method(allowed: &'static str) -> Reply {
    let message = format!("this path takes only {allowed}");
    let failure = Failure::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "method",
        message,
        "`/openapi.json` lists the API",
    );
    let mut reply = failure.into_reply();
    reply.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
    reply
}

pub(super) fn with_safety_headers(mut reply: Reply) -> Reply {
    let headers = SAFETY_HEADERS
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    reply.headers_mut().extend(headers);
    reply
}
