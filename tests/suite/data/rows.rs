//! `extract`.

use serde_json::{Value, json};

use crate::harness::{Agent, Client, Route, Site, eventually};
use crate::shell::Shell;
use crate::web::show;

on_every_engine!(
    pages_are_followed_and_an_error_is_no_end,
    a_table_keeps_its_shape,
    each_new_document_is_read_under_a_strict_content_security_policy,
    only_a_way_to_more_rows_is_pressed
);

/// Pages of 20 rows. Gives the first one's URL.
fn ledger(site: &Site, pages: usize) -> String {
    let page = |page| {
        let rows: String = (page * 20..page * 20 + 20)
            .map(|n| format!("<tr><td><a href=/item/{n}>Item {n}</a><td>={n}"))
            .collect();
        let next =
            if page + 1 < pages { format!("<a href=/p{}>Next ›</a>", page + 1) } else { String::new() };
        site.page(&format!("/p{page}"), &format!("<table><tr><th>Name<th>Sum{rows}</table>{next}"))
    };
    (0..pages).map(page).collect::<Vec<_>>().swap_remove(0)
}

pub fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().into()).collect()
}

pub fn numbered(prefix: &str, numbers: std::ops::Range<usize>) -> Vec<String> {
    numbers.map(|number| format!("{prefix} {number}")).collect()
}

/// Without the script of the site's other pages. Only an engine that scrolls can tell that a script adds no rows.
pub fn show_static(a: &Agent, html: &str) {
    let page = Route::body(format!("<!doctype html><meta charset=utf-8>{html}"));
    a.ok("goto", json!({"url": a.site.route("/", page)}));
}

fn saved(path: &std::path::Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn pages_are_followed_and_an_error_is_no_end(a: &Agent) {
    let (url, folder) = (ledger(&a.site, 3), tempfile::tempdir().unwrap());
    let path = folder.path().join("rows.json");
    a.ok("extract", json!({"url": url})).has(r#""count":20,"complete":false"#);
    a.site.route("/p2", Route::body("Busy").status(500).header("content-type", "text/html"));
    a.ok("extract", json!({"all": true, "path": path}))
        .has(r#""count":40,"complete":false"#)
        .has("answered 500");
    assert_eq!(column(&saved(&path), "Name"), numbered("Item", 0..40));
    ledger(&a.site, 3);
    a.ok("extract", json!({"resume": true})).has(r#""count":60,"complete":true"#).lacks("Item 3\"");
    assert_eq!(column(&saved(&path), "Name"), numbered("Item", 0..60));
    assert_eq!(saved(&path)[59]["Name URL"], format!("{}/item/59", a.site.home));
}

fn each_new_document_is_read_under_a_strict_content_security_policy(a: &Agent) {
    for town in ["Oslo", "Bern"] {
        let html = format!(
            "<table><tr><th>Town<th>Rain<tr><td>{town}<td>1<tr><td>Rome<td>2<tr><td>Riga<td>3</table>"
        );
        let policy = "default-src 'none'; require-trusted-types-for 'script'";
        let page =
            Route::body(html).header("content-type", "text/html").header("content-security-policy", policy);
        a.ok("goto", json!({"url": a.site.route(&format!("/{town}"), page)}));
        a.ok("extract", json!({})).has(&format!(r#""Town":"{town}""#));
    }
}

fn a_table_keeps_its_shape(a: &Agent) {
    show_static(
        a,
        "<table><thead><tr><th rowspan=2>Town<th colspan=2>Rain<tr><th>May<th>June</thead>
        <tr><td rowspan=2>Oslo<td>1<br>2<td><tr><td colspan=2>dry<tr><td>Bern<td>3<td>3<tr><td>Bern<td>3<td>3</table>",
    );
    let rows = a.ok("extract", json!({})).has(r#""complete":true"#).json()["rows"].take();
    let row = |town, may, june| json!({"Town": town, "Rain / May": may, "Rain / June": june});
    assert_eq!(
        rows,
        json!([
            row("Oslo", "1\n2", ""),
            row("Oslo", "dry", "dry"),
            row("Bern", "3", "3"),
            row("Bern", "3", "3")
        ])
    );
    show(
        a,
        "<table><tr><th>Item<tr><td>Tea<tr><td>Jam</table><div>Page size <b>100</b><p>1–2 of 2</p></div>",
    );
    a.ok("extract", json!({})).has(r#""count":2,"complete":true"#);
    a.refused("extract", json!({"fields": ["town"]})).has("name=css");
    a.refused("extract", json!({"fields": ["town=td:::"]})).has("no valid CSS");
    a.refused("extract", json!({"path": "rows.xlsx"})).has(".csv or .json");
    show(a, "<p>Only words</p>");
    a.refused("extract", json!({})).has("no table, list");
}

fn only_a_way_to_more_rows_is_pressed(a: &Agent) {
    show(
        a,
        "<table><tr><th>Item<tbody id=cart><tr><td>Tea<tr><td>Jam</table>
        <button onclick=\"hit('next'); cart.innerHTML = '<tr><td>Oil'; this.disabled = true\">Next</button>",
    );
    a.ok("extract", json!({"all": true})).has(r#""count":2,"complete":false"#).has("give it as next");
    a.saw(&[]);
    a.ok("extract", json!({"resume": true, "next": "Next"}))
        .has(r#"[{"Item":"Oil"}],"count":3,"complete":true"#);
    for icon in ["<i class=material-icons>chevron_right</i>", "<i class='fa fa-angle-right'></i>"] {
        show(
            a,
            &format!(
                "<table><tr><th>Item<tbody id=cart><tr><td>Tea<tr><td>Jam</table><p id=place>1–2 of 3</p>
                <button onclick=\"cart.innerHTML = '<tr><td>Oil'; place.textContent = '3–3 of 3'; this.disabled = true\">{icon}</button>"
            ),
        );
        a.ok("extract", json!({"all": true})).has(r#""count":3,"complete":true"#);
    }
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(a_virtual_grid_in_a_frame_is_read_whole, cards_are_loaded_until_none_come);

    fn a_virtual_grid_in_a_frame_is_read_whole(a: &Agent) {
        a.site.page(
            "/grid",
            "<div role=grid aria-rowcount=101><div role=row aria-rowindex=1><span role=columnheader>Town</span></div>
            <div id=view style='height: 300px; overflow: auto'><div id=area style='height: 3000px; position: relative'></div></div></div>
            <script>(view.onscroll = () => { const first = view.scrollTop / 30 | 0; let html = '';
              for (let n = first; n < Math.min(100, first + 12); n++) html += `<div role=row aria-rowindex=${n + 2}
                style='position: absolute; top: ${n * 30}px'><span role=gridcell>Town ${n >> 1}</span></div>`;
              area.innerHTML = html })()</script>",
        );
        show(a, "<iframe src=/grid height=400></iframe>");
        a.ok("extract", json!({})).has(r#""count":12,"complete":false"#);
        let first = a.ok("extract", json!({"all": true, "limit": 31})).has("limit was reached").json();
        let rest = a.ok("extract", json!({"resume": true})).has(r#""count":100,"complete":true"#).json();
        let towns: Vec<_> = (0..100).map(|n| format!("Town {}", n / 2)).collect();
        assert_eq!([column(&first["rows"], "Town"), column(&rest["rows"], "Town")].concat(), towns);
    }

    fn cards_are_loaded_until_none_come(a: &Agent) {
        a.site.route("/more", Route::body("ok").after(50));
        let feed = "<div id=feed></div><button id=more>Load more</button><script>let n = 0;
            const add = () => { for (let i = 0; i < 5; i++, n++) feed.insertAdjacentHTML('beforeend',
              `<div class=card><h3>Post ${n}</h3><span class=price data-cents=${n}00>€${n}</span></div>`); more.hidden = n == 15 };
            add(); more.onclick = () => fetch('/more').then(reply => reply.ok && add())</script>";
        show(a, feed);
        let all = a
            .ok("extract", json!({"all": true}))
            .has(r#""columns":["Title","Price"]"#)
            .has(r#""complete":true"#);
        assert_eq!(column(&all.json()["rows"], "Title"), numbered("Post", 0..15));
        a.ok("extract", json!({"selector": ".card", "fields": ["cents=.price@data-cents"], "limit": 2}))
            .has(r#"[{"cents":"000"},{"cents":"100"}]"#);
        a.site.route("/more", Route::body("no").status(503));
        show(a, feed);
        a.ok("extract", json!({"all": true})).has(r#""count":5,"complete":false"#).has("answered 503");
    }
}

#[test]
fn a_cancelled_call_keeps_its_rows_and_conceals_secrets_in_them() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let (url, path, secrets) =
        (ledger(&site, 3), folder.path().join("rows.json"), folder.path().join("secrets.env"));
    std::fs::write(&secrets, "CODE=\"Item 21\"").unwrap();
    site.route(
        "/p2",
        Route::body("<table><tr><th>Name<th>Sum<tr><td>Last<td>1</table>")
            .header("content-type", "text/html")
            .held(),
    );
    let client = Client::serve(&["--secrets", secrets.to_str().unwrap()]);
    let sent = client.begin("extract", json!({"url": url, "all": true, "path": path}));
    eventually("the third page to be asked for", || {
        site.requests().iter().any(|one| one.contains("/p2")).then_some(())
    });
    client.notify("notifications/cancelled", json!({"requestId": sent.id}));
    eventually("the file", || path.exists().then_some(()));
    let names = column(&saved(&path), "Name");
    assert!(names.len() == 40 && names[21].contains("CODE"), "{names:?}");
    site.release();
    client.call("extract", json!({"resume": true})).has(r#""count":41,"complete":true"#);
}

#[test]
fn a_command_runs_past_the_size_of_an_answer_and_writes_no_formula() {
    let (site, shell) = (Site::start(), Shell::new());
    let rows: String = (0..900).map(|n| format!("<tr><td>Row {n}<td>=1+{n}")).collect();
    let url = site.page("/", &format!("<table><tr><th>Name<th>Sum{rows}</table>"));
    let answer: Value = serde_json::from_str(&shell.run(&["extract", &url])).unwrap();
    assert_eq!(
        (column(&answer["rows"], "Name"), &answer["complete"]),
        (numbered("Row", 0..900), &json!(true))
    );
    assert!(!shell.run(&["snapshot", "brief", "offset=20"]).contains("Row 1 "));
    shell.run(&["extract", "--path", "rows.csv", "--limit", "1"]);
    assert_eq!(
        std::fs::read_to_string(shell.path("rows.csv")).unwrap(),
        "\u{feff}\"Name\",\"Sum\"\r\n\"Row 0\",\"'=1+0\"\r\n"
    );
}
