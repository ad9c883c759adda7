#!/usr/bin/env bash
# Type-checks every crate and test for macOS and Windows, with the oldest Rust that Cargo.toml allows.
set -euo pipefail
cross=$PWD/target/cross
ZIG=$("$cross/zig/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
export ZIG ZIG_GLOBAL_CACHE_DIR=$cross/zig-cache ZIG_LOCAL_CACHE_DIR=$cross/zig-cache
export TARGET_CC=$PWD/.ci/zig-cc TARGET_CXX=$PWD/.ci/zig-cc
export AR_aarch64_apple_darwin="$ZIG ar" AR_x86_64_pc_windows_msvc="$ZIG lib"
export PATH=$cross/rust/bin:$PATH RUSTFLAGS='-D warnings'
for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
  # mimalloc's C needs the vendors' own headers, so its build script is replaced by one that does nothing.
  set -- "$@" --target "$target" --config "target.$target.mimalloc.rustc-link-lib=[]"
done
cargo check --locked --workspace --all-targets --keep-going --target-dir "$cross/build" "$@"
