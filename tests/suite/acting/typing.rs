//! Text gets into the field that was named, as it was written, or the answer says what happened instead.

use serde_json::json;

use crate::harness::{Agent, Route};
use crate::web::show;

on_every_engine!(
    an_editor_is_typed_into_through_its_hidden_field,
    a_controlled_field_takes_any_script_and_is_cleared,
    typing_replaces_rich_text,
    append_adds_to_the_end_of_every_kind_of_field,
    append_keeps_the_text_of_an_editor_that_swallows_keys,
    two_tabs_are_typed_into_at_once,
    twenty_kilobytes_arrive_whole_and_are_not_echoed,
    a_read_only_field_is_refused_untouched,
    what_takes_no_text_is_refused_as_such_even_when_disabled,
    text_cut_by_maxlength_is_a_failure,
    cut_text_is_not_submitted,
    dates_and_times_are_set_and_a_malformed_one_changes_nothing,
    a_value_out_of_range_is_told,
    a_mask_that_reads_keys_gets_keys,
    a_mask_that_reformats_is_told,
    text_that_the_field_throws_away_is_a_failure,
    a_split_code_is_followed_from_box_to_box_and_can_be_retyped,
    nothing_is_typed_when_the_page_takes_the_focus_at_once,
    text_does_not_follow_a_focus_stolen_midway,
    an_editor_that_indents_by_itself_gets_the_program_as_written,
    debounced_suggestions_from_the_server_are_in_the_effect,
    submit_and_enter_each_send_the_form_once,
    a_form_stopped_by_validation_says_which_field_and_why,
    slowly_sends_every_key_and_chords_work,
    a_field_that_is_redrawn_on_every_input_gets_the_whole_text,
    text_that_the_page_cuts_a_moment_later_is_a_failure,
    a_mask_with_a_fixed_prefix_keeps_every_digit_once,
    text_does_not_follow_the_focus_into_a_frame,
    a_page_that_takes_keys_itself_hears_each_once,
    text_that_the_page_cuts_in_its_next_frame_is_a_failure,
    keys_reach_other_fields_once_the_text_is_in,
    a_format_that_may_mean_another_value_is_not_submitted,
    a_date_is_written_in_the_order_of_its_field,
    a_password_stays_hidden_in_the_field_that_replaces_its_own,
);

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_field_that_corrects_itself_is_not_sent,
        a_field_that_only_formats_itself_is_sent_once,
        a_field_that_was_reset_stops_the_next_click,
        an_editor_without_a_field_gets_each_character_once
    );

    /// A form whose first field runs `script` as it is left or as Enter is pressed in it. It ignores the blur that it
    /// gets when another test's tab takes the focus.
    fn open_order(a: &Agent, script: &str) {
        let page = format!(
            "<form onsubmit='hit(amount.value); return false'><input id=amount aria-label=Amount
            onblur='if (document.activeElement != this) {script}' onkeypress='if (event.key == `Enter`) {script}'>
            <input aria-label=Memo><button style='position: fixed; left: 0; top: 80px'>Order</button></form>"
        );
        show(a, &page);
    }

    /// Each way to type an amount and send it.
    fn ways_to_order() -> Vec<serde_json::Value> {
        let step = |tool, args| json!({"tool": tool, "args": args});
        let typed = step("type", json!({"name": "Amount", "text": "420"}));
        let [tab, enter] = ["Tab", "Enter"].map(|key| step("press", json!({"key": key})));
        vec![
            json!([typed, step("click", json!({"name": "Order"}))]),
            json!([typed, step("type", json!({"name": "Memo", "text": "soon", "submit": true}))]),
            json!([typed, step("click", json!({"x": 15, "y": 90}))]),
            json!([typed, tab, enter]),
            json!([typed, enter]),
            json!([step("type", json!({"name": "Amount", "text": "420", "submit": true}))]),
        ]
    }

    fn a_field_that_corrects_itself_is_not_sent(a: &Agent) {
        for steps in ways_to_order() {
            open_order(a, "this.value = Math.min(this.value, 100)");
            a.refused("batch", json!({"steps": steps})).has(r#"from "420" to "100""#);
        }
        a.saw(&[]);
        a.click("Order");
        a.saw(&["100"]);
    }

    fn a_field_that_only_formats_itself_is_sent_once(a: &Agent) {
        for steps in ways_to_order() {
            open_order(a, "this.value = Number(this.value).toFixed(2)");
            a.ok("batch", json!({"steps": steps}));
        }
        a.saw(&["420.00"; 6]);
    }

    fn a_field_that_was_reset_stops_the_next_click(a: &Agent) {
        open_order(a, ";");
        let steps = json!([
            {"tool": "type", "args": {"name": "Amount", "text": "420"}},
            {"tool": "evaluate", "args": {"expression": "amount.value = '1'"}},
            {"tool": "click", "args": {"name": "Order"}},
        ]);
        a.refused("batch", json!({"steps": steps})).has(r#"from "420" to "1""#);
        a.saw(&[]);
    }

    fn an_editor_without_a_field_gets_each_character_once(a: &Agent) {
        let page = "<div id=pad role=textbox aria-label=Pad tabindex=0 style='height: 50px'></div><script>
        if (window.EditContext) (pad.editContext = new EditContext()).ontextupdate = () => pad.textContent = pad.editContext.text;
        else pad.contentEditable = true</script>";
        show(a, page);
        for text in ["first draft", "second"] {
            a.type_into("Pad", text);
            assert_eq!(a.evaluate("pad.textContent"), text);
        }
    }
}

const PROGRAM: &str = "def area(r):\n    if r:\n        return pi(r)\nprint(area(2))";

fn a_controlled_field_takes_any_script_and_is_cleared(a: &Agent) {
    a.open("typing/controlled");
    for text in ["Ålesund", "ميناء 港 ท่าเรือ 👩‍🚀", "e\u{301} \"<&>\\", "x", ""]
    {
        a.type_into("Harbour", text);
        assert_eq!(a.evaluate("model"), text);
    }
}

fn typing_replaces_rich_text(a: &Agent) {
    a.open("typing/fields");
    a.type_into("Letter", "Hello <all>").lacks("but it holds");
    assert_eq!(a.held_by("letter").trim(), "Hello <all>");
    a.type_into("Letter", "");
    assert_eq!(a.held_by("letter").trim(), "");
}

fn append_adds_to_the_end_of_every_kind_of_field(a: &Agent) {
    a.open("typing/fields");
    for (name, id, text, whole) in [
        ("Street", "street", " 14", "Mill Lane 14"),
        ("Email", "email", ".example", "ash@mail.example"),
        ("Crates", "crates", "0", "50"),
        ("Diary", "diary", "\nTuesday: fog", "Monday: rain\nTuesday: fog"),
        ("Letter", "letter", ", hello", "Dear neighbour, hello"),
    ] {
        a.ok("type", json!({"name": name, "text": text, "append": true})).lacks("but it holds");
        assert_eq!(a.held_by(id).trim(), whole);
    }
}

fn append_keeps_the_text_of_an_editor_that_swallows_keys(a: &Agent) {
    a.open("typing/fields");
    a.evaluate("letter.onkeydown = (event) => event.preventDefault(), 0");
    a.ok("type", json!({"name": "Letter", "text": ", hello", "append": true}));
    a.snapshot().has("Dear neighbour").has(", hello");
}

fn two_tabs_are_typed_into_at_once(a: &Agent) {
    let tabs = [a.open_tab("typing/fields"), a.open_tab("typing/fields")];
    for text in ["1", "2", "3"] {
        let append =
            |tab| a.begin("type", json!({"tab_id": tab, "name": "Letter", "text": text, "append": true}));
        for sent in tabs.each_ref().map(append) {
            sent.reply().succeeded().lacks("but it holds").has(&format!("{text}\""));
        }
    }
}

fn twenty_kilobytes_arrive_whole_and_are_not_echoed(a: &Agent) {
    a.open("typing/fields");
    let text: String = (0..1500).map(|day| format!("day {day}:\tdrizzle\n")).collect();
    let effect = a.type_into("Diary", &text).text;
    let arrived = a.evaluate(&format!("document.getElementById('diary').value === {}", json!(text)));
    assert_eq!(arrived, true, "{effect}");
    assert!(effect.len() < 1000, "{effect}");
}

fn a_read_only_field_is_refused_untouched(a: &Agent) {
    a.open("typing/fields");
    a.refused("type", json!({"name": "Account", "text": "Z-1"})).has("read-only");
    assert_eq!(a.held_by("account"), "K-204");
}

fn what_takes_no_text_is_refused_as_such_even_when_disabled(a: &Agent) {
    a.ok("goto", json!({"url": a.site.page("/", "<button>Send</button><button disabled>Save</button>")}));
    for name in ["Send", "Save"] {
        a.refused("type", json!({"name": name, "text": "x"})).has("is no text field");
    }
}

fn text_cut_by_maxlength_is_a_failure(a: &Agent) {
    a.open("typing/fields");
    a.refused("type", json!({"name": "Initials", "text": "ABCDE"})).has("cut to 3 of 5");
    assert_eq!(a.held_by("initials"), "ABC");
}

fn cut_text_is_not_submitted(a: &Agent) {
    a.open("typing/form");
    a.refused("type", json!({"name": "Shelf mark", "text": "QH541.15", "submit": true})).has("\"QH541.\"");
    a.saw(&[]);
}

fn dates_and_times_are_set_and_a_malformed_one_changes_nothing(a: &Agent) {
    a.open("typing/fields");
    a.type_into("Sowing day", "2032-04-11");
    a.type_into("Alarm", "18:05");
    a.refused("type", json!({"name": "Sowing day", "text": "next spring"})).has("2030-12-31");
    assert_eq!([a.held_by("day"), a.held_by("alarm")], ["2032-04-11", "18:05"]);
}

fn a_value_out_of_range_is_told(a: &Agent) {
    a.open("typing/fields");
    a.type_into("Crates", "40").has("validation");
    a.type_into("Crates", "4").lacks("validation");
}

fn a_mask_that_reads_keys_gets_keys(a: &Agent) {
    a.open("typing/masks");
    a.type_into("Sort code", "204613").has("but it holds \"20/46/13\"");
    assert_eq!(a.held_by("sort"), "20/46/13");
}

fn a_mask_that_reformats_is_told(a: &Agent) {
    a.open("typing/masks");
    a.type_into("Card", "1111222233334444").has("but it holds \"1111 2222 3333 4444\"");
    a.type_into("Card", "5555 6666 7777 8888").lacks("but it holds");
    assert_eq!(a.held_by("card"), "5555 6666 7777 8888");
}

fn text_that_the_field_throws_away_is_a_failure(a: &Agent) {
    a.open("typing/masks");
    a.refused("type", json!({"name": "Digits only", "text": "seven"})).has("holds nothing");
}

fn a_split_code_is_followed_from_box_to_box_and_can_be_retyped(a: &Agent) {
    a.open("typing/split_code");
    a.type_into("First", "7305").has("3 more fields");
    a.type_into("First", "9942");
    a.saw(&["7305", "9942"]);
}

fn nothing_is_typed_when_the_page_takes_the_focus_at_once(a: &Agent) {
    a.open("typing/focus_thief");
    a.refused("type", json!({"name": "Stolen on focus", "text": "private"})).has("Support chat");
    a.saw(&[]);
}

fn text_does_not_follow_a_focus_stolen_midway(a: &Agent) {
    for slowly in [false, true] {
        a.open("typing/focus_thief");
        let reply =
            a.begin("type", json!({"name": "Stolen on a key", "text": "private", "slowly": slowly})).reply();
        assert_eq!(reply.ok, a.held_by("midway") == "private", "{}", reply.text);
    }
    a.saw(&[]);
}

fn an_editor_that_indents_by_itself_gets_the_program_as_written(a: &Agent) {
    a.open("typing/code_editor");
    for (name, id) in [("Source", "source"), ("Cell", "drawn")] {
        a.type_into(name, PROGRAM).lacks("but it holds");
        assert_eq!(a.held_by(id).trim_end(), PROGRAM);
    }
}

fn debounced_suggestions_from_the_server_are_in_the_effect(a: &Agent) {
    a.site.route("/birds", Route::body("Whimbrel").after(200));
    a.open("typing/suggestions");
    a.type_into("Bird", "Whi").has("option \"Whimbrel\" [e");
}

fn submit_and_enter_each_send_the_form_once(a: &Agent) {
    a.open("typing/form");
    a.ok("type", json!({"name": "Shelf mark", "text": "PR60", "submit": true}));
    a.type_into("Shelf mark", "GB12");
    a.ok("press", json!({"key": "Enter"}));
    a.saw(&["PR60", "GB12"]);
}

fn a_form_stopped_by_validation_says_which_field_and_why(a: &Agent) {
    a.open("typing/form");
    a.click("Look up").has("validation: textbox \"Shelf mark\"");
    a.ok("type", json!({"name": "Shelf mark", "text": "PR?", "submit": true})).has("No wildcards here");
    a.saw(&[]);
}

fn slowly_sends_every_key_and_chords_work(a: &Agent) {
    a.open("typing/form");
    a.ok("type", json!({"name": "Shelf mark", "text": "tx-71", "slowly": true}));
    assert_eq!(a.evaluate("keys.join('')"), "tx-71");
    a.ok("press", json!({"key": "ControlOrMeta+a"}));
    a.ok("press", json!({"key": "q"}));
    assert_eq!(a.held_by("mark"), "q");
}

fn a_field_that_is_redrawn_on_every_input_gets_the_whole_text(a: &Agent) {
    a.open("typing/unruly");
    a.type_into("Redrawn", "marigold");
    assert_eq!(a.held_by("redrawn"), "marigold");
}

fn text_that_the_page_cuts_a_moment_later_is_a_failure(a: &Agent) {
    a.open("typing/unruly");
    a.refused("type", json!({"name": "Tidied later", "text": "marigold"})).has("holds \"mari\"");
}

fn a_mask_with_a_fixed_prefix_keeps_every_digit_once(a: &Agent) {
    a.open("typing/unruly");
    a.type_into("Phone", "7700900123").has("but it holds");
    assert_eq!(a.held_by("phone"), "+44 7700900123");
}

fn text_does_not_follow_the_focus_into_a_frame(a: &Agent) {
    a.open("typing/unruly");
    let reply = a.begin("type", json!({"name": "Stolen by a frame", "text": "private"})).reply();
    assert_eq!(reply.ok, a.held_by("robbed") == "private", "{}", reply.text);
    a.saw(&[]);
}

fn an_editor_is_typed_into_through_its_hidden_field(a: &Agent) {
    a.open("typing/hidden_field_editor");
    a.type_into("Program", "total = 7").lacks("but it holds");
    assert_eq!(a.evaluate("document.getElementById('drawn').textContent"), "total = 7");
}

fn a_page_that_takes_keys_itself_hears_each_once(a: &Agent) {
    let page = "<input aria-label=Tag id=tag value=old><script>heard = []
        tag.onkeydown = (event) => { event.preventDefault(); tag.value += event.key }
        for (const type of ['keydown', 'keyup', 'beforeinput']) document.addEventListener(type, (event) => {
            if (event.key ?? event.data.length > 1) heard.push(event.key ?? event.data)
        })</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.ok("type", json!({"name": "Tag", "text": "wren", "append": true})).lacks("but it holds");
    assert_eq!((a.held_by("tag"), a.evaluate("heard.join('')")), ("oldwren".into(), json!("wwrreenn")));
}

fn text_that_the_page_cuts_in_its_next_frame_is_a_failure(a: &Agent) {
    let page = "<input aria-label=Tag id=tag><p id=echo></p><script>tag.oninput = () => {
            echo.textContent = 'Changed'
            requestAnimationFrame(() => (tag.value = tag.value.slice(0, 4)))
        }</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.refused("type", json!({"name": "Tag", "text": "marigold"})).has("holds \"mari\"");
}

fn keys_reach_other_fields_once_the_text_is_in(a: &Agent) {
    let page =
        "<input aria-label=Tag oninput='echo.textContent = this.value'><p id=echo></p><input id=other>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.type_into("Tag", "marigold").has("\n+ \"marigold\"");
    a.evaluate("other.focus(), 0");
    a.ok("press", json!({"key": "q"}));
    assert_eq!(a.held_by("other"), "q");
}

fn a_format_that_may_mean_another_value_is_not_submitted(a: &Agent) {
    let page = "<form onsubmit='hit(sum.value); return false'>
        <input id=sum aria-label=Sum oninput='this.value = this.value.replace(/[^0-9]/g, ``)'></form>";
    show(a, page);
    for text in ["1.500", "12,50", "-40"] {
        a.refused("type", json!({"name": "Sum", "text": text, "submit": true})).has("Enter was not pressed");
    }
    a.ok("type", json!({"name": "Sum", "text": "1 500", "submit": true}));
    a.saw(&["1500"]);
}

fn a_date_is_written_in_the_order_of_its_field(a: &Agent) {
    let page = "<input id=issued aria-label=Выдан placeholder=ДД.ММ.ГГГГ>
        <input id=due aria-label=Due aria-describedby=help><p id=help>Use MM/DD/YYYY</p>
        <input id=open aria-label=Open placeholder=__/__/____>";
    show(a, page);
    a.type_into("Выдан", "2011-12-05");
    a.type_into("Due", "2011-12-05");
    a.refused("type", json!({"name": "Open", "text": "2011-12-05"})).has("the day from the month");
    let values = a.evaluate("[...document.querySelectorAll('input')].map((field) => field.value)");
    assert_eq!(values, json!(["05.12.2011", "12/05/2011", ""]));
}

fn a_password_stays_hidden_in_the_field_that_replaces_its_own(a: &Agent) {
    let page = "<p id=box><input id=word type=password aria-label=Word></p><script>function reveal() {
        const { value } = word; box.innerHTML = '<input aria-label=Word>'; box.firstChild.value = value }</script>
        <button onclick=reveal()>Reveal</button>";
    show(a, page);
    a.type_into("Word", "marsh-marigold");
    a.click("Reveal").lacks("marigold");
    assert_eq!(a.evaluate("box.firstChild.value.length"), 14);
    a.snapshot().lacks("marigold");
    a.ok("markdown", json!({})).lacks("marigold");
    a.refused("wait", json!({"text": "marsh-m", "timeout_ms": 50})).has("has not appeared");
}
