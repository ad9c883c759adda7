//! The OpenAPI document, made from the same schemas as the tools are.

use serde_json::{Map, Value, json};

use super::{agents::SESSION_HEADER, reply::JSON};
use crate::mcp::tools::Entry;

const FAILURES: [(&str, &str); 9] = [
    ("400", "The request is not valid."),
    ("401", "The token is missing, wrong or revoked."),
    ("403", "A rule refused it, or it names another scope than the token's."),
    ("404", "There is no such belief or memory, as far as this agent may know."),
    ("408", "The request did not arrive in time."),
    ("409", "The ledger needs `credence upgrade` for this."),
    ("413", "It is over a limit."),
    ("429", "There were too many requests."),
    ("503", "The store is busy, or cannot be used."),
];

pub(super) fn document<'a>(tools: impl Iterator<Item = &'a Entry>) -> Value {
    let mut paths: Map<_, _> = tools
        .map(|tool| (format!("/v1/{}", tool.listing.name), json!({"post": operation(tool)})))
        .collect();
    let health =
        json!({"type": "object", "properties": {"ok": {"const": true}}, "required": ["ok"]});
    let health = json!({
        "operationId": "healthz",
        "summary": "Whether the server answers",
        "security": [],
        "responses": {"200": response("It does.", health)},
    });
    paths.insert("/healthz".to_owned(), json!({"get": health}));
    let text = json!({"type": "string"});
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Credence",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "An agent's way to the ledger. Every read passes the gate. `/mcp` speaks MCP's Streamable HTTP, with the same token.",
        },
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From `credence token new NAME`."}},
            "schemas": {"Failure": {
                "type": "object",
                "required": ["error"],
                "properties": {"error": {
                    "type": "object",
                    "required": ["code", "message", "hint"],
                    "properties": {"code": text, "message": text, "hint": text},
                }},
            }},
        },
    })
}

fn operation(Entry { listing, .. }: &Entry) -> Value {
    let failure = |(status, meaning): (&str, &str)| {
        (status.to_owned(), response(meaning, json!({"$ref": "#/components/schemas/Failure"})))
    };
    let done = ("200".to_owned(), response("Done.", json!(listing.output_schema)));
    json!({
        "operationId": listing.name,
        "summary": listing.title,
        "description": listing.description,
        "parameters": [{
            "name": SESSION_HEADER,
            "in": "header",
            "description": "The conversation that this belongs to, by which `credence trace` follows what it was served.",
            "schema": {"type": "string", "maxLength": 128},
        }],
        "requestBody": {"required": true, "content": {JSON: {"schema": listing.input_schema}}},
        "responses": Map::from_iter([done].into_iter().chain(FAILURES.map(failure))),
    })
}

fn response(description: &str, schema: Value) -> Value {
    json!({"description": description, "content": {JSON: {"schema": schema}}})
}
