fn main() -> std::process::ExitCode {
    hookkit::cli::main()
}
