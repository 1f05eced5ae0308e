//! Feeds each parser written here with damaged samples. None may panic, and what it takes must be sound.
//! A private parser has a `fuzz` module of its own.
//!
//! The tests run a few hundred seeded cases. To go on for minutes, with other cases:
//! `PROPTEST_CASES=100000 PROPTEST_RNG_SEED=2 cargo test --lib fuzz`

use proptest::prelude::*;
use proptest::sample::Index;

use crate::browser::routes::Routes;
use crate::content::fuzzing::{damaged, damaged_text, seeded};
use crate::content::hosts::{self, HostPattern};
use crate::content::state::Stored;
use crate::content::{markdown, search, sheet, site_files, typed_text};
use crate::flow::{Flow, export, rows};
use crate::policy::files::Files;
use crate::policy::mask;
use crate::policy::secrets::Secrets;
use crate::policy::urls;
use crate::wire::transport::proxy::Proxy;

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
const FLOWS: &[&str] = &[
    include_str!("../fixtures/flows/format-1.json"),
    r#"{"steps":[{"type":"navigate","url":"http://a.example"},{"type":"keyDown","key":"Alt"},{"type":"change","value":"v","target":"p","selectors":[["aria/N[role=\"link\"]"],"pierce/a"],"assertedEvents":[{"url":"http://a.example/1"}]}]}"#,
];
const ROWS: &[&str] = &["\u{feff}A;B\r\n1;\"x\r\n\"\"é\"\r\n\r\n2;y", "sep=,\nA,B\n1,2"];
const SITE_FILES: &[&str] = &[
    "<urlset><url><loc> http://a.example/?x=1&amp;y=2 </loc></url><loc><![CDATA[http://a.example/b]]></loc></urlset>",
    "# A\n- [Start](docs/a.md \"title\"): how [é](//b.example/)",
];
const PROXIES: &[&str] =
    &["socks5://ann:hush%40@[::1]:9050/", "ann:hush@a.example:3128", "https://a.example"];
const TYPED: &[&str] = &["-1,234.50", "1.234,5", "(555) 010-4471 é", "=SUM(A1)", "**a** b\n- İ"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_state_file_that_loads_can_be_saved_and_loaded_again(bytes in damaged(STATES)) {
        if let Ok(stored) = Stored::parse(&bytes) {
            let again = Stored::parse(stored.to_json().unwrap().as_bytes());
            prop_assert_eq!(again.map(|again| (again.cookies.len(), again.storage)), Ok((stored.cookies.len(), stored.storage)));
        }
    }

    #[test]
    fn a_flow_that_loads_can_be_written_loaded_again_and_exported(bytes in damaged(FLOWS)) {
        if let Ok(flow) = Flow::parse(&bytes) {
            prop_assert_eq!(Flow::parse(flow.to_text().as_bytes()).map(|again| again.steps), Ok(flow.steps.clone()));
            prop_assert!(export::playwright(&flow, "t").source.contains("test(\"t\""));
        }
    }

    #[test]
    fn rows_that_load_have_rising_lines_and_keys_that_follow_their_values(bytes in damaged(ROWS)) {
        let text = crate::content::saved_text::decode(&bytes).unwrap_or_default();
        if let Ok(table) = rows::parse(&text, false, &[&"A".into(), &"B".into()]) {
            let key = |row: &rows::Row| rows::key::RowKey::new(&row.values, [].into_iter());
            for pair in table.rows.windows(2) {
                prop_assert!(pair[0].line < pair[1].line);
                prop_assert_eq!(key(&pair[0]) == key(&pair[1]), pair[0].values == pair[1].values);
            }
        }
    }

    #[test]
    fn secrets_fill_and_conceal_any_text(bytes in damaged(SECRETS), text in damaged_text(ANSWERS)) {
        if let Ok(secrets) = Secrets::parse(&bytes) {
            let filled = secrets.fill(&text, "https://x.a.example");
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
    fn a_site_file_gives_no_more_addresses_than_it_has(text in damaged_text(SITE_FILES)) {
        let base = "http://a.example/llms.txt".parse().unwrap();
        let sitemap = site_files::in_sitemap(&text, &base);
        prop_assert!(sitemap.pages.len() <= text.matches('<').count().max(text.lines().count()));
        prop_assert!(site_files::in_llms_txt(&text, &base).len() <= text.matches([']', '<']).count());
    }

    #[test]
    fn a_proxy_has_a_port_or_is_refused_without_its_password(text in damaged_text(PROXIES)) {
        match Proxy::parse(&text, "--proxy") {
            Ok(proxy) => prop_assert!(proxy.url.port_or_known_default().is_some()),
            Err(error) => prop_assert!(!error.to_string().contains("hush")),
        }
    }

    #[test]
    fn any_text_can_be_compared_with_what_a_field_shows(shown in damaged_text(TYPED), typed in damaged_text(TYPED)) {
        prop_assert!(typed_text::numbers_meant(&typed).iter().all(|number| !number.is_nan()));
        prop_assert!(typed_text::has_same_lines(&typed, &typed));
        for compare in [typed_text::is_reformatted, typed_text::is_formatted_by_shortcuts, typed_text::shows_end, typed_text::shows_only] {
            compare(&shown, &typed);
        }
        typed_text::has_moved_beside(&shown, std::slice::from_ref(&shown), &typed);
    }

    #[test]
    fn a_cell_is_written_whole_and_never_as_a_formula(text in damaged_text(TYPED)) {
        let (columns, mut file) = (["A".to_owned()], Vec::new());
        sheet::write(&mut file, "csv", &columns, [Ok(vec![("A".into(), text.clone())])].into_iter()).unwrap();
        let row = csv::Reader::from_reader(&file[..]).records().next().unwrap().unwrap();
        prop_assert!(row[0].ends_with(&text) && !row[0].trim_start().starts_with(['=', '@']), "{row:?}");
    }

    #[test]
    fn any_page_becomes_markdown_or_results(html in damaged_text(PAGES), query in damaged_text(&["T a", "é"])) {
        let convert = |query| markdown::convert(&html, "http://a.example/", &markdown::Options { query, ..Default::default() });
        prop_assert!(convert(None).is_ok());
        let _ = (convert(Some(&query)), search::parse(&html, "http://a.example/"));
    }
}
