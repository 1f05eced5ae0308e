//! Lists that are built from several parts, and what `extract` says that it has left out.

use serde_json::{Value, json};

use super::rows::{column, numbered, show_static};
use crate::harness::Agent;

on_every_engine!(
    a_list_in_groups_is_one,
    groups_go_on_through_their_pager,
    a_term_that_differs_in_each_row_is_data,
    what_is_in_no_row_is_named,
    a_data_table_wins_over_its_references,
    a_grid_may_have_a_table_for_each_row
);

fn whole(a: &Agent) -> Value {
    a.ok("extract", json!({"all": true})).has(r#""complete":true"#).json()["rows"].take()
}

fn each(numbers: std::ops::Range<usize>, draw: impl Fn(usize) -> String) -> String {
    numbers.map(draw).collect()
}

fn a_list_in_groups_is_one(a: &Agent) {
    let group = |n: usize| {
        format!(
            "<section><h2>Floor {n}</h2><ul>{}</ul></section>",
            each(n * 4..n * 4 + 4, |n| format!("<li>Room {n}"))
        )
    };
    show_static(a, &each(0..3, group));
    let rows = whole(a);
    assert_eq!(column(&rows, "Text"), numbered("Room", 0..12));
    assert_eq!((&rows[3]["Group"], &rows[4]["Group"]), (&json!("Floor 0"), &json!("Floor 1")));
    a.ok("extract", json!({"name": "Floor 1"})).has(r#""count":4,"#);

    let card = |n| format!("<div class=tile><h3>Room {n}</h3><p>Free</p></div>");
    show_static(
        a,
        &each(0..4, |n| format!("<div class=line>{}</div>", each(n * 3..(n * 3 + 3).min(10), card))),
    );
    assert_eq!(column(&whole(a), "Title"), numbered("Room", 0..10));
}

fn groups_go_on_through_their_pager(a: &Agent) {
    let table = |n: usize| {
        let rows = each(n * 3..n * 3 + 3, |n| format!("<tr><td>Room {n}<td>Free"));
        format!("<h2>Floor {n}</h2><table><tr><th>Name<th>State{rows}</table>")
    };
    let card = |n| format!("<div class=column><div class=tile><h3>Room {n}</h3><p>Free</p></div></div>");
    let cards = |n: usize| format!("<div class=line>{}</div>", each(n * 3..n * 3 + 3, card));
    for (group, name) in [(&table as &dyn Fn(usize) -> String, "Name"), (&cards, "Title")] {
        a.site.page("/rooms/2", &format!("{}<p><a href=1>1</a> <b>2</b>", each(3..6, group)));
        let url = a.site.page("/rooms/1", &format!("{}<p><b>1</b> <a href=2>2</a>", each(0..3, group)));
        a.ok("goto", json!({"url": url}));
        assert_eq!(column(&whole(a), name), numbered("Room", 0..18));
    }
}

fn a_term_that_differs_in_each_row_is_data(a: &Agent) {
    let item = |n| format!("<li><dl><dt>Topic {n}<dd>Opened today<dt>Replies<dd>{n}</dl>");
    show_static(a, &format!("<ul>{}</ul>", each(0..3, item)));
    let rows = whole(a);
    assert_eq!((column(&rows, "Text"), &rows[2]["Replies"]), (numbered("Topic", 0..3), &json!("2")));
}

fn what_is_in_no_row_is_named(a: &Agent) {
    show_static(
        a,
        "<table><thead><tr><th>Item<input type=hidden><th>Links</thead>
        <tr><td>Tea<td><a href=/a>Buy</a> <a href=/b>Read</a><tr hidden><td>Jam<td>None<tr><td>Oil<td>None
        <tr><td colspan=2>Prices may change<tfoot><tr><td>In all<td>two</table>",
    );
    let answer = a.ok("extract", json!({})).json();
    assert_eq!(column(&answer["rows"], "Item"), ["Tea", "Oil"]);
    for part in ["Prices may change", "In all | two", "1 hidden row", "links after"] {
        assert!(answer["left_out"].to_string().contains(part), "{part}: {answer}");
    }
    show_static(
        a,
        "<table role=treegrid><tr><th>Team<th>On<th>Paid<th>Sent<th>Code<tr aria-expanded=false><td>Sales
        <td><span role=switch aria-checked=true></span><td><svg width=9 height=9></svg><td><b title=yes></b>
        <td>20<mark style='padding: 4px'>24</mark>17</table>",
    );
    a.ok("extract", json!({}))
        .has(r#""On":"true","Paid":"","Sent":"yes","Code":"202417""#)
        .has("icons in the column")
        .has("collapsed");
    let order = |n| format!("<tr><td>Order {n}<td>Open<tr><td colspan=2>Note {n}");
    show_static(a, &format!("<table><tr><th>Name<th>State{}</table>", each(0..2, order)));
    assert_eq!(column(&whole(a), "Name"), ["Order 0", "Note 0", "Order 1", "Note 1"]);
}

fn a_data_table_wins_over_its_references(a: &Agent) {
    let row = |n| format!("<tr><td>Lake {n}<td id=at{n}>deep");
    let source = |n| {
        format!("<li><a href=#at{}>^</a> A long account of the survey of the lakes, in volume {n}", n % 4)
    };
    let (rows, sources) = (each(0..4, row), each(0..40, source));
    show_static(a, &format!("<table><tr><th>Name<th>Depth{rows}</table><h2>Sources</h2><ol>{sources}</ol>"));
    assert_eq!(column(&whole(a), "Name"), numbered("Lake", 0..4));
}

fn a_grid_may_have_a_table_for_each_row(a: &Agent) {
    let row = |n| {
        format!(
            "<table role=presentation><tr role=row><td role=gridcell>Case {n}<td role=gridcell>Open</table>"
        )
    };
    let header =
        "<div role=row><span role=columnheader>Name</span> <span role=columnheader>State</span></div>";
    show_static(a, &format!("<div role=grid>{header}<div>{}</div></div>", each(0..5, row)));
    assert_eq!(column(&whole(a), "Name"), numbered("Case", 0..5));
}

mod with_layout {
    use super::*;
    use crate::web::show;

    on_engines_with_layout!(
        cells_may_come_through_slots,
        a_card_keeps_its_notation,
        pinned_columns_join_their_rows,
        a_grid_is_scrolled_by_its_bar_or_its_wheel
    );

    fn cells_may_come_through_slots(a: &Agent) {
        let row = |n| format!("<tr><td><slot name=case{n}></slot><td><slot name=state{n}></slot>");
        let texts = each(0..3, |n| format!("<b slot=case{n}>Case {n}</b><i slot=state{n}>Open</i>"));
        let table = format!("<table><tr><th>Name<th>State{}</table>", each(0..3, row));
        show_static(a, &format!("<div><template shadowrootmode=open>{table}</template>{texts}</div>"));
        assert_eq!(column(&whole(a), "Name"), numbered("Case", 0..3));
    }

    fn a_card_keeps_its_notation(a: &Agent) {
        let card = |n| {
            format!(
                "<article><h3>Lamp {n}</h3><p class=price><span>$29</span><sup>95</sup></p><p><del>$40</del></p>
                <img data-src=/lamp{n}.png width=9 height=9></article>"
            )
        };
        show_static(a, &each(0..3, card));
        let row = whole(a)[1].to_string();
        assert!(["$29^95", "~~$40~~", "/lamp1.png"].iter().all(|part| row.contains(part)), "{row}");
    }

    fn pinned_columns_join_their_rows(a: &Agent) {
        let part = |header: &str, row: &dyn Fn(usize) -> String| {
            format!("<table><thead><tr>{header}</table><table>{}</table>", each(0..4, row))
        };
        let style = "<style>table { border-spacing: 0 } td, th { width: 100px; height: 30px }</style>";
        let names = part("<th>Name", &|n| format!("<tr><td>Case {n}"));
        let others = part("<th>State<th>Owner", &|n| format!("<tr><td>Open<td>Desk {n}"));
        let covered = part("<th><th>State<th>Owner", &|n| format!("<tr><td><td>Open<td>Desk {n}"));
        for grid in [
            format!("<div style='display: flex'><div>{names}</div><div>{others}</div></div>"),
            format!(
                "<div style='position: relative'><div>{covered}</div><div style='position: absolute; top: 0'>{names}</div></div>"
            ),
        ] {
            show(a, &format!("{style}{grid}"));
            assert_eq!(whole(a)[3], json!({"Name": "Case 3", "State": "Open", "Owner": "Desk 3"}));
        }
    }

    fn a_grid_is_scrolled_by_its_bar_or_its_wheel(a: &Agent) {
        let bar = "<div style='width: 20px; height: 200px; overflow-y: scroll' onscroll='draw(this.scrollTop / 20 | 0)'>
            <div style='height: 840px'></div></div>";
        let wheel = "<script>grid.onwheel = (event) => { event.preventDefault(); draw(top_ + event.deltaY / 20 | 0) }</script>";
        for scrolling in [bar, wheel] {
            show(
                a,
                &format!(
                    "<div id=grid style='display: flex'><table><thead><tr><th>Name<th>State<tbody id=body></table>{scrolling}</div>
                    <script>var top_; const draw = (first) => {{ top_ = Math.max(0, Math.min(first, 32));
                      body.innerHTML = Array.from({{length: 8}}, (_, at) => `<tr><td>Case ${{top_ + at}}<td>Open`).join('') }};
                    draw(0)</script>"
                ),
            );
            assert_eq!(column(&whole(a), "Name"), numbered("Case", 0..40));
        }
    }
}
