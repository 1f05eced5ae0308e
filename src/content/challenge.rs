//! Tells a bot check or a block page from a site's own content.

/// A page with more text has content of its own, which may well be about such checks.
pub const MOST_CHARS: usize = 1500;

/// What only such pages say.
const CHECKS: [&str; 16] = [
    "verify you are human",
    "verify that you are human",
    "verifying you are human",
    "confirm you are human",
    "confirm you are a human",
    "prove you are human",
    "are you a robot",
    "you're not a bot",
    "you are not a bot",
    "checking your browser",
    "checking if the site connection is secure",
    "enable javascript and cookies to continue",
    "unusual traffic from your",
    "you have been blocked",
    "pardon our interruption",
    "bots use duckduckgo",
];
/// What a form or an ordinary error may say too, and so counts only with the status of a refusal.
const HINTS: [&str; 9] = [
    "captcha",
    "not a robot",
    "just a moment",
    "attention required",
    "security check",
    "automated",
    "request blocked",
    "request was blocked",
    "reference #",
];

/// `text` is the page's title and all that it shows.
pub fn is_challenge(text: &str, status: Option<u16>) -> bool {
    let text = super::matching::fold(text);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let is_refusal = matches!(status, Some(202 | 401 | 403 | 405 | 418 | 429 | 503));
    text.len() <= MOST_CHARS && (says(&CHECKS) || (is_refusal && says(&HINTS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_is_told_from_a_page_that_mentions_one() {
        let article = format!("Why sites ask you to verify you are human. {}", "More words. ".repeat(200));
        for (text, status, expected) in [
            ("Just a moment... shop.test Verify you are human", 403, true),
            ("Making sure you’re not a bot!", 200, true),
            ("Access Denied Reference #18.2d", 403, true),
            ("Sign up Name Email I'm not a robot", 200, false),
            ("Forbidden. Ask an owner of this project for access.", 403, false),
            (&article, 200, false),
        ] {
            assert_eq!(is_challenge(text, Some(status)), expected, "{text:.60}");
        }
    }
}
