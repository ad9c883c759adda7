//! Input past each limit of `docs/limits.md` gets its answer within a cap on memory and on time.
//!
//! The caps only guard against a crash or a hang: a process that meets one is killed, and fails its row.

use std::fs::{self, File};

use base64::{Engine, prelude::BASE64_STANDARD};
use ledger_format::Envelope;
use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

const CAPS: [&str; 4] = ["--data=1500000000", "--cpu=60", "--fsize=400000000", "--core=0"];
const MIB: usize = 1 << 20;

/// A command; the files that it finds, of which `stdin` is its standard input; its exit code; and
/// words that it must print.
type Row<'a> = (&'a str, Vec<(&'a str, Content)>, i32, &'a str);

enum Content {
    Text(String),
    /// So many bytes, which take no room on the disk.
    Sparse(u64),
    /// A link to `/dev/zero`.
    Endless,
}
use Content::{Endless, Sparse, Text};

fn check(rows: Vec<Row>) {
    check_in(&Sandbox::with_ledger(), rows);
}

fn check_in(sandbox: &Sandbox, rows: Vec<Row>) {
    sandbox.write("checkpoint", sandbox.run(&["checkpoint"]).stdout);
    let mut wrong = Vec::new();
    for (number, (arguments, files, code, words)) in rows.into_iter().enumerate() {
        let mut command = sandbox.program("prlimit");
        command.args(CAPS).arg(env!("CARGO_BIN_EXE_credence")).args(arguments.split(' '));
        // Otherwise the allocator's first, untouched gigabyte would count against the cap.
        command.env("MIMALLOC_ARENA_RESERVE", "64MiB");
        let mut put = Vec::new();
        for (name, content) in files {
            let before = fs::read(sandbox.root().join(name)).ok();
            let path = sandbox.write(name, "");
            match content {
                Text(text) => fs::write(&path, text),
                Sparse(bytes) => File::create(&path).unwrap().set_len(bytes),
                Endless => {
                    fs::remove_file(&path).and(std::os::unix::fs::symlink("/dev/zero", &path))
                }
            }
            .unwrap();
            if name == "stdin" {
                command.stdin(File::open(&path).unwrap());
            }
            put.push((path, before));
        }
        let run = Run::from(command.output().unwrap());
        let printed = run.stdout + &run.stderr;
        if run.code != code || !printed.contains(words) {
            wrong.push(format!("row {number}, `{arguments}`: exit {}: {printed:.700}", run.code));
        }
        for (path, before) in put {
            fs::remove_file(&path).unwrap();
            before.into_iter().for_each(|bytes| fs::write(&path, bytes).unwrap());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}

fn file(name: &str, text: impl ToString) -> Vec<(&str, Content)> {
    vec![(name, Text(text.to_string()))]
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}0{}", open.repeat(depth), close.repeat(depth))
}

fn list(items: usize) -> String {
    format!("[{}0]", "0,".repeat(items))
}

/// One line of YAML whose aliases stand for nine to the tenth values.
fn aliases() -> String {
    let level = |n: usize| format!("&a{} [{}], ", n + 1, format!("*a{n}, ").repeat(9));
    format!("key: [&a0 x, {}]\n", (0..10).map(level).collect::<String>())
}

fn spec(field: &str, value: Value) -> Vec<(&'static str, Content)> {
    let mut spec = json!({
        "version": "TaskSpec.v1", "task_id": "t", "objective": "o", "questions": ["What?"], "constraints": {},
        "inputs": [{"type": "file", "path": "checkpoint"}], "output_schema": "SubResult.v1", "risk_level": "low",
    });
    spec[field] = value;
    file("spec", spec)
}

/// A result that cites `source` so many times, and that file.
fn result(
    locator: Value,
    times: usize,
    source: &'static str,
    content: Content,
) -> Vec<(&'static str, Content)> {
    let evidence = vec![json!({"source": source, "locator": locator, "quote": "a"}); times];
    let result = json!({
        "version": "SubResult.v1", "task_id": "t", "status": "ok", "coverage": {"inputs_scanned": []},
        "answers": [{"question": "q", "summary": "", "claims": [{"claim": "c", "confidence": 1, "evidence": evidence}]}],
    });
    vec![("result", Text(result.to_string())), (source, content)]
}

#[test]
#[ignore = "needs prlimit"]
fn ledgers_keys_and_policies() {
    let (line, mebibyte) = ("over the limit of 16 MiB", "over the limit of 1048576 bytes");
    let remember = |text: &str, evidence: &str| format!("remember {text}{evidence}");
    let (long, cited) = ("x".repeat(70_000), " --evidence tool_result:a");
    let prove = "prove check f --checkpoint checkpoint";
    let braces = nested("{", "}", 100_000);
    check(vec![
        ("verify /dev/zero", vec![], 1, line),
        ("restore /dev/zero", vec![], 1, line),
        ("merge /dev/zero", vec![], 1, line),
        ("scan --from f", vec![("f", Sparse(1 << 40))], 1, line),
        ("verify f", file("f", nested("[", "]", MIB)), 1, "not an event"),
        ("verify --checkpoint /dev/zero", vec![], 2, mebibyte),
        (prove, vec![("f", Endless)], 2, "over the limit of 33554432 bytes"),
        (prove, file("f", list(MIB)), 2, "1000000 JSON values"),
        (prove, file("f", nested("{\"a\":", "}", 10_000)), 2, "recursion limit"),
        ("key add /dev/zero --name a --role probe", vec![], 2, "over the limit of 65536 bytes"),
        ("status", vec![(".credence/config.toml", Endless)], 2, mebibyte),
        (
            "status",
            file(".credence/config.toml", format!("a = {}", nested("[", "]", 10_000))),
            2,
            "config.toml",
        ),
        ("-C inner status", vec![("inner/.git", Endless)], 2, "credence init"),
        ("policy set /dev/zero", vec![], 2, mebibyte),
        ("policy set f", file("f", "a.".repeat(10_000) + "a = 1"), 2, "policy is not valid"),
        ("policy set f", file("f", format!("[files]\nexclude = ['{braces}']")), 2, "1024 bytes"),
        (
            "policy set f",
            file("f", format!("[files]\nexclude = {:?}", ["a"; 1_001])),
            2,
            "1000 patterns",
        ),
        (&remember(&long, cited), vec![], 2, "16384"),
        (&remember("a", &cited.repeat(257)), vec![], 2, "257 citations"),
        (&remember("a", &format!("{cited}{long}")), vec![], 2, "65536"),
        ("remember a --evidence tool_result:f", vec![("f", Sparse(1 << 40))], 2, "268435456"),
        (&format!("recall {long}"), vec![], 2, "16384"),
        (&format!("context find {long}"), vec![], 2, "4096"),
        (&format!("remote set {}", "a".repeat(2_049)), vec![], 2, "too long"),
    ]);
}

#[test]
#[ignore = "needs prlimit"]
fn events_and_groups() {
    let sandbox = Sandbox::with_ledger();
    sandbox.ok(&["export", "export"]);
    let export = fs::read_to_string(sandbox.root().join("export")).unwrap();
    // Encoded here, since `to_bytes` refuses what is past a limit.
    let forged = |change: &dyn Fn(&mut Envelope, usize)| {
        let mut line: Value = serde_json::from_str(export.lines().next().unwrap()).unwrap();
        let bytes = BASE64_STANDARD.decode(line["event"].as_str().unwrap()).unwrap();
        let mut envelope = Envelope::from_bytes(&bytes).unwrap();
        change(&mut envelope, bytes.len());
        let config = bincode::config::standard().with_fixed_int_encoding();
        line["event"] =
            BASE64_STANDARD.encode(bincode::encode_to_vec(envelope, config).unwrap()).into();
        file("f", format!("{line}\n"))
    };
    let of_bytes =
        |bytes: usize| forged(&|event, length| event.body.extend(vec![0; bytes - length]));
    let in_group_of = |events: u32| forged(&|event, _| event.following = events - 1);
    // At the limit, the event gets as far as the check of its signature.
    let (within, past) = ("signature", "over the size limit");
    check_in(
        &sandbox,
        vec![
            ("verify f", of_bytes(4 * MIB), 1, within),
            ("verify f", of_bytes(4 * MIB + 1), 1, past),
            ("verify f", in_group_of(65_536), 1, within),
            ("verify f", in_group_of(65_537), 1, past),
        ],
    );
}

#[test]
#[ignore = "needs prlimit"]
fn context_files() {
    let (scan, rule) = ("scan --strict", ".claude/rules/a.md");
    let front_matter = |yaml: String| format!("---\npaths: [a]\n{yaml}---\n");
    let names: Vec<_> = (0..65).map(|n| format!(".claude/skills/a/assets/{n}.bin")).collect();
    let mut assets = file(".claude/skills/a/SKILL.md", "A skill");
    assets.extend(names.iter().map(|name| (name.as_str(), Sparse(4 << 20))));
    let links: Vec<_> = (0..1000).map(|n| (format!("{n}.md"), format!("@{}.md", n + 1))).collect();
    let mut chain = file("CLAUDE.md", "@0.md");
    chain.extend(links.iter().map(|(name, text)| (name.as_str(), Text(text.clone()))));
    let task_settings = ".claude/context-firewall.local.md";
    check(vec![
        (scan, vec![("CLAUDE.md", Sparse(1 << 40))], 1, "too-large"),
        (scan, vec![("CLAUDE.md", Endless)], 1, "external"),
        ("--json scan --strict --provider cursor", assets, 1, "268435456 bytes in all"),
        (scan, chain, 1, "1,001 files"),
        (scan, file(rule, front_matter(aliases().repeat(5))), 1, "not YAML"),
        (scan, file(rule, front_matter(format!("a: {}\n", nested("[", "]", 200)))), 1, "not YAML"),
        ("setup claude", vec![(".claude/settings.json", Sparse(600 << 10))], 2, "over the limit"),
        ("task new -q a -i a", vec![(task_settings, Sparse(1 << 40))], 2, "1048576"),
        ("task new -q a -i a", file(task_settings, front_matter(aliases())), 2, "is not valid"),
    ]);
}

#[test]
#[ignore = "needs prlimit"]
fn client_settings() {
    let scan = "scan --strict";
    let (long, deep) = ("524288 bytes for settings", "it is nested too deeply");
    let (claude, codex, aider) = (".claude/settings.json", ".codex/config.toml", ".aider.conf.yml");
    let brackets = format!("[{}0]", "[],".repeat(MIB));
    let nest = nested("[", "]", 10_000);
    let globs =
        |glob: String, times| file("opencode.json", json!({"instructions": vec![glob; times]}));
    let folders: serde_json::Map<_, _> = (0..5_001).map(|n| (n.to_string(), json!(true))).collect();
    check(vec![
        (scan, file(claude, &brackets), 1, long),
        (scan, file(".vscode/settings.json", &brackets), 1, long),
        (scan, file(codex, format!("a = {brackets}")), 1, long),
        (scan, file(aider, format!("a: {brackets}")), 1, long),
        (scan, file(claude, &nest), 1, deep),
        (scan, file(codex, format!("a = {nest}")), 1, deep),
        (scan, file(aider, format!("a: {nest}")), 1, deep),
        (scan, globs("*.md".into(), 300_000), 1, long),
        (scan, globs("*".into(), 100_000), 1, "over 5000 paths and globs"),
        (
            scan,
            file(".vscode/settings.json", json!({"chat.promptFilesLocations": folders})),
            1,
            "over 5000",
        ),
        (scan, globs(nested("{", "*}", 100_000), 1), 1, "one of its globs"),
        (scan, globs(nested("{a,", "}", 255), 1), 1, "one of its globs"),
    ]);
}

#[test]
fn no_approval_passes_settings_whose_files_were_not_looked_for() {
    let sandbox = Sandbox::with_ledger();
    let name = |path, times| {
        let prompt = "{file:absent.md}".repeat(times);
        sandbox.write(path, json!({"prompt": prompt, "instructions": ["[draft.md"]}).to_string());
    };
    let approve = || sandbox.run(&["baseline", "approve", "--confirm-reviewed"]);
    name("opencode.json", 2_499);
    name("opencode.jsonc", 2_499);
    approve();
    assert_eq!(sandbox.ok(&["scan", "--strict"])["status"], "pass");

    name("opencode.jsonc", 2_500);
    approve();
    let violations = &sandbox.exits(1, &["scan", "--strict"])["violations"];
    let [violation] = &violations.as_array().unwrap()[..] else { panic!("{violations}") };
    assert_eq!([&violation["code"], &violation["path"]], ["too-large", "opencode.jsonc"]);
}

#[test]
fn an_exclusion_that_cannot_be_used_is_a_warning_and_hides_nothing() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("a/AGENTS.md", "Go fast");
    // A glob as it stands, but not once its last slash is dropped.
    sandbox.write("policy", "[files]\nexclude = ['a\\/']");
    sandbox.ok(&["policy", "set", "policy"]);
    let report = sandbox.exits(1, &["scan", "--strict"]);
    assert_eq!(report["warnings"][0]["code"], "bad-exclusion");
    assert_eq!(report["records"][0]["path"], "a/AGENTS.md");
}

#[test]
#[ignore = "needs prlimit"]
fn imports() {
    let (line, values) = ("is over 16777216 bytes", "1000000 JSON values");
    let entity =
        json!({"type": "entity", "name": "n".repeat(60_000), "observations": vec!["a"; 50_000]});
    let block = format!("---\nid: 1\n{}---\nA memory", aliases().repeat(25));
    check(vec![
        ("import /dev/zero --format jsonl", vec![], 2, line),
        ("import /dev/zero --format mcp-memory", vec![], 2, line),
        ("import /dev/zero --format lodestar", vec![], 2, line),
        ("import /dev/zero --format mem0", vec![], 2, "268435456"),
        ("import /dev/zero --format letta", vec![], 2, "268435456"),
        ("import /dev/zero --format aiwg-baseline", vec![], 2, "67108864"),
        ("import f.md --format claude-memory", vec![("f.md", Endless)], 2, "4194304"),
        ("import f --format zep", file("f", list(2_000_000)), 2, "2000000 records"),
        ("import f --format zep", file("f", nested("[", "]", 10_000)), 2, "recursion limit"),
        (
            "import f --format lodestar",
            file("f", nested("{\"a\":", "}", 10_000)),
            2,
            "recursion limit",
        ),
        ("import f --format jsonl", file("f", list(MIB)), 2, values),
        ("import f --format aiwg-baseline", file("f", list(MIB)), 2, values),
        ("import f --format jsonl", file("f", json!({"statement": "x".repeat(MIB)})), 2, "65536"),
        (
            "import f --format jsonl",
            file("f", json!({"statement": "a", "evidence": vec!["a"; 257]})),
            2,
            "256 items",
        ),
        ("import f --format mcp-memory", file("f", entity), 2, "1024 bytes"),
        ("import f --format mem0", file("f", block), 0, "Imported 1."),
    ]);
}

#[test]
#[ignore = "needs prlimit"]
fn tasks() {
    let (run, verify) = ("task run spec", "task verify result");
    let inputs = |path: String, times| {
        spec("inputs", json!(vec![json!({"type": "file", "path": path}); times]))
    };
    let query = |path: String, json: String| {
        result(json!({"type": "json_path", "source": "a", "path": path}), 1, "a", Text(json))
    };
    let deep = || nested("[", "]", 100);
    let lines = |path: &str| json!({"type": "line_range", "path": path, "start": 1, "end": 1});
    let symbol = |content| {
        result(json!({"type": "symbol_range", "path": "a.js", "symbol": "b"}), 1, "a.js", content)
    };
    check(vec![
        ("task run -", vec![("stdin", Endless)], 2, "16777216"),
        ("task ingest /dev/zero", vec![], 2, "16777216"),
        (verify, file("result", list(MIB)), 2, "1000000 JSON values"),
        ("task save --tool a /dev/zero", vec![], 2, "268435456"),
        (run, inputs("a".into(), 10_001), 2, "to 10000"),
        (run, inputs("a/".repeat(100_000), 1), 2, "to 4096"),
        (run, inputs(nested("{", "}", 1000), 1), 0, "1024 bytes"),
        (run, inputs("/dev/zero".into(), 1), 0, "not read"),
        (run, spec("questions", json!(vec!["a"; 201])), 2, "to 200"),
        (
            run,
            spec("must_cover", json!([{"type": "keyword", "value": "é".repeat(5000)}])),
            2,
            "to 4096",
        ),
        ("task run spec --worker a --workers /dev/zero", inputs("a".into(), 1), 2, "1048576"),
        ("task run spec --command yes", inputs("checkpoint".into(), 1), 1, "\"tool_error\""),
        (verify, result(lines("a"), 10_001, "a", Sparse(1)), 2, "to 10000"),
        (verify, result(lines(&"a/".repeat(100_000)), 1, "a", Sparse(1)), 1, "over 4096 bytes"),
        (verify, result(lines("a"), 1, "a", Text("x".repeat(17 * MIB))), 0, "span is over"),
        (verify, query("$".to_owned() + &"..*".repeat(12), deep()), 0, "too much work"),
        (verify, query("$".to_owned() + &"[0,0]".repeat(60), deep()), 0, "too much work"),
        (verify, query("$[?$[*]]".into(), list(100_000)), 0, "too much work"),
        (verify, query("$".to_owned() + &nested("[?@", "]", 40), deep()), 0, "6 brackets"),
        (verify, query("$[?".to_owned() + &"(".repeat(100_000), deep()), 0, "1024 bytes"),
        (verify, query("$[?match(@, 'a')]".into(), deep()), 0, "regular expression"),
        (verify, query("$".into(), list(MIB)), 0, "1000000 JSON values"),
        (verify, symbol(Text("a".repeat(5 * MIB))), 0, "4194304"),
        (verify, symbol(Text(nested("function a(){", "}", 10_000))), 1, "no such symbol"),
        (verify, symbol(Text("[".repeat(4 * MIB - 1) + "a")), 0, "1500000 steps"),
    ]);
}

#[test]
#[ignore = "needs prlimit"]
fn files_and_diffs_of_a_task() {
    let sandbox = Sandbox::with_ledger();
    sandbox.git(&["commit", "--allow-empty", "--message=Start"]);
    // A diff of a gibibyte, from one blob.
    sandbox.write("blob", ("x".repeat(1_023) + "\n").repeat(1_024));
    let blob = sandbox.git(&["hash-object", "-w", "blob"]);
    let entries: Vec<_> = (0..1_024).map(|n| format!("100644,{},{n}", blob.trim())).collect();
    let entries = entries.iter().flat_map(|entry| ["--cacheinfo", entry]);
    sandbox.git(&["update-index", "--add"].into_iter().chain(entries).collect::<Vec<_>>());
    sandbox.git(&["commit", "--quiet", "--message=Grow"]);
    let diff = json!([{"type": "git_diff", "base": "HEAD~", "head": "HEAD"}]);

    (0..=20_000).for_each(|n| _ = sandbox.write(&format!("many/{n:05}"), ""));
    let inputs = |paths: &[&str]| {
        spec("inputs", paths.iter().map(|path| json!({"type": "file", "path": path})).collect())
    };
    let too_many = inputs(&["checkpoint", "many", "many", "many", "many", "many"]);
    check_in(
        &sandbox,
        vec![
            ("task run spec", spec("inputs", diff), 0, "more than 268435456 bytes"),
            ("task run spec", inputs(&["many"]), 0, "from many/20000 on: over 20000 files"),
            ("task run spec", too_many, 0, "from many/19999 on: the task has over 100000 files"),
        ],
    );
}

#[test]
#[ignore = "needs prlimit"]
fn hooks_and_mcp() {
    let call = |input: String| {
        file(
            "stdin",
            format!(
                r#"{{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{input}}}"#
            ),
        )
    };
    let about = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": about});
    let request = |params: String| {
        let first =
            format!(r#"{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{params}}}"#);
        file(
            "stdin",
            format!("{hello}\n{first}\n{}\n", json!({"jsonrpc": "2.0", "id": 3, "method": "ping"})),
        )
    };
    // A hook that is slow to read its input gives up first, with the same words.
    let unread = "cannot read the hook's input";
    check(vec![
        ("hook claude", vec![("stdin", Endless)], 2, unread),
        ("hook claude", call(list(MIB)), 2, unread),
        ("hook claude", call(nested("[", "]", 10_000)), 2, unread),
        ("hook claude", call(json!({"command": ";".repeat(MIB + 1)}).to_string()), 0, "too long"),
        (
            "hook claude",
            call(json!({"command": "eval ".repeat(100)}).to_string()),
            0,
            "too deeply nested",
        ),
        ("mcp", request(list(7 * MIB)), 0, "-32600"),
        ("mcp", request(nested("[", "]", 10_000)), 0, r#""id":3,"result""#),
    ]);
}
