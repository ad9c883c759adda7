#!/usr/bin/env bash
# The body of the GitHub Action. action.yml describes the inputs.
set -euo pipefail

refuse() {
  echo "::error::$1"
  exit 2
}

[[ -n $INPUT_LEDGER_ID ]] || refuse "ledger-id is empty. Set it from a repository variable."
if [[ -n $INPUT_REMOTE && -n $INPUT_EXPORT || -z $INPUT_REMOTE$INPUT_EXPORT ]]; then
  refuse "Give exactly one of remote and export."
fi
if [[ -n $INPUT_EXPORT && -z $INPUT_CHECKPOINT ]]; then
  refuse "export needs a checkpoint. Without one, a pull request could cut a revocation off its end."
fi

export CREDENCE_LEDGER_ID=$INPUT_LEDGER_ID
work=$(mktemp -d "$RUNNER_TEMP/credence.XXXXXX")

credence=$INPUT_BINARY
if [[ -z $credence ]]; then
  # Built away from the checkout, whose Cargo and toolchain settings a pull request controls.
  (cd "$ACTION_PATH" && cargo install --locked --path . --root "$work")
  credence=$work/bin/credence
fi

ledger=$INPUT_EXPORT
if [[ -n $INPUT_REMOTE ]]; then
  ledger=$work/ledger.jsonl
  (
    if [[ -n $INPUT_TOKEN ]]; then
      credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
      echo "::add-mask::$credentials"
      export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader"
      export GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"
    fi
    # A folder of its own, so that the checkout's .credence/config.toml is never read.
    git init --quiet "$work/clone"
    "$credence" -C "$work/clone" clone "$INPUT_REMOTE" >/dev/null
    "$credence" -C "$work/clone" export "$ledger" >/dev/null
  )
fi

pins=()
if [[ -n $INPUT_CHECKPOINT ]]; then
  # A variable loses the final line break, and the web form adds carriage returns.
  printf '%s\n' "$(tr -d '\r' <<<"$INPUT_CHECKPOINT")" >"$work/checkpoint"
  pins=("--checkpoint=$work/checkpoint")
fi
scan=(scan --strict "--from=$ledger" ${pins[@]+"${pins[@]}"})
[[ -z $INPUT_PACKAGE_ROOT ]] || scan+=("--package-root=$INPUT_PACKAGE_ROOT")

cd "$INPUT_PATH"
# File names come from the pull request, and the runner obeys any output that looks like a command.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT

"$credence" verify ${pins[@]+"${pins[@]}"} -- "$ledger"
# Findings end this run with 1. The run for people, below, gives the step its exit code.
"$credence" "${scan[@]}" --sarif >"$work/credence.sarif" || true
[[ ! -s $work/credence.sarif ]] || echo "sarif=$work/credence.sarif" >>"$GITHUB_OUTPUT"
"$credence" "${scan[@]}"
