//! An OpenAI-compatible endpoint as the worker, played by a stand-in on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc::{Receiver, channel},
    thread,
};

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, text},
    support::*,
};

/// Gives each request the next status and body; status 0 is silence. Returns its URL, and the head
/// and body of each request.
fn stand_in(answers: Vec<(u16, String)>) -> (String, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, requests)) =
        (format!("http://{}/v1", listener.local_addr().unwrap()), channel());
    thread::spawn(move || {
        for (status, answer) in answers {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).unwrap() > 0 {}
            let length = head.lines().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let body = serde_json::from_reader(stream.by_ref().take(length.unwrap())).unwrap();
            _ = sender.send((head, body));
            // The client may hang up first.
            _ = match status {
                0 => stream.read_to_end(&mut Vec::new()).map(drop),
                _ => write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} X\r\nlocation: /moved\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
                    answer.len()
                ),
            };
        }
    });
    (url, requests)
}

fn completion(reply: Value, finish_reason: &str) -> (u16, String) {
    (200, json!({"choices": [{"finish_reason": finish_reason, "message": {"content": reply.to_string()}}]}).to_string())
}

#[test]
fn the_request_carries_a_strict_schema_and_the_key_and_is_retried() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "port = 80\n");
    let (url, requests) = stand_in(vec![
        (503, "busy".into()),
        completion(json!({"claims": [claim("The port is 80", 1, "80")]}), "stop"),
    ]);
    let spec = aside(&sandbox, "spec.json", spec("a.txt", &[]));
    let arguments =
        ["task", "run", &spec, "--endpoint", &url, "--model", "small", "--api-key-env", "KEY"];
    assert_eq!(sandbox.error(2, &arguments), "invalid-worker");
    let output = sandbox.command(&arguments).env("KEY", "test-key").output().unwrap();
    assert_eq!(statements(&serde_json::from_slice(&output.stdout).unwrap()), ["The port is 80"]);

    let (head, body) = requests.try_iter().nth(1).unwrap();
    assert!(
        head.starts_with("POST /v1/chat/completions ") && head.contains("Bearer test-key"),
        "{head}"
    );
    assert!(text(&body["messages"][1]["content"]).contains("HTTP 503: busy"));
    let schema = &body["response_format"]["json_schema"]["schema"];
    let citation = &schema["properties"]["claims"]["items"]["properties"]["evidence"]["items"];
    assert_eq!(citation["properties"]["source"]["enum"], json!(["a.txt"]));
    assert_eq!(citation["required"], json!(["source", "start", "end", "quote", "whole_symbol"]));
    assert_eq!((&body["model"], &schema["additionalProperties"]), (&json!("small"), &json!(false)));
}

#[test]
fn each_failure_is_tried_twice_and_then_named_as_a_gap() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "port = 80\n");
    for (answer, timeout, cause) in [
        ((401, json!({"error": {"message": "bad key"}}).to_string()), "60", "HTTP 401: bad key"),
        ((307, String::new()), "60", "HTTP 307"),
        ((200, "<html>".into()), "60", "holds no message"),
        ((200, " ".repeat(2 << 20)), "60", "sent more than"),
        (completion(json!({"claims": []}), "length"), "60", "cut off"),
        (completion(json!({"answer": 80}), "stop"), "60", "unknown field `answer`"),
        ((0, String::new()), "1", "took more than 1 s"),
    ] {
        let (url, _) = stand_in(vec![answer; 2]);
        let result =
            run_with(&sandbox, &spec("a.txt", &[]), 1, &["--endpoint", &url, "--timeout", timeout]);
        has_gap(&result, &["a.txt lines 1-1: not read, after a retry", cause]);
    }
}

#[test]
fn an_image_is_sent_only_to_a_worker_that_takes_images_and_is_cited_by_its_hash() {
    let sandbox = Sandbox::new();
    sandbox.write("shot.png", b"\x89PNG\r\n\x1a\n");
    let mut seen = claim("The chart rises", 0, "");
    seen["evidence"][0]["source"] = "shot.png".into();
    let (url, requests) = stand_in(vec![completion(json!({"claims": [seen]}), "stop")]);
    let spec = sandbox.ok(&["task", "new", "-q", "What does it show?", "-i", "shot.png"]);
    has_gap(&run_with(&sandbox, &spec, 0, &["--endpoint", &url]), &["shot.png", "takes no images"]);
    let result = run_with(&sandbox, &spec, 0, &["--endpoint", &url, "--images"]);
    let (_, body) = requests.try_recv().unwrap();
    assert_eq!(
        body["messages"][1]["content"][1]["image_url"]["url"],
        "data:image/png;base64,iVBORw0KGgo="
    );
    verify(&sandbox, &result, "ok");
    sandbox.write("shot.png", b"\x89PNG\r\n\x1b\n");
    verify(&sandbox, &result, "failed");
}
