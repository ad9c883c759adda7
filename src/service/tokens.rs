//! Bearer tokens. Each stands for an agent's key, which stays in the store's folder.
//!
//! A token's file is named by its digest, so the token is stored nowhere, and is revoked as soon as
//! the file is gone. Tokens are this machine's: they are in no event, and no sync carries them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use ledger_format::{Hash, Scope};
use serde::{Deserialize, Serialize};

use super::{Agent, Service};
use crate::{
    Error, Result, Signer, admin::check_name, keys::public_path, project, store::durable,
    text::credentials::OWN_PREFIX, time,
};

/// What is known of a token.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TokenInfo {
    pub name: String,
    pub scope: Option<String>,
    pub fingerprint: String,
    pub created: String,
    /// None if its key was made for it, and lies beside its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    key_file: Option<PathBuf>,
}

#[derive(Serialize)]
pub(crate) struct NewToken {
    pub token: String,
    #[serde(flatten)]
    pub info: TokenInfo,
}

pub(super) enum TokenKey<'a> {
    Own(&'a Signer),
    InFile(&'a Path),
}

impl Service {
    /// A token for the enrolled agent's key in this file.
    pub(crate) fn new_token_for(
        &self,
        name: &str,
        scope: Option<&Scope>,
        key: &Path,
    ) -> Result<NewToken> {
        self.agent_with_key_file(key)?.require_active()?;
        self.save_token(&self.unused_token_name(name)?, scope, TokenKey::InFile(key))
    }

    /// By name.
    pub(crate) fn tokens(&self) -> Result<Vec<TokenInfo>> {
        let mut tokens: Vec<_> = self.token_files()?.into_iter().map(|(_, info)| info).collect();
        tokens.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(tokens)
    }

    /// It takes no key and no turn with the store, so that nothing delays it.
    pub(crate) fn revoke_token(&self, name: &str) -> Result<TokenInfo> {
        let mut revoked = None;
        for (file, info) in self.token_files()?.into_iter().filter(|(_, it)| it.is_named(name)) {
            fs::remove_file(&file).map_err(|cause| Error::io("remove", &file, cause))?;
            let key = own_key_beside(&file);
            _ = (fs::remove_file(public_path(&key)), fs::remove_file(key));
            durable::sync_folder(&self.tokens_folder()?)?;
            revoked = Some(info);
        }
        revoked.ok_or_else(|| {
            Error::input(
                "unknown-token",
                format!("there is no token {name:?}"),
                "`credence token list` shows them",
            )
        })
    }

    /// The file whose existence keeps `token` alive.
    pub(crate) fn token_file(&self, token: &str) -> Result<PathBuf> {
        Ok(self.tokens_folder()?.join(format!("{}.json", Hash::of(&[token.as_bytes()]))))
    }

    /// The agent that `token` stands for. None if it is no token, or has been revoked.
    pub(crate) fn agent_of_token(&self, token: &str) -> Result<Option<Agent>> {
        let file = self.token_file(token)?;
        let Some(info) = TokenInfo::read(&file)? else { return Ok(None) };
        let scope = info.scope.map(|it| it.parse()).transpose().map_err(|it| damaged(&file, it))?;
        let key = info.key_file.unwrap_or_else(|| own_key_beside(&file));
        let signer = Signer::open(key).map_err(|error| damaged(&file, error))?;
        Ok(Some(self.agent(signer).held_to(scope)))
    }

    pub(super) fn unused_token_name(&self, name: &str) -> Result<String> {
        let name = check_name(name)?;
        if self.tokens()?.iter().any(|token| token.is_named(name)) {
            let hint = "choose another name, or end that one with `credence token revoke`";
            return Err(Error::input(
                "bad-name",
                format!("there is a token {name:?} already"),
                hint,
            ));
        }
        Ok(name.to_owned())
    }

    pub(super) fn save_token(
        &self,
        name: &str,
        scope: Option<&Scope>,
        key: TokenKey,
    ) -> Result<NewToken> {
        let token = new_secret();
        let file = self.token_file(&token)?;
        durable::make_folder(&self.tokens_folder()?)?;
        let (fingerprint, key_file) = match key {
            TokenKey::Own(signer) => {
                signer.save(&own_key_beside(&file), None).map(|()| (signer.public_key(), None))?
            }
            TokenKey::InFile(path) => {
                (crate::read_public_key(path)?, Some(project::absolute(path)?))
            }
        };
        let info = TokenInfo {
            name: name.to_owned(),
            scope: scope.map(Scope::to_string),
            fingerprint: fingerprint.to_string(),
            created: time::format(time::now()),
            key_file,
        };
        let json = serde_json::to_vec(&info).map_err(|cause| damaged(&file, cause))?;
        durable::write_file(&file, &json).map(|()| NewToken { token, info })
    }

    fn token_files(&self) -> Result<Vec<(PathBuf, TokenInfo)>> {
        let files = fs::read_dir(self.tokens_folder()?).into_iter().flatten().flatten();
        let files =
            files.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "json"));
        // A damaged file admits nobody, and must not keep another token from being revoked.
        let read = |file: PathBuf| {
            let info = TokenInfo::read(&file).inspect_err(|error| self.tell(error.message()));
            info.ok()?.map(|info| (file, info))
        };
        Ok(files.filter_map(read).collect())
    }

    fn tokens_folder(&self) -> Result<PathBuf> {
        Ok(self.project().store_of(self.ledger_id()?).tokens())
    }
}

impl TokenInfo {
    fn read(file: &Path) -> Result<Option<Self>> {
        match fs::read(file) {
            Ok(json) => serde_json::from_slice(&json).map_err(|cause| damaged(file, cause)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io("read", file, cause)),
        }
    }

    fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

/// 256 random bits, after a prefix by which a scanner knows them for a secret.
pub(crate) fn new_secret() -> String {
    format!("{OWN_PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()))
}

fn own_key_beside(token_file: &Path) -> PathBuf {
    token_file.with_extension("key")
}

fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::unavailable(
        "token-damaged",
        format!("the token in `{}` cannot be used: {cause}", file.display()),
        "delete that file, and make another token with `credence token new`",
    )
}
