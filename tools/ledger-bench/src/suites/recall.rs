//! Ranked recall: through a running MCP server, and as a whole command.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
    time::Duration,
};

use credence::Ledger;
use ledger_format::{Body, Reader};
use serde_json::{Value, json};

use crate::{
    Bench, Result,
    bench::{Project, median, peak_megabytes, succeed},
    workload,
};

const SERVER_BELIEFS: u64 = 100_000;
const COMMAND_BELIEFS: u64 = 10_000;
const QUERIES: usize = 201;
const SAMPLE_EVENTS: u64 = 2_000;
const MODEL_FOLDER: &str = "target/model";

pub fn run(bench: &Bench) -> Result<()> {
    let small = with_beliefs(bench, COMMAND_BELIEFS)?;
    as_a_command(bench, &small)?;
    let large = with_beliefs(bench, SERVER_BELIEFS)?;
    if let Ok(model) = fs::canonicalize(MODEL_FOLDER) {
        let sample = bench.project(SAMPLE_EVENTS)?;
        succeed(bench.credence(&sample.root, &["model", "install"]).arg(model))?;
        succeed(&mut bench.credence(&sample.root, &["model", "index"]))?;
        for (project, target) in [(&small, "15 ms"), (&large, "25 ms")] {
            copy_vectors(&sample, project)?;
            hybrid(bench, project, target)?;
        }
        succeed(&mut bench.credence(&sample.root, &["model", "remove"]))?;
    } else {
        eprintln!("No hybrid rows: {MODEL_FOLDER} is missing. .ci/setup.d/recall.sh fetches it.");
    }
    in_a_server(bench, &large)
}

fn hybrid(bench: &Bench, project: &Project, target: &str) -> Result<()> {
    let opening = median(5, || succeed(&mut bench.credence(&project.root, &["status"])))?;
    let name = |work: &str| format!("Hybrid, {} beliefs: {work}", project.beliefs.len());
    let show =
        |work, measured, target| bench.ratio(&name(work), measured, "`status`", opening, target);
    let mut server = Server::start(bench, project)?;
    let first = server.call("recall", json!({"query": question(0)}))?;
    if first["ranking"] != "hybrid" || first["missing_vectors"] != 0 {
        return Err(format!("not fully indexed: {first}").into());
    }
    show("MCP `recall`, top 10 with a synced receipt", server.time(QUERIES, question)?, target);
    let mut notes = (1_000_000..).map(workload::statement);
    let remember = || server.call("remember", json!({"statement": notes.next()}));
    show("MCP `remember`", median(51, remember)?, "20 ms");
    if let Some(megabytes) = peak_megabytes(&server.process) {
        let measured = format!("{megabytes:.0} MB");
        bench.row(&name("the server's peak memory"), measured, "300 MB", megabytes / 300.0, "1");
    }
    server.stop()?;

    let (input, mut sessions) = (bench.folder()?.join("call.json"), 0..);
    let hook = || {
        let session = sessions.next().unwrap_or_default();
        let (id, prompt) = (format!("session-{session}"), question(session));
        let call =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": id, "prompt": prompt});
        fs::write(&input, call.to_string())?;
        let mut hook = bench.credence(&project.root, &["hook", "claude"]);
        hook.env_remove("CLAUDE_PROJECT_DIR").stdin(fs::File::open(&input)?);
        let reply = String::from_utf8(succeed(&mut hook)?.stdout)?;
        if reply.contains("vouched by") { Ok(()) } else { Err(reply.into()) }
    };
    show("the prompt hook, as a whole process", median(21, hook)?, "150 ms");
    Ok(())
}

/// Gives each claim of `project` one of `sample`'s real vectors, in turn. A search costs the same
/// whichever it is, and making 100,000 would take ten minutes.
fn copy_vectors(sample: &Project, project: &Project) -> Result<()> {
    const HEADER_BYTES: usize = 16;
    const ROW_BYTES: usize = 16 + 4 + 384 + 4;
    let folder = |project: &Project| -> Result<_> {
        Ok(Ledger::open(&project.root)?.status()?.paths.journal.with_file_name("vectors"))
    };
    let mut files = fs::read_dir(folder(sample)?)?.flatten();
    let file = files.find(|it| it.file_name().to_string_lossy().ends_with("-internal"));
    let file = file.ok_or("the sample has no vectors")?;
    let source = fs::read(file.path())?;
    let (header, rows) = source.split_at(HEADER_BYTES);
    let (mut rows, mut bytes) = (rows.chunks_exact(ROW_BYTES).cycle(), header.to_vec());
    for event in Reader::new(BufReader::new(fs::File::open(&project.export)?)) {
        let event = event?;
        if let Some(Body::Claim(_)) = event.body() {
            let values = &rows.next().ok_or("no row")?[16..ROW_BYTES - 4];
            let row = [&event.envelope().id.0, values].concat();
            bytes.extend(row.iter().chain(&crc32fast::hash(&row).to_le_bytes()));
        }
    }
    let target = folder(project)?;
    fs::create_dir_all(&target)?;
    Ok(fs::write(target.join(file.file_name()), bytes)?)
}

fn as_a_command(bench: &Bench, project: &Project) -> Result<()> {
    let time = |runs, arguments: &[&str]| {
        median(runs, || succeed(&mut bench.credence(&project.root, arguments)))
    };
    let (words, beliefs) = (question(0), project.beliefs.len());
    let top_ten = ["recall", &words, "--limit", "10"];
    let opening = time(21, &["status"])?;
    let show = |work: &str, measured, target| {
        let work = format!("`recall`, {beliefs} beliefs: {work}");
        bench.ratio(&work, measured, "`status`", opening, target);
    };
    show("first query, which builds the index", time(1, &top_ten)?, "");
    show("top 10", time(21, &top_ten)?, "100 ms");
    let budgeted = [&top_ten[..], &["--budget-tokens", "300"]].concat();
    show("top 10, with a budget that needs the tokenizer", time(21, &budgeted)?, "");
    Ok(())
}

fn in_a_server(bench: &Bench, project: &Project) -> Result<()> {
    let opening = median(5, || succeed(&mut bench.credence(&project.root, &["status"])))?;
    let show = |work: &str, measured, target| {
        let work = format!("MCP `recall`, {} beliefs: {work}", project.beliefs.len());
        bench.ratio(&work, measured, "`status`", opening, target);
    };
    let mut server = Server::start(bench, project)?;
    show("first query, which builds the index", server.time(1, question)?, "");
    show("top 10, each with a synced receipt", server.time(QUERIES, question)?, "5 ms");

    let policy = bench.folder()?.join("policy.toml");
    fs::write(&policy, "receipts = false\n")?;
    let mut set_policy = bench.credence(&project.root, &["policy", "set"]);
    succeed(set_policy.arg(policy).arg("--key").arg(&project.reviewer_key))?;
    show("top 10 after letting go of the store", server.time(1, question)?, "");
    show("top 10, receipts off", server.time(QUERIES, question)?, "5 ms");
    let common = |number| format!("service module {}", question(number));
    show("the same with two words that every belief has", server.time(QUERIES, common)?, "");
    server.stop()
}

/// The workload's share of beliefs is measured on a sample, with a little to spare.
pub(super) fn with_beliefs(bench: &Bench, beliefs: u64) -> Result<Project> {
    let sample = workload::generate(10_000, None, std::io::sink())?.len() as u64;
    bench.project(beliefs * 10_200 / sample)
}

/// A subject, a verb and an object, one of which is in about a fifth of the beliefs.
pub(super) fn question(number: u64) -> String {
    let statement = workload::statement(number);
    let words: Vec<_> = statement.split(' ').collect();
    format!("how does the {} {} {}?", words[1], words[3], words[4])
}

struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    sent: u64,
}

impl Server {
    fn start(bench: &Bench, project: &Project) -> Result<Self> {
        let mut command = bench.credence(&project.root, &["mcp"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or("no output")?);
        Ok(Self { process, replies, sent: 0 })
    }

    /// The median time from request to parsed answer, with other words each time.
    fn time(&mut self, runs: usize, words: impl Fn(u64) -> String) -> Result<Duration> {
        median(runs, || {
            let answer =
                self.call("recall", json!({"query": words(self.sent + 1), "limit": 10}))?;
            match answer["accepted"].as_array().map(Vec::len) {
                Some(10) => Ok(()),
                _ => Err(format!("not ten beliefs: {answer}").into()),
            }
        })
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        self.sent += 1;
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        let request =
            json!({"jsonrpc": "2.0", "id": self.sent, "method": "tools/call", "params": params});
        let mut input = self.process.stdin.as_ref().ok_or("no input")?;
        input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let mut reply: Value = serde_json::from_str(&line)?;
        if reply["result"].is_null() || reply["result"]["isError"] == true {
            return Err(line.into());
        }
        Ok(reply["result"]["structuredContent"].take())
    }

    fn stop(mut self) -> Result<()> {
        self.process.stdin.take();
        self.process.wait()?;
        Ok(())
    }
}
