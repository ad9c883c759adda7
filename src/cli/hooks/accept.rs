//! `credence accept`

use serde_json::json;

use crate::{
    Result,
    cli::{
        Outcome, Session,
        output::{count, table},
    },
    context::user_files::{Concern, UserFile, UserFiles},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The files to accept; by default all that have no poisoning signal
    #[arg(requires = "plan")]
    paths: Vec<String>,
    /// You have read the files of this list. Without it, the list is shown and nothing is signed
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
}

pub(super) fn run(Arguments { paths, plan }: Arguments, session: &Session) -> Result<Outcome> {
    let Some(plan) = plan else {
        return session.print(&session.service()?.user_files(None)?, describe);
    };
    let accepted = session.reviewer()?.accept_user_files(&plan, &paths)?;
    session.print(&json!({"accepted": accepted}), |_| {
        format!("Accepted {}, for you alone. Nothing was published.", count(accepted.len(), "file"))
    })
}

pub(super) fn describe(UserFiles { plan, files, screened }: &UserFiles) -> String {
    if files.is_empty() {
        return format!("Nothing waits: {} screened.", count(*screened, "user-level file"));
    }
    let row = |file: &UserFile| {
        let signals: Vec<_> =
            file.signals.iter().map(|(id, line)| format!("{id} at line {line}")).collect();
        [file.concern.wording().to_owned(), file.path.clone(), signals.join(", ")]
    };
    let mut text = table(["STATE", "FILE", "SIGNALS"], files.iter().map(row));
    text += &format!("\nRead them, then run `credence accept --plan {plan}`.");
    if files.iter().any(|file| file.concern == Concern::Quarantined) {
        text += "\nThat leaves out a quarantined file. Remove its passage or, if it is harmless, add its path.";
    }
    text
}
