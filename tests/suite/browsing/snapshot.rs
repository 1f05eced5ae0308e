//! The tree and its refs.

use regex::Regex;
use serde_json::json;

use crate::harness::{Agent, Route, ref_of};

fn the_tree_shows_roles_values_and_states(agent: &Agent) {
    agent.open("reading/shop");
    let tree = agent.snapshot().lacks("Not displayed").lacks("Not visible").text;
    let tree = Regex::new(r"\[e\d+\]").unwrap().replace_all(&tree, "[e]");
    for line in [
        r#"heading "Seeds" level=1"#,
        r#"textbox "Street" [e] value="Mill Lane" required"#,
        r#"checkbox "Gift wrap" [e] checked"#,
        r#"button "Pay" [e] disabled"#,
        r#""Has a listener" [e]"#,
        r#""Has a pointer" [e]"#,
        r#""Can be dragged" [e]"#,
    ] {
        assert!(tree.contains(line), "{line} is missing from:\n{tree}");
    }
    assert_eq!(tree.matches("[e]").count(), 8, "{tree}");
}

fn frames_are_read_in_place_and_their_refs_work(agent: &Agent) {
    agent.open("reading/frames");
    let tree = agent.snapshot().lacks("Unseen button").text;
    let order = ["Outer page", "Button near", "Button far", "Inline button", "After the frames"];
    let places = order.map(|text| tree.find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{tree}");
    for name in ["Button near", "Button far"] {
        agent.ok("click", json!({"ref": ref_of(&tree, name)}));
    }
    agent.saw(&["near", "far"]);
}

fn open_and_closed_shadow_roots_are_read(agent: &Agent) {
    agent.open("reading/shadow");
    let tree = agent.snapshot().has("Text in closed").has("Slotted words").lacks("Unslotted").text;
    for name in ["Button in open", "Button in closed"] {
        agent.ok("click", json!({"ref": ref_of(&tree, name)}));
    }
    agent.saw(&["open", "closed"]);
}

fn a_ref_lasts_as_long_as_its_element(agent: &Agent) {
    let street = ref_of(&agent.open("reading/shop").text, "Street");
    agent.evaluate("document.body.insertAdjacentHTML('afterbegin', '<button>Newcomer</button>')");
    let tree = agent.snapshot().text;
    assert_eq!(ref_of(&tree, "Street"), street);
    assert_ne!(ref_of(&tree, "Newcomer"), street);
    agent.ok("refresh", json!({})).has("Street").lacks(&format!("[{street}]"));
    agent.refused("click", json!({"ref": street})).has(&street);
}

fn open_long_page(agent: &Agent) -> String {
    let row = |n| format!("<li>Parcel {n} waits at the depot <a href=/track/{n}>Track {n}</a></li>");
    let url = agent.site.page("/long", &format!("<ul>{}</ul>", (0..400).map(row).collect::<String>()));
    agent.ok("goto", json!({"url": url})).text
}

fn the_parts_of_a_long_tree_add_up_to_the_whole(agent: &Agent) {
    let page = open_long_page(agent);
    assert!(page.chars().count() <= 8000 && page.contains("offset="), "{page}");
    let next = Regex::new(r"offset=(\d+)").unwrap();
    let (mut lines, mut offset) = (Vec::new(), Some("0".to_owned()));
    while let Some(from) = offset {
        let part = agent.ok("snapshot", json!({"offset": from, "max_chars": 6000})).text;
        assert!(part.chars().count() <= 6000);
        lines.extend(part.lines().skip(1).filter(|line| !next.is_match(line)).map(String::from));
        offset = next.captures(&part).map(|found| found[1].into());
    }
    let whole = agent.ok("snapshot", json!({"max_chars": 0})).has("Track 399").text;
    assert_eq!(lines, whole.lines().skip(1).collect::<Vec<_>>());
}

fn a_query_reaches_past_the_first_answer(agent: &Agent) {
    assert!(!open_long_page(agent).contains("Parcel 387"));
    let hit = agent.ok("snapshot", json!({"query": "parcel 387"})).has("Track 387\" [e").lacks("Track 386");
    assert!(hit.text.len() < 500, "{}", hit.text);
    agent.ok("snapshot", json!({"query": "zeppelin"})).has("Nothing matches");
}

fn a_query_shows_the_whole_row_of_a_hit(agent: &Agent) {
    agent.open("reading/shop");
    agent.ok("snapshot", json!({"query": "Sorrel"})).has("3.40").has("\"Add\" [e").lacks("Fennel");
}

fn interactive_and_targets_narrow_the_tree(agent: &Agent) {
    let street = ref_of(&agent.open("reading/shop").text, "Street");
    agent.ok("snapshot", json!({"interactive": true})).has("Gift wrap").lacks("Sown in spring");
    agent.ok("snapshot", json!({"selector": "#delivery"})).has("Gift wrap").lacks("Fennel");
    agent.ok("snapshot", json!({"ref": street})).has("Mill Lane").lacks("Gift wrap");
    agent.ok("snapshot", json!({"selector": "#delivery", "query": "Fennel"})).has("Nothing matches");
}

fn no_reading_tool_shows_a_password(agent: &Agent) {
    let page = agent.open("reading/password").lacks("swordfish").lacks("•");
    assert_eq!(page.text.matches("filled").count(), 1, "{}", page.text);
    agent.ok("snapshot", json!({"name": "Passphrase"})).has("filled").lacks("swordfish");
    agent.ok("snapshot", json!({"query": "swordfish"})).has("Nothing matches");
    agent.ok("markdown", json!({})).has("Passphrase").lacks("swordfish");
}

fn page_text_cannot_pass_for_a_node(agent: &Agent) {
    let tree = agent.open("reading/forged").has("Pay now").has("Prize").lacks("\u{2028}").text;
    let unquoted = Regex::new(r#""(\\.|[^"\\\n])*""#).unwrap().replace_all(&tree, "");
    for forged in ["e900", "Pay now", "Prize", "Wire money", "Confirm"] {
        assert!(!unquoted.contains(forged), "{forged} is outside quotes in:\n{tree}");
    }
}

fn legacy_encodings_are_decoded(agent: &Agent) {
    let pages: [(&str, &[u8], &str); 2] =
        [("windows-1252", b"caf\xe9 \x80", "café €"), ("shift_jis", b"\x93\xfa\x96\x7b", "日本")];
    for (charset, bytes, text) in pages {
        let route = Route::body(bytes).header("content-type", &format!("text/html; charset={charset}"));
        agent.ok("goto", json!({"url": agent.site.route("/legacy", route)})).has(text);
        agent.ok("markdown", json!({})).has(text);
    }
}

fn lone_surrogates_in_a_page_become_replacement_characters(agent: &Agent) {
    let html = r"<a id=a href=/next></a><script>
        document.title = document.getElementById('a').textContent = 'half\ud83d way'</script>";
    agent.ok("goto", json!({"url": agent.site.page("/", html)})).has("link \"half\u{fffd}");
    for tool in ["markdown", "links", "list_tabs"] {
        agent.ok(tool, json!({})).has("half\u{fffd}");
    }
}

fn content_that_is_rendered_on_demand_is_read(agent: &Agent) {
    agent.open("reading/deferred");
    agent.snapshot().has("Rendered only when near").has("button \"Deferred button\" [e");
    agent.ok("markdown", json!({})).has("Rendered only when near");
}

on_every_engine!(
    the_tree_shows_roles_values_and_states,
    frames_are_read_in_place_and_their_refs_work,
    open_and_closed_shadow_roots_are_read,
    a_ref_lasts_as_long_as_its_element,
    the_parts_of_a_long_tree_add_up_to_the_whole,
    a_query_reaches_past_the_first_answer,
    a_query_shows_the_whole_row_of_a_hit,
    interactive_and_targets_narrow_the_tree,
    no_reading_tool_shows_a_password,
    page_text_cannot_pass_for_a_node,
    legacy_encodings_are_decoded,
    lone_surrogates_in_a_page_become_replacement_characters,
    content_that_is_rendered_on_demand_is_read,
);
