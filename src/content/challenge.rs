//! Tells a bot check or a block page from a site's own content. It is a guess, and leads only to a note.

use serde::Deserialize;

use super::matching::fold;

/// A page with more text has content of its own, which may well be about such checks.
pub const MOST_BYTES: usize = 2000;
/// A page that is served as usual must have even less for its markup alone to count.
const BARE_BYTES: usize = 700;

/// What the markup of a nearly empty page shows, in any language.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Signs {
    /// It loads what a vendor puts only into its page for suspected bots.
    vendor: bool,
    /// It shows an element that its markup calls a CAPTCHA, or its address does.
    captcha: bool,
    /// It has a slider, a canvas, a lone tick box, or one field beside a picture.
    puzzle: bool,
    /// It has other fields, as a login does.
    asks_more: bool,
    /// Its only field is not for a search, an address or a password.
    has_one_field: bool,
}

/// What only such pages say, by language, with `|` between the phrases.
#[rustfmt::skip]
const CHECKS: [&str; 11] = [
    "verify you are human|verify that you are human|verifying you are human|confirm you are human|\
     confirm you are a human|prove you are human|are you a robot|you're not a bot|you are not a bot|\
     sure you're not a robot|you are not a robot|confirm you're not a robot|prove you're not a robot|\
     checking your browser|checking if the site connection is secure|enable javascript and cookies to continue|\
     unusual traffic from your|you have been blocked|pardon our interruption|bots use duckduckgo",
    "вы не робот|вы не бот|что вы человек|а не робот|проверка браузера|проверяем ваш браузер|похожи на автоматические",
    "人机验证|人機驗證|人机身份验证|您是真人|你是真人|访问异常|异常流量|異常流量|访问过于频繁|完成安全验证|拖动滑块|拖动下方滑块",
    "ロボットではないこと|人間であることを確認",
    "로봇이 아님을|사람인지 확인",
    "dass sie ein mensch sind|kein roboter sind",
    "que vous êtes humain|que vous êtes un humain|vous n'êtes pas un robot",
    "que eres humano|que usted es un ser humano|no eres un robot",
    "que você é humano|não é um robô",
    "non sei un robot|di essere un essere umano",
    "robot olmadığınızı|insan olduğunuzu",
];
/// What a form or an ordinary error may say too, and so counts only with the status of a refusal.
const REFUSALS: &str = "just a moment|attention required|automated|request blocked|request was blocked|reference #|\
    доступ ограничен|подозрительн|访问被拦截|请求被拦截";
/// The same, but these also count beside a puzzle.
const HINTS: &str = "captcha|not a robot|security check|капч|не робот|символы с картинки|安全验证|安全驗證|滑块|\
    ロボットでは|로봇이 아닙니다|kein roboter|pas un robot|no soy un robot";

/// `text` is the page's title and all that it shows. A page with many elements or links has no `signs`.
pub fn is_challenge(text: &str, status: Option<u16>, signs: Option<Signs>) -> bool {
    let text = fold(text);
    let says = |phrases: &str| phrases.split('|').any(|phrase| text.contains(phrase));
    let is_refusal = matches!(status, Some(202 | 401 | 403 | 405 | 412 | 418 | 429 | 498 | 503));
    let Signs { vendor, captcha, puzzle, asks_more, has_one_field } = signs.unwrap_or_default();
    let is_bare = !asks_more && text.len() <= BARE_BYTES;
    let by_structure = vendor || (captcha && (is_refusal || is_bare)) || (puzzle && is_refusal && !asks_more);
    // A page about such checks quotes their words.
    let unquoted = text.split(['"', '「', '」']).step_by(2).collect::<Vec<_>>().join("|");
    let asks = |phrases: &str| phrases.split('|').any(|phrase| unquoted.contains(phrase));
    let by_words = || {
        ((!asks_more || has_one_field) && CHECKS.into_iter().any(asks))
            || (is_refusal && (says(REFUSALS) || CHECKS.into_iter().any(says)))
            || ((is_refusal || (puzzle && is_bare)) && says(HINTS))
    };
    text.len() <= MOST_BYTES && (by_structure || by_words())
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
            ("Подтвердите, что запросы отправляли вы, а не робот", 200, true),
            ("Type the letters. We need to make sure you’re not a robot.", 200, true),
            ("Подпишите виджет: «Подтвердите, что вы не робот».", 200, false),
            (&article, 200, false),
        ] {
            assert_eq!(is_challenge(text, Some(status), None), expected, "{text:.60}");
        }
    }
}
