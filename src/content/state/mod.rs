//! Cookies and storage as files: Playwright's `storageState`, and the exports of other tools.

mod json;
mod netscape;
mod omission;
mod storage;
mod writing;

use url::Host;

pub use self::omission::{Omission, Part, Reason};
pub use self::storage::{Contents, Place, Scope, Storage, site_with_scheme};
pub use self::writing::cookie_json;
use super::saved_text::{self, Flaw};
use crate::engine::{Cookie, SameSite};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    pub cookies: Vec<Cookie>,
    pub storage: Storage,
    /// What the file or the browser had besides.
    pub left_out: Vec<Omission>,
}

impl Stored {
    /// Reads any of the forms, which it tells apart by content.
    pub fn parse(bytes: &[u8]) -> Result<Self, Flaw> {
        let text = saved_text::decode(bytes)?;
        match text.trim_start().chars().next() {
            None => Err(Flaw::at(1, "the file is empty")),
            Some('{' | '[') => json::parse(&text),
            Some(_) => match netscape::parse(&text) {
                Ok(cookies) => Ok(Self { cookies, ..Self::default() }),
                Err(_) if text.lines().any(|line| line.starts_with(['{', '['])) => {
                    Err(Flaw::at(1, "text comes before the JSON. Remove it"))
                }
                Err(flaw) => Err(flaw),
            },
        }
    }

    /// Leaves out a cookie that would keep the file from loading, or that would load for more sites than it had.
    pub fn add_cookies(&mut self, cookies: Vec<Cookie>) {
        for cookie in cookies {
            let reason = match &cookie.partition {
                Some(partition) if partition.top_site.is_none() => Reason::UnknownPartition,
                _ if checked(cookie.clone(), None).is_err() => Reason::Unwritable,
                _ => {
                    self.cookies.push(cookie);
                    continue;
                }
            };
            self.left_out.push(Omission {
                part: Part::Cookie,
                name: cookie.name,
                owner: cookie.domain,
                reason,
            });
        }
    }
}

/// Exporters write seconds or milliseconds since 1970, or Chrome's microseconds since 1601.
fn expiry(number: f64) -> Option<f64> {
    const YEAR_9999: f64 = 253_402_300_799.0;
    const FROM_1601: f64 = 11_644_473_600.0;
    let seconds = match number {
        ..=YEAR_9999 => number,
        ..1e15 => number / 1e3,
        ..1e16 => number / 1e6,
        _ => number / 1e6 - FROM_1601,
    };
    (number > 0.0).then(|| seconds.min(YEAR_9999))
}

/// The cookie as browsers take it, or what is wrong with it. `subdomains` overrules the domain's dot.
fn checked(mut cookie: Cookie, subdomains: Option<bool>) -> Result<Cookie, String> {
    let written = cookie.domain.trim();
    // An escaped dot would come out as one that was never written.
    let host =
        Host::parse(written.trim_start_matches('.')).ok().filter(|host| !host.to_string().starts_with('.'));
    let host = host.ok_or("the cookie's domain is no host name")?;
    let wide = subdomains.unwrap_or(written.starts_with('.')) && matches!(host, Host::Domain(_));
    cookie.domain = format!("{}{host}", if wide { "." } else { "" });
    if cookie.path.is_empty() {
        cookie.path.push('/');
    }
    let breaks = |text: &str| text.contains(|c: char| c == ';' || c.is_ascii_control());
    if !cookie.path.starts_with('/') || breaks(&cookie.path) {
        return Err("the cookie's path must start with /, and hold no semicolon".into());
    }
    if breaks(&cookie.name) || breaks(&cookie.value) || cookie.name.contains('=') {
        return Err("the cookie's name or value holds a character that cookies cannot".into());
    }
    // Firefox exports an unset attribute like this, and Chromium would drop the cookie.
    cookie.same_site.take_if(|kind| *kind == SameSite::None && !cookie.secure);
    Ok(cookie)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::CookiePartition;

    fn only(text: &str) -> Cookie {
        let cookies = Stored::parse(text.as_bytes()).unwrap().cookies;
        assert_eq!(cookies.len(), 1, "{text}");
        cookies[0].clone()
    }

    #[test]
    fn every_exporter_gives_the_same_cookie() {
        let wanted = Cookie {
            name: "sid".into(),
            value: "a b".into(),
            domain: ".shop.example".into(),
            path: "/".into(),
            expires: Some(2e9),
            http_only: true,
            secure: true,
            same_site: None,
            partition: None,
        };
        for text in [
            "\u{feff}# Netscape\r\n\r\n#HttpOnly_.shop.example\tTRUE\t/\tTRUE\t2000000000\tsid\ta b\r\n",
            "#HttpOnly_Shop.Example   true   /   true   2000000000000   sid   a b",
            "#HttpOnly_.shop.example\tTRUE\t/\tTRUE\t13644473600000000\tsid\ta b\t\t",
            r#"[{"name":"sid","value":"a b","domain":"shop.example","hostOnly":false,"path":"/","session":false,
                "expirationDate":2000000000,"httpOnly":true,"secure":true,"sameSite":"unspecified","id":1}]"#,
            r#"{"cookies":[{"name":"sid","value":"a b","domain":".shop.example","expiry":2000000000,
                "httpOnly":true,"secure":true,"sameSite":null}]}"#,
        ] {
            assert_eq!(only(text), wanted, "{text}");
        }
        let bare = only("127.0.0.1\tTRUE\t/\tFALSE\t0\tflag");
        assert_eq!((&*bare.domain, &*bare.value, bare.expires), ("127.0.0.1", "", None));
    }

    #[test]
    fn a_flaw_is_named_by_its_line_and_not_by_its_value() {
        for (text, line) in [
            ("# fine\na.example\tTRUE\t/\tMAYBE\t0\tk\thush", 2),
            ("a.example\tTRUE\t/\tTRUE\t0\tk\tv\n\nk=hush; b=2", 3),
            ("a.example\tTRUE\t/\tTRUE\thush\tk\tv", 1),
            ("[\n{\"name\":\"k\",\"value\":\"hush\"}]", 2),
            ("[\n\n{\"name\":\"k\",\"value\":\"v\",\"domain\":\"a\",\"secure\":\"hush\"}]", 3),
            ("{\"cookies\":[],\n\"origins\":[{\"origin\":\"hush\",\"localStorage\":[]}]}", 2),
            ("{\"origins\":[{\"origin\":\"http://a\",\"indexedDB\":[\n{\"name\":\"hush\"}]}]}", 2),
            ("[\n{\"name\":\"k\",\"value\":\"v\",\"domain\":\"a\",\"partitionKey\":[\"hush\"]}]", 2),
            ("{\"cookies\":\n\"hush\"}", 2),
            ("{\"name\":\"hush\"}", 1),
            (".%2e\tTRUE\t/\tTRUE\t0\tk\thush", 1),
            ("{\"cookies\":[\n", 2),
            (" ", 1),
        ] {
            let flaw = Stored::parse(text.as_bytes()).unwrap_err();
            assert!(flaw.line == line && !flaw.what.contains("hush"), "{text}: {flaw}");
        }
    }

    #[test]
    fn json_under_a_comment_or_a_fence_is_not_taken_for_a_broken_cookie() {
        for text in ["// saved\n{\"cookies\":[]}", "```json\n[]\n```"] {
            let flaw = Stored::parse(text.as_bytes()).unwrap_err();
            assert!(flaw.what.contains("before the JSON"), "{text}: {flaw}");
        }
    }

    proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn what_is_saved_is_read_back_and_equals_its_netscape_line(
            name in "[!-:>-~]{1,8}", value in "([!-:<-~][ -:<-~]{0,8})?[!-:<-~]", domain in r"\.?[a-z]{1,6}\.example",
            expires in proptest::option::of(1u32..), http_only: bool, secure: bool, entry in any::<(String, String)>(),
        ) {
            let flag = |on| if on { "TRUE" } else { "FALSE" };
            let line = format!(
                "{}{domain}\t{}\t/\t{}\t{}\t{name}\t{value}", if http_only { "#HttpOnly_" } else { "" },
                flag(domain.starts_with('.')), flag(secure), expires.unwrap_or(0),
            );
            let expires = expires.map(f64::from);
            let cookie = Cookie { name, value, domain, path: "/".into(), expires, http_only, secure, same_site: None, partition: None };
            prop_assert_eq!(&only(&line), &cookie);
            let partition = CookiePartition { top_site: Some("https://b.example".into()), is_cross_site: secure };
            let json = r#"{"name":"d","version":2,"stores":[{"name":"s","records":[{"key":1,"value":0.30000000000000004}]}]}"#;
            let databases = vec![storage::Database { name: "d".into(), json: json.into() }];
            let contents = Contents { local: vec![entry.clone()], session: vec![entry], databases };
            let places = [vec![], vec!["https://b.example".into()]].map(|around| Place::of("https://a.example", &around).unwrap());
            let stored = Stored {
                cookies: vec![cookie.clone(), Cookie { same_site: Some(SameSite::Strict), partition: Some(partition), ..cookie }],
                storage: places.map(|place| (place, contents.clone())).into(),
                ..Stored::default()
            };
            prop_assert_eq!(Stored::parse(stored.to_json().unwrap().as_bytes()).unwrap(), stored);
        }
    }
}
