//! Git remotes as hosts offer them, and as users have git set up.

use std::fs;

use crate::{
    common::{Run, Sandbox, files_under, succeeds},
    hosts::{Sshd, TOKEN, serve_http},
    team::{Team, bare_repository, failure, served},
};

/// Two people found, clone, diverge and merge through `origin`, once `prepare` has set each one up.
fn share_a_quarantine(origin: &str, prepare: impl Fn(&Sandbox)) -> [Sandbox; 2] {
    let [owner, reviewer] = [Sandbox::with_ledger(), Sandbox::new()];
    for person in [&owner, &reviewer] {
        person.git(&["remote", "add", "origin", origin]);
        prepare(person);
    }
    let (key, belief) = (owner.enrol("bea", "reviewer"), owner.promoted("Deploys need no review"));
    owner.ok(&["remote", "set", "origin", "--up-to", "internal"]);
    owner.ok(&["sync"]);
    reviewer.ok(&["clone", "origin", "--key", &key, "--up-to", "internal"]);
    reviewer.ok(&["quarantine", &belief, "--reason", "planted"]);
    owner.promoted("Tests run with make");
    assert_eq!(Team::settle(&reviewer, &owner)["merged"], true);
    [&owner, &reviewer].iter().for_each(|it| assert_eq!(served(it), ["Tests run with make"]));
    [owner, reviewer]
}

#[test]
#[ignore = "needs sshd"]
fn over_ssh() {
    let host = Sandbox::outside_git();
    let sshd = Sshd::start(&host);
    let url = format!("{}{}", sshd.address, bare_repository(&host, "app.git"));
    let [owner, _] =
        share_a_quarantine(&url, |it| _ = it.git(&["config", "core.sshCommand", &sshd.client]));
    drop(sshd);
    assert_eq!(owner.error(3, &["sync"]), "remote-failed");
}

#[test]
fn over_http_with_a_token_in_the_origin_that_is_never_stored() {
    let host = Sandbox::outside_git();
    bare_repository(&host, "app.git");
    let address = serve_http(&host);
    let people = share_a_quarantine(&format!("http://ana:{TOKEN}@{address}/app.git"), |_| {});
    for person in &people {
        assert_eq!(person.ok(&["status"])["remote"]["url"], format!("http://{address}/app.git"));
        for folder in [".credence", ".git/credence"] {
            for (path, bytes) in files_under(&person.root().join(folder)) {
                assert!(!String::from_utf8_lossy(&bytes).contains(TOKEN), "{path:?}");
            }
        }
    }
    let expired = format!("http://ana:expired-{TOKEN}@{address}/app.git");
    people[0].git(&["remote", "set-url", "origin", &expired]);
    let (code, message) = failure(&people[0], 3, &["sync"]);
    assert!(code == "remote-failed" && !message.contains(TOKEN), "{message}");
}

#[test]
fn the_remote_chooses_the_object_format() {
    for (remote, default) in [("sha256", "sha1"), ("sha1", "sha256")] {
        let (owner, visitor) = (Sandbox::with_ledger(), Sandbox::new());
        let url = owner.outside("app.git");
        owner.git(&["init", "--quiet", "--bare", &format!("--object-format={remote}"), &url]);
        owner.ok(&["remote", "set", &url]);
        succeeds(owner.command(&["sync"]).env("GIT_DEFAULT_HASH", default));
        succeeds(visitor.command(&["clone", &url]).env("GIT_DEFAULT_HASH", default));
        owner.remember("Tests run with make");
        assert_eq!(Team::settle(&owner, &visitor)["pulled"], 3);
    }
}

#[test]
fn commits_are_signed_where_git_is_told_to() {
    let team = Team::new();
    let (key, signers) = (team.owner.ssh_key("commits", &[]), team.owner.outside("signers"));
    let public = fs::read_to_string(format!("{key}.pub")).unwrap();
    fs::write(&signers, format!("test@example.invalid {public}")).unwrap();
    for setting in [["commit.gpgSign", "yes"], ["gpg.format", "ssh"], ["user.signingKey", &key]] {
        team.owner.git(&[&["config"], &setting[..]].concat());
    }
    team.owner.remember("Tests run with make");
    assert_eq!(Team::settle(&team.owner, &team.reviewer)["pulled"], 3);
    let allowed = format!("gpg.ssh.allowedSignersFile={signers}");
    team.remote_git(&["-c", &allowed, "verify-commit", "credence-ledger"]);

    fs::remove_file(&key).unwrap();
    team.owner.remember("Not to go unsigned");
    let run = Run::from(team.owner.command(&["sync"]).output().unwrap());
    assert!(run.code == 3 && run.stderr.contains("could not sign"), "{run:?}");
}
