//! The `skillbook` program.

fn main() -> std::process::ExitCode {
    skillbook_cli::main()
}
