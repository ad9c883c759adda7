//! Ranked recall: through a running MCP server, and as a whole command.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    Bench, Result,
    bench::{Project, median, succeed},
    workload,
};

const SERVER_BELIEFS: u64 = 100_000;
const COMMAND_BELIEFS: u64 = 10_000;
const QUERIES: usize = 201;

pub fn run(bench: &Bench) -> Result<()> {
    as_a_command(bench, &with_beliefs(bench, COMMAND_BELIEFS)?)?;
    in_a_server(bench, &with_beliefs(bench, SERVER_BELIEFS)?)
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
fn with_beliefs(bench: &Bench, beliefs: u64) -> Result<Project> {
    let sample = workload::generate(10_000, None, std::io::sink())?.len() as u64;
    bench.project(beliefs * 10_200 / sample)
}

/// A subject, a verb and an object, one of which is in about a fifth of the beliefs.
fn question(number: u64) -> String {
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
            self.sent += 1;
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            let arguments = json!({"query": words(self.sent), "limit": 10});
            let params = json!({"name": "recall", "arguments": arguments, "_meta": meta});
            let request = json!({"jsonrpc": "2.0", "id": self.sent, "method": "tools/call", "params": params});
            let mut input = self.process.stdin.as_ref().ok_or("no input")?;
            input.write_all(format!("{request}\n").as_bytes())?;
            let mut line = String::new();
            self.replies.read_line(&mut line)?;
            let reply: Value = serde_json::from_str(&line)?;
            match reply["result"]["structuredContent"]["accepted"].as_array().map(Vec::len) {
                Some(10) => Ok(()),
                _ => Err(format!("not ten beliefs: {line}").into()),
            }
        })
    }

    fn stop(mut self) -> Result<()> {
        self.process.stdin.take();
        self.process.wait()?;
        Ok(())
    }
}
