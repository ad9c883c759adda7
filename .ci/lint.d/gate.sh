#!/usr/bin/env bash
shellcheck tools/*.sh fuzz/run .ci/zig-cc .ci/*/platforms.sh
