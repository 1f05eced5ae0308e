//! Popups, tabs that close themselves, and downloads.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::shorthand::tab_named_in;
use crate::harness::{Agent, Reply, Route, eventually};

on_every_engine!(
    a_popup_is_told_and_usable_but_not_current,
    a_popup_that_closes_itself_hands_back_to_its_opener,
    a_new_tab_that_alerts_leaves_its_opener_usable,
    a_scripted_window_that_alerts_does_not_wedge_the_click,
    a_popup_is_fetched_and_run_once,
    two_downloads_of_one_name_are_both_kept,
    a_download_made_by_script_keeps_its_name,
    a_download_through_a_new_tab_is_told_and_leaves_no_tab,
    goto_a_download_saves_it_and_keeps_the_page,
);

fn tabs(a: &Agent) -> Vec<Value> {
    a.ok("list_tabs", json!({})).json()["tabs"].as_array().unwrap().clone()
}

#[track_caller]
fn open_popup(a: &Agent, name: &str) -> String {
    tab_named_in(&a.click(name).has("opened a new tab").text)
}

fn offer_harvest(a: &Agent, file_name: &str, content: &str) {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    a.site.route("/harvest", Route::body(content).header("content-disposition", &disposition));
}

/// The file that an effect says was saved. It is deleted on drop, as the folder outlives the run.
struct Download(PathBuf);

impl Download {
    #[track_caller]
    fn told_in(effect: &Reply) -> Self {
        let folder = regex::escape(env!("CARGO_TARGET_TMPDIR"));
        let path = regex::Regex::new(&format!(r"{folder}.*?\.(tsv|txt)")).unwrap();
        Self(
            path.find(&effect.text).unwrap_or_else(|| panic!("no path in:\n{}", effect.text)).as_str().into(),
        )
    }

    fn content(&self) -> String {
        std::fs::read_to_string(&self.0).unwrap()
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

fn a_popup_is_told_and_usable_but_not_current(a: &Agent) {
    a.open("popups/opener");
    let popup = tab_named_in(&a.click("Counter in a tab").has("/effects/counter.html").text);
    a.snapshot().has("No consent");
    a.ok("click", json!({"tab_id": popup, "name": "Add one"})).has("Total 1");
    a.snapshot().has("Total 1");
}

fn a_popup_that_closes_itself_hands_back_to_its_opener(a: &Agent) {
    a.open("popups/opener");
    let popup = open_popup(a, "Ask for consent");
    a.ok("click", json!({"tab_id": popup, "name": "Allow"})).has("closed");
    a.saw(&["Consent given"]);
    a.snapshot().has("Consent given");
    a.refused("snapshot", json!({"tab_id": popup})).has(&popup);
    assert_eq!(tabs(a).len(), 1);
}

fn answer_popup_alert(a: &Agent, popup: &str) {
    eventually("the popup's alert", || {
        a.begin("dialog", json!({"tab_id": popup, "accept": true})).reply().ok.then_some(())
    });
    a.saw(&["passed the gate"]);
    a.ok("wait", json!({"tab_id": popup, "text": "Paddock"}));
}

fn a_new_tab_that_alerts_leaves_its_opener_usable(a: &Agent) {
    a.open("popups/opener");
    let popup = open_popup(a, "Paddock in a tab");
    a.snapshot().has("No consent");
    answer_popup_alert(a, &popup);
}

/// The window shares its opener's event loop, so the alert stops both.
fn a_scripted_window_that_alerts_does_not_wedge_the_click(a: &Agent) {
    let opener = tab_named_in(&a.open("popups/opener").text);
    a.click("Open a loud window");
    let popup = eventually("the window", || tabs(a).into_iter().find(|tab| tab["tab_id"] != opener));
    answer_popup_alert(a, popup["tab_id"].as_str().unwrap());
    a.ok("snapshot", json!({"tab_id": opener})).has("No consent");
}

fn a_popup_is_fetched_and_run_once(a: &Agent) {
    a.site.page("/receipt", "<h1>Квитанция</h1><script>hit('ran' + location.hash)</script>");
    a.site.route("/moved", Route::body("").status(302).header("location", "/receipt"));
    let page = "<a href=/receipt#end target=_blank>Link</a> <a href=/moved target=_blank>Redirect</a>\
        <form method=post action=/receipt target=_blank><button name=paid value=yes>Form</button></form>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    let opener = tabs(a)[0]["tab_id"].clone();
    for (count, name) in (1..).zip(["Link", "Redirect", "Form"]) {
        a.ok("click", json!({"tab_id": opener, "name": name}));
        let popup = eventually("the popup", || tabs(a).get(count).map(|tab| tab["tab_id"].clone()));
        a.ok("wait", json!({"tab_id": popup, "text": "Квитанция"}));
    }
    a.saw(&["ran#end", "ran", "ran"]);
    let requests = a.site.requests();
    let methods: Vec<_> = requests
        .iter()
        .filter(|line| line.contains("/receipt"))
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(methods, ["GET", "GET", "POST"]);
}

fn two_downloads_of_one_name_are_both_kept(a: &Agent) {
    a.open("popups/opener");
    offer_harvest(a, "yield 2031.tsv", "barley\t12");
    let first = Download::told_in(&a.click("Save the harvest").has("yield 2031").has("9 bytes"));
    offer_harvest(a, "yield 2031.tsv", "rye\t7");
    let second = Download::told_in(&a.click("Save the harvest").has("5 bytes").lacks("failed"));
    assert_eq!([first.content(), second.content()], ["barley\t12", "rye\t7"]);
}

fn a_download_made_by_script_keeps_its_name(a: &Agent) {
    a.open("popups/opener");
    assert_eq!(Download::told_in(&a.click("Save a note").has("almanac")).content(), "sow early");
}

fn a_download_through_a_new_tab_is_told_and_leaves_no_tab(a: &Agent) {
    a.open("popups/opener");
    offer_harvest(a, "oats.tsv", "oats\t3");
    assert_eq!(Download::told_in(&a.click("Save through a tab")).content(), "oats\t3");
    eventually("one tab", || (tabs(a).len() == 1).then_some(()));
}

fn goto_a_download_saves_it_and_keeps_the_page(a: &Agent) {
    a.open("popups/opener");
    offer_harvest(a, "flax.tsv", "flax\t1");
    let effect = a.ok("goto", json!({"url": format!("{}/harvest", a.site.home)}));
    assert_eq!(Download::told_in(&effect).content(), "flax\t1");
    a.snapshot().has("No consent");
}
