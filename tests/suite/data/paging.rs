//! How `extract` finds the way on, and when it calls its rows complete. The pagers' words are of no language.

use serde_json::json;

use super::rows::{column, numbered};
use crate::harness::{Agent, Reply, Route};
use crate::web::show;

on_every_engine!(
    a_pager_is_followed_by_its_structure,
    an_unknown_control_is_named_and_not_pressed,
    a_control_that_is_only_tried_sends_no_write,
    a_list_that_changes_or_repeats_is_not_complete,
    a_start_on_a_later_page_is_not_complete,
    links_that_only_look_like_a_pager_prove_nothing,
    numbers_that_are_no_pager_send_no_write,
    a_pager_that_ends_early_is_not_complete,
);

/// `pager` is the body of a function of `page`, and `start` draws the first page.
fn list(a: &Agent, pager: &str, start: &str) -> String {
    a.site.page(
        "/seats",
        &format!(
            "<h1>Seats</h1><table><thead><tr><th>Name<th>Place</thead><tbody></tbody></table><div id=pager></div>
            <script src=/rows/list.js></script><script>const pager = (page) => {pager}; {start}</script>"
        ),
    )
}

fn all(a: &Agent, url: &str) -> Reply {
    a.ok("extract", json!({"url": url, "all": true}))
}

#[track_caller]
fn assert_whole(reply: Reply) {
    let rows = reply.has(r#""complete":true"#).json()["rows"].take();
    assert_eq!(column(&rows, "Name"), numbered("Seat", 0..17));
}

fn a_pager_is_followed_by_its_structure(a: &Agent) {
    a.site.route("/ask", Route::body("ok"));
    for (pager, start) in [
        (
            "link('Miro', `?kv=${page - 1}`, page > 1) + link('Tavu', `?kv=${page + 1}`, page < LAST)",
            "show(asked('kv', 1))",
        ),
        ("link('Tavu', `?od=${page * 5}`, page < LAST)", "show(asked('od', 0) / 5 + 1)"),
        ("page < LAST ? `<a rel=next href=?c=x${page}>Tavu</a>` : ''", "show(+location.search.slice(4) + 1)"),
        (
            "numbers((n) => button(n, `fetch('/ask', {method: 'POST'}).then(() => show(${n}))`, n != page))",
            "show(1)",
        ),
        (
            "range(page) + button('Miro', `show(${page - 1})`, page > 1) + button('Tavu', `show(${page + 1})`, page < LAST)",
            "show(1)",
        ),
        // Each page has the rows of those before it again.
        ("link('Tavu', `?kv=${page + 1}`, page < LAST)", "show(asked('kv', 1), 0)"),
    ] {
        assert_whole(all(a, &list(a, pager, start)));
    }
}

fn an_unknown_control_is_named_and_not_pressed(a: &Agent) {
    let pager = "button('Dolo', `hit('harm')`) + button('Tavu', `show(${page + 1})`, page < LAST)";
    let first = all(a, &list(a, pager, "show(1)")).has(r#""count":5,"complete":false"#).json();
    let candidates = first["candidates"].as_array().unwrap();
    let onward = candidates.iter().filter_map(|one| one.as_str()).find(|one| one.contains("Tavu")).unwrap();
    // The pager is drawn anew on each page, where the ref no longer holds.
    let next = onward.split(['[', ']']).nth(1).unwrap();
    a.ok("extract", json!({"resume": true, "next": next})).has(r#""count":17,"complete":true"#);
    a.saw(&[]);
}

fn a_control_that_is_only_tried_sends_no_write(a: &Agent) {
    a.site.route("/ask", Route::body("ok"));
    let writes = || a.site.requests().iter().filter(|request| request.starts_with("POST")).count();
    let url = list(
        a,
        "button('Next page', `fetch('/ask', {method: 'POST'}).then(() => show(${page + 1}))`, page < LAST)",
        "show(1)",
    );
    all(a, &url).has(r#""count":5,"complete":false"#).has("POST").has("was not sent");
    assert_eq!(writes(), 0);
    a.ok("extract", json!({"resume": true, "next": "Next page"})).has(r#""count":17,"complete":true"#);
    assert_eq!(writes(), 3);
    for pager in
        ["'<form method=post action=/ask><button>Next page</button></form>'", "button('Next', `hit('next')`)"]
    {
        all(a, &list(a, pager, "show(1)")).has(r#""complete":false"#).has("candidates");
    }
    a.saw(&[]);
    assert_eq!(writes(), 3);
}

fn a_list_that_changes_or_repeats_is_not_complete(a: &Agent) {
    let onward = "link('Tavu', `?kv=${page + 1}`, page < LAST)";
    all(a, &list(a, onward, "const at = asked('kv', 1); show(at, at == 2 ? 4 : undefined)"))
        .has("has shifted");
    all(a, &list(a, &format!("range(page, page > 1 ? 17 : 18) + {onward}"), "show(asked('kv', 1))"))
        .has("from 18 to 17");
    all(a, &list(a, "link('Tavu', `?kv=${asked('kv', 1) + 1}`)", "show(1)"))
        .has(r#""count":5,"complete":false"#)
        .has("repeats");
    all(a, &list(a, "range(page)", "show(1)")).has(r#""complete":false"#).has("zubo 17");
    // A page that is short of rows was the last, though it keeps its link.
    assert_whole(all(
        a,
        &list(a, "link('Tavu', `?kv=${asked('kv', 1) + 1}`)", "show(Math.min(asked('kv', 1), LAST))"),
    ));
}

fn a_start_on_a_later_page_is_not_complete(a: &Agent) {
    for pager in [
        "link('Miro', `?kv=${page - 1}`) + link('Tavu', `?kv=${page + 1}`, page < LAST)",
        "numbers((n) => n == page ? `<b>${n}</b>` : link(n, `?kv=${n}`))",
    ] {
        let url = list(a, pager, "show(asked('kv', 1))");
        all(a, &format!("{url}?kv=3")).has(r#""count":7,"complete":false"#).has("after the first page");
    }
}

fn links_that_only_look_like_a_pager_prove_nothing(a: &Agent) {
    let tabs = "['Alo', 'Bemi', 'Coru', 'Dafe'].map((name, at) => link(name, `?kv=${at + 1}`, at + 1 != page)).join('')";
    all(a, &list(a, tabs, "show(asked('kv', 1))")).has(r#""count":5,"complete":false"#).has("Bemi");
    for number in [41, 42] {
        let html = format!(
            "<h1>Bill {number}</h1><table><tr><th>Item<th>Sum<tr><td>Tea<td>{number}</table><a href=/bill/42>Next</a>"
        );
        a.site.page(&format!("/bill/{number}"), &html);
    }
    all(a, &format!("{}/bill/41", a.site.home)).has(r#""count":1,"complete":false"#).has("Bill 42");
}

fn numbers_that_are_no_pager_send_no_write(a: &Agent) {
    for (caption, marks) in [("Gelu: ", "class=active"), ("", "class=active"), ("", "aria-current=step")] {
        let pager = format!(
            r#"'{caption}' + numbers((n) => `<button ${{n == 1 ? '{marks}' : ''}} onclick="fetch('/rate', {{method: 'POST'}})">${{n}}</button>`)"#
        );
        all(a, &list(a, &pager, "show(1)")).has(r#""count":5,"#);
    }
    let approval = "'<a rel=next href=?kv=2&_nonce=k9>Tavu</a>'";
    all(a, &list(a, approval, "show(1)")).has(r#""complete":false"#).has("Tavu");
    let acts: Vec<_> =
        a.site.requests().into_iter().filter(|one| one.contains("/rate") || one.contains("nonce")).collect();
    assert_eq!(acts, Vec::<String>::new());
}

fn a_pager_that_ends_early_is_not_complete(a: &Agent) {
    let pager = "page < 3 ? numbers((n) => n == page ? `<b>${n}</b>` : link(n, `?kv=${n}`)) : 'Sign in'";
    all(a, &list(a, pager, "show(asked('kv', 1))")).has(r#""count":15,"complete":false"#).has("had 4 pages");
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_cell_that_changes_by_itself_makes_no_new_row,
        an_error_in_place_of_more_rows_is_no_end,
        cells_are_scrolled_to_if_that_fills_them,
        rows_that_come_late_are_awaited
    );

    fn a_cell_that_changes_by_itself_makes_no_new_row(a: &Agent) {
        let start =
            "const draw = (page) => { show(page, 0); for (const row of document.querySelector('tbody').rows)
            row.cells[1].textContent = `${page * 7} gelu` }; draw(1)";
        assert_whole(all(a, &list(a, "page < LAST ? button('Load more', `draw(${page + 1})`) : ''", start)));
    }

    fn an_error_in_place_of_more_rows_is_no_end(a: &Agent) {
        let pager = "button('Load more', `this.outerHTML = 'Zubo gelu'`)";
        all(a, &list(a, pager, "show(1)")).has(r#""complete":false"#).has("Zubo gelu");
    }

    fn cells_are_scrolled_to_if_that_fills_them(a: &Agent) {
        let start = "show(LAST, 0); const fill = new IntersectionObserver((seen) => seen.forEach((one) => {
              if (one.isIntersecting) one.target.cells[0].textContent = `Seat ${one.target.sectionRowIndex}` }));
            for (const row of document.querySelector('tbody').rows) {
              row.style.height = '200px'; row.cells[0].textContent = ''; fill.observe(row) }";
        assert_whole(all(a, &list(a, "''", start)));
    }

    fn rows_that_come_late_are_awaited(a: &Agent) {
        a.site.route("/ask", Route::body("ok").after(300));
        let start = "setTimeout(() => fetch('/ask').then(() => show(LAST, 0)), 100)";
        assert_whole(all(a, &list(a, "''", start)));
        let start = "show(LAST, 0); const cells = document.querySelectorAll('td:first-child');
            cells.forEach((cell) => { const text = cell.textContent; cell.textContent = '…';
              fetch('/ask').then(() => cell.textContent = text) })";
        assert_whole(all(a, &list(a, "''", start)));
        show(a, "<ul><li>Packing<li>Shipping<li>Loading</ul>");
        a.ok("extract", json!({})).has(r#""count":3,"complete":true"#);
    }
}
