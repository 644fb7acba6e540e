fn main() -> std::process::ExitCode {
    planx::cli::main(std::env::args_os().collect()).into()
}
