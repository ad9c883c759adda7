//! What the server refuses, and how it stops.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{
    common::{Sandbox, column, text},
    server::{Server, new_token},
};

#[test]
fn only_its_own_names_and_pages_reach_it() {
    let sandbox = Sandbox::with_ledger();
    let flags = ["--allow-host", "ledger.internal", "--public-url", "HTTPS://Review.example:443/"];
    let server = Server::start(&sandbox, &flags);
    assert_eq!(server.announced["url"], "https://review.example");
    let cases: [(&[&str], &str); 9] = [
        (&["Host: localhost:1"], "200"),
        (&["Host: 10.0.0.7:7733"], "200"),
        (&["Host: LEDGER.internal"], "200"),
        (&["Host: review.example", "Origin: https://review.example"], "200"),
        (&["Host: rebound.example"], "403"),
        (&["Host: localhost.rebound.example"], "403"),
        (&["Host: localhost:1", "Origin: http://localhost:2"], "403"),
        (&["Host: localhost:1", "Origin: null"], "403"),
        (&[], "403"),
    ];
    for (headers, status) in cases {
        let reply = server.raw(&[&["GET / HTTP/1.1"], headers].concat());
        assert_eq!(&reply[9..12], status, "{headers:?}");
        assert!(
            reply.contains("content-security-policy: default-src 'none';")
                && !reply.contains("unsafe-")
        );
    }
    assert!(
        server
            .raw(&["GET /http/app/../../../Cargo.toml HTTP/1.1", "Host: localhost"])
            .contains(" 404 ")
    );
}

#[test]
fn a_browser_that_comes_by_number_is_sent_to_localhost() {
    let sandbox = Sandbox::with_ledger();
    let server = Server::start(&sandbox, &[]);
    let address = text(&server.announced["address"]);
    let reply = server.raw(&["GET / HTTP/1.1", &format!("Host: {address}")]);
    assert!(
        reply.contains(&format!("location: {}\r\n", text(&server.announced["url"]))),
        "{reply}"
    );
    assert_eq!(sandbox.error(3, &["serve", "--listen", &address]), "listen");
}

#[test]
fn too_much_is_refused_before_it_is_read_and_too_often_is_told_to_wait() {
    let sandbox = Sandbox::with_ledger();
    let (server, token) =
        (Server::start(&sandbox, &["--max-rate", "1"]), new_token(&sandbox, &["bot"]));
    let authorised = format!("Authorization: Bearer {token}");
    let head =
        ["POST /v1/remember HTTP/1.1", "Host: localhost", &authorised, "Content-Length: 3000000"];
    assert!(server.raw(&head).starts_with("HTTP/1.1 413"));
    let is_limited = |_| server.post(&token, "/v1/nothing", json!({})).0 == 429;
    assert!((0..1_000).any(is_limited));
    server.ok(&new_token(&sandbox, &["other"]), "/v1/recall", json!({}));
}

#[test]
fn after_a_refusal_a_connection_stays_usable_or_is_said_to_close() {
    let sandbox = Sandbox::with_ledger();
    let server = Server::start(&sandbox, &[]);
    let next = "{}GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    for path in ["/v1/recall", "/mcp", "/review/keys", "/nowhere", "/healthz"] {
        let mut stream = TcpStream::connect(text(&server.announced["address"])).unwrap();
        let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n");
        stream.write_all(head.as_bytes()).unwrap();
        // Many clients send the body apart from the head.
        thread::sleep(Duration::from_millis(50));
        _ = stream.write_all(next.as_bytes());
        let mut replies = String::new();
        _ = stream.read_to_string(&mut replies);
        let refusal = replies.split("\r\n\r\n").next().unwrap();
        assert!(refusal.starts_with("HTTP/1.1 4"), "{path}: {replies}");
        assert!(
            replies.contains("HTTP/1.1 200") || refusal.contains("connection: close"),
            "{path}: {replies}"
        );
    }
}

#[cfg(unix)]
#[test]
fn stopped_or_killed_under_load_it_loses_no_acknowledged_write() {
    use rustix::process::{Pid, Signal, kill_process};

    let sandbox = Sandbox::with_ledger();
    let (token, mut acknowledged) = (new_token(&sandbox, &["bot"]), BTreeSet::new());
    for (round, signal) in [Signal::KILL, Signal::TERM, Signal::KILL].into_iter().enumerate() {
        let (mut server, (sender, written)) = (Server::start(&sandbox, &[]), mpsc::channel());
        thread::scope(|scope| {
            for client in 0..32 {
                let (server, token, sender) = (&server, &token, sender.clone());
                scope.spawn(move || {
                    let note =
                        |number| json!({"statement": format!("Note {round} {client} {number}")});
                    let answers = (0..)
                        .map_while(|number| server.try_post(token, "/v1/remember", &note(number)));
                    answers
                        .for_each(|(_, answer)| sender.send(text(&answer["belief_id"])).unwrap());
                });
            }
            drop(sender);
            acknowledged.extend(written.iter().take(100));
            kill_process(Pid::from_child(&server.process), signal).unwrap();
        });
        acknowledged.extend(written);
        assert_eq!(server.process.wait().unwrap().success(), signal == Signal::TERM);
    }
    let logged =
        BTreeSet::from_iter(column(&sandbox.ok(&["log", "--kind", "adopt"])["events"], "event_id"));
    assert!(acknowledged.len() >= 300 && acknowledged.is_subset(&logged));
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}
