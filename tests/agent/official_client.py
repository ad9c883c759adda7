"""Drives `credence mcp` with the official MCP client, which checks each result against its schema.

Usage, in a project with a new ledger: official_client.py CREDENCE REVISION [URL TOKEN]
With a URL, it drives `credence serve` instead.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from httpx2 import AsyncClient
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

STATEMENT = "Tests run with make check"
RULE = "# Releases\nTag first.\n"
SPEC = {
    "version": "TaskSpec.v1",
    "task_id": "outage",
    "objective": "Find the timeouts",
    "inputs": [{"type": "file", "path": "app.log"}],
    "questions": ["Which timeout occurred?"],
    "constraints": {},
    "output_schema": "SubResult.v1",
    "risk_level": "low",
}


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    """Gives the answer, which must be the same as text and as structure."""
    result = await client.call_tool(tool, arguments)
    [block] = result.content
    assert isinstance(block, TextContent)
    assert not result.is_error, block.text
    assert json.loads(block.text) == result.structured_content
    return result.structured_content


def as_reviewer(credence: str, *arguments: str) -> None:
    subprocess.run([credence, *arguments], check=True, capture_output=True, timeout=30)


async def beliefs(client: Client, credence: str) -> None:
    evidence = ["external_document:README.md#L1"]
    note = await call(client, "remember", statement=STATEMENT, evidence=evidence)
    belief = note["belief_id"]
    answer = await call(client, "recall", query="how do I run the tests?")
    assert answer["accepted"] == []
    assert answer["rejected"] == [{"belief_id": belief, "reason": "unverified"}]
    assert (await call(client, "why", belief_id=belief))["statement"] is None

    as_reviewer(credence, "promote", belief, "--reason", "I ran it")

    [served] = (await call(client, "recall", query="how do I run the tests?"))["accepted"]
    assert (served["statement"], served["vouched_by"]) == (STATEMENT, "owner")
    assert served["sources"] == ["README.md#L1-L1"]
    assert (await call(client, "why", belief_id=belief))["statement"] == STATEMENT
    assert (await call(client, "remember", statement=STATEMENT))["existing"]
    await call(client, "report", belief_id=belief, reason="it failed for me")
    assert (await client.call_tool("retract", {"belief_id": belief, "reason": "no"})).is_error
    slip = (await call(client, "remember", statement="A slip"))["belief_id"]
    assert (await call(client, "retract", belief_id=slip, reason="wrong"))["retrieval"] == "hidden"


async def tasks(client: Client) -> None:
    result = await call(client, "task_run", spec=SPEC)
    assert (await call(client, "task_verify", result=result, all=True))["status"] == "ok"
    assert (await call(client, "task_ingest", result=result))["adopted"]


async def context(client: Client, credence: str) -> None:
    Path(".claude/rules").mkdir(parents=True)
    Path(".claude/rules/release.md").write_text(RULE)
    as_reviewer(credence, "baseline", "approve", "--confirm-reviewed")
    [found] = (await call(client, "context_find", query="cut a release"))["results"]
    assert (await call(client, "context_load", id=found["id"]))["text"] == RULE


async def main(credence: str, revision: str, url: str = "", token: str = "") -> None:
    http = AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
    process = StdioServerParameters(command=credence, args=["mcp"], env=dict(os.environ))
    server = streamable_http_client(url, http_client=http) if url else process
    mode = "legacy" if revision < "2026" else "auto"
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        assert client.protocol_version == revision
        await beliefs(client, credence)
        await tasks(client)
        await context(client, credence)


if __name__ == "__main__":
    Path("README.md").write_text("Run make check.\n")
    Path("app.log").write_text("started\ndatabase timeout after 30s\n")
    asyncio.run(main(*sys.argv[1:]))
    print("done")
