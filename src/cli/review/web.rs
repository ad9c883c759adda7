//! `credence review --web`

use serde_json::json;

use crate::{
    Result, Role,
    cli::{Session, agent::serve::ANY_LOOPBACK_PORT, output::print_text},
    http::{Audience, Server},
    read_public_key,
    text::printable,
};

/// The link is printed and not opened, since any program could read it in the browser's command line.
pub(super) fn serve_sitting(session: &Session) -> Result<()> {
    let service = session.service()?;
    service.require_role(&read_public_key(session.reviewer_key_path()?)?, Role::Reviewer)?;
    let on_signed: fn(&str) = match session.json {
        true => |outcome| _ = print_text(&json!({"signed": outcome}).to_string()),
        false => |outcome| _ = print_text(&printable(outcome)),
    };
    let audience = Audience::Sitting { reviewer: session.reviewer()?, on_signed };
    // A new port is a new origin, in which no earlier page can have left a script.
    let server = Server::bind(service, ANY_LOOPBACK_PORT, audience)?;
    let link = format!("{}/#link={}", server.url, server.secret.as_deref().unwrap_or_default());
    let announcement = match session.json {
        true => json!({"url": link}).to_string(),
        false => format!(
            "Open {link}\nThe link works once. What you sign is listed here, and Ctrl-C ends the sitting."
        ),
    };
    server.run(|| print_text(&announcement))
}
