#!/usr/bin/env bash
shellcheck tools/*.sh fuzz/run
