#!/usr/bin/env bash
# Packs the two programs that were built in FOLDER for this machine into dist/.
set -euo pipefail
built=$(cd "${1:?usage: tools/archive.sh FOLDER}" && pwd)
cd "$(dirname "$0")/.."
target=$(rustc --print host-tuple)
version=$("$built/credence" --version)
name=credence-${version##* }-$target
suffix=
[[ $target != *-windows-* ]] || suffix=.exe

mkdir -p "dist/$name"
cp "$built"/{credence,ledger-audit}"$suffix" README.md LICENSE "dist/$name"
cd dist
if [[ -n $suffix ]]; then
  7z a "$name.zip" "$name" >/dev/null
else
  tar -czf "$name.tar.gz" "$name"
fi
rm -r "$name"
