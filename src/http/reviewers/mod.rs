//! The review app's requests. Those under `/welcome` are for anyone, and those under `/review` need a sign-in.

mod passkeys;
mod reading;
mod sessions;
mod signing;

use std::{sync::Arc, time::Duration};

use hyper::StatusCode;
use passkeys::Passkeys;
use serde::Deserialize;
use serde_json::json;
use sessions::{Session, Sessions};

use super::{
    reply::{self, Failure, Reply},
    request::{self, Request, parse},
};
use crate::{
    Role,
    service::{Reviewer, Service},
};

const SITTING_POLL: Duration = Duration::from_millis(250);

pub(super) struct Reviewers {
    service: Service,
    sessions: Sessions,
    /// None in a sitting, whose one reviewer comes by a link.
    passkeys: Option<Passkeys>,
    /// Is told each outcome that was signed.
    on_signed: fn(&str),
}

#[derive(Deserialize)]
struct Link {
    secret: String,
}

impl Reviewers {
    pub fn with_passkeys(service: &Service, origin: &str) -> Self {
        let passkeys = Some(Passkeys::new(service, origin));
        Self {
            service: service.clone(),
            sessions: Sessions::default(),
            passkeys,
            on_signed: |_| {},
        }
    }

    pub fn for_sitting(
        service: &Service,
        link: &str,
        reviewer: Reviewer,
        on_signed: fn(&str),
    ) -> Self {
        Self {
            service: service.clone(),
            sessions: Sessions::with_link(link, reviewer),
            passkeys: None,
            on_signed,
        }
    }

    /// A sitting holds an unlocked key, so it ends when its page is closed or left.
    pub async fn sitting_ended(&self) {
        while self.passkeys.is_some() || !self.sessions.is_empty() {
            tokio::time::sleep(SITTING_POLL).await;
        }
    }

    pub async fn answer_visitor(
        self: &Arc<Self>,
        name: &str,
        request: Request<'_>,
    ) -> Result<Reply, Failure> {
        let (reviewers, name, body) =
            (self.clone(), name.to_owned(), request::read(request.into_body()).await?);
        request::apart(move || reviewers.welcome(&name, &body)).await
    }

    pub async fn answer_reviewer(
        self: &Arc<Self>,
        name: &str,
        request: Request<'_>,
    ) -> Result<Reply, Failure> {
        let secret = request::bearer(request.headers()).unwrap_or_default().to_owned();
        let session =
            self.sessions.find(&secret).ok_or_else(|| not_signed_in("you are not signed in"))?;
        let (reviewers, name, body) =
            (self.clone(), name.to_owned(), request::read(request.into_body()).await?);
        request::apart(move || reviewers.review(&name, &body, &secret, &session)).await
    }

    fn welcome(&self, name: &str, body: &[u8]) -> Result<Reply, Failure> {
        let opened = |reviewer| Ok(reply::json(&json!({"session": self.sessions.open(reviewer)})));
        match (name, &self.passkeys) {
            ("about", passkeys) => {
                Ok(reply::json(&json!({"origin": passkeys.as_ref().map(Passkeys::origin)})))
            }
            ("link", None) => {
                let session = self.sessions.redeem(&parse::<Link>(body)?.secret);
                let session = session
                    .ok_or_else(|| not_signed_in("this link has been used, or is too old"))?;
                Ok(reply::json(&json!({"session": session})))
            }
            ("challenge", Some(passkeys)) => Ok(reply::json(&passkeys.challenge())),
            ("sign-in", Some(passkeys)) => {
                opened(self.service.reviewer_with_key(passkeys.signer_of(&parse(body)?)?))
            }
            ("offer", Some(passkeys)) => Ok(reply::json(&passkeys.offer(&parse(body)?)?)),
            _ => Err(Failure::no_route()),
        }
    }

    fn review(
        &self,
        name: &str,
        body: &[u8],
        secret: &str,
        session: &Session,
    ) -> Result<Reply, Failure> {
        match name {
            // It is asked all the time, so it must not open the store.
            "mark" => return Ok(reply::json(&json!({"mark": self.service.change_mark()?}))),
            "sign-out" => {
                self.sessions.close(secret);
                return Ok(reply::json(&json!({})));
            }
            _ => {}
        }
        let reviewer = &session.reviewer;
        self.service.require_role(&reviewer.key(), Role::Reviewer).map_err(|error| match error
            .code()
        {
            "authority" => not_signed_in("your key is no longer a reviewer's"),
            _ => error.into(),
        })?;
        match name {
            "prepare" => Ok(reply::json(&signing::prepare(session, parse(body)?, self.on_signed)?)),
            "submit" => Ok(reply::json(&signing::submit(session, &parse(body)?)?)),
            _ => reading::answer(&self.service, reviewer, name, body),
        }
    }
}

fn not_signed_in(message: &str) -> Failure {
    let hint = "sign in with your passkey, or run `credence review --web` for a new link";
    Failure::new(StatusCode::UNAUTHORIZED, "sign-in", message, hint)
}
