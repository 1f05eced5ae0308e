//! Compares what a field holds with what was typed.

use crate::browser::outcome::FieldContent;
use crate::browser::page::field::{Field, FieldReading};

/// What a field must hold.
pub struct TextGoal {
    pub before: String,
    pub wanted: String,
}

#[derive(Debug, PartialEq)]
pub enum Typed {
    AsWanted,
    /// The field holds another text, such as the same one formatted.
    Altered,
    FocusMoved,
    NotTaken,
}

/// A text without its formatting.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl TextGoal {
    /// Whether part of the text is missing.
    pub fn is_cut(&self, field: &Field, reading: &FieldReading) -> bool {
        !field.holds(reading, &self.wanted) && !letters(&reading.text).contains(&letters(&self.wanted))
    }

    /// `enter_withheld` if the text was to be submitted, and was not fit to be.
    pub fn judge(&self, field: &Field, reading: &FieldReading, enter_withheld: bool) -> Typed {
        if field.holds(reading, &self.wanted) && !enter_withheld {
            Typed::AsWanted
        } else if reading.lost || (!reading.held && (self.is_cut(field, reading) || enter_withheld)) {
            Typed::FocusMoved
        } else if reading.text == self.before || reading.text.is_empty() || enter_withheld {
            Typed::NotTaken
        } else {
            Typed::Altered
        }
    }

    pub fn content(&self, field: &Field, reading: &FieldReading) -> FieldContent {
        let (chars, of) = (reading.text.chars().count(), self.wanted.chars().count());
        FieldContent {
            text: (!field.secret).then(|| reading.text.clone()),
            chars,
            cut_from: (self.wanted.starts_with(&reading.text) && chars < of).then_some(of),
        }
    }
}
