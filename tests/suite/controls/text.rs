//! Text in fields that rework it, in terminals and in editors.

use serde_json::json;

use crate::harness::Agent;

on_engines_with_layout!(
    a_field_that_moves_its_caret_gets_the_text_in_order,
    changed_characters_fail_and_stop_a_batch,
    formatting_alone_is_no_failure,
    a_terminal_gets_no_key_but_the_texts,
    an_editors_shortcut_is_not_pasted_over,
    part_of_a_text_is_selected_and_formatted,
);

fn a_field_that_moves_its_caret_gets_the_text_in_order(a: &Agent) {
    a.open("controls/text");
    a.type_into("File name", "barn/loft/hay.txt");
    assert_eq!(a.evaluate("folders.textContent + path.value"), "barn/loft/hay.txt");
}

fn changed_characters_fail_and_stop_a_batch(a: &Agent) {
    a.open("controls/text");
    let steps = [("Backwards", "abc"), ("Postcode", "x")]
        .map(|(name, text)| json!({"tool": "type", "args": {"name": name, "text": text}}));
    a.refused("batch", json!({"steps": steps})).has("\"cba\"");
    assert_eq!(a.evaluate("upper.value"), "");
}

fn formatting_alone_is_no_failure(a: &Agent) {
    a.open("controls/text");
    a.type_into("Postcode", "ab12cd").has("AB1 2CD");
}

fn a_terminal_gets_no_key_but_the_texts(a: &Agent) {
    a.open("controls/text").has("welcome");
    a.ok("type", json!({"name": "Console", "text": "ls -l", "submit": true})).has("ran");
    a.saw(&["ls -l"]);
}

fn an_editors_shortcut_is_not_pasted_over(a: &Agent) {
    a.open("controls/text");
    a.ok("type", json!({"name": "Memo", "text": "# Lambing", "slowly": true}));
    assert_eq!(a.evaluate("memo.querySelector('h1').textContent"), "Lambing");
    a.saw(&[]);
}

fn part_of_a_text_is_selected_and_formatted(a: &Agent) {
    a.open("controls/text");
    a.refused("click", json!({"name": "Letter", "select_text": "sheep"})).has("does not show the text");
    a.ok("click", json!({"name": "Letter", "select_text": "your goat"}));
    assert_eq!(a.evaluate("String(getSelection())"), "your goat");
    a.evaluate("letter.onkeydown = (event) => (event.preventDefault(), document.execCommand('bold')), 0");
    a.ok("press", json!({"key": "F2"})).has("formatting changed");
    a.ok("click", json!({"name": "Letter", "select_text": "garden"}));
    a.evaluate("letter.onkeydown = null");
    a.ok("press", json!({"key": "Shift+ArrowRight"})).has("the selected text is \"garden.\"");
}
