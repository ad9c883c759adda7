//! An OpenAI-compatible endpoint as the worker, played by a stand-in on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::mpsc::{Receiver, channel},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    common::{Sandbox, succeeds, text},
    support::*,
};

/// Gives each request the next status and body; status 0 is silence. Returns its URL, and the head
/// and body of each request.
fn stand_in(answers: Vec<(u16, String)>) -> (String, Receiver<(String, Value)>) {
    let mut answers = answers.into_iter();
    serve(|stream| stream, move |_| answers.next().unwrap_or((500, String::new())))
}

/// As [`stand_in`], over what `wrap` makes of a connection. Status 429 asks for a wait of 2 s.
fn serve<S: Read + Write>(
    wrap: impl Fn(TcpStream) -> S + Send + 'static,
    mut answer: impl FnMut(&Value) -> (u16, String) + Send + 'static,
) -> (String, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, requests)) =
        (format!("http://{}/v1", listener.local_addr().unwrap()), channel());
    thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, mut head) = (BufReader::new(wrap(stream.unwrap())), String::new());
            while !head.ends_with("\r\n\r\n")
                && stream.read_line(&mut head).is_ok_and(|read| read > 0)
            {}
            let length = head.lines().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let Some(length) = length else { continue };
            let body = serde_json::from_reader(stream.by_ref().take(length)).unwrap();
            let (status, answer) = answer(&body);
            _ = sender.send((head, body));
            let header = if status == 429 { "retry-after: 2" } else { "location: /moved" };
            // The client may hang up first.
            _ = match status {
                0 => stream.read_to_end(&mut Vec::new()).map(drop),
                _ => write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} X\r\n{header}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
                    answer.len()
                ),
            };
        }
    });
    (url, requests)
}

fn port_is_80() -> (u16, String) {
    completion(json!({"claims": [claim("The port is 80", 1, "80")]}), "stop")
}

fn with_a_port() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "port = 80\n");
    sandbox
}

#[track_caller]
fn assert_answers(url: &str) {
    let result = run_with(&with_a_port(), &spec("a.txt", &[]), 0, &["--endpoint", url]);
    assert_eq!(statements(&result), ["The port is 80"]);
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

#[test]
fn a_parameter_that_the_model_refuses_is_left_out() {
    let (url, requests) = serve(
        |stream| stream,
        |body| {
            let message = if !body["max_tokens"].is_null() {
                "'max_tokens' is not supported. Use 'max_completion_tokens'."
            } else if !body["temperature"].is_null() {
                "'temperature' does not support 0 with this model."
            } else if body["response_format"]["type"] == "json_schema" {
                "This response_format type is unavailable"
            } else {
                return port_is_80();
            };
            (400, json!({"error": {"message": message}}).to_string())
        },
    );
    assert_answers(&url);
    let (_, body) = requests.try_iter().last().unwrap();
    assert!(body["max_completion_tokens"].as_u64() > Some(20_000));
    assert!(text(&body["messages"][0]["content"]).contains("whole_symbol"));
}

#[test]
fn a_model_gets_room_to_reason_and_its_thoughts_are_passed_over() {
    let (url, _) = serve(
        |stream| stream,
        |body| {
            let reply = json!({"claims": [claim("The port is 80", 1, "80")]});
            let (finish, content) = match body["max_tokens"].as_u64().unwrap() {
                ..20_000 => ("length", "<think>Let me".into()),
                _ => ("stop", format!("<think>Let me see</think>\n```json\n{reply}\n```")),
            };
            (
                200,
                json!({"choices": [{"finish_reason": finish, "message": {"content": content}}]})
                    .to_string(),
            )
        },
    );
    assert_answers(&url);
}

#[test]
fn a_busy_endpoint_is_left_alone_for_as_long_as_it_asks() {
    let mut first = None;
    let (url, requests) = serve(
        |stream| stream,
        move |_| {
            let is_early =
                first.get_or_insert_with(Instant::now).elapsed() < Duration::from_secs(2);
            if is_early { (429, String::new()) } else { port_is_80() }
        },
    );
    assert_answers(&url);
    assert_eq!(requests.try_iter().count(), 2);
}

#[test]
fn an_azure_url_keeps_its_query_and_gets_its_key_header() {
    let sandbox = with_a_port();
    let (url, requests) = stand_in(vec![port_is_80()]);
    let (spec, url) =
        (aside(&sandbox, "spec.json", spec("a.txt", &[])), url + "/deployments/d?api-version=1");
    succeeds(
        sandbox
            .command(&["task", "run", &spec, "--endpoint", &url, "--api-key-env", "KEY"])
            .env("KEY", "k"),
    );
    let (head, _) = requests.try_recv().unwrap();
    assert!(head.starts_with("POST /v1/deployments/d/chat/completions?api-version=1 "), "{head}");
    assert!(head.contains("api-key: k\r\n"), "{head}");
}

#[test]
#[ignore = "needs openssl"]
#[allow(deprecated, reason = "ring is the one provider that is built")]
fn a_private_authority_is_trusted_only_when_it_is_named() {
    use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

    let sandbox = with_a_port();
    for rest in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let arguments =
            format!("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 {rest}");
        succeeds(sandbox.program("openssl").args(arguments.split_whitespace()));
    }
    let file = |name| sandbox.root().join(name);
    let (chain, key) = (
        CertificateDer::from_pem_file(file("server.pem")),
        PrivateKeyDer::from_pem_file(file("server.key")),
    );
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config =
        std::sync::Arc::new(config.with_single_cert(vec![chain.unwrap()], key.unwrap()).unwrap());
    let tls = move |stream| {
        rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream)
    };
    let url = serve(tls, |_| port_is_80()).0.replace("http:", "https:");

    let spec = spec("a.txt", &[]);
    has_gap(&run_with(&sandbox, &spec, 1, &["--endpoint", &url]), &["certificate"]);
    let mut command =
        sandbox.command(&["task", "run", &aside(&sandbox, "spec.json", &spec), "--endpoint", &url]);
    assert!(succeeds(command.env("SSL_CERT_FILE", file("ca.pem"))).contains("The port is 80"));
    let workers = aside(
        &sandbox,
        "workers.toml",
        format!("[workers.own]\nurl = '{url}'\nca_file = {:?}", file("ca.pem")),
    );
    let result = run_with(&sandbox, &spec, 0, &["--workers", &workers, "--worker", "own"]);
    assert_eq!(statements(&result), ["The port is 80"]);
}
