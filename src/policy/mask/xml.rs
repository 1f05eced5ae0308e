//! Masks the elements and attributes of XML that are named like credentials.
//!
//! The text is scanned and not parsed, since it may be cut short and must keep its spelling.

use std::ops::Range;

use super::{MASK, is_credential, is_secret};
use crate::policy::secrets::pattern::replace;

/// A page or a fragment of one begins with one of these.
const HTML_TAGS: &str = "html head body meta link title script style div span p a ul ol li dl table tbody tr td \
    form label input button select option img br h1 h2 h3 h4 h5 h6 header footer main nav section article \
    aside dialog template turbo-stream turbo-frame svg";
const CDATA: (&str, &str) = ("<![CDATA[", "]]>");

struct StartTag<'a> {
    name: &'a str,
    /// Each name, with the place of its value.
    attributes: Vec<(&'a str, Range<usize>)>,
    is_empty: bool,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, mark: &str) -> bool {
        let is_next = self.rest().starts_with(mark);
        self.at += if is_next { mark.len() } else { 0 };
        is_next
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.len() - rest.trim_start_matches(wanted).len()];
        self.at += taken.len();
        taken
    }

    /// Moves past `mark`, or to the end if there is none, and gives the place of what came before it.
    fn take_until(&mut self, mark: &str) -> Range<usize> {
        let place = self.at..self.rest().find(mark).map_or(self.text.len(), |length| self.at + length);
        self.at = place.end;
        self.take(mark);
        place
    }

    fn name(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || ":_-.".contains(c))
    }

    fn next_start_tag(&mut self) -> Option<StartTag<'a>> {
        loop {
            self.at += self.rest().find('<')? + 1;
            let name = self.name();
            if !name.is_empty() {
                let attributes = std::iter::from_fn(|| self.attribute()).collect();
                return Some(StartTag { name, attributes, is_empty: !self.take(">") });
            }
        }
    }

    fn attribute(&mut self) -> Option<(&'a str, Range<usize>)> {
        self.take_while(char::is_whitespace);
        let name = self.name();
        self.take_while(|c| c.is_whitespace() || c == '=');
        let quote = ["\"", "'"].into_iter().find(|quote| self.take(quote))?;
        Some((name, self.take_until(quote)))
    }

    /// The place of an element's content, unless it holds other elements.
    fn leaf_content(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.take_while(|c| c != '<');
        while self.take(CDATA.0) {
            self.take_until(CDATA.1);
            self.take_while(|c| c != '<');
        }
        (self.rest().is_empty() || self.rest().starts_with("</")).then_some(start..self.at)
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

pub fn mask(text: &str) -> String {
    let mut scanner = Scanner { text, at: 0 };
    let (mut places, mut is_html) = (Vec::new(), None);
    while let Some(StartTag { name, attributes, is_empty }) = scanner.next_start_tag() {
        let is_html = *is_html.get_or_insert_with(|| {
            let is_declared = text[..scanner.at].contains("<?xml") && !matches!(name, "html" | "svg");
            !is_declared && HTML_TAGS.split(' ').any(|tag| tag.eq_ignore_ascii_case(name))
        });
        // In a page, names such as `data-cookie-notice` and `<password-meter>` are about looks.
        if is_html && name.eq_ignore_ascii_case("script") {
            scanner.take_until("</script");
            continue;
        } else if is_html && name.contains('-') {
            continue;
        }
        // As in `<field name="password" value="…">`.
        let label = attributes.iter().find_map(|(attribute, value)| {
            Some(&text[value.clone()])
                .filter(|label| !is_html && matches!(local(attribute), "name" | "key") && is_secret(label))
        });
        let field = label.unwrap_or(local(name));
        for (attribute, value) in attributes.iter().filter(|(name, _)| !is_html && !name.starts_with("xmlns"))
        {
            let name = if local(attribute) == "value" { field } else { local(attribute) };
            places.extend(is_credential(name, &text[value.clone()]).then(|| value.clone()));
        }
        if !is_empty && is_secret(field) {
            places.extend(
                scanner.leaf_content().filter(|content| is_credential(field, &text[content.clone()])),
            );
        }
    }
    replace(text, places.into_iter().map(|place| (place, MASK)))
}
