//! The command line front.

mod approvals;
mod background;
mod bulk_markdown;
mod config;
mod doctor;
mod flags;
mod grammar;
mod help;
mod install;
mod output;
mod runner;
mod serve;
mod shared;
mod snippets;
mod status;
mod steps;
mod subcommands;
mod whole_extraction;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgMatches, FromArgMatches};
use futures::future::OptionFuture;
use serde_json::json;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use self::background::{Background, FixedFlags};
use self::flags::Flags;
use self::output::{complain, print};
use self::runner::Runner;
use crate::browser::page::pdf;
use crate::browser::{Browser, Client};
use crate::error::{Error, Result};
use crate::launch::scratch;
use crate::mcp::local::Caller;
use crate::os;
use crate::tools::{self, Tool, verify};

const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

/// Runs the `jmcp` command with the process's arguments.
pub fn main() -> ExitCode {
    if !cfg!(windows) {
        return run_to_end();
    }
    // The main thread has 1 MiB of stack there, and 8 MiB elsewhere.
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(run_to_end);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

fn run_to_end() -> ExitCode {
    if let Some(code) = pdf::serve_if_asked() {
        return code;
    }
    crate::os::tune_allocator();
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
        let is_usage = matches!(error.downcast_ref(), Some(Error::Input(_) | Error::File(_)));
        if is_usage { WRONG_USAGE.into() } else { ExitCode::FAILURE }
    })
}

fn start_logging(level: LevelFilter) {
    // Libraries log whole requests, and with them typed text.
    let filter = Targets::new().with_target("jmcp", level).with_default(level.min(LevelFilter::ERROR));
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).finish().with(filter).init();
}

async fn run() -> anyhow::Result<ExitCode> {
    let (matches, config) = grammar::parse()?;
    let Some((name, matches)) = matches.subcommand() else { return Ok(WRONG_USAGE.into()) };
    let flags = Flags::from_arg_matches(matches)?;
    start_logging(flags.log_level);
    if let Some(text) = plain_text(name, matches, &flags) {
        print(text.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    if name == approvals::COMMAND {
        print(&approvals::run(matches, flags.json)?);
        return Ok(ExitCode::SUCCESS);
    }
    if name == "stop" {
        let stopped = Background::new()?.stop().await?;
        let said =
            if stopped { "stopped the background browser" } else { "no background browser is running" };
        print(&if flags.json { json!({"stopped": stopped}).to_string() } else { said.into() });
        return Ok(ExitCode::SUCCESS);
    }
    // The background server's callers bring their own folders.
    let options = flags
        .options(matches, name == background::SERVER || (name == "serve" && flags.serving.is_remote()))?;
    if let (verify::INSIDE, Ok(Some(port))) = (name, matches.try_get_one("probe")) {
        print(&verify::run_inside(options, *port, matches.get_flag("in_namespace")).await.to_string());
        return Ok(ExitCode::SUCCESS);
    }
    let (browser, settings) = (Browser::new(options), FixedFlags::given(matches, &config));
    let stays = name == background::SERVER || name == "serve";
    let sweeping = (stays || flags.once).then(|| tokio::task::spawn_blocking(scratch::sweep));
    if name == background::SERVER {
        return Background::new()?
            .serve(&browser, &settings, flags.idle_timeout)
            .await
            .map(|()| ExitCode::SUCCESS);
    }
    let work = async {
        match (name, tools::find(&name.replace('-', "_"))) {
            (_, Some(tool)) => Ok(run_tool(tool, &browser, &flags, settings, matches).await?),
            ("doctor", _) => Ok(doctor::run((**browser.options()).clone(), flags.json).await),
            ("install", _) => {
                install::run(matches, flags.engine, flags.json).await.map(|()| ExitCode::SUCCESS)
            }
            ("status", _) => Ok(output::report(
                status::status(flags.caller(browser.options()), flags.json).await.unwrap_or_else(Into::into),
                flags.json,
                false,
            )),
            ("view", _) => Ok(output::report(
                shared::print_view(&flags, browser.options(), &settings).await?,
                flags.json,
                false,
            )),
            _ if flags.serving.shared => {
                shared::serve(&flags, browser.options(), &settings).await.map(|()| ExitCode::SUCCESS)
            }
            _ => flags.serving.clone().run(&browser, flags.idle_timeout).await.map(|()| ExitCode::SUCCESS),
        }
    };
    let outcome = tokio::select! {
        biased;
        () = os::shutdown_signal() => Ok(if name == "serve" { ExitCode::SUCCESS } else { INTERRUPTED.into() }),
        outcome = work => outcome,
    };
    browser.shut_down().await;
    OptionFuture::from(sweeping).await;
    outcome
}

/// The output of a subcommand that does nothing else.
fn plain_text(name: &str, matches: &ArgMatches, flags: &Flags) -> Option<String> {
    Some(match name {
        "reference" => tools::reference::markdown(),
        grammar::FLAGS => {
            let mut all = grammar::command(&Vec::new(), &[]);
            all.build();
            all.find_subcommand_mut(name)?.render_help().to_string()
        }
        "config" => {
            let (snippet, place) = snippets::snippet(*matches.get_one("client")?, matches);
            snippets::advice(flags, matches).inspect(|advice| complain(advice));
            complain(&format!("add this to {place}:"));
            snippet
        }
        "completions" => {
            let (shell, mut script) = (*matches.get_one::<clap_complete::Shell>("shell")?, Vec::new());
            clap_complete::generate(shell, &mut grammar::command(&Vec::new(), &[]), "jmcp", &mut script);
            String::from_utf8_lossy(&script).into()
        }
        _ => return None,
    })
}

async fn run_tool(
    tool: &'static Tool,
    browser: &Arc<Browser>,
    flags: &Flags,
    settings: FixedFlags,
    matches: &ArgMatches,
) -> Result<ExitCode> {
    let background = (!flags.once && tool.name != verify::VERIFY.name).then(Background::new).transpose()?;
    let is_running = || background.as_ref().is_some_and(|background| background.running().is_some());
    let (mut arguments, mut words) = subcommands::flags_and_words(tool, matches);
    if tool.name == steps::TOOL {
        steps::add_to(&mut arguments, std::mem::take(&mut words)).await?;
    }
    let urls = match tool.name {
        bulk_markdown::TOOL => bulk_markdown::urls(words.clone(), matches, is_running()).await?,
        _ => None,
    };
    // These promise to start nothing.
    let runner = match background
        .clone()
        .filter(|_| !matches!(tool.name, "health" | "capabilities") || is_running())
    {
        Some(background) => {
            let closed = background.close_paths(&flags.private_paths())?;
            Runner::Shared {
                background,
                settings,
                caller: Caller { closed, ..flags.caller(browser.options()) },
            }
        }
        None => Runner::Own(Client::lifelong(browser)),
    };
    match urls {
        Some(urls) => bulk_markdown::run(&runner, tool, arguments, &urls, matches, flags.json).await,
        None => runner.run(tool, subcommands::add_words(tool, arguments, words)?, flags.json).await,
    }
}
