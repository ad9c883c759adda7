name: Credence context gate
description: Verify a Credence ledger, and fail unless a reviewer signed all the context that agents load
branding:
  icon: shield
  color: green

inputs:
  ledger-id:
    description: The ledger to trust. Write it into the workflow, and never take it from the checkout.
    required: true
  repo:
    description: The name that this repository has in the ledger, if the ledger has names.
  remote:
    description: The URL of the ledger's remote. Give this or `export`.
  last-seen:
    description: The absolute path of a cached file in which each run notes the remote's head. The next run refuses a remote that has gone back.
  export:
    description: A file written by `credence export`, relative to `path`. Needs `checkpoint`.
  checkpoint:
    description: The output of `credence checkpoint`. The ledger must extend it.
  path:
    description: The project to scan.
    default: "."
  package-root:
    description: An AIWG installation to compare deployed files with, relative to `path`.
  token:
    description: A token with which to fetch a remote on this GitHub server.
    default: ${{ github.token }}
  binary:
    description: The absolute path of a `credence` binary. Without it, this action's own source is built.
  build-cache:
    description: The absolute path of a cached folder in which that build is kept.

outputs:
  sarif:
    description: The path of the findings as SARIF, for `github/codeql-action/upload-sarif`.
    value: ${{ steps.gate.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: '"$ACTION_PATH/tools/action.sh"'
      env:
        ACTION_PATH: ${{ github.action_path }}
        INPUT_LEDGER_ID: ${{ inputs.ledger-id }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_LAST_SEEN: ${{ inputs.last-seen }}
        INPUT_REMOTE: ${{ inputs.remote }}
        INPUT_EXPORT: ${{ inputs.export }}
        INPUT_CHECKPOINT: ${{ inputs.checkpoint }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_PACKAGE_ROOT: ${{ inputs.package-root }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_BUILD_CACHE: ${{ inputs.build-cache }}
