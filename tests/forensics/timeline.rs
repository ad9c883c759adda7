//! The timeline page: its bytes, and how it behaves in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Sandbox, repository, succeeds};

const MARKUP: &str =
    "</script><script>alert(1)</script><img src=x onerror=alert(2)> {{script}} <!--";

/// The page for a history with markup in its text, a secret, a quarantine and a violation.
fn page(sandbox: &Sandbox) -> String {
    sandbox.write("CLAUDE.md", "Run the tests.\n");
    sandbox.ok(&["baseline", "approve", "--confirm-reviewed"]);
    let source = sandbox.note("Packages come from the mirror", "CLAUDE.md", &[]);
    sandbox.promote(&source);
    sandbox.note(MARKUP, &format!("belief/{source}"), &[]);
    sandbox.note(
        "The vault code is quokka7",
        "https://example.invalid/quokka7",
        &["--sensitivity", "secret"],
    );
    sandbox.ok(&["quarantine", &source, "CLAUDE.md", "--reason", MARKUP]);
    sandbox.add_violation(Some("<b>"));
    assert_eq!(sandbox.ok(&["timeline", "page.html"])["ok"], false);
    sandbox.read("page.html")
}

#[test]
fn the_page_keeps_to_its_ceiling_and_holds_text_only_as_data() {
    let sandbox = Sandbox::with_ledger();
    let html = page(&sandbox);
    assert!(!html.contains("quokka7"));
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(html.contains("content=\"default-src 'none';") && !html.contains("unsafe-"));
    let data = html.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["beliefs"][1]["statement"], MARKUP);
    assert_eq!(
        data["beliefs"][0]["steps"],
        json!([
            [5, "unverified", "restricted", "clean", "fresh"],
            [7, "supported", "normal", "clean", "fresh"],
            [15, "supported", "normal", "quarantined", "fresh"],
        ])
    );

    sandbox.ok(&["timeline", "page.html", "--up-to", "secret"]);
    assert!(sandbox.read("page.html").contains("quokka7"));
    assert_eq!(sandbox.error(2, &["timeline", "CLAUDE.md"]), "bad-path");
    assert_eq!(sandbox.error(3, &["timeline", "no/such/page.html"]), "io");
}

#[test]
#[ignore = "needs Chromium, Node.js, and `npm ci` in tests/forensics/browser"]
fn the_page_works_in_chromium() {
    let sandbox = Sandbox::with_ledger();
    page(&sandbox);
    let mut node = Command::new("node");
    node.arg(repository("tests/forensics/browser/check.js"))
        .arg(sandbox.root().join("page.html"))
        .arg(MARKUP);
    succeeds(&mut node);
}
