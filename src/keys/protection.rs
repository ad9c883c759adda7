//! What keeps a program that runs as the user from signing with a key.

use std::path::{Path, PathBuf};

use super::files;
use crate::Result;

/// In a security key's file, the flag that asks for a touch.
const TOUCH_REQUIRED: u8 = 0x01;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protection {
    Nothing,
    /// A security key that was made to sign with no touch.
    NoTouch,
    /// An agent does not say whether it asks before it signs.
    SshAgent,
    Passphrase,
    Touch,
}

impl Protection {
    /// Reads the key's file, and neither unlocks it nor asks a device.
    pub fn of(path: &Path) -> Result<Self> {
        let file = files::read(path)?;
        let flags = file.private.as_ref().map(|it| it.key_data()).and_then(|data| {
            let ecdsa = || data.sk_ecdsa_p256().map(|key| key.flags());
            data.sk_ed25519().map(|key| key.flags()).or_else(ecdsa)
        });
        Ok(match file.private {
            _ if flags.is_some_and(|flags| flags & TOUCH_REQUIRED == 0) => Self::NoTouch,
            _ if file.offered.key().can_show_touch() => Self::Touch,
            None => Self::SshAgent,
            Some(private) if private.is_encrypted() => Self::Passphrase,
            Some(_) => Self::Nothing,
        })
    }
}

/// The file of a security key that the user already has in `~/.ssh`.
pub(crate) fn existing_security_key() -> Option<PathBuf> {
    let entries = etcetera::home_dir().ok()?.join(".ssh").read_dir().ok()?;
    let paths = entries.flatten().map(|entry| entry.path());
    let keys = paths.filter(|path| path.is_file() && files::public_path(path).is_file());
    keys.filter(|path| Protection::of(path).is_ok_and(|it| it == Protection::Touch)).min()
}
