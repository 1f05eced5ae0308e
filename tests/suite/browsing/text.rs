//! The page as Markdown and as links.

use regex::Regex;
use serde_json::json;

use crate::harness::Agent;

fn markdown_is_the_rendered_page(agent: &Agent) {
    let page = agent
        .ok("markdown", json!({"url": agent.site.fixture("reading/article")}))
        .has("# Keeping bees")
        .has(&format!("[hive guide]({}/guides/hives.html)", agent.site.home))
        .has("```python\nprint(sum(kilos))\n```")
        .has("Added by script")
        .has("Site footer")
        .lacks("Hidden advertisement")
        .lacks("getElementById");
    for shape in [r"\| *May *\| *31 *\|", r"(?m)^[-*] +Feeder\n+ +[-*] +Lid"] {
        assert!(Regex::new(shape).unwrap().is_match(&page.text), "{shape} is missing from:\n{}", page.text);
    }
}

fn main_query_and_targets_narrow_the_markdown(agent: &Agent) {
    agent.open("reading/article");
    agent.ok("markdown", json!({"main": true})).has("heavy syrup").lacks("Site shop").lacks("Site footer");
    agent.ok("markdown", json!({"query": "syrup"})).has("Feeding").has("heavy syrup").lacks("Weigh each");
    agent.ok("markdown", json!({"selector": "#kit"})).has("Feeder").lacks("syrup");
}

fn markdown_takes_in_frames_and_shadow_roots(agent: &Agent) {
    agent
        .ok("markdown", json!({"url": agent.site.fixture("reading/frames")}))
        .has(&format!("[Link near]({}/reading/target.html)", agent.site.home))
        .has(&format!("[Link far]({}/reading/target.html)", agent.site.away))
        .lacks("Unseen button");
    agent
        .ok("markdown", json!({"url": agent.site.fixture("reading/shadow")}))
        .has("Text in open")
        .has("Text in closed")
        .has("Slotted words")
        .lacks("Unslotted");
}

fn the_parts_of_long_markdown_add_up_to_the_whole(agent: &Agent) {
    let html: String = (0..900).map(|n| format!("<p>Verse {n} of the ballad, naïve 𝄞</p>")).collect();
    agent.ok("goto", json!({"url": agent.site.page("/ballad", &html)}));
    let first = agent.ok("markdown", json!({})).text;
    assert!(first.chars().count() <= 20_000);
    let (shown, note) = first.rsplit_once('\n').unwrap();
    let rest = agent.ok("markdown", json!({"offset": note.split_once("offset=").unwrap().1})).text;
    assert_eq!(
        format!("{shown}\n{rest}"),
        agent.ok("markdown", json!({"max_chars": 0})).has("Verse 899").text
    );
}

fn deep_nesting_keeps_its_text(agent: &Agent) {
    let html = format!("{}The innermost doll", "<div><span>".repeat(200));
    agent.ok("markdown", json!({"url": agent.site.page("/dolls", &html)})).has("The innermost doll");
    agent.snapshot().has("The innermost doll");
}

fn links_are_absolute_and_paged(agent: &Agent) {
    let html: String = (0..60).map(|n| format!("<a href=item/{n}> Item\n{n} </a>")).collect();
    let first = agent.ok("links", json!({"url": agent.site.page("/shelf/", &html)})).json();
    assert_eq!(first["links"].as_array().unwrap().len(), 50);
    assert_eq!(first["pagination"]["total"], 60);
    assert_eq!(first["pagination"]["has_more"], true);
    assert_eq!(
        agent.ok("links", json!({"offset": 59, "limit": 5})).json(),
        json!({
            "links": [{"url": format!("{}/shelf/item/59", agent.site.home), "text": "Item 59"}],
            "pagination": {"total": 60, "offset": 59, "limit": 5, "has_more": false},
        })
    );
}

fn links_come_from_every_frame(agent: &Agent) {
    let found = agent.ok("links", json!({"url": agent.site.fixture("reading/frames")})).json();
    let link = |origin, text| json!({"url": format!("{origin}/reading/target.html"), "text": text});
    assert_eq!(
        found["links"],
        json!([link(&agent.site.home, "Link near"), link(&agent.site.away, "Link far")])
    );
}

on_every_engine!(
    markdown_is_the_rendered_page,
    main_query_and_targets_narrow_the_markdown,
    markdown_takes_in_frames_and_shadow_roots,
    the_parts_of_long_markdown_add_up_to_the_whole,
    deep_nesting_keeps_its_text,
    links_are_absolute_and_paged,
    links_come_from_every_frame,
);
