//! Finds text in a tree, and picks the lines that make each hit understood.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{Entry, Line, Outline};
use crate::content::text::fold;

const EXCERPT_CHARS: usize = 360;
/// With more hits than this, each is shown without its surroundings.
const FEW_HITS: usize = 12;

fn searched_text(line: &Line) -> String {
    let parts: Vec<_> =
        [&line.name, &line.value].into_iter().chain(&line.options).map(String::as_str).collect();
    fold(&parts.join(" "))
}

/// The hits within `span`, with their rows or paragraphs and their ancestors. Empty if there are none.
pub fn search(
    outline: &Outline,
    span: Range<usize>,
    query: &str,
    keep: impl Fn(usize) -> bool,
) -> Vec<Entry> {
    let query = fold(query);
    let texts: Vec<_> = outline.lines[span.clone()].iter().map(searched_text).collect();
    let mut hits = phrase_hits(&texts, &query, span.start);
    if hits.is_empty() {
        hits = word_hits(outline, &texts, &query, &span);
    }
    let mut chosen = BTreeSet::new();
    for &hit in &hits {
        let line = &outline.lines[hit];
        let context =
            if hits.len() <= FEW_HITS || line.row.is_some() { line.context.clone() } else { hit..hit + 1 };
        // A hit on a dialog or a region is a wish to see what is in it.
        let inside = hit..line.end.min(hit + FEW_HITS);
        let heading = outline.lines[..hit].iter().rposition(|line| line.role == "heading");
        let heading = heading.filter(|_| hits.len() <= FEW_HITS && line.role != "heading");
        let telling = |&at: &usize| outline.lines[at].role != "listitem" || outline.lines[at].actionable;
        let around = context.chain(inside).chain(outline.ancestors(hit).filter(telling)).chain(heading);
        chosen.extend(around.filter(|&index| span.contains(&index) && keep(index)));
    }
    let words: Vec<_> = query.split(' ').collect();
    let shorten = |entry| match entry {
        Entry::Line { index, depth } if outline.lines[index].is_text() => {
            Entry::Excerpt { index, depth, text: excerpt(&outline.lines[index].name, &query, &words) }
        }
        other => other,
    };
    outline.entries(span.clone(), |index| chosen.contains(&index)).into_iter().map(shorten).collect()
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

/// The lines with any of the words, in the rows and paragraphs that have them all.
fn word_hits(outline: &Outline, texts: &[String], query: &str, span: &Range<usize>) -> BTreeSet<usize> {
    let text =
        |index: usize| index.checked_sub(span.start).and_then(|at| texts.get(at)).map_or("", String::as_str);
    let mut complete = HashMap::new();
    let mut has_all = |context: &Range<usize>| {
        let somewhere = |word| context.clone().any(|index| text(index).contains(word));
        *complete.entry(context.clone()).or_insert_with(|| query.split(' ').all(somewhere))
    };
    let is_hit = |&index: &usize| {
        query.split(' ').any(|word| text(index).contains(word)) && has_all(&outline.lines[index].context)
    };
    span.clone().filter(is_hit).collect()
}

/// The part of a long text around the first match, or else its start.
fn excerpt(text: &str, phrase: &str, words: &[&str]) -> String {
    let total = text.chars().count();
    let lower = text.to_lowercase();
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
