//! Feeds each parser written here with damaged samples. None may panic, and what it takes must be sound.
//!
//! The tests run a few hundred seeded cases. To go on for minutes, with other cases:
//! `PROPTEST_CASES=100000 PROPTEST_RNG_SEED=2 cargo test --lib fuzz`

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::browser::routes::Routes;
use crate::content::hosts::{self, HostPattern};
use crate::content::state::Stored;
use crate::content::{markdown, search, seeded};
use crate::policy::files::Files;
use crate::policy::mask;
use crate::policy::secrets::Secrets;
use crate::policy::urls;

const PIECES: &[&str] = &[
    "\0", "\t", "\n", "\r", " ", "\"", "'", "\\", "#", "%", "%2", "&", "*", ",", ".", "/", ":", ";", "=",
    "@", "[", "]", "{", "}", "{{", "}}", "<", ">", "-1", "1e999", "é", "İ", "☃", "😀", "…", "\u{feff}",
    "\\ud800", "null", "[e1]", "--", "\r\n\r\n",
];

/// One of `samples` with some stretches cut out, repeated or replaced.
fn damaged(samples: &'static [&str]) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![6 => select(PIECES).prop_map(|piece| Some(piece.into())), 1 => any::<u8>().prop_map(|byte| Some(vec![byte])), 1 => Just(Some(Vec::new())), 1 => Just(None)];
    (select(samples), prop::collection::vec((any::<Index>(), 0usize..12, piece), 0..5)).prop_map(
        |(sample, edits)| {
            let mut bytes = sample.as_bytes().to_vec();
            for (at, length, piece) in edits {
                let start = at.index(bytes.len() + 1);
                let stretch = start..bytes.len().min(start + length * length / 12);
                let piece: Vec<u8> = piece.unwrap_or_else(|| bytes[stretch.clone()].repeat(2));
                bytes.splice(stretch, piece);
            }
            bytes
        },
    )
}

fn damaged_text(samples: &'static [&str]) -> impl Strategy<Value = String> {
    damaged(samples).prop_map(|bytes| String::from_utf8_lossy(&bytes).into())
}

const STATES: &[&str] = &[
    "# Netscape\n#HttpOnly_.a.example\tTRUE\t/\tTRUE\t2000000000\tsid\tv\nb.example FALSE /p FALSE 0 k v w",
    r#"{"cookies":[{"name":"k","value":"v","domain":"a.example","expires":2e9,"sameSite":"Lax"}],"origins":[{"origin":"http://a.example","localStorage":[{"name":"n","value":"v"}]}]}"#,
];
const SECRETS: &[&str] = &["export A=\"p\\n w&\" # c\nB='x\ny'\nA__HOSTS=*.a.example\nC=12"];
const ANSWERS: &[&str] = &["tab_id=t12 \"p\\n w&amp;\" p%0A+w%26 [e12] x y 12… {{A}} {{ B }}"];
const URLS: &[&str] = &[
    "https://u:p@a.example:8443/p?password=x&q=1#t=2",
    "[::ffff:1.2.3.4]:80",
    "file:///tmp/../etc",
    "*.{a,b}.example",
    "javascript:1",
];
const BODIES: &[&str] = &[
    "--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\nx\r\n--b--",
    "a=1&token=2",
    r#"{"a":[{"pin":1}]}"#,
    "<r key='pin' value=\"é\"><w:token t='1'><![CDATA[x]]></w:token><k>p&amp;w é</k></r>",
    "u: p%26w+%C3%A9\nsecret: |\n  x\n- token=2\ndata: {\"pin\":1}\n",
];
const PAGES: &[&str] = &[
    "<h1>T</h1><table><tr><th colspan=2>a|b<tr><td rowspan=3><ol start=4><li><pre><code class=language-x>`c`</code></pre></table><a href=/x>é</a><img alt=i src=y>",
    "<div class=result><a class=result__a href='//d.example/l/?uddg=http%3A%2F%2Fa.example'>T</a><a class=result__snippet>s</a></div>",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_state_file_that_loads_can_be_saved_and_loaded_again(bytes in damaged(STATES)) {
        if let Ok(stored) = Stored::parse(&bytes) {
            let again = Stored::parse(stored.to_json().to_string().as_bytes());
            prop_assert_eq!(again.map(|again| (again.cookies.len(), again.storage)), Ok((stored.cookies.len(), stored.storage)));
        }
    }

    #[test]
    fn secrets_fill_and_conceal_any_text(bytes in damaged(SECRETS), text in damaged_text(ANSWERS)) {
        if let Ok(secrets) = Secrets::parse(&bytes) {
            let filled = secrets.fill(&text, "http://x.a.example");
            prop_assert!(secrets.are_asked_for(&text) || filled.is_ok_and(|filled| filled == text));
            let concealed = secrets.conceal(text.clone());
            prop_assert!(concealed == text || concealed.contains("{{"));
            let file = secrets.conceal_bytes(bytes.clone());
            prop_assert!(file == bytes || file.contains(&b'{'), "changed without a placeholder");
        }
    }

    #[test]
    fn a_url_that_is_taken_is_of_an_allowed_kind_and_has_one_spelling(text in damaged_text(URLS)) {
        let closed = Files::confined(None, Vec::new()).unwrap();
        if let Ok(url) = urls::parse(&text, &closed) {
            prop_assert!(["http", "https", "data", "about"].contains(&url.scheme()));
            prop_assert_eq!(urls::parse(url.as_str(), &closed).ok(), Some(url));
        }
        if let Some((host, _)) = hosts::place_of(&text) {
            prop_assert_eq!(hosts::canonical(&host), Some(host));
        }
        let _ = text.parse::<HostPattern>().map(|pattern| pattern.matches_url(URLS[0]));
        let mut routes = Routes::default();
        let _ = routes.add(&text, None).map(|()| routes.interception("GET", URLS[0], None));
    }

    #[test]
    fn masking_twice_is_masking_once(url in damaged_text(URLS), body in damaged_text(BODIES)) {
        let masker = mask::Masker::default();
        let (url, body) = (masker.url(&url), masker.body(&body));
        prop_assert_eq!((masker.url(&url), masker.body(&body)), (url, body));
    }

    #[test]
    fn a_typed_password_is_gone_from_any_body(body in damaged_text(BODIES), at: Index) {
        const PASSWORD: &str = "tulip&4471 é";
        let mut masker = mask::Masker::default();
        ["x", "é", PASSWORD].into_iter().for_each(|password| masker.learn(password));
        let places: Vec<_> = body.char_indices().map(|(place, _)| place).chain([body.len()]).collect();
        let (before, after) = body.split_at(*at.get(&places));
        let shown = masker.body(&[before, PASSWORD, after].concat());
        prop_assert!(!shown.contains("tulip") && !shown.contains("4471"), "{shown}");
    }

    #[test]
    fn any_page_becomes_markdown_or_results(html in damaged_text(PAGES), query in damaged_text(&["T a", "é"])) {
        let convert = |query| markdown::convert(&html, "http://a.example/", &markdown::Options { main: false, query });
        prop_assert!(convert(None).is_ok());
        let _ = (convert(Some(&query)), search::parse(&html, "http://a.example/"));
    }
}
