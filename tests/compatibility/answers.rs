//! Plays `script.txt`, and requires every exit code, JSON field and MCP argument that the release
//! gave for it. Fields may be added.
//!
//! After adding a step, record again with `CREDENCE_RELEASED` set to the release's program.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, succeeds, text},
    recorded,
};

/// What an answer has, as `path` for each field and `path:type` for each value that is not null.
type Shape = BTreeSet<String>;

#[test]
fn every_released_exit_code_field_and_tool_argument_is_still_there() {
    if let Ok(released) = std::env::var("CREDENCE_RELEASED") {
        let lines = play(released)
            .into_iter()
            .map(|(step, shape)| format!("{step}\t{}\n", Vec::from_iter(shape).join(" ")));
        return fs::write(recorded("answers.tsv"), lines.collect::<String>()).unwrap();
    }
    let now = play(env!("CARGO_BIN_EXE_credence").into());
    let released = fs::read_to_string(recorded("answers.tsv")).unwrap();
    assert_eq!(now.len(), released.lines().count(), "the script and its record differ");
    let mut broken = Vec::new();
    for ((step, shape), line) in now.iter().zip(released.lines()) {
        let then: Shape = line.split_once('\t').unwrap().1.split(' ').map(str::to_owned).collect();
        let newly_required = shape.difference(&then).filter(|it| it.starts_with("required:"));
        let newly_required = newly_required.filter(|it| {
            // Inside a new argument, anything may be required.
            it["required:".len()..]
                .rsplit_once('.')
                .is_some_and(|(parent, _)| then.contains(parent))
        });
        let lost = then.difference(shape).filter(|it| !it.starts_with("required:"));
        let changes = Vec::from_iter(lost.chain(newly_required).map(String::as_str));
        if !changes.is_empty() {
            broken.push(format!("{step}\n    {}", changes.join(" ")));
        }
    }
    assert!(broken.is_empty(), "lost, or newly required:\n{}", broken.join("\n"));
}

struct Player {
    sandbox: Sandbox,
    program: String,
    variables: BTreeMap<String, String>,
}

fn play(program: String) -> Vec<(String, Shape)> {
    let sandbox = Sandbox::new();
    let variables = [("HOME", sandbox.home()), ("FIXTURES", recorded(".."))];
    let variables = variables.map(|(name, path)| (name.into(), path.display().to_string())).into();
    let mut player = Player { sandbox, program, variables };
    let script = fs::read_to_string(recorded("script.txt")).unwrap();
    let steps = script.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    steps.filter_map(|step| Some((step.to_owned(), player.step(step)?))).collect()
}

impl Player {
    fn step(&mut self, step: &str) -> Option<Shape> {
        let (action, kept) = step.split_once(" => ").unwrap_or((step, ""));
        let fill = |word: String| {
            self.variables
                .iter()
                .fold(word, |word, (name, it)| word.replace(&format!("${name}"), it))
        };
        let words: Vec<String> = shlex::split(action).unwrap().into_iter().map(fill).collect();
        let mut shape = Shape::new();
        let answer: Value = match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["write", path, lines @ ..] => {
                self.sandbox.write(path, lines.join("\n") + "\n");
                return None;
            }
            ["git", arguments @ ..] => {
                succeeds(self.sandbox.program("git").args(arguments));
                return None;
            }
            ["credence", arguments @ ..] => {
                let mut command = self.sandbox.program(&self.program);
                let run = Run::from(command.arg("--json").args(arguments).output().unwrap());
                shape.insert(format!("exit={}", run.code));
                serde_json::from_str(&run.stdout).unwrap_or_default()
            }
            ["tool", name, arguments] => {
                let arguments: Value = serde_json::from_str(arguments).unwrap();
                let result = self.mcp("tools/call", json!({"name": name, "arguments": arguments}));
                shape.insert(format!("isError={}", result["isError"]));
                serde_json::from_str(&text(&result["content"][0]["text"])).unwrap()
            }
            ["tools"] => {
                for tool in self.mcp("tools/list", json!({}))["tools"].as_array().unwrap() {
                    let name = text(&tool["name"]);
                    add_schema(&tool["inputSchema"], &name, true, &mut shape);
                    add_schema(&tool["outputSchema"], &format!("{name}>"), false, &mut shape);
                }
                return Some(shape);
            }
            _ => panic!("not a step: {step}"),
        };
        for (name, pointer) in kept.split(' ').filter_map(|it| it.split_once('=')) {
            let value = answer.pointer(pointer).unwrap_or_else(|| panic!("{step}: {answer}"));
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            self.variables.insert(name.into(), value.trim_end().into());
        }
        if let Some(code) = answer["error"]["code"].as_str() {
            shape.insert(format!("code={code}"));
        }
        add_value(&answer, "", &mut shape);
        Some(shape)
    }

    /// The result of one request, to a server of its own.
    fn mcp(&self, method: &str, params: Value) -> Value {
        let mut command = self.sandbox.program(&self.program);
        command.args(["mcp", "--session", "tuesday"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        for message in [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
        ] {
            writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        let lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
        let mut replies = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let reply = replies.find(|reply| reply["id"] == 2);
        server.wait().unwrap();
        reply.expect("the server ended")["result"].take()
    }
}

fn add_value(value: &Value, path: &str, shape: &mut Shape) {
    let kind = match value {
        Value::Null => None,
        Value::Bool(_) => Some("boolean"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        Value::Array(items) => {
            items.iter().for_each(|item| add_value(item, &format!("{path}[]"), shape));
            Some("array")
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| add_value(it, &format!("{path}.{name}"), shape));
            Some("object")
        }
    };
    shape.insert(path.replace(' ', "_"));
    shape.extend(kind.map(|kind| format!("{}:{kind}", path.replace(' ', "_"))));
    shape.remove("");
}

fn add_schema(schema: &Value, path: &str, is_input: bool, shape: &mut Shape) {
    let each = |key| match &schema[key] {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    };
    shape.insert(path.to_owned());
    shape.extend(each("type").iter().map(|kind| format!("{path}:{}", text(kind))));
    shape.extend(each("enum").iter().chain(each("const")).map(|value| format!("{path}={value}")));
    if is_input {
        shape.extend(each("required").iter().map(|it| format!("required:{path}.{}", text(it))));
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        add_schema(property, &format!("{path}.{name}"), is_input, shape);
    }
    each("items").iter().for_each(|it| add_schema(it, &format!("{path}[]"), is_input, shape));
    each("oneOf").iter().chain(each("anyOf")).for_each(|it| add_schema(it, path, is_input, shape));
}
