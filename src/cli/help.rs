//! A tool's help, in as few words as will do: a model pays for each.

use clap::{Arg, Command};

use crate::tools::TARGET;

/// What the main help explains once.
const COMMON: [&str; 5] = ["within", "nth", "query", "max_chars", "tab_id"];

pub fn shortened(command: Command, example: &str) -> Command {
    let flag = |arg: &Arg| arg.get_long().map(|long| format!("--{long}"));
    let is_common = |arg: &&Arg| TARGET.iter().chain(&COMMON).any(|name| arg.get_id() == name);
    let words = command.get_positionals().filter_map(Arg::get_value_names).flatten();
    let words: String = words.map(|name| format!(" [{name}]")).collect();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut help = format!("{about}\n\nUsage: jmcp {}{words}\n", command.get_name());
    for arg in command.get_arguments().filter(|arg| !is_common(arg) && !arg.is_hide_set()) {
        let said = arg
            .get_help()
            .map(ToString::to_string)
            .filter(|said| !["text", "a number", "true or false"].contains(&said.as_str()));
        help.extend(
            flag(arg)
                .map(|flag| format!("  {flag}  {}", said.unwrap_or_default()).trim_end().to_owned() + "\n"),
        );
    }
    let common: Vec<_> = command.get_arguments().filter(is_common).filter_map(flag).collect();
    help += &format!(
        "Also: {}\n",
        common.into_iter().chain(["--session --json --once --timeout".into()]).collect::<Vec<_>>().join(" ")
    );
    command.override_help(format!("{help}Example:\n  jmcp {example}\n"))
}
