//! git, for reading the project's own repository.

use std::{
    path::Path,
    process::{Command, Stdio},
};

/// A git in `folder` that makes no network call, and runs no program that the project's files name.
pub(crate) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Committed files can look like a bare repository, whose settings git would then obey.
    git.args(["-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"]);
    // A partial clone would otherwise fetch what it lacks.
    git.env("GIT_NO_LAZY_FETCH", "1").current_dir(folder).stdin(Stdio::null());
    git
}

/// What `git` prints, if it succeeds.
pub(crate) fn output(git: &mut Command) -> Option<Vec<u8>> {
    git.output().ok().filter(|it| it.status.success()).map(|it| it.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_look_like_a_bare_repository_are_not_taken_for_one() {
        let folder = tempfile::tempdir().unwrap();
        let plain = || Command::new("git");
        output(plain().args(["init", "--bare"]).arg(folder.path())).unwrap();
        let question = ["rev-parse", "--git-dir"];
        assert!(output(plain().current_dir(&folder).args(question)).is_some());
        assert_eq!(output(command(folder.path()).args(question)), None);
    }
}
