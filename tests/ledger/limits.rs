//! Input past each limit of `docs/limits.md` gets its answer within a cap on memory and on time.
//!
//! The caps only guard against a crash or a hang: a process that meets one is killed, and fails its row.

use std::fs::{self, File};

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
    let sandbox = Sandbox::with_ledger();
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
        (&remember(&long, cited), vec![], 2, "16384"),
        (&remember("a", &cited.repeat(257)), vec![], 2, "257 citations"),
        (&remember("a", &format!("{cited}{long}")), vec![], 2, "65536"),
        ("remember a --evidence tool_result:f", vec![("f", Sparse(1 << 40))], 2, "268435456"),
        (&format!("recall {long}"), vec![], 2, "16384"),
        (&format!("context find {long}"), vec![], 2, "4096"),
    ]);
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
    let (glob, task_settings) = (nested("{", "*}", 100_000), ".claude/context-firewall.local.md");
    check(vec![
        (scan, vec![("CLAUDE.md", Sparse(1 << 40))], 1, "too-large"),
        (scan, vec![("CLAUDE.md", Endless)], 1, "external"),
        ("--json scan --strict --provider cursor", assets, 1, "268435456 bytes in all"),
        (scan, chain, 1, "1,001 files"),
        (scan, file(rule, front_matter(aliases().repeat(5))), 1, "not YAML"),
        (scan, file(rule, front_matter(format!("a: {}\n", nested("[", "]", 200)))), 1, "not YAML"),
        (scan, file(".claude/settings.json", nested("[", "]", 10_000)), 1, "does not parse"),
        (
            scan,
            file(".codex/config.toml", format!("a = {}", nested("[", "]", 10_000))),
            1,
            "does not parse",
        ),
        (scan, file("opencode.json", json!({"instructions": [glob]})), 1, "opencode.json"),
        ("setup claude", vec![(".claude/settings.json", Sparse(1 << 40))], 2, "4194304"),
        ("task new -q a -i a", vec![(task_settings, Sparse(1 << 40))], 2, "1048576"),
        ("task new -q a -i a", file(task_settings, front_matter(aliases())), 2, "is not valid"),
    ]);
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
        (verify, result(lines("a"), 1, "a", Sparse(17 << 20)), 0, "span is over"),
        (verify, query("$".to_owned() + &"..*".repeat(12), deep()), 0, "too much work"),
        (verify, query("$".to_owned() + &"[0,0]".repeat(60), deep()), 0, "too much work"),
        (verify, query("$[?$[*]]".into(), list(100_000)), 0, "too much work"),
        (verify, query("$".to_owned() + &nested("[?@", "]", 40), deep()), 0, "6 brackets"),
        (verify, query("$[?".to_owned() + &"(".repeat(100_000), deep()), 0, "1024 bytes"),
        (verify, query("$[?match(@, 'a')]".into(), deep()), 0, "regular expression"),
        (verify, query("$".into(), list(MIB)), 0, "1000000 JSON values"),
        (verify, symbol(Sparse(17 << 20)), 0, "4194304"),
        (verify, symbol(Text(nested("function a(){", "}", 10_000))), 1, "no such symbol"),
    ]);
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
            call(json!({"command": "env sh -c ".repeat(100)}).to_string()),
            0,
            "too many shells",
        ),
        ("mcp", request(list(7 * MIB)), 0, "-32600"),
        ("mcp", request(nested("[", "]", 10_000)), 0, r#""id":3,"result""#),
    ]);
}
