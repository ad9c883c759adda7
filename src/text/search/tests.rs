use std::fs;

use tempfile::TempDir;

use super::{
    Bounds, Document, Index, Likeness, Meaning, SHARED, Scoring, Vector, Vectors, compare, vectors,
};

const SCORING: Scoring = Scoring { weights: &[1.0, 0.5], repetition: 0.6, length_penalty: 0.2 };

fn document(key: u64, text: &str) -> Document<1> {
    Document { key, vector: [key as u8; 16], partition: SHARED, texts: [text.to_owned()] }
}

fn of(texts: &[&str]) -> Index {
    let mut index = Index::default();
    index.extend((0..).zip(texts).map(|(key, text)| document(key, text)));
    index
}

fn keys(index: &Index, query: &str) -> Vec<u64> {
    let no_meaning = None::<(_, fn(usize) -> Option<Vector<'static>>)>;
    index.search(&SCORING, query, Bounds::default(), no_meaning).map(|hit| hit.key).collect()
}

#[test]
fn finds_inflected_chinese_and_japanese_text() {
    let index = of(&[
        "Deployments need two approvals",
        "数据库迁移必须先在测试环境运行",
        "本番環境へのデプロイは金曜日に行わない",
        "The database is PostgreSQL",
        "数学很难",
    ]);
    assert_eq!(keys(&index, "who approves the deployment?"), [0]);
    assert_eq!(keys(&index, "如何迁移数据库")[0], 1);
    assert_eq!(keys(&index, "デプロイ"), [2]);
    assert_eq!(keys(&index, "postgresql databases"), [3]);
    assert!(keys(&index, "*:* \"").is_empty());
    assert!(keys(&of(&[]), "anything").is_empty());
}

#[test]
fn word_forms_match_in_european_languages() {
    let cases = [
        ("Резервную копию делаем в пятницу", "пятница"),
        ("Die Datenbanken werden nachts gesichert", "Sicherung Datenbank"),
        ("Neue Schlüssel liegen im Tresor", "Schlüsseln"),
        ("Les journaux sont chiffrés chaque nuit", "chiffrer"),
        ("Desplegamos los martes", "desplegar"),
        ("Le migrazioni girano di notte", "migrazione"),
        ("Publicamos às sextas", "publicar"),
        ("De wachtwoorden staan in de kluis", "wachtwoord"),
        ("Vi sparar loggarna i trettio dagar", "logg"),
        ("Hasła trzymamy w sejfie", "hasło"),
        ("Τα αντίγραφα γίνονται κάθε βράδυ", "αντίγραφο"),
        ("The café uses ＡＰＩ keys", "cafe api"),
        ("The parser is written in C++", "c++"),
    ];
    let index = of(&cases.map(|(text, _)| text));
    for (key, (_, query)) in (0..).zip(cases) {
        assert_eq!(keys(&index, query).first(), Some(&key), "{query}");
    }
}

#[test]
fn a_whole_identifier_comes_before_its_words_however_long_its_note() {
    for (query, whole, rivals) in [
        ("4.2.10", "4.2.10", ["10.4.2", "1.4.2.10"]),
        ("4.2.10", "gateway:v4.2.10", ["4.2.100 or 10", "4 2 10"]),
        ("auth/rotate.py", "src/auth/rotate.py", ["rotate/auth.py", "auth py rotate"]),
        ("src/a.py", "(`./src/a.py`)", ["old/src/a.py", "a/src.py"]),
        ("src/auth/a.py", r"src\auth\a.py", ["auth/src/a.py", "src auth"]),
        ("max_retries", "config.MAX_RETRIES", ["retries_max", "max retries"]),
        ("parseConfig", "parseConfig()", ["parse config", "configParse"]),
        ("auth-service", "auth-service", ["auth-service-v2", "service auth"]),
        ("git branch -D", "git branch -D", ["git branch -d", "branch d git"]),
        ("is 10.0.1.2 up?", "10.0.1.2:80", ["10.0.2.1", "10.1.0.2"]),
    ] {
        let long = format!("Since last spring every release has been held back by {whole}.");
        assert_eq!(keys(&of(&[&long, rivals[0], rivals[1]]), query)[0], 0, "{query}");
    }
}

#[test]
fn a_heavier_field_ranks_higher() {
    let mut index = Index::default();
    index.extend([(0, ["lint", "other"]), (1, ["other", "lint"])].map(|(key, texts)| Document {
        key,
        vector: [0; 16],
        partition: SHARED,
        texts: texts.map(str::to_owned),
    }));
    assert_eq!(keys(&index, "lint"), [0, 1]);
}

#[test]
fn an_index_that_was_saved_between_additions_ranks_as_one_made_at_once() {
    let texts: Vec<_> = (0..20)
        .map(|n| format!("cache {} {}", "queue ".repeat(n % 3), "x ".repeat(n % 4)))
        .collect();
    let mut index = Index::default();
    for (key, text) in (0..).zip(&texts) {
        if key % 3 == 0 {
            (_, index) = Index::decode_with_stamp(&index.encode_with("stamp")).unwrap();
        }
        index.extend([document(key, text)]);
    }
    let at_once = of(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(keys(&index, "cache queue").len(), 20);
    assert_eq!(keys(&index, "cache queue"), keys(&at_once, "cache queue"));
}

#[test]
fn a_saved_index_with_any_byte_changed_or_cut_is_refused() {
    let bytes = of(&["alpha beta"]).encode_with("7");
    assert_eq!(Index::decode_with_stamp(&bytes).unwrap().0, "7");
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 0x10;
        assert!(Index::decode_with_stamp(&changed).is_none());
        assert!(Index::decode_with_stamp(&bytes[..place]).is_none());
    }
}

#[test]
fn meaning_finds_what_shares_no_word_and_a_text_with_no_vector_still_matches() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("vectors");
    let rows: [(_, &[f32]); 3] =
        [([0; 16], &[1.0, 0.1]), ([1; 16], &[0.2, 1.0]), ([2; 16], &[-1.0, 0.0])];
    vectors::append(&file, &rows).unwrap();
    let mut stored = Vectors::new([file]);
    stored.refresh();
    let index = of(&["close", "loose", "opposite", "price"]);
    let meaning = Meaning { model_id: String::new(), whole: vec![1.0, 0.0], words: Vec::new() };
    let vector_of = |number: usize| stored.get(&index.keys()[number].1);
    let hits = index.search(&SCORING, "price", Bounds::default(), Some((&meaning, vector_of)));
    let hits: Vec<_> = hits.map(|hit| (hit.key, hit.is_guess)).collect();
    assert_eq!(hits, [(3, false), (0, false), (1, true)]);
}

#[test]
fn damage_to_a_file_of_vectors_loses_only_the_rows_that_it_touches() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("vectors");
    let add = |key| vectors::append(&file, &[([key; 16], &[0.6, -0.8])]).unwrap();
    let held = |stored: &mut Vectors| {
        stored.refresh();
        (0..5).filter(|key| stored.get(&[*key; 16]).is_some()).collect::<Vec<u8>>()
    };
    (0..3).for_each(add);
    let mut bytes = fs::read(&file).unwrap();
    bytes[36] ^= 1;
    bytes.pop();
    fs::write(&file, bytes).unwrap();
    let mut stored = Vectors::new([file.clone()]);
    assert_eq!(held(&mut stored), [1]);
    add(3);
    assert_eq!(held(&mut stored), [1, 3]);
    assert!((stored.get(&[3; 16]).unwrap().cosine_with(&[0.0, -2.0]) - 0.8).abs() < 0.01);

    fs::write(&file, vectors::without(&file, |key| key[0] == 1)).unwrap();
    assert_eq!(held(&mut stored), [3]);
    fs::write(&file, "not vectors at all").unwrap();
    add(4);
    assert_eq!(held(&mut stored), [4]);
}

#[test]
fn statements_that_disagree_are_never_repeats_however_close_their_vectors() {
    for (left, right) in [
        ("The API listens on port 8000", "The API listens on port 9000"),
        ("Delete branches with `git branch -d`", "Delete branches with `git branch -D`"),
        ("We use pnpm, not npm", "We use npm, not pnpm"),
        ("Push directly to main", "Don't push directly to main"),
        ("Releases go out on Friday", "Releases go out on Monday"),
        ("Releases go out on Friday morning", "Releases go out on Monday evening"),
        ("Run the tests with `make check`", "Tests are run with `make`"),
        ("The gateway calls the billing service", "The billing service calls the gateway"),
        ("Copy the data from staging to production", "Copy the data from production to staging"),
        ("Node must be >= 20", "Node must be <= 20"),
        ("Caching is enabled in staging", "Caching is disabled in staging"),
        ("Caching is enabled in staging", "In staging we keep caching disabled by default"),
        ("We use Redis for the session cache", "We stopped using Redis for the session cache"),
        (
            "It is safe to run the reset script",
            "It is safe to run the reset script only on staging",
        ),
        ("Run the linter before each commit", "After each commit, always run the linter too"),
    ] {
        for cosine in [None, Some(0.99)] {
            assert_ne!(compare(left, right, cosine).0, Likeness::Repeat, "{left} / {right}");
        }
        assert_eq!(compare(left, right, Some(0.9)).0, Likeness::Variant, "{left} / {right}");
    }
}

#[test]
fn a_rewording_is_a_repeat_and_another_subject_is_not() {
    let fact = "Run the tests with `make check`";
    for other in ["Tests are run with make check.", "To run the tests, `make check`"] {
        assert_eq!(compare(fact, other, None).0, Likeness::Repeat, "{other}");
    }
    let reworded = "`make check` executes the whole test suite";
    assert_ne!(compare(fact, reworded, None).0, Likeness::Repeat);
    assert_eq!(compare(fact, reworded, Some(0.85)).0, Likeness::Repeat);
    assert_eq!(compare(fact, "Run the server with Docker", Some(0.3)).0, Likeness::Related);
    assert_eq!(
        compare("The API uses port 8000", "The API uses port 9000", None).0,
        Likeness::Variant
    );
}

#[test]
fn another_partition_neither_matches_nor_sways_a_score() {
    let scores = |others: u64| {
        let mut index = of(&["red kite", "blue boat"]);
        index.extend([Document { partition: 1, ..document(2, "red boat") }]);
        index.extend(
            (3..3 + others).map(|key| Document { partition: 2, ..document(key, "red car") }),
        );
        let bounds = Bounds { partition: Some(1), ..Bounds::default() };
        let no_meaning = None::<(_, fn(usize) -> Option<Vector<'static>>)>;
        let hits = index.search(&SCORING, "red boat", bounds, no_meaning);
        hits.map(|hit| (hit.key, hit.score)).collect::<Vec<_>>()
    };
    assert_eq!(scores(0).iter().map(|hit| hit.0).collect::<Vec<_>>(), [2, 1, 0]);
    assert_eq!(scores(50), scores(0));
}
