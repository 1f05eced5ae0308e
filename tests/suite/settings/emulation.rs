use serde_json::json;

use crate::harness::Agent;

on_every_engine!(
    a_size_holds_for_this_tab_and_later_ones,
    language_time_zone_and_user_agent_reach_the_page_and_its_server,
    a_dark_scheme_reaches_the_page,
    an_offline_page_reaches_no_server,
    a_page_is_saved_as_a_pdf,
);

fn a_size_holds_for_this_tab_and_later_ones(a: &Agent) {
    a.open("navigation/second");
    a.ok("emulate", json!({"width": 640, "height": 500}));
    assert_eq!(a.ok("emulate", json!({"height": 480})).json(), json!({"width": 640, "height": 480}));
    assert_eq!(a.evaluate("[innerWidth, innerHeight]"), json!([640, 480]));
    a.ok("open_tab", json!({"url": a.site.fixture("navigation/second")}));
    assert_eq!(a.evaluate("[innerWidth, innerHeight]"), json!([640, 480]));
}

fn language_time_zone_and_user_agent_reach_the_page_and_its_server(a: &Agent) {
    a.ok("emulate", json!({"locale": "de_DE", "timezone": "Asia/Tokyo", "user_agent": "Rover/7"}));
    a.refused("emulate", json!({"timezone": "Mars/Olympus"}));
    a.refused("emulate", json!({"user_agent": "a\r\nCookie: b"})).has("user_agent");
    a.ok("goto", json!({"url": format!("{}/headers", a.site.home)}))
        .has("user-agent: Rover/7")
        .has("language: de-DE");
    let seen = a.evaluate("[navigator.language, (1.5).toLocaleString(), new Date(0).getHours()]");
    assert_eq!(seen, json!(["de-DE", "1,5", 9]));
}

fn a_dark_scheme_reaches_the_page(a: &Agent) {
    a.open("navigation/second");
    for (scheme, dark) in [("dark", true), ("light", false)] {
        a.ok("emulate", json!({"color_scheme": scheme}));
        assert_eq!(a.evaluate("matchMedia('(prefers-color-scheme: dark)').matches"), dark);
    }
}

fn an_offline_page_reaches_no_server(a: &Agent) {
    a.open("navigation/second");
    for offline in [true, false] {
        a.ok("emulate", json!({"offline": offline}));
        assert_eq!(a.evaluate("fetch('/headers').then(() => false, () => true)"), offline);
    }
}

fn a_page_is_saved_as_a_pdf(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    a.open("navigation/second");
    a.refused("pdf", json!({"path": folder.path().join("page.txt")})).has(".pdf");
    let saved = a.ok("pdf", json!({"path": folder.path().join("page.pdf")})).json();
    let bytes = std::fs::read(saved["saved_to"].as_str().unwrap()).unwrap();
    assert!(bytes.starts_with(b"%PDF") && saved["size_bytes"] == bytes.len());
}
