//! Golden vectors. If one of these fails, stored ledgers would no longer open: mend the code, not the file.

use ed25519_dalek::Signer;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

/// One body of every kind, with every source and locator, and each optional field both ways.
fn bodies() -> Vec<Body> {
    let (id, other, digest) = (EventId([0xa1; 16]), EventId([0xb2; 16]), Hash([0xc3; 32]));
    let [reason, second, third] = [0, 1, 2].map(|slot| Slot { slot });
    let file = FileRef { path: "docs/AGENTS.md".into(), digest };
    let scope: Scope = "project:shop".parse().unwrap();
    let signals = vec!["fetch-and-run".to_owned()];
    let evidence = |source, locator| Evidence {
        claim: id,
        quality: Quality::ExternalDocument,
        relation: Relation::Contradicts,
        group: Some("ci".into()),
        source,
        source_digest: Some(digest),
        locator,
        span_digest: None,
        quote: Some(third),
    };
    let locators = [
        Locator::LineRange { start: 3, end: 9 },
        Locator::SymbolRange { symbol: reason, kind: Some(second), signature_hint: None },
        Locator::ToolCall { tool: reason, args_hash: digest, rerun_hint: Some(second) },
        Locator::ByteRange { start: 0, end: 258 },
        Locator::JsonPath { path: second },
        Locator::StackSignature { signature: second },
    ];
    let grant = AutoPromotion {
        role: Role::Observer,
        scope: scope.clone(),
        max_sensitivity: Sensitivity::Public,
        min_net_support: 2,
    };
    let probe =
        Probe { belief: id, command: vec!["make".into(), "check".into()], timeout_seconds: 60 };
    let mut bodies: Vec<Body> = vec![
        Genesis { format: 1, rules: 1, principal: "owner".into() }.into(),
        Upgrade { format: 2, rules: 3 }.into(),
        Enrol {
            key: public_key(),
            principal: "zoë".into(),
            roles: vec![Role::Reviewer, Role::System],
        }
        .into(),
        Revoke { key: public_key(), since: Some(258), reason }.into(),
        Policy { replaces: None, terms: Terms::default() }.into(),
        Policy {
            replaces: Some(id),
            terms: Terms {
                quorum: 2,
                auto_promotion: vec![grant],
                probes: vec![probe],
                ..Terms::default()
            },
        }
        .into(),
        Claim {
            statement: reason,
            predicate: Some(Predicate { subject: second, relation: third, object: reason }),
            scope,
            confidence: 7_500,
            origin: Origin::Imported,
            expires: Some(Timestamp(-1)),
            session: Some("s1".into()),
        }
        .into(),
        Adopt {
            claim: id,
            truth: Truth::Supported,
            retrieval: Retrieval::PrivilegedOnly,
            evidence: vec![id, other],
            signals: signals.clone(),
        }
        .into(),
        Transition {
            belief: id,
            from: Status::Truth(Truth::Supported),
            to: Status::Truth(Truth::Superseded),
            evidence: vec![],
            successor: Some(other),
            reason,
        }
        .into(),
        Transition {
            belief: id,
            from: Status::Freshness(Freshness::Expired),
            to: Status::Freshness(Freshness::Fresh),
            evidence: vec![other],
            successor: None,
            reason,
        }
        .into(),
        Report { belief: id, reason }.into(),
        Dismiss { belief: id, reports: vec![other], reason }.into(),
        Quarantine { target: Target::Belief(id), reason }.into(),
        Clear {
            target: Target::File(file.clone()),
            lifts: vec![other],
            signals: signals.clone(),
            reason,
        }
        .into(),
        Approve {
            entries: vec![Reviewed {
                file: file.clone(),
                label: Label::Generated,
                signals: signals.clone(),
            }],
        }
        .into(),
        Retire { file: file.clone(), reason: None }.into(),
        Withdraw { path: file.path.clone(), digest: Some(digest), reason: Some(second) }.into(),
        Labels {
            entries: vec![Sighting {
                path: file.path.clone(),
                digest: None,
                label: Some(Label::Stale),
                signals,
            }],
        }
        .into(),
        Refusal {
            rule: "quorum".into(),
            attempted: Kind::Approve,
            target: Some(Target::Belief(id)),
        }
        .into(),
        Erase { events: vec![other, id], reason }.into(),
        Acknowledge { event: id, reason }.into(),
        Merge { base: 5, leaves: vec![digest] }.into(),
        Receipt { session: Some("s1".into()), beliefs: vec![id], files: vec![file.clone()] }.into(),
        Task {
            task_id: reason,
            claims: vec![id],
            coverage: vec![Coverage { source: reason, method: second, scope: third }],
            gaps: vec![second],
            verdict: TaskVerdict::Partial,
            checked: 4,
            failed: 1,
            report: Some(third),
        }
        .into(),
    ];
    bodies.extend(
        [Source::Url(reason), Source::Label(second), Source::Belief(other)]
            .map(|source| evidence(source, None).into()),
    );
    bodies.extend(
        locators.map(|locator| evidence(Source::File(file.path.clone()), Some(locator)).into()),
    );
    bodies
}

fn vectors() -> Value {
    let mut log = founded();
    let content = Content { salt: [9; 16], text: "Tests run with \"make\" ✓".into() };
    let mut second =
        envelope(&log, 1, Report { belief: EventId([0xa1; 16]), reason: Slot { slot: 0 } });
    second.content = [Sensitivity::Internal, Sensitivity::Secret]
        .map(|sensitivity| ContentRef { sensitivity, digest: content.digest() })
        .into();
    log.push(Verified::sign(&second, vec![Some(content), None], &signing_key()).unwrap());
    let checkpoint = Checkpoint { ledger: log[0].leaf(), head: envelope(&log, 2, receipt()).prior };
    let events = log.iter().map(|record| {
        let preamble = hex::encode(signature::preamble(record.signed_bytes()));
        json!({"line": String::from_utf8(record.to_line()).unwrap(), "preamble": preamble, "leaf": record.leaf()})
    });
    json!({
        "secret_key": hex::encode(signing_key().as_bytes()),
        "fingerprint": public_key(),
        "events": events.collect::<Vec<_>>(),
        "checkpoint": checkpoint.note(&public_key(), &signing_key().sign(checkpoint.text().as_bytes()).to_vec()),
        "bodies": bodies().iter().map(|body| json!({"kind": body.kind(), "fields": body, "bytes": hex::encode(body.to_bytes())})).collect::<Vec<_>>(),
        "words": {
            "role": Role::ALL, "truth": Truth::ALL, "retrieval": Retrieval::ALL, "security": Security::ALL,
            "freshness": Freshness::ALL, "sensitivity": Sensitivity::ALL, "quality": Quality::ALL, "relation": Relation::ALL,
            "origin": Origin::ALL, "level": Level::ALL, "label": Label::ALL, "task_verdict": TaskVerdict::ALL, "kind": Kind::ALL[..=Kind::Task as usize],
        },
    })
}

#[test]
fn the_bytes_are_those_of_the_golden_vectors() {
    let golden: Value = serde_json::from_slice(
        &std::fs::read(repository("fixtures/format-1/vectors.json")).unwrap(),
    )
    .unwrap();
    assert_eq!(vectors(), golden);
}

#[test]
fn every_kind_has_its_tag_and_reads_back() {
    for kind in Kind::ALL.iter().filter(|kind| kind.first_format() == 1) {
        assert!(bodies().iter().any(|body| body.kind() == *kind), "no vector for {kind}");
    }
    for body in bodies() {
        assert_eq!(body.to_bytes()[..4], (body.kind() as u32).to_le_bytes());
        assert_eq!(Body::from_bytes(&body.to_bytes(), 3), Ok(body));
    }
}

#[test]
fn a_body_that_points_past_its_content_is_malformed() {
    for body in bodies() {
        let has_slot = serde_json::to_string(&body).unwrap().contains("\"slot\"");
        assert_eq!(body.is_well_formed(0), !has_slot, "{body:?}");
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn whatever_decodes_has_one_spelling(pick: prop::sample::Index, edits: [(prop::sample::Index, u8); 2], extra: Option<u8>) {
        static ENCODED: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| bodies().iter().map(Body::to_bytes).collect());
        let mut bytes = pick.get(&ENCODED).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.extend(extra);
        if let Ok(body) = Body::from_bytes(&bytes, 3) {
            prop_assert_eq!(body.to_bytes(), bytes);
        }
    }
}
