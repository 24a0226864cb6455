//! The `bootdiff` command.

/// Small logs and objects' bodies are mostly small allocations, at which the system's allocator is slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bootdiff::cli_main()
}
