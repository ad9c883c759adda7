#!/usr/bin/env bash
# The oldest Rust that Cargo.toml allows, with its libraries for macOS and Windows, and Zig for the crates' C.
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1.0/p' Cargo.toml)
# Its only other dependency is a C compiler, which the machine has.
[[ $(target/cross/rust/bin/rustc --version 2>/dev/null) == "rustc $oldest_rust "* ]] ||
  micromamba create --yes --quiet --no-deps --prefix "$PWD/target/cross/rust" --channel conda-forge \
    {rust,rust-std-{"$(uname -m)"-unknown-linux-gnu,aarch64-apple-darwin,x86_64-pc-windows-msvc}}="$oldest_rust"
apt-get install --yes --quiet --no-install-recommends python3-venv
[[ -x target/cross/zig/bin/pip ]] || python3 -m venv target/cross/zig
target/cross/zig/bin/pip install --quiet ziglang==0.15.2
