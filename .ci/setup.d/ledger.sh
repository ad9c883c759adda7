#!/usr/bin/env bash
# OpenSSH and git are real parts of the tests; strace watches and fails the store's system calls.
apt-get install -y -qq git openssh-client strace >/dev/null
