//! The keys of the live view, and how its address is known so that no driven tab can be used there.

use std::sync::LazyLock;

use subtle::ConstantTimeEq;
use url::Url;
use uuid::Uuid;

use crate::error::Error;

pub const FOLDER: &str = "/view/";

/// Every key of this process starts with it, whichever host or proxy the view is reached by.
static MARK: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().simple().to_string().split_off(24));

/// Whoever has it may use the view. It has 122 random bits.
#[derive(Clone, Debug)]
pub struct Key(String);

impl Key {
    pub fn fresh() -> Self {
        Self(format!("{}{}", *MARK, Uuid::new_v4().simple()))
    }

    pub fn is(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }

    pub fn link(&self, origin: &str) -> String {
        format!("{origin}{FOLDER}{}/", self.0)
    }
}

pub fn is_view(url: &str) -> bool {
    let is_there = |url: Url| !url.cannot_be_a_base() && url.path().contains(&format!("{FOLDER}{}", *MARK));
    url.starts_with("http") && Url::parse(url).is_ok_and(is_there)
}

pub fn refusal() -> Error {
    Error::Blocked(
        "The live view is for a person, and no call works on it. Give them its link, and goto another page."
            .into(),
    )
}
