//! FIDO security keys, reached through `ssh-keygen`, which also asks for any passphrase or PIN.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
    process::{Command, Stdio},
};

use ledger_format::{KeyType, PublicKey, signature::Signature};

use super::armour;
use crate::{Error, Result, progress, text::printable};

pub(super) const TOUCH_TO_SIGN: &str = "Touch your security key to sign.";

/// Has the device whose handle is in the file at `path` make an SSHSIG of `data`.
pub(super) fn sign(
    path: &Path,
    key: &PublicKey,
    namespace: &str,
    data: &[u8],
) -> Result<Signature> {
    let mut command = ssh_keygen();
    command.args(["-Y", "sign", "-O", "hashalg=sha256", "-n", namespace, "-f"]).arg(path);
    progress::prompt(TOUCH_TO_SIGN);
    // A pipe, since another program could swap a file for something else to be signed.
    let armoured = run(&mut command, data).map_err(|cause| not_signed(path, &cause))?;
    armour::read(key, &armoured).ok_or_else(|| failed("sign", "ssh-keygen gave no signature"))
}

/// Makes a key in the device, and writes its handle to `path` and its public half beside it.
pub(super) fn create(path: &Path) -> Result<()> {
    let create = |key_type: KeyType| {
        let mut command = ssh_keygen();
        // The handle is of no use without the device, so it needs no passphrase.
        command.args(["-N", "", "-C", "credence", "-t", key_type.ssh_name(), "-f"]).arg(path);
        run(&mut command, b"").map(drop)
    };
    progress::prompt("Touch your security key to make the new key.");
    // Older devices have only P-256.
    create(KeyType::SkEd25519)
        .or_else(|_| create(KeyType::SkEcdsaP256))
        .map_err(|cause| failed("make a key", &cause))
}

fn ssh_keygen() -> Command {
    let mut command = Command::new("ssh-keygen");
    // Its input is a pipe, so it would look for a graphical prompt even beside a terminal.
    if io::stderr().is_terminal() && std::env::var_os("SSH_ASKPASS_REQUIRE").is_none() {
        command.env("SSH_ASKPASS_REQUIRE", "never");
    }
    command
}

/// What the command printed, or else the last thing that it complained of.
fn run(command: &mut Command, input: &[u8]) -> Result<String, String> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = piped.spawn().and_then(|mut child| {
        // If it stops reading, its own complaint says why.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        child.wait_with_output()
    });
    let output = output.map_err(|cause| format!("cannot run OpenSSH's ssh-keygen: {cause}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let mut last: Vec<_> =
        said.lines().rev().map(str::trim).filter(|it| !it.is_empty()).take(2).collect();
    last.reverse();
    Err(format!("ssh-keygen failed ({}): {}", output.status, printable(&last.join("; "))))
}

fn not_signed(path: &Path, cause: &str) -> Error {
    let path = path.display();
    if cause.contains("incorrect passphrase") {
        Error::input(
            "wrong-passphrase",
            format!("ssh-keygen was not given the passphrase of `{path}`"),
            "try again in a terminal, or `ssh-add` the key and pass its `.pub` file",
        )
    } else if cause.contains("private key will be ignored") {
        Error::input(
            "bad-key",
            format!("ssh-keygen will not use `{path}`, since other users can read it"),
            format!("run `chmod 600 {path}`"),
        )
    } else {
        failed("sign", cause)
    }
}

fn failed(action: &str, cause: &str) -> Error {
    Error::unavailable(
        "security-key",
        format!("the security key did not {action}: {cause}"),
        "plug in the security key, run the command again, and touch the key when it blinks; this needs OpenSSH 8.9 or later",
    )
}
