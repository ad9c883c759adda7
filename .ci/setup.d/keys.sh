#!/usr/bin/env bash
# It holds sk-dummy.so, which stands in for a security key.
apt-get install -y -qq openssh-tests >/dev/null
