fn main() -> std::process::ExitCode {
    jmcp::main()
}
