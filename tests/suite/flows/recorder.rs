//! Recordings of Chrome's DevTools.

use serde_json::json;

use super::Saved;
use crate::harness::Agent;

#[test]
fn a_recording_of_the_devtools_runs_and_can_be_saved_as_a_flow() {
    Agent::run("chromium", "recorder", |a| {
        let url = a.site.page(
            "/",
            "<select id=size><option value=s>Small<option value=l>Large</select><input aria-label=Note id=note>
            <button>Send</button><button id=b onclick=hit([size.value,note.value])>Send</button>",
        );
        let recording = json!({"title": "Order", "steps": [
            {"type": "navigate", "url": url, "assertedEvents": [{"type": "navigation", "url": url}]},
            {"type": "change", "value": "l", "selectors": [["#size"], ["xpath///select"]], "target": "main"},
            {"type": "change", "value": "so{{on}}", "selectors": [["aria/Note"], ["#renamed"]]},
            {"type": "keyDown", "key": "Shift"}, {"type": "keyDown", "key": "A"}, {"type": "keyUp", "key": "Shift"},
            {"type": "click", "selectors": [["aria/Send[role=\"button\"]"], ["pierce/#b"]], "offsetX": 1, "offsetY": 1},
        ]});
        Saved::holding(&recording.to_string()).run(a, &[]).succeeded();
        Saved::from(a, &["SIZE=l"]).run(a, &["SIZE=Small"]).succeeded();
        a.saw(&["l,so{{on}}A", "s,so{{on}}A"]);
    });
}
