//! Finds text in a tree, and picks the lines that make each hit understood.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{CELL_GAP, Entry, LesserHit, Line, Outline};
use crate::content::markdown::normalise;
use crate::content::matching::{fold, is_unspaced};
use crate::engine::Role;

const EXCERPT_CHARS: usize = 360;
/// With more hits than this, each is shown without its surroundings.
const FEW_HITS: usize = 12;
/// One of a run of like siblings that has more lines is a section, and is not shown whole for a hit in it.
const CARD_LINES: usize = 7;
const LABELLED_CONTROLS: usize = 2;

fn searched_text(line: &Line) -> String {
    let rest = [&line.title, &line.value].into_iter().chain(&line.options).map(String::as_str);
    normalise(&line.texts().chain(rest).collect::<Vec<_>>().join(" "))
}

/// Whether the word is the line's role, or one of its states.
fn is_kind(line: &Line, word: &str) -> bool {
    line.role.as_str() == word
        || line.drawn.iter().any(|state| state == word.trim_start_matches('~'))
        || line.states.iter_names().any(|(state, _)| state.eq_ignore_ascii_case(word))
}

fn hits_of(outline: &Outline, texts: &[String], query: &str, span: &Range<usize>) -> BTreeSet<usize> {
    let phrase = normalise(query);
    let mut hits = phrase_hits(texts, &phrase, span.start);
    hits.extend(span.clone().filter(|&at| is_kind(&outline.lines[at], &phrase)));
    let words: Vec<_> = query.split_whitespace().map(normalise).collect();
    let are_words = words.iter().all(|word| word.contains(char::is_alphanumeric) && !word.contains('|'));
    if hits.is_empty() && are_words { word_hits(outline, texts, &words, span) } else { hits }
}

/// The words of all its alternatives, folded.
pub fn words_of(query: &str) -> Vec<String> {
    query.split(|c: char| c == '|' || c.is_whitespace()).map(fold).filter(|word| !word.is_empty()).collect()
}

/// The hits within `span`, with their rows or paragraphs and their ancestors. Empty if there are none.
/// With `in_front`, those behind a modal dialog count only if it has none.
pub fn search(
    outline: &Outline,
    span: Range<usize>,
    query: &str,
    in_front: bool,
    keep: impl Fn(usize) -> bool,
) -> Vec<Entry> {
    let texts: Vec<_> = outline.lines[span.clone()].iter().map(searched_text).collect();
    let (alternatives, query) = (query, query.replace(CELL_GAP, " "));
    let mut hits = hits_of(outline, &texts, &query, &span);
    if hits.is_empty() && alternatives.contains('|') {
        let each = alternatives.split('|').map(str::trim).filter(|one| !one.is_empty());
        hits = each.flat_map(|one| hits_of(outline, &texts, one, &span)).collect();
    }
    hits.retain(|&hit| keep(hit) || outline.lines[hit].context.clone().any(&keep));
    let (words, mut left_out) = (words_of(&query), Vec::new());
    let mut prefer = |lesser: LesserHit, is_lesser: &dyn Fn(usize) -> bool| {
        let count = hits.iter().filter(|&&hit| is_lesser(hit)).count();
        if (1..hits.len()).contains(&count) {
            hits.retain(|&hit| !is_lesser(hit));
            left_out.push(Entry::HitsLeftOut(count, lesser));
        }
    };
    prefer(LesserHit::InsideWord, &|hit| {
        is_only_inside_words(&outline.lines[hit], &texts[hit - span.start], &words)
    });
    prefer(LesserHit::BehindModal, &|hit| in_front && outline.is_behind_modal(hit));
    let mut chosen = BTreeSet::new();
    for &hit in &hits {
        let line = &outline.lines[hit];
        let context = if hits.len() <= FEW_HITS || line.row.is_some() {
            surroundings(outline, hit)
        } else {
            hit..hit + 1
        };
        // A hit on a dialog or a region is a wish to see what is in it.
        let inside = hit..line.end.min(hit + FEW_HITS);
        let heading = outline.lines[..hit].iter().rposition(|line| line.role == Role::Heading);
        let is_its_own =
            |&at: &usize| outline.lines[at].parent.is_none_or(|parent| outline.lines[parent].end > hit);
        let heading =
            heading.filter(is_its_own).filter(|_| hits.len() <= FEW_HITS && line.role != Role::Heading);
        let telling = |&at: &usize| {
            let line = &outline.lines[at];
            line.actionable
                || !line.name.is_empty()
                || matches!(line.role, Role::Dialog | Role::AlertDialog | Role::Iframe | Role::Row)
        };
        let around = context.chain(inside).chain(outline.ancestors(hit).filter(telling)).chain(heading);
        chosen.extend(around.filter(|&index| span.contains(&index) && keep(index)));
    }
    let shorten = |entry| match entry {
        Entry::Line { index, depth }
            if outline.lines[index].is_text() && outline.lines[index].name.len() > EXCERPT_CHARS =>
        {
            Entry::Excerpt { index, depth, text: excerpt(&outline.lines[index].name, &fold(&query), &words) }
        }
        other => other,
    };
    outline
        .entries(span.clone(), |index| chosen.contains(&index))
        .into_iter()
        .map(shorten)
        .chain(left_out)
        .collect()
}

/// Whether a line has the words only in the middle of longer ones, as "stage" has "tag".
fn is_only_inside_words(line: &Line, text: &str, words: &[String]) -> bool {
    let is_letter = |c: char| c.is_alphabetic() && !is_unspaced(c);
    let is_inside =
        |(at, word): (usize, &str)| text[..at].ends_with(is_letter) && word.starts_with(is_letter);
    let mut places = words.iter().flat_map(|word| text.match_indices(word.as_str())).peekable();
    places.peek().is_some() && places.all(is_inside) && !words.iter().any(|word| is_kind(line, word))
}

/// The lines that are read with a hit: its row or its sentence, or else only the label or the control beside it.
fn surroundings(outline: &Outline, hit: usize) -> Range<usize> {
    let line = &outline.lines[hit];
    let (context, lines) = (line.context.clone(), &outline.lines[line.context.clone()]);
    let is_prose = lines.iter().all(|line| (line.is_text() && !line.has_cells()) || line.role == Role::Link)
        && lines.iter().any(Line::is_text)
        && lines.iter().any(|line| line.actionable);
    let is_record = lines
        .first()
        .is_some_and(|first| first.end >= context.end && (first.actionable || first.role.is_record()));
    let is_menu = lines.iter().all(|other| other.role == line.role);
    let is_form = lines.iter().filter(|line| line.takes_text() || line.role.is_tick()).count() > 1;
    let is_card =
        context.len() <= CARD_LINES && lines.iter().any(|line| line.row.is_some()) && !is_menu && !is_form;
    if is_prose || is_record || is_card {
        return context;
    }
    let before = outline.lines[context.start..hit].last();
    let start = hit - usize::from(line.actionable && before.is_some_and(Line::is_text));
    let after = outline.lines.get(hit + 1..context.end).unwrap_or_default();
    let follows = match after.first() {
        _ if line.actionable || line.has_cells() && after.first().is_some_and(Line::is_text) => 0,
        Some(next) if next.actionable => {
            after.iter().take(LABELLED_CONTROLS).take_while(|line| line.actionable).count()
        }
        next => usize::from(next.is_some_and(|next| !next.name.is_empty() && next.role != Role::Heading)),
    };
    start..hit + 1 + follows
}

/// The lines that hold the phrase. If none does, those that it runs across, as through a link.
fn phrase_hits(texts: &[String], phrase: &str, first: usize) -> BTreeSet<usize> {
    let within: BTreeSet<_> =
        (first..).zip(texts).filter(|(_, text)| text.contains(phrase)).map(|(at, _)| at).collect();
    if !within.is_empty() || phrase.is_empty() {
        return within;
    }
    let (mut joined, mut starts) = (String::new(), Vec::new());
    for text in texts {
        starts.push(joined.len());
        joined.extend(text.split(' '));
    }
    let phrase = phrase.replace(' ', "");
    let line_at = |at: usize| first + starts.partition_point(|&start| start <= at) - 1;
    let across = joined.match_indices(&phrase).map(|(at, _)| line_at(at)..line_at(at + phrase.len() - 1) + 1);
    across.filter(|lines| lines.len() > 1).flatten().collect()
}

/// A word of one or two letters is a part of too many others.
fn has_word(text: &str, word: &str) -> bool {
    if word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        text.split(|c: char| !c.is_alphabetic()).any(|one| one == word)
    } else {
        text.contains(word)
    }
}

/// The lines with any of the words, in the rows and paragraphs that have them all.
fn word_hits(outline: &Outline, texts: &[String], words: &[String], span: &Range<usize>) -> BTreeSet<usize> {
    let text =
        |index: usize| index.checked_sub(span.start).and_then(|at| texts.get(at)).map_or("", String::as_str);
    let has = |index: usize, word: &str| has_word(text(index), word) || is_kind(&outline.lines[index], word);
    let mut complete = HashMap::new();
    let mut has_all = |context: &Range<usize>| {
        let somewhere = |word: &String| context.clone().any(|index| has(index, word));
        *complete.entry(context.clone()).or_insert_with(|| words.iter().all(somewhere))
    };
    let headings: Vec<_> = span.clone().filter(|&at| outline.lines[at].role == Role::Heading).collect();
    // What holds a heading and is no card is a section, in which only neighbours are read together.
    let read_with = |index: usize| {
        let Line { context, row, .. } = &outline.lines[index];
        let next = headings.get(headings.partition_point(|&at| at < context.start));
        if row.is_none() && next.is_some_and(|at| context.contains(at)) {
            index.saturating_sub(1).max(context.start)..context.end.min(index + 2)
        } else {
            context.clone()
        }
    };
    let is_hit = |&index: &usize| words.iter().any(|word| has(index, word)) && has_all(&read_with(index));
    span.clone().filter(is_hit).collect()
}

/// The part of a long text around the first match, or else its start.
fn excerpt(text: &str, phrase: &str, words: &[String]) -> String {
    let total = text.chars().count();
    let lower = fold(text);
    let found = lower.find(phrase).or_else(|| words.iter().find_map(|word| lower.find(word)));
    let at = found.map_or(0, |at| lower[..at].chars().count());
    let start = at.saturating_sub(EXCERPT_CHARS / 3).min(total.saturating_sub(EXCERPT_CHARS));
    let part: String = text.chars().skip(start).take(EXCERPT_CHARS).collect();
    format!(
        "{}{part}{}",
        if start > 0 { "…" } else { "" },
        if start + EXCERPT_CHARS < total { "…" } else { "" }
    )
}
