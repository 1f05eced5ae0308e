//! Finds what must not be written to a flow or an export. A wrong guess only makes a run ask for a value.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::file::for_each_text;
use super::pattern;
use super::template::{self, Part};
use super::variables::Variables;
use super::{Flow, Step};
use crate::content::matching::fold;
use crate::content::phrase::Fragment;
use crate::policy::mask::{self, MASK, Masker};

static DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9](?:[ \-\u{a0}]?[0-9])*"));
/// The folded label of a field for a card's number, or for a group of its digits.
static CARD_LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bcard\b|\bкарт[аы]\b|卡号|카드|カード|karte|tarjeta"));
/// The same for a password or a key.
static SECRET_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bcv[vc]2?\b|security code|(secret|access|license|private) key|пароль|\bпин\b|\bpin\b|кодовое слово|секретный ключ|ключ (api|доступа)|密码|密钥|口令|安全码|비밀번호|パスワード|passwort|kennwort|contraseña|mot de passe|senha",
    )
});
/// The same for a one-time code.
static CODE_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\W*(enter (the |your )?|введите )?(code|код|código|codice)\W*$|\b([th]?otp|[2m]fa|sms|смс|tan)\b|one.time|two.factor|digit code|\b(digit|цифра) \d\b|",
        r"verif|authenticat|confirmation code|recovery code|backup code|login code|bestätigung|einmal|",
        r"код подтвержд|код из|одноразов|проверочн|验证码|驗證碼|动态码|校验码|確認コード|認証コード|인증"
    ))
});
static KNOWN_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk[-_]|AKIA|AIza|eyJ)[A-Za-z0-9_.-]{16,}")
});
/// A token in a path is known by the word before it, since a document's id looks the same.
static PATH_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)/(?:[a-z_-]*(?:token|reset|magic|invit|key|secret|hook|confirm|verify|login|auth)[a-z_-]*)/(?:[\w-]{1,12}/){0,2}([\w.~=-]{16,})|/(eyJ[\w-]+\.[\w-]+\.[\w-]+)",
    )
});

fn is_card_number(text: &str) -> bool {
    let digits: Vec<_> = text.chars().filter_map(|c| c.to_digit(10)).collect();
    let luhn = |(at, digit): (usize, &u32)| if at % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    (13..=19).contains(&digits.len())
        && (2..=6).contains(&digits[0])
        && digits.iter().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
}

/// The card numbers in a text. An expiry date may follow one with only a space between.
pub fn card_numbers(text: &str) -> impl Iterator<Item = &str> {
    DIGITS.find_iter(text).filter_map(|run| {
        let ends = run.as_str().rmatch_indices([' ', '-', '\u{a0}']).map(|(at, _)| at);
        [run.len()].into_iter().chain(ends).map(|end| &run.as_str()[..end]).find(|part| is_card_number(part))
    })
}

/// Whether the label of a field or a prompt says that `text` is a credential.
pub fn is_credential(label: &str, text: &str) -> bool {
    let is_code = text.len() <= 24 && text.contains(|c: char| c.is_ascii_digit());
    let folded = fold(label);
    mask::is_secret_label(label)
        || SECRET_LABEL.is_match(&folded)
        || (is_code && CODE_LABEL.is_match(&folded))
        || is_part_of_card(&folded, text)
}

fn is_part_of_card(label: &str, text: &str) -> bool {
    text.len() >= 4
        && text.bytes().all(|byte| byte.is_ascii_digit() || b" -".contains(&byte))
        && CARD_LABEL.is_match(label)
}

/// For a variable whose label has no Latin letters to name it by.
pub(super) fn usual_name(label: &str, text: &str) -> &'static str {
    match () {
        () if is_card_number(text) || is_part_of_card(&fold(label), text) => "CARD_NUMBER",
        () if CODE_LABEL.is_match(&fold(label)) => "CODE",
        () => "PASSWORD",
    }
}

/// With [`MASK`] in the place of each login, key and token.
fn masked(url: &str) -> String {
    let hide = |found: &regex::Captures<'_>| {
        let token = found.get(1).or(found.get(2)).map_or("", |token| token.as_str());
        let is_random = token.contains(|c: char| c.is_ascii_digit());
        if is_random { found[0].replace(token, MASK) } else { found[0].into() }
    };
    PATH_TOKEN.replace_all(&Masker::default().url(url), hide).into()
}

/// Writes a URL with a variable for each credential in it. `plain` writes what stands between them.
pub fn url(url: &str, vars: &mut Variables, plain: impl Fn(&mut Variables, &str) -> String) -> String {
    let masked = masked(url);
    let (mut rest, mut written) = (url, String::new());
    let mut between = masked.split(MASK).filter(|_| !url.contains(MASK)).peekable();
    while let (Some(before), Some(after)) = (between.next(), between.peek()) {
        let Some(tail) = rest.strip_prefix(before) else { break };
        let (value, tail) =
            tail.split_at(tail.find(after).filter(|_| !after.is_empty()).unwrap_or(tail.len()));
        let parameter = before.strip_suffix('=').and_then(|start| start.rsplit(['?', '&', '#']).next());
        let label = parameter.unwrap_or(if before.ends_with('/') { "token" } else { "" });
        let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        written += &(plain(vars, before) + &vars.hide(&value, label));
        rest = tail;
    }
    written + &plain(vars, rest)
}

/// A card's number becomes a variable where a step enters or names it, and a gap where a page only shows it.
pub fn hide_cards(step: &mut Step, vars: &mut Variables) {
    let mut all = json!(step);
    for (field, value) in all.as_object_mut().into_iter().flatten() {
        for_each_text(value, &mut |text| {
            for number in card_numbers(&text.clone()) {
                let hidden =
                    if field == "expect" { "{{*}}".into() } else { vars.hide(number, "card number") };
                *text = text.replace(number, &hidden);
            }
        });
    }
    if let Ok(hidden) = serde_json::from_value(all) {
        *step = hidden;
    }
}

/// For a flow that was not composed here, such as a recording of Chrome's DevTools.
pub fn hide_in(flow: &mut Flow) {
    let mut vars = Variables::default();
    // The new variables must not take these names.
    flow.names().iter().for_each(|name| vars.add(name, &format!("{{{{{name}}}}}"), true));
    let mut private = Vec::new();
    for step in &mut flow.steps {
        let label = step.target.as_ref().and_then(|target| target.name.clone().or(target.selector.clone()));
        let label = label.unwrap_or_default();
        for (name, value) in &mut step.args {
            let Value::String(text) = value else { continue };
            match (name.as_str(), &template::parse(text)[..]) {
                ("url", [Part::Fixed(Fragment::Text(address))]) => {
                    *text = url(address, &mut vars, |_, plain| template::write(&[Part::text(plain)]));
                }
                ("text", [Part::Fixed(Fragment::Text(typed))]) if is_credential(&label, typed) => {
                    *text = vars.hide(typed, &label);
                }
                ("text", [Part::Name(name)]) => {
                    let default = flow.vars.get(name).and_then(Option::as_ref);
                    private
                        .extend(default.filter(|typed| is_credential(&label, typed)).map(|_| name.clone()));
                }
                _ => {}
            }
        }
        hide_cards(step, &mut vars);
    }
    for (name, default) in &mut flow.vars {
        default.take_if(|default| private.contains(name) || is_private_value(default));
    }
}

/// Whether a variable's value may not be written as its default.
pub fn is_private_value(value: &str) -> bool {
    card_numbers(value).next().is_some() || has_key(value)
}

/// Whether a text has an address with a login or a key in it, or a token of a well-known kind.
pub(super) fn has_key(text: &str) -> bool {
    text.split_whitespace().any(|word| word.contains("://") && masked(word) != word)
        || KNOWN_TOKEN.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_known_by_its_check_digit() {
        let found = |text| card_numbers(text).collect::<Vec<_>>();
        assert_eq!(
            found("卡4111 1111 1111 1111 12 or 378282246310005"),
            ["4111 1111 1111 1111", "378282246310005"]
        );
        assert!(found("4111111111111112, 1700000000000 and 2027-01-02").is_empty());
    }

    #[test]
    fn codes_are_told_from_other_numbers_by_their_labels() {
        for label in
            ["Code", "Verification code", "Код из СМС", "短信验证码", "CVC", "Card 2", "Secret access key"]
        {
            assert!(is_credential(label, "482913"), "{label}");
        }
        for label in ["Postal code", "Код товара", "Amount"] {
            assert!(!is_credential(label, "482913"), "{label}");
        }
    }

    #[test]
    fn keys_in_an_address_become_variables() {
        let hidden = |address| url(address, &mut Variables::default(), |_, plain| plain.into());
        assert_eq!(hidden("http://a/?key=AIzaFAKE111&q=1"), "http://a/?key={{KEY}}&q=1");
        assert_eq!(hidden("http://a/reset/MQ/c7f9a01b22d3e4f5a6b7/"), "http://a/reset/MQ/{{TOKEN}}/");
        assert_eq!(
            hidden("http://a/doc/c7f9a01b22d3e4f5a6b7?key=OPS-12"),
            "http://a/doc/c7f9a01b22d3e4f5a6b7?key=OPS-12"
        );
    }
}
