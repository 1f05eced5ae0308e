//! The two spellings of an address: percent-encoded as a browser sends it, and as people read it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::is_nfc;
use wildmatch::WildMatchPattern;

/// `url` with the letters of other scripts spelled out, as in `/wiki/Москва`. A URL parser turns that into
/// `url` again, byte for byte. The host stays in punycode, since its letters may imitate another's.
pub fn readable(url: &str) -> String {
    // A parser writes capitals, and a signed address may depend on the case.
    let is_lossless = |escapes: &str| !escapes.contains(char::is_lowercase);
    let shown = decode(url, |escapes, c| is_lossless(escapes) && is_plain(c));
    // Whoever types it again will use the composed form.
    if is_nfc(&shown) { shown.into() } else { url.into() }
}

/// It can be seen, and passes neither for a space nor for a sign that structures an address or an answer.
fn is_plain(c: char) -> bool {
    let is_invisible = matches!(c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}');
    let is_sign = "«»·–—№°€£¥₽、，・《》「」（）".contains(c) || ('\u{1f300}'..='\u{1faff}').contains(&c);
    (c.is_alphanumeric() || is_combining_mark(c) || is_sign) && !is_invisible
}

/// Decodes the characters beyond ASCII that `wanted` accepts, given with their escapes. A run of escapes that is
/// not UTF-8 stays whole, since its parts would be letters only by chance.
fn decode(url: &str, wanted: impl Fn(&str, char) -> bool) -> Cow<'_, str> {
    let is_high_byte = |escape: &&[u8]| matches!(escape, [b'%', b'8' | b'9' | b'A'..=b'F' | b'a'..=b'f', low] if low.is_ascii_hexdigit());
    let (mut out, mut rest) = (String::new(), url);
    while let Some(start) = rest.find('%') {
        let escapes = rest.as_bytes()[start..].chunks(3).take_while(is_high_byte).count();
        let (mut run, after) = rest[start..].split_at((3 * escapes).max(1));
        out += &rest[..start];
        for c in percent_decode_str(run).decode_utf8().unwrap_or_default().chars().filter(|c| !c.is_ascii()) {
            let (own, later) = run.split_at(3 * c.len_utf8());
            if wanted(own, c) {
                out.push(c)
            } else {
                out += own
            }
            run = later;
        }
        out += run;
        rest = after;
    }
    if out.is_empty() { url.into() } else { (out + rest).into() }
}

fn decoded(url: &str) -> Cow<'_, str> {
    decode(url, |_, _| true)
}

/// Whether `part` stands in `url`, in any case and in either spelling.
pub fn contains(url: &str, part: &str) -> bool {
    let holds = |url: &str, part: &str| url.to_lowercase().contains(&part.to_lowercase());
    holds(url, part) || holds(&decoded(url), &decoded(part))
}

/// A pattern in which `*` stands for anything, and which matches either spelling. `?` is part of many
/// addresses, so it stands for itself.
pub struct UrlPattern([WildMatchPattern<'*', '\0'>; 2]);

impl UrlPattern {
    pub fn new(pattern: &str) -> Self {
        Self([pattern, &decoded(pattern)].map(WildMatchPattern::new))
    }

    pub fn matches(&self, url: &str) -> bool {
        let [as_given, spelled_out] = &self.0;
        as_given.matches(url) || spelled_out.matches(&decoded(url))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use url::Url;

    use super::*;

    #[test]
    fn only_what_loses_nothing_is_decoded() {
        let sent = Url::parse("http://a.test/wiki/Москва_(город)?q=北京 站#हिन्दी").unwrap();
        assert_eq!(readable(sent.as_str()), "http://a.test/wiki/Москва_(город)?q=北京%20站#हिन्दी");
        assert_eq!(readable("/%D1%8F%E2%80%AE%D1%8F%"), "/я%E2%80%AEя%");
        // Reserved, spaces, invisible, a slash's double, not UTF-8, escaped twice, lower case, decomposed.
        let kept = "%2F%3F%41 %C2%A0%E3%80%80 %C2%85%C2%AD%E2%80%8B%E3%85%A4%EF%B8%8F %EF%BC%8F %C4%A3%B1%B1 \
            %25D1%258F %d1%8f e%CC%81";
        kept.split(' ').for_each(|url| assert_eq!(readable(url), url));
    }

    proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn a_readable_address_is_the_same_address(rest in "(\\PC|[%/?#а-я]|%[0-9A-Fa-f]{2}){0,20}") {
            let url = Url::parse(&format!("http://a.test/{rest}")).unwrap();
            let shown = readable(url.as_str());
            prop_assert!(contains(url.as_str(), &shown) && UrlPattern::new(&shown).matches(url.as_str()));
            prop_assert_eq!(Url::parse(&shown).unwrap(), url);
        }
    }
}
