//! Tabs, and the sessions that keep them apart.

use serde_json::{Value, json};

use crate::harness::{Agent, Route, Site, eventually, ref_of};

fn tabs(agent: &Agent) -> Vec<Value> {
    agent.ok("list_tabs", json!({})).json()["tabs"].as_array().unwrap().clone()
}

fn the_current_tab_is_the_one_last_opened_or_named(agent: &Agent) {
    let (first, second) = (agent.open_tab("navigation/first"), agent.open_tab("navigation/second"));
    let url = |name| agent.site.fixture(name);
    assert_eq!(
        tabs(agent),
        [
            json!({"tab_id": first, "url": url("navigation/first"), "title": "First stop", "current": false}),
            json!({"tab_id": second, "url": url("navigation/second"), "title": "Second stop", "current": true}),
        ]
    );
    agent.ok("snapshot", json!({"tab_id": first})).has("Harbour");
    agent.snapshot().has("Harbour");
}

fn closing_a_tab_falls_back_to_the_one_before(agent: &Agent) {
    let (first, second) = (agent.open_tab("navigation/first"), agent.open_tab("navigation/second"));
    agent.ok("close_tab", json!({})).has(&second);
    agent.refused("snapshot", json!({"tab_id": second})).has(&first);
    agent.snapshot().has("Harbour");
    agent.ok("close_tab", json!({"tab_id": first}));
    agent.refused("snapshot", json!({})).has("goto");
}

fn a_popup_is_listed_but_not_current(agent: &Agent) {
    agent.open("navigation/first");
    agent.click("Onward in a new tab");
    let popup = eventually("the popup", || tabs(agent).into_iter().find(|tab| tab["title"] == "Second stop"));
    assert_eq!(popup["current"], false);
    agent.ok("snapshot", json!({"tab_id": popup["tab_id"]})).has("Lighthouse");
}

fn a_tab_behind_another_goes_on_drawing(agent: &Agent) {
    let animate = "(function draw(frame) {
        document.body.textContent = frame;
        frame < 100 ? requestAnimationFrame(() => draw(frame + 1)) : hit('drawn');
    })(0), 0";
    let behind = agent.open_tab("navigation/first");
    agent.click("Onward in a new tab");
    eventually("the popup", || tabs(agent).into_iter().find(|tab| tab["title"] == "Second stop"));
    agent.evaluate(animate);
    agent.saw(&["drawn"]);

    agent.open_tab("navigation/second");
    let other_site = agent.site.fixture("navigation/first").replace(&agent.site.home, &agent.site.away);
    agent.ok("goto", json!({"url": other_site, "tab_id": behind}));
    agent.evaluate(animate);
    agent.saw(&["drawn", "drawn"]);
}

fn a_stuck_tab_holds_up_neither_other_tabs_nor_its_closing(agent: &Agent) {
    let (free, stuck) = (agent.open_tab("navigation/first"), agent.open_tab("navigation/second"));
    let endless = "hit('waiting'); new Promise(() => {})";
    let waiting = agent.begin("evaluate", json!({"expression": endless, "tab_id": stuck}));
    agent.saw(&["waiting"]);
    agent.ok("snapshot", json!({"tab_id": free})).has("Harbour");
    assert_eq!(tabs(agent).len(), 2);
    agent.ok("close_tab", json!({"tab_id": stuck}));
    waiting.reply().failed().has("closed");
}

fn stats_list_the_visits_and_count_the_refs(agent: &Agent) {
    agent.open("navigation/second");
    agent.open("navigation/first");
    let stats = agent.ok("stats", json!({})).json();
    let visits = ["navigation/second", "navigation/first"].map(|name| agent.site.fixture(name));
    assert_eq!(stats["visited_urls"], json!(visits));
    assert_eq!(stats["url"], visits[1]);
    assert_eq!(stats["refs_count"], 2);
}

fn a_ref_means_nothing_in_another_tab(agent: &Agent) {
    let lamp = ref_of(&agent.open("navigation/second").text, "Light the lamp");
    agent.open_tab("navigation/second");
    assert_ne!(ref_of(&agent.snapshot().text, "Light the lamp"), lamp);
    agent.refused("click", json!({"ref": lamp})).has(&lamp);
}

const STORED: &str = "[document.cookie, localStorage.getItem('basket')]";

fn store_something(agent: &Agent) -> String {
    let page = Route::body("<script>localStorage.setItem('basket', 'pears')</script>");
    agent.ok("goto", json!({"url": agent.site.route("/store", page.header("set-cookie", "visitor=1"))}));
    let tab = agent.open_tab("navigation/first");
    assert_eq!(agent.evaluate(STORED), json!(["visitor=1", "pears"]));
    tab
}

fn sessions_share_no_storage_and_no_tabs(agent: &Agent) {
    let tab = store_something(agent);
    let session = format!("{}-other", agent.session);
    let other = Agent { client: agent.client.clone(), site: Site::start(), session };
    other.ok("goto", json!({"url": agent.site.fixture("navigation/first")}));
    assert_eq!(other.evaluate(STORED), json!(["", null]));
    assert_eq!(tabs(&other).len(), 1);
    other.refused("close_tab", json!({"tab_id": tab})).has(&tab);
}

fn closing_a_session_forgets_what_it_stored(agent: &Agent) {
    let tab = store_something(agent);
    agent.ok("close_session", json!({})).has(&tab);
    assert!(tabs(agent).is_empty());
    agent.open("navigation/first");
    assert_eq!(agent.evaluate(STORED), json!(["", null]));
}

on_every_engine!(
    the_current_tab_is_the_one_last_opened_or_named,
    closing_a_tab_falls_back_to_the_one_before,
    a_popup_is_listed_but_not_current,
    a_tab_behind_another_goes_on_drawing,
    a_stuck_tab_holds_up_neither_other_tabs_nor_its_closing,
    stats_list_the_visits_and_count_the_refs,
    a_ref_means_nothing_in_another_tab,
    sessions_share_no_storage_and_no_tabs,
    closing_a_session_forgets_what_it_stored,
);
