#!/usr/bin/env bash
shellcheck tools/action.sh
