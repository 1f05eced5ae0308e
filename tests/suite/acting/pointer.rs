//! The pointer lands on its target, or nothing is sent.

use serde_json::json;

use super::shorthand::ref_after;
use crate::harness::{Agent, ref_of};
use crate::web::show;

on_every_engine!(
    clicks_carry_their_button_count_and_modifiers,
    a_right_click_holds_though_its_menu_handler_redraws_the_target,
    a_click_by_coordinates_names_what_it_hit,
    input_reaches_scrolled_frames_nested_across_sites,
    input_reaches_a_scaled_frame,
    input_reaches_a_rotated_frame,
    input_reaches_a_zoomed_frame,
    a_cover_over_a_frame_stops_the_click,
    targets_are_brought_out_from_sticky_bars_and_nested_scrollers,
    a_target_whose_middle_is_not_its_own_is_still_hit,
    a_cover_is_named_with_a_ref_that_dismisses_it,
    a_cover_that_comes_with_the_pointer_gets_no_click,
    a_click_that_a_busy_page_delays_is_still_judged,
    a_click_waits_for_its_target_to_be_uncovered_and_enabled,
    a_click_waits_for_its_target_to_stand_still,
    hovering_opens_menus_level_by_level,
    a_native_modal_puts_the_page_out_of_reach_until_it_closes,
    an_aria_modal_puts_the_page_out_of_reach_until_it_closes,
    checked_clicks_only_when_needed_and_reads_the_state_back,
    scrolling_tells_the_position_and_whether_more_is_left,
    scrolling_a_list_tells_the_rows_that_came,
    a_button_shown_by_hovering_its_row_can_be_clicked,
    a_click_on_a_row_avoids_the_button_in_its_middle,
    a_click_on_a_card_avoids_a_part_that_has_another_action,
    a_state_that_is_only_drawn_is_not_acted_on,
    expanded_clicks_only_when_needed,
    a_mixed_box_is_not_unchecked_yet,
);

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_press_without_its_click_is_a_failure,
        a_control_that_acts_on_the_press_is_clicked,
        the_blur_of_a_field_is_no_reaction_to_a_click,
        a_button_for_screen_readers_switches_a_canvas_app_on
    );

    // The pages here ignore the blur that a field gets when another test's tab takes the focus.
    fn a_press_without_its_click_is_a_failure(a: &Agent) {
        let save = "<button onmousedown=hit('press') onclick=hit('saved')>Save</button>";
        for page in [
            format!(
                "<p id=tip style='height: 90px'>Tip</p>{save}<script>onmousedown = () => tip.remove()</script>"
            ),
            format!("<div onmousedown='innerHTML += ``; out.append(`Busy`)'>{save}</div><p id=out>"),
            format!(
                "<input id=field onblur='offers.hidden = document.activeElement != this'><div id=offers>{save}</div><script>field.focus()</script>"
            ),
        ] {
            show(a, &page);
            a.refused("click", json!({"name": "Save"})).has("got the press but not the click");
        }
        a.saw(&["press"; 3]);
    }

    fn a_control_that_acts_on_the_press_is_clicked(a: &Agent) {
        let page = "<input id=town onblur='offers.hidden = document.activeElement != this'><div id=offers><p onmousedown='town.value = `Tver`'>Tver</div>
        <button onmousedown='menu.hidden = false'>More</button>
        <div id=menu hidden style='position: fixed; inset: 0; background: white'><p onmousedown='menu.remove()'>Close</div>
        <script>town.focus()</script>";
        show(a, page);
        a.click("Tver");
        a.click("More").has("Close");
        a.click("Close");
        assert_eq!(a.evaluate("[town.value, 'menu' in window]"), json!(["Tver", false]));
    }

    fn the_blur_of_a_field_is_no_reaction_to_a_click(a: &Agent) {
        let page = "<button onfocus='className = `ring`'>Idle</button><button onclick='out.append(`Sent`)'>Send</button>
        <input aria-label=Mail onblur='document.activeElement == this || out.append(`Checked. `)'><p id=out>";
        show(a, page);
        a.type_into("Mail", "kim");
        a.click("Idle").has("the click itself changed nothing");
        a.type_into("Mail", "lee");
        a.click("Send").has("Sent").lacks("changed nothing");
    }

    fn a_button_for_screen_readers_switches_a_canvas_app_on(a: &Agent) {
        let page = "<body style='position: fixed; inset: 0; margin: 0'><canvas></canvas>
        <div role=button aria-label=Включить style='position: absolute; left: -1px; top: -1px; width: 1px; height: 1px'
            onclick='this.remove(); layer.hidden = false'></div>
        <div id=layer hidden style='position: absolute; top: 0; filter: opacity(0%)'>
            <input id=field aria-label=Город><div role=button onclick=hit(model)>Найти</div></div>
        <script>let model = ''; field.onfocus = () => requestAnimationFrame(() => requestAnimationFrame(() => {
            field.value = model; field.oninput = () => model = field.value }))</script>";
        show(a, page);
        a.click("Включить").has("Найти");
        a.type_into("Город", "Тверь");
        a.click("Найти");
        a.saw(&["Тверь"]);
    }
}

const PLAIN_CLICK: &str = "click trusted=true shift=false";

fn clicks_carry_their_button_count_and_modifiers(a: &Agent) {
    a.open("pointer/pad");
    a.ok("click", json!({"name": "Drum", "modifiers": ["Shift"]}));
    a.ok("click", json!({"name": "Drum", "count": 2}));
    a.ok("click", json!({"name": "Drum", "button": "right"}));
    a.saw(&["click trusted=true shift=true", PLAIN_CLICK, PLAIN_CLICK, "double", "menu"]);
}

fn a_right_click_holds_though_its_menu_handler_redraws_the_target(a: &Agent) {
    let page =
        "<div oncontextmenu='hit(`menu`); this.innerHTML += ``; return false'><button>Layer</button></div>";
    show(a, page);
    a.ok("click", json!({"name": "Layer", "button": "right"})).has("right-clicked");
    a.saw(&["menu"]);
}

fn a_click_by_coordinates_names_what_it_hit(a: &Agent) {
    a.open("pointer/pad");
    a.ok("click", json!({"x": 110, "y": 110})).has("Drum");
    a.refused("click", json!({"x": 110, "y": 9000})).has("viewport");
    a.saw(&[PLAIN_CLICK]);
}

/// Uses the ticket machine through a cross-site frame that shows `page` and has `style`.
fn buy_ticket_in_frame(a: &Agent, page: &str, style: &str) {
    let html = format!(
        "<title>Station</title><iframe src='@away/pointer/{page}.html' width=520 height=300 style='{style}'></iframe>"
    );
    a.ok("goto", json!({"url": a.site.page("/station", &html)}));
    a.type_into("Fare zone", "B2");
    a.click("Issue").has("Slip printed");
    a.saw(&["zone B2"]);
}

fn input_reaches_scrolled_frames_nested_across_sites(a: &Agent) {
    buy_ticket_in_frame(a, "frame_outer", "margin: 1400px 0 0 160px");
}

fn input_reaches_a_scaled_frame(a: &Agent) {
    buy_ticket_in_frame(a, "ticket", "transform: translate(240px, 70px) scale(0.6); border: 20px solid");
}

fn input_reaches_a_rotated_frame(a: &Agent) {
    buy_ticket_in_frame(a, "ticket", "margin: 170px; transform: rotate(140deg)");
}

fn input_reaches_a_zoomed_frame(a: &Agent) {
    buy_ticket_in_frame(a, "ticket", "margin: 60px; zoom: 1.5");
}

fn a_cover_over_a_frame_stops_the_click(a: &Agent) {
    let html = "<title>Station</title><iframe src='@away/pointer/ticket.html'></iframe>\
        <div style='position: fixed; inset: 0; background: white'>Closed for repairs</div>";
    a.ok("goto", json!({"url": a.site.page("/station", html)}));
    a.refused("click", json!({"name": "Issue"})).has("Closed for repairs");
    a.saw(&[]);
}

fn targets_are_brought_out_from_sticky_bars_and_nested_scrollers(a: &Agent) {
    a.open("pointer/scrollers");
    for name in ["Tucked away", "Buried", "Tucked away"] {
        a.click(name);
    }
    a.saw(&["tucked", "buried", "tucked"]);
}

fn a_target_whose_middle_is_not_its_own_is_still_hit(a: &Agent) {
    a.open("pointer/odd_shapes");
    for name in ["at north", "Peeking", "Veiled"] {
        a.click(name);
    }
    a.saw(&["split", "peeking", "veiled"]);
}

fn a_cover_is_named_with_a_ref_that_dismisses_it(a: &Agent) {
    a.open("pointer/covered");
    let refusal = a.refused("click", json!({"name": "Book a berth"})).has("Newsletter offer");
    a.click_on_ref(&ref_after(&refusal.text, "Newsletter offer", "No thanks"));
    a.click("Book a berth");
    a.saw(&["decline", "book"]);
}

fn a_cover_that_comes_with_the_pointer_gets_no_click(a: &Agent) {
    a.open("pointer/cover_on_hover");
    a.refused("click", json!({"name": "Play clip"})).has("Sponsored message");
    a.saw(&[]);
}

fn a_click_that_a_busy_page_delays_is_still_judged(a: &Agent) {
    a.open("pointer/slow_on_hover");
    a.click("Ring the bell");
    let refusal = a.refused("click", json!({"name": "Play clip"}));
    // Where no person can point, a stray press is kept from the page however late it comes.
    if refusal.text.contains("Nothing was done") {
        refusal.has("is covered").has("Offer");
    } else {
        refusal.has("got the click").has("Subscribed");
    }
    a.saw(&["rung"]);
}

fn a_click_waits_for_its_target_to_be_uncovered_and_enabled(a: &Agent) {
    a.open("pointer/late_target");
    a.evaluate("getReady()");
    a.click("Send parcel");
    a.refused("click", json!({"name": "Recall parcel"})).has("disabled");
    a.saw(&["send"]);
}

fn a_click_waits_for_its_target_to_stand_still(a: &Agent) {
    a.open("pointer/drawer");
    a.evaluate("document.getElementById('drawer').className = 'out'");
    a.click("Knob");
    a.saw(&["700"]);
}

fn hovering_opens_menus_level_by_level(a: &Agent) {
    a.open("pointer/flyout").lacks("Saws");
    a.ok("hover", json!({"name": "Tools"})).has("Saws").lacks("Fretsaw");
    let opened = a.ok("hover", json!({"name": "Saws"}));
    a.click_on_ref(&ref_of(&opened.text, "Fretsaw"));
    a.saw(&["fretsaw"]);
}

fn check_modal(a: &Agent, opener: &str, closer: &str) {
    let behind = ref_of(&a.open("pointer/modals").text, "Feed the cat");
    a.click(opener).has("modal").has(closer).lacks("Feed the cat");
    let tree = a.snapshot().text;
    let reachable = tree.split("covers the page").next().unwrap();
    assert!(reachable.contains(closer) && !reachable.contains("Feed the cat"), "{tree}");
    let refusal = a.click_is_refused(&behind);
    a.click_on_ref(&ref_of(&refusal.text, closer)).has("closed").lacks("Feed the cat");
    a.click_on_ref(&behind);
    a.saw(&["fed"]);
}

fn a_native_modal_puts_the_page_out_of_reach_until_it_closes(a: &Agent) {
    check_modal(a, "Native", "Shut it");
}

fn an_aria_modal_puts_the_page_out_of_reach_until_it_closes(a: &Agent) {
    check_modal(a, "Drawn", "Hide it");
}

fn checked_clicks_only_when_needed_and_reads_the_state_back(a: &Agent) {
    a.open("pointer/ticks");
    for (name, checked) in [("Salt", false), ("Salt", true), ("Salt", true), ("Oven", true), ("Oven", false)]
    {
        a.ok("click", json!({"name": name, "checked": checked}));
    }
    a.refused("click", json!({"name": "Pepper", "checked": true})).has("still unchecked");
    a.saw(&["salt true", "oven false"]);
}

fn scrolling_tells_the_position_and_whether_more_is_left(a: &Agent) {
    a.open("pointer/scrollers");
    a.ok("scroll", json!({"direction": "down", "amount": 130})).has("y=850").has("px more below");
    assert_eq!(a.evaluate("scrollY"), 850);
    a.ok("scroll", json!({"direction": "down", "amount": 90_000})).has("no more below");
}

fn scrolling_a_list_tells_the_rows_that_came(a: &Agent) {
    a.open("refs/virtual_list");
    a.ok("scroll", json!({"selector": "#port", "direction": "down", "amount": 400})).has("Locker 12");
    assert_eq!(a.evaluate("[scrollY, document.getElementById('port').scrollTop]"), json!([0, 400]));
}

fn a_button_shown_by_hovering_its_row_can_be_clicked(a: &Agent) {
    a.open("pointer/hover_tools");
    let shown = a.ok("hover", json!({"name": "Second memo"}));
    a.click_on_ref(&ref_of(&shown.text, "Archive"));
    a.saw(&["second"]);
}

fn a_click_on_a_row_avoids_the_button_in_its_middle(a: &Agent) {
    a.open("pointer/row_with_button");
    a.click("Open the memo");
    a.saw(&["row"]);
}

fn a_click_on_a_card_avoids_a_part_that_has_another_action(a: &Agent) {
    let page = "<body onclick='hit(event.target.closest(`[data-job]`).dataset.job)'>
        <div data-job=open style='cursor: pointer; padding: 90px'>Poll<div data-job=vote style='height: 99px'>Yes</div></div>";
    let card = ref_of(&show(a, page).text, "Poll");
    a.click_on_ref(&card);
    a.saw(&["open"]);
}

fn a_state_that_is_only_drawn_is_not_acted_on(a: &Agent) {
    show(
        a,
        "<div class='switch ein' style='width: 40px; height: 20px; cursor: pointer' onclick=hit('flipped')></div>",
    );
    for checked in [false, true] {
        a.refused("click", json!({"selector": ".switch", "checked": checked})).has("does not state");
    }
    a.saw(&[]);
}

fn expanded_clicks_only_when_needed(a: &Agent) {
    let page = "<button aria-expanded=true onclick='this.setAttribute(`aria-expanded`, this.getAttribute(`aria-expanded`) == `false`); hit(this.getAttribute(`aria-expanded`))'>Filters</button>
        <button aria-expanded=false>Stuck</button><button onclick=hit('plain')>Plain</button>";
    show(a, page);
    a.ok("click", json!({"name": "Filters", "expanded": true})).has("already expanded");
    for expanded in [false, false, true] {
        a.ok("click", json!({"name": "Filters", "expanded": expanded}));
    }
    a.refused("click", json!({"name": "Stuck", "expanded": true})).has("still collapsed");
    a.refused("click", json!({"name": "Plain", "expanded": true})).has("does not state");
    a.saw(&["false", "true"]);
}

fn a_mixed_box_is_not_unchecked_yet(a: &Agent) {
    show(
        a,
        "<div role=checkbox aria-checked=mixed onclick='this.setAttribute(`aria-checked`, false); hit(1)'>All</div>",
    );
    a.ok("click", json!({"name": "All", "checked": false})).lacks("already");
    a.saw(&["1"]);
}
