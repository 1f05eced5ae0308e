//! Recordings of Chrome's DevTools.

use serde_json::{Value, json};

use super::{Saved, on_chromium};
use crate::harness::Agent;

#[test]
fn a_recording_of_the_devtools_runs_and_can_be_saved_as_a_flow() {
    Agent::run("chromium", "recorder", |a| {
        let url = a.site.page(
            "/",
            "<select id=size><option value=s>Small<option value=l>Large</select><input aria-label=Note id=note>
            <button>Send</button><button id=b onclick=hit([size.value,note.value])>Send</button>",
        );
        let recording = json!({"title": "Order", "steps": [
            {"type": "navigate", "url": url, "assertedEvents": [{"type": "navigation", "url": url}]},
            {"type": "change", "value": "l", "selectors": [["#size"], ["xpath///select"]], "target": "main"},
            {"type": "change", "value": "so{{on}}", "selectors": [["aria/Note"], ["#renamed"]]},
            {"type": "keyDown", "key": "Shift"}, {"type": "keyDown", "key": "A"}, {"type": "keyUp", "key": "Shift"},
            {"type": "click", "selectors": [["aria/Send[role=\"button\"]"], ["pierce/#b"]], "offsetX": 1, "offsetY": 1},
        ]});
        Saved::holding(&recording.to_string()).run(a, &[]).succeeded();
        Saved::from(a, &["SIZE=l"]).run(a, &["SIZE=Small"]).succeeded();
        a.saw(&["l,so{{on}}A", "s,so{{on}}A"]);
    });
}

/// The steps on a page of this markup. The journal begins anew.
pub(super) fn recording(a: &Agent, html: &str, steps: Value) -> Saved {
    a.ok("flow", json!({"action": "start"}));
    let mut all = vec![json!({"type": "navigate", "url": a.site.page("/", html)})];
    all.extend(steps.as_array().unwrap().clone());
    Saved::holding(&json!({"title": "Chore", "steps": all}).to_string())
}

pub(super) fn click(selectors: Value) -> Value {
    click_at(selectors, 5, 5)
}

pub(super) fn click_at(selectors: Value, x: u32, y: u32) -> Value {
    json!({"type": "click", "target": "main", "selectors": selectors, "offsetX": x, "offsetY": y})
}

pub(super) fn change(selectors: Value, value: &str) -> Value {
    json!({"type": "change", "target": "main", "selectors": selectors, "value": value})
}

pub(super) fn with(mut step: Value, field: &str, value: impl Into<Value>) -> Value {
    step[field] = value.into();
    step
}

/// The recording does these things, and so does the flow that is saved from it.
fn does_twice(a: &Agent, html: &str, steps: Value, hits: &[&str]) {
    recording(a, html, steps).run(a, &[]).succeeded();
    a.saw(hits);
    let saved = Saved::from(a, &[]);
    assert!(!saved.text().contains("nth-of-type"), "{}", saved.text());
    saved.run(a, &[]).succeeded();
    a.saw(&[hits, hits].concat());
}

fn each_kind_of_field_gets_its_change(a: &Agent) {
    let html = "<select id=s onchange=hit(this.value)><option value=0>none<option value=1>0<option value=2>1</select>
        <input type=checkbox id=k onchange=hit('k'+this.checked)><input type=radio id=r onchange=hit('r'+this.checked)>
        <div contenteditable id=e aria-label=Text>old</div><input id=n aria-label=Name><button onclick=hit([e.textContent,n.value])>Send</button>";
    let key = |key| json!({"type": "keyDown", "key": key});
    let steps = json!([
        change(json!(["#s"]), "1"),
        change(json!(["#k"]), "on"),
        change(json!(["#r"]), "on"),
        click(json!(["#k"])),
        change(json!(["#k"]), "on"),
        change(json!(["aria/Text", "text/older"]), "new"),
        key("Dead"),
        key("Process"),
        key("AltGraph"),
        change(json!(["aria/Name"]), "é王"),
        click(json!(["text/Send"])),
    ]);
    does_twice(a, html, steps, &["1", "ktrue", "rtrue", "kfalse", "new,é王"]);
}

fn the_last_link_of_a_chain_is_the_target(a: &Agent) {
    let row = |n| {
        format!(
            "<div role=group aria-label='Invoice {n}' style=padding:40px onclick=hit({n}+event.target.tagName)>Due <input type=checkbox></div>"
        )
    };
    let html = row(6) + &row(7) + "<button>Keep</button><p id=host></p><div style=cursor:pointer onclick=hit('words')>Open <b>the May books</b></div><script>
        host.attachShadow({mode: 'open'}).innerHTML = '<button><i>Keep</i></button>';
        host.shadowRoot.firstChild.onclick = () => hit('inner')</script>";
    let steps = json!([
        click(json!([["aria/Invoice 7", "aria/[role=\"checkbox\"]"], ["div:nth-of-type(1) > input"]])),
        click(json!([["div > b"], ["text/the May books"]])),
        click(json!([["#host", "button > i"], ["pierce/#host", "pierce/i"]])),
    ]);
    does_twice(a, &html, steps, &["7INPUT", "words", "inner"]);
}

fn a_position_never_overrules_the_words(a: &Agent) {
    let html = ["7", "71", "8"].map(|n| format!("<p><button onclick=hit({n})>Close invoice {n} for good</button> <a href=# onclick=hit('x')>Drop</a></p>")).concat();
    let second = |words| json!([click(json!([["p:nth-of-type(2) > *"], ["xpath///p[2]/button"], [words]]))]);
    recording(a, &html, second("text/Close invoice 7")).run(a, &[]).succeeded();
    for words in ["text/Close invoice 9", "aria/Close invoice 9 for good", "text/Close"] {
        recording(a, &html, second(words)).run(a, &[]).failed().has("not on the page");
    }
    recording(a, &html, second("aria/Drop")).run(a, &[]).failed().has("3 elements");
    a.saw(&["7"]);
}

fn a_point_is_kept_where_it_matters(a: &Agent) {
    let html = "<button onclick=hit('small')>Go</button><div style=height:1500px></div>
        <canvas id=c width=400 height=200 style=display:block onclick='hit([event.offsetX,event.offsetY].map(n => Math.round(n / 10)))'></canvas>
        <div id=t style=width:300px;height:12px></div><input type=range id=r onchange=hit(value)>
        <label id=l for=k style=margin-left:80px>Urgent</label><input type=checkbox id=k onchange=hit(checked)>
        <script>addEventListener('click', e => e.target == t && hit(e.offsetX))</script>";
    let steps = json!([
        click_at(json!(["aria/Go"]), 180, 40),
        click_at(json!(["#c"]), 20, 30),
        click_at(json!(["#t"]), 240, 5),
        change(json!(["#r"]), "51"),
        click_at(json!(["#r"]), 3, 5),
        click(json!(["label:nth-of-type(1)"])),
        click_at(json!(["#k"]), 60, 5),
    ]);
    does_twice(a, html, steps, &["small", "2,3", "240", "51", "true"]);
    recording(a, html, json!([click_at(json!(["#c"]), 500, 30)])).run(a, &[]).failed().has("500, 30");
}

fn a_scroll_goes_to_its_position(a: &Agent) {
    let html = "<div id=d style=height:90px;overflow:auto><p style=height:900px>Terms</div><p style=height:4000px>Text</p>
        <button style=position:fixed;top:0 onclick=hit([d.scrollTop,scrollY].map(Math.round))>Tell</button>";
    let scroll = |y| json!({"type": "scroll", "y": y});
    let steps = json!([
        with(scroll(300), "selectors", json!(["#d"])),
        scroll(900),
        scroll(400),
        click(json!(["aria/Tell"]))
    ]);
    does_twice(a, html, steps, &["300,400"]);
}

pub(super) fn frames_and_popups(a: &Agent) -> (String, Value) {
    let form = |name| {
        format!(
            "<label>Serial <input id=s></label><button id=b onclick=hit('{name}'+s.value)>Register</button><a href=/end>Next</a>"
        )
    };
    for name in ["near", "far", "next"] {
        a.site.page(&format!("/{name}"), &form(name));
    }
    a.site.page("/end", "Done");
    a.site.page("/nest", "<iframe src=/near></iframe>");
    a.site.page("/popup", "<a href=/next>Next</a>");
    let html = form("outer")
        + "<iframe src=@away/far?visit=2></iframe><iframe src=/nest></iframe><a href=/popup target=_blank>Open</a>";
    let (register, serial) =
        (click(json!(["aria/Register", "#b"])), change(json!(["aria/Serial", "#s"]), "7"));
    let at = |step: &Value, site: &str, path: &str| with(step.clone(), "target", format!("{site}{path}"));
    let steps = json!([
        with(serial.clone(), "frame", [0, 0]),
        with(register.clone(), "frame", [1, 0]),
        at(&register, &a.site.away, "/far?visit=1"),
        with(
            at(&click(json!(["aria/Next"])), &a.site.away, "/far?visit=1"),
            "assertedEvents",
            json!([{"type": "navigation", "url": format!("{}/end", a.site.away)}])
        ),
        click(json!(["aria/Open"])),
        at(&click(json!(["aria/Next"])), &a.site.home, "/popup"),
        at(&serial, &a.site.home, "/next"),
        at(&register, &a.site.home, "/next"),
        register,
    ]);
    (html, steps)
}

fn a_step_stays_in_its_frame_or_popup(a: &Agent) {
    let (html, steps) = frames_and_popups(a);
    let hits = ["near7", "far", "next7", "outer"];
    for _ in 0..2 {
        recording(a, &html, steps.clone()).run(a, &[]).succeeded();
    }
    a.saw(&[hits, hits].concat());
}

on_every_engine!(each_kind_of_field_gets_its_change, the_last_link_of_a_chain_is_the_target);
mod drawn {
    use super::*;

    on_engines_with_layout!(
        a_point_is_kept_where_it_matters,
        a_scroll_goes_to_its_position,
        a_step_stays_in_its_frame_or_popup
    );
}

#[test]
fn a_recording_never_acts_on_another_item() {
    on_chromium("recorded-position", a_position_never_overrules_the_words);
}

#[test]
fn a_popup_may_close_itself_and_the_flow_of_it_runs() {
    on_chromium("recorded-popup", |a| {
        let popup =
            a.site.page("/allow", "<button onclick=\"opener.hit('allowed'); window.close()\">Allow</button>");
        let html =
            "<button onclick=window.open('/allow')>Connect</button><button onclick=hit('done')>Done</button>";
        let steps = json!([
            click(json!(["aria/Connect"])),
            with(click(json!(["aria/Allow"])), "target", popup),
            click(json!(["aria/Done"]))
        ]);
        does_twice(a, html, steps, &["allowed", "done"]);
    });
}

#[test]
fn what_cannot_be_done_is_refused_before_anything_runs() {
    on_chromium("recorded-refusals", |a| {
        for (step, why) in [
            (change(json!(["#f"]), r"C:\fakepath\a.pdf"), "file"),
            (json!({"type": "keyDown", "key": "Dead"}), "Dead"),
            (json!({"type": "keyDown", "key": "AudioVolumeUp"}), "AudioVolumeUp"),
            (with(click(json!(["#f"])), "frame", "0"), "frame"),
            (with(click(json!(["#f"])), "target", "second"), "target"),
            (click(json!([[]])), "selectors"),
        ] {
            let steps = json!([click(json!(["button"])), step]);
            let saved = recording(a, "<button onclick=hit(1)>Go</button>", steps);
            saved.run(a, &[]).failed().has("Nothing was run").has("step 3").has(why);
        }
        assert!(a.site.hits().is_empty());
    });
}
