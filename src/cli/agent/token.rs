//! `credence token`

use serde_json::json;

use crate::{
    Result, Scope,
    cli::{Outcome, Session, output::table},
    read_public_key,
    service::{NewToken, TokenInfo},
    text::printable,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Make a token, and enrol an agent's key for it; with an agent's --key, it stands for that key
    New {
        /// The agent's name in the log
        name: String,
        /// Let it write only this scope, and read only this and what is global
        #[arg(long, value_name = "LEVEL:ID")]
        scope: Option<Scope>,
    },
    /// List the tokens that work on this machine
    List,
    /// End a token at once, also in a running server
    Revoke {
        /// Its name
        name: String,
    },
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let service = session.service()?;
    match command {
        Command::New { name, scope } => session.print(&make(&name, scope.as_ref(), session)?, |new| {
            format!("{}\n\nThat is the token of {}. It is shown only now. Send it as `Authorization: Bearer TOKEN`.", new.token, printable(&new.info.name))
        }),
        Command::List => {
            let tokens = service.tokens()?;
            session.print(&json!({"tokens": tokens}), |_| list(&tokens))
        }
        Command::Revoke { name } => {
            let revoked = service.revoke_token(&name)?;
            session.print(&json!({"revoked": revoked}), |_| {
                let name = printable(&revoked.name);
                format!("The token of {name} no longer works. `credence trace {name}` shows what it wrote.")
            })
        }
    }
}

fn make(name: &str, scope: Option<&Scope>, session: &Session) -> Result<NewToken> {
    let service = session.service()?;
    let key = session.reviewer_key_path()?;
    match service.is_agents_key(&read_public_key(&key)?)? {
        Some(true) => service.new_token_for(name, scope, &key),
        _ => session.reviewer()?.new_token(name, scope),
    }
}

fn list(tokens: &[TokenInfo]) -> String {
    if tokens.is_empty() {
        return "There are no tokens. `credence token new NAME` makes one.".to_owned();
    }
    let row = |token: &TokenInfo| {
        let scope = token.scope.as_deref().unwrap_or("any");
        [&token.name, scope, &token.fingerprint, &token.created].map(str::to_owned)
    };
    table(["NAME", "SCOPE", "KEY", "MADE"], tokens.iter().map(row))
}
