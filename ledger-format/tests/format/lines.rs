//! Lines, signatures and the batch reader.

use ledger_format::signature::Signature;
use serde_json::{Value, json};

use super::*;

fn with_text() -> Verified {
    let content = Content { salt: [1; 16], text: "because".into() };
    let mut envelope =
        envelope(&founded(), 1, Report { belief: EventId([1; 16]), reason: Slot { slot: 0 } });
    envelope
        .content
        .push(ContentRef { sensitivity: Sensitivity::Secret, digest: content.digest() });
    Verified::sign(&envelope, vec![Some(content)], &signing_key()).unwrap()
}

fn read(bytes: &[u8]) -> Vec<Result<Hash, &'static str>> {
    Reader::new(bytes)
        .map(|item| item.map(|record| record.leaf()).map_err(|flaw| flaw.id()))
        .collect()
}

#[test]
fn text_comes_off_and_goes_back_on_without_touching_the_leaf() {
    let mut bare = with_text();
    assert_eq!(bare.text_up_to(Slot { slot: 0 }, Sensitivity::Confidential), None);
    bare.detach(|piece| piece.sensitivity > Sensitivity::Internal);
    assert!(!String::from_utf8(bare.to_line()).unwrap().contains("because"));
    assert_eq!(read(&bare.to_line()), [Ok(with_text().leaf())]);
    assert!(!bare.attach_from(&founded()[0]) && bare.attach_from(&with_text()));
    assert_eq!(bare, with_text());
}

#[test]
fn each_way_of_altering_a_line_is_named() {
    let line: Value = serde_json::from_slice(&with_text().to_line()).unwrap();
    let other: Value = serde_json::from_slice(&founded()[0].to_line()).unwrap();
    let salt = &line["content"][0]["salt"];
    for (field, value, flaw) in [
        ("content", json!([{"salt": salt, "text": "Because"}]), "content"),
        ("content", json!([]), "content"),
        ("content", json!([[salt, "because"]]), "encoding"),
        ("signature", other["signature"].clone(), "signature"),
        ("event", json!("AAAA"), "encoding"),
        ("note", json!("extra"), "encoding"),
        // Other spellings of the same salt.
        ("content", json!([{"salt": "AQEBAQEBAQEBAQEBAQEBAR==", "text": "because"}]), "encoding"),
        ("content", json!([{"salt": "AQEBAQEBAQEBAQEBAQEBAQ", "text": "because"}]), "encoding"),
        ("content", json!([{"salt": "AQEBAQEBAQEB AQEBAQEBAQ==", "text": "because"}]), "encoding"),
    ] {
        let mut altered = line.clone();
        altered[field] = value;
        assert_eq!(read(altered.to_string().as_bytes()), [Err(flaw)], "{altered}");
    }
    assert_eq!(
        read(json!([line["event"], line["signature"], line["content"]]).to_string().as_bytes()),
        [Err("encoding")]
    );
    assert_eq!(
        read(&[vec![b' '; MAX_LINE_BYTES + 1], with_text().to_line()].concat()),
        [Err("encoding")]
    );
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let clean: Vec<u8> =
        extended(&founded(), &[1, 2]).iter().flat_map(|record| record.to_line()).collect();
    let saved =
        format!("\u{feff}{}", String::from_utf8(clean.clone()).unwrap().replace('\n', "\r\n\r\n"));
    assert_eq!(read(saved.trim_end().as_bytes()), read(&clean));
    assert_eq!(read(&clean).len(), 3);
}

#[test]
fn the_reader_stops_at_a_bad_signature_in_a_later_batch() {
    let (good, first) = (with_text(), &founded()[0]);
    let forged =
        Record::new(first.signed_bytes().to_vec(), good.signature().clone(), Vec::new()).unwrap();
    let results =
        read(&[good.to_line().repeat(3_000), forged.to_line(), good.to_line().repeat(9)].concat());
    assert_eq!(
        (results.len(), results[2_999], results[3_000]),
        (3_001, Ok(good.leaf()), Err("signature"))
    );
}

#[test]
fn a_failed_read_is_not_taken_for_a_damaged_line() {
    use std::io::{BufReader, Read};
    let (line, folder) = (with_text().to_line(), std::fs::File::open(".").unwrap());
    let input = BufReader::new(line.chain(&line[..50]).chain(folder));
    let results: Vec<_> = Reader::new(input).collect();
    assert!(matches!(results[..], [Ok(_), Err(Flaw::Unreadable(_))]), "{results:?}");
}

#[test]
fn single_and_batch_checks_agree_on_small_order_points() {
    let point = |first: u8, rest: u8, last: u8| {
        std::array::from_fn::<u8, 32, _>(|at| [first, rest, last][at.min(1) + at / 31])
    };
    let small_order = [
        point(1, 0, 0),
        point(0, 0, 0),
        point(0, 0, 0x80),
        point(0xec, 0xff, 0x7f),
        point(0xee, 0xff, 0x7f),
    ];
    for (key, commitment) in
        small_order.iter().flat_map(|key| small_order.map(|commitment| (*key, commitment)))
    {
        let signer = PublicKey::Ed25519(key);
        let signed = Envelope { signer, ..envelope(&[], 0, receipt()) }.to_bytes().unwrap();
        let record =
            Record::new(signed, Signature::SshEd25519([commitment, [0; 32]].concat()), Vec::new())
                .unwrap();
        // ZIP-215 accepts these, which is why such keys are never enrolled.
        assert!(signer.is_weak() && Verified::check(record.clone()).is_ok());
        assert!(Verified::check_all(vec![record, with_text().into()]).iter().all(Result::is_ok));
    }
    assert!(!public_key().is_weak());
}

#[test]
fn a_signature_of_the_wrong_length_or_key_is_refused() {
    let good = with_text();
    let short =
        Record::new(good.signed_bytes().to_vec(), Signature::SshEd25519(vec![0; 63]), vec![None])
            .unwrap();
    assert_eq!(
        Verified::check_all(vec![good.clone().into(), short]),
        [Ok(good.clone()), Err(Flaw::Signature)]
    );
    assert_eq!(
        Verified::sign(good.envelope(), vec![None], &SigningKey::from_bytes(&[8; 32])),
        Err(Flaw::Signature)
    );
}
