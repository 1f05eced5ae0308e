//! What may differ from one run to the next, and mending a flow when more has.

use serde_json::json;

use super::{Saved, on_chromium};
use crate::harness::Route;
use crate::web::show;

#[test]
fn a_banner_is_closed_when_it_is_there_and_a_panel_is_opened_when_it_is_not() {
    on_chromium("banner-and-panel", |a| {
        let page = |script: &str| {
            format!(
                "<button id=tags>Tags</button><div id=panel><button onclick=\"hit('tagged')\">Add</button></div>
                <dialog id=banner aria-label=Welcome><button onclick=banner.close()>Понятно</button></dialog><script>
                const open = is => {{ tags.ariaExpanded = is; panel.hidden = !is }};
                tags.onclick = () => open(panel.hidden); {script}</script>"
            )
        };
        show(a, &page("open(false); banner.showModal()"));
        for name in ["Понятно", "Tags", "Add"] {
            a.click(name);
        }
        let saved = Saved::from(a, &[]);
        assert_eq!(saved.text().matches("optional").count(), 1, "{}", saved.text());
        let late = "open(false); tags.addEventListener('click', () => banner.showModal())";
        for script in ["open(true)", "open(false); banner.showModal()", late] {
            a.site.page("/", &page(script));
            saved.run(a, &[]).succeeded();
        }
        a.saw(&["tagged"; 4]);
    });
}

#[test]
fn a_dialog_of_the_chore_is_not_optional() {
    on_chromium("own-dialog", |a| {
        show(
            a,
            "<button onclick=box.showModal()>Remove</button><dialog id=box><button onclick=box.close()>Yes</button></dialog>
            <button onclick=\"hit('saved')\">Save</button>",
        );
        for name in ["Remove", "Yes", "Save"] {
            a.click(name);
        }
        assert!(!Saved::from(a, &[]).text().contains("optional"));
    });
}

#[test]
fn a_400_passes_only_if_the_page_goes_on_and_a_later_write_proves_the_run() {
    on_chromium("handled-400", |a| {
        let post = |path, text| {
            format!("fetch('{path}', {{method: 'POST'}}).then(() => out.textContent = '{text}')")
        };
        let (tag, save) = (post("/tag", "Tagged"), post("/save", "Saved"));
        let answer = |tag, save| {
            [("/tag", tag), ("/save", save)]
                .map(|(path, status)| a.site.route(path, Route::body("").status(status)))
        };
        answer(200, 200);
        show(
            a,
            &format!(
                "<button onclick=\"{tag}\">Tag</button><button onclick=\"{save}\">Save</button><p id=out></p>"
            ),
        );
        a.click("Tag");
        a.click("Save");
        let saved = Saved::from(a, &[]);
        answer(400, 200);
        saved.run(a, &[]).succeeded().has("Step 2").has("400");
        answer(500, 200);
        saved.run(a, &[]).failed().has("step 2 of");
        answer(200, 400);
        saved.run(a, &[]).failed().has("step 3 of");
    });
}

#[test]
fn a_leave_guard_is_passed_if_a_run_left_it_and_kept_if_it_guards_other_work() {
    on_chromium("leave-guard", |a| {
        let page = |button: &str| {
            format!("<input aria-label=Note oninput='onbeforeunload = e => e.preventDefault()'>{button}")
        };
        let save = "<button onclick=\"hit('saved'); onbeforeunload = null\">Save</button>";
        show(a, &page(save));
        a.type_into("Note", "one");
        a.click("Save");
        let saved = Saved::from(a, &[]);
        let tabs = || a.ok("list_tabs", json!({})).json()["tabs"].as_array().unwrap().clone();
        a.site.page("/", &page("<button onclick=confirm('Sure?')>Save</button>"));
        saved.run(a, &[]).failed().has("Sure?");
        a.site.page("/", &page(save));
        saved.run(a, &[]).succeeded();
        assert_eq!(tabs().len(), 1);

        a.type_into("Note", "my own work");
        saved.run(a, &[]).succeeded();
        a.ok("snapshot", json!({"tab_id": tabs()[0]["tab_id"]})).has("my own work");
        a.saw(&["saved"; 3]);
    });
}

#[test]
fn a_value_that_is_mended_by_hand_stays_a_variable_and_a_flow_is_saved_once() {
    on_chromium("mended-value", |a| {
        show(
            a,
            "<input aria-label=Sum id=sum><p id=out role=status></p>
            <button onclick=\"out.textContent = sum.value > 99 ? 'Too much' : (hit(sum.value), 'Paid')\">Pay</button>",
        );
        a.type_into("Sum", "12");
        a.click("Pay");
        let saved = Saved::from(a, &["SUM=12"]);
        saved.run(a, &["SUM=13"]).succeeded();
        assert_eq!(Saved::from(a, &[]).text(), saved.text());
        saved.run(a, &["SUM=500"]).failed().has("Too much");
        a.type_into("Sum", "50");
        a.click("Pay");
        Saved::from(a, &[]).run(a, &["SUM=14"]).succeeded();
        saved.run(a, &["SUM=500"]).failed();
        a.refused("flow", json!({"action": "run", "path": saved.path(), "from": 3, "vars": ["SUM=5"]}))
            .has("another value");
        a.ok("refresh", json!({}));
        a.type_into("Sum", "7");
        a.refused("flow", json!({"action": "save", "path": saved.path()})).has("twice");
        a.saw(&["12", "13", "50", "14"]);
    });
}

#[test]
fn a_run_at_a_hash_route_does_not_take_over_what_the_page_holds() {
    on_chromium("hash-route", |a| {
        let url = a.site.page(
            "/",
            "<input aria-label=Note id=note><a href=#/list onclick=\"hit('saved ' + note.value)\">Save</a>",
        );
        a.ok("goto", json!({"url": format!("{url}#/list")}));
        a.click("Save");
        let saved = Saved::from(a, &[]);
        a.type_into("Note", "left over");
        saved.run(a, &[]).succeeded();
        a.saw(&["saved "; 2]);
    });
}
