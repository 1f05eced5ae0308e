//! What component libraries draw, without the lines that say nothing.

use serde_json::json;

use super::times;
use crate::harness::Agent;

on_engines_with_layout!(
    a_librarys_classes_and_icons_are_no_names,
    chips_stand_apart_and_keep_their_buttons,
    a_toolbar_is_one_line_and_leaves_room_for_the_text,
    an_open_menu_wins_over_the_same_name_behind_it,
    the_buttons_that_a_row_shows_under_the_pointer_are_no_menu,
    a_panel_over_a_backdrop_does_not_list_the_page_again,
    a_query_counts_what_it_finds_inside_words,
    a_caption_leads_a_click_to_its_field,
    a_caption_does_not_stand_for_the_field_of_another,
    a_batch_whose_query_matches_nothing_gives_its_effect,
    input_to_a_canvas_says_how_to_see_it,
    scrolling_goes_on_until_a_row_has_come,
    a_list_that_ignores_the_pointer_while_it_scrolls_is_waited_for,
);

fn open(a: &Agent, html: &str) -> crate::harness::Reply {
    a.ok("goto", json!({"url": a.site.page("/", html)}))
}

fn a_librarys_classes_and_icons_are_no_names(a: &Agent) {
    let page = r#"<style>.kit-active:active { top: 1px } button { width: 30px; height: 30px }</style>
        <div class="kit-app"><div class="kit-panel">
          <button class="kit-button kit-panel-close kit-active"></button> <button class="kit-button kit-button-root"></button>
          <button class="kit-button kit-active"><span role=img aria-label=floppy-disk class=icon-floppy-disk>▣</span> Save</button>
          <button class="kit-button tab-active">Beds</button> <span role=img aria-label=check-circle data-icon=check-circle>✓</span>
        </div></div>"#;
    let page = open(a, page)
        .has("button ~\"close\"")
        .has("button \"Save\"")
        .has("~active")
        .lacks("kit")
        .lacks("circle");
    assert_eq!(page.text.matches("~active").count(), 1, "{}", page.text);
}

fn chips_stand_apart_and_keep_their_buttons(a: &Agent) {
    let page = r#"<style>b { padding: 0 6px; background: #ddd }</style> <p><b>New York</b> <b>Paris</b></p>
        <div class=Kit-root><div class=KitChip-root role=button tabindex=0><span class=KitChip-label>Moss</span><svg width=12 height=12
        class="KitIcon-root KitChip-deleteIcon" aria-hidden=true style=cursor:pointer onclick=parentNode.remove()></svg></div></div>"#;
    open(a, page).has("\"New York\"").has("~\"delete\"");
    a.ok("click", json!({"name": "delete", "within": "Moss"}));
    a.snapshot().lacks("Moss");
}

fn a_toolbar_is_one_line_and_leaves_room_for_the_text(a: &Agent) {
    let view = times(24, "<button onclick=document.title=textContent>Tool number #</button>")
        + "<p>The letter itself.</p>";
    open(a, &format!("<button onclick=view.hidden=false>Read</button><div id=view hidden>{view}</div>"));
    a.ok("click", json!({"name": "Read", "max_chars": 700}))
        .has("24 buttons by name")
        .has("The letter itself.");
    a.click("Tool number 17");
    assert_eq!(a.evaluate("document.title"), "Tool number 17");
}

fn an_open_menu_wins_over_the_same_name_behind_it(a: &Agent) {
    let page = r#"<button onclick="menu.hidden = false">More</button> <button onclick="document.title = 'page'">Archive</button>
        <div id=menu hidden style="position: absolute; top: 30px; background: white"><div>Rename</div><div>Archive</div></div>
        <script>addEventListener("click", ({target}) => menu.contains(target) && (document.title = "menu", menu.hidden = true))</script>"#;
    open(a, page);
    a.click("More");
    a.click("Archive");
    assert_eq!(a.evaluate("document.title"), "menu");
    a.click("Archive");
    assert_eq!(a.evaluate("document.title"), "page");
}

fn the_buttons_that_a_row_shows_under_the_pointer_are_no_menu(a: &Agent) {
    let page = r#"<button>Delete</button> <div style="position: relative; height: 30px; width: 300px">
        <input type=checkbox aria-label=Moss onclick="tools.hidden = false">
        <div id=tools hidden style="position: absolute; top: 0; left: 60px; height: 26px"><button>Pin</button><button>Delete</button></div></div>"#;
    open(a, page);
    a.click("Moss");
    a.refused("click", json!({"name": "Delete"})).has("matches 2 elements");
}

fn a_panel_over_a_backdrop_does_not_list_the_page_again(a: &Agent) {
    let page = r#"<main id=main><h1>Garden</h1><button onclick="show(true)">Edit</button><button>Save</button></main>
        <div id=layer hidden style="position: fixed; inset: 0"><div style="position: fixed; inset: 0; background: #0008"></div>
          <div style="position: fixed; inset: 0 0 0 60%; background: white"><p>Beds</p><button onclick="show(false); saved.append('Kept')">Save</button></div>
        </div><p id=saved></p><script>const show = (on) => { layer.hidden = !on; main.ariaHidden = on }</script>"#;
    open(a, page);
    a.click("Edit").has("a modal dialog now covers").has("Beds").lacks("Garden");
    a.click("Save").has("Kept").lacks("Garden");
}

fn a_query_counts_what_it_finds_inside_words(a: &Agent) {
    open(a, "<h2>Tags</h2><h2>Stage</h2>");
    a.ok("snapshot", json!({"query": "tag"})).has("Tags").has("1 more inside longer words").lacks("Stage");
    a.ok("snapshot", json!({"query": "age"})).has("Stage");
}

fn a_caption_leads_a_click_to_its_field(a: &Agent) {
    open(
        a,
        "<div><div>Height</div><div>Measured from the ground.</div><div><input id=field placeholder=cm></div></div>",
    );
    a.click("Height");
    assert_eq!(a.evaluate("document.activeElement.id"), "field");
}

fn input_to_a_canvas_says_how_to_see_it(a: &Agent) {
    open(a, "<canvas tabindex=0 aria-label=Console></canvas>");
    a.click("Console");
    a.ok("press", json!({"key": "Enter"})).has("cannot be read: use screenshot");
}

/// It draws only the rows in view, and ignores the pointer until it has rested.
const ORDERS: &str = r#"<p>Order 140</p><h2>Orders</h2><div id=list style="height: 200px; overflow: auto"><div id=rows style="height: 3000px; position: relative"></div></div>
    <script>
      const row = (at) => `<button style="position: absolute; top: ${20 * at}px" onclick="document.title = ${at}">Order ${at}</button>`;
      const first = () => Math.min(Math.floor(list.scrollTop / 20), 130);
      const draw = () => (rows.innerHTML = Array.from({length: 20}, (_, at) => row(first() + at)).join(""));
      let rest;
      list.onscroll = () => {
        draw();
        rows.style.pointerEvents = "none";
        clearTimeout(rest);
        rest = setTimeout(() => (rows.style.pointerEvents = ""), 150);
      };
      draw();
    </script>"#;

fn scrolling_goes_on_until_a_row_has_come(a: &Agent) {
    open(a, ORDERS);
    a.ok("scroll", json!({"name": "Orders", "until": "Order 140"}));
    assert_eq!(a.evaluate("list.scrollTop > 2500"), true);
    a.refused("scroll", json!({"name": "Orders", "until": "Order 150"})).has("Scrolled to the end");
    a.ok("scroll", json!({"x": 100, "y": 200, "direction": "up", "amount": 5000}));
    assert_eq!(a.evaluate("list.scrollTop"), 0);
}

fn a_list_that_ignores_the_pointer_while_it_scrolls_is_waited_for(a: &Agent) {
    open(a, ORDERS);
    a.click("Order 18");
    assert_eq!(a.evaluate("document.title"), "18");
}

fn a_caption_does_not_stand_for_the_field_of_another(a: &Agent) {
    let page = r#"<div style="display: grid; grid-template-columns: 200px 200px"><label>From</label><label>To</label><input><input></div>
        <div><input> <span>hours</span> <input> <span>minutes</span></div>
        <div><span>Rye</span> <input type=checkbox> <span>Oats</span> <input type=checkbox id=oats> <span>(optional)</span></div>"#;
    open(a, page);
    for name in ["To", "hours"] {
        a.refused("type", json!({"name": name, "text": "3"}));
    }
    a.click("Oats");
    assert_eq!(a.evaluate("[...document.querySelectorAll('input')].filter((one) => one.checked || one.value === '3').map((one) => one.id)"), json!(["oats"]));
}

fn a_batch_whose_query_matches_nothing_gives_its_effect(a: &Agent) {
    open(a, "<button onclick=\"this.after('Kept')\">Save</button>");
    a.ok("batch", json!({"steps": [{"tool": "click", "args": {"name": "Save"}}], "query": "saved"}))
        .has("Nothing matches")
        .has("Kept");
}
