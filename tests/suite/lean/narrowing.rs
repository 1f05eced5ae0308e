//! Asking for less: queries, selectors in reads, and batches that end in a read.

use serde_json::json;

use super::{shelves, times};
use crate::harness::{Agent, Client, Site};
use crate::web::show;

on_every_engine!(
    a_query_narrows_an_action_and_a_batch,
    a_read_gives_all_matches_of_its_selector,
    a_batch_tells_only_the_steps_that_could_surprise,
    a_title_is_told_once,
    queries_give_their_heading_and_do_not_match_by_chance
);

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

fn a_batch_tells_only_the_steps_that_could_surprise(a: &Agent) {
    show(
        a,
        "<input aria-label=Note><p id=said>New</p><button onclick='said.append(\"a\")'>✉ Inbox 12</button>
        <button onclick='said.append(\"b\")'>Save and close</button><button onclick='console.error(\"jam\")'>Idle</button>",
    );
    let click = |name| json!({"tool": "click", "args": {"name": name}});
    let steps = json!([
        {"tool": "type", "args": {"name": "Note", "text": "Hello"}},
        click("inbox"), click("Save…"), click("Idle"),
        {"tool": "console", "args": {"level": "error"}},
    ]);
    let text = a.ok("batch", json!({"steps": steps})).has("jam").has("Newab").text;
    let told: Vec<_> = text.lines().take(3).filter_map(|line| line.split(" [e").next()).collect();
    assert_eq!(told, ["1-2. done", "3. clicked button \"Save and close\"", "4. clicked button \"Idle\""]);
}

fn queries_give_their_heading_and_do_not_match_by_chance(a: &Agent) {
    show(
        a,
        "<h2>Pantry</h2><p>Notes on jam</p><p>Tea is low</p><p>Oats</p><h2>Cellar</h2><p>No more cider</p><button>Count</button>",
    );
    let ask = |query| a.ok("click", json!({"name": "Count", "query": query}));
    ask("tea").has("Pantry");
    ask("no cider").has("Cellar");
    ask("no jam").has("Nothing matches");
}

fn a_title_is_told_once(a: &Agent) {
    show(
        a,
        "<button onclick=\"history.pushState(0, '', '/' + history.length + 'th')\">On</button>
        <button onclick=\"history.pushState(0, '', '/end'); document.title = 'The end'\">Last</button>",
    );
    a.click("Last").has("\"The end\"").has("/end");
    a.click("On").has("tab_id=").has("th\n").lacks("The end");
    let steps = json!([{"tool": "click", "args": {"name": "Last", "query": "On"}}]);
    a.ok("batch", json!({"steps": steps})).has("/end").lacks("The end").lacks("clicked");
}

#[test]
fn long_matches_are_clipped_but_for_the_cell_that_matches() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let long = "and so on ".repeat(8);
    let rows = times(14, &format!("<tr><td>Case #<td>Heard {long}in May<td>Filed {long}as urgent"));
    let url = site.page("/", &format!("<table>{rows}</table>"));
    client.call("goto", json!({"url": url, "query": "urgent"})).has("as urgent").lacks("in May");
}
