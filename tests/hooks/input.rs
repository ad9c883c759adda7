use std::{
    io::{Read, Write},
    process::{Child, Stdio},
};

use serde_json::json;

use crate::{
    client::{Client, Effect},
    common::Sandbox,
};

fn spawn(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command(&["hook", "claude"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn any_number_of_byte_order_marks_is_skipped() {
    let sandbox = Sandbox::new();
    let call = json!({"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "credence review"}});
    for marks in 0..3 {
        let input = format!("{}{call}\r\n", "\u{feff}".repeat(marks));
        let run = Client { name: "cursor", ..Client::claude(&sandbox) }.send(input.as_bytes());
        assert!(run.code == 0 && run.stdout.contains("\"deny\""), "{run:?}");
    }
}

#[test]
fn input_that_cannot_be_read_exits_2_with_a_reason() {
    let sandbox = Sandbox::new();
    let inputs: [&[u8]; 7] = [
        b"",
        b"{",
        b"[]",
        b"{}",
        b"\xff\xfe",
        b"{\"hook_event_name\": 1}",
        b"{\"hook_event_name\": \"PreToolUse\"}",
    ];
    for client in Client::all(&sandbox) {
        for input in inputs {
            let run = client.send(input);
            assert!(
                run.code == 2 && run.stdout.is_empty() && run.stderr.contains("input"),
                "{run:?}"
            );
        }
    }
}

#[test]
fn an_event_that_is_not_hooked_passes() {
    let sandbox = Sandbox::new();
    assert_eq!(Client::claude(&sandbox).event("Stop", json!({})), Effect::default());
}

#[test]
fn input_that_never_comes_exits_2() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox);
    let _open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn the_output_ends_while_the_input_is_still_open() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    let mut child = spawn(&sandbox);
    let mut input = child.stdin.take().unwrap();
    input.write_all(br#"{"hook_event_name": "SessionStart"}"#).unwrap();
    // This returns only when no process is left that holds the pipe.
    let mut reply = String::new();
    child.stdout.take().unwrap().read_to_string(&mut reply).unwrap();
    assert!(child.wait().unwrap().success() && reply.contains("Use pnpm"));
}
