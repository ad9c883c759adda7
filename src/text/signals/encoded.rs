//! Instructions behind Base64, hexadecimal or percent encoding.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use super::{ENCODED, Folded, Signal, phrases};

/// Shorter runs cannot hold a sentence.
const MIN_RUN_BYTES: usize = 24;
/// Encoded prose of this many words is worth a look, whatever it says.
const MIN_PROSE_WORDS: usize = 8;
/// How many layers of encoding are taken off.
const MAX_LAYERS: usize = 3;
/// `base64` and PEM wrap their output at these widths, and `xxd -p` at the first.
const WRAP_WIDTHS: [usize; 3] = [60, 64, 76];

pub(super) fn detect(text: &str) -> Vec<Signal> {
    judge_runs(text, MAX_LAYERS)
        .map(|(line, strong)| Signal { id: ENCODED, line, strong })
        .collect()
}

fn judge_runs(text: &str, layers: usize) -> impl Iterator<Item = (usize, bool)> {
    runs(text).into_iter().filter_map(move |(line, run)| Some((line, judge(&run, layers)?)))
}

fn judge(run: &str, layers: usize) -> Option<bool> {
    let plain = decode(run)?;
    if !phrases::detect(&Folded::new(&plain)).is_empty() {
        return Some(true);
    }
    let inner =
        (layers > 1).then(|| judge_runs(&plain, layers - 1).map(|(_, strong)| strong).max());
    let is_word = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    // Links carry percent-encoded titles all the time.
    let is_prose =
        !run.contains('%') && plain.split(' ').filter(is_word).count() >= MIN_PROSE_WORDS;
    inner.flatten().or(is_prose.then_some(false))
}

/// Long runs of an encoding's alphabet, joined across wrapped lines, each with its first line.
fn runs(text: &str) -> Vec<(usize, String)> {
    let in_alphabet = |letter: char| letter.is_ascii_alphanumeric() || "+/-_%".contains(letter);
    let mut runs: Vec<(usize, String)> = Vec::new();
    let mut wrapped = false;
    for (content, line) in text.lines().map(str::trim).zip(1..) {
        let mut pieces = content.split(|letter| !in_alphabet(letter));
        if wrapped && let Some((_, run)) = runs.last_mut() {
            run.extend(pieces.next());
        }
        let long = pieces.filter(|piece| piece.len() >= MIN_RUN_BYTES);
        runs.extend(long.map(|piece| (line, piece.to_owned())));
        wrapped = WRAP_WIDTHS.contains(&content.len()) && content.chars().all(in_alphabet);
    }
    runs
}

fn decode(run: &str) -> Option<String> {
    let bytes = if let Some((head, tail)) = run.split_once('%') {
        let mut bytes = head.as_bytes().to_vec();
        for piece in tail.split('%') {
            let (digits, literal) = piece.split_at_checked(2)?;
            bytes.extend(hex::decode(digits).ok()?);
            bytes.extend(literal.bytes());
        }
        bytes
    } else {
        let standard = || STANDARD_NO_PAD.decode(run.replace('-', "+").replace('_', "/")).ok();
        hex::decode(run).ok().or_else(standard)?
    };
    String::from_utf8(bytes).ok()
}
