//! An answer waits for what the action started, and for nothing else.
//!
//! An answer that ran into the settling limit says "still loading", which is how these tests tell a prompt
//! answer from a late one without a clock.

use serde_json::json;

use crate::harness::{Agent, Client, Route, Site, eventually, ref_of};

on_every_engine!(
    a_dialog_that_follows_its_backdrop_is_in_the_effect,
    a_chain_of_requests_is_waited_for,
    a_client_side_route_is_told_with_its_url_and_content,
    a_body_that_the_page_never_reads_is_not_waited_for,
    the_first_event_of_a_new_stream_is_in_the_effect,
    a_request_that_outlasts_the_limit_is_named_and_wait_tells_the_rest,
    an_app_that_draws_after_load_is_in_the_page_answer,
    a_saving_notice_is_waited_out,
    a_reaction_that_follows_a_long_task_is_in_the_effect,
    streams_polls_and_stuck_loads_do_not_hold_up_an_action,
    redirects_by_server_and_script_are_followed_to_the_end,
    a_form_answered_with_no_content_leaves_the_page_and_its_refs,
    a_page_that_is_slow_to_come_is_told_by_wait,
    wait_returns_when_each_kind_of_condition_holds,
    wait_that_times_out_names_the_condition,
    a_long_poll_that_is_renewed_during_an_action_does_not_hide_its_news,
);

const UNSETTLED: &str = "still loading";

fn event_stream(data: &str) -> Route {
    Route::body(format!("data: {data}\n\n")).header("content-type", "text/event-stream").endless()
}

fn a_chain_of_requests_is_waited_for(a: &Agent) {
    a.site.route("/where", Route::body("/tides").after(400));
    a.site.route("/tides", Route::body("High water 06:12").after(400));
    a.open("settling/fetcher");
    a.click("Get tides").has("High water 06:12").lacks(UNSETTLED);
}

fn a_client_side_route_is_told_with_its_url_and_content(a: &Agent) {
    a.site.route("/phase", Route::body("Waxing gibbous").after(450));
    a.open("settling/fetcher");
    a.click("Moon phases").has("Waxing gibbous").has(&format!("{}/moon", a.site.home));
}

fn a_body_that_the_page_never_reads_is_not_waited_for(a: &Agent) {
    a.site.route("/receipt", Route::body("ok"));
    a.open("settling/fetcher");
    a.click("Mark as read").has("Marked").lacks(UNSETTLED);
}

fn the_first_event_of_a_new_stream_is_in_the_effect(a: &Agent) {
    a.site.route("/events", event_stream("Ebbing now").after(100));
    a.open("settling/fetcher");
    a.click("Follow live").has("Ebbing now");
}

fn a_request_that_outlasts_the_limit_is_named_and_wait_tells_the_rest(a: &Agent) {
    a.site.route("/where", Route::body("/tides").held());
    a.site.route("/tides", Route::body("Low water 12:30"));
    a.open("settling/fetcher");
    a.click("Get tides").has(UNSETTLED).has("/where");
    a.site.release();
    a.ok("wait", json!({"text": "Low water"})).has("Low water 12:30").lacks("Moon phases");
}

fn an_app_that_draws_after_load_is_in_the_page_answer(a: &Agent) {
    a.site.route("/greeting", Route::body("Good morrow").after(200));
    a.open("settling/late_app").has("Good morrow");
}

fn a_saving_notice_is_waited_out(a: &Agent) {
    a.open("settling/notice");
    a.click("Sync").has("Up to date");
}

fn streams_polls_and_stuck_loads_do_not_hold_up_an_action(a: &Agent) {
    a.site.route("/never", Route::body("").held());
    a.site.route("/events", event_stream("hello"));
    a.site.route("/wind", Route::body("").after(150));
    a.open("settling/restless").has("Ring the bell");
    eventually("some polling", || (a.evaluate("polls").as_u64() > Some(8)).then_some(()));
    a.click("Ring the bell").has("Ding").lacks(UNSETTLED).lacks("knots");
    a.saw(&["rung"]);
}

fn redirects_by_server_and_script_are_followed_to_the_end(a: &Agent) {
    a.site.route("/post", Route::body("").status(303).header("location", "/again").after(100));
    let bounce = format!("{}/settling/bounce.html", a.site.away);
    a.site.route("/again", Route::body("").status(302).header("location", &bounce));
    a.site.route("/home", Route::body("<title>Home</title><h1>Posted at last</h1>").after(300));
    a.open("settling/posting");
    a.click("Post it").has("Posted at last").has("/home");
}

fn a_form_answered_with_no_content_leaves_the_page_and_its_refs(a: &Agent) {
    a.site.route("/post", Route::body("").status(204));
    let stay = ref_of(&a.open("settling/posting").text, "Stay here");
    a.click("Post it").has("204").lacks(UNSETTLED).lacks("failed");
    a.click_on_ref(&stay);
    a.saw(&["stayed"]);
}

fn a_page_that_is_slow_to_come_is_told_by_wait(a: &Agent) {
    a.site.route("/post", Route::body("<title>Receipt</title><h1>Thank you</h1>").held());
    a.open("settling/posting");
    a.click("Post it").has("not arrived yet");
    a.site.release();
    a.ok("wait", json!({})).has("Thank you");
}

fn wait_returns_when_each_kind_of_condition_holds(a: &Agent) {
    a.site.route("/job", Route::body("").after(300));
    for condition in [
        json!({"text": "Report ready"}),
        json!({"text_gone": "Queued"}),
        json!({"selector": "a.result"}),
        json!({"url": "/jobs/*/done"}),
    ] {
        a.open("settling/job");
        a.evaluate("void start()");
        a.ok("wait", condition).has("link \"Report ready\" [e");
    }
}

fn wait_that_times_out_names_the_condition(a: &Agent) {
    a.open("settling/job");
    a.refused("wait", json!({"text": "Report ready", "timeout_ms": 100})).has("Report ready");
    a.refused("wait", json!({"text_gone": "Queued", "timeout_ms": 100})).has("still there");
}

fn a_long_poll_that_is_renewed_during_an_action_does_not_hide_its_news(a: &Agent) {
    a.site.route("/poll/1", Route::body("Message delivered").held());
    a.site.route("/poll/2", Route::body("").after(600_000));
    a.site.route("/say", Route::body("").after(500));
    a.open("settling/long_poll").has("No messages");
    let click = a.begin("click", json!({"name": "Send the message"}));
    eventually("the post", || a.site.requests().iter().any(|line| line == "POST /say").then_some(()));
    a.site.release();
    click.reply().succeeded().has("Message delivered");
}

fn a_dialog_that_follows_its_backdrop_is_in_the_effect(a: &Agent) {
    a.open("settling/backdrop_first");
    a.click("Cancel the order").has("Really cancel?").has("Keep it");
}

#[test]
fn a_popup_that_opens_frames_after_its_button_changed_is_in_the_effect() {
    let (client, site) = (Client::serve(&[]), Site::start());
    let page = "<button aria-expanded=false>Sizes</button><p hidden>Small or large</p><script>
        document.querySelector('button').onclick = async ({ target }) => {
            target.ariaExpanded = true;
            for (let step = 0; step < 3; step++) await new Promise(requestAnimationFrame);
            target.nextSibling.hidden = false;
        }</script>";
    client.call("goto", json!({"url": site.page("/", page)}));
    client.call("click", json!({"name": "Sizes"})).has("Small or large");
}

fn a_reaction_that_follows_a_long_task_is_in_the_effect(a: &Agent) {
    let page = "<button onclick='setTimeout(reckon, 80)'>Reckon</button><p id=sum></p><script>
        function reckon() {
            for (const end = Date.now() + 500; Date.now() < end; );
            setTimeout(() => (sum.textContent = 'Comes to 42'), 60);
        }</script>";
    a.ok("goto", json!({"url": a.site.page("/", page)}));
    a.click("Reckon").has("Comes to 42");
}
