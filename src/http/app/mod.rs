//! The review app's files. Each is served at its path in `src/`, so that its imports need no build step.

use super::reply::{Reply, of_type};
use crate::{forensics::timeline, web};

const HTML: &str = "text/html; charset=utf-8";

macro_rules! by_name {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}

const FILES: &[(&str, &str)] = by_name![
    "app.css",
    "icon.svg",
    "api.js",
    "batch.js",
    "beliefs.js",
    "claim.js",
    "diff.js",
    "files.js",
    "frame.js",
    "inbox.js",
    "item.js",
    "keys.js",
    "main.js",
    "passkey.js",
    "signing.js",
    "text.js",
    "timeline.js",
    "tray.js",
    "welcome.js"
];

pub(super) fn file(path: &str) -> Option<Reply> {
    let named =
        |files: &[(&str, &'static str)], name| files.iter().find(|it| it.0 == name).map(|it| it.1);
    let source = match path.rsplit_once('/')? {
        ("", "") => return Some(of_type(HTML, include_str!("index.html"))),
        ("", "timeline") => {
            return Some(of_type(
                HTML,
                include_str!("timeline.html").replace("{{timeline}}", timeline::MARKUP),
            ));
        }
        ("/web", "base.css") => web::BASE_STYLE,
        ("/web", name) => named(&web::MODULES, name)?,
        ("/forensics/timeline", "page.css") => timeline::STYLE,
        ("/forensics/timeline", name) => named(&timeline::MODULES, name)?,
        ("/http/app", name) => named(FILES, name)?,
        _ => return None,
    };
    let content_type = match path.rsplit('.').next()? {
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(of_type(content_type, source))
}
