//! The `bootdiff` command.

fn main() -> std::process::ExitCode {
    bootdiff::cli_main()
}
