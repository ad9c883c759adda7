//! Signed notes.

use ed25519_dalek::Signer;

use super::*;

fn note() -> String {
    let checkpoint =
        Checkpoint { ledger: Hash([1; 32]), head: Head { size: 12, root: Hash([2; 32]) } };
    checkpoint.note(&public_key(), &signing_key().sign(checkpoint.text().as_bytes()).to_vec())
}

fn signer_of(note: &str) -> Option<PublicKey> {
    note.parse::<SignedCheckpoint>().ok()?.signer([PublicKey::Ed25519([3; 32]), public_key()])
}

#[test]
fn a_note_survives_editors_and_other_signers() {
    let cosigned = format!("{}\u{2014} witness.example AAAA\n", note());
    for text in [
        note(),
        note().replace('\n', "\r\n"),
        format!("\u{feff}{}\n\n", note()),
        note().replace('\n', " \t\r\n  "),
        note().trim().to_owned(),
        cosigned,
    ] {
        assert_eq!(signer_of(&text), Some(public_key()), "{text:?}");
    }
}

#[test]
fn an_altered_note_has_no_signer() {
    for (from, to) in [
        ("\n12\n", "\n11\n"),
        ("\n12\n", "\n012\n"),
        ("AgIC", "AgID"),
        ("\n\n", "\n"),
        ("\u{2014}", "-"),
    ] {
        assert_eq!(signer_of(&note().replacen(from, to, 1)), None, "{to:?}");
    }
    assert_eq!(
        note().parse::<SignedCheckpoint>().unwrap().signer([PublicKey::Ed25519([3; 32])]),
        None
    );
}

#[test]
fn one_failing_signature_of_a_known_key_spoils_the_note() {
    let checkpoint = note().parse::<SignedCheckpoint>().unwrap().checkpoint();
    let forged = checkpoint.note(&public_key(), &[0; 64]);
    assert_eq!(signer_of(&format!("{}{}\n", note(), forged.lines().last().unwrap())), None);
}

#[test]
fn a_note_has_one_spelling_and_at_most_100_signatures() {
    let parses = |note: String| note.parse::<SignedCheckpoint>().is_ok();
    let cosigned = |witnesses| note() + &"\u{2014} witness.example AAAA\n".repeat(witnesses);
    assert_eq!([99, 100].map(cosigned).map(parses), [true, false]);
    assert!(!parses(note().replacen("\n12\n", "\n012\n", 1)));
}
