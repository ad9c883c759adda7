//! The review app in Chromium. The steps are in `tests/forensics/browser/`, beside the browser's packages.

use std::{fs::File, path::Path, process::Command};

use crate::{
    common::{Sandbox, repository, succeeds, text},
    server::Server,
};

fn drive(script: &str, sandbox: &Sandbox, server: &Server) {
    let mut node = Command::new("node");
    node.arg(repository("tests/forensics/browser").join(script))
        .arg(text(&server.announced["url"]));
    succeeds(node.arg(env!("CARGO_BIN_EXE_credence")).arg(sandbox.root()).arg(sandbox.home()));
}

#[test]
#[ignore = "needs Chromium: .ci/setup.d/forensics.sh"]
fn a_passkey_is_enrolled_and_one_touch_signs_twenty_decisions() {
    let sandbox = Sandbox::with_ledger();
    drive("passkey.js", &sandbox, &Server::start(&sandbox, &[]));
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);

    let export = sandbox.outside("export.jsonl");
    sandbox.ok(&["export", &export]);
    succeeds(
        sandbox
            .program(Path::new(env!("CARGO_BIN_EXE_credence")).with_file_name("ledger-audit"))
            .arg(export),
    );

    let cover = &sandbox.ok(&["log", "--kind", "cover"])["events"][0];
    assert_eq!(cover["touched"], true);
    let identity =
        text(&sandbox.ok(&["signature", &cover["position"].to_string(), "sig"])["identity"]);
    let mut verify = sandbox.program("ssh-keygen");
    verify.args([
        "-Y",
        "verify",
        "-f",
        "sig/allowed_signers",
        "-I",
        &identity,
        "-n",
        "credence-event-v1",
        "-s",
        "sig/event.sig",
    ]);
    succeeds(verify.stdin(File::open(sandbox.root().join("sig/event")).unwrap()));
}

#[test]
#[ignore = "needs Chromium: .ci/setup.d/forensics.sh"]
fn every_view_keeps_text_as_text_and_passes_axe_when_narrow_wide_light_and_dark() {
    let sandbox = Sandbox::with_ledger();
    drive("sitting.js", &sandbox, &Server::run(&sandbox, &["review", "--web"]));
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}
