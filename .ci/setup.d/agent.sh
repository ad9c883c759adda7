#!/usr/bin/env bash
# The official MCP client, its linters, and `script`, which gives `review` a terminal.
apt-get install --yes --quiet --no-install-recommends bsdutils python3-venv
[ -x target/mcp-client/bin/pip ] || python3 -m venv target/mcp-client
target/mcp-client/bin/pip install --quiet mcp==2.4.1 mypy==2.5.0 ruff==0.17.8
