//! Text keeps its meaning, and reads alike in Markdown, in rows and in the tree.

use serde_json::json;

use crate::harness::{Agent, Reply, Route};

on_every_engine!(
    markup_is_written_alike_everywhere,
    a_name_with_notation_can_be_used,
    a_gutter_is_left_out_and_a_column_of_numbers_is_not,
    a_lazy_picture_has_its_address,
    folded_panels_are_read_and_menus_are_not,
    a_panel_is_read_if_a_control_names_it_and_else_only_told,
    content_that_is_still_fetched_is_told,
    a_query_ignores_optional_marks,
    a_cell_is_read_through_slots,
    content_that_a_timer_fetches_is_awaited,
    a_question_finds_its_passage_in_any_script,
    a_check_for_robots_is_told_by_its_structure,
);

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        styles_are_written_alike_everywhere,
        the_tree_follows_a_change_of_notation,
        a_tab_that_a_radio_button_shows_is_read
    );
}

fn read(a: &Agent, html: &str) -> Reply {
    a.ok("markdown", json!({"url": a.site.page("/", html)}))
}

/// The samples as Markdown without emphasis, as cells, and as a tree.
fn three_readings(a: &Agent) -> [String; 3] {
    a.open("reading/notation");
    let rows = a.ok("extract", json!({"selector": "#samples"})).json()["rows"].take();
    let cells: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["Sample"].as_str().unwrap()).collect();
    let markdown = a.ok("markdown", json!({})).text.replace("**", "");
    [markdown, cells.join("\n"), a.snapshot().text.replace(r"\\", r"\").replace(r"\n", "\n")]
}

fn assert_all_have(readings: &[String], samples: &[&str]) {
    for reading in readings {
        for sample in samples {
            assert!(reading.contains(sample), "{sample} is missing from:\n{reading}");
        }
    }
}

fn markup_is_written_alike_everywhere(a: &Agent) {
    let samples = [
        "3×10^8 m/s",
        "H_2O and x^{n+1}",
        "the 4th floor",
        "~~80 kr~~ 60 kr",
        r"so $\frac{3}{x^2}$ holds",
        r"and $\sqrt{71}$ too",
        r"$\sqrt{6}$",
        "東京(とうきょう)へ行く",
    ];
    assert_all_have(&three_readings(a), &samples);
}

fn styles_are_written_alike_everywhere(a: &Agent) {
    let readings = three_readings(a);
    assert_all_have(&readings, &["5 km^2 wide", "€14^50", "~~900 ₽~~ 700 ₽", "if ready:", "go(7)"]);
    assert_all_have(&readings, &["−17,25 zł", "size 41 42, code 7374", "~~610~~ 580", "^75", "¥63^20"]);
    assert_all_have(&readings, &["~~310 kr~~ or ~~320 kr~~ or 330 kr now"]);
    assert_all_have(&readings, &["half [formula] of it"]);
    assert_all_have(&readings[1..], &["if ready:\n\n    go(7)"]);
}

fn a_name_with_notation_can_be_used(a: &Agent) {
    let html = "<h1>Flats by m<sup>2</sup></h1><button onclick=hit('area')>40 m<sup>2</sup></button>
        <label><input type=radio onclick=hit('plan')>Plan <s>20</s> 15</label>
        <ul><li><s>Task 1</s> <button onclick=hit('one')>Undo</button><li>Task 1 again <button>Undo</button></ul>";
    a.ok("goto", json!({"url": a.site.page("/", html)}));
    a.snapshot().has("Flats by m^2").has(r#"button "40 m^2""#).has(r#"radio "Plan ~~20~~ 15""#);
    a.click("40 m^2");

    a.click("Plan ~~20~~ 15");
    a.ok("click", json!({"name": "Undo", "within": "~~Task 1~~"}));
    a.ok("click", json!({"name": "Undo", "within": "Task 1"}));
    a.saw(&["area", "plan", "one", "one"]);
}

fn the_tree_follows_a_change_of_notation(a: &Agent) {
    let html = r#"<style>.gone { text-decoration: line-through }</style><p id=p>Was <span><b>five</b></span></p>
        <button onclick="p.classList.toggle('gone')">Strike</button><button onclick="p.querySelector('b').textContent='six'">Raise</button>"#;
    a.ok("goto", json!({"url": a.site.page("/", html)}));
    a.click("Strike").has("~~Was five~~");
    a.click("Raise").has("~~Was six~~");
    a.click("Strike");
    a.snapshot().has("Was six").lacks("~~");
}

fn a_gutter_is_left_out_and_a_column_of_numbers_is_not(a: &Agent) {
    let html = "<table><tr><td><pre>1\n2\n3</pre><td><pre><span>a</span>()\n  b()\nc()</pre></table>
        <table><tr><td><pre>4\n5\n6</pre><td><pre>EINTR\nEIO\nENXIO</pre></table>
        <table><tr><td class=line-number>1<td><code style=white-space:pre>if x:</code></tr>
        <tr><td class=line-number>2<td><code style=white-space:pre>  y()</code></table>
        <pre><span><span>10</span> PRINT</span>\n<span><span>11</span> END</span></pre>
        <table><tr><th>Code<th>Name<tr><td class=line-number>1<td><code>EPERM</code></table>";
    read(a, html)
        .has("```\na()\n  b()\nc()\n```")
        .lacks("1\n2")
        .has("```\nif x:\n  y()\n```")
        .has("4\n5\n6")
        .has("10 PRINT\n11 END")
        .has("| 1 | `EPERM` |");
    a.snapshot().lacks(r"1\n2").has("EPERM");
}

fn a_lazy_picture_has_its_address(a: &Agent) {
    let html = "<img alt=Map src=/blank.gif data-original=/map.png>
        <img alt=Plan src=data:, data-srcset='/small.png 1x, /large.png 2x'>
        <picture><source data-srcset=/view.png><img alt=View src=/blank.gif></picture>";
    let home = &a.site.home;
    read(a, html)
        .has("/view.png)")
        .has(&format!("![Map]({home}/map.png)"))
        .has(&format!("![Plan]({home}/large.png)"));
}

fn folded_panels_are_read_and_menus_are_not(a: &Agent) {
    let html = "<details><summary>Size</summary>Two <b>metres</b><p hidden>Draft</p></details>
        <h2><button aria-expanded=false aria-controls=care>Care</button></h2><div id=care hidden><p>Wash cold</div>
        <h2><button aria-expanded=false aria-controls=later>Origin</button></h2>
        <div role=tablist><button role=tab aria-controls=reviews>Reviews</button></div>
        <div role=tabpanel id=reviews hidden>Very soft</div>
        <button aria-expanded=false aria-haspopup=menu aria-controls=menu>More</button><div id=menu hidden>Sign out</div>
        <table><tr><th>Item<th>Notes<tr><td>Rug<td><details><summary>Show</summary><p>Hand made</details><tr><td>Mat<td>None</table>";
    read(a, html)
        .has("Size\n\n(folded)\n\nTwo **metres**")
        .has("(folded)\n\nWash cold")
        .has("Origin (folded: click to read)")
        .has("(folded: Reviews)\n\nVery soft")
        .lacks("Draft")
        .lacks("Sign out");
    let rows = a.ok("extract", json!({"selector": "table"})).json();
    assert_eq!(rows["rows"][0]["Notes"], "Show\n(folded)\nHand made");
}

fn a_panel_is_read_if_a_control_names_it_and_else_only_told(a: &Agent) {
    let html = "<p><a href=#post>Postage</a></p><div id=post hidden>Two stamps</div>
        <p><button data-toggle=tab data-target=#year>Year</button></p><div id=year hidden>Twelve issues</div>
        <div hidden=until-found>Founded long ago</div>
        <button>Repairs</button><div style=display:none>Bring the receipt</div>";
    read(a, html)
        .has("(folded)\n\nTwo stamps")
        .has("(folded: Year)\n\nTwelve issues")
        .has("(folded)\n\nFounded long ago")
        .has("(hidden text: 17 characters)")
        .lacks("receipt");
    a.ok("markdown", json!({"query": "receipt"})).has("text that the page hides").lacks("Bring");
    a.ok("markdown", json!({"query": "stamps"})).lacks("text that the page hides");
}

fn a_tab_that_a_radio_button_shows_is_read(a: &Agent) {
    let html = "<style>section { display: none } #tea:checked ~ .tea, #mate:checked ~ .mate { display: block }</style>
        <input type=radio name=drink id=tea checked><input type=radio name=drink id=mate>
        <label for=tea>Tea</label><label for=mate>Mate</label>
        <section class=tea>In a cup</section><section class=mate>In a gourd</section><section>Draft</section>";
    read(a, html).has("(folded: Mate)\n\nIn a gourd").lacks("Draft");
}

fn content_that_is_still_fetched_is_told(a: &Agent) {
    a.site.route("/stock", Route::body("Plenty").held());
    let page = |text: &str| format!("<h1>Stock</h1><p>{text}</p><script>fetch('/stock')</script>");
    read(a, &page("Hetkinen")).has("still waiting for a request");
    read(a, &page(&"All of the text is here. ".repeat(80))).lacks("still waiting");
    a.site.release();
}

fn a_query_ignores_optional_marks(a: &Agent) {
    read(a, "<h2>A</h2><p>Большо́й за́мок<h2>B</h2><p>סֵפֶר<h2>C</h2><p>كيف<h2>D</h2><p>Итого 48&nbsp;300 ₽");
    for (query, heading) in [("замок", "## A"), ("ספר", "## B"), ("کیف", "## C"), ("48300", "## D")]
    {
        a.ok("markdown", json!({"query": query})).has(heading).lacks("No exact match");
        a.ok("snapshot", json!({"query": query})).lacks("Nothing matches");
    }
}

fn a_cell_is_read_through_slots(a: &Agent) {
    let html = "<div id=host><a slot=one href=/oak>Oak</a><span slot=two role=button>Felled</span></div>
        <script>host.attachShadow({mode: 'open'}).innerHTML = `<table><tr><th>No.<th>Tree<th>State
        <tr><td>1<td>Elm<td>Standing<tr><td>2<td><slot name=one></slot><td><slot name=two></slot></table>`</script>";
    let rows =
        a.ok("extract", json!({"url": a.site.page("/", html), "selector": "table"})).has("/oak").json();
    assert_eq!([&rows["rows"][1]["Tree"], &rows["rows"][1]["State"]], ["Oak", "Felled"]);
}

fn content_that_a_timer_fetches_is_awaited(a: &Agent) {
    a.site.route("/news", Route::body("The ferry is late").after(100));
    let html = "<h1>News</h1><p id=p></p>
        <script>setTimeout(async () => p.append(await (await fetch('/news')).text()), 400)</script>";
    read(a, html).has("The ferry is late");
}

fn a_question_finds_its_passage_in_any_script(a: &Agent) {
    let html = "<html lang=en><h2>Оплата</h2><p>Мы принимаем карты.<h2>Курьер</h2><p>Стоимость доставки заказов зависит от веса.
        <h2>付款</h2><p>我们接受银行卡。<h2>售后</h2><p>商品可在七天内退货。
        <h2>料金</h2><p>入場は無料です。<h2>案内</h2><p>美術館は火曜日に休みます。<h2>Wege</h2><p>Die Fahr&shy;rad&shy;straße ist neu.";
    a.ok("goto", json!({"url": a.site.page("/", html)}));
    for (query, answer, other) in [
        ("сколько стоит доставка заказа", "от веса", "карты"),
        ("退货需要多少天？", "七天", "银行卡"),
        ("商品 退货", "七天", "No exact match"),
        ("美術館の休みはいつですか", "火曜日", "無料"),
        ("Fahrradstrasse", "ist neu", "No exact match"),
    ] {
        a.ok("markdown", json!({"query": query})).has(answer).lacks(other);
    }
}

fn a_check_for_robots_is_told_by_its_structure(a: &Agent) {
    let captcha = "<div class=h-captcha>▢</div>";
    for (status, html, is_check) in [
        (403, "<p>Vuta kitelezi ili kuendelea</p><input type=range>".to_owned(), true),
        (200, format!("<p>Thibitisha ili kuendelea</p>{captcha}"), true),
        (200, format!("<p>Ingia</p><input name=user><input type=password>{captcha}"), false),
        (200, "<p>Type the letters, to show that you are not a robot</p><input>".to_owned(), true),
        (
            200,
            "<h1 id=captcha>Widgets</h1><p>Its label is &ldquo;Verify you are human&rdquo;.</p>".to_owned(),
            false,
        ),
        (200, "<p>Sauti</p><input type=range>".to_owned(), false),
        (403, "<p>Huna ruhusa</p><input type=search>".to_owned(), false),
    ] {
        let text = a.ok("markdown", json!({"url": a.site.route("/", Route::body(html).status(status))})).text;
        assert_eq!(text.contains("bot check"), is_check, "{text}");
    }
}
