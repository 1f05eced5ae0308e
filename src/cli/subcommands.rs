//! A subcommand for each tool, made from the tool's definition.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::browser::locate::Target;
use crate::error::{Error, Result};
use crate::tools::{Kind, Param, TARGET, Targets, Tool};

const WORDS: &str = "words";

pub fn command(tool: &Tool) -> Command {
    let dashed = tool.name.replace('_', "-");
    let mut command = Command::new(dashed.clone())
        .about(tool.about)
        .after_help(format!("Example:\n  jmcp {}", tool.example));
    if dashed != tool.name {
        command = command.alias(tool.name);
    }
    let target = takes_target_word(tool).then_some("REF or NAME");
    let words: Vec<_> = target
        .into_iter()
        .map(String::from)
        .chain(tool.positionals.iter().map(|name| name.to_uppercase()))
        .collect();
    if !words.is_empty() {
        let words = Arg::new(WORDS).value_name(words.join("] [")).num_args(1..).allow_negative_numbers(true);
        command =
            command.arg(words.help("The main arguments, which also have flags").action(ArgAction::Append));
    }
    command.args(own_flags(tool).map(flag))
}

/// `--session` is a flag of every command already.
fn own_flags(tool: &Tool) -> impl Iterator<Item = &'static Param> {
    tool.params().filter(|param| param.name != "session")
}

/// Where the other words are optional too, a target could not be told from them.
fn takes_target_word(tool: &Tool) -> bool {
    let required = |name: &&str| tool.params().any(|param| param.name == *name && param.required);
    tool.targets != Targets::No && tool.positionals.iter().all(required)
}

fn flag(param: &'static Param) -> Arg {
    let help = [param.help.clone(), param.kind.describe()].into_iter().find(|help| !help.is_empty());
    let arg = Arg::new(param.name.as_str()).long(param.name.replace('_', "-")).help(help.unwrap_or_default());
    let arg = if param.name.contains('_') { arg.alias(param.name.as_str()) } else { arg };
    match param.kind {
        Kind::Flag => {
            arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
        }
        Kind::Texts => arg.action(ArgAction::Append),
        _ => arg.allow_hyphen_values(true),
    }
}

pub fn words(matches: &ArgMatches) -> Vec<String> {
    matches.try_get_many::<String>(WORDS).ok().flatten().into_iter().flatten().cloned().collect()
}

/// The tool's arguments, as text: the dispatcher gives them their types.
pub fn arguments(tool: &Tool, matches: &ArgMatches, words: Vec<String>) -> Result<Map<String, Value>> {
    let texts = |id: &str| {
        matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten().cloned().collect::<Vec<_>>()
    };
    let mut arguments = Map::new();
    for param in own_flags(tool) {
        match (&param.kind, &texts(&param.name)[..]) {
            (_, []) => None,
            (Kind::Texts, all) => arguments.insert(param.name.clone(), all.into()),
            (_, [.., last]) => arguments.insert(param.name.clone(), last.as_str().into()),
        };
    }
    let mut words = words.into_iter();
    let open: Vec<_> = tool.positionals.iter().filter(|name| !arguments.contains_key(**name)).collect();
    let has_target = TARGET.iter().any(|name| arguments.contains_key(*name));
    if takes_target_word(tool) && !has_target && words.len() > open.len() {
        let word = words.next().unwrap_or_default();
        arguments.insert(if Target::parse_ref(&word).is_some() { "ref" } else { "name" }.into(), word.into());
    }
    for name in open {
        let takes_rest =
            tool.params().any(|param| param.name == *name && param.kind == Kind::Texts) && words.len() > 0;
        let value = if takes_rest { Some(words.by_ref().collect()) } else { words.next().map(Value::from) };
        arguments.extend(value.map(|value| ((*name).to_owned(), value)));
    }
    match words.next() {
        Some(extra) => {
            Err(Error::Input(format!("{extra:?} is one argument too many. Put text with spaces in quotes.")))
        }
        None => Ok(arguments),
    }
}
