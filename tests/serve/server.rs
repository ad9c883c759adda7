//! A running `credence serve`, and a client for it.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, ChildStdout, Stdio},
};

use serde_json::Value;

use crate::common::{Sandbox, text};

pub struct Server {
    pub process: Child,
    pub output: BufReader<ChildStdout>,
    /// All of its first line.
    pub announced: Value,
    pub url: String,
    client: ureq::Agent,
}

impl Server {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::run(sandbox, &[&["serve", "--listen", "127.0.0.1:0"], flags].concat())
    }

    #[track_caller]
    pub fn run(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["--json"], arguments].concat());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, mut line) =
            (BufReader::new(process.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        let announced: Value = serde_json::from_str(&line).unwrap();
        let url = match announced["address"].as_str() {
            Some(address) => format!("http://{address}"),
            None => text(&announced["url"]).split("/#").next().unwrap().to_owned(),
        };
        let client =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { process, output, announced, url, client }
    }

    /// The status and the answer. None if the server is gone.
    pub fn try_post(&self, secret: &str, path: &str, body: &Value) -> Option<(u16, Value)> {
        let request =
            self.client.post(format!("{}{path}", self.url)).content_type("application/json");
        let request = request.header("Accept", "application/json, text/event-stream");
        let mut response = request
            .header("Authorization", format!("Bearer {secret}"))
            .send(body.to_string())
            .ok()?;
        let answer = response.body_mut().read_to_string().ok()?;
        Some((response.status().as_u16(), serde_json::from_str(&answer).unwrap_or(answer.into())))
    }

    #[track_caller]
    pub fn post(&self, secret: &str, path: &str, body: Value) -> (u16, Value) {
        self.try_post(secret, path, &body).unwrap()
    }

    #[track_caller]
    pub fn ok(&self, secret: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.post(secret, path, body);
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    /// Requires an error that gives a next step, and gives its status and code.
    #[track_caller]
    pub fn refuses(&self, secret: &str, path: &str, body: Value) -> String {
        let (status, answer) = self.post(secret, path, body);
        assert!(
            answer["error"]["hint"].as_str().is_some_and(|it| !it.is_empty()),
            "{path}: {answer}"
        );
        format!("{status} {}", text(&answer["error"]["code"]))
    }

    pub fn get(&self, path: &str) -> String {
        self.client
            .get(format!("{}{path}", self.url))
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap()
    }

    /// The whole reply to a request with just these lines in its head.
    pub fn raw(&self, lines: &[&str]) -> String {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream
            .write_all(format!("{}\r\nConnection: close\r\n\r\n", lines.join("\r\n")).as_bytes())
            .unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[track_caller]
pub fn new_token(sandbox: &Sandbox, name_and_flags: &[&str]) -> String {
    text(&sandbox.ok(&[&["token", "new"], name_and_flags].concat())["token"])
}
