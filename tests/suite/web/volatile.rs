//! Pages that keep changing by themselves.

use serde_json::json;

use super::show;
use crate::harness::{Agent, eventually};

on_engines_with_layout!(a_ticker_does_not_drown_an_effect, a_page_that_keeps_redrawing_is_clicked_rightly);

fn a_ticker_does_not_drown_an_effect(a: &Agent) {
    let cells = "<span class=price>0</span> ".repeat(400);
    show(
        a,
        &format!(
            "<button onclick='state.textContent = `Bought`'>Buy</button><p id=state>No orders</p><p>{cells}</p>
            <script>let ticks = 0; setInterval(() => {{
                ticks++;
                for (const cell of document.querySelectorAll('.price')) cell.textContent = Math.random().toFixed(4);
            }}, 200)</script>"
        ),
    );
    let start = a.evaluate("ticks").as_u64().unwrap();
    eventually("some ticks", || (a.evaluate("ticks").as_u64() > Some(start + 4)).then_some(()));
    let effect = a.ok("click", json!({"selector": "button"})).has("Bought").text;
    assert!(effect.len() < 400, "{effect}");
}

fn a_page_that_keeps_redrawing_is_clicked_rightly(a: &Agent) {
    let mailbox = |again: &str| {
        format!(
            "<div id=app onclick='hit(event.target.textContent)'></div><script>let draws = 0; (function draw() {{
                draws++;
                app.innerHTML = '<button>Compose</button>' + '<div>Mail</div>'.repeat(20);
                {again}
            }})()</script>"
        )
    };
    show(a, &mailbox("setTimeout(draw, 100)"));
    // Until it has been seen a few times, a redraw cannot be told from a reaction to the press.
    let redrawn = "new Promise((done) => { const enough = draws + 5; setInterval(() => draws > enough && done(), 20) })";
    a.ok("evaluate", json!({"expression": redrawn}));
    a.click("Compose");
    a.saw(&["Compose"]);
    show(a, &mailbox("requestAnimationFrame(draw)"));
    let was_clicked = a.begin("click", json!({"name": "Compose"})).reply().ok;
    a.saw(&vec!["Compose"; 1 + usize::from(was_clicked)]);
}
