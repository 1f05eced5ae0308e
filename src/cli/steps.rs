//! The steps of `jmcp batch`: command lines or JSON, as arguments, in a file or on standard input.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::runner::read_input;
use super::subcommands;
use crate::content::saved_text::{self, Flaw};
use crate::error::{Error, Result};
use crate::policy::files::Files;
use crate::tools;

pub const TOOL: &str = "batch";
const STEPS: &str = "steps";

/// Puts the steps that `words` or the flag stand for into the arguments.
pub async fn add_to(arguments: &mut Map<String, Value>, words: Vec<String>) -> Result<()> {
    let flagged = arguments.remove(STEPS).and_then(|steps| steps.as_str().map(String::from));
    let words: Vec<_> = flagged.into_iter().chain(words).collect();
    let steps = match &words[..] {
        [] if std::io::stdin().is_terminal() => return Ok(()),
        [] => read("standard input", &read_input().await?)?,
        [word] if word == "-" => read("standard input", &read_input().await?)?,
        [word] if word.trim_start().starts_with('[') => word.as_str().into(),
        [word] if Path::new(word).is_file() || !starts_with_tool(word) => {
            read(word, &Files::read(Path::new(word))?)?
        }
        [word] if word.contains('\n') && word.lines().all(|line| step(line).is_ok()) => {
            parse("the batch", word)?
        }
        // An argument is one step, whose quoted text may have line breaks.
        lines => Value::from(steps_of("the batch", lines.iter().map(String::as_str))?),
    };
    arguments.insert(STEPS.into(), steps);
    Ok(())
}

fn starts_with_tool(line: &str) -> bool {
    line.split_whitespace()
        .next()
        .is_some_and(|name| name == "jmcp" || tools::find(&name.replace('-', "_")).is_some())
}

fn wrong(source: &str, flaw: Flaw) -> Error {
    Error::Input(format!("Nothing was run. In {source}, {flaw}."))
}

fn read(source: &str, bytes: &[u8]) -> Result<Value> {
    parse(source, &saved_text::decode(bytes).map_err(|flaw| wrong(source, flaw))?)
}

/// A JSON list of steps, an object with one as `steps`, or a step on each line.
fn parse(source: &str, text: &str) -> Result<Value> {
    let as_json: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = match as_json {
        Ok(values) => values,
        Err(error) if text.trim_start().starts_with(['[', '{']) && !text.lines().any(starts_with_tool) => {
            return Err(Error::Input(format!("The steps in {source} are not JSON: {error}.")));
        }
        Err(_) => steps_of(source, text.lines())?,
    };
    Ok(match &mut values[..] {
        [] => return Err(Error::Input(format!("There are no steps in {source}."))),
        [list @ Value::Array(_)] => list.take(),
        [Value::Object(whole)] if whole.contains_key(STEPS) => whole.remove(STEPS).unwrap_or_default(),
        _ => values.into(),
    })
}

fn steps_of<'a>(source: &str, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Value>> {
    let step = |(number, line)| step(line).map_err(|what| wrong(source, Flaw::at(number, what))).transpose();
    (1..).zip(lines).filter_map(step).collect()
}

/// As a shell does, but a `#` that begins a later word, as in a colour, is no comment.
fn split_words(line: &str) -> Option<Vec<String>> {
    static HASH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(\s)#([^\s#])").ok());
    let words = shlex::split(&HASH.as_ref()?.replace_all(line, "$1\0$2"))?;
    Some(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}

/// `None` for a line that is empty or a comment.
fn step(line: &str) -> Result<Option<Value>, String> {
    if line.trim_start().starts_with('{') {
        return serde_json::from_str(line).map(Some).map_err(|_| "the step is not JSON".into());
    }
    let words = split_words(line.trim())
        .ok_or("a quote is not closed. Put an apostrophe in double quotes, and write a step with a line break as JSON")?;
    let words = words.strip_prefix(&["jmcp".into()]).unwrap_or(&words);
    let Some(name) = words.first() else { return Ok(None) };
    let tool =
        tools::find(&name.replace('-', "_")).ok_or("its first word is no command. jmcp --help lists them")?;
    let command = subcommands::command(tool).disable_help_flag(true).args_override_self(true);
    let matches = command.try_get_matches_from(words).map_err(|error| {
        let said = error.to_string();
        said.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })?;
    let (flagged, words) = subcommands::flags_and_words(tool, &matches);
    let arguments = subcommands::add_words(tool, flagged, words)
        .map_err(|error| error.to_string().trim_end_matches('.').to_owned())?;
    Ok(Some(json!({"tool": tool.name, "args": arguments})))
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;
    use crate::content::fuzzing::{damaged_text, seeded};

    const SAMPLES: &[&str] = &[
        "# c\njmcp goto a.example\nclick 'Add é' --within \"B\" --nth 2\ntype e1 x --submit",
        r#"{"steps":[{"tool":"press","args":{"key":"a"}}]}"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_steps_or_an_error_of_input(text in damaged_text(SAMPLES)) {
            prop_assert!(matches!(parse("the batch", &text), Ok(_) | Err(Error::Input(_))));
        }
    }
}
