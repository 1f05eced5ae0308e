//! The editing commands of shortcuts. On macOS the system gives them to Chromium, and synthetic keys pass it by.

use crate::engine::{KeyEvent, Modifiers};

pub fn command(event: &KeyEvent, on_macos: bool) -> Option<String> {
    let Modifiers { alt, control, meta, shift } = event.modifiers;
    let code = event.key.code;
    if !event.down {
        return None;
    }
    if let Some(command) = menu_command(code, shift).filter(|_| meta) {
        return Some(command.into());
    }
    let command = match (alt, control, meta) {
        _ if !on_macos => None,
        (true, false, false) => with_option(code),
        (false, true, false) => with_control(code),
        (false, false, true) => with_command(code),
        _ => None,
    }?;
    let selects = shift && command.starts_with("move");
    Some(format!("{command}{}", if selects { "AndModifySelection" } else { "" }))
}

fn menu_command(code: &str, shift: bool) -> Option<&'static str> {
    Some(match code {
        "KeyA" => "selectAll",
        "KeyC" => "copy",
        "KeyV" => "paste",
        "KeyX" => "cut",
        "KeyZ" if shift => "redo",
        "KeyZ" => "undo",
        _ => return None,
    })
}

fn with_command(code: &str) -> Option<&'static str> {
    Some(match code {
        "ArrowLeft" => "moveToLeftEndOfLine",
        "ArrowRight" => "moveToRightEndOfLine",
        "ArrowUp" => "moveToBeginningOfDocument",
        "ArrowDown" => "moveToEndOfDocument",
        "Backspace" => "deleteToBeginningOfLine",
        _ => return None,
    })
}

fn with_option(code: &str) -> Option<&'static str> {
    Some(match code {
        "ArrowLeft" => "moveWordLeft",
        "ArrowRight" => "moveWordRight",
        "ArrowUp" => "moveToBeginningOfParagraph",
        "ArrowDown" => "moveToEndOfParagraph",
        "Backspace" => "deleteWordBackward",
        "Delete" => "deleteWordForward",
        _ => return None,
    })
}

fn with_control(code: &str) -> Option<&'static str> {
    Some(match code {
        "KeyA" => "moveToBeginningOfParagraph",
        "KeyE" => "moveToEndOfParagraph",
        "KeyB" => "moveBackward",
        "KeyF" => "moveForward",
        "KeyP" => "moveUp",
        "KeyN" => "moveDown",
        "KeyH" => "deleteBackward",
        "KeyD" => "deleteForward",
        "KeyK" => "deleteToEndOfParagraph",
        _ => return None,
    })
}
