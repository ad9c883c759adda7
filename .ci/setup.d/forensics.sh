#!/usr/bin/env bash
command -v chromium >/dev/null || apt-get install -y --no-install-recommends chromium
command -v npm >/dev/null || apt-get install -y --no-install-recommends nodejs npm
npm ci --prefix tests/forensics/browser --ignore-scripts --no-audit --no-fund
