#!/usr/bin/env bash
# The library compiles with no feature, and with each alone.
set -euo pipefail
for feature in '' cli mcp postgres search serve tasks; do
    cargo clippy --locked -p credence-ledger --no-default-features --features "$feature" -- -D warnings
done
