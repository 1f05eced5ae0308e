//! The agent's own JavaScript.

use crate::browser::page::script::FINISH;
use crate::content::text::clip;
use crate::engine::{Evaluated, Page};
use crate::error::{Error, ErrorKind, Result};
use crate::wire::surrogates;

/// The ways to read what was sent, most literal first. Only one that compiles is run.
fn readings(source: &str) -> Vec<String> {
    let bare = source.trim().trim_end_matches(';');
    let (plain, expression) = (source.to_owned(), format!("({bare}\n)"));
    let body = format!("(async () => {{{source}\n}})()");
    // Read as statements, these would be a block and a declaration.
    let is_value = ["{", "function", "async function"].iter().any(|start| bare.starts_with(start));
    let first = if is_value { vec![expression, plain] } else { vec![plain] };
    first.into_iter().chain(awaiting(bare)).chain([body]).collect()
}

/// For an engine without `await` at the top: function bodies that return the last statement. Where
/// that begins is guessed, and a wrong guess does not compile.
fn awaiting(source: &str) -> impl Iterator<Item = String> {
    const GUESSES: usize = 30;
    let opens_branch = |head: &str| {
        let line = head.trim_end().lines().next_back().filter(|line| !line.ends_with([';', '}']));
        let mut words = line.unwrap_or_default().split(|c: char| !c.is_alphanumeric());
        words.any(|word| ["for", "while", "if", "else"].contains(&word))
    };
    let ends = source.rmatch_indices([';', '\n', '}']).take(GUESSES).map(|(at, _)| at + 1);
    let splits = [0].into_iter().chain(ends).filter_map(|at| source.split_at_checked(at));
    splits
        .filter(move |(head, last)| source.contains("await") && !last.is_empty() && !opens_branch(head))
        .map(|(head, last)| format!("(async () => {{{head}\nreturn ({last}\n)}})()"))
}

/// Gives the script's value as JSON text.
pub async fn evaluate(page: &dyn Page, source: &str) -> Result<String> {
    let mut complaint = String::new();
    for reading in readings(source) {
        match page.evaluate(&reading, FINISH).await {
            Ok(Evaluated::Value(json)) => return Ok(surrogates::repair(json)),
            Ok(Evaluated::SyntaxError(why)) if reading == source => complaint = why,
            Ok(Evaluated::SyntaxError(_)) => {}
            Err(Error::Script(why)) => return Err(Error::Script(clip(&why, 1500).into())),
            Err(Error::Stale) => {
                return Err(ErrorKind::Stale.error("The page was left before the script gave its result."));
            }
            Err(error) => return Err(error),
        }
    }
    Err(Error::Input(format!("expression is not valid JavaScript. {}", clip(&complaint, 500))))
}
