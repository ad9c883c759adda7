#!/usr/bin/env bash
# The gate for CI: the body of the GitHub Action, and of the GitLab job in docs/ci.md.
# It takes the inputs that action.yml describes, as INPUT_LEDGER_ID and so on.
set -euo pipefail

: "${INPUT_LEDGER_ID=}" "${INPUT_REPO=}" "${INPUT_REMOTE=}" "${INPUT_EXPORT=}" "${INPUT_CHECKPOINT=}"
: "${INPUT_LAST_SEEN=}" "${INPUT_PATH:=.}" "${INPUT_PACKAGE_ROOT=}" "${INPUT_TOKEN=}"
: "${INPUT_BINARY=}" "${INPUT_BUILD_CACHE=}"
source_folder=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/credence.XXXXXX")

refuse() {
  echo "${GITHUB_OUTPUT:+::error::}$1"
  exit 2
}

check_inputs() {
  [[ -n $INPUT_LEDGER_ID ]] ||
    refuse "ledger-id is empty. Write the id into the workflow: a pull request from a fork is given no variables."
  if [[ -n $INPUT_REMOTE && -n $INPUT_EXPORT || -z $INPUT_REMOTE$INPUT_EXPORT ]]; then
    refuse "Give exactly one of remote and export."
  fi
  if [[ -n $INPUT_EXPORT && -z $INPUT_CHECKPOINT ]]; then
    refuse "export needs a checkpoint. Without one, a pull request could cut a revocation off its end."
  fi
}

find_or_build() {
  local features=cli
  [[ ! $INPUT_REMOTE =~ ^postgres(ql)?:// ]] || features=cli,postgres
  # A folder for each set, so that a cached build never lacks a feature.
  local root=${INPUT_BUILD_CACHE:-$work}/${features/,/-}
  credence=${INPUT_BINARY:-$root/bin/credence}
  if [[ -z $INPUT_BINARY && ! -x $credence ]]; then
    # Built away from the checkout, whose Cargo and toolchain settings a pull request controls.
    (cd "$source_folder" && cargo install --locked --path . --root "$root" \
      --profile action --no-default-features --features "$features")
  fi
}

# Clones into a folder of its own, so that the checkout's .credence/config.toml is never read.
fetch_ledger() (
  if [[ -n $INPUT_TOKEN ]]; then
    local user=x-access-token credentials
    [[ -z ${GITLAB_CI-} ]] || user=gitlab-ci-token
    credentials=$(printf '%s:%s' "$user" "$INPUT_TOKEN" | base64 | tr -d '\n')
    [[ -z ${GITHUB_OUTPUT-} ]] || echo "::add-mask::$credentials"
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.${GITHUB_SERVER_URL:-$CI_SERVER_URL}/.extraheader"
    export GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"
  fi
  git init --quiet "$work/clone" &&
    "$credence" -C "$work/clone" clone --no-enrol ${INPUT_LAST_SEEN:+"--last-seen=$INPUT_LAST_SEEN"} -- "$INPUT_REMOTE" >/dev/null &&
    "$credence" -C "$work/clone" export "$ledger" >/dev/null
)

check() {
  local pins=() scan
  if [[ -n $INPUT_CHECKPOINT ]]; then
    # A variable loses the final line break, and the web form adds carriage returns.
    printf '%s\n' "$(tr -d '\r' <<<"$INPUT_CHECKPOINT")" >"$work/checkpoint"
    pins=("--checkpoint=$work/checkpoint")
  fi
  scan=(scan --strict "--from=$ledger" ${pins[@]+"${pins[@]}"})
  scan+=(${INPUT_REPO:+"--repo=$INPUT_REPO"} ${INPUT_PACKAGE_ROOT:+"--package-root=$INPUT_PACKAGE_ROOT"})
  cd "$INPUT_PATH" && "$credence" verify ${pins[@]+"${pins[@]}"} -- "$ledger" || return
  # Findings end this run with 1. The run for people, below, gives the exit code.
  "$credence" "${scan[@]}" --sarif >"$work/credence.sarif" || true
  [[ ! -s $work/credence.sarif || -z ${GITHUB_OUTPUT-} ]] || echo "sarif=$work/credence.sarif" >>"$GITHUB_OUTPUT"
  "$credence" "${scan[@]}"
}

# Markdown. The findings are indented as code, so that no file name can add a link or a heading.
summarise() {
  local findings
  if (($1 == 0)); then
    echo "### Credence: a reviewer has signed all the context that agents load"
  elif findings=$(sed -n '/^violation /,$p' "$work/log") && [[ -n $findings ]]; then
    printf '### Credence: context needs a review\n\n    %s\n\n' "${findings//$'\n'/$'\n'    }"
    printf 'To approve it, a reviewer checks this branch out, runs these, and starts this job again:\n\n'
    printf '    credence %s\n' sync review sync
  else
    printf '### Credence: the ledger could not be checked\n\n'
    tail -n 20 "$work/log" | sed 's/^/    /'
  fi
}

check_inputs
export CREDENCE_LEDGER_ID=$INPUT_LEDGER_ID
find_or_build
ledger=${INPUT_EXPORT:-$work/ledger.jsonl}
status=0
[[ -z $INPUT_REMOTE ]] || fetch_ledger 2>"$work/log" || status=$?
((status != 0)) || (check) >"$work/log" 2>&1 || status=$?

if [[ -n ${GITHUB_OUTPUT-} ]]; then
  # File names come from the pull request, and the runner obeys any output that looks like a command.
  resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$resume"
  trap 'echo "::$resume::"' EXIT
fi
cat "$work/log"
if [[ -n ${GITHUB_STEP_SUMMARY-} ]]; then
  summarise "$status" >>"$GITHUB_STEP_SUMMARY"
else
  printf '\n%s\n' "$(summarise "$status")"
fi
exit "$status"
