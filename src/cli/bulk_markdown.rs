//! `jmcp markdown` for many URLs at once, each in a hidden tab of its own.

use std::collections::HashSet;
use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};
use futures::{FutureExt, StreamExt};
use serde_json::{Map, Value, json};

use super::output::{self, complain, print};
use super::runner::{Runner, read_input};
use super::subcommands::is_set;
use crate::browser::tab::Meter;
use crate::content::{saved_text, text};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::files::OutputFile;
use crate::render::Reply;
use crate::timing::TIMING;
use crate::tools::{self, Tool};

pub const TOOL: &str = "markdown";

pub fn add_to(command: Command) -> Command {
    let folder = Arg::new("out").long("out").value_name("FOLDER").value_parser(value_parser!(PathBuf));
    let jobs = Arg::new("jobs")
        .long("jobs")
        .short('j')
        .value_name("TABS")
        .value_parser(value_parser!(u8).range(1..=32));
    command
        .arg(folder.help("Save a file for each URL here, and print its path"))
        .arg(jobs.default_value("4").help("How many URLs to read at once"))
        .after_help(
            "Several URLs, or - for a list on standard input, give a line of JSON each.\n\n\
             Examples:\n  jmcp markdown example.com --main\n  jmcp markdown - --out pages < urls.txt",
        )
}

async fn has_input(patience: Duration) -> bool {
    let looking = tokio::task::spawn_blocking(|| {
        std::io::stdin().lock().fill_buf().is_ok_and(|start| !start.is_empty())
    });
    matches!(tokio::time::timeout(patience, looking).await, Ok(Ok(true)))
}

/// `None` if the command is about one page. Without `has_page`, there is no current page that it could mean.
pub async fn urls(words: Vec<String>, matches: &ArgMatches, has_page: bool) -> Result<Option<Vec<String>>> {
    let mut urls: Vec<_> = matches.get_one::<String>("url").cloned().into_iter().chain(words).collect();
    let patience = if has_page { TIMING.piped_urls } else { TIMING.piped_urls_without_page };
    if urls.is_empty() && !std::io::stdin().is_terminal() && has_input(patience).await {
        urls.push("-".into());
    }
    let Some(dash) = urls.iter().position(|url| url == "-") else {
        if urls.is_empty() && matches.contains_id("out") {
            return Err(Error::Input("--out needs URLs.".into()));
        }
        return Ok((urls.len() > 1 || matches.contains_id("out")).then_some(urls));
    };
    let list = saved_text::decode(&read_input().await?)
        .map_err(|flaw| Error::Input(format!("Standard input, {flaw}.")))?;
    let lines = list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    urls.splice(dash..=dash, lines.map(String::from));
    Ok(Some(urls))
}

/// A name that is safe on every system, holds no password, and is not among `taken`.
fn file_name(url: &str, taken: &mut HashSet<String>) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.split('/').next().and_then(|host| host.rfind('@')).map_or(rest, |at| &rest[at..]);
    format!("{}.md", text::file_stem(rest, "page", taken))
}

fn record(url: &str, answer: Reply, file: Option<OutputFile>) -> Result<Value> {
    if let Some(kind) = answer.facts.kind {
        return Err(kind.error(answer.text));
    }
    match (answer.facts.page.as_ref().and_then(|page| page.status), file) {
        (Some(status @ 400..), _) => {
            Err(ErrorKind::Navigation.error(format!("The server answered {status}.")))
        }
        (_, Some(file)) if answer.facts.is_bot_check() => {
            Err(tools::save_bot_check(&file, answer.text.as_bytes()))
        }
        (_, Some(file)) => {
            file.write(format!("{}\n", answer.text).as_bytes())?;
            Ok(json!({"url": url, "saved_to": file.path().to_string_lossy()}))
        }
        (_, None) => Ok(json!({"url": url, "markdown": answer.text})),
    }
}

/// Prints in the order of `urls`, and fails at the end if any of them did.
pub async fn run(
    runner: &Runner,
    tool: &'static Tool,
    mut arguments: Map<String, Value>,
    urls: &[String],
    matches: &ArgMatches,
    json: bool,
) -> Result<ExitCode> {
    arguments.entry("max_chars").or_insert(0.into());
    tools::check(tool, arguments.clone())?;
    let (folder, overwrite) = (matches.get_one::<PathBuf>("out"), is_set(&arguments, "overwrite"));
    if arguments.contains_key("path")
        && (folder.is_some() || urls.len() > 1 && !arguments.contains_key("crawl"))
    {
        return Err(Error::Input(
            "--path takes one page. For several, give only --out with a folder.".into(),
        ));
    }
    runner.prepare().await?;
    let (meter, bar) =
        (Meter::with_notices(), output::progress(urls.len() as u64, "{bar:30} {pos}/{len} {eta}"));
    let read = async |url: &String, path: Option<PathBuf>| {
        let file = path.map(|path| OutputFile::new(path, overwrite)).transpose()?;
        let mut arguments = arguments.clone();
        arguments.insert("url".into(), url.as_str().into());
        tokio::select! {
            answer = runner.call(tool, arguments, true, meter.clone()) => record(url, answer?, file),
            never = output::show_notices(&meter, &bar) => match never {},
        }
    };
    let mut taken = HashSet::new();
    let reads = urls.iter().map(|url| {
        read(url, folder.map(|folder| folder.join(file_name(url, &mut taken))))
            .map(move |record| (url, record))
    });
    let jobs = matches.get_one::<u8>("jobs").copied().unwrap_or(1);
    let mut outcomes = std::pin::pin!(futures::stream::iter(reads).buffered(jobs.into()));
    let mut failures = 0;
    bar.tick();
    while let Some((url, outcome)) = outcomes.next().await {
        let record = outcome.unwrap_or_else(|error| {
            failures += 1;
            bar.suspend(|| complain(&format!("{url}: {error}")));
            json!({"url": url, "error": error.to_string()})
        });
        let line = if folder.is_some() && !json {
            record["saved_to"].as_str().map(String::from)
        } else {
            Some(record.to_string())
        };
        if line.is_some_and(|line| !bar.suspend(|| print(&line))) {
            break;
        }
        bar.inc(1);
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
