#!/usr/bin/env bash
# Team tests start PostgreSQL servers of their own, on loopback, and make certificates for them.
compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null ||
  apt-get install --yes --quiet --no-install-recommends postgresql
command -v openssl >/dev/null || apt-get install --yes --quiet --no-install-recommends openssl
# They also start an sshd, which wants this folder when it runs as root.
[[ -x /usr/sbin/sshd ]] || apt-get install --yes --quiet --no-install-recommends openssh-server
mkdir -p /run/sshd
# actionlint checks our workflows, and the one in docs/ci.md. Debian does not package it.
if [[ ! -x target/actionlint/bin/actionlint ]] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$PWD/target/actionlint" --channel conda-forge actionlint=1.7.12
fi
