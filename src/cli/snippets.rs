//! `jmcp config CLIENT`: what to paste into an MCP client's settings.

use clap::ValueEnum;
use clap::parser::ValueSource;
use serde_json::json;

use super::config;
use super::flags::Flags;

#[derive(Clone, Copy, ValueEnum)]
pub enum Host {
    #[value(alias = "claude")]
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    Opencode,
}

/// `serve` with the flags that were typed, since a client starts it in another folder and without a shell.
fn arguments(matches: &clap::ArgMatches) -> Vec<String> {
    let mut arguments = vec!["serve".to_owned()];
    for flag in Flags::alone().get_arguments().filter(|flag| flag.get_id() != "json") {
        let (id, long) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        let typed =
            matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine));
        arguments.extend(typed.into_iter().flatten().map(|value| match flag.get_action().takes_values() {
            true => format!("--{long}={}", config::anchored(flag, value).to_string_lossy()),
            false => format!("--{long}"),
        }));
    }
    arguments
}

/// The snippet, and where it goes.
pub fn snippet(host: Host, matches: &clap::ArgMatches) -> (String, &'static str) {
    // A desktop app does not have the shell's PATH.
    let program = std::env::current_exe().map_or("jmcp".into(), |path| path.to_string_lossy().into_owned());
    let arguments = arguments(matches);
    let common = format!("{:#}", json!({"mcpServers": {"jmcp": {"command": program, "args": arguments}}}));
    match host {
        Host::ClaudeDesktop => (common, "claude_desktop_config.json (Settings, Developer, Edit Config)"),
        Host::ClaudeCode => (common, ".mcp.json in your project"),
        Host::Cursor => (common, "~/.cursor/mcp.json"),
        Host::Vscode => (
            format!(
                "{:#}",
                json!({"servers": {"jmcp": {"type": "stdio", "command": program, "args": arguments}}})
            ),
            ".vscode/mcp.json",
        ),
        // JSON's strings and lists are TOML's too.
        Host::Codex => (
            format!("[mcp_servers.jmcp]\ncommand = {}\nargs = {}", json!(program), json!(arguments)),
            "~/.codex/config.toml",
        ),
        Host::Opencode => {
            let command = [vec![program], arguments].concat();
            (
                format!("{:#}", json!({"mcp": {"jmcp": {"type": "local", "command": command}}})),
                "opencode.json",
            )
        }
    }
}
