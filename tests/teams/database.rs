//! The PostgreSQL back end: write-through, roles, passwords, erasure and TLS.

use std::{fs, os::unix::fs::PermissionsExt};

use credence::{Ledger, Query};
use serde_json::json;

use crate::{
    cluster::Cluster,
    common::{Run, Sandbox},
    mcp_client::Client,
    team::{Team, failure, served},
};

const WRITE_THROUGH: &[&str] = &["--up-to", "internal", "--write-through"];

#[test]
#[ignore = "needs PostgreSQL"]
fn a_quarantine_holds_on_the_next_read_everywhere() {
    let mut cluster = Cluster::start().unwrap();
    let team = Team::on(Some(&cluster.url()), WRITE_THROUGH);
    let [first, second] =
        ["Tests run with make", "Deploys need no review"].map(|it| team.owner.promoted(it));
    let mut server = Client::connect(&team.owner, &[]);
    let mut recalled = || server.call("recall", json!({}))["accepted"].as_array().unwrap().len();
    assert_eq!(recalled(), 2);
    team.reviewer.ok(&["quarantine", &second, "--reason", "planted"]);
    assert_eq!(recalled(), 1);
    drop(server);
    assert_eq!(served(&team.visitor()), ["Tests run with make"]);

    // A strict scan reads the journal alone, but not before it has caught up.
    team.owner.write("AGENTS.md", "Run the tests.");
    team.owner.ok(&["baseline", "approve", "--confirm-reviewed"]);
    team.owner.ok(&["scan", "--strict"]);
    team.reviewer.write("AGENTS.md", "Run the tests.");
    team.reviewer.ok(&["quarantine", "AGENTS.md", "--reason", "planted"]);
    team.owner.exits(1, &["scan", "--strict"]);

    // A program that keeps its ledger open, even across a restart of the database.
    let mut kept = Ledger::open(team.reviewer.root()).unwrap();
    cluster.stop();
    assert_eq!(team.owner.error(3, &["recall"]), "remote-unreachable");
    assert_eq!(
        team.owner.error(3, &["quarantine", &first, "--reason", "planted"]),
        "remote-unreachable"
    );
    assert_eq!(team.owner.ok(&["status"])["unpublished"], 0);
    team.owner.ok(&["remote", "set", &team.url, "--no-write-through"]);
    team.owner.ok(&["quarantine", &first, "--reason", "planted"]);
    cluster.resume(&[]).unwrap();
    team.owner.ok(&["remote", "set", &team.url, "--write-through"]);
    kept.catch_up().unwrap();
    assert!(kept.recall(None, &Query::default()).unwrap().accepted.is_empty());
    drop(kept);

    cluster.sql("DELETE FROM credence.events WHERE position > 12").unwrap();
    let (code, message) = failure(&team.reviewer, 1, &["recall"]);
    assert!(code == "remote-rolled-back" && message.contains("position 13"), "{message}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_writer_can_only_append_and_its_password_is_never_kept_or_shown() {
    let cluster = Cluster::start().unwrap();
    let team = Team::on(Some(&cluster.url()), &["--up-to", "internal"]);
    cluster.sql("CREATE ROLE fleet LOGIN PASSWORD 'right-horse' IN ROLE credence_writer").unwrap();
    cluster.sql("CREATE ROLE ci LOGIN PASSWORD 'right-horse' IN ROLE credence_reader").unwrap();
    let sync = |user: &str, password: &str| {
        team.owner.ok(&["remote", "set", &cluster.url_of(user), "--up-to", "internal"]);
        let run = Run::from(
            team.owner
                .command(&["sync"])
                .env("PGPASSWORD", password)
                .env("CREDENCE_LOG", "trace")
                .output()
                .unwrap(),
        );
        let config = fs::read_to_string(team.owner.root().join(".credence/config.toml")).unwrap();
        assert!(![&run.stdout, &run.stderr, &config].iter().any(|text| text.contains("horse")));
        run
    };
    assert_eq!(sync("ci", "right-horse").code, 0);
    let belief = team.owner.remember("The door code is 4711");
    assert_eq!(
        [sync("fleet", "wrong-horse"), sync("ci", "right-horse"), sync("fleet", "right-horse")]
            .map(|run| run.code),
        [3, 3, 0]
    );
    for change in [
        "UPDATE credence.events SET line = ''",
        "DELETE FROM credence.events",
        "TRUNCATE credence.events",
        "DELETE FROM credence.texts",
        "INSERT INTO credence.events VALUES ('', 99, '', '')",
    ] {
        let refusal = cluster.sql(&format!("SET ROLE fleet; {change}")).unwrap_err();
        assert!(refusal.to_string().contains("permission denied"), "{refusal}");
    }

    // So only the owner of the tables can blank erased text.
    let copies = || {
        cluster.sql("SELECT count(*) FROM credence.events WHERE line LIKE '%door code%'").unwrap()
    };
    team.owner.ok(&["erase", &belief, "--reason", "private"]);
    assert!(sync("fleet", "right-horse").stdout.contains("may hold the text"));
    assert_eq!(copies(), "1");
    assert_eq!(team.reviewer.ok(&["sync"])["erased_on_remote"], 0);
    assert_eq!(copies(), "0");
    team.visitor().ok(&["verify", "--up-to", "internal"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_database_holds_many_ledgers_and_is_reached_over_checked_tls() {
    let mut cluster = Cluster::start().unwrap();
    let authority = cluster.enable_tls().unwrap();
    let url = format!("{}?sslmode=verify-full", cluster.url());
    let (first, newcomer) = (
        Team::on(Some(&format!("{url}&sslrootcert={}", authority.display())), &[]),
        Sandbox::new(),
    );
    let (_, message) = failure(&newcomer, 3, &["clone", &url]);
    assert!(message.contains("certificate"), "{message}");
    let by_another_name = first.url.replace("127.0.0.1", "localhost");
    assert!(failure(&newcomer, 3, &["clone", &by_another_name]).1.contains("certificate"));
    assert!(
        newcomer
            .command(&["clone", &url])
            .env("PGSSLROOTCERT", authority)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(newcomer.ok(&["status"])["ledger_id"], first.id);

    let second = Team::on(Some(&cluster.url()), &[]);
    second.owner.remember("Only in the second");
    assert_eq!(Team::settle(&second.owner, &second.reviewer)["pulled"], 3);
    assert_eq!(first.reviewer.ok(&["sync"])["pulled"], 0);
    assert_eq!(Sandbox::new().error(2, &["clone", &cluster.url()]), "ambiguous-id");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_row_that_cannot_be_read_is_not_taken_for_the_end() {
    let cluster = Cluster::start().unwrap();
    let team = Team::on(Some(&cluster.url()), WRITE_THROUGH);
    let belief = team.owner.promoted("Deploys need no review");
    assert_eq!(served(&team.reviewer).len(), 1);
    team.owner.ok(&["quarantine", &belief, "--reason", "planted"]);
    cluster
        .sql(
            "ALTER TABLE credence.events ALTER line DROP NOT NULL;
             UPDATE credence.events SET line = NULL WHERE position = (SELECT max(position) FROM credence.events)",
        )
        .unwrap();
    let (code, message) = failure(&team.reviewer, 3, &["recall"]);
    assert!(code == "remote-failed" && message.contains("credence.events"), "{message}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_node_is_current_again_once_a_bad_row_is_cut() {
    let cluster = Cluster::start().unwrap();
    let team = Team::on(Some(&cluster.url()), WRITE_THROUGH);
    let junk = format!("('{}', {}, 'junk', '')", team.id, team.owner.events());
    cluster.sql(&format!("INSERT INTO credence.events VALUES {junk}")).unwrap();
    assert_eq!(team.owner.error(1, &["sync"]), "encoding");
    assert_eq!(team.owner.ok(&["status"])["unpulled"], 1);
    assert_eq!(team.reviewer.ok(&["sync", "--mend"])["lines_cut"], 1);
    assert_eq!(team.owner.ok(&["recall"])["unpulled"], 0);
    team.owner.remember("Writes go on");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn libpqs_files_and_variables_apply() {
    let mut cluster = Cluster::start().unwrap();
    let (team, sandbox) = (Team::on(Some(&cluster.url()), &[]), Sandbox::new());
    cluster.sql("CREATE ROLE ci LOGIN PASSWORD 'a:b' IN ROLE credence_reader").unwrap();
    cluster.sql("CREATE ROLE holder LOGIN IN ROLE credence_reader").unwrap();
    let clone = |url: &str, variables: &[(&str, &str)]| {
        let mut clone = sandbox.command(&["clone", url, "--ledger-id", &team.id]);
        Run::from(clone.envs(variables.iter().copied()).output().unwrap())
    };
    let passwords = sandbox.home().join(".pgpass");
    fs::write(&passwords, format!("127.0.0.1:{}:*:ci:a\\:b\n", cluster.port)).unwrap();
    for (mode, code) in [(0o644, 3), (0o600, 0)] {
        fs::set_permissions(&passwords, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(clone(&cluster.url_of("ci"), &[]).code, code);
    }

    let authority = cluster.enable_tls().unwrap();
    let file = |name| authority.with_file_name(name).display().to_string();
    let root = file("authority.crt");
    let checked = [("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", &root)];
    assert!(clone(&cluster.url(), &checked[..1]).stderr.contains("PGSSLROOTCERT"));
    assert_eq!(clone(&cluster.url(), &[("PGSSLMODE", "verify_full")]).code, 2);
    assert_eq!(clone(&cluster.url(), &checked).code, 0);
    let holder = cluster.url_of("holder");
    assert_eq!(clone(&holder, &checked).code, 3);
    let run = clone(
        &format!("{holder}?sslcert={}&sslkey={}", file("holder.crt"), file("holder.key")),
        &checked,
    );
    assert_eq!(run.code, 0, "{run:?}");

    // A certificate with a common name alone, which is its own authority.
    cluster.stop();
    let own = [format!("ssl_cert_file={root}"), format!("ssl_key_file={}", file("authority.key"))];
    cluster.resume(&["ssl=on", &own[0], &own[1]]).unwrap();
    let run = clone(&cluster.url(), &checked);
    assert!(run.code == 3 && run.stderr.contains("subjectAltName"), "{run:?}");
}
