//! Finds the project among the client's open folders, when the server was started outside it.
#![expect(deprecated, reason = "clients have no other way to name their folders")]

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use rmcp::{
    RoleServer,
    model::{CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsResult},
    service::RequestContext,
};

use super::Context;
use crate::{Error, Result, project::Project};

const WAIT: Duration = Duration::from_secs(10);
/// From this revision on, a server asks in its reply, and the client calls again with the answer.
const FIRST_REVISION_WITHOUT_REQUESTS: &str = "2026-07-28";

/// Opens the project that holds a folder.
pub(crate) type Opener = Arc<dyn Fn(&Path) -> Result<Context> + Send + Sync>;

/// The client's folders, or else the reply that asks for them.
pub(super) async fn ask(
    call: &CallToolRequestParams,
    request: &RequestContext<RoleServer>,
) -> Result<Vec<PathBuf>, InputRequiredResult> {
    let given = call.input_responses.as_ref().and_then(|responses| responses.get("roots"));
    let asks_in_replies = request
        .protocol_version()
        .is_some_and(|it| it.to_string().as_str() >= FIRST_REVISION_WITHOUT_REQUESTS);
    let listed: Option<ListRootsResult> = if let Some(given) = given {
        serde_json::from_value(given.clone()).ok()
    } else if request.client_capabilities().is_none_or(|it| it.roots.is_none()) {
        None
    } else if asks_in_replies {
        let question = ("roots".to_owned(), InputRequest::ListRoots(Default::default()));
        return Err(InputRequiredResult::new(Some([question].into()), None));
    } else {
        tokio::time::timeout(WAIT, request.peer.list_roots()).await.ok().and_then(Result::ok)
    };
    Ok(listed
        .iter()
        .flat_map(|listed| &listed.roots)
        .filter_map(|root| folder(&root.uri))
        .collect())
}

/// Opens the only project among `folders` that has a ledger.
pub(super) fn open(folders: &[PathBuf], opener: &Opener) -> Result<Context> {
    let projects = folders.iter().filter_map(|folder| Project::find(folder).ok());
    let mut roots: Vec<_> =
        projects.filter(|it| it.config_path().exists()).map(|it| it.root().to_owned()).collect();
    roots.sort();
    roots.dedup();
    match roots.as_slice() {
        // Says that there is no ledger here, unless one has been made meanwhile.
        [] => opener(".".as_ref()),
        [root] => opener(root),
        several => Err(Error::input(
            "no-ledger",
            format!("{} of the client's folders have a ledger", several.len()),
            "register the server as `credence -C PROJECT mcp`",
        )),
    }
}

fn folder(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = path.strip_prefix("localhost").unwrap_or(path).strip_prefix('/')?;
    let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
    // On Windows the path starts with its drive, and replaces the root.
    Some(Path::new("/").join(&*path))
}
