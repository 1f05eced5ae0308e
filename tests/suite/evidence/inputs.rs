//! An input is judged by what the page keeps, and goes only to the control that its caption is for.

use serde_json::{Value, json};

use crate::harness::{Agent, ref_of};
use crate::web::show;

on_engines_with_layout!(
    the_caption_of_a_fixed_value_leads_to_no_field,
    a_value_that_the_next_press_corrects_is_not_sent,
    a_value_that_enter_corrects_is_a_failure,
    a_number_is_read_as_its_field_reads_it_before_enter,
    a_choice_that_another_resets_is_not_sent,
    a_value_that_a_later_step_undoes_is_not_sent,
    a_text_that_enter_only_drops_is_a_failure,
    a_box_that_needed_no_click_is_watched_too,
    a_password_in_another_case_is_not_taken,
    a_mixed_box_reaches_either_state,
    an_option_is_not_switched_off_by_choosing_it,
    a_link_is_not_opened_as_a_list,
    a_ref_is_held_to_the_fields_of_its_row,
);

fn steps(all: &[(&str, Value)]) -> Value {
    json!({"steps": all.iter().map(|(tool, args)| json!({"tool": tool, "args": args})).collect::<Vec<_>>()})
}

fn the_caption_of_a_fixed_value_leads_to_no_field(a: &Agent) {
    show(
        a,
        "<div><label>Email</label><p>kim@shop.example</p></div><div><label>About <input></label></div>
        <div><label>Login</label><p>kim</p></div><div><label>Phone</label><p>For calls</p><input id=phone></div>",
    );
    for name in ["Email", "Login"] {
        a.refused("type", json!({"name": name, "text": "x"}));
    }
    a.type_into("Phone", "12");
    assert_eq!(
        a.evaluate("[...document.querySelectorAll('input')].map((one) => one.value)"),
        json!(["", "12"])
    );
}

fn a_value_that_the_next_press_corrects_is_not_sent(a: &Agent) {
    show(
        a,
        "<input aria-label=Seats id=seats><button onclick=hit(seats.value)>Book</button>
        <script>addEventListener('mousedown', () => (seats.value = Math.min(seats.value, 8)))</script>",
    );
    let book = steps(&[("type", json!({"name": "Seats", "text": "40"})), ("click", json!({"name": "Book"}))]);
    a.refused("batch", book).has("from \"40\" to \"8\"");
    a.click("Book");
    a.saw(&["8"]);
}

fn a_value_that_enter_corrects_is_a_failure(a: &Agent) {
    show(
        a,
        "<input aria-label=Day onkeydown=\"event.key == 'Enter' && setTimeout(() => (this.value = '02.03.2030'))\">
        <input aria-label=Chat onkeydown=\"event.key == 'Enter' && (hit(this.value), (this.value = ''))\">",
    );
    a.refused("type", json!({"name": "Day", "text": "30.02.2030", "submit": true})).has("02.03.2030");
    a.ok("type", json!({"name": "Chat", "text": "Hello", "submit": true}));
    a.saw(&["Hello"]);
}

fn a_number_is_read_as_its_field_reads_it_before_enter(a: &Agent) {
    show(
        a,
        "<script>const read = () => +price.value.replaceAll('.', '').replace(',', '.')</script>
        <form onsubmit='hit(read()); return false'><input aria-label=Price id=price onblur=\"value = read().toLocaleString('de')\"></form>",
    );
    a.refused("type", json!({"name": "Price", "text": "12.50", "submit": true})).has("1.250");
    a.ok("type", json!({"name": "Price", "text": "12,5", "submit": true}));
    a.saw(&["12.5"]);
}

fn a_choice_that_another_resets_is_not_sent(a: &Agent) {
    show(
        a,
        "<select aria-label=Region onchange='town.selectedIndex = 0'><option>North<option>South</select>
        <select aria-label=Town id=town><option>Any<option>Hull</select><button onclick=hit(town.value)>Send</button>",
    );
    let choose = |name, value| ("select", json!({"name": name, "values": [value]}));
    let send = ("click", json!({"name": "Send"}));
    a.refused("batch", steps(&[choose("Town", "Hull"), choose("Region", "South"), send.clone()]))
        .has("\"Hull\" to \"Any\"");
    a.ok("batch", steps(&[choose("Region", "North"), choose("Town", "Hull"), send]));
    a.saw(&["Hull"]);
}

fn a_value_that_a_later_step_undoes_is_not_sent(a: &Agent) {
    let town = ("type", json!({"name": "Town", "text": "Hull"}));
    let collect = ("click", json!({"name": "Collect", "checked": true}));
    let code = ("type", json!({"name": "Code", "text": "E1"}));
    for [first, second] in [[&town, &code], [&town, &collect], [&collect, &code]] {
        show(
            a,
            "<input aria-label=Town id=town><input aria-label=Code oninput='town.value = `Leeds`; box.checked = false'>
            <input type=checkbox aria-label=Collect id=box onchange='town.value = ``'><button onclick=hit(1)>Send</button>",
        );
        a.refused("batch", steps(&[first.clone(), second.clone(), ("click", json!({"name": "Send"}))]))
            .has("The page changed");
    }
    a.click("Send");
    a.saw(&["1"]);
}

fn a_text_that_enter_only_drops_is_a_failure(a: &Agent) {
    show(a, "<input aria-label=Day onkeydown=\"event.key == 'Enter' && (this.value = '')\">");
    a.refused("type", json!({"name": "Day", "text": "04.03.1929", "submit": true})).has("holds nothing");
}

fn a_box_that_needed_no_click_is_watched_too(a: &Agent) {
    show(
        a,
        "<input aria-label=Sum oninput='none.checked = false'><input type=checkbox aria-label=None id=none checked><button>Send</button>",
    );
    let tick = ("click", json!({"name": "None", "checked": true}));
    let all = [tick, ("type", json!({"name": "Sum", "text": "5"})), ("click", json!({"name": "Send"}))];
    a.refused("batch", steps(&all)).has("to \"unchecked\"");
}

fn a_password_in_another_case_is_not_taken(a: &Agent) {
    show(a, "<input type=password aria-label=Password oninput='value = value.toLowerCase()'>");
    a.refused("type", json!({"name": "Password", "text": "Plover"})).has("a different text");
}

fn a_mixed_box_reaches_either_state(a: &Agent) {
    for wanted in [true, false] {
        show(a, "<input type=checkbox aria-label=All id=all><script>all.indeterminate = true</script>");
        a.ok("click", json!({"name": "All", "checked": wanted}));
        assert_eq!(a.evaluate("[all.checked, all.indeterminate]"), json!([wanted, false]));
    }
}

fn an_option_is_not_switched_off_by_choosing_it(a: &Agent) {
    let page = |class: &str| {
        format!(
            "<div><button aria-haspopup=listbox onclick='list.hidden = !list.hidden' onblur='setTimeout(() => (list.hidden = true), 300)'>Tags</button></div>
            <div id=list hidden role=listbox style='position: absolute; left: 200px'><div role=option class={class}
            onclick='hit(1); chosen.textContent = `None`; list.hidden = true'>Urgent</div><div role=option>Later</div></div>
            <main style='margin-top: 200px'><p id=chosen>Urgent</p></main>"
        )
    };
    let choose = || a.refused("select", json!({"name": "Tags", "values": ["Urgent"]}));
    show(a, &page("checked"));
    choose().has("~checked");
    show(a, &page("gewaehlt"));
    choose().has("switched it off");
    a.saw(&["1"]);
}

fn a_link_is_not_opened_as_a_list(a: &Agent) {
    show(a, "<a href=/clients>Client</a>");
    a.refused("select", json!({"name": "Client", "values": ["Kim"]})).has("is a link");
    assert_eq!(a.evaluate("location.pathname"), "/");
}

fn a_ref_is_held_to_the_fields_of_its_row(a: &Agent) {
    let page = show(
        a,
        "<table><tr><td><input value=Kim><td><button>Remove</button><tr><td><input value=Lee><td><button>Remove</button></table>",
    );
    a.evaluate("document.querySelectorAll('input').forEach((one, at) => (one.value = ['Lee', 'Kim'][at]))");
    a.refused("click", json!({"ref": ref_of(&page.text, "Remove")})).has("What you saw is now");
}
