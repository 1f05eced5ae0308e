//! The `console` tool.

use serde_json::json;

use crate::harness::{Agent, Route, eventually};

on_every_engine!(
    messages_and_uncaught_errors_are_listed_with_their_source,
    level_and_limit_narrow_the_log,
    messages_of_a_cross_site_frame_are_listed,
    a_flooded_log_keeps_the_newest_and_counts_the_dropped,
);

mod own_scripts {
    use super::*;

    on_engines_with_layout!(
        an_error_from_a_watched_function_has_only_the_pages_frames,
        a_handler_that_jmcp_fires_has_only_its_own_frames,
        functions_that_the_page_has_replaced_are_not_called,
        reading_and_acting_log_nothing,
    );

    fn log(a: &Agent) -> String {
        a.ok("console", json!({"level": "debug"})).text
    }

    /// Each `:line:column` in the log.
    fn frames(log: &str) -> usize {
        regex::Regex::new(r":\d+:\d+").unwrap().find_iter(log).count()
    }

    fn an_error_from_a_watched_function_has_only_the_pages_frames(a: &Agent) {
        let page = "<script>const locate = () => navigator.geolocation.watchPosition();
            try { locate() } catch (error) { console.log(error.stack) }
            locate()</script>";
        let url = a.site.page("/map", page);
        a.ok("goto", json!({"url": url}));
        let log = log(a);
        assert_eq!(log.lines().count(), 2, "{log}");
        assert!(log.lines().all(|line| line.rsplit(' ').next().unwrap().starts_with(&url)), "{log}");
        assert_eq!(frames(log.lines().next().unwrap()), 2, "{log}");
    }

    fn a_handler_that_jmcp_fires_has_only_its_own_frames(a: &Agent) {
        let page = "<select aria-label=Tea onchange='console.log(Error().stack)'><option>Green<option>Black</select>";
        a.ok("goto", json!({"url": a.site.page("/", page)}));
        a.ok("select", json!({"name": "Tea", "values": ["Black"]}));
        assert_eq!(frames(&log(a)), 1, "{}", log(a));
    }

    fn functions_that_the_page_has_replaced_are_not_called(a: &Agent) {
        let page = "<script>JSON.stringify = navigator.permissions.query = () => console.log('called');</script>
            <button onclick='navigator.geolocation.watchPosition(() => {}, () => {}), print()'>Print</button>";
        a.ok("goto", json!({"url": a.site.page("/", page)}));
        a.click("Print").has("pdf").lacks("uncaught");
        assert_eq!(log(a), "No messages.");
    }

    fn reading_and_acting_log_nothing(a: &Agent) {
        let page =
            "<!doctype html><link rel=icon href=data:,><input type=date aria-label=Day><a href=#end>Down</a>
            <div style='content-visibility: hidden'><p>Folded</p></div>";
        for policy in ["base-uri 'none'", "sandbox"] {
            let url = a.site.route("/", Route::body(page).header("content-security-policy", policy));
            a.ok("goto", json!({"url": url}));
            a.refused("type", json!({"name": "Day", "text": "soon"}));
            a.click("Down");
            a.ok("screenshot", json!({"full_page": true}));
            assert_eq!(log(a), "No messages.", "{policy}");
        }
    }

    #[test]
    fn the_pages_own_blocked_code_is_still_reported() {
        Agent::run("chromium", "blocked_code", |a| {
            let page = "<select aria-label=Tea onchange=brew()><option>Green<option>Black</select>";
            for (policy, said) in
                [("script-src 'none'", "inline event handler"), ("sandbox", "Blocked script")]
            {
                let url = a.site.route("/", Route::body(page).header("content-security-policy", policy));
                a.ok("goto", json!({"url": url}));
                a.ok("select", json!({"name": "Tea", "values": ["Black"]}));
                a.ok("console", json!({"this_page": true})).has(said);
            }
        });
    }
}

fn messages_and_uncaught_errors_are_listed_with_their_source(a: &Agent) {
    a.open("effects/chatty");
    a.click("Fail");
    let log = a.ok("console", json!({})).has("kettle on 3").has("cups").has("warning \"low on milk\"").text;
    let last = log.lines().last().unwrap();
    assert!(last.starts_with("uncaught") && last.contains("pot overflowed"), "{log}");
    assert!(log.lines().all(|line| line.contains("chatty.html")), "{log}");
}

fn level_and_limit_narrow_the_log(a: &Agent) {
    a.open("effects/chatty");
    a.ok("console", json!({"level": "warning"})).has("low on milk").has("no biscuits").lacks("kettle");
    a.ok("console", json!({"limit": 1})).has("no biscuits").has("2 earlier").lacks("low on milk");
}

fn messages_of_a_cross_site_frame_are_listed(a: &Agent) {
    let url =
        a.site.page("/kitchen", "<title>Kitchen</title><iframe src='@away/effects/chatty.html'></iframe>");
    a.ok("goto", json!({"url": url}));
    a.click("Fail").has("pot overflowed");
    a.ok("console", json!({})).has("no biscuits");
}

fn a_flooded_log_keeps_the_newest_and_counts_the_dropped(a: &Agent) {
    a.open("effects/counter");
    a.evaluate("for (let n = 1; n <= 1050; n++) console.log('drip ' + n)");
    let whole = || Some(a.ok("console", json!({}))).filter(|log| log.text.contains("drip 1050"));
    eventually("the last message", whole).has("50 older messages dropped");
}
