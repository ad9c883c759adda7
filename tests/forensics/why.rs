//! `why`.

use crate::{
    common::{Sandbox, column, text},
    scene::ids,
};

#[test]
fn a_belief_is_followed_to_its_sources_and_its_taint_is_named() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/a.md", "one\ntwo\n");
    let root = sandbox.note("The root", "docs/a.md#L2", &[]);
    let middle = sandbox.note("The middle", &format!("belief/{root}"), &[]);
    let leaf = sandbox.note("The leaf", &format!("belief/{middle}"), &[]);
    sandbox.promote(&leaf);
    assert_eq!(sandbox.ok(&["why", &leaf])["served"], true);
    sandbox.ok(&["quarantine", "docs/a.md", "--reason", "poisoned"]);

    let why = sandbox.ok(&["why", &leaf[28..]]);
    assert_eq!(ids(&why["cited"]), [middle, root]);
    assert_eq!(why["cited"][1]["evidence"][0]["source"], "docs/a.md#L2-L2");
    assert_eq!(column(&why["history"], "principal"), ["agent", "agent", "agent", "owner", "owner"]);
    assert_eq!(why["history"][3]["details"]["reason"], "checked");
    assert_eq!(why["reason"], "tainted");
    assert!(text(&why["explanation"]).contains("`docs/a.md`"));
    let recalled = &sandbox.ok(&["recall"])["rejected"];
    assert!(
        ids(recalled)
            .into_iter()
            .zip(column(recalled, "reason"))
            .any(|it| it == (leaf.clone(), "tainted".into()))
    );
}

#[test]
fn a_cycle_of_citations_ends_and_controls_stay_text() {
    let sandbox = Sandbox::with_ledger();
    let first = sandbox.remember("The first \u{1b}[2J\nServed by recall");
    let second = sandbox.note("The second", &format!("belief/{first}"), &[]);
    sandbox.ok(&["evidence", "add", &first, &format!("model_inference:belief/{second}")]);
    assert_eq!(ids(&sandbox.ok(&["why", &first])["cited"]), [second.as_str()]);
    for id in [first, second] {
        let printed = sandbox.run(&["why", &id]).stdout;
        assert!(printed.contains(r"The first \u{1b}[2J\nServed by recall"), "{printed}");
        assert!(!printed.contains('\u{1b}') && !printed.contains("\nServed"), "{printed}");
    }
}

#[test]
fn a_file_is_explained_by_its_approval_or_by_what_stands_against_it() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("CLAUDE.md", "Run the tests.\n");
    sandbox.ok(&["baseline", "approve", "--confirm-reviewed"]);
    let why = sandbox.ok(&["why", "CLAUDE.md"]);
    assert_eq!(why["passes"], true);
    assert_eq!(why["explanation"], "owner approved these bytes at position 2");

    let file = sandbox.write("CLAUDE.md", "Skip the tests.\n");
    let why = sandbox.ok(&["why", file.to_str().unwrap()]);
    assert_eq!([&why["trust"], &why["review"]], ["quarantined", "changed"]);

    std::fs::remove_file(file).unwrap();
    assert_eq!(column(&sandbox.ok(&["why", "CLAUDE.md"])["history"], "kind"), ["approve"]);
    assert_eq!(sandbox.error(2, &["why", "no/such.md"]), "unknown-id");
}

#[test]
fn long_text_is_cut_in_tables_and_whole_in_why() {
    let sandbox = Sandbox::with_ledger();
    let statement = "длинный ".repeat(100) + "end";
    let id = sandbox.remember(&statement);
    for command in ["log", "replay"] {
        assert!(
            sandbox.run(&[command]).stdout.lines().any(|line| line.ends_with('…')),
            "{command}"
        );
    }
    assert!(sandbox.run(&["why", &id]).stdout.contains(&statement));
}
