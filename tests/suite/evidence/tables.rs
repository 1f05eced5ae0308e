//! Rows, their columns and their copies.

use serde_json::json;

use crate::harness::{Agent, ref_of};
use crate::web::show;

on_every_engine!(
    a_header_names_the_fields_under_it,
    a_row_that_read_like_others_is_not_offered_elsewhere,
    a_datalist_is_shown,
    refs_outlive_typing_in_their_row
);

fn a_header_names_the_fields_under_it(a: &Agent) {
    let row = |who: &str| {
        format!(
            "<tr><td>{who}<td><input title=Hours oninput=hit('{who}'+this.value)><td><input type=checkbox onclick=hit('{who}')>"
        )
    };
    show(a, &format!("<table><tr><th>Who<th>Monday<th>Paid{}{}</table>", row("Ann"), row("Kim")))
        .has("checkbox ~\"Paid\"");
    a.ok("type", json!({"name": "Monday", "nth": 2, "text": "8"}));
    a.ok("click", json!({"name": "Paid", "within": "Ann"}));
    a.saw(&["Kim8", "Ann"]);
}

fn a_row_that_read_like_others_is_not_offered_elsewhere(a: &Agent) {
    let page = show(
        a,
        "<ul><li><span>New line</span> <button>Drop</button><li><span>New line</span> <button>Drop</button></ul>",
    );
    a.evaluate("document.querySelector('span').textContent = 'Rent'");
    a.refused("click", json!({"ref": ref_of(&page.text, "Drop")})).has("Rent").lacks("What you saw");
}

fn refs_outlive_typing_in_their_row(a: &Agent) {
    let row = |number| {
        format!(
            "<tr><td><input aria-label=Item><td><input aria-label=Price><td><button onclick=hit({number})>Add</button>"
        )
    };
    let page = show(a, &format!("<table>{}{}</table>", row(1), row(2)));
    let [item, price, add] = ["Item", "Price", "Add"].map(|name| ref_of(&page.text, name));
    a.ok("type", json!({"ref": item, "text": "Tea", "query": "nothing of the kind"}));
    let steps = json!([{"tool": "type", "args": {"ref": price, "text": "4"}}, {"tool": "click", "args": {"ref": add}}]);
    a.ok("batch", json!({"steps": steps}));
    a.saw(&["1"]);
}

fn a_datalist_is_shown(a: &Agent) {
    show(a, "<input aria-label=Town list=towns><datalist id=towns><option>Ghent<option>Graz</datalist>")
        .has("options=[\"Ghent\",\"Graz\"]");
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_pinned_table_is_part_of_the_rows_below_it,
        a_query_reaches_what_is_rendered_near_the_screen
    );

    fn a_pinned_table_is_part_of_the_rows_below_it(a: &Agent) {
        let table = |style: &str, cell: &dyn Fn(usize) -> String| {
            let rows: String =
                (1..4).map(|number| format!("<tr style='height: 30px'>{}", cell(number))).collect();
            format!("<table style='{style}'>{rows}</table>")
        };
        let page = |left: usize| {
            let names = table("width: 400px", &|number| format!("<td>Lot {number}<td>{number}0 kg"));
            let place = format!("position: absolute; top: 0; left: {left}px");
            let tools = table(&place, &|number| format!("<td><button onclick=hit({number})>Sell</button>"));
            format!("<div style='position: relative'>{names}{tools}</div>")
        };
        // A table beside another has rows of its own.
        show(a, &page(420));
        a.refused("click", json!({"name": "Sell", "within": "Lot 2"}));
        show(a, &page(340));
        a.ok("click", json!({"name": "Sell", "within": "Lot 2"}));
        a.saw(&["2"]);
    }

    fn a_query_reaches_what_is_rendered_near_the_screen(a: &Agent) {
        let cell = |number| {
            format!(
                "<section style='content-visibility: auto; height: 400px'><div contenteditable role=textbox>note {number}</div></section>"
            )
        };
        show(a, &(0..30).map(cell).collect::<String>());
        a.ok("snapshot", json!({"query": "note 27"})).has("value=\"note 27\"");
    }
}
