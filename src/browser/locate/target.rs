//! How a call names an element.

use crate::content::text::quote_clipped;
use crate::content::tree::Key;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Ref(u64),
    Selector(String),
    Name(String),
    /// A part of a control that an action has found for one of its moves.
    Found(Key),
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

    pub fn parse_ref(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches(['@', '[']).trim_end_matches(']').strip_prefix('e')?;
        digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit())).map(Self::Ref)
    }
}
