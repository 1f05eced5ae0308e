//! `jmcp config CLIENT`: what to paste into an MCP client's settings.

use clap::ValueEnum;
use clap::parser::ValueSource;
use serde_json::{Map, Value, json};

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

/// What the browser needs of this shell's environment, since a client passes a server few variables.
fn environment(matches: &clap::ArgMatches) -> Map<String, Value> {
    const FOR_A_WINDOW: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
    let wanted = FOR_A_WINDOW.into_iter().filter(|_| cfg!(target_os = "linux") && matches.get_flag("headed"));
    wanted.filter_map(|name| Some((name.into(), std::env::var(name).ok()?.into()))).collect()
}

/// The snippet, and where it goes.
pub fn snippet(host: Host, matches: &clap::ArgMatches) -> (String, &'static str) {
    // A desktop app does not have the shell's PATH.
    let program = std::env::current_exe().map_or("jmcp".into(), |path| path.to_string_lossy().into_owned());
    let (arguments, environment) = (arguments(matches), environment(matches));
    let settings = |servers: &str, mut server: Value, variables: &str| {
        if !environment.is_empty() {
            server[variables] = environment.clone().into();
        }
        format!("{:#}", json!({servers: {"jmcp": server}}))
    };
    let common = settings("mcpServers", json!({"command": program, "args": arguments}), "env");
    match host {
        Host::ClaudeDesktop => (common, "claude_desktop_config.json (Settings, Developer, Edit Config)"),
        Host::ClaudeCode => (common, ".mcp.json in your project"),
        Host::Cursor => (common, "~/.cursor/mcp.json"),
        Host::Vscode => (
            settings("servers", json!({"type": "stdio", "command": program, "args": arguments}), "env"),
            ".vscode/mcp.json",
        ),
        // JSON's strings and lists are TOML's too.
        Host::Codex => {
            let variables: String =
                environment.iter().map(|(name, value)| format!("\nenv.{name} = {value}")).collect();
            let (program, arguments) = (json!(program), json!(arguments));
            (
                format!("[mcp_servers.jmcp]\ncommand = {program}\nargs = {arguments}{variables}"),
                "~/.codex/config.toml",
            )
        }
        Host::Opencode => {
            let command = [vec![program], arguments].concat();
            (settings("mcp", json!({"type": "local", "command": command}), "environment"), "opencode.json")
        }
    }
}

/// What to say of a browser that is to have logins and no guard.
pub fn advice(flags: &Flags, matches: &clap::ArgMatches) -> Option<&'static str> {
    let has = |id| matches.get_raw(id).is_some();
    match () {
        () if flags.guards().is_on() => None,
        () if has("cdp_url") => Some(
            "the agent will have every login of that browser, and any page can tell it what to do. It is safer to sign \
             in with --profile FOLDER, and to add --confirm writes,sites or --read-only.",
        ),
        () if ["profile", "secrets"].into_iter().any(has) || Flags::is_headed(matches) => Some(
            "this browser will have your logins, and any page can tell the agent what to do. Add --confirm writes,sites \
             to be asked before it changes anything or goes to a new site, or --read-only.",
        ),
        () => None,
    }
}
