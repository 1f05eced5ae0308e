//! `type` on sliders, spin buttons, ratings and dates in segments.

use serde_json::json;

use crate::harness::{Agent, Reply};

on_engines_with_layout!(
    a_slider_is_set_by_keys_or_by_the_pointer,
    a_slider_takes_the_words_of_its_value,
    a_value_that_a_slider_does_not_reach_is_an_error,
    a_native_range_gets_the_end_of_a_gesture,
    a_spin_button_is_stepped_to_its_value,
    a_rating_is_set_and_not_switched_off,
    a_date_is_filled_by_its_group_or_by_one_segment,
);

fn refuses(a: &Agent, name: &str, text: &str) -> Reply {
    a.refused("type", json!({"name": name, "text": text}))
}

fn a_slider_is_set_by_keys_or_by_the_pointer(a: &Agent) {
    a.open("controls/values");
    a.type_into("Heat", "65");
    a.type_into("Shade", "7");
    assert_eq!(a.evaluate("[kept.heat, kept.shade]"), json!([65, 7]));
}

fn a_slider_takes_the_words_of_its_value(a: &Agent) {
    a.open("controls/values");
    a.type_into("Pace", "Gallop").has("value=\"Gallop\"");
    assert_eq!(a.evaluate("kept.pace"), 2);
}

fn a_value_that_a_slider_does_not_reach_is_an_error(a: &Agent) {
    a.open("controls/values");
    refuses(a, "Heat", "140").has("from 0 up to 100");
    assert_eq!(a.evaluate("kept.heat"), 10);
    refuses(a, "Heat", "63").has("did not take that value");
    refuses(a, "Stuck", "8").has("it holds \"2\"");
}

fn a_native_range_gets_the_end_of_a_gesture(a: &Agent) {
    a.open("controls/values");
    a.type_into("Depth", "70");
    assert_eq!(a.evaluate("kept.depth"), 70);
}

fn a_spin_button_is_stepped_to_its_value(a: &Agent) {
    a.open("controls/values");
    a.type_into("Eggs", "6");
    assert_eq!(a.evaluate("kept.eggs"), 6);
}

fn a_rating_is_set_and_not_switched_off(a: &Agent) {
    a.open("controls/values");
    for _ in 0..2 {
        a.type_into("Verdict", "4");
        assert_eq!(a.evaluate("kept.stars"), 4);
    }
    refuses(a, "Verdict", "9");
}

fn a_date_is_filled_by_its_group_or_by_one_segment(a: &Agent) {
    a.open("controls/values");
    a.type_into("Hatching day", "2031-04-09");
    assert_eq!(a.evaluate("kept.date"), "09.04.2031");
    a.type_into("month", "11");
    assert_eq!(a.evaluate("date.textContent.replace(/\\s/g, '')"), "09.11.2031");
    refuses(a, "Hatching day", "soon").has("takes a value for each of");
}
