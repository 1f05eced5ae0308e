//! A subcommand for each tool, made from the tool's definition.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::browser::locate::Target;
use crate::error::{Error, Result};
use crate::tools::{Param, ParamKind, TARGET, Targets, Tool};

const WORDS: &str = "words";

pub fn command(tool: &Tool) -> Command {
    let dashed = tool.name.replace('_', "-");
    let mut command = Command::new(dashed.clone()).about(tool.about);
    if dashed != tool.name {
        command = command.alias(tool.name);
    }
    let target = takes_target_word(tool).then_some("REF or NAME");
    let words: Vec<_> = target
        .into_iter()
        .map(String::from)
        .chain(tool.positionals.iter().map(|name| name.to_uppercase()))
        .collect();
    let has_words = !words.is_empty();
    if has_words {
        let words = Arg::new(WORDS).value_name(words.join("] [")).num_args(1..).allow_negative_numbers(true);
        command =
            command.arg(words.help("The main arguments, which also have flags").action(ArgAction::Append));
    }
    command.args(own_flags(tool).map(|param| flag(param, has_words)))
}

/// `--session` is a flag of every command already.
fn own_flags(tool: &Tool) -> impl Iterator<Item = &'static Param> {
    tool.params().filter(|param| param.name != "session")
}

/// Where the other words are optional too, a target could not be told from them.
fn takes_target_word(tool: &Tool) -> bool {
    tool.targets != Targets::No && tool.positionals.iter().all(|name| is_required(tool, name))
}

fn is_required(tool: &Tool, name: &str) -> bool {
    tool.params().any(|param| param.name == name && param.required)
}

/// Beside words, a switch takes the one after it only if [`flags_and_words`] finds it to be its value.
fn flag(param: &'static Param, has_words: bool) -> Arg {
    let help = [param.help.clone(), param.kind.describe()].into_iter().find(|help| !help.is_empty());
    let arg = Arg::new(param.name.as_str()).long(param.name.replace('_', "-")).help(help.unwrap_or_default());
    let arg = if param.name.contains('_') { arg.alias(param.name.as_str()) } else { arg };
    match param.kind {
        ParamKind::Flag => {
            arg.num_args(0..=1).require_equals(has_words).default_missing_value("true").value_name("BOOL")
        }
        ParamKind::Texts => arg.action(ArgAction::Append),
        _ => arg.allow_hyphen_values(true),
    }
}

/// The arguments that were given by flags, as text, and the other words. The dispatcher gives them their types.
pub fn flags_and_words(tool: &Tool, matches: &ArgMatches) -> (Map<String, Value>, Vec<String>) {
    let texts = |id: &str| {
        matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten().cloned().collect::<Vec<_>>()
    };
    let mut arguments = Map::new();
    for param in own_flags(tool) {
        match (&param.kind, &texts(&param.name)[..]) {
            (_, []) => None,
            (ParamKind::Texts, all) => arguments.insert(param.name.clone(), all.into()),
            (_, [.., last]) => arguments.insert(param.name.clone(), last.as_str().into()),
        };
    }
    let mut words = texts(WORDS);
    let mut places: Vec<_> =
        if words.is_empty() { Vec::new() } else { matches.indices_of(WORDS).into_iter().flatten().collect() };
    // In `type e4 --submit true`, the last word is needed as the text.
    let required = open_positionals(tool, &arguments).filter(|name| is_required(tool, name)).count();
    let needed = required + usize::from(required > 0 && lacks_target(tool, &arguments));
    for switch in own_flags(tool).filter(|param| param.kind == ParamKind::Flag) {
        let next = matches
            .index_of(&switch.name)
            .and_then(|index| places.iter().position(|&place| place == index + 1));
        if let Some(at) = next.filter(|&at| words.len() > needed && matches!(&*words[at], "true" | "false")) {
            places.remove(at);
            arguments.insert(switch.name.clone(), words.remove(at).into());
        }
    }
    (arguments, words)
}

/// Whether a switch is on, in arguments that do not have their types yet.
pub fn is_set(arguments: &Map<String, Value>, switch: &str) -> bool {
    let is_true = |text: &str| text.trim().eq_ignore_ascii_case("true");
    arguments.get(switch).is_some_and(|value| value == true || value.as_str().is_some_and(is_true))
}

fn open_positionals(tool: &Tool, arguments: &Map<String, Value>) -> impl Iterator<Item = &'static str> {
    tool.positionals.iter().copied().filter(|name| !arguments.contains_key(*name))
}

fn lacks_target(tool: &Tool, arguments: &Map<String, Value>) -> bool {
    takes_target_word(tool) && !TARGET.iter().any(|name| arguments.contains_key(*name))
}

/// Gives each word to the argument whose place it has.
pub fn add_words(
    tool: &Tool,
    mut arguments: Map<String, Value>,
    mut words: Vec<String>,
) -> Result<Map<String, Value>> {
    // A cut answer says to go on with `snapshot brief offset=41`, which must work as it stands.
    let offset = words.last().and_then(|word| word.strip_prefix("offset=")?.parse::<u64>().ok());
    let takes = |name| tool.params().any(|param| param.name == name);
    if let Some(offset) = offset.filter(|_| takes("offset")) {
        words.pop();
        arguments.insert("offset".into(), offset.into());
        arguments
            .extend(words.pop_if(|word| word == "brief" && takes("brief")).map(|flag| (flag, true.into())));
    }
    let mut words = words.into_iter();
    let open: Vec<_> = open_positionals(tool, &arguments).collect();
    if lacks_target(tool, &arguments) && words.len() > open.len() {
        let word = words.next().unwrap_or_default();
        arguments.insert(if Target::parse_ref(&word).is_some() { "ref" } else { "name" }.into(), word.into());
    }
    for name in open {
        let takes_rest = tool.params().any(|param| param.name == name && param.kind == ParamKind::Texts)
            && words.len() > 0;
        let value = if takes_rest { Some(words.by_ref().collect()) } else { words.next().map(Value::from) };
        arguments.extend(value.map(|value| (name.to_owned(), value)));
    }
    match words.next() {
        Some(extra) => {
            Err(Error::Input(format!("{extra:?} is one argument too many. Put text with spaces in quotes.")))
        }
        None => Ok(arguments),
    }
}
