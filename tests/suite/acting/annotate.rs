//! `annotate` draws refs on the screenshot, and neither it nor any action leaves a trace in the page.

use base64::Engine;
use image::RgbImage;
use serde_json::json;

use crate::harness::{Agent, Reply, ref_of};

on_every_engine!(
    a_mark_is_drawn_at_its_control_and_its_ref_works,
    a_mark_is_drawn_in_place_in_a_frame_on_a_scrolled_page,
    a_covered_control_gets_no_mark,
    the_page_sees_no_trace_of_marks_or_actions,
);

fn picture(reply: &Reply) -> RgbImage {
    let data = reply.result["content"].as_array().unwrap().iter().find_map(|part| part["data"].as_str());
    let bytes = base64::engine::general_purpose::STANDARD.decode(data.unwrap()).unwrap();
    image::load_from_memory(&bytes).unwrap().to_rgb8()
}

/// Checks that marks are drawn around the pad, which is 120 by 60 px from `corner`, and nowhere else.
fn check_marks_on_pad(a: &Agent, corner: (u32, u32)) {
    let plain = picture(&a.ok("screenshot", json!({})));
    let reply = a.ok("screenshot", json!({"annotate": true}));
    let marked = picture(&reply);
    let drawn = marked.enumerate_pixels().filter(|&(x, y, pixel)| plain.get_pixel(x, y) != pixel);
    let near = |&(x, y, _): &(u32, u32, _)| x.abs_diff(corner.0 + 60) < 100 && y.abs_diff(corner.1 + 30) < 70;
    let (on_pad, elsewhere): (Vec<_>, Vec<_>) = drawn.partition(near);
    assert!(on_pad.len() > 100 && elsewhere.is_empty(), "{} near, {} far", on_pad.len(), elsewhere.len());
    a.click_on_ref(&ref_of(&reply.text, "Drum"));
    a.saw(&["click trusted=true shift=false"]);
}

fn a_mark_is_drawn_at_its_control_and_its_ref_works(a: &Agent) {
    a.open("pointer/pad");
    check_marks_on_pad(a, (100, 100));
}

fn a_mark_is_drawn_in_place_in_a_frame_on_a_scrolled_page(a: &Agent) {
    let html = "<title>Stage</title><body style='height: 3000px'><iframe src='@away/pointer/pad.html' \
        style='position: absolute; left: 400px; top: 1200px; height: 200px; border: 0'></iframe>";
    a.ok("goto", json!({"url": a.site.page("/stage", html)}));
    a.ok("scroll", json!({"direction": "down", "amount": 1000}));
    check_marks_on_pad(a, (500, 300));
}

fn a_covered_control_gets_no_mark(a: &Agent) {
    a.open("pointer/covered");
    a.ok("screenshot", json!({"annotate": true})).has("No thanks").lacks("Book a berth");
}

fn the_page_sees_no_trace_of_marks_or_actions(a: &Agent) {
    a.open("effects/watchful");
    a.ok("screenshot", json!({"annotate": true}));
    a.type_into("Remark", "quiet");
    a.click("Inspect");
    a.saw(&["traces: none"]);
}
