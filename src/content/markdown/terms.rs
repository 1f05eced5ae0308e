//! The terms of a query, and the words of a page that are forms of them.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::Stemmer;
use unicode_normalization::UnicodeNormalization;

use super::languages::{LANGUAGES, Script, UNSPACED_QUESTION_WORDS, UNSPACED_STOP_WORDS};
use crate::content::matching::{fold, is_unspaced, is_word_char};

/// With fewer stop words than this, a page does not show its language.
const LEAST_STOP_WORDS: usize = 5;
/// By chance, short words have the same stem in some language.
const LEAST_FOREIGN_STEM_CHARS: usize = 3;
const LEAST_LOOSE_STEM_CHARS: usize = 5;

/// For each stop word, the places in [`LANGUAGES`] of those that have it.
static STOP_WORDS: LazyLock<HashMap<String, Vec<usize>>> = LazyLock::new(|| {
    let mut all = HashMap::<_, Vec<_>>::new();
    for (at, language) in LANGUAGES.iter().enumerate() {
        language.stop_words.split(' ').for_each(|word| all.entry(normalise(word)).or_default().push(at));
    }
    all
});

/// Folds a text for searching. `CO2`, `CO₂` and `CO_2` become the same, and so do `12 500` and `12500`,
/// which they must not for a name.
pub fn normalise(text: &str) -> String {
    let folded = fold(text);
    let folded = if folded.is_ascii() { folded } else { folded.nfkc().collect() };
    let is_kept = |&(at, c): &(usize, char)| match c {
        '^' | '_' => !folded[at + 1..].starts_with(|next: char| next.is_ascii_digit()),
        ' ' | ',' => {
            let before = folded[..at].bytes().rev().take(4).take_while(u8::is_ascii_digit).count();
            let after = folded[at + 1..].bytes().take(4).take_while(u8::is_ascii_digit).count();
            !((1..=3).contains(&before) && after == 3)
        }
        // Stress marks, and the vowel points of Hebrew and Arabic, which most writing omits.
        '\u{300}' | '\u{301}' | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}' => {
            false
        }
        '\u{64b}'..='\u{65f}' | '\u{670}' => false,
        _ => true,
    };
    folded.char_indices().filter(is_kept).map(|(_, c)| usual_form(c)).collect()
}

/// Arabic and Persian keyboards give different characters for the same letters and digits.
fn usual_form(c: char) -> char {
    match c {
        '\u{6a9}' => '\u{643}',
        '\u{6cc}' | '\u{649}' => '\u{64a}',
        '\u{660}'..='\u{669}' | '\u{6f0}'..='\u{6f9}' => {
            char::from_digit(u32::from(c) & 0xf, 10).unwrap_or(c)
        }
        _ => c,
    }
}

/// Of a script in which a word cannot be told from its neighbours or, as in Korean, from its particles.
fn goes_by_pairs(c: char) -> bool {
    is_unspaced(c) || matches!(c, '\u{ac00}'..='\u{d7a3}')
}

/// The runs of letters, cut where `kind` changes.
fn runs<K: PartialEq>(text: &str, kind: fn(char) -> K) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).flat_map(move |mut run| {
        std::iter::from_fn(move || {
            let first = kind(run.chars().next()?);
            let (part, rest) = run.split_at(run.find(|c| kind(c) != first).unwrap_or(run.len()));
            run = rest;
            Some(part)
        })
    })
}

fn spaced_words(text: &str) -> impl Iterator<Item = &str> {
    runs(text, goes_by_pairs).filter(|word| !word.starts_with(goes_by_pairs))
}

/// Each character of a run: together with the next, and alone.
fn pairs(run: &str) -> impl Iterator<Item = (&str, &str)> {
    run.char_indices().map(|(at, c)| {
        let end = at + c.len_utf8();
        (&run[at..end + run[end..].chars().next().map_or(0, char::len_utf8)], &run[at..end])
    })
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}')
}

/// The pairs of characters in a query, and the characters that are words by themselves.
fn paired_terms(query: &str) -> Vec<String> {
    let stop_words = UNSPACED_QUESTION_WORDS.split(' ').chain(UNSPACED_STOP_WORDS.split(' '));
    let telling = stop_words.fold(query.to_owned(), |text, word| text.replace(word, " "));
    let mut terms = Vec::new();
    // In Japanese, hiragana after other characters are mostly endings.
    for run in
        runs(&telling, |c| (goes_by_pairs(c), is_hiragana(c))).filter(|run| run.starts_with(goes_by_pairs))
    {
        let is_word = run.chars().count() == 1 && !run.starts_with(is_hiragana);
        terms
            .extend(pairs(run).filter(|(pair, one)| is_word || pair != one).map(|(pair, _)| pair.to_owned()));
    }
    terms
}

/// Whether a word is a stop word in a language that is English, one of `languages`, or alone in its script.
fn is_stop_word(word: &str, languages: &[usize]) -> bool {
    let counts = |at: &usize| *at == 0 || languages.contains(at) || LANGUAGES[*at].script != Script::Latin;
    STOP_WORDS.get(word).is_some_and(|theirs| theirs.iter().any(counts))
}

pub fn is_question(query: &str) -> bool {
    let query = normalise(query);
    let words: Vec<_> = spaced_words(&query).collect();
    let asks = query.ends_with(['?', '؟']);
    let is_unspaced_question = query.contains(is_unspaced)
        && (asks || UNSPACED_QUESTION_WORDS.split(' ').any(|word| query.contains(word)));
    is_unspaced_question || (words.len() > 2 && (asks || words.iter().any(|word| is_stop_word(word, &[]))))
}

/// The languages whose stop words are about as common in a text as any. A page's `lang` is too often wrong.
fn likely_languages(words: &HashMap<&str, usize>) -> Vec<usize> {
    let mut counts = [0; LANGUAGES.len()];
    for (word, count) in words {
        let theirs = STOP_WORDS.get(*word).into_iter().flatten();
        theirs.filter(|&&at| LANGUAGES[at].script == Script::Latin).for_each(|&at| counts[at] += count);
    }
    let most = counts.into_iter().max().unwrap_or_default();
    (0..counts.len()).filter(|&at| most >= LEAST_STOP_WORDS && 4 * counts[at] >= 3 * most).collect()
}

/// The words that have the stem of `term` in a language, if that has at least `least_chars`.
fn forms<'w>(term: &str, words: &[&'w str], language: usize, least_chars: usize) -> Vec<&'w str> {
    let stemmer = Stemmer::create(LANGUAGES[language].stemmer);
    let stem = stemmer.stem(term);
    // The stemmers for these scripts often leave a letter more on one form than on another.
    let is_loose = matches!(LANGUAGES[language].script, Script::Cyrillic | Script::Greek);
    let extends = |long: &str, short: &str| {
        let is_one_more = long.strip_prefix(short).is_some_and(|rest| rest.chars().count() == 1);
        is_loose && is_one_more && short.chars().count() >= LEAST_LOOSE_STEM_CHARS
    };
    let is_form = |word: &&str| {
        let other = stemmer.stem(word);
        // The end of a bare stem may be taken for an ending.
        other == stem || *word == stem || other == term || extends(&other, &stem) || extends(&stem, &other)
    };
    let is_telling = stem.chars().count() >= least_chars;
    words.iter().copied().filter(|word| is_telling && is_form(word)).collect()
}

/// The likely languages are asked first. They are a guess, so the others are asked if those know no other form.
fn all_forms<'w>(term: &str, vocabulary: &HashMap<&'w str, usize>, likely: &[usize]) -> Vec<&'w str> {
    let script = Script::of(term);
    // Stemming is most of the work, and only Arabic changes the start of a word.
    let initial = |word: &str| word.nfd().next().filter(|_| script != Script::Arabic);
    let may_be_form = |word: &&str| Script::of(word) == script && initial(word) == initial(term);
    let words: Vec<_> = vocabulary.keys().copied().filter(may_be_form).collect();
    let (first, others): (Vec<_>, Vec<_>) = (0..LANGUAGES.len())
        .filter(|&at| LANGUAGES[at].script == script)
        .partition(|at| *at == 0 || likely.contains(at) || script != Script::Latin);
    let mut found: Vec<_> = first.into_iter().flat_map(|at| forms(term, &words, at, 1)).collect();
    if likely.is_empty() || found.is_empty() {
        found.extend(others.into_iter().flat_map(|at| forms(term, &words, at, LEAST_FOREIGN_STEM_CHARS)));
    }
    found
}

pub struct Terms {
    pub count: usize,
    /// How many of them a passage must have.
    pub least: usize,
    /// The term of each word of the page that is a form of one, and of each pair of characters.
    by_form: HashMap<String, usize>,
}

impl Terms {
    pub fn new(query: &str, page: &str) -> Self {
        // Folding would join the Chinese words that the caller has set apart.
        let asked = query.split_whitespace().map(normalise).collect::<Vec<_>>().join(" ");
        let (page, mut vocabulary) = (normalise(page), HashMap::new());
        spaced_words(&page).for_each(|word| *vocabulary.entry(word).or_default() += 1);
        let likely = likely_languages(&vocabulary);
        let paired = paired_terms(&asked);
        let words = spaced_words(&asked).filter(|word| !is_stop_word(word, &likely));
        let words = words.map(|word| (word, all_forms(word, &vocabulary, &likely)));
        let (mut count, mut by_form, mut seen) = (0, HashMap::new(), HashSet::new());
        for (term, forms) in words.chain(paired.iter().map(|pair| (pair.as_str(), Vec::new()))) {
            if seen.insert(term) && !by_form.contains_key(term) {
                for form in forms.into_iter().chain([term]) {
                    by_form.entry(form.to_owned()).or_insert(count);
                }
                count += 1;
            }
        }
        // Many pairs lie across two words, and are in no passage.
        let least = if is_question(query) || !paired.is_empty() { 1 } else { count.clamp(1, 2) };
        Self { count, least, by_form }
    }

    /// For each word of a text, or each character where there are no words, which term it is.
    pub fn in_text(&self, text: &str) -> Vec<Option<usize>> {
        let (text, mut terms) = (normalise(text), Vec::new());
        let term_of = |form: &str| self.by_form.get(form).copied();
        for run in runs(&text, goes_by_pairs) {
            if run.starts_with(goes_by_pairs) {
                terms.extend(pairs(run).map(|(pair, one)| term_of(pair).or_else(|| term_of(one))));
            } else {
                terms.push(term_of(run));
            }
        }
        terms
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn finds(query: &str, page: &str, word: &str) -> bool {
        Terms::new(query, &format!("{page} {word}")).in_text(word).iter().any(Option::is_some)
    }

    #[test]
    fn other_forms_are_found_whatever_the_rest_of_the_page_is_in() {
        let english = "This is the menu of the site, and it is in the language of its makers.";
        for (query, word) in [
            ("доставка", "доставки"),
            ("отчёты", "отчетов"),
            ("Häuser", "Hauses"),
            ("livraisons", "livraison"),
            ("devoluciones", "devolución"),
            ("consegne", "consegna"),
            ("entregar", "entregamos"),
            ("fietsen", "fiets"),
            ("bilarna", "bilar"),
            ("bilene", "biler"),
            ("hestene", "hesten"),
            ("talossa", "talosta"),
            ("házakban", "házak"),
            ("copilului", "copilul"),
            ("kitaplar", "kitapları"),
            ("παραγγελίες", "παραγγελία"),
            ("الكتاب", "كتاب"),
            ("மரங்கள்", "மரங்களில்"),
            ("배송은", "배송을"),
            ("CO2", "CO_2"),
        ] {
            assert!(finds(query, "", word) && finds(query, english, word), "{query}");
        }
        assert!(!finds("доставка", "", "достоинство"));
    }

    #[test]
    fn a_word_that_the_page_has_gets_no_forms_from_other_languages() {
        assert!(!finds("pasta", "The pasta is in the pot, and it is for the guests of the house.", "past"));
    }

    proptest! {
        #[test]
        fn no_word_stops_a_stemmer(word in "[α-ωάέήίόύώ]{1,9}|[ء-ي]{1,9}|[அ-்]{1,9}|[a-zçğıöşüáéő]{1,9}|\\PC{0,9}") {
            Terms::new(&word, &word).in_text(&word);
        }
    }
}
