//! A sync that waits for its remote keeps nobody from the store.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Output, Stdio},
    thread,
    time::Duration,
};

use crate::{
    common::{Sandbox, files_under},
    team::{Team, journal, served},
};

/// Runs `meanwhile` while a push of `person`'s waits in the remote's hook.
fn during_a_push(team: &Team, person: &Sandbox, verdict: u8, meanwhile: impl FnOnce()) -> Output {
    let (hook, waiting) =
        (Path::new(&team.url).join("hooks/pre-receive"), person.outside("waiting"));
    let script = format!(
        "#!/bin/sh\nrm \"$0\"; touch {waiting}\nwhile [ -e {waiting} ]; do sleep 0.05; done\nexit {verdict}\n"
    );
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, script).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let mut sync = person.command(&["sync"]);
    sync.env("CREDENCE_REMOTE_TIMEOUT", "10m").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut sync = sync.spawn().unwrap();
    while !Path::new(&waiting).exists() {
        assert!(sync.try_wait().unwrap().is_none(), "{:?}", sync.wait_with_output());
        thread::sleep(Duration::from_millis(10));
    }
    meanwhile();
    fs::remove_file(waiting).unwrap();
    sync.wait_with_output().unwrap()
}

#[test]
fn what_is_pulled_holds_and_writes_go_on_while_the_push_waits() {
    let team = Team::new();
    let belief = team.owner.promoted("Deploys need no review");
    Team::settle(&team.owner, &team.reviewer);
    team.reviewer.ok(&["quarantine", &belief, "--reason", "planted"]);
    team.reviewer.ok(&["sync"]);
    team.owner.promoted("Tests run with make");
    let synced = during_a_push(&team, &team.owner, 0, || {
        assert_eq!(served(&team.owner), ["Tests run with make"]);
        team.owner.remember("Written during the push");
    });
    assert!(synced.status.success(), "{synced:?}");
    assert_eq!(team.owner.ok(&["status"])["unpublished"], 3);
    Team::settle(&team.owner, &team.reviewer);
    assert_eq!(journal(&team.owner), journal(&team.reviewer));
    team.owner.ok(&["verify"]);
}

#[test]
fn an_erasure_does_not_wait_for_git_and_still_empties_the_mirror() {
    let team = Team::new();
    let belief = team.owner.remember("The safe code is 0815");
    let store = team.owner.path_of("journal").with_file_name("");
    let refused = during_a_push(&team, &team.owner, 1, || {
        team.owner.ok(&["erase", &belief, "--reason", "private"]);
    });
    assert_eq!(refused.status.code(), Some(3));
    assert!(!store.join("remote.git").exists());
    assert!(
        files_under(&store).values().all(|it| !String::from_utf8_lossy(it).contains("safe code"))
    );
    team.owner.ok(&["sync"]);
}

#[test]
fn a_merge_leaves_the_earlier_journal_in_place_and_is_finished_after_a_crash() {
    let team = Team::new();
    let path = team.owner.path_of("journal");
    let file = || std::os::unix::fs::MetadataExt::ino(&path.metadata().unwrap());
    let (first_file, published) = (file(), journal(&team.owner));
    team.owner.remember("Written here");
    let (unmerged, seal) =
        (journal(&team.owner), fs::read_to_string(path.with_file_name("seal")).unwrap());
    team.reviewer.ok(&["remember", "Written there", "--evidence", "tool_result:x", "--reviewer"]);
    assert_eq!(Team::settle(&team.reviewer, &team.owner)["merged"], true);
    assert_eq!(file(), first_file);
    team.owner.ok(&["verify"]);

    // As a kill leaves the store, just after the commit point and in the middle of the write.
    let merged = journal(&team.owner);
    for left in [&unmerged[..], &merged[..published.len() + 9]] {
        let tail = [&(published.len() as u64).to_be_bytes(), &merged.as_bytes()[published.len()..]];
        fs::write(path.with_file_name("new-tail"), tail.concat()).unwrap();
        fs::write(path.with_file_name("seal"), seal.replace("closed", "replacing")).unwrap();
        fs::write(&path, left).unwrap();
        team.owner.ok(&["verify"]);
        assert_eq!(journal(&team.owner), merged);
    }
}
