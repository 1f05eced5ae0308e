//! A page that replaces a control at each change is judged by the copy, and not by the element that has gone.

use serde_json::json;

use crate::harness::Agent;
use crate::web::show;

on_every_engine!(a_change_that_a_redraw_undoes_is_an_error, a_change_that_a_redraw_keeps_is_done);

/// The form is drawn again at each change, with its new values only if it `keeps` them.
fn open_form(a: &Agent, keeps: bool) {
    let script = "const state = {gift: false, size: 'Small', share: 10, day: ''};
        const draw = () => app.innerHTML = `<p><input name=gift type=checkbox aria-label=Gift ${state.gift ? 'checked' : ''}>
            <p><select name=size aria-label=Size><option>Small<option ${state.size == 'Large' ? 'selected' : ''}>Large</select>
            <p><input name=share type=range aria-label=Share value=${state.share}>
            <p><input name=day type=date aria-label=Day value='${state.day}'>`;
        draw();
        app.addEventListener('change', ({target}) => {
            if (keeps) state[target.name] = target.type == 'checkbox' ? target.checked : target.value;
            draw();
        });";
    show(a, &format!("<div id=app></div><script>const keeps = {keeps}; {script}</script>"));
}

fn a_change_that_a_redraw_undoes_is_an_error(a: &Agent) {
    open_form(a, false);
    a.refused("click", json!({"name": "Gift", "checked": true})).has("still unchecked");
    a.refused("select", json!({"name": "Size", "values": ["Large"]})).has("Small");
    a.refused("type", json!({"name": "Share", "text": "50"})).has("10");
    a.refused("type", json!({"name": "Day", "text": "2020-02-02"})).has("Day");
}

fn a_change_that_a_redraw_keeps_is_done(a: &Agent) {
    open_form(a, true);
    a.ok("click", json!({"name": "Gift", "checked": true}));
    a.ok("select", json!({"name": "Size", "values": ["Large"]}));
    a.type_into("Share", "50").lacks("could not be read back");
    a.type_into("Day", "2020-02-02");
    assert_eq!(
        a.evaluate("state"),
        json!({"gift": true, "size": "Large", "share": "50", "day": "2020-02-02"})
    );
}
