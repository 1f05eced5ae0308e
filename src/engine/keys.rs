//! Key names and characters as the events of a US keyboard.

use crate::engine::{Input, Key, KeyEvent, Modifiers};
use crate::error::{Error, Result};

const STANDARD: u8 = 0;
const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const NUMPAD: u8 = 3;

/// Keys that type no character of their own: name (which is also the code), key code, other names.
const NAMED: &[(&str, u32, &[&str])] = &[
    ("Backspace", 8, &["bksp"]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["return"]),
    ("Pause", 19, &["break"]),
    ("CapsLock", 20, &[]),
    ("Escape", 27, &["esc"]),
    ("PageUp", 33, &["pgup"]),
    ("PageDown", 34, &["pgdn", "pgdown"]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["left", "leftarrow"]),
    ("ArrowUp", 38, &["up", "uparrow"]),
    ("ArrowRight", 39, &["right", "rightarrow"]),
    ("ArrowDown", 40, &["down", "downarrow"]),
    ("PrintScreen", 44, &["prtsc"]),
    ("Insert", 45, &["ins"]),
    ("Delete", 46, &["del"]),
    ("ContextMenu", 93, &["menu"]),
    ("NumLock", 144, &[]),
    ("ScrollLock", 145, &[]),
];

const FUNCTION: [&str; 24] = [
    "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12", "F13", "F14", "F15", "F16",
    "F17", "F18", "F19", "F20", "F21", "F22", "F23", "F24",
];

const LETTERS: [&str; 26] = [
    "KeyA", "KeyB", "KeyC", "KeyD", "KeyE", "KeyF", "KeyG", "KeyH", "KeyI", "KeyJ", "KeyK", "KeyL", "KeyM",
    "KeyN", "KeyO", "KeyP", "KeyQ", "KeyR", "KeyS", "KeyT", "KeyU", "KeyV", "KeyW", "KeyX", "KeyY", "KeyZ",
];

/// Code, key code, and the character without and with Shift.
type Printable = (&'static str, u32, char, char);

const SYMBOLS: &[Printable] = &[
    ("Space", 32, ' ', ' '),
    ("Digit0", 48, '0', ')'),
    ("Digit1", 49, '1', '!'),
    ("Digit2", 50, '2', '@'),
    ("Digit3", 51, '3', '#'),
    ("Digit4", 52, '4', '$'),
    ("Digit5", 53, '5', '%'),
    ("Digit6", 54, '6', '^'),
    ("Digit7", 55, '7', '&'),
    ("Digit8", 56, '8', '*'),
    ("Digit9", 57, '9', '('),
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];

const NUMPAD_KEYS: &[(&str, u32, &str)] = &[
    ("NumpadEnter", 13, "Enter"),
    ("Numpad0", 96, "0"),
    ("Numpad1", 97, "1"),
    ("Numpad2", 98, "2"),
    ("Numpad3", 99, "3"),
    ("Numpad4", 100, "4"),
    ("Numpad5", 101, "5"),
    ("Numpad6", 102, "6"),
    ("Numpad7", 103, "7"),
    ("Numpad8", 104, "8"),
    ("Numpad9", 105, "9"),
    ("NumpadMultiply", 106, "*"),
    ("NumpadAdd", 107, "+"),
    ("NumpadSubtract", 109, "-"),
    ("NumpadDecimal", 110, "."),
    ("NumpadDivide", 111, "/"),
];

/// Name, the codes of the left and right keys, key code, other names.
const MODIFIERS: &[(&str, [&str; 2], u32, &[&str])] = &[
    ("Control", ["ControlLeft", "ControlRight"], 17, &["ctrl"]),
    ("Alt", ["AltLeft", "AltRight"], 18, &["option", "opt"]),
    ("Meta", ["MetaLeft", "MetaRight"], 91, &["cmd", "command", "super", "win", "windows"]),
    ("Shift", ["ShiftLeft", "ShiftRight"], 16, &[]),
];

/// The events for one key with its modifiers, such as `Enter` or `Control+Shift+k`.
fn chord(text: &str) -> Result<Vec<KeyEvent>> {
    let (held, last) = split(text);
    let mut keys = held.into_iter().map(modifier).collect::<Result<Vec<_>>>()?;
    let mut state = Modifiers::default();
    // Naming a modifier twice presses it once.
    keys.retain(|key| !set(&mut state, key, true));
    let (key, needs_shift) = match (single(last), modifier_key(last)) {
        (_, Some(key)) => (key, false),
        // In a shortcut the case of a letter means nothing: `Ctrl+A` does not involve Shift.
        (Some(letter), _) if is_shortcut(state) => typed(letter.to_ascii_lowercase(), state.shift),
        (Some(c), _) => typed(c, state.shift),
        (None, None) => (named(last, state.shift).ok_or_else(|| unknown_key(last))?, false),
    };
    let mut state = Modifiers::default();
    let mut events: Vec<_> = keys.iter().map(|key| event(key.clone(), true, &mut state)).collect();
    let mut with_key = Modifiers { shift: state.shift || needs_shift, ..state };
    events.extend([true, false].map(|down| event(key.clone(), down, &mut with_key)));
    events.extend(keys.into_iter().rev().map(|key| event(key, false, &mut state)));
    Ok(events)
}

pub fn chord_inputs(text: &str) -> Result<Vec<Input>> {
    Ok(chord(text)?.into_iter().map(Input::Key).collect())
}

pub fn repeated(chord: &str, times: usize) -> Result<Vec<Input>> {
    Ok(vec![chord_inputs(chord)?; times].concat())
}

/// Spells out `ControlOrMeta` in a chord, for the system that the browser runs on.
pub fn for_system(chord: &str, on_macos: bool) -> String {
    let spelled = chord.split('+').map(|name| match name.trim().to_lowercase().as_str() {
        "controlormeta" | "cmdorctrl" | "mod" if on_macos => "Meta",
        "controlormeta" | "cmdorctrl" | "mod" => "Control",
        _ => name,
    });
    spelled.collect::<Vec<_>>().join("+")
}

/// Down and up for one typed character.
pub fn character(c: char) -> Vec<KeyEvent> {
    let (key, shift) = typed(c, false);
    let mut state = Modifiers { shift, ..Modifiers::default() };
    vec![event(key.clone(), true, &mut state), event(key, false, &mut state)]
}

/// Reads names such as `Shift` and `ctrl`.
pub fn modifiers(names: &[String]) -> Result<Modifiers> {
    let mut state = Modifiers::default();
    for name in names.iter().flat_map(|name| name.split('+')) {
        set(&mut state, &modifier(name)?, true);
    }
    Ok(state)
}

/// The events that press these modifiers, or release them in reverse.
pub fn hold(modifiers: Modifiers, down: bool) -> Vec<KeyEvent> {
    let all = MODIFIERS.iter().filter_map(|(name, ..)| modifier_key(name));
    let mut keys: Vec<_> = all.filter(|key| set(&mut { modifiers }, key, true)).collect();
    let mut state = Modifiers::default();
    if !down {
        keys.reverse();
        state = modifiers;
    }
    keys.into_iter().map(|key| event(key, down, &mut state)).collect()
}

/// The modifiers and the key, which may itself be `+` or a space.
fn split(text: &str) -> (Vec<&str>, &str) {
    let text = trim(text);
    let before_last = text.char_indices().next_back().map_or("", |(index, _)| &text[..index]);
    match before_last.rfind('+') {
        Some(plus) => (text[..plus].split('+').collect(), trim(&text[plus + 1..])),
        None => (Vec::new(), text),
    }
}

fn trim(text: &str) -> &str {
    if text.trim().is_empty() || text.ends_with("+ ") { text } else { text.trim() }
}

fn single(text: &str) -> Option<char> {
    text.parse().ok()
}

fn event(mut key: Key, down: bool, state: &mut Modifiers) -> KeyEvent {
    set(state, &key, down);
    if is_shortcut(*state) {
        key.text = None;
    }
    KeyEvent { down, key, modifiers: *state }
}

fn is_shortcut(state: Modifiers) -> bool {
    state.control || state.alt || state.meta
}

/// Records a modifier key as up or down. Returns whether it was down before.
fn set(state: &mut Modifiers, key: &Key, down: bool) -> bool {
    let flag = match key.key.as_str() {
        "Alt" => &mut state.alt,
        "Control" => &mut state.control,
        "Meta" => &mut state.meta,
        "Shift" => &mut state.shift,
        _ => return false,
    };
    std::mem::replace(flag, down)
}

fn key(value: &str, code: &'static str, key_code: u32, location: u8) -> Key {
    let text = if value == "Enter" { Some('\r') } else { single(value).filter(|c| !c.is_control()) };
    Key { key: value.to_owned(), code, key_code, location, text: text.map(String::from) }
}

fn printables() -> impl Iterator<Item = Printable> {
    let letters = LETTERS.into_iter().zip('A'..='Z');
    let letters = letters.map(|(code, upper)| (code, upper.into(), upper.to_ascii_lowercase(), upper));
    letters.chain(SYMBOLS.iter().copied())
}

/// The key for a character, and whether that character takes Shift.
fn typed(c: char, shift_held: bool) -> (Key, bool) {
    match c {
        '\n' | '\r' => return (key("Enter", "Enter", 13, STANDARD), false),
        '\t' => return (key("Tab", "Tab", 9, STANDARD), false),
        _ => {}
    }
    let (code, key_code, plain, shifted) = printables()
        .find(|&(.., plain, shifted)| c == plain || c == shifted)
        .unwrap_or_else(|| ("", 0, c, single(&c.to_uppercase().to_string()).unwrap_or(c)));
    let value = if shift_held { shifted } else { c };
    (key(&value.to_string(), code, key_code, STANDARD), c != plain)
}

fn named(name: &str, shift_held: bool) -> Option<Key> {
    let name = match name.replace([' ', '_', '-'], "").to_lowercase().as_str() {
        "spacebar" => "space".to_owned(),
        "plus" => "numpadadd".to_owned(),
        other => other.to_owned(),
    };
    let is = |known: &str| known.eq_ignore_ascii_case(&name);
    if let Some(&(code, key_code, _)) =
        NAMED.iter().find(|(code, _, others)| is(code) || others.contains(&&*name))
    {
        return Some(key(code, code, key_code, STANDARD));
    }
    if let Some((code, key_code)) = FUNCTION.into_iter().zip(112..).find(|(code, _)| is(code)) {
        return Some(key(code, code, key_code, STANDARD));
    }
    if let Some(&(code, key_code, value)) = NUMPAD_KEYS.iter().find(|(code, ..)| is(code)) {
        return Some(key(value, code, key_code, NUMPAD));
    }
    printables().find(|(code, ..)| is(code)).map(|(.., plain, _)| typed(plain, shift_held).0)
}

fn modifier_key(name: &str) -> Option<Key> {
    let name = name.trim().to_lowercase();
    let is = |known: &str| known.eq_ignore_ascii_case(&name);
    MODIFIERS.iter().find_map(|&(value, [left, right], key_code, others)| {
        if is(right) {
            return Some(key(value, right, key_code, RIGHT));
        }
        (is(value) || is(left) || others.contains(&&*name)).then(|| key(value, left, key_code, LEFT))
    })
}

fn modifier(name: &str) -> Result<Key> {
    modifier_key(name).ok_or_else(|| {
        Error::Input(format!(
            "\"{:.40}\" is not a modifier. Use Control, Shift, Alt, Meta or ControlOrMeta.",
            name.escape_debug().to_string()
        ))
    })
}

fn unknown_key(name: &str) -> Error {
    Error::Input(format!(
        "Unknown key \"{:.40}\". Use one character, a name such as Enter, Tab, Escape, ArrowDown, PageDown \
         or F2, or a chord such as Control+a. To enter text, use `type`.",
        name.escape_debug().to_string()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each event as direction, key, held modifiers and, going down, its text.
    fn show(events: Vec<KeyEvent>) -> String {
        let show_one = |KeyEvent { down, key, modifiers: held }| {
            let flags = [(held.control, 'C'), (held.alt, 'A'), (held.meta, 'M'), (held.shift, 'S')];
            let flags: String = flags.into_iter().filter_map(|(on, flag)| on.then_some(flag)).collect();
            let text = key.text.filter(|_| down).unwrap_or_default();
            format!("{}{}[{flags}]{text}", if down { '↓' } else { '↑' }, key.key)
        };
        events.into_iter().map(show_one).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn chords_nest_their_keys() {
        for (text, expected) in [
            ("Return", "↓Enter[]\r ↑Enter[]"),
            ("ctrl+A", "↓Control[C] ↓a[C] ↑a[C] ↑Control[]"),
            (" Ctrl + control + Enter ", "↓Control[C] ↓Enter[C] ↑Enter[C] ↑Control[]"),
            ("Shift+a", "↓Shift[S] ↓A[S]A ↑A[S] ↑Shift[]"),
            ("shift+digit1", "↓Shift[S] ↓![S]! ↑![S] ↑Shift[]"),
            ("Shift+я", "↓Shift[S] ↓Я[S]Я ↑Я[S] ↑Shift[]"),
            ("Alt+Shift+k", "↓Alt[A] ↓Shift[AS] ↓K[AS] ↑K[AS] ↑Shift[A] ↑Alt[]"),
            ("Control++", "↓Control[C] ↓+[CS] ↑+[CS] ↑Control[]"),
            ("cmd", "↓Meta[M] ↑Meta[]"),
            ("A", "↓A[S]A ↑A[S]"),
            ("+", "↓+[S]+ ↑+[S]"),
            ("😀", "↓😀[]😀 ↑😀[]"),
        ] {
            assert_eq!(show(chord(text).unwrap()), expected, "{text}");
        }
    }

    #[test]
    fn names_give_the_code_and_key_code() {
        for (text, expected) in [
            ("Esc", ("Escape", "Escape", 27)),
            ("PgDn", ("PageDown", "PageDown", 34)),
            ("page_down", ("PageDown", "PageDown", 34)),
            ("UP", ("ArrowUp", "ArrowUp", 38)),
            ("f2", ("F2", "F2", 113)),
            ("KeyA", ("a", "KeyA", 65)),
            ("Space", (" ", "Space", 32)),
            (" ", (" ", "Space", 32)),
            ("Numpad7", ("7", "Numpad7", 103)),
            ("ShiftRight", ("Shift", "ShiftRight", 16)),
            ("ж", ("ж", "", 0)),
        ] {
            let key = chord(text).unwrap().remove(0).key;
            assert_eq!((key.key.as_str(), key.code, key.key_code), expected);
        }
    }

    #[test]
    fn what_is_not_a_key_gets_a_short_error_with_examples() {
        for text in ["", "hello", "Control+", "a+b", "++", "F25", "ёж+ё", &"x".repeat(9000)] {
            let Err(Error::Input(message)) = chord(text) else { panic!("{text:?} was accepted") };
            assert!(message.contains("Control") && message.len() < 250, "{message}");
        }
    }

    #[test]
    fn every_printable_ascii_character_has_a_key() {
        for c in ' '..='~' {
            let down = character(c).remove(0);
            assert!(!down.key.code.is_empty() && down.key.text == Some(c.to_string()), "{c}");
            assert_eq!(down.modifiers.shift, c.is_ascii_uppercase() || "~!@#$%^&*()_+{}|:\"<>?".contains(c));
        }
        assert_eq!(character('\n'), chord("Enter").unwrap());
    }

    #[test]
    fn held_modifiers_are_released_in_reverse() {
        let held = modifiers(&["shift".into(), "Ctrl".into()]).unwrap();
        assert_eq!(show(hold(held, true)), "↓Control[C] ↓Shift[CS]");
        assert_eq!(show(hold(held, false)), "↑Shift[C] ↑Control[]");
        assert_eq!([false, true].map(|mac| for_system("controlOrMeta++", mac)), ["Control++", "Meta++"]);
        assert!(modifiers(&["Enter".into()]).is_err());
    }
}
