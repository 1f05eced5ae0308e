//! What a run does on a site that has changed, and across tabs, frames and dialogs.

use serde_json::json;

use super::{FIRST_ORDER, Saved, on_chromium, record_order, shop};
use crate::harness::{Agent, Route, ref_of};
use crate::web::show;

on_every_engine!(a_flow_goes_by_meaning_and_stops_at_a_difference);

fn a_flow_goes_by_meaning_and_stops_at_a_difference(a: &Agent) {
    let saved = record_order(a);
    assert_eq!(saved.tools(), ["goto", "click", "type", "type", "click", "click"]);
    assert!(!saved.text().contains("tulip") && !saved.text().contains("as 17"), "{}", saved.text());
    saved.run(a, &[]).failed().has("Nothing was run").has("KEY");
    shop(&a.site, 4, &["Reed", "Fern", "Mosses"], 200);
    saved.run(a, &["KEY=k", "PLANT=Fern", "NOTE={{PLANT}}"]).succeeded().has("ran 6 steps");
    shop(&a.site, 4, &["Reed", "Fern"], 409);
    saved.run(a, &["KEY=k", "PLANT=Reed"]).failed().has("step 5 of 6").has("409").has("Out of stock");
    a.saw(&[FIRST_ORDER, "Fern,{{PLANT}},k"]);
}

#[test]
fn a_link_that_has_another_count_is_found_and_a_numbered_namesake_is_not() {
    Agent::run("chromium", "a_link_that_has_gained_a_count", |a| {
        let page = |inside: &str| {
            a.site.page("/", &format!("<nav><a href=# style='display: flex' onclick=\"hit('in')\">{inside}</a><a href=/>Home</a></nav>"))
        };
        a.ok("goto", json!({"url": page("Issues")}));
        a.click("Issues");
        let saved = Saved::from(a, &[]);
        page("Issues <span>3</span>");
        saved.run(a, &[]).succeeded();
        page("Issues 2019");
        saved.run(a, &[]).failed().has("step 2");
        a.saw(&["in", "in"]);

        a.ok("flow", json!({"action": "start"}));
        a.ok("goto", json!({"url": page("Issues <span>3</span>")}));
        a.click("Issues 3");
        let saved = Saved::from(a, &[]);
        page("Issues <span>4</span>");
        saved.run(a, &[]).succeeded();
    });
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(a_flow_crosses_frames_dialogs_popups_and_files);

    fn a_flow_crosses_frames_dialogs_popups_and_files(a: &Agent) {
        let scan = tempfile::NamedTempFile::new().unwrap();
        a.site.route(
            "/bill",
            Route::body("paid").header("content-disposition", "attachment; filename=flow-bill.txt"),
        );
        a.site.page(
            "/inner",
            "<button onclick=\"hit('inner ' + prompt('Name for order ' + Date.now()))\">Go</button>",
        );
        a.site.page("/consent", "<button onclick=\"opener.hit('allowed'); window.close()\">Allow</button>");
        show(
            a,
            "<button onclick=\"hit('outer')\">Go</button><iframe title=Form src=/inner></iframe>
            <button onclick=\"window.open('/consent')\">Link</button><a href=/bill>Bill</a>
            <input type=file aria-label=Scan onchange=hit(files.length)>",
        );
        let first = a.ok("stats", json!({})).json()["tab_id"].take();
        a.ok("click", json!({"name": "Go", "nth": 2}));
        a.ok("dialog", json!({"accept": true, "text": "Rin"}));
        a.click("Link");
        let tabs = a.ok("list_tabs", json!({})).json();
        a.ok("click", json!({"name": "Allow", "tab_id": tabs["tabs"][1]["tab_id"]}));
        a.ok("upload", json!({"name": "Scan", "paths": [scan.path()], "tab_id": first}));
        a.click("Bill");
        Saved::from(a, &["WHO=Rin"]).run(a, &["WHO=Kim"]).succeeded().has("flow-bill");
        a.saw(&["inner Rin", "allowed", "1", "inner Kim", "allowed", "1"]);
    }
}

#[test]
fn a_target_that_is_gone_or_doubled_is_not_guessed_and_the_flow_can_be_mended() {
    on_chromium("mending", |a| {
        let saved = record_order(a);
        shop(&a.site, 1, &["Moss", "Moss"], 200);
        saved.run(a, &["KEY=k"]).failed().has("step 2 of 6").has("fits 2 elements");
        shop(&a.site, 1, &["Moss-green"], 200);
        let stop = saved.run(a, &["KEY=k"]).failed().has(r#"in row "Moss""#).has("not on the page");
        a.saw(&[FIRST_ORDER]);
        a.ok("click", json!({"ref": ref_of(&stop.text, "Moss-green")}));
        a.ok("flow", json!({"action": "run", "path": saved.path(), "vars": ["KEY=k"], "from": 3}));
        let mended = Saved::from(a, &[]);
        assert_eq!(mended.tools(), saved.tools());
        mended.run(a, &["KEY=j", "NOTE=soon"]).succeeded();
        a.saw(&[FIRST_ORDER, "Moss-green,by Friday,k", "Moss-green,soon,j"]);
    });
}

#[test]
fn a_restyled_control_is_found_and_a_silent_refusal_or_a_new_dialog_stops_the_run() {
    on_chromium("differences", |a| {
        let page = |control: &str| {
            a.site.page("/", &format!("<input type=checkbox aria-label=Gift id=gift>{control}<p id=said></p><button onclick=hit(gift.checked)>Pay</button>"))
        };
        a.ok(
            "goto",
            json!({"url": page("<button onclick=\"said.textContent = 'Added 1 item'\">Add</button>")}),
        );
        for name in ["Gift", "Add", "Pay"] {
            a.click(name);
        }
        let saved = Saved::from(a, &[]);
        page(
            "<script>gift.checked = true</script><a href=# onclick=\"setTimeout(() => said.textContent = 'Added 2 items', 700)\">ADD</a>",
        );
        saved.run(a, &[]).succeeded();
        page("<button onclick=\"said.textContent = 'Sold out'\">Add</button>");
        saved.run(a, &[]).failed().has("step 3 of 4").has("Added # item").has("Sold out");
        page("<button onclick=\"confirm('Buy the shop?')\">Add</button>");
        saved.run(a, &[]).failed().has("no such dialog").has("Buy the shop?");
        a.saw(&["true", "true"]);
    });
}

#[test]
fn a_sign_in_is_skipped_only_for_the_values_that_the_session_signed_in_with() {
    on_chromium("signing-in", |a| {
        a.site
            .page("/home", "<script>localStorage.in = 1</script><button onclick=hit('water')>Water</button>");
        show(
            a,
            "<script>if (localStorage.in) location.replace('/home')</script><form action=/home>
            <input aria-label=User><input type=password aria-label=Password><button>Enter</button></form>",
        );
        a.type_into("User", "kim");
        a.ok("click", json!({"name": "Password"}));
        for key in ["q", "7"] {
            a.ok("press", json!({"key": key}));
        }
        for name in ["Enter", "Water"] {
            a.click(name);
        }
        let saved = Saved::from(a, &["USER=kim", "PASSWORD=q7"]);
        assert!(!saved.text().contains("q7") && !saved.tools().contains(&"press".into()), "{}", saved.text());
        saved.run(a, &["PASSWORD=q7"]).succeeded().has("signed in");
        saved.run(a, &["PASSWORD=x"]).failed().has("step 1 of").has("not known");
        a.ok("state", json!({"action": "clear"}));
        saved.run(a, &["PASSWORD=x", "USER=rin"]).succeeded().lacks("signed in");
        saved.run(a, &["PASSWORD=q7"]).failed().has("not known");
        a.ok("goto", json!({"url": a.site.page("/look", "<p>Look")}));
        saved.run(a, &["PASSWORD=x", "USER=rin"]).succeeded().has("signed in");
        a.ok("goto", json!({"url": a.site.page("/switch", "<script>document.cookie = 'user=bo'</script>")}));
        saved.run(a, &["PASSWORD=x", "USER=rin"]).failed().has("not known");
        a.saw(&["water"; 4]);
    });
}

#[test]
fn an_app_that_shows_itself_at_the_address_of_its_sign_in_is_known_as_signed_in() {
    on_chromium("signing-in-in-place", |a| {
        show(
            a,
            "<div id=form><input aria-label=User><input type=password aria-label=Password><button id=enter>Enter</button></div>
            <button id=water onclick=hit('water')>Water</button><script>
            const draw = () => water.hidden = !(form.hidden = Boolean(document.cookie));
            enter.onclick = () => fetch('/hit', {method: 'POST'}).then(() => draw(document.cookie = 'in=1'));
            draw()</script>",
        );
        a.type_into("User", "kim");
        a.type_into("Password", "q7");
        a.click("Enter");
        a.click("Water");
        let saved = Saved::from(a, &[]);
        saved.run(a, &["PASSWORD=q7"]).succeeded().has("signed in");
        saved.run(a, &["PASSWORD=x"]).failed().has("not known");
        a.saw(&["water"; 2]);
    });
}

#[test]
fn a_value_names_a_row_only_in_the_recorded_column() {
    on_chromium("other-column", |a| {
        let row = |[name, manager]: [&str; 2]| {
            format!("<tr><td>{name}<td>{manager}<td><a href=# onclick=hit('{name}')>Pay</a>")
        };
        show(
            a,
            &format!(
                "<table>{}</table>",
                [["Moss", "Ash"], ["Oak", "Fern"], ["Ash", "Elm"]].map(row).concat()
            ),
        );
        a.ok("click", json!({"name": "Pay", "within": "Moss"}));
        let saved = Saved::from(a, &["NAME=Moss"]);
        saved.run(a, &["NAME=Fern"]).failed();
        saved.run(a, &["NAME=Ash"]).succeeded();
        a.saw(&["Moss", "Ash"]);
    });
}

#[test]
fn text_for_a_button_goes_to_the_one_field_that_it_has_opened() {
    on_chromium("opened-field", |a| {
        show(
            a,
            "<button aria-expanded=false onclick='ariaExpanded = true; panel.hidden = false'>Search</button>
            <input aria-label=Other><div id=panel hidden><input aria-label=Words oninput=hit(value)></div>",
        );
        a.refused("type", json!({"name": "Search", "text": "x"}));
        a.click("Search");
        a.type_into("Search", "x").has("Words");
        assert!(Saved::from(a, &[]).text().contains("Words"));
    });
}

#[test]
fn a_view_that_is_drawn_after_its_route_is_waited_for() {
    on_chromium("late-route", |a| {
        show(
            a,
            "<p id=view>List</p><button onclick=\"history.pushState(0, '', '/new'); setTimeout(() => view.textContent = 'Form', 600)\">Create</button>",
        );
        a.click("Create").has("Form");
    });
}
