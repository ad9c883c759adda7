//! The `credence` command.

/// sled and the parallel reader free on one thread what another allocated, which glibc does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    credence::run_command_line()
}
