use proptest::prelude::*;

use super::{Options, convert};

const BASE: &str = "https://docs.example/guide/page.html";

fn all(html: &str) -> String {
    convert(html, BASE, &Options::default()).unwrap()
}

fn main_of(html: &str) -> String {
    convert(html, BASE, &Options { main: true, ..Options::default() }).unwrap()
}

fn find(html: &str, query: &str) -> String {
    convert(html, BASE, &Options { query: Some(query), ..Options::default() }).unwrap()
}

/// Paragraphs that make a section long, and that score as prose.
fn filler(paragraphs: usize) -> String {
    "<p>Gardens take patience, water and light, and they repay the care that is spent on them over the years.</p>"
        .repeat(paragraphs)
}

#[test]
fn drops_what_is_not_read() {
    let html = "<title>T</title><style>p{}</style><p>kept<script>x()</script></p><noscript>no</noscript>\
        <template>later</template>";
    assert_eq!(all(html), "kept");
}

#[test]
fn writes_prose_without_escapes() {
    let html =
        r"<p>snake_case * 2 [0] ~x &lt;div&gt; a&amp;b &amp;lt; C:\dir\_x <b>bold <b>once</b></b> 10^3";
    assert_eq!(all(html), r"snake_case * 2 [0] ~x <div> a&b &lt; C:\dir\_x **bold once** 10^3");
}

#[test]
fn prose_cannot_pass_for_a_heading_or_fence() {
    assert_eq!(all("<p># one</p><p>```</p><p>~~~</p>"), "\\# one\n\n\\```\n\n\\~~~");
    assert_eq!(all("a<br> # b<br>#c<br><s>~d</s><dl><dt># e</dl>"), "a\n\\# b\n#c\n\\~~~d~~\n\n\\# e");
    assert_eq!(all("<code>``a``</code>"), "``` ``a`` ```");
}

#[test]
fn marks_touch_their_words_and_neighbours_share_them() {
    assert_eq!(all("a<b> b </b>c<i> d</i><del> e </del>f"), "a **b** c *d* ~~e~~ f");
    assert_eq!(all("<b>a</b><b><i>b</i></b> <code>c</code><code>`</code>"), "**a*b*** `` c` ``");
    assert_eq!(all("a<br><br><br><br>b<hr><blockquote><p>c<p>d"), "a\n\nb\n\n- - -\n\n> c\n> \n> d");
}

#[test]
fn a_link_stays_on_one_line_and_holds_no_other() {
    for (html, expected) in [
        ("<a href=http://a.example/>http://a.example/</a>", "<http://a.example/>"),
        ("<a href='tel:1 2'>a<br>b</a>", "[a&#10;b](<tel:1 2>)"),
        ("<h2><a href=x:a>a<br>b</a></h2>", "## [a b](x:a)"),
        ("<a href=x:a>a<object><a href=x:b>b</a></object>c</a>", "[a](x:a)[b](x:b)c"),
    ] {
        assert_eq!(all(html), expected);
    }
}

#[test]
fn blocks_and_breaks_keep_words_apart() {
    assert_eq!(
        all("a<div></div>b<br> c<h2>d<br>e</h2><button>f</button><button>g</button>"),
        "a\n\nb\nc\n\n## d e\n\nf g"
    );
}

#[test]
fn links_are_absolute_and_payloads_dropped() {
    let html = "<a href='../b_(c)?x=1&amp;y=2' title=t>notes</a> <a href='JavaScript:go()'>run</a> \
        <img src='data:image/png;base64,AAAA' alt=chart> <img src=a.png alt=logo><img src=dot.png alt=''> \
        <a href=/cart aria-label=Cart><svg></svg></a>";
    assert_eq!(
        all(html),
        "[notes](https://docs.example/b_(c)?x=1&y=2) run chart ![logo](https://docs.example/guide/a.png) \
         [Cart](https://docs.example/cart)"
    );
}

#[test]
fn permalinks_are_dropped() {
    assert_eq!(all("<h2>Use<a href=#use>¶</a></h2><h2><a href=#more>More</a></h2>"), "## Use\n\n## More");
}

#[test]
fn a_card_is_linked_by_its_heading() {
    assert_eq!(all("<a href=/p><p>New</p><h3>Fern</h3></a>"), "New\n\n### [Fern](https://docs.example/p)");
}

#[test]
fn lists_keep_their_numbers_and_nesting() {
    let html = "<ol start=9><li>nine<ul><li>inner</ul><li><p>ten<li value=20>twenty<li>next</ol>";
    assert_eq!(all(html), "9. nine\n   - inner\n10. ten\n20. twenty\n21. next");
    assert_eq!(all("<ol type=a start=26><li>x<li>y</ol>"), "z. x\naa. y");
    assert_eq!(all("<ol type=I start=14><li>x</ol>"), "XIV. x");
    assert_eq!(all("<ol reversed><li>b<li>a</ol>"), "2. b\n1. a");
    assert_eq!(all("<ul><li>a</li><ul><li>b</ul></ul>"), "- a\n  - b");
    assert_eq!(
        all("<ul><li><input type=checkbox checked> a<li><input type=checkbox>b</ul>"),
        "- [x] a\n- [ ] b"
    );
}

#[test]
fn definitions_hang_under_their_terms() {
    let html = "<dl><dt>f(<em>*args</em>)<dt>g()<dd><p>Calls.<pre>f(1)</pre><dt>h()<dd>Halts.</dl>";
    assert_eq!(all(html), "f(*args)\ng()\n: Calls.\n\n  ```\n  f(1)\n  ```\n\nh()\n: Halts.");
}

#[test]
fn code_keeps_its_language() {
    for html in [
        "<pre><code class='hljs language-rust'>a</code></pre>",
        "<pre class=lang-rust>a</pre>",
        "<pre data-lang=Rust>a</pre>",
        "<div class=highlight-rust><div class=highlight><pre>a</pre></div></div>",
        "<div class=highlight-rust><table><tr><td><div><pre>a</pre></div></table></div>",
    ] {
        assert_eq!(all(html), "```rust\na\n```", "{html}");
    }
    assert_eq!(all("<body class=lang-en><pre class=highlight-default>a</pre>"), "```\na\n```");
}

#[test]
fn code_is_verbatim() {
    let source = "```sh\n  a_b * \\n [x]\n\n\n# c\n```";
    assert_eq!(all(&format!("<pre>{source}</pre>")), format!("````\n{source}\n````"));
    assert_eq!(all("<pre><div>a</div><div> b<br>c</div></pre>"), "```\na\n b\nc\n```");
    assert_eq!(all(r"<code>a_b\*&lt;T&gt;</code> <code>x`y</code>"), r"`a_b\*<T>` ``x`y``");
}

#[test]
fn tables_with_and_without_a_header() {
    let html =
        "<table><caption>Keys</caption><tr><th>Key<th>Value<tr><td>a|b<td>c<br>d<ul><li>e</ul></table>";
    assert_eq!(all(html), "Keys\n\n| Key | Value |\n|-|-|\n| a\\|b | c<br>d<br>- e |");
    assert_eq!(all("<table><tr><td>a<td>b<tr><td><td>d</table>"), "| | |\n|-|-|\n| a | b |\n| | d |");
}

#[test]
fn spans_keep_cells_in_their_columns() {
    let html = "<table><tr><th rowspan=2>Plant<th colspan=2>Size<tr><th>min<th>max\
        <tr><td rowspan=2>fern<td>1<td rowspan=2>9<tr><td>2<tr><td colspan=2>none<td>0</table>";
    let expected =
        "| Plant | Size / min | Size / max |\n|-|-|-|\n| fern | 1 | 9 |\n| fern | 2 | 9 |\n| none | | 0 |";
    assert_eq!(all(html), expected);
    assert!(all("<table><tr><td colspan=999999999 rowspan=999999999>a<td>b</table>").len() < 1000);
}

#[test]
fn layout_tables_dissolve() {
    let html = "<table><tr><td>Menu<td><h1>News</h1><table><tr><th>a<th>b<tr><td>1<td>2</table></table>";
    assert_eq!(all(html), "Menu\n\n# News\n\n| a | b |\n|-|-|\n| 1 | 2 |");
    assert_eq!(all("<table role=presentation><tr><td>1.<td>Story</table>"), "1. Story");
}

#[test]
fn deep_nesting_keeps_its_text_on_a_small_stack() {
    let openings = [
        "<div>",
        "<b><i>",
        "<ul>",
        "<ul><li>x",
        "<dl><dt>x<dd>",
        "<blockquote>",
        "<table><tr><td>",
        "<table><caption>",
    ];
    for opening in openings {
        let html = format!("{}bedrock<script>unread</script>", opening.repeat(300));
        let run = move || [all(&html), main_of(&html), find(&html, "bedrock")];
        let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap();
        for text in thread.join().unwrap() {
            assert!(
                text.contains("bedrock") && !text.contains("unread") && !text.contains("Nothing"),
                "{opening}"
            );
        }
    }
}

#[test]
fn main_takes_the_landmark_and_its_title() {
    for (open, close) in [("<main>", "</main>"), ("<div role=main>", "</div>"), ("<article>", "</article>")] {
        let html =
            format!("<p>Shop</p><h1>Moss</h1>{open}<nav>Up</nav><p>Keep it damp.</p>{close}<p>Legal</p>");
        assert_eq!(main_of(&html), "# Moss\n\nKeep it damp.");
    }
}

#[test]
fn main_without_a_landmark_finds_the_prose() {
    let html = format!(
        "<div class=menu><a href=/a>Shop</a></div><div class=post><h1>Moss</h1>{}\
         <div class=highlight-sh><pre>water -v</pre></div></div><div class=footer>Legal</div>",
        filler(8)
    );
    let text = main_of(&html);
    assert!(text.starts_with("# Moss") && text.ends_with("```sh\nwater -v\n```"), "{text}");
}

#[test]
fn main_keeps_every_section_of_a_reference() {
    let html = format!(
        "<div class=menu><a href=/a>Shop</a></div><div><section><h2>Long</h2>{}</section>\
         <section><h2>Terse</h2><dl><dt>f()<dd>Runs.</dl></section></div>",
        filler(30)
    );
    let text = main_of(&html);
    assert!(text.starts_with("## Long") && text.ends_with("f()\n: Runs."), "{text}");
}

#[test]
fn query_puts_a_definition_before_its_mentions() {
    let html = format!(
        "<h1>Types</h1><h2>Text</h2>{0}<dl><dt>strip()<dd>{0}<p>See <a href=#cut>cut_ends</a>.\
         <dt>cut_ends()<dd><p>Trims:<pre>x</pre><dt>upper()<dd>Shouts.</dl><h2>Other</h2>{0}",
        filler(5)
    );
    let expected = "## Types > Text\n\ncut_ends()\n: Trims:\n\n  ```\n  x\n  ```\n\nstrip()\n: See cut_ends.";
    assert_eq!(find(&html, "CUT_ENDS"), expected);
}

#[test]
fn query_prefers_the_phrase_to_its_words() {
    let html = "<h2>A</h2><p>moss is green</p><h2>B</h2><p><b>green</b>\n moss</p><h2>C</h2><p>moss</p>";
    assert_eq!(find(html, "green moss"), "## B\n\n**green** moss");
    assert_eq!(find(html, "moss green"), "## A\n\nmoss is green\n\n## B\n\n**green** moss");
}

#[test]
fn query_keeps_a_header_with_its_rows_and_a_lead_with_its_code() {
    let html = format!(
        "<h1>P</h1>{}<table><tr><th>Name<th>Cost<tr><td>fern<td>3<tr><td>moss<td>4</table>\
         <p>Run:</p><pre>a\nwater fern\nb</pre><ol><li>dig<li>plant a fern</ol>",
        filler(5)
    );
    let expected = "# P\n\n| Name | Cost |\n|-|-|\n| fern | 3 |\n\nRun:\n\n```\na\nwater fern\nb\n```\n\n2. plant a fern";
    assert_eq!(find(&html, "fern"), expected);
}

#[test]
fn query_gives_a_matching_heading_its_subsections_and_first_place() {
    let html = "<h2>Intro</h2><p>See setup.</p><h2>Setup</h2><h3>Linux</h3><p>apt</p><h2>End</h2><p>Bye</p>";
    assert_eq!(find(html, "setup"), "## Setup\n\n### Linux\n\napt\n\n## Intro\n\nSee setup.");
}

#[test]
fn query_shortens_a_whole_file_inside_a_closed_fence() {
    let html = format!("<h1>Log</h1><pre>{0}needle\n{0}</pre>", "hay\n".repeat(1000));
    assert_eq!(find(&html, "needle"), "# Log\n\n```\n…\nhay\nhay\nhay\nneedle\nhay\nhay\nhay\n…\n```");
}

#[test]
fn query_reads_navigation_only_as_a_last_resort() {
    let html = "<h1>Care</h1><p>Water moss.</p><nav><h2>Menu</h2>Moss, ferns</nav>";
    assert_eq!(find(html, "moss"), "# Care\n\nWater moss.");
    assert_eq!(find(html, "ferns"), "## Care > Menu\n\nMoss, ferns");
}

#[test]
fn query_without_a_match_says_so() {
    assert!(find("<a href=/cactus>moss</a>", "cactus").starts_with("Nothing on the page matches \"cactus\""));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tag_soup_loses_no_text(parts in prop::collection::vec(
        "</?(p|div|ul|ol|li|dl|dt|dd|h2|pre|code|b|del|sup|br|blockquote|table|tr|td|th|caption)>\
         |<a href=/x>|</a>|<td rowspan=2 colspan=2>|word|word|[ é|`#]",
        0..40,
    )) {
        let html = parts.concat();
        let words = html.matches("word").count();
        prop_assert!(all(&html).matches("word").count() >= words);
        prop_assert_eq!(find(&html, "word").starts_with("Nothing"), words == 0);
    }
}

#[test]
fn a_question_finds_other_forms_of_its_words_and_a_phrase_wins() {
    let html = "<h2>Retries</h2><p>What happens when a call fails is up to the caller.</p>\
        <h2>Timeouts</h2><p>Once a timeout has expired, the child is killed.</p>";
    let ask = |query| convert(html, BASE, &Options { query: Some(query), ..Options::default() }).unwrap();
    assert!(
        ask("what happens when the timeout expires")
            .starts_with("(No exact match. The closest passages:)\n\n## Timeouts")
    );
    assert!(ask("what happens when").starts_with("## Retries"));
    assert!(ask("where are the zebras?").starts_with("Nothing"));
}

#[test]
fn an_outline_gives_offsets_into_the_markdown() {
    let html = "<p>Früh</p><h1>A</h1><p>one</p><h2>B</h2><p>two</p><h1>C</h1>";
    let outline = convert(html, BASE, &Options { outline: true, ..Options::default() }).unwrap();
    assert_eq!(outline.lines().skip(1).collect::<Vec<_>>(), ["# A 6+21", "## B 16+11", "# C 27+3"]);
    let whole = convert(html, BASE, &Options::default()).unwrap();
    assert_eq!(whole.chars().skip(16).take(11).collect::<String>(), "## B\n\ntwo\n\n");
}
