//! What a page sends or logs while a password is being typed. It may tell of each key, in any encoding.

use percent_encoding::percent_decode_str;

use super::MASK;
use crate::engine::{Headers, Request};
use crate::policy::secrets::pattern::{self, Pattern};

/// A shorter part of a password is in any path by chance.
const LEAST_PART_CHARS: usize = 3;

pub struct Keystrokes {
    text: String,
    pattern: Pattern,
}

impl Keystrokes {
    pub fn of(text: &str) -> Self {
        Self { text: text.to_lowercase(), pattern: Pattern::new(text) }
    }

    /// Such a text is left to the masking by value, which keeps the rest of it.
    fn is_whole_in(&self, text: &str) -> bool {
        !pattern::find(text, &[&self.pattern], |_, _| true).is_empty()
    }

    pub fn mask_message(&self, message: &mut String) {
        if !self.is_whole_in(message) {
            *message = format!("{MASK} (logged while a password was typed)");
        }
    }

    /// Leaves the path and the names of the parameters. False if the request is kept as it is.
    pub fn mask_request(&self, request: &mut Request) -> bool {
        if [&request.url].into_iter().chain(&request.body).any(|text| self.is_whole_in(text)) {
            return false;
        }
        let url = &request.url;
        let path_start = url.match_indices('/').nth(2).map_or(0, |(at, _)| at);
        let (origin, rest) = url.split_at(path_start);
        let (path, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        let path: Vec<_> =
            path.split('/').map(|part| if self.is_part_in(part) { MASK } else { part }).collect();
        let pair = |pair: &str| match pair.split_once('=') {
            Some((name, _)) if !self.is_part_in(name) => format!("{name}={MASK}"),
            _ => MASK.into(),
        };
        let pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty()).map(pair).collect();
        let mark = if pairs.is_empty() { "" } else { "?" };
        request.url = format!("{origin}{}{mark}{}", path.join("/"), pairs.join("&"));
        request.body = request.has_body.then(|| MASK.into());
        Self::mask_headers(&mut request.headers);
        true
    }

    fn is_part_in(&self, segment: &str) -> bool {
        let segment = percent_decode_str(segment).decode_utf8_lossy().to_lowercase();
        let start: String = self.text.chars().take(LEAST_PART_CHARS).collect();
        !segment.is_empty() && (self.text.contains(&segment) || segment.contains(&start))
    }

    pub fn mask_headers(headers: &mut Headers) {
        let is_harmless = |name: &str| ["content-type", "content-length"].contains(&&*name.to_lowercase());
        headers.iter_mut().filter(|(name, _)| !is_harmless(name)).for_each(|(_, value)| *value = MASK.into());
    }
}
