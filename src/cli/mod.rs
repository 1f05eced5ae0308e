//! The command line front.

mod config;
mod flags;
mod serve;
mod subcommands;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use serde_json::json;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::flags::Flags;
use crate::browser::{Answer, Browser, Client};
use crate::error::{Error, Result};
use crate::launch::platform;
use crate::tools::{self, Tool, verify};

const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

fn command(config: &config::Defaults) -> Command {
    let command = Flags::add_to(Command::new("jmcp"), config)
        .version(env!("CARGO_PKG_VERSION"))
        .about("A real browser for AI agents, as an MCP server and on the command line")
        .long_about(None)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true);
    command
        .subcommand(
            Command::new("serve").about("Run the MCP server, on standard input and output or over HTTP."),
        )
        .subcommands(tools::ALL.iter().map(subcommands::command))
        .subcommand(Command::new("reference").about("Print the tool reference as Markdown.").hide(true))
        .subcommand(
            Command::new(verify::INSIDE)
                .arg(Arg::new("probe").value_parser(value_parser!(u16)).required(true))
                .arg(Arg::new("in_namespace").value_parser(value_parser!(bool)).required(true))
                .hide(true),
        )
}

/// Runs the `jmcp` command with the process's arguments.
pub fn main() -> ExitCode {
    // One thread keeps calls in the order they came, and saves the wake-ups between threads.
    let outcome =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Into::into).and_then(
            |runtime| {
                let outcome = runtime.block_on(run());
                runtime.shutdown_background();
                outcome
            },
        );
    outcome.unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        if matches!(error.downcast_ref(), Some(Error::Input(_) | Error::File(_))) {
            WRONG_USAGE.into()
        } else {
            ExitCode::FAILURE
        }
    })
}

/// The command line names the config, which then gives it its defaults.
fn arguments() -> Result<ArgMatches> {
    let matches = command(&Vec::new()).get_matches();
    let named = matches.get_one::<PathBuf>("config").map(PathBuf::as_path);
    let config = config::load(named, &Flags::augment_args(Command::new("jmcp")))?;
    Ok(if config.is_empty() { matches } else { command(&config).get_matches() })
}

fn start_logging(level: LevelFilter) {
    // Libraries log whole requests, and with them typed text.
    let filter = Targets::new().with_target("jmcp", level).with_default(level.min(LevelFilter::ERROR));
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).finish().with(filter).init();
}

async fn run() -> anyhow::Result<ExitCode> {
    let matches = arguments()?;
    let Some((name, matches)) = matches.subcommand() else { return Ok(WRONG_USAGE.into()) };
    let flags = Flags::from_arg_matches(matches)?;
    start_logging(flags.log_level);
    let offered = flags.offered_tools()?.into();
    let options = flags.options(matches, name == "serve" && flags.serving.is_remote())?;
    if let (verify::INSIDE, Ok(Some(port))) = (name, matches.try_get_one("probe")) {
        print(&verify::run_inside(options, *port, matches.get_flag("in_namespace")).await.to_string());
        return Ok(ExitCode::SUCCESS);
    }
    let browser = Browser::new(options);
    let work = async {
        match (name, tools::find(&name.replace('-', "_"))) {
            (_, Some(tool)) => run_tool(&Client::lifelong(&browser), tool, matches, flags.json).await,
            ("serve", _) => flags.serving.run(&browser, offered).await.map(|()| ExitCode::SUCCESS),
            _ => {
                print(tools::reference::markdown().trim_end());
                Ok(ExitCode::SUCCESS)
            }
        }
    };
    let outcome = tokio::select! {
        biased;
        () = platform::shutdown_signal() => Ok(if name == "serve" { ExitCode::SUCCESS } else { INTERRUPTED.into() }),
        outcome = work => outcome,
    };
    browser.shut_down().await;
    outcome
}

async fn run_tool(
    client: &Client,
    tool: &Tool,
    matches: &ArgMatches,
    json: bool,
) -> anyhow::Result<ExitCode> {
    let mut arguments = subcommands::arguments(tool, matches)?;
    tools::check(tool, arguments.clone())?;
    // A terminal cannot show the image.
    if tool.name == "screenshot" && !arguments.contains_key("path") {
        let jpeg = arguments
            .get("format")
            .and_then(|format| format.as_str())
            .is_some_and(|format| format.starts_with(['j', 'J']));
        let stamp = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        arguments
            .insert("path".into(), format!("screenshot-{stamp}.{}", if jpeg { "jpg" } else { "png" }).into());
    }
    Ok(report(tools::dispatch(client, tool, arguments).await, json))
}

fn report(outcome: Result<Answer>, json: bool) -> ExitCode {
    match outcome {
        Ok(answer) if json && !answer.is_json => print(&json!({"text": answer.text}).to_string()),
        Ok(answer) => print(&answer.text),
        Err(error) => {
            if json {
                print(&json!({"error": error.to_string()}).to_string());
            }
            complain(&error.to_string());
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// A reader that has gone away is no error.
fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

fn complain(text: &str) {
    let _ = writeln!(std::io::stderr(), "jmcp: {text}");
}
