"""Copies what mem0's `get_all` gave into Credence. Running it again adds nothing."""

from typing import Any

from credence import Memory, Written


def copy_from_mem0(listed: dict[str, Any], memory: Memory) -> list[Written]:
    written = []
    for record in listed["results"]:
        owners = {name: record.get(name) for name in ("user_id", "agent_id", "run_id")}
        # A record with no owner must not become global.
        if not any(owners.values()):
            owners["user_id"] = "unknown"
        text: str = record["memory"]
        written.append(memory.add(text, metadata=record.get("metadata"), **owners))
    return written
