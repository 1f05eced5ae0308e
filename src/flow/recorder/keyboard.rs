//! The keys of a recording, which notes each way down and up.

use serde_json::Value;

use crate::content::text::quote_clipped;
use crate::engine::keys;

const MODIFIERS: [&str; 4] = ["Control", "Alt", "Shift", "Meta"];
/// These only choose which characters other keys give, and the recording has those.
const MODES: &str = "AltGraph CapsLock NumLock Fn FnLock ModeChange Alphanumeric Eisu Hankaku Zenkaku ZenkakuHankaku \
    Hiragana Katakana HiraganaKatakana KanaMode KanjiMode Romaji HangulMode HanjaMode GroupNext GroupPrevious";
/// An accent or an input method has taken the key, and the recording does not say which it was.
const COMPOSING: [&str; 6] = ["Dead", "Process", "Compose", "Unidentified", "Convert", "NonConvert"];

#[derive(Default)]
pub struct Keyboard {
    pub held: Vec<&'static str>,
}

fn modifier(key: &str) -> Option<&'static str> {
    let name = key.strip_suffix("Left").or(key.strip_suffix("Right")).unwrap_or(key);
    MODIFIERS.into_iter().find(|modifier| *modifier == name)
}

/// Whether the keys around step `at` have led to a change, which has their text.
fn is_beside_change(steps: &[Value], at: usize) -> bool {
    let is_other = |step: &&Value| step["type"] != "keyDown" && step["type"] != "keyUp";
    let around = [steps[..at].iter().rfind(is_other), steps[at..].iter().find(is_other)];
    around.into_iter().flatten().any(|step| step["type"] == "change")
}

impl Keyboard {
    pub fn release(&mut self, key: &str) {
        self.held.retain(|held| Some(*held) != modifier(key));
    }

    /// The chord to press for the key of step `at`, if any.
    pub fn press(&mut self, key: &str, steps: &[Value], at: usize) -> Result<Option<String>, String> {
        self.release(key);
        self.held.extend(modifier(key));
        let is_mode = modifier(key).is_some() || MODES.split(' ').any(|mode| mode == key);
        if is_mode || (COMPOSING.contains(&key) && is_beside_change(steps, at)) {
            return Ok(None);
        }
        let chord = [&self.held[..], &[if key == " " { "Space" } else { key }]].concat().join("+");
        match keys::chord_inputs(&chord) {
            Ok(_) => Ok(Some(chord)),
            Err(_) => Err(format!("the key {} cannot be pressed", quote_clipped(key, 30))),
        }
    }
}
