//! Rewrites a page's words and class names into other scripts and into nonsense, so that no word list can help.

use std::collections::HashMap;

use fastrand::Rng;
use regex::{Captures, Regex};

/// The letters of each script, and whether it puts spaces between words.
const SCRIPTS: [(&str, bool); 5] = [
    ("bdgklmprtvzaeiou", true),
    ("бвгджзклмнпрстаеёиоуя", true),
    ("βγδθλμπρστφαεηιου", true),
    ("بتثجحخدرزسشصطعفقكلمن", true),
    ("安北草灯峰光河江林明山石田王西雨竹", false),
];
/// The fixtures' scripts compare keys with these.
const KEYS: [&str; 2] = ["Escape", "Enter"];

pub struct Rewording {
    pub dice: Rng,
    letters: Vec<char>,
    is_spaced: bool,
    words: HashMap<String, String>,
}

fn made_up(dice: &mut Rng, letters: &[char], length: usize) -> String {
    (0..length).map(|_| letters[dice.usize(..letters.len())]).collect()
}

impl Rewording {
    pub fn new(seed: u64) -> Self {
        let (letters, is_spaced) = SCRIPTS[seed as usize % SCRIPTS.len()];
        Self {
            dice: Rng::with_seed(seed),
            letters: letters.chars().collect(),
            is_spaced,
            words: HashMap::new(),
        }
    }

    fn new_word(&mut self) -> String {
        made_up(&mut self.dice, &self.letters, if self.is_spaced { 6 } else { 4 })
    }

    /// Replaces each word that starts with a capital, apart from the names in a script's code.
    pub fn text(&mut self, text: &str) -> String {
        let word = |found: &Captures| {
            if KEYS.contains(&&found[0]) || found[0].ends_with(['.', '(']) {
                return found[0].to_owned();
            }
            let new = self.new_word();
            self.words.entry(found[0].into()).or_insert(new).clone()
        };
        Regex::new(r"\b[A-Z][a-z]+\b[.(]?").unwrap().replace_all(text, word).into()
    }

    /// Also replaces the class names, wherever markup, styles and scripts have them.
    pub fn page(&mut self, html: &str) -> String {
        let given = Regex::new(r#"(class(?:Name)? ?[=:] ?"|classList\.\w+\(')([\w -]+)"#).unwrap();
        let mut classes = HashMap::new();
        let html = given.replace_all(html, |found: &Captures| {
            let new = |class: &str| {
                let letters: Vec<_> = SCRIPTS[0].0.chars().collect();
                classes
                    .entry(class.to_owned())
                    .or_insert_with(|| made_up(&mut self.dice, &letters, 7))
                    .clone()
            };
            format!("{}{}", &found[1], found[2].split(' ').map(new).collect::<Vec<_>>().join(" "))
        });
        let selector = |found: &Captures| {
            let new = |class| classes.get(class).map_or(class, String::as_str);
            format!("{}{}", &found[1], found[2].split('.').map(new).collect::<Vec<_>>().join("."))
        };
        self.text(&Regex::new(r#"([\s"]\.)([a-z.]+)"#).unwrap().replace_all(&html, selector))
    }

    /// A text that has `word` in it and means something else. `within` takes whole words, so `as_word` may rule those out.
    pub fn near_miss(&mut self, word: &str, as_word: bool) -> String {
        let (other, gap) = (self.new_word(), if self.is_spaced { " " } else { "" });
        let affix: String = other.chars().take(2).collect();
        match self.dice.usize(..if as_word { 5 } else { 3 }) {
            0 => format!("{affix}{word}"),
            1 => format!("{word}{affix}"),
            2 => format!("{word}-{affix}"),
            3 => format!("{other}{gap}{word}"),
            _ => format!("{word}{gap}{other}"),
        }
    }
}
