//! A ref leads to the element that the agent saw, or to an error.

use serde_json::json;

use super::Rig;
use crate::error::ErrorKind;
use crate::render::Reply;

async fn seen() -> Rig {
    let rig = Rig::new(&[("button", "Save"), ("link", "Help")]);
    assert!(rig.snapshot().await.ends_with("button \"Save\" [e1]\nlink \"Help\" [e2]"));
    rig
}

async fn click_save(rig: &Rig) -> Reply {
    rig.call("click", json!({"ref": "e1"})).await
}

#[tokio::test(start_paused = true)]
async fn a_ref_keeps_its_number_and_no_number_is_given_twice() {
    let rig = seen().await;
    rig.page.change(|document| {
        document.remove(1);
        document.add("button", "Undo");
    });
    assert!(rig.snapshot().await.ends_with("link \"Help\" [e2]\nbutton \"Undo\" [e3]"));
}

#[tokio::test(start_paused = true)]
async fn a_renamed_element_is_refused_until_its_new_name_has_been_shown() {
    let rig = seen().await;
    rig.page.change(|document| document.node(1).name = "Delete".into());
    let reply = click_save(&rig).await;
    assert_eq!(
        (reply.facts.kind, reply.facts.target.unwrap().name.as_str()),
        (Some(ErrorKind::Stale), "Delete")
    );
    assert_eq!(rig.page.clicks(), [0; 0]);
    assert!(!click_save(&rig).await.is_error());
}

#[tokio::test(start_paused = true)]
async fn a_redrawn_element_is_used_only_if_it_has_no_lookalike() {
    for (copies, clicks) in [(1, vec![3]), (2, vec![])] {
        let rig = seen().await;
        rig.page.change(|document| {
            document.remove(1);
            (0..copies).for_each(|_| document.add("button", "Save"));
        });
        let reply = click_save(&rig).await;
        assert_eq!(rig.page.clicks(), clicks);
        assert_eq!(reply.text.starts_with("clicked button \"Save\" [e1]"), copies == 1, "{}", reply.text);
        assert_eq!(reply.facts.candidates.len(), if copies == 1 { 0 } else { 2 });
    }
}

#[tokio::test(start_paused = true)]
async fn a_line_that_was_cut_off_has_no_ref() {
    let names: Vec<_> = (1..=50).map(|number| format!("Button {number}")).collect();
    let rig = Rig::new(&names.iter().map(|name| ("button", name.as_str())).collect::<Vec<_>>());
    let shown = rig.call("snapshot", json!({"max_chars": 400})).await.text.matches("[e").count();
    assert!((1..50).contains(&shown));
    assert!(!rig.call("click", json!({"ref": format!("e{shown}")})).await.is_error());
    let next = rig.call("click", json!({"ref": format!("e{}", shown + 1)})).await;
    assert_eq!(next.facts.kind, Some(ErrorKind::NotFound));
}
