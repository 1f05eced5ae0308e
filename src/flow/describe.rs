//! Chooses what a flow says of a step's target.

use super::Spot;
use super::variables::Variables;
use crate::content::matching::{fold, has_words};
use crate::content::tree::description::Description;
use crate::content::tree::signature::{Clue, ClueKind, Signature};

pub fn target(spot: &Spot, vars: &mut Variables) -> Description<String> {
    match spot {
        Spot::Seen(signature, within) => of_signature(signature, within.as_deref(), vars),
        Spot::Selector(selector) => {
            Description { selector: Some(selector.clone()), ..Description::default() }
        }
        Spot::Unknown => Description::default(),
    }
}

/// The clues that say what is meant, even where nothing else could be.
fn essential<'a>(signature: &'a Signature, within: Option<&str>, vars: &Variables) -> Vec<&'a Clue> {
    let of = |kind| signature.clues.iter().filter(move |clue| clue.kind == kind);
    let is_asked = |clue: &&Clue| within.is_some_and(|words| has_words(&fold(&clue.text), &fold(words)));
    let best = |kind| {
        let has_letters = |clue: &Clue| clue.text.contains(char::is_alphabetic);
        let with_value: Vec<_> = of(kind).filter(|clue| vars.names_with(&clue.text)).collect();
        let steadiest =
            of(kind).min_by_key(|clue| (!is_asked(clue), !has_letters(clue), !clue.shared.is_empty()));
        if with_value.is_empty() { Vec::from_iter(steadiest) } else { with_value }
    };
    let mut chosen = best(ClueKind::Text);
    // A link is a row's data, and names the row itself. A button acts on it.
    let names_itself = signature.lookalikes.is_empty()
        && matches!(signature.role.as_str(), "link" | "text" | "option")
        && (vars.names_with(&signature.name) || !of(ClueKind::Row).any(|clue| vars.names_with(&clue.text)))
        && !signature.is_only_record;
    if chosen.is_empty()
        && (signature.is_in_record && !names_itself || of(ClueKind::Row).any(|clue| is_asked(&clue)))
    {
        chosen.extend(best(ClueKind::Row));
    }
    if chosen.is_empty() && signature.name.is_empty() {
        chosen.extend(best(ClueKind::Label));
    }
    chosen
}

fn of_signature(signature: &Signature, within: Option<&str>, vars: &mut Variables) -> Description<String> {
    within.into_iter().chain([&*signature.name]).for_each(|words| vars.note_asked(words));
    let mut chosen = essential(signature, within, vars);
    let left = |chosen: &[&Clue]| -> Vec<(usize, bool)> {
        let is_left = |(lookalike, _): &&(usize, bool)| {
            chosen.iter().all(|clue| clue.shared.binary_search(lookalike).is_ok())
        };
        signature.lookalikes.iter().filter(is_left).copied().collect()
    };
    loop {
        let is_open = |clue: &&Clue| {
            matches!(clue.kind, ClueKind::Text | ClueKind::Row)
                || chosen.iter().all(|one| one.kind != clue.kind)
        };
        let after = |clue| left(&[&chosen[..], &[clue]].concat()).len();
        let steadiness = |clue: &Clue| match clue.kind {
            _ if !clue.text.contains(char::is_alphabetic) => 3,
            ClueKind::Text | ClueKind::Row if signature.is_in_record => 0,
            ClueKind::Section => 1,
            _ => 2,
        };
        let next = signature.clues.iter().filter(is_open).min_by_key(|clue| (after(clue), steadiness(clue)));
        let Some(next) = next.filter(|clue| after(clue) < left(&chosen).len()) else { break };
        chosen.push(next);
    }
    let same: Vec<_> = left(&chosen).into_iter().filter(|(_, has_role)| *has_role).collect();
    let may_have_lookalikes = !same.is_empty() || (signature.is_partial && chosen.is_empty());
    let first_of_row = chosen.iter().find(|clue| clue.kind == ClueKind::Row);
    let column = first_of_row.filter(|clue| vars.names_with(&clue.text)).map(|clue| clue.place);
    let mut texts = |kind| -> Vec<String> {
        chosen
            .iter()
            .filter(|clue| clue.kind == kind)
            .map(|clue| vars.identifying(&clue.text, false))
            .collect()
    };
    let has_count = signature.is_unique_without_digits
        && (signature.has_badge || Variables::shows_count(&signature.name));
    Description {
        guessed: signature.guessed,
        role: Some(signature.role.clone()),
        text: texts(ClueKind::Text),
        label: texts(ClueKind::Label).pop(),
        row: texts(ClueKind::Row),
        column,
        section: texts(ClueKind::Section).pop(),
        name: (!signature.name.is_empty()).then(|| vars.identifying(&signature.name, has_count)),
        frame: signature.frame.as_ref().map(|title| vars.outcome(title)),
        selector: None,
        nth: may_have_lookalikes
            .then(|| 1 + same.iter().filter(|(lookalike, _)| *lookalike < signature.index).count()),
        of: (!same.is_empty() && !signature.is_partial).then_some(same.len() + 1),
    }
}
