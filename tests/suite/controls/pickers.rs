//! `type` on dates and times that only a picker fills.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    a_calendar_is_turned_to_the_date_in_its_own_language,
    a_picker_is_confirmed_with_its_own_button,
    a_range_takes_both_of_its_ends,
    a_value_that_a_picker_does_not_take_is_an_error,
    a_button_that_is_no_picker_is_not_pressed_for_a_date,
    a_calendar_has_no_lines_for_its_weeks_and_in_a_page_only_one,
);

fn a_calendar_is_turned_to_the_date_in_its_own_language(a: &Agent) {
    a.open("controls/pickers");
    // The 29th is also among the days of the month before.
    a.type_into("Посев", "2027-12-29");
    assert_eq!(a.evaluate("[kept.sowing, !popup]"), json!(["29.12.2027", true]));
    // This field takes text, and does not say in which order.
    a.type_into("Подкормка", "2030-04-03");
    assert_eq!(a.evaluate("kept.loose"), "03.04.2030");
}

fn a_picker_is_confirmed_with_its_own_button(a: &Agent) {
    a.open("controls/pickers");
    a.type_into("Сбор", "2030-05-01");
    a.type_into("Полив", "18:45");
    a.type_into("Прополка", "2030-06-04");
    assert_eq!(
        a.evaluate("kept"),
        json!({"harvest": "01.05.2030", "watering": "18:45", "typed": "04.06.2030"})
    );
}

fn a_range_takes_both_of_its_ends(a: &Agent) {
    a.open("controls/pickers");
    a.type_into("Поездка", "2030-03-28 – 2030-04-02");
    assert_eq!(a.evaluate("kept.stay"), "28.03.2030 – 02.04.2030");
}

fn a_value_that_a_picker_does_not_take_is_an_error(a: &Agent) {
    for (name, text, said) in [
        ("Посев", "2030-03-03", "did not take that value"),
        ("Посев", "2030-02-30", "did not come to offer that date"),
        ("Заморозки", "2030-03-05", "it holds \"15.03.2030\""),
        ("Полив", "18:47", "does not offer that time"),
        ("Поездка", "2030-03-05", "did not take that value"),
    ] {
        a.open("controls/pickers");
        a.refused("type", json!({"name": name, "text": text})).has(said);
        assert_eq!(a.evaluate("kept"), json!({}));
    }
}

fn a_button_that_is_no_picker_is_not_pressed_for_a_date(a: &Agent) {
    a.open("controls/pickers");
    a.refused("type", json!({"name": "Стереть", "text": "2030-03-05"})).has("is no text field");
    assert_eq!(a.evaluate("kept"), json!({}));
}

fn a_calendar_has_no_lines_for_its_weeks_and_in_a_page_only_one(a: &Agent) {
    a.open("controls/pickers");
    let opened = a.click("Посев").has("\"17\" [e");
    assert!(opened.text.lines().count() <= 50, "{}", opened.text);
    let steps = json!([{"tool": "refresh"}, {"tool": "click", "args": {"name": "Посев"}}]);
    a.ok("batch", json!({"steps": steps})).has("42 cells by name");
}
