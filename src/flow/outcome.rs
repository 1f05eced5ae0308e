//! Chooses what a flow expects of a step, from what the step led to.

use super::variables::Variables;
use super::{Expect, Observed};
use crate::content::matching::{fold, has_words, is_unspaced, letters};
use crate::content::tree::new_texts::{NewText, TextKind};
use crate::engine::is_write;

const MOST_REQUESTS: usize = 4;
const MOST_ALLOWED: usize = 12;
/// More new texts than this are data, and no message.
const MESSAGE_LINES: usize = 3;
const RECEIPT_LINES: usize = 12;
/// These mark a text that will read otherwise next time. A miss only makes a later run stop.
const RELATIVE_WORDS: [&str; 8] =
    ["ago", "now", "today", "yesterday", "назад", "только что", "сегодня", "вчера"];
const RELATIVE_CHINESE: [&str; 6] = ["刚刚", "秒前", "分钟前", "小时前", "今天", "昨天"];

/// How a step bears on its outcome.
#[derive(Clone, Copy)]
pub struct Manner {
    /// It presses something. What typing, choosing or hovering brings up depends on the value, and those read their
    /// own goal back.
    pub commits: bool,
    /// What it sends must arrive, as for an upload, or for a field that saves itself before its page is left.
    pub delivers: bool,
    /// It brings a control into a state, which may be there already.
    pub has_goal: bool,
    /// It sends a password. The page that this leads to is the outcome, whatever it shows today.
    pub signs_in: bool,
}

fn has_steady_words(text: &str) -> bool {
    let folded = fold(text);
    let is_relative = RELATIVE_WORDS.iter().any(|word| has_words(&folded, word))
        || RELATIVE_CHINESE.iter().any(|word| folded.contains(word));
    let is_word = |word: &str| {
        let has_no_digit = word.contains(is_unspaced) || !word.contains(|c: char| c.is_ascii_digit());
        has_no_digit && word.chars().filter(|c| c.is_alphabetic()).count() > 1
    };
    !is_relative && folded.split(' ').any(is_word)
}

/// A tick, a cross or the like.
fn is_mark(text: &str) -> bool {
    text.chars().count() <= 2
        && text.starts_with(|c| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}'))
}

fn first_distinct(all: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut kept = Vec::new();
    all.for_each(|one| kept.extend(Some(one).filter(|one| kept.len() < most && !kept.contains(one))));
    kept
}

/// How many new texts are neither notices nor data.
fn plain_messages(seen: &Observed) -> usize {
    seen.texts
        .iter()
        .filter(|new| new.is_message() && !new.is_notice() && !letters(&new.text).is_empty())
        .count()
}

/// The new texts that can prove something.
struct Candidates<'a> {
    texts: Vec<&'a NewText>,
    vars: &'a Variables,
}

impl<'a> Candidates<'a> {
    fn of(seen: &'a Observed, vars: &'a Variables) -> Self {
        let is_steady = |new: &&NewText| {
            let can_tell = has_steady_words(&new.text)
                || vars.is_in(&new.text)
                || (new.kind == TextKind::Value && !letters(&new.text).is_empty())
                || is_mark(&new.text);
            // A slug is made of a value in a way that only the app knows.
            let is_derived = vars.resembles(&new.text) && !vars.is_in(&new.text);
            !new.is_unsteady && !new.is_repeated && can_tell && !is_derived
        };
        Self { texts: seen.texts.iter().filter(is_steady).collect(), vars }
    }

    fn first(&self, most: usize, is_wanted: impl Fn(&NewText) -> bool) -> Vec<&'a NewText> {
        self.texts.iter().copied().filter(|new| is_wanted(new)).take(most).collect()
    }

    /// All that `is_wanted` accepts, if they are few.
    fn few(&self, is_wanted: impl Fn(&NewText) -> bool) -> Option<Vec<&'a NewText>> {
        Some(self.first(MESSAGE_LINES + 1, is_wanted)).filter(|all| all.len() <= MESSAGE_LINES)
    }

    fn with_value(&self) -> Option<&'a NewText> {
        let all = self.first(usize::MAX, |new| self.vars.is_in(&new.text));
        all.into_iter().min_by_key(|new| (!new.is_message(), new.kind == TextKind::Name))
    }

    /// Whatever a refusal would lack: the app's message, or else the record that it has made, with its state.
    fn of_write(&self, seen: &Observed, manner: Manner) -> Vec<&'a NewText> {
        let valued = self.with_value();
        let is_sentence = |new: &&NewText| new.is_message() && self.vars.has_more_than_values(&new.text);
        if manner.signs_in && (seen.page.is_some() || seen.is_new_page) {
            return Vec::from_iter(valued.filter(is_sentence));
        }
        let mut chosen = self.first(MESSAGE_LINES, NewText::is_notice);
        let (has_notice, has_few) = (!chosen.is_empty(), plain_messages(seen) <= MESSAGE_LINES);
        // Any line of a receipt may be the one that says whether it has worked.
        let is_told =
            |new: &NewText| new.kind != TextKind::Name && (new.record.is_none() || seen.is_new_page);
        if !has_notice && seen.texts.iter().filter(|new| is_told(new)).count() <= RECEIPT_LINES {
            chosen.extend(self.first(RECEIPT_LINES, is_told));
        }
        chosen.extend(self.first(MESSAGE_LINES, |new| has_few && is_sentence(&new)));
        // A new page may have a notice whatever the outcome is.
        if !has_notice || seen.is_new_page {
            chosen.extend(valued.filter(is_sentence));
        }
        // Beside a message, a list may well not show the new row.
        if has_notice || chosen.iter().any(is_sentence) {
            return chosen;
        }
        chosen.extend(valued);
        let is_state = |new: &NewText| new.kind == TextKind::Text && new.record.is_some();
        match valued.and_then(|new| new.record) {
            Some(record) => {
                chosen.extend(self.first(MESSAGE_LINES, |new| is_state(new) && new.record == Some(record)))
            }
            None => chosen.extend(self.few(is_state).unwrap_or_default()),
        }
        if chosen.iter().all(|new| !self.vars.has_more_than_values(&new.text)) {
            chosen.extend(self.first(1, |new| new.kind == TextKind::Heading && new.record.is_none()));
            chosen.extend(self.first(1, NewText::is_message));
        }
        chosen
    }

    /// A value in a new row, and that row's other texts.
    fn new_row(&self) -> Vec<&'a NewText> {
        let is_value = |new: &NewText| new.record.is_some() && self.vars.is_in(&new.text);
        let Some(&valued) = self.first(1, is_value).first() else { return Vec::new() };
        let is_state = |new: &NewText| {
            new.kind == TextKind::Text && new.record == valued.record && !self.vars.is_in(&new.text)
        };
        let states = self.first(MESSAGE_LINES, is_state);
        if states.is_empty() { states } else { [vec![valued], states].concat() }
    }

    fn of_other(&self, seen: &Observed) -> Vec<&'a NewText> {
        let has_names = seen.texts.iter().any(|new| new.kind >= TextKind::Heading);
        let is_text = |new: &NewText| new.kind <= TextKind::Value;
        // What a request for data brings up is that data.
        let has_only_opened =
            seen.requests.is_empty() && seen.gone_texts.is_empty() && seen.closed_dialog.is_none();
        // What a dialog asks may depend on the record, and the next step answers it.
        let question = self.few(|new| new.is_in_dialog && new.kind == TextKind::Text).unwrap_or_default();
        let choices = [
            question,
            self.first(2, NewText::is_notice),
            Vec::from_iter(self.with_value()),
            self.few(is_text).filter(|_| !has_names).unwrap_or_default(),
            self.first(1, |new| has_only_opened && !is_text(new)),
        ];
        choices.into_iter().find(|texts| !texts.is_empty()).unwrap_or_default()
    }
}

pub fn expect(seen: &Observed, manner: Manner, vars: &mut Variables) -> Expect<String> {
    let requests = |sent: bool| {
        let is_sent = |method: &str| is_write(method) && (manner.commits || manner.delivers);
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
    let (has_written, has_stayed) = (!expect.sends.is_empty(), expect.page.is_none());
    if expect.closes_tab || !(has_written || has_stayed) {
        return expect;
    }
    let candidates = Candidates::of(seen, vars);
    let chosen = match () {
        () if has_written => candidates.of_write(seen, manner),
        () if manner.commits => candidates.of_other(seen),
        () => Vec::new(),
    };
    // Without a notice of success, a refusal may show as one line more.
    let nothing_else = has_written
        && !manner.signs_in
        && !chosen.iter().any(|new| new.is_notice())
        && plain_messages(seen) <= MESSAGE_LINES;
    let row =
        Some(candidates.new_row()).filter(|row| has_written && !row.iter().all(|new| chosen.contains(new)));
    expect.row = row.into_iter().flatten().map(|new| new.text.clone()).collect();
    let chosen: Vec<_> = chosen.into_iter().cloned().collect();
    expect.row.iter_mut().for_each(|text| *text = vars.outcome(text));
    let gone = seen.gone_texts.iter().filter(|text| vars.is_in(text) && chosen.is_empty());
    let gone = seen.closed_dialog.iter().chain(gone).find(|text| has_steady_words(text));
    // A gap would match other rows, which stay.
    let gone = gone.filter(|text| !text.contains(|c: char| c.is_ascii_digit()) || vars.is_in(text));
    expect
        .gone
        .extend(gone.filter(|_| has_stayed && manner.commits).map(|text| vars.identifying(text, false)));
    let written = |new: &NewText| {
        if new.is_in_dialog && !has_written { vars.question(&new.text) } else { vars.outcome(&new.text) }
    };
    expect.appears = first_distinct(chosen.iter().map(written), usize::MAX);
    expect.changes = manner.commits && seen.has_changed && !manner.has_goal && expect == Expect::default();

    let may_come = |new: &&NewText| match new.kind {
        TextKind::Alert => true,
        TextKind::Notice => has_written,
        _ => nothing_else && new.is_message(),
    };
    let dialog =
        seen.texts.iter().find(|new| new.is_in_dialog && !new.is_unsteady && new.kind != TextKind::Value);
    let allowed =
        seen.texts.iter().filter(may_come).chain(dialog).filter(|new| new.text.contains(char::is_alphabetic));
    let allowed = allowed.map(|new| vars.outcome(&new.text)).filter(|text| !expect.appears.contains(text));
    (expect.allows, expect.nothing_else) = (first_distinct(allowed, MOST_ALLOWED), nothing_else);
    expect
}
