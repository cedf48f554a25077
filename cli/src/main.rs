//! The `dbmf` command.

fn main() -> std::process::ExitCode {
    dbmf_cli::run()
}
