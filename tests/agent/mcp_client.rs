//! A bare JSON-RPC client, so that the server is tested where no SDK is installed.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::common::{Sandbox, text};

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    sent: u64,
}

impl Client {
    /// Starts the server, and sends nothing.
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["mcp"], flags].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server, sent: 0 }
    }

    /// Starts the server, and shakes hands as revision 2025-11-25 does.
    pub fn connect(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::connect_as(sandbox, flags, "test", json!({}))
    }

    pub fn connect_as(sandbox: &Sandbox, flags: &[&str], name: &str, capabilities: Value) -> Self {
        let mut client = Self::start(sandbox, flags);
        let about = json!({"name": name, "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": about});
        assert_eq!(client.request("initialize", hello)["result"]["protocolVersion"], "2025-11-25");
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        client
    }

    pub fn process(&self) -> &Child {
        &self.server
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params});
        self.write(&request.to_string());
        self.sent
    }

    /// Answers the next message, which must be the server's request for `method`.
    pub fn answer(&mut self, method: &str, result: Value) {
        let line = self.replies.by_ref().lines().next().unwrap().unwrap();
        let request: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(request["method"], method, "{request}");
        self.write(&json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string());
    }

    /// The reply with this id. Replies before it are dropped.
    pub fn reply_to(&mut self, id: u64) -> Value {
        let lines = self.replies.by_ref().lines();
        let mut replies = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == id).expect("the server ended")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.reply_to(id)
    }

    /// Requires success, with the same whole answer as text and as structure.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let (result, as_text) = self.attempt(tool, arguments);
        assert_eq!((&result["isError"], &result["structuredContent"]), (&json!(false), &as_text));
        as_text
    }

    /// Requires an error with a next step, and gives it.
    #[track_caller]
    pub fn fail(&mut self, tool: &str, arguments: Value) -> Value {
        let (result, mut as_text) = self.attempt(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        assert!(!text(&as_text["error"]["hint"]).is_empty());
        as_text["error"].take()
    }

    /// Closes the server's input, and gives its exit code.
    pub fn close(&mut self) -> Option<i32> {
        self.server.stdin.take();
        self.server.wait().unwrap().code()
    }

    #[track_caller]
    fn attempt(&mut self, tool: &str, arguments: Value) -> (Value, Value) {
        let mut reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let as_text = serde_json::from_str(&text(&reply["result"]["content"][0]["text"])).unwrap();
        (reply["result"].take(), as_text)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
    }
}
