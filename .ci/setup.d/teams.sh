#!/usr/bin/env bash
# Team tests start PostgreSQL servers of their own, on loopback, and make certificates for them.
compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null ||
  apt-get install --yes --quiet --no-install-recommends postgresql
command -v openssl >/dev/null || apt-get install --yes --quiet --no-install-recommends openssl
# They also start an sshd, which wants this folder when it runs as root.
[[ -x /usr/sbin/sshd ]] || apt-get install --yes --quiet --no-install-recommends openssh-server
mkdir -p /run/sshd
