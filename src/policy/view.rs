//! The keys of the live view, and how its address is known so that no driven tab can be used there.

use std::sync::LazyLock;

use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use url::Url;
use uuid::Uuid;

use crate::content::hosts::place_of;
use crate::error::Error;

pub const FOLDER: &str = "/view/";

/// Every key of this process starts with it, whichever host or proxy the view is reached by.
static MARK: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().simple().to_string().split_off(24));

/// The hosts and ports at which the view is served.
static PLACES: Mutex<Vec<(String, u16)>> = Mutex::new(Vec::new());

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
        note_origin(origin);
        format!("{origin}{FOLDER}{}/", self.0)
    }
}

/// How the path of each of the view's pages starts.
pub(super) fn mark() -> String {
    format!("{FOLDER}{}", *MARK)
}

pub fn is_view(url: &str) -> bool {
    let is_there = |url: Url| !url.cannot_be_a_base() && url.path().contains(&mark());
    url.starts_with("http") && Url::parse(url).is_ok_and(is_there)
}

/// Loopback has many names, under each of which the view may answer.
fn place(url: &str) -> Option<(String, u16)> {
    let (host, port) = place_of(url)?;
    let is_loopback =
        host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback() || address.is_unspecified())
            || host.rsplit('.').next() == Some("localhost");
    Some((if is_loopback { "localhost".into() } else { host }, port))
}

pub fn note_origin(origin: &str) {
    let mut places = PLACES.lock();
    let new = place(origin).filter(|place| !places.contains(place));
    places.extend(new);
}

/// A page of the same origin could do all that the view does.
pub fn is_at_origin(url: &str) -> bool {
    let places = PLACES.lock();
    !places.is_empty() && place(url).is_some_and(|place| places.contains(&place))
}

pub fn refusal() -> Error {
    Error::Blocked(
        "The live view is for a person, and no call works on it. Give them its link, and goto another page."
            .into(),
    )
}
