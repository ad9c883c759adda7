# A tag such as v0.1.0 makes a draft release. Started by hand, it only builds and tries the files.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        # A program built on Linux needs that system's glibc or a newer one, so the oldest image is used.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the archive
        run: |
          cargo build --locked --release --package credence-ledger --package credence-ledger-audit
          tools/archive.sh target/release
      - name: Require the tag to be the program's version
        if: github.ref_type == 'tag'
        run: test "$(target/release/credence --version)" = "credence ${GITHUB_REF_NAME#v}"
      - name: Build the wheel
        run: |
          python -m pip install maturin==1.17.1 ziglang==0.15.2
          # Zig links against an old glibc, so that the wheel installs on any Linux in use.
          if [[ $RUNNER_OS == Linux ]]; then set -- --zig --compatibility manylinux2014; fi
          maturin build --locked --release --out dist "$@"
      - name: Try both outside the checkout
        run: |
          tools/try-install.sh archive dist/credence-*
          tools/try-install.sh wheel dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  draft:
    needs: [test, build]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum credence* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes credence* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
