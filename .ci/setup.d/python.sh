#!/usr/bin/env bash
# What builds and checks the Python package, the frameworks of its examples, and Schemathesis.
apt-get install --yes --quiet --no-install-recommends python3-venv
[ -x target/python/bin/pip ] || python3 -m venv target/python
target/python/bin/pip install --quiet --no-compile --requirement python/tests/requirements.txt
