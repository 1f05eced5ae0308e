//! Fixtures whose truth is known, reworded. With its target a call is right, and with a near miss in its place it is refused.
//!
//! `JMCP_TEST_SEED` gives other pages.

use serde_json::Value;

use super::rewording::Rewording;
use crate::harness::Agent;
use crate::web::show;

on_every_engine!(reworded_names_and_rows_are_right_or_refused);

mod with_layout {
    on_engines_with_layout!(reworded_lists_and_switches_are_right_or_refused);

    fn reworded_lists_and_switches_are_right_or_refused(a: &super::Agent) {
        super::try_all(a, super::DRAWN);
        super::a_drawn_switch_is_left_alone(a);
    }
}

/// The fixture, the tool, its arguments, the word that a near miss replaces, and what the page then reports.
type Case = (&'static str, &'static str, &'static str, &'static str, &'static str);

const PLAIN: &[Case] = &[
    ("evidence/staff", "click", r#"{"name": "Allow"}"#, "Allow", "allowed"),
    ("evidence/staff", "click", r#"{"name": "Publish"}"#, "Publish", "shared"),
    ("evidence/staff", "click", r#"{"name": "Remind", "checked": true}"#, "Remind", "reminded true"),
    ("evidence/staff", "click", r#"{"name": "Dismiss", "within": "Kim"}"#, "Kim", "second"),
    ("evidence/staff", "click", r#"{"name": "Dismiss", "within": "Ann"}"#, "Dismiss", "first"),
    ("evidence/staff", "click", r#"{"name": "Hire", "within": "Cook"}"#, "Cook", "cook"),
    (
        "evidence/staff",
        "select",
        r#"{"name": "Grade", "within": "Kim", "values": ["Senior"]}"#,
        "Senior",
        "second grade",
    ),
    ("refs/names", "click", r#"{"name": "Fold"}"#, "Fold", "inner"),
    ("refs/rows", "click", r#"{"name": "Discard", "within": "Chard"}"#, "Chard", "discard Chard"),
    ("controls/lists", "select", r#"{"name": "Knot", "values": ["Bend"]}"#, "Bend", "Bend"),
];
const DRAWN: &[Case] = &[
    ("evidence/staff", "click", r#"{"name": "Inbox"}"#, "Inbox", "inbox"),
    ("evidence/staff", "type", r#"{"name": "Nickname", "text": "abc"}"#, "Nickname", "nickname"),
    ("controls/lists", "select", r#"{"name": "Grain", "values": ["Spelt"]}"#, "Spelt", "Spelt"),
    ("controls/lists", "select", r#"{"name": "Cheese", "values": ["Feta"]}"#, "Feta", "Feta"),
    ("controls/lists", "select", r#"{"name": "River", "values": ["Meuse"]}"#, "Meuse", "Meuse"),
];
const ROUNDS: u64 = 2;

fn seeds(case: u64) -> impl Iterator<Item = u64> {
    let base = std::env::var("JMCP_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    (0..ROUNDS).map(move |round| base * 1000 + case * ROUNDS + round)
}

fn source(fixture: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{fixture}.html", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn reworded_names_and_rows_are_right_or_refused(a: &Agent) {
    try_all(a, PLAIN);
}

fn try_all(a: &Agent, cases: &[Case]) {
    let mut hits = Vec::new();
    for (number, (fixture, tool, arguments, word, hit)) in (0..).zip(cases) {
        for seed in seeds(number) {
            let mut words = Rewording::new(seed);
            let (page, word) = (words.page(&source(fixture)), words.text(word));
            let arguments: Value = serde_json::from_str(&words.text(arguments)).unwrap();
            let near = words.near_miss(&word, arguments["within"] != word);
            println!("seed {seed}: {tool} {arguments} on {fixture}, first with {near:?} for {word:?}");
            show(a, &page.replace(&word, &near));
            a.refused(tool, arguments.clone()).has(&near);
            show(a, &page);
            a.ok(tool, arguments);
            hits.push(words.text(hit));
            a.saw(&hits.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }
}

fn a_drawn_switch_is_left_alone(a: &Agent) {
    let before = a.site.hits();
    for seed in seeds(100) {
        let mut words = Rewording::new(seed);
        show(a, &words.page(&source("evidence/staff")));
        a.refused("click", serde_json::json!({"selector": "#share", "checked": words.dice.bool()}));
    }
    // A press would have been reported before this one.
    a.ok("click", serde_json::json!({"selector": "button", "nth": 1}));
    a.saw(&before.iter().map(String::as_str).chain(["allowed"]).collect::<Vec<_>>());
}
