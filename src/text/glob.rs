//! Globs that come from outside.

use globset::{GlobBuilder, GlobSet};

/// globset recurses once for each level of braces, so a longer pattern could overflow the stack.
const MAX_GLOB_BYTES: usize = 1_024;
/// The most globs in a policy's `exclude`. Each is tried on every path.
pub(crate) const MAX_EXCLUSIONS: usize = 1_000;

/// Compiles `pattern` with the options that `configure` sets. It gives a set, because a single
/// glob's `compile_matcher` panics where this fails.
pub(crate) fn glob(
    pattern: &str,
    configure: impl FnOnce(&mut GlobBuilder),
) -> Result<GlobSet, String> {
    check_glob_length(pattern)?;
    let mut builder = GlobBuilder::new(pattern);
    configure(&mut builder);
    builder.build().and_then(|glob| GlobSet::new([glob])).map_err(|cause| cause.kind().to_string())
}

pub(crate) fn check_glob_length(pattern: &str) -> Result<(), String> {
    if pattern.len() > MAX_GLOB_BYTES {
        return Err(format!("a glob is over the limit of {MAX_GLOB_BYTES} bytes"));
    }
    Ok(())
}
