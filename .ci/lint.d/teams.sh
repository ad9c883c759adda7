#!/usr/bin/env bash
# Our own workflows, and the one that the manual gives.
set -euo pipefail
PATH=$PWD/target/actionlint/bin:$PATH
actionlint .github/workflows/*.yml
awk '/^```/ { is_inside = 0 } /^name: Context$/ { is_inside = 1 } is_inside' docs/ci.md | actionlint -
