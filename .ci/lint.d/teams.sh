#!/usr/bin/env bash
# The workflow that the manual gives.
set -euo pipefail
PATH=$PWD/target/actionlint/bin:$PATH
awk '/^```/ { is_inside = 0 } /^name: Context$/ { is_inside = 1 } is_inside' docs/ci.md | actionlint -
