//! Asking for less: queries, selectors in reads, and batches that end in a read.

use serde_json::json;

use super::{shelves, times};
use crate::harness::Agent;
use crate::web::show;

on_every_engine!(a_query_narrows_an_action_and_a_batch, a_read_gives_all_matches_of_its_selector);

fn a_query_narrows_an_action_and_a_batch(a: &Agent) {
    a.site.page(
        "/stock",
        &(times(150, "<p>Crate # holds #0 pears</p>") + "<input aria-label=Count><button>Idle</button>"),
    );
    show(a, "<a href=/stock>Stock</a>");
    let found = a.ok("click", json!({"name": "Stock", "query": "Crate 141|crate 97"})).has("/stock").text;
    assert_eq!(
        found.lines().skip(1).collect::<Vec<_>>(),
        ["\"Crate 97 holds 970 pears\"", "\"Crate 141 holds 1410 pears\""]
    );
    a.ok("click", json!({"name": "Idle", "query": "plums"})).has("nothing changed").has("Nothing matches");
    let steps = json!([{"tool": "type", "args": {"name": "Count", "text": "7"}}]);
    a.ok("batch", json!({"steps": steps, "query": "textbox"})).has("value=\"7\"").lacks("Crate 3");
}

fn a_read_gives_all_matches_of_its_selector(a: &Agent) {
    a.site.page("/mail", &(shelves() + "<p class=new>From Ada</p><p>From Bo</p><p class=new>From Cy</p>"));
    show(a, "<a href=/mail>Mail</a>");
    let read = json!({"tool": "snapshot", "args": {"selector": ".new"}});
    let steps = json!([{"tool": "click", "args": {"name": "Mail"}}, read, read]);
    let text = a.ok("batch", json!({"steps": steps})).has("Ada").has("Cy").lacks("Bo").lacks("Shelf").text;
    assert_eq!(text.matches("tab_id=").count(), 1, "{text}");
    a.ok("markdown", json!({"selector": ".new"})).has("From Ada\n\nFrom Cy");
    a.ok("snapshot", json!({"selector": ".new", "nth": 2})).has("Cy").lacks("Ada");
}
