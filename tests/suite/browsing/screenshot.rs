//! Screenshots, judged by their pixels.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::harness::Agent;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn encoded(agent: &Agent, arguments: Value) -> Vec<u8> {
    let reply = agent.ok("screenshot", arguments);
    let block =
        reply.result["content"].as_array().unwrap().iter().find(|part| part["type"] == "image").unwrap();
    let bytes = BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap();
    assert_eq!(block["mimeType"], image::guess_format(&bytes).unwrap().to_mime_type());
    bytes
}

fn shot(agent: &Agent, arguments: Value) -> RgbImage {
    image::load_from_memory(&encoded(agent, arguments)).unwrap().into_rgb8()
}

fn the_viewport_is_captured_where_it_is(agent: &Agent) {
    let top = shot(agent, json!({"url": agent.site.fixture("reading/colours")}));
    assert_eq!(
        (json!(top.dimensions()), top[(640, 360)].0),
        (agent.evaluate("[innerWidth, innerHeight]"), RED)
    );
    agent.ok("emulate", json!({"width": 1280, "height": 720}));
    agent.evaluate("scrollTo(0, 2000)");
    let small = shot(agent, json!({"max_width": 320}));
    assert_eq!((small.dimensions(), small[(160, 90)].0), ((320, 180), BLUE));
}

fn an_element_out_of_view_is_captured_alone(agent: &Agent) {
    agent.open("reading/colours");
    let element = shot(agent, json!({"selector": "#green"}));
    assert_eq!(element.dimensions(), (200, 100));
    assert!(element.pixels().all(|pixel| pixel.0 == GREEN));
    agent.refused("screenshot", json!({"selector": "#unseen"})).has("visible");
}

fn a_full_page_is_scaled_inline_but_not_in_a_file(agent: &Agent) {
    agent.open("reading/colours");
    agent.ok("emulate", json!({"width": 1280, "height": 720}));
    let inline = shot(agent, json!({"full_page": true}));
    assert_eq!((inline.height(), inline[(400, 10)].0, inline[(400, 1990)].0), (2000, RED, BLUE));
    let folder = tempfile::tempdir().unwrap();
    let saved =
        agent.ok("screenshot", json!({"full_page": true, "path": folder.path().join("page.png")})).json();
    let bytes = std::fs::read(saved["saved_to"].as_str().unwrap()).unwrap();
    assert_eq!((&saved["size_bytes"], &saved["mime"]), (&json!(bytes.len()), &json!("image/png")));
    assert_eq!(image::load_from_memory(&bytes).unwrap().into_rgb8().dimensions(), (1280, 3000));
}

fn jpeg_quality_trades_for_size(agent: &Agent) {
    agent.open("reading/article");
    let [rough, fine] = [10, 95].map(|quality| encoded(agent, json!({"format": "jpeg", "quality": quality})));
    assert_eq!(image::guess_format(&rough).unwrap(), ImageFormat::Jpeg);
    assert!(rough.len() < fine.len());
}

fn annotations_are_drawn_on_the_image_and_not_in_the_page(agent: &Agent) {
    agent.open("reading/colours");
    let plain = shot(agent, json!({}));
    assert!(shot(agent, json!({"annotate": true})) != plain);
    assert!(shot(agent, json!({})) == plain);
}

on_every_engine!(
    the_viewport_is_captured_where_it_is,
    an_element_out_of_view_is_captured_alone,
    a_full_page_is_scaled_inline_but_not_in_a_file,
    jpeg_quality_trades_for_size,
    annotations_are_drawn_on_the_image_and_not_in_the_page,
);
