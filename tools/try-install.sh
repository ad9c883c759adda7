#!/usr/bin/env bash
# Installs Credence as a user would, and tries it outside the checkout.
#   git, package   Build the last commit in release mode. Further arguments go to `cargo install`.
#   wheel FILE     Installs a wheel, which holds `credence` alone.
#   archive FILE   Unpacks what tools/archive.sh made.
set -euo pipefail
source=${1:?usage: tools/try-install.sh git|package|wheel FILE|archive FILE}
shift
[[ $source == git || $source == package ]] || file=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
cd "$work"

bin=$work/bin
if [ "$source" = wheel ]; then
  "${PYTHON:-python3}" -m venv .
  [ -d bin ] || bin=$work/Scripts
  "$bin/python" -m pip install --quiet "$file"
  "$bin/python" -c 'from credence import Memory'
elif [ "$source" = archive ]; then
  if [[ $file == *.zip ]]; then unzip -q "$file"; else tar -xzf "$file"; fi
  mv credence-* bin
elif [ "$source" = git ]; then
  cargo install --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" --locked --root . "$@" \
    credence-ledger credence-ledger-audit
else
  git clone --quiet "$checkout" clone
  (cd clone && cargo package --workspace --exclude credence-ledger-bench --locked --no-verify --target-dir "$work/made")
  rm -rf clone
  for crate in made/package/*.crate; do tar -xzf "$crate"; done
  # The packages ask the registry for the format, core and embedding crates, which need not be published yet.
  format=$(echo "$work"/credence-ledger-format-*)
  core=$(echo "$work"/credence-ledger-core-*)
  embed=$(echo "$work"/credence-ledger-embed-*)
  for folder in credence-ledger-[0-9]* credence-ledger-audit-*; do
    cargo update --manifest-path "$folder/Cargo.toml" --workspace \
      --config "patch.crates-io.credence-ledger-format.path='$format'" \
      --config "patch.crates-io.credence-ledger-embed.path='$embed'" \
      --config "patch.crates-io.credence-ledger-core.path='$core'"
    cargo install --path "$folder" --locked --root . "$@" \
      --config "patch.crates-io.credence-ledger-format.path='$format'" \
      --config "patch.crates-io.credence-ledger-embed.path='$embed'" \
      --config "patch.crates-io.credence-ledger-core.path='$core'"
  done
fi

export PATH=$bin:$PATH HOME=$work/home XDG_CONFIG_HOME=$work/home/.config
export USERPROFILE=$HOME APPDATA=$XDG_CONFIG_HOME
mkdir "$HOME" project
cd project
git init --quiet
echo 'Run the tests before each commit.' >AGENTS.md
credence --version
credence demo >/dev/null
credence init --name reviewer </dev/null
credence baseline approve --confirm-reviewed
credence remember 'Tests run before each commit' --evidence external_document:AGENTS.md
credence scan --strict
credence export ledger.jsonl
credence completions bash | bash -n
if [ "$source" != wheel ]; then
  ledger-audit --version
  ledger-audit ledger.jsonl
fi
echo "The install from $source works."
