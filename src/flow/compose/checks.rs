//! Refuses to save steps that would do the wrong thing in another run.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::content::matching::letters;
use crate::error::{Error, Result};
use crate::flow::template::{self, Part};
use crate::flow::{Observed, Step};

fn refusal(why: String) -> Result<()> {
    Err(Error::Input(format!("Nothing was saved: {why}")))
}

/// The runs of two or more digits.
fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| run.len() > 1)
}

/// The parts of a step's address after its host.
fn address_parts(step: &Step) -> Vec<String> {
    let url =
        step.args.get("url").and_then(|url| url.as_str()).filter(|_| step.opens_url()).unwrap_or_default();
    let parts = url.split(['/', '?', '&', '=', '#']).skip(if url.contains("://") { 3 } else { 1 });
    parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into()).collect()
}

/// The numbers by which a step chooses a record.
fn chosen_numbers(step: &Step) -> Vec<String> {
    let words =
        step.target.iter().flat_map(|target| target.name.iter().chain(&target.row).chain(&target.text));
    let all: Vec<_> = words.cloned().chain(address_parts(step)).collect();
    all.iter().flat_map(|text| numbers(text)).map(String::from).collect()
}

/// The numbers that a write has brought up, such as the id of a new record.
pub(super) fn numbers_made(seen: &Observed) -> impl Iterator<Item = String> {
    let texts = seen.texts.iter().filter(|new| new.is_message()).map(|new| &new.text).chain(&seen.page);
    texts.filter(|_| seen.has_write()).flat_map(|text| numbers(text)).map(String::from)
}

/// `made` has each such number with the index of its step. Every run would go back to the recorded record.
pub(super) fn no_step_names_a_new_record(steps: &[Step], made: &[(usize, String)]) -> Result<()> {
    let chosen: Vec<_> = steps.iter().map(chosen_numbers).collect();
    for (at, number) in made {
        if let Some(first) =
            chosen.iter().position(|numbers| numbers.contains(number)).filter(|first| first > at)
        {
            return refusal(format!(
                "step {} goes by the number {number}, which the app made in step {}, so every run would act on the \
                 recorded record. Call flow start, and reach the new record by a link or by a value that was typed.",
                first + 1,
                at + 1
            ));
        }
    }
    Ok(())
}

/// An address may have a value in a spelling of its own, which no run could make.
pub(super) fn no_address_keeps_a_value(steps: &[Step], given: &BTreeMap<String, String>) -> Result<()> {
    // A user's name, such as admin, is in an address by chance.
    let is_telling =
        |value: &String| letters(value).len() > 2 && !value.bytes().all(|byte| byte.is_ascii_lowercase());
    for (name, value) in given.iter().filter(|(_, value)| is_telling(value)) {
        for (number, step) in (1..).zip(steps) {
            let is_it = |part: &String| !part.contains("{{") && letters(part) == letters(value);
            if let Some(part) = address_parts(step).into_iter().find(is_it) {
                return refusal(format!(
                    "the address of step {number} has the value of {name} as {part:?}, so every run would open the \
                     recorded page. Give that spelling a variable of its own in vars, or reach the page by a link."
                ));
            }
        }
    }
    Ok(())
}

/// Two fields may have got the same small number by chance, and only one of them is meant.
pub(super) fn each_value_has_one_field(steps: &[Step], given: &BTreeMap<String, String>) -> Result<()> {
    for (name, _) in given.iter().filter(|(_, value)| {
        value.chars().count() < 3 || (value.len() < 6 && !value.contains(char::is_alphabetic))
    }) {
        let placeholder = template::write(&[Part::Name(name.clone())]);
        let enters = |step: &Step| {
            ["text", "values"].iter().any(|arg| json!(step.args.get(*arg)).to_string().contains(&placeholder))
        };
        let mut entering = (1..).zip(steps).filter(|(_, step)| enters(step));
        if let Some((first, one)) = entering.next()
            && let Some((second, _)) = entering.find(|(_, other)| other.target != one.target)
        {
            return refusal(format!(
                "steps {first} and {second} both entered the value of {name}, and it is too short to \
                 show that both are meant. Call flow start, and do the chore with values that differ, or with a longer one."
            ));
        }
    }
    Ok(())
}
