fn main() -> std::process::ExitCode {
    planx::cli::main().into()
}
