#!/usr/bin/env bash
tests/forensics/browser/node_modules/.bin/tsc --project tests/forensics/browser &&
    tests/forensics/browser/node_modules/.bin/eslint --config tests/forensics/browser/eslint.config.js \
        --max-warnings 0 src/web src/http/app src/forensics/timeline tests/forensics/browser
