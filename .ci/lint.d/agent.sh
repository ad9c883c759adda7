#!/usr/bin/env bash
# Without `src=[]`, ruff takes the `mcp` package for our own src/mcp.
target/mcp-client/bin/ruff check --no-cache --config 'src=[]' tests/agent &&
    target/mcp-client/bin/ruff format --no-cache --line-length 100 --check tests/agent &&
    target/mcp-client/bin/mypy --strict --cache-dir target/mypy tests/agent/official_client.py
