#!/usr/bin/env bash
command -v shellcheck >/dev/null || apt-get install -y --no-install-recommends shellcheck
