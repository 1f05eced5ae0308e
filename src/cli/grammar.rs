//! The whole command line, as clap sees it.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::config::{self, Defaults};
use super::flags::Flags;
use super::snippets::Host;
use super::{approvals, background, bulk_markdown, help, install, subcommands};
use crate::error::Result;
use crate::tools::{self, verify};

/// The other flags would bury a tool's own in its help, and are in `jmcp help flags`.
const EVERYDAY_FLAGS: [&str; 4] = ["session", "json", "once", "timeout"];

/// A topic of `help`, and no command.
pub const FLAGS: &str = "flags";

fn own(name: &'static str, about: &'static str, example: &str) -> Command {
    Command::new(name).about(about).after_help(format!("Example:\n  jmcp {example}"))
}

/// If `words` name a tool, it has only the subcommands among them, which are much quicker to build than all.
pub fn command(config: &Defaults, words: &[String]) -> Command {
    let named: Vec<_> = words.iter().filter_map(|word| tools::find(&word.replace('-', "_"))).collect();
    let is_brief = !named.is_empty();
    let is_wanted = |own: &Command| !is_brief || words.iter().any(|word| word == own.get_name());
    let of_tool = |tool: &tools::Tool| {
        let command = subcommands::command(tool);
        let command = if tool.name == bulk_markdown::TOOL { bulk_markdown::add_to(command) } else { command };
        help::shortened(command, tool.example)
    };
    let client = Arg::new("client").value_parser(value_parser!(Host)).ignore_case(true).required(true);
    let shell = Arg::new("shell").value_parser(value_parser!(Shell)).required(true);
    let inside = Command::new(verify::INSIDE)
        .arg(Arg::new("probe").value_parser(value_parser!(u16)).required(true))
        .arg(Arg::new("in_namespace").value_parser(value_parser!(bool)).required(true));
    let flags =
        Command::new(FLAGS).about("The flags of every command").help_template("{about}\n\n{all-args}");
    let hidden = [Command::new("reference"), Command::new(background::SERVER), inside, flags];
    let serve = own(
        "serve",
        "Run the MCP server, on standard input and output or over HTTP.",
        "serve --transport http",
    );
    let others = [
        own("status", "Whether a browser runs in the background, and its tabs.", "status --json"),
        own("view", "Print a link at which to watch the background browser, and to take a tab over.", "view"),
        approvals::add_to(own(
            approvals::COMMAND,
            "List the sites that --confirm no longer asks about, or forget one.",
            "approvals --forget shop.example",
        )),
        own("stop", "Close the background browser and its tabs.", "stop"),
        own(
            "doctor",
            "Try each engine and --cdp-url, and say how to fix what fails.",
            "doctor --cdp-url 9222",
        ),
        own(
            "config",
            "Print an MCP client's settings for jmcp, with the flags given.",
            "config cursor --headed",
        )
        .arg(client),
        install::add_to(own(
            "install",
            "Download a browser into your cache, where later launches find it.",
            "install camoufox",
        )),
        own("completions", "Print a shell's completions.", "completions zsh > ~/.zfunc/_jmcp").arg(shell),
    ];
    Flags::add_to(Command::new("jmcp"), config)
        .mut_args(|flag| {
            let is_hidden =
                flag.is_hide_set() || (is_brief && !EVERYDAY_FLAGS.contains(&flag.get_id().as_str()));
            flag.hide(is_hidden)
        })
        .version(env!("CARGO_PKG_VERSION"))
        .override_help(include_str!("help.txt"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .subcommands(Some(serve).filter(is_wanted))
        .subcommands(
            tools::ALL
                .iter()
                .filter(|tool| !is_brief || named.iter().any(|one| one.name == tool.name))
                .map(of_tool),
        )
        .subcommands(others.into_iter().chain(hidden.map(|command| command.hide(true))).filter(is_wanted))
}

/// The command line names the config, which then gives it its defaults.
pub fn parse() -> Result<(ArgMatches, Defaults)> {
    let words: Vec<_> = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok()).collect();
    let matches = command(&Vec::new(), &words).get_matches();
    let named = matches.get_one::<std::path::PathBuf>("config").map(|path| path.as_path());
    let config = config::load(named, &Flags::alone())?;
    Ok((if config.is_empty() { matches } else { command(&config, &words).get_matches() }, config))
}
