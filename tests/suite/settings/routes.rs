use serde_json::json;

use crate::harness::{Agent, Route};

on_every_engine!(
    a_route_answers_or_blocks_until_it_is_cleared,
    a_route_holds_for_later_tabs_and_for_frames_of_other_sites,
);

const ASKER: &str = "<button onclick=\"fetch('@home/api/price').then((r) => r.text()).then((t) => t, () => 'Failed')\
    .then((t) => (document.querySelector('p').textContent = t))\">Ask</button><p></p>";

fn asked(a: &Agent) -> usize {
    a.site.requests().iter().filter(|request| request.contains("/api/")).count()
}

fn a_route_answers_or_blocks_until_it_is_cleared(a: &Agent) {
    a.site.route("/api/price", Route::body("Real price"));
    a.ok("goto", json!({"url": a.site.page("/", ASKER)}));
    let rules =
        a.ok("route", json!({"pattern": "**/api/*", "action": "fulfill", "body": "Zwölf crowns"})).json();
    assert_eq!(rules["rules"][0]["pattern"], "**/api/*");
    a.click("Ask").has("Zwölf crowns");
    a.ok("route", json!({"pattern": "/price", "action": "block"}));
    a.click("Ask").has("Failed");
    assert_eq!(asked(a), 0);
    a.refused("route", json!({"pattern": "/other", "action": "clear"})).has("/price");
    a.refused("route", json!({"action": "block"})).has("pattern");
    assert_eq!(a.ok("route", json!({"action": "clear"})).json(), json!({"rules": []}));
    a.click("Ask").has("Real price");
}

fn a_route_holds_for_later_tabs_and_for_frames_of_other_sites(a: &Agent) {
    a.ok("route", json!({"pattern": "/api/", "action": "fulfill", "body": "Canned"}));
    assert_eq!(a.ok("list_tabs", json!({})).json()["tabs"], json!([]));
    a.site.page("/asker", ASKER);
    a.ok("open_tab", json!({"url": a.site.page("/", "<iframe src='@away/asker'></iframe>")}));
    a.click("Ask").has("Canned");
    assert_eq!(asked(a), 0);
}
