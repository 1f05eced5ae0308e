//! What a page only draws.

use serde_json::json;

use crate::harness::Agent;
use crate::web::show;

on_engines_with_layout!(
    a_state_that_is_only_drawn_is_guessed,
    only_the_part_of_a_row_that_responds_has_the_ref
);

fn a_state_that_is_only_drawn_is_guessed(a: &Agent) {
    let page = show(
        a,
        "<style>.mail { cursor: pointer } .w7 { font-weight: 700 } .b2 { background: tan }</style>
        <div onclick='event.target.classList.add(`mail--selected`)'>
        <div class='mail is-unread'>Ada</div><div class='mail inactive'>Bo</div><div class='mail active:grow'>Cy</div></div>
        <p><button class=w7>Day</button><button>Week</button><button>Month</button>
        <p><button>Left</button><button class=b2>Middle</button><button>Right</button>
        <p><button onclick='this.className = `post-button bookmarked`'>Keep</button>
        <p><button title=Mute>🔕</button>",
    );
    let guesses: Vec<_> = page
        .text
        .lines()
        .filter_map(|line| Some((line.split('"').nth(1)?, line.split_once("] ~")?.1)))
        .collect();
    assert_eq!(guesses, [("Ada", "unread"), ("Day", "bold"), ("Middle", "highlighted")], "{}", page.text);
    page.has("title=\"Mute\"");
    a.click("Cy").has("~ clickable \"Cy\"").has("~selected");
    a.ok("snapshot", json!({"query": "unread"})).has("Ada").lacks("Bo");
    a.click("Keep").has("~bookmarked");
    a.click("Mute").has("clicked button \"🔕\"");
}

fn only_the_part_of_a_row_that_responds_has_the_ref(a: &Agent) {
    let row = |title: &str| {
        format!(
            "<div style='cursor: pointer'><div onclick='hit(`{title}`)'>{title}</div><div>Open</div></div>"
        )
    };
    let page = show(a, &(row("Leaky tap") + &row("Loose tile"))).has("clickable \"Loose tile\" [e").text;
    assert_eq!(page.matches("[e").count(), 2, "{page}");
}
