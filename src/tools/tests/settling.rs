//! An action waits for what it was seen to start, and for nothing else.

use serde_json::json;
use tokio::time::sleep;

use super::{Rig, ms};
use crate::timing::TIMING;

fn rig() -> Rig {
    Rig::new(&[("button", "Go"), ("heading", "Idle")])
}

#[tokio::test(start_paused = true)]
async fn a_prompt_change_is_not_lingered_over() {
    let rig = rig();
    rig.page.on_click(1, async |page| page.change(|document| document.node(2).name = "Busy".into()));
    let (reply, took) = rig.timed_click("Go").await;
    assert_eq!(reply.text, "clicked button \"Go\" [e1]\n~ heading \"Busy\"");
    assert!(took < TIMING.settle_quiet, "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_debounced_change_is_caught_and_a_later_one_is_left_to_wait() {
    for (delay, is_caught) in [(300, true), (600, false)] {
        let rig = rig();
        rig.page.on_click(1, move |page| async move {
            sleep(ms(delay)).await;
            page.change(|document| document.add("heading", "Late"));
        });
        let (reply, took) = rig.timed_click("Go").await;
        assert_eq!(reply.text.contains("Late"), is_caught, "{}", reply.text);
        assert!(took < TIMING.linger + TIMING.settle_quiet, "{took:?}");
        assert_eq!(rig.call("wait", json!({"text": "Late"})).await.text.contains("+ heading"), !is_caught);
    }
}

#[tokio::test(start_paused = true)]
async fn a_chain_of_requests_is_followed_to_its_end() {
    let rig = rig();
    rig.page.on_click(1, async |page| {
        page.fetch("/first", 200, 900).await;
        page.fetch("/second", 200, 900).await;
        page.change(|document| document.add("heading", "Loaded"));
    });
    let (reply, took) = rig.timed_click("Go").await;
    assert!(reply.text.ends_with("+ heading \"Loaded\""), "{}", reply.text);
    assert!(took < ms(1800) + TIMING.linger, "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_request_that_outlasts_the_limit_is_named() {
    let rig = rig();
    rig.page.on_click(1, async |page| page.fetch("/slow", 200, 60_000).await);
    let (reply, took) = rig.timed_click("Go").await;
    assert_eq!(reply.facts.notes, ["still loading: GET https://fake.test/slow"]);
    assert!((TIMING.settle_limit..TIMING.settle_limit + ms(100)).contains(&took), "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_loading_notice_is_waited_out() {
    let rig = rig();
    rig.page.on_click(1, async |page| {
        page.change(|document| document.node(2).name = "Saving…".into());
        sleep(ms(2000)).await;
        page.change(|document| document.node(2).name = "Saved".into());
    });
    assert!(rig.click("Go").await.text.ends_with("~ heading \"Saved\""));
}

#[tokio::test(start_paused = true)]
async fn a_request_from_before_the_action_is_not_waited_for() {
    let rig = rig();
    let page = rig.page.clone();
    tokio::spawn(async move { page.fetch("/poll", 200, 60_000).await });
    sleep(ms(10)).await;
    let (reply, took) = rig.timed_click("Go").await;
    assert!(reply.facts.notes.is_empty() && took < 2 * TIMING.linger, "{took:?}: {}", reply.text);
}

#[tokio::test(start_paused = true)]
async fn a_target_that_is_enabled_late_is_waited_for() {
    let rig = rig();
    let page = rig.page.clone();
    page.change(|document| document.node(1).states = crate::engine::States::DISABLED);
    tokio::spawn(async move {
        sleep(TIMING.actionability - ms(200)).await;
        page.change(|document| document.node(1).states = crate::engine::States::empty());
    });
    assert!(!rig.click("Go").await.is_error());
    assert_eq!(rig.page.clicks(), [1]);
}
