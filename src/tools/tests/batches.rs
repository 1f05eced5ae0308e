//! A batch's steps take the same path as single calls: the same policy, and one deadline.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Rig, ms};
use crate::browser::Options;
use crate::browser::outcome::Verdict;
use crate::engine::Event;
use crate::error::ErrorKind;
use crate::tools;

const LIMIT: Duration = Duration::from_secs(5);
const BUTTONS: &[(&str, &str)] = &[("button", "Ask"), ("button", "Next")];

fn rig() -> Rig {
    let rig = Rig::with(Options { timeout: LIMIT, ..Options::usual().unwrap() }, BUTTONS);
    rig.page.on_click(1, async |page| page.confirm("Sure?").await);
    rig
}

fn click(name: &str) -> Value {
    json!({"tool": "click", "args": {"name": name}})
}

fn pause(milliseconds: u64) -> Value {
    json!({"tool": "wait", "args": {"timeout_ms": milliseconds}})
}

#[tokio::test(start_paused = true)]
async fn a_tool_that_is_not_offered_is_no_step_either() {
    let tools = tools::offer(&["click".into(), "batch".into()]).unwrap();
    let rig = Rig::with(Options { tools, ..Options::usual().unwrap() }, BUTTONS);
    let evaluate = json!({"tool": "evaluate", "args": {"expression": "1"}});
    let reply = rig.call("batch", json!({"steps": [click("Next"), evaluate]})).await;
    assert_eq!(
        reply.text,
        "Nothing was run. In step 2, There is no tool \"evaluate\". There are: click, batch."
    );
    assert_eq!((reply.facts.kind, rig.page.clicks()), (Some(ErrorKind::Blocked), vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_is_answered_late_costs_the_batch_no_time() {
    let rig = rig();
    let waiting = rig.call("batch", json!({"steps": [click("Ask"), click("Next"), click("Next")]})).await;
    assert_eq!((waiting.facts.verdict, waiting.facts.steps_not_run), (Some(Verdict::Waiting), vec![2, 3]));
    assert!(waiting.text.contains("waits in step 1 (click). Not run yet: steps 2 to 3"), "{}", waiting.text);
    sleep(100 * LIMIT).await;
    let done = rig.call("dialog", json!({"accept": true})).await;
    assert_eq!(
        (done.facts.verdict, rig.page.clicks()),
        (Some(Verdict::Done), vec![1, 2, 2]),
        "{}",
        done.text
    );
}

#[tokio::test(start_paused = true)]
async fn the_time_before_a_dialog_still_counts_after_it() {
    let rig = rig();
    let never = json!({"tool": "wait", "args": {"text": "Never"}});
    rig.call("batch", json!({"steps": [pause(3000), click("Ask"), never, click("Next")]})).await;
    sleep(100 * LIMIT).await;
    let resumed = Instant::now();
    let reply = rig.call("dialog", json!({"accept": true})).await;
    assert_eq!(
        (reply.facts.kind, reply.facts.steps_not_run),
        (Some(ErrorKind::Timeout), vec![4]),
        "{}",
        reply.text
    );
    assert!((ms(1500)..ms(2000)).contains(&resumed.elapsed()), "{:?}", resumed.elapsed());
}

#[tokio::test(start_paused = true)]
async fn steps_that_a_persons_answer_drops_are_told() {
    let rig = rig();
    rig.call("batch", json!({"steps": [click("Ask"), click("Next")]})).await;
    rig.page.close_dialog();
    let next = rig.call("wait", json!({})).await;
    assert!(next.text.contains("so step 2 (click) did not run"), "{}", next.text);
    assert_eq!(rig.page.clicks(), [1]);
}

#[tokio::test(start_paused = true)]
async fn a_tab_that_closes_before_the_last_step_fails_the_batch() {
    for (steps, verdict) in
        [(vec![click("Next")], Verdict::Done), (vec![click("Next"), click("Ask")], Verdict::Failed)]
    {
        let rig = rig();
        rig.page.on_click(2, async |page| page.emit(Event::Closed));
        assert_eq!(rig.call("batch", json!({"steps": steps})).await.facts.verdict, Some(verdict));
    }
}

#[tokio::test(start_paused = true)]
async fn a_batch_is_refused_only_if_it_has_sent_nothing() {
    let snapshot = json!({"tool": "snapshot"});
    for (steps, verdict) in [
        (vec![snapshot, click("Nowhere")], Verdict::Refused),
        (vec![click("Next"), click("Nowhere")], Verdict::Failed),
        (vec![click("Next"), click("Next")], Verdict::Unchanged),
        (vec![click("Ask"), json!({"tool": "dialog", "args": {"accept": true}})], Verdict::Done),
    ] {
        let reply = rig().call("batch", json!({"steps": steps})).await;
        assert_eq!((reply.facts.verdict, reply.facts.steps.len()), (Some(verdict), 2), "{}", reply.text);
    }
}
