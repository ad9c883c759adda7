//! Passphrases come from the terminal only: never a flag, a variable or a pipe, which an agent could read or feed.

use std::{io::IsTerminal, path::Path};

use dialoguer::Password;

use super::output::warn;
use crate::{Error, Result, Signer, text::printable};

pub(super) fn open_key(path: &Path) -> Result<Signer> {
    if !has_terminal() {
        return Signer::open(path);
    }
    let prompt = format!("Passphrase for {}", printable(&path.display().to_string()));
    Signer::open_with(path, || {
        Password::new().with_prompt(prompt).interact().map_err(Error::no_passphrase)
    })
}

/// Makes a key that can raise trust, behind a passphrase where there is someone to ask.
pub(super) fn make_key(path: &Path) -> Result<Signer> {
    let ask = || {
        let prompt =
            Password::new().with_prompt("Passphrase for the new key").allow_empty_password(true);
        prompt
            .with_confirmation("The same again", "Those differ")
            .interact()
            .map_err(Error::no_passphrase)
    };
    let passphrase =
        has_terminal().then(ask).transpose()?.filter(|passphrase| !passphrase.is_empty());
    Signer::create(path, passphrase.as_deref())
}

pub(super) fn warn_if_unprotected(signer: &Signer, path: &Path) {
    if !signer.is_protected() {
        let path = path.display();
        warn(&format!(
            "this key has no passphrase, so any program that runs as you can sign with it; add one with `ssh-keygen -p -f {path}`"
        ));
    }
}

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}
