//! A reply's text and its facts say the same, within their budgets, and neither shows a secret.

use serde_json::json;

use super::Rig;
use crate::browser::Options;
use crate::content::text::EFFECT_CHARS;
use crate::engine::States;
use crate::policy::secrets::Secrets;
use crate::tools::{self, CallOptions};

#[tokio::test(start_paused = true)]
async fn an_effect_as_text_and_as_facts() {
    let rig = Rig::new(&[("button", "Go"), ("checkbox", "Agree"), ("link", "Old")]);
    rig.page.change(|document| document.node(2).states = States::CHECKED);
    rig.snapshot().await;
    rig.page.on_click(1, async |page| {
        page.fetch("/save?token=abc", 500, 20).await;
        page.change(|document| {
            document.node(2).states = States::empty();
            document.remove(3);
            document.add("button", "Retry [e1]");
        });
    });
    let reply = rig.click("Go").await;
    assert_eq!(
        reply.text,
        r#"clicked button "Go" [e1]
failed request: GET https://fake.test/save?token=*** 500
~ checkbox "Agree" [e2] (no longer checked)
+ button "Retry [e1\]" [e4]
- link "Old" [e3]"#
    );
    assert_eq!(
        json!(reply.facts),
        json!({
            "verdict": "done",
            "target": {"ref": "e1", "role": "button", "name": "Go"},
            "changes": [
                {"kind": "changed", "text": "checkbox \"Agree\" [e2] (no longer checked)", "ref": "e2"},
                {"kind": "added", "text": r#"button "Retry [e1\]" [e4]"#, "ref": "e4"},
                {"kind": "removed", "text": "link \"Old\" [e3]", "ref": "e3"},
            ],
            "notes": ["failed request: GET https://fake.test/save?token=*** 500"],
            "page": {"tab_id": "t1", "url": "https://fake.test/", "title": "Fake", "status": null},
        })
    );
}

#[tokio::test(start_paused = true)]
async fn a_long_effect_is_cut_and_says_where_it_goes_on() {
    let rig = Rig::new(&[("button", "Go")]);
    rig.page.on_click(1, async |page| {
        page.change(|document| {
            (0..500).for_each(|number| document.add("heading", &format!("Result {number}")))
        })
    });
    let reply = rig.click("Go").await;
    let shown = reply.facts.changes.len();
    assert!(reply.text.chars().count() <= EFFECT_CHARS && shown > 80);
    assert!(reply.text.ends_with(&format!(
        "… {} more changed lines: snapshot offset={}",
        500 - shown,
        shown + 1
    )));
}

#[tokio::test(start_paused = true)]
async fn no_part_of_a_reply_shows_a_secret() {
    let secrets = Secrets::parse(b"KEY=plover").unwrap().into();
    let lines = [("button", "Send plover"), ("link", "plover one"), ("link", "plover two")];
    let rig = Rig::with(Options { secrets, ..Options::usual().unwrap() }, &lines);
    rig.page.on_click(1, async |page| {
        page.confirm("Send plover?").await;
        page.change(|document| {
            document.title = "plover".into();
            document.add("heading", "Sent plover");
        });
    });
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("click", json!({"name": "plover"})),
        ("batch", json!({"steps": [{"tool": "click", "args": {"name": "Send…"}}]})),
        ("dialog", json!({"accept": true})),
        ("plover", json!({})),
    ] {
        let options = CallOptions { wants_data: true, ..CallOptions::default() };
        let all = format!("{:?}", tools::call_with(&rig.client, tool, arguments, options).await);
        assert!(all.contains("{{KEY}}") && !all.contains("plover"), "{all}");
    }
}
