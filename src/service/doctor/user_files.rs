//! Whether the files that clients load from outside the project need the person's eye.

use super::Check;
use crate::{
    context::{Status, user_files::Concern},
    service::Service,
};

const ID: &str = "user";
const FILES_NAMED: usize = 5;

pub(super) fn check(service: &Service) -> Check {
    let found = match service.user_files(None) {
        Ok(found) => found,
        Err(error) => return Check::of(ID, Status::Warn, &error),
    };
    let Some(worst) = found.files.first() else {
        let message =
            format!("no user-level file is flagged or has changed ({} screened)", found.screened);
        return Check::pass(ID, message);
    };
    let named = found.files.iter().take(FILES_NAMED);
    let mut list: Vec<_> =
        named.map(|it| format!("{} ({})", it.path, it.concern.wording())).collect();
    let others = found.files.len() - list.len();
    list.extend((others > 0).then(|| format!("and {others} more")));
    let status = if worst.concern == Concern::Quarantined { Status::Fail } else { Status::Warn };
    let fix = "read them, and remove what you did not put there; `credence accept` lists and accepts the rest";
    Check { status, ..Check::warn(ID, list.join(", "), fix) }
}
