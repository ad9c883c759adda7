//! A thousand false citations among a thousand true ones.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use crate::{common::Sandbox, support::*};

const SEED: u64 = 20_260_120;
const LINES: usize = 2000;
const FILES: [&str; 6] =
    ["lf.log", "crlf.log", "bom-crlf.log", "utf16.log", "old.log.gz", "журнал 日誌.log"];
const WORDS: [&str; 8] =
    ["timeout", "délai", "超时", "ошибка", "🙂", "e\u{301}", "\"quoted\"", "a\\b\t"];

#[test]
fn every_false_citation_is_caught_and_no_true_one_fails() {
    let sandbox = Sandbox::new();
    let mut random = StdRng::seed_from_u64(SEED);
    // The files are alike but for a tag on each line, so a false citation is always a near miss.
    let bodies: Vec<String> = (0..LINES)
        .map(|_| [(); 5].map(|()| WORDS[random.random_range(0..WORDS.len())]).join(" "))
        .collect();
    let line = |file: usize, number: usize| {
        format!("{} <{file}:{number}> {}", bodies[number - 1], bodies[LINES - number])
    };
    let span = |file: usize, start: usize, end: usize| {
        (start..=end).map(|number| line(file, number)).collect::<Vec<_>>().join("\n")
    };
    for (file, name) in FILES.iter().enumerate() {
        let (plain, crlf) =
            (span(file, 1, LINES), span(file, 1, LINES).replace('\n', "\r\n") + "\r\n");
        let forms = [
            plain.clone().into(),
            crlf.clone().into(),
            format!("\u{feff}{crlf}").into(),
            utf16(&crlf),
            gzip(&crlf),
            plain.into(),
        ];
        sandbox.write(name, &forms[file]);
    }

    let mut rows: Vec<(Value, bool)> = Vec::new();
    for case in 0..1000 {
        let (file, length) = (random.random_range(0..FILES.len()), random.random_range(0..4));
        let start = [1, LINES - length]
            .get(random.random_range(0..40))
            .copied()
            .unwrap_or_else(|| random.random_range(1..=LINES - length));
        let (end, cited) = (start + length, span(file, start, start + length));
        // From somewhere before the first tag to somewhere after the last.
        let characters: Vec<char> = cited.chars().collect();
        let quote = String::from_iter(
            &characters[random.random_range(0..8)..characters.len() - random.random_range(0..8)],
        );
        let by_hash = case % 4 == 3 || case % 4 != 0 && random.random_bool(0.3);
        let cite = |file: usize, start: usize, end: usize, quote: &str, cited: &str| {
            let mut evidence = lines(FILES[file], start, end, quote);
            if by_hash {
                evidence = json!({"source": FILES[file], "locator": evidence["locator"], "quote_hash": hash(cited)});
            }
            evidence
        };
        let mut altered = |text: &str| {
            let mut characters: Vec<char> = text.chars().collect();
            let at = random.random_range(0..characters.len());
            characters[at] = if characters[at] == 'é' { 'e' } else { 'é' };
            String::from_iter(characters)
        };
        let false_one = match case % 4 {
            0 => cite(file, start, end, &altered(&quote), &cited),
            1 if start > 1 && case % 8 == 1 => cite(file, start - 1, end - 1, &quote, &cited),
            1 => cite(file, start + 1, end + 1, &quote, &cited),
            2 => cite(
                (file + random.random_range(1..FILES.len())) % FILES.len(),
                start,
                end,
                &quote,
                &cited,
            ),
            _ => cite(file, start, end, &quote, &altered(&cited)),
        };
        rows.extend([(cite(file, start, end, &quote, &cited), true), (false_one, false)]);
    }
    rows.shuffle(&mut random);

    let report =
        verify(&sandbox, &citing(rows.iter().map(|(evidence, _)| evidence.clone())), "failed");
    assert_eq!(
        failed(&report),
        Vec::from_iter((0..rows.len()).filter(|&row| !rows[row].1)),
        "seed {SEED}"
    );
    assert_eq!([&report["passed"], &report["failed"]], [1000, 1000]);
    assert!(!report.to_string().contains("timeout"), "the report repeats input");
}
