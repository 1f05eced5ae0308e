//! Choosing among matches with `within` and `nth`, and labels that are tied to nothing.

use serde_json::json;

use super::times;
use crate::harness::{Agent, ref_of};
use crate::web::show;

on_every_engine!(within_and_nth_choose_one_match_or_none);

#[test]
fn the_head_of_a_card_speaks_for_the_card() {
    Agent::run("chromium", "the_head_of_a_card_speaks_for_the_card", |a| {
        let post = "<div><div><div>Author #</div><div>Monday</div><button>Menu</button></div><p>Some words on a subject</p>
            <div><button>Like</button><button>Reply</button><button onclick='hit(#)'>Keep</button></div></div>";
        show(a, &times(5, post));
        a.ok("click", json!({"name": "Keep", "within": "Author 3"}));
        a.saw(&["3"]);
    });
}

fn within_and_nth_choose_one_match_or_none(a: &Agent) {
    let rows = times(12, "<tr><td>Order #<td><td>Open<td><button onclick='hit(#)'>Edit</button>");
    let page = show(
        a,
        &format!(
            "<table>{rows}<tr><td>Order 99<td><td>Closed<td></table>
            <h2>Billing</h2><p>Monthly</p><button onclick=hit('billing')>Edit</button>
            <h2>Notes</h2><p>None yet</p>
            <div role=dialog aria-label='Edit the order'><button onclick=hit('dialog')>Edit</button></div>"
        ),
    );
    let page = page.has("row \"Order 3 |  | Open\"");
    for aim in [
        json!({"name": "Edit", "within": "Order 1"}),
        json!({"name": "Edit", "nth": 4}),
        json!({"selector": "button", "within": "order 10"}),
        json!({"name": "Edit", "within": "Billing"}),
        json!({"name": "Edit", "within": "Edit the order"}),
        json!({"name": "Edit", "within": ref_of(&page.text, "Edit")}),
    ] {
        a.ok("click", aim);
    }
    a.refused("click", json!({"name": "Edit", "within": "Open"})).has("matches 12 elements");
    a.refused("click", json!({"name": "Edit", "within": "Order 99"})).has("no match within");
    a.refused("click", json!({"within": "Order 1"})).has("needs a name");
    a.refused("click", json!({"ref": "e1", "nth": 2})).has("go with name or selector");
    a.saw(&["1", "3", "10", "billing", "dialog", "0"]);
    a.ok("snapshot", json!({"within": "Billing"})).has("Monthly").lacks("None yet");
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_name_is_not_looked_for_behind_a_backdrop,
        a_label_finds_the_control_beside_it,
        a_field_that_loses_the_focus_at_each_input_is_filled
    );

    fn a_label_finds_the_control_beside_it(a: &Agent) {
        show(
            a,
            "<style>.switch { width: 40px; height: 20px; background: grey } .switch, .dropdown, #sizes > * { cursor: pointer }</style>
            <div><div><b>Alerts</b><p>Sent by mail</p></div><div class=switch onclick='hit(this.classList.toggle(`on`))'></div></div>
            <div><label>Reason</label><input placeholder='Say why' id=why></div>
            <div><span>Size</span><div class=dropdown onclick='sizes.hidden = false' id=size>Small</div>
            <div id=sizes hidden style='position: absolute' onclick='size.textContent = event.target.textContent; this.hidden = true'>
            <div>Small</div><div>XL - Extra large</div></div></div>",
        )
        .has("clickable ~\"Alerts\" [e")
        .has("~off");
        a.refused("click", json!({"name": "Alerts", "checked": true})).has("~off");
        a.click("Alerts");
        a.click("Sent by mail").has("~off");
        a.saw(&["true", "false"]);
        a.type_into("Reason", "Moved");
        a.ok("select", json!({"name": "Size", "values": ["XL…"]}));
        assert_eq!(a.evaluate("why.value + ', ' + size.textContent"), "Moved, XL - Extra large");
    }

    fn a_name_is_not_looked_for_behind_a_backdrop(a: &Agent) {
        let page = |shade: &str| {
            format!(
                "<button onclick=hit('page')>Add</button><div style='position: fixed; inset: 0; padding: 30vh; background: {shade}'>
                <button onclick=hit('form')>Add</button></div>"
            )
        };
        show(a, &page("none"));
        a.refused("click", json!({"name": "Add"})).has("matches 2");
        show(a, &page("rgba(0, 0, 0, 0.4)"));
        a.click("Add");
        a.saw(&["form"]);
    }

    fn a_field_that_loses_the_focus_at_each_input_is_filled(a: &Agent) {
        show(
            a,
            "<div id=app><input aria-label=Find></div><script>app.oninput = ({ target }) =>
            app.replaceChildren(Object.assign(target.cloneNode(), { value: target.value }));
            app.onkeydown = ({ key, target }) => void (key == 'Enter' && hit(target.value))</script>",
        );
        a.type_into("Find", "juniper");
        assert_eq!(a.evaluate("app.firstChild.value"), "juniper");
        a.ok("type", json!({"name": "Find", "text": "larch", "submit": true})).has("pressed Enter");
        a.saw(&["larch"]);
    }
}

#[test]
fn a_suggestion_that_cannot_be_reached_is_not_selected() {
    Agent::run("chromium", "a_suggestion_that_cannot_be_reached_is_not_selected", |a| {
        show(
            a,
            "<div style='position: fixed; bottom: 0'><div style='position: relative'><input aria-label=Shop value=Cor>
            <div style='position: absolute; top: 90px; cursor: pointer' onclick='hit(1)'><div>Corner shop</div><div>Open</div></div></div></div>",
        );
        a.refused("select", json!({"name": "Shop", "values": ["Corner shop"]}));
        a.saw(&[]);
    });
}
