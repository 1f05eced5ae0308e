//! How a call names an element.

use std::sync::Arc;

use crate::content::phrase::Phrase;
use crate::content::text::quote_clipped;
use crate::content::tree::Key;
use crate::content::tree::description::Description;
use crate::error::{Error, Result};
use crate::flow::Recorded;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Ref(u64),
    Selector(String),
    Name(String),
    /// A part of a control that an action has found for one of its moves.
    Found(Key),
    /// Some of the matches of a name or a selector.
    Among(Box<Choice>),
    /// The row, card, section or dialog that has these words. It can only be read.
    Region(String),
    /// As a flow has it.
    Described(Arc<Description<Phrase>>),
    /// As Chrome's Recorder has it.
    Recorded(Arc<Recorded>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub of: Target,
    /// A ref, or words.
    pub within: Option<String>,
    /// From 1.
    pub nth: Option<usize>,
}

impl Target {
    /// At most one of the three. `prefix` is what the arguments' names start with.
    pub fn from_arguments(
        prefix: &str,
        reference: Option<String>,
        selector: Option<String>,
        name: Option<String>,
    ) -> Result<Option<Self>> {
        match (reference, selector, name) {
            (None, None, None) => Ok(None),
            (Some(text), None, None) => Self::parse_ref(&text).map(Some).ok_or_else(|| {
                let text = quote_clipped(&text, 60);
                Error::Input(format!("{prefix}ref {text} is not a ref such as e12. For CSS use {prefix}selector, for text {prefix}name."))
            }),
            (None, Some(selector), None) => Ok(Some(Self::Selector(selector))),
            (None, None, Some(name)) => Ok(Some(Self::Name(name))),
            _ => Err(Error::Input(format!("Give only one of {prefix}ref, {prefix}selector and {prefix}name."))),
        }
    }

    /// Adds `within` and `nth`. `prefix` is what their names start with.
    pub fn narrowed(
        target: Option<Self>,
        prefix: &str,
        within: Option<String>,
        nth: Option<usize>,
    ) -> Result<Option<Self>> {
        match (target, within, nth) {
            (target, None, None) => Ok(target),
            (Some(of @ (Self::Name(_) | Self::Selector(_))), within, nth) => {
                Ok(Some(Self::Among(Box::new(Choice { of, within, nth }))))
            }
            (None, Some(within), None) => Ok(Some(Self::Region(within))),
            _ => Err(Error::Input(format!(
                "{prefix}within and {prefix}nth go with {prefix}name or {prefix}selector."
            ))),
        }
    }

    /// The first match of a name or a selector.
    pub fn first(self) -> Self {
        Self::Among(Box::new(Choice { of: self, within: None, nth: Some(1) }))
    }

    /// The name or the selector that it chooses among the matches of, or else itself.
    pub fn base(&self) -> &Self {
        if let Self::Among(choice) = self { &choice.of } else { self }
    }

    pub fn parse_ref(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches(['@', '[']).trim_end_matches(']').strip_prefix('e')?;
        digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit())).map(Self::Ref)
    }
}
