#!/usr/bin/env bash
set -euo pipefail
target/python/bin/ruff check --no-cache python
target/python/bin/ruff format --no-cache --check python
target/python/bin/mypy --strict --cache-dir target/mypy-python python/credence python/examples python/benchmark.py
