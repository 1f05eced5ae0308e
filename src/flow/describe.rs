//! Chooses what a flow says of a step's target and of its outcome.

use super::variables::Variables;
use super::{Done, Expect, Spot};
use crate::content::matching::{fold, has_words};
use crate::content::tree::description::Description;
use crate::content::tree::signature::{Clue, ClueKind, Signature};

const MOST_REQUESTS: usize = 4;
const MOST_TEXTS: usize = 2;
/// More new texts than this are data, and no message.
const MESSAGE_LINES: usize = 2;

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
        let with_value: Vec<_> = of(kind).filter(|clue| vars.is_in(&clue.text)).collect();
        let steadiest =
            of(kind).min_by_key(|clue| (!is_asked(clue), !has_letters(clue), !clue.shared.is_empty()));
        if with_value.is_empty() { Vec::from_iter(steadiest) } else { with_value }
    };
    let mut chosen = best(ClueKind::Text);
    // A link is a row's data, and names the row itself. A button acts on it.
    let names_itself = signature.lookalikes.is_empty()
        && matches!(signature.role.as_str(), "link" | "text" | "option")
        && (vars.is_in(&signature.name) || !of(ClueKind::Row).any(|clue| vars.is_in(&clue.text)))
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
        section: texts(ClueKind::Section).pop(),
        name: (!signature.name.is_empty()).then(|| vars.identifying(&signature.name, has_count)),
        frame: signature.frame.as_ref().map(|title| vars.outcome(title)),
        selector: None,
        nth: may_have_lookalikes
            .then(|| 1 + same.iter().filter(|(lookalike, _)| *lookalike < signature.index).count()),
        of: (!same.is_empty() && !signature.is_partial).then_some(same.len() + 1),
    }
}

fn is_steady(text: &&String) -> bool {
    let folded = fold(text);
    let is_relative = ["ago", "now", "today", "yesterday"].iter().any(|word| has_words(&folded, word));
    !is_relative
        && folded.split(' ').any(|word| {
            word.chars().all(|c| !c.is_ascii_digit())
                && word.chars().filter(|c| c.is_alphabetic()).count() > 1
        })
}

fn first_distinct(all: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut kept = Vec::new();
    all.for_each(|one| kept.extend(Some(one).filter(|one| kept.len() < most && !kept.contains(one))));
    kept
}

pub fn outcome(done: &Done, vars: &mut Variables) -> Expect<String> {
    let seen = &done.observed;
    // What typing, choosing or hovering brings up depends on the value, and those read their own goal back.
    let commits =
        matches!(done.tool, "click" | "press") || done.args.get("submit").is_some_and(|flag| flag == true);
    let is_sent = |method: &str| method != "GET" && (commits || matches!(done.tool, "upload" | "drag"));
    let requests = |sent: bool| {
        let some = seen.requests.iter().filter(|(method, _)| is_sent(method) == sent);
        first_distinct(some.map(|(method, route)| format!("{method} {}", vars.route(route))), MOST_REQUESTS)
    };
    let mut expect = Expect {
        page: seen.page.as_ref().map(|route| vars.route(route)),
        status: seen.status,
        sends: requests(true),
        requests: requests(false),
        closes_tab: seen.has_closed_tab,
        download: seen.has_download,
        complete: seen.is_complete,
        ..Expect::default()
    };
    if !commits || expect.closes_tab {
        return expect;
    }
    let with_values =
        |texts: &[String]| -> Vec<String> { texts.iter().filter(|text| vars.is_in(text)).cloned().collect() };
    let (has_written, has_stayed) = (!expect.sends.is_empty(), expect.page.is_none());
    let is_message = seen.new_texts.len() <= MESSAGE_LINES && seen.new_names.is_empty();
    let choices = [
        (has_written || has_stayed, seen.notices.clone(), MOST_TEXTS),
        (has_stayed, with_values(&[&seen.new_texts[..], &seen.new_names].concat()), 1),
        (has_stayed && is_message, seen.new_texts.clone(), MOST_TEXTS),
        // What a request for data brings up is that data.
        (has_stayed && seen.requests.is_empty() && seen.gone_texts.is_empty(), seen.new_names.clone(), 1),
    ];
    let chosen = choices
        .iter()
        .filter(|(applies, ..)| *applies)
        .find(|(_, texts, _)| texts.iter().any(|text| is_steady(&text)));
    let gone = seen
        .closed_dialog
        .iter()
        .chain(seen.gone_texts.iter().filter(|text| vars.is_in(text) && chosen.is_none()));
    let gone: Vec<_> = gone.filter(is_steady).filter(|_| has_stayed).take(1).collect();
    if let Some((_, texts, most)) = chosen {
        expect.appears = first_distinct(texts.iter().filter(is_steady).map(|text| vars.outcome(text)), *most);
    }
    // A gap would match other rows, which stay.
    expect.gone = gone
        .into_iter()
        .filter(|text| !text.contains(|c: char| c.is_ascii_digit()) || vars.is_in(text))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|text| vars.identifying(text, false))
        .collect();
    let has_goal = done.args.contains_key("checked") || done.args.contains_key("expanded");
    expect.changes = seen.has_changed && !has_goal && expect == Expect::default();
    expect
}
