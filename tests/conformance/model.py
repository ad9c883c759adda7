"""A stand-in model on loopback. It plays a script, and keeps every request that it is sent."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

# The answer to a request that is no agent's turn, as when a client compacts its history.
SUMMARY = "<state_snapshot>SUMMARISED</state_snapshot>"


@dataclass(frozen=True)
class Call:
    """The model calls a tool. `tool` is its name, or how the name of an MCP tool ends."""

    tool: str
    arguments: Json
    # How full the model reports its context to be.
    context_tokens: int = 100


@dataclass(frozen=True)
class Say:
    """The model ends its turn."""

    text: str = "Done."
    context_tokens: int = 100


Step = Call | Say


@dataclass
class Model:
    steps: list[Step]
    url: str = ""
    # Every request, and those among them that offer tools: an agent's turns.
    requests: list[str] = field(default_factory=list)
    turns: list[str] = field(default_factory=list)

    def answer(self, path: str, body: str) -> tuple[str, str]:
        """The content type and the text of the reply."""
        request = json.loads(body)
        self.requests.append(body)
        if "count_tokens" in path or "countTokens" in path:
            return "application/json", json.dumps({"input_tokens": 100, "totalTokens": 100})
        step: Step = Say(SUMMARY)
        if request.get("tools") and request.get("tool_choice") != {"type": "none"}:
            self.turns.append(body)
            step = self.steps.pop(0) if self.steps else Say()
        number = len(self.requests)
        if "/messages" in path:
            events = anthropic_events(step, request, number)
        elif "/responses" in path:
            events = openai_events(step, request, number)
        elif "stream" in path:
            events = [gemini_reply(step, request)]
        else:
            return "application/json", json.dumps(gemini_reply(step, request))
        lines = [
            (f"event: {it['type']}\n" if "type" in it else "") + f"data: {json.dumps(it)}\n\n"
            for it in events
        ]
        return "text/event-stream", "".join(lines)


@contextmanager
def serve(steps: Sequence[Step]) -> Iterator[Model]:
    model = Model(list(steps))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/mcp":
                return self.send_error(404)
            kind, text = model.answer(self.path, body)
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


def offered(call: Call, names: Sequence[str]) -> str:
    """The client's name for the tool. One that is not on offer is called all the same."""
    ending = (name for name in names if name.endswith(call.tool))
    return call.tool if call.tool in names else next(ending, call.tool)


def anthropic_events(step: Step, request: Json, number: int) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    if isinstance(step, Call):
        name = offered(step, [tool["name"] for tool in request["tools"]])
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        delta = {"type": "text_delta", "text": step.text}
    usage = {"input_tokens": step.context_tokens, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    stop = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {
            "type": "message_start",
            "message": {**message, "model": request["model"], "usage": usage},
        },
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(step: Step, request: Json, number: int) -> list[Json]:
    item: Json
    if isinstance(step, Call):
        # Codex groups an MCP server's tools in a namespace.
        spaces = {
            tool.get("name", ""): group["name"] if "tools" in group else None
            for group in request["tools"]
            for tool in group.get("tools", [group])
        }
        name = offered(step, list(spaces))
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        item |= {"namespace": spaces.get(name), "arguments": json.dumps(step.arguments)}
    else:
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    tokens = step.context_tokens
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def gemini_reply(step: Step, request: Json) -> Json:
    part: Json
    if isinstance(step, Call):
        tools = [tool for it in request["tools"] for tool in it.get("functionDeclarations", [])]
        name = offered(step, [tool["name"] for tool in tools])
        part = {"functionCall": {"name": name, "args": step.arguments}}
    else:
        part = {"text": step.text}
    tokens = step.context_tokens
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 1},
    }
