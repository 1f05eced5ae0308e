//! The main content of a page, as Markdown.

use serde_json::json;

use crate::harness::Agent;

fn paragraphs(numbers: std::ops::Range<usize>) -> String {
    let text = "Пчёлы зимуют в клубе, и чем сильнее мороз, тем плотнее он становится. Корма им нужно немного, но он должен быть рядом.";
    numbers.map(|number| format!("<p>Часть {number}: {text}</p>")).collect()
}

fn call_for(agent: &Agent, content: &str) -> serde_json::Value {
    let html = format!(
        "<meta charset=utf-8><nav><a href=/shop>Магазин</a></nav><h1>Зимовка</h1>{content}<footer>Реквизиты</footer>"
    );
    json!({"url": agent.site.page("/page", &html), "main": true})
}

fn main_keeps_a_thread_to_its_last_post(agent: &Agent) {
    let post = |name, text: &str| {
        format!("<div class=comment><a class=author href=/u>{name}</a><div>{text}</div></div>")
    };
    let posts = [post("Анна", &paragraphs(0..6)), post("Борис", &paragraphs(6..8)), post("李明", "谢谢")];
    agent
        .ok("markdown", call_for(agent, &posts.concat()))
        .has("# Зимовка")
        .has("Часть 7:")
        .has("[李明]")
        .has("谢谢")
        .lacks("Магазин")
        .lacks("Реквизиты")
        .lacks("left out");
}

fn main_says_when_it_leaves_out_most_of_the_page(agent: &Agent) {
    let (story, comments) = (paragraphs(0..6), paragraphs(6..30));
    let content =
        format!("<article>{story}<p>Follow the label.</p></article><div id=comments>{comments}</div>");
    agent
        .ok("markdown", call_for(agent, &content))
        .has("Follow the label.")
        .lacks("Часть 29:")
        .has("main left out")
        .has("Omit main");
    agent.ok("markdown", json!({})).has("Часть 29:").lacks("left out");
}

on_every_engine!(main_keeps_a_thread_to_its_last_post, main_says_when_it_leaves_out_most_of_the_page);
