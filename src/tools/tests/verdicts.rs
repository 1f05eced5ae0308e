//! Every action ends in one verdict, which is taken from the page.

use serde_json::json;

use super::Rig;
use super::fake_page::{Document, press};
use crate::browser::outcome::Verdict::{self, Done, Failed, Refused, Unchanged, Waiting};
use crate::engine::{Event, NodeId, States};
use crate::error::ErrorKind::{self, *};
use crate::render::Reply;

fn rig() -> Rig {
    Rig::new(&[("button", "Go"), ("checkbox", "Agree"), ("link", "Twin"), ("link", "Twin")])
}

fn ending(reply: &Reply) -> (Option<Verdict>, Option<ErrorKind>) {
    (reply.facts.verdict, reply.facts.kind)
}

#[tokio::test(start_paused = true)]
async fn a_plain_click_is_judged_by_what_the_page_does() {
    type Row = (&'static str, fn(&mut Document), Verdict, Option<ErrorKind>);
    let rows: [Row; 7] = [
        ("nothing", |_| {}, Unchanged, None),
        ("a new line", |document| document.add("heading", "New"), Done, None),
        ("a new title", |document| document.title = "Other".into(), Done, None),
        ("the focus on itself", |document| document.focus = Some(NodeId(1)), Unchanged, None),
        ("the focus on another", |document| document.focus = Some(NodeId(2)), Done, None),
        ("no press", |document| document.press = Some(press(false, false)), Failed, Some(NotApplied)),
        ("no release", |document| document.press = Some(press(true, false)), Failed, Some(Moving)),
    ];
    for (what, change, verdict, kind) in rows {
        let rig = rig();
        rig.page.on_click(1, move |page| async move { page.change(change) });
        assert_eq!(ending(&rig.click("Go").await), (Some(verdict), kind), "{what}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_request_alone_is_a_reaction() {
    let rig = rig();
    rig.page.on_click(1, async |page| page.fetch("/save", 204, 50).await);
    let reply = rig.click("Go").await;
    assert_eq!(ending(&reply), (Some(Done), None));
    assert!(
        reply.text.ends_with("nothing changed; the page sent GET https://fake.test/save (204)"),
        "{}",
        reply.text
    );
}

#[tokio::test(start_paused = true)]
async fn a_wanted_state_is_read_back() {
    let (rig, check) = (rig(), json!({"name": "Agree", "checked": true}));
    rig.page.on_click(2, async |page| page.change(|document| document.add("heading", "Not allowed")));
    let refused_by_page = rig.call("click", check.clone()).await;
    assert_eq!(ending(&refused_by_page), (Some(Failed), Some(NotApplied)));
    assert_eq!(refused_by_page.facts.changes[0].text, "heading \"Not allowed\"");

    rig.page.on_click(2, async |page| page.change(|document| document.node(2).states = States::CHECKED));
    for _ in 0..2 {
        assert_eq!(ending(&rig.call("click", check.clone()).await), (Some(Done), None));
    }
    assert_eq!(rig.page.clicks(), [2, 2]);
}

#[tokio::test(start_paused = true)]
async fn what_sends_nothing_is_refused() {
    let rig = rig();
    rig.page.change(|document| document.node(2).states = States::DISABLED);
    for (tool, arguments, kind) in [
        ("click", json!({"name": "Agree"}), Disabled),
        ("click", json!({"name": "Twin"}), Ambiguous),
        ("click", json!({"name": "Nowhere"}), NotFound),
        ("click", json!({"name": "Go", "checked": true}), WrongTarget),
        ("click", json!({"name": "Go", "count": 9}), InvalidInput),
        ("press", json!({"key": "NoSuchKey"}), InvalidInput),
        ("back", json!({}), NotFound),
        ("dialog", json!({"accept": true}), NotFound),
    ] {
        assert_eq!(
            ending(&rig.call(tool, arguments.clone()).await),
            (Some(Refused), Some(kind)),
            "{tool} {arguments}"
        );
    }
    assert_eq!(rig.page.clicks(), [0; 0]);
    assert_eq!(ending(&rig.call("snapshot", json!({"offset": 99})).await), (None, Some(InvalidInput)));
}

#[tokio::test(start_paused = true)]
async fn a_scroll_at_its_end_is_unchanged() {
    assert_eq!(ending(&rig().call("scroll", json!({})).await), (Some(Unchanged), None));
}

#[tokio::test(start_paused = true)]
async fn a_dialog_makes_the_action_wait_and_its_answer_gives_the_verdict() {
    let rig = rig();
    rig.page.on_click(1, async |page| page.confirm("Sure?").await);
    let waiting = rig.click("Go").await;
    assert_eq!(ending(&waiting), (Some(Waiting), None));
    assert_eq!(waiting.facts.dialog.unwrap().message, "Sure?");
    assert_eq!(ending(&rig.click("Agree").await), (Some(Refused), Some(DialogOpen)));
    let answered = rig.call("dialog", json!({"accept": true})).await;
    assert_eq!((ending(&answered), answered.facts.target.unwrap().name.as_str()), ((Some(Done), None), "Go"));
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_the_input_is_a_failure_and_before_it_a_refusal() {
    let rig = rig();
    rig.page.on_click(1, async |page| page.emit(Event::Crashed));
    assert_eq!(ending(&rig.click("Go").await), (Some(Failed), Some(Crashed)));
    assert_eq!(ending(&rig.click("Go").await), (Some(Refused), Some(Crashed)));
}
