//! Recall by meaning: with a model of a few words that is made here, and with the real one.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    thread,
};

use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, column, files_under, repository, shared, succeeds, text},
    mcp_client::Client,
};

const WIDTH: usize = 8;

/// A model with no layers, in which the words of each group mean the same.
fn small_model(sandbox: &Sandbox, name: &str, groups: [&[&str]; 3]) -> String {
    let row =
        |axis: usize| (0..WIDTH).map(move |at| [1.0_f32, -1.0][at % 2] * f32::from(at / 2 == axis));
    let mut words = vec![("[UNK]", WIDTH), ("[CLS]", 3), ("[SEP]", WIDTH)];
    words.extend(
        (0..).zip(groups).flat_map(|(axis, group)| group.iter().map(move |it| (*it, axis))),
    );
    let tensors: [(&str, Vec<usize>, Vec<f32>); 5] = [
        (
            "word_embeddings.weight",
            vec![words.len(), WIDTH],
            words.iter().flat_map(|it| row(it.1)).collect(),
        ),
        ("position_embeddings.weight", vec![128, WIDTH], vec![0.0; 128 * WIDTH]),
        ("token_type_embeddings.weight", vec![1, WIDTH], vec![0.0; WIDTH]),
        ("LayerNorm.weight", vec![WIDTH], vec![1.0; WIDTH]),
        ("LayerNorm.bias", vec![WIDTH], vec![0.0; WIDTH]),
    ];
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, values) in tensors {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header[format!("embeddings.{name}")] =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    let weights = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": 1,
        "num_attention_heads": 1, "num_hidden_layers": 0, "vocab_size": words.len(),
        "max_position_embeddings": 128, "type_vocab_size": 1, "layer_norm_eps": 1e-12,
    });
    let special = |id: usize| {
        json!({"id": id, "content": words[id].0, "special": true, "single_word": false,
            "lstrip": false, "rstrip": false, "normalized": false})
    };
    let vocabulary: Value = (0_u32..).zip(&words).map(|(id, (word, _))| (*word, id)).collect();
    let tokenizer = json!({
        "added_tokens": [special(0), special(1), special(2)],
        "padding": {"strategy": {"Fixed": 128}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary},
    });
    let folder = sandbox.home().join(name);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(folder.join("model.safetensors"), weights).unwrap();
    sandbox.outside(name)
}

fn install_small(sandbox: &Sandbox) -> Value {
    let folder =
        small_model(sandbox, "small", [&["price", "cents"], &["ship", "releases"], &["lint"]]);
    sandbox.ok(&["model", "install", &folder])
}

/// The ranking, and the best match.
fn best(sandbox: &Sandbox, query: &str) -> (String, Option<String>) {
    let answer = sandbox.ok(&["recall", query]);
    (text(&answer["ranking"]), column(&answer["accepted"], "belief_id").into_iter().next())
}

/// Answers a request for any file with `folder`'s file of that name.
fn mirror_of(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = Path::new(request[0].split(' ').nth(1).unwrap());
            let body = fs::read(folder.join(path.file_name().unwrap())).unwrap();
            let head = format!(
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                body.len()
            );
            _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
        }
    });
    url
}

fn install_from(sandbox: &Sandbox, mirror: &str) -> Run {
    sandbox
        .command(&["--json", "model", "install"])
        .env("HF_ENDPOINT", mirror)
        .output()
        .unwrap()
        .into()
}

#[test]
fn an_answer_says_how_it_was_ranked_from_installation_to_removal() {
    let sandbox = Sandbox::with_ledger();
    let cents = sandbox.promoted("Amounts are cents");
    assert!(sandbox.run(&["recall", "price"]).stdout.contains("credence model install"));
    assert_eq!(sandbox.error(2, &["model", "index"]), "no-model");

    assert_eq!(install_small(&sandbox)["missing_vectors"], 1);
    assert_eq!(best(&sandbox, "price"), ("keyword".to_owned(), None));
    let releases = sandbox.promoted("Weekly releases");
    assert_eq!(best(&sandbox, "ship"), ("hybrid".to_owned(), Some(releases)));
    let answer = sandbox.ok(&["recall", "amounts"]);
    assert_eq!(
        (&answer["missing_vectors"], &answer["accepted"][0]["belief_id"]),
        (&json!(1), &json!(cents))
    );
    assert!(text(&answer["ranking_notice"]).contains("credence model index"));

    assert_eq!(sandbox.ok(&["model", "index"])["embedded"], 1);
    sandbox.ok(&["rebuild"]);
    assert_eq!(best(&sandbox, "price"), ("hybrid".to_owned(), Some(cents.clone())));
    let file = sandbox.write("in.jsonl", json!({"statement": "Always lint"}).to_string());
    sandbox.ok(&["import", file.to_str().unwrap(), "--format", "jsonl"]);
    assert_eq!(sandbox.ok(&["model", "status"])["vectors"], 3);

    sandbox.ok(&["model", "remove"]);
    assert_eq!(best(&sandbox, "amounts"), ("keyword".to_owned(), Some(cents)));
}

#[test]
fn a_damaged_or_different_model_falls_back_to_keywords_and_loses_nothing() {
    let sandbox = Sandbox::with_ledger();
    let weights = Path::new(&text(&install_small(&sandbox)["path"])).join("model.safetensors");
    let cents = sandbox.promoted("Amounts are cents");
    let mut server = Client::connect(&sandbox, &[]);
    assert_eq!(server.call("recall", json!({"query": "price"}))["ranking"], "hybrid");

    let mut bytes = fs::read(&weights).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&weights, bytes).unwrap();
    let answer = server.call("recall", json!({"query": "amounts"}));
    assert_eq!(
        (&answer["ranking"], &answer["accepted"][0]["belief_id"]),
        (&json!("keyword"), &json!(cents))
    );
    assert!(text(&answer["ranking_notice"]).contains("damaged"));
    assert_eq!(sandbox.exits(1, &["model", "status"])["installed"], false);
    sandbox.remember("A note is still written");

    sandbox.ok(&["model", "install", &small_model(&sandbox, "other", [&["a"], &["b"], &["c"]])]);
    assert_eq!(best(&sandbox, "amounts"), ("keyword".to_owned(), Some(cents.clone())));
    sandbox.ok(&["model", "install", &sandbox.outside("small")]);
    assert_eq!(best(&sandbox, "price"), ("hybrid".to_owned(), Some(cents)));
}

#[test]
fn a_download_or_folder_that_is_not_the_model_installs_nothing() {
    let sandbox = Sandbox::with_ledger();
    let id = install_small(&sandbox)["id"].clone();
    let refused = install_from(&sandbox, &mirror_of(sandbox.home().join("small")));
    assert!(refused.code == 1 && refused.stdout.contains("model-digest"), "{refused:?}");
    assert_eq!(sandbox.error(2, &["model", "install", "no-such-model"]), "unknown-model");
    fs::write(sandbox.home().join("small/model.safetensors"), [0xff; 64]).unwrap();
    assert_eq!(sandbox.error(2, &["model", "install", &sandbox.outside("small")]), "bad-model");
    assert_eq!(sandbox.ok(&["model", "status"])["id"], id);
}

#[test]
fn vectors_keep_to_the_gate_and_erasure_removes_them() {
    let sandbox = Sandbox::with_ledger();
    install_small(&sandbox);
    sandbox.set_policy("[context_policies.notes]\nroles = ['agent']\nown_unverified = true\n");
    let cents = sandbox.promoted("Amounts are cents");
    let ask = || sandbox.ok(&["recall", "price", "--policy", "notes", "--limit", "1"]);
    let before = ask();
    let secret = sandbox.belief("The price is secret", &["--sensitivity", "secret"]);
    assert_eq!(
        (&ask()["accepted"], &ask()["rejected"]),
        (&before["accepted"], &before["rejected"])
    );
    sandbox.remember("price price");
    assert_eq!(ask()["accepted"], before["accepted"]);

    let claim = text(&sandbox.ok(&["show", &secret])["claim_id"]).replace('-', "");
    let has_vector = || {
        let files = files_under(&sandbox.path_of("journal").with_file_name("vectors"));
        files.values().any(|bytes| hex::encode(bytes).contains(&claim))
    };
    assert!(has_vector());
    sandbox.ok(&["erase", &secret, "--reason", "private"]);
    assert!(!has_vector());
    assert_eq!(best(&sandbox, "price"), ("hybrid".to_owned(), Some(cents)));
}

#[test]
fn context_find_matches_by_meaning() {
    let sandbox = Sandbox::with_ledger();
    install_small(&sandbox);
    for (name, about) in [("money", "Count cents"), ("friday", "Make releases")] {
        let skill = format!("---\nname: {name}\ndescription: {about}\n---\nDo it well.\n");
        sandbox.write(&format!(".claude/skills/{name}/SKILL.md"), skill);
    }
    sandbox.approve(&[]);
    let found = sandbox.ok(&["context", "find", "price"]);
    assert_eq!(found["ranking"], "hybrid");
    assert!(text(&found["results"][0]["path"]).contains("money"), "{found}");
}

#[test]
#[ignore = "needs the model in target/model, Python and ../shared"]
fn the_published_model_answers_paraphrases() {
    let sandbox = Sandbox::with_ledger();
    let installed = install_from(&sandbox, &mirror_of(repository("target/model")));
    assert!(installed.stdout.contains("all-MiniLM-L6-v2"), "{installed:?}");
    sandbox.promoted("Static checks (Ruff, Prettier) run through prek");
    sandbox.promoted("Backups are made on Fridays");
    let answer = sandbox.promoted("Amounts are stored as integer cents");
    assert_eq!(best(&sandbox, "where do we keep money values").1, Some(answer));

    let mut evaluate = sandbox.program(shared("cases/recall/eval_recall.py"));
    evaluate.env("CREDENCE", env!("CARGO_BIN_EXE_credence")).env("EVAL_HOME", sandbox.home());
    let report = succeeds(evaluate.arg(shared("cases/recall/coding.jsonl")));
    for (row, least) in [("coding/paraphrase", 0.92), ("coding/exact", 1.0)] {
        let line = report.lines().find(|line| line.trim().starts_with(row)).unwrap();
        let recall: f64 = line.split_whitespace().nth(2).unwrap().parse().unwrap();
        assert!(recall >= least, "{report}");
    }
}
