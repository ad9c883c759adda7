#!/usr/bin/env bash
# The real agent clients, and `ip`, which gives them a loopback interface.
apt-get install --yes --quiet --no-install-recommends iproute2 python3-venv
command -v npm >/dev/null || apt-get install -y --no-install-recommends nodejs npm
tests/conformance/install
