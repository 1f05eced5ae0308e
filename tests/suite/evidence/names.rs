//! What counts as the whole of a name, of an option and of a row's words.

use serde_json::json;

use crate::harness::{Agent, ref_of};
use crate::web::show;

on_every_engine!(
    a_near_match_is_offered_with_a_ref_that_works,
    another_spelling_is_the_same_name,
    words_of_two_cells_do_not_make_a_name,
    a_nested_row_keeps_its_own_controls,
    a_number_in_a_record_is_no_count,
    a_heading_speaks_only_for_its_section,
    a_cell_that_spans_rows_names_none_of_them,
    a_row_that_has_more_words_is_named_in_the_answer,
    an_option_that_two_share_is_refused,
    a_name_from_a_class_acts_only_once_it_has_been_shown,
    a_role_does_not_stand_in_for_a_missing_name,
);

fn a_near_match_is_offered_with_a_ref_that_works(a: &Agent) {
    show(
        a,
        "<button onclick=hit(1)>Do not <b>allow</b></button><ul><li>Joanna <button onclick=hit(2)>Delete</button></ul>",
    );
    let name = a.refused("click", json!({"name": "Allow"}));
    let row = a.refused("click", json!({"name": "Delete", "within": "Ann"})).has("Joanna");
    a.ok("click", json!({"ref": ref_of(&row.text, "Delete")}));
    a.ok("click", json!({"ref": ref_of(&name.text, "Do not allow")}));
    a.saw(&["2", "1"]);
}

fn another_spelling_is_the_same_name(a: &Agent) {
    show(
        a,
        "<button onclick=hit(1)>确 定</button><button onclick=hit(2)>Отчёт &#x2068;за маи&#x306;&#x2069;</button>
        <button onclick=hit(3)>Все</button><button onclick=hit(4)>Всё</button><p>Spät&shy;burgunder</p>",
    );
    for name in ["确定", "отчет за май", "Всё"] {
        a.click(name);
    }
    a.saw(&["1", "2", "4"]);
    a.ok("snapshot", json!({"query": "ОТЧЕТ"})).has("Отчёт");
    for text in ["确定", "spätburgunder"] {
        a.ok("wait", json!({"text": text}));
    }
}

fn words_of_two_cells_do_not_make_a_name(a: &Agent) {
    show(
        a,
        "<table><tr><th>Payer<th>Payee<th><tr><td>Ann Smith<td>Bob Lee<td><button onclick=hit(1)>Undo</button>
        <tr><td>Cy | Co<td>王伟明<td><button onclick=hit(2)>Undo</button></table>",
    );
    for within in ["Ann Lee", "Smith Bob", "Bob Lee Ann Smith", "王伟"] {
        a.refused("click", json!({"name": "Undo", "within": within}));
    }
    a.refused("click", json!({"name": "Co"}));
    for within in ["Ann Smith Bob Lee", "Ann | Bob L…", "王伟明"] {
        a.ok("click", json!({"name": "Undo", "within": within}));
    }
    a.saw(&["1", "1", "2"]);
}

fn a_nested_row_keeps_its_own_controls(a: &Agent) {
    show(a, "<ul><li>Archive<ul><li>Taxes <button onclick=hit(1)>Erase</button></ul></ul>");
    a.refused("click", json!({"name": "Erase", "within": "Archive"})).has("Taxes");
    show(a, "<ul><li>Taxes <button onclick=hit(1)>Erase</button><ul><li>May<li>June</ul></ul>");
    a.refused("click", json!({"name": "Erase", "within": "May"}));
    a.ok("click", json!({"name": "Erase", "within": "Taxes"}));
    a.saw(&["1"]);
}

fn a_heading_speaks_only_for_its_section(a: &Agent) {
    show(a, "<fieldset><h2>Lines</h2><p>Green tea</p></fieldset><button>Delete</button>");
    a.refused("click", json!({"name": "Delete", "within": "Lines"})).has("Elsewhere it matches 1 element");
}

fn a_cell_that_spans_rows_names_none_of_them(a: &Agent) {
    let cancel = "<td><button onclick=hit(this.parentNode.previousSibling.textContent)>Cancel</button>";
    show(a, &format!("<table><tr><td rowspan=2>Anna<td>A-1{cancel}<tr><td>A-2{cancel}</table>"));
    a.refused("click", json!({"name": "Cancel", "within": "Anna"}));
    a.ok("click", json!({"name": "Cancel", "within": "A-1"}));
    a.saw(&["A-1"]);
}

fn a_number_in_a_record_is_no_count(a: &Agent) {
    show(
        a,
        "<nav><a href=# onclick=hit(1)>Inbox 12</a></nav><main><a href=# onclick=hit(2)>Report 2</a></main>",
    );
    a.refused("click", json!({"name": "Report"})).has("Report 2");
    a.click("Inbox");
    show(a, "<table><tr><td>Stage<td>0<td><button onclick=hit(3)>Drop</button></table>");
    a.refused("click", json!({"name": "Drop", "within": "Stage 0"})).has("No row, card or section");
    a.saw(&["1"]);
}

fn a_row_that_has_more_words_is_named_in_the_answer(a: &Agent) {
    show(
        a,
        "<ul><li>Sprint 2 <button onclick='this.after(`Closed`)'>Close</button><li>Backlog <button>Close</button></ul>",
    );
    let steps = json!([{"tool": "click", "args": {"name": "Close", "within": "Sprint"}}]);
    a.ok("batch", json!({"steps": steps})).has("in row \"Sprint 2\"");
}

fn an_option_that_two_share_is_refused(a: &Agent) {
    show(
        a,
        "<select aria-label=Kind onchange=hit(this.value)><option>None<option value=1>10<option value=x>Open (4)
        <optgroup label=Fees><option value=f>Other</optgroup><optgroup label=Gifts><option value=g>Other</optgroup></select>",
    );
    for value in ["Other", "1"] {
        a.refused("select", json!({"name": "Kind", "values": [value]}));
    }
    for value in ["g", "open"] {
        a.ok("select", json!({"name": "Kind", "values": [value]}));
    }
    a.saw(&["g", "x"]);
}

fn a_name_from_a_class_acts_only_once_it_has_been_shown(a: &Agent) {
    let url = a.site.page("/", "<h1>Bin</h1><div><button class=delete style='width: 20px; height: 20px' onclick=hit(1)></button></div>");
    a.ok("goto", json!({"url": url, "query": "nothing of the kind"}));
    a.refused("click", json!({"name": "delete"})).has("~\"delete\"");
    a.click("delete");
    a.saw(&["1"]);
}

fn a_role_does_not_stand_in_for_a_missing_name(a: &Agent) {
    show(
        a,
        "<button role=switch aria-checked=false onclick=hit(1)>Public</button><p><input type=checkbox onclick=hit(2)>",
    );
    a.refused("click", json!({"name": "Switch"}));
    a.click("checkbox");
    a.saw(&["2"]);
}

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_line_of_a_control_names_it_and_a_word_of_a_line_does_not,
        an_item_without_the_control_does_not_borrow_its_neighbours,
        the_link_in_an_item_of_a_tree_gets_the_click,
        a_control_in_a_grid_belongs_to_the_words_beside_it
    );

    fn an_item_without_the_control_does_not_borrow_its_neighbours(a: &Agent) {
        let fire = "<button onclick=hit(1)>Fire</button>";
        for items in [
            format!(
                "<div class=card><b>Anna</b><p>Away</p></div><div class='card open'><b>Boris</b><p>{fire}</p></div>"
            ),
            format!(
                "<div><label><input type=checkbox>Anna</label></div><div><label><input type=checkbox>Boris</label>{fire}</div>"
            ),
            format!("<div class=title>Anna</div><p>Away</p><div class=title>Boris</div>{fire}"),
        ] {
            show(a, &format!("<div><p>Staff</p><button>Print</button></div><div>{items}</div>"));
            a.refused("click", json!({"name": "Fire", "within": "Anna"}));
            a.ok("click", json!({"name": "Fire", "within": "Boris"}));
        }
        a.saw(&["1"; 3]);
    }

    fn the_link_in_an_item_of_a_tree_gets_the_click(a: &Agent) {
        show(
            a,
            "<ul role=tree style='list-style: none'><li role=treeitem><div><a href=# onclick=hit(1)>Taxes</a></div></ul>",
        );
        a.click("Taxes");
        a.saw(&["1"]);
    }

    fn a_control_in_a_grid_belongs_to_the_words_beside_it(a: &Agent) {
        show(
            a,
            "<div style='display: grid; grid-template-columns: 99px 99px 99px'><p>Anna</p><p>Owner</p><p></p>
            <p>Boris</p><p>Guest</p><button onclick=hit(1)>Remove</button><p>Clara</p><p>Owner</p></div>",
        );
        for within in ["Anna", "Clara"] {
            a.refused("click", json!({"name": "Remove", "within": within}));
        }
        a.ok("click", json!({"name": "Remove", "within": "Boris"}));
        a.saw(&["1"]);
    }

    fn a_line_of_a_control_names_it_and_a_word_of_a_line_does_not(a: &Agent) {
        show(
            a,
            "<button onclick=hit('no') style='display: flex; gap: 4px'><span>取消</span><span>关注</span></button>
            <button onclick=hit('add')><i style='font-family: Material Icons'>add</i> Invite <kbd>I</kbd></button>
            <a href=# onclick=hit('edit')>Edit<span style='position: absolute; width: 1px; height: 1px; overflow: hidden'> the post</span></a>
            <label><input type=radio onclick=hit('pro')><div>Pro plan</div><div>For teams</div></label>
            <p><span>Old <b>password</b></span> <input></p>",
        );
        a.refused("click", json!({"name": "关注"}));
        a.refused("type", json!({"name": "password", "text": "x"})).has("Old password");
        for name in ["Invite", "Edit", "Pro plan"] {
            a.click(name);
        }
        a.saw(&["add", "edit", "pro"]);
    }
}
