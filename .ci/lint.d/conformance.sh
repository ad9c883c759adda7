#!/usr/bin/env bash
shellcheck tests/conformance/{install,isolate,run} &&
    target/conformance/bin/ruff check --no-cache --config 'src=[]' tests/conformance &&
    target/conformance/bin/ruff format --no-cache --line-length 100 --check tests/conformance &&
    target/conformance/bin/mypy --strict --cache-dir target/mypy tests/conformance/*.py
