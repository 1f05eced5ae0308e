//! What the page says of a field, and of what it holds.

use serde::Deserialize;

use crate::content::typed_text::FieldFormat;
use crate::engine::NodeId;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    #[default]
    Line,
    Area,
    Editor,
    /// An editor that takes keys in a hidden field and draws the text elsewhere.
    HiddenInput,
    /// A native date or colour.
    Value,
    /// A slider, or a spin button that takes no text.
    Range,
    /// The bar that resizes a pane or a column, and states no value.
    Size,
    /// A date or time in several parts, or one of those.
    Segments,
    Rating,
    Select,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub node: NodeId,
    pub kind: FieldKind,
    #[serde(rename = "type")]
    pub input_type: String,
    pub read_only: bool,
    pub secret: bool,
    /// It asks for a card's number, a one-time code or a password.
    pub private: bool,
    pub suggests: bool,
    pub max_length: Option<usize>,
    /// What a field holds that can be appended to only by typing that again.
    pub caretless: Option<String>,
    pub mac: bool,
    /// A number field that the page draws, which takes or corrects its text only when it is left.
    pub commits_on_blur: bool,
    /// It says that it is a terminal, which takes every key as input.
    pub terminal: bool,
    /// It takes text through an `EditContext`, so it is an editor, whatever it does with a key.
    pub has_edit_context: bool,
    /// It is transparent, and takes the keys for a field that is painted on a canvas.
    pub on_canvas: bool,
    pub format: FieldFormat,
    /// The engine's own keys cannot reach it.
    pub scripted: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldReading {
    pub text: String,
    /// The texts that have come to stand beside the field.
    pub beside: Vec<String>,
    /// The selected end of `text`, which the page suggests.
    pub completion: String,
    /// An editor has more text than it draws.
    pub partial: bool,
    /// An editor has lists, headings or emphasis.
    pub formatted: bool,
    /// More than one in a split code.
    pub fields: usize,
    /// The focus is where the text belongs.
    pub held: bool,
    pub full: bool,
    /// A key was kept from another field.
    pub lost: bool,
    pub focus: Option<NodeId>,
    /// The page took the last key for itself.
    pub handled_key: bool,
    pub complaint: String,
    /// No key has reached the page since text was last inserted.
    pub ends_in_insertion: bool,
    pub probe: Option<FirstKeyProbe>,
    /// A field that was typed into before this one has changed since.
    pub has_altered_value: bool,
    /// It was taken a frame after the last key, when the page had been read and was at rest.
    #[serde(skip)]
    pub at_rest: bool,
}

/// A field that the page has changed since its text was judged.
#[derive(Deserialize)]
pub struct AlteredValue {
    pub node: NodeId,
    pub was: String,
    pub text: String,
    pub beside: Vec<String>,
    pub secret: bool,
}

/// The page's own check of a first key, which lets the rest of the text in or stops it.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FirstKeyProbe {
    Open,
    Passed,
    Failed,
}
