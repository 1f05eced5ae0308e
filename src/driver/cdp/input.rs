//! Mouse, keyboard and drag events.

use futures::future::try_join_all;
use serde_json::{Value, json};

use super::page::CdpPage;
use crate::engine::{Button, Input, KeyEvent, Modifiers, Point, Press};
use crate::error::Result;
use crate::wire::Pending;

impl CdpPage {
    /// Sends everything before awaiting anything: a mouse move alone would wait for a frame.
    pub(super) async fn dispatch(&self, events: &[Input]) -> Result<()> {
        let mut sent = Vec::new();
        for event in events {
            self.send_input(event, &mut sent);
        }
        try_join_all(sent).await.map(drop)
    }

    fn send_input(&self, event: &Input, sent: &mut Vec<Pending>) {
        let mouse = |params| self.send("Input.dispatchMouseEvent", params);
        let left = |at| Press { at, count: 1, ..Press::default() };
        match event {
            Input::Move(at) => sent.push(mouse(json!({"type": "mouseMoved", "x": at.x, "y": at.y}))),
            Input::Down(press) => sent.push(mouse(button("mousePressed", press))),
            Input::Up(press) => sent.push(mouse(button("mouseReleased", press))),
            Input::Wheel { at, by } => {
                let params =
                    json!({"type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y});
                sent.push(mouse(params));
            }
            Input::Key(event) => sent.push(self.send("Input.dispatchKeyEvent", key(event))),
            Input::Text(text) => sent.push(self.send("Input.insertText", json!({"text": text}))),
            Input::Grab(at) => {
                // Otherwise a native drag goes to the window system, which knows nothing of this mouse.
                sent.push(self.send("Input.setInterceptDrags", json!({"enabled": true})));
                sent.push(mouse(button("mousePressed", &left(*at))));
            }
            Input::Drag(at) => {
                if !self.carry(*at, "dragOver", sent) {
                    sent.push(mouse(button("mouseMoved", &Press { at: *at, ..Press::default() })));
                }
            }
            Input::Drop(at) | Input::Abandon(at) => {
                let end = if matches!(event, Input::Drop(_)) { "drop" } else { "dragCancel" };
                if !self.carry(*at, end, sent) {
                    sent.push(mouse(button("mouseReleased", &left(*at))));
                }
                self.state.lock().drag_data = None;
                sent.push(self.send("Input.setInterceptDrags", json!({"enabled": false})));
            }
        }
    }

    /// Moves the native drag on, if the page has begun one.
    fn carry(&self, at: Point, step: &str, sent: &mut Vec<Pending>) -> bool {
        let mut state = self.state.lock();
        let Some(data) = state.drag_data.clone() else { return false };
        let entering = !std::mem::replace(&mut state.drag_entered, true);
        drop(state);
        for step in entering.then_some("dragEnter").into_iter().chain([step]) {
            let params = json!({"type": step, "x": at.x, "y": at.y, "data": data});
            sent.push(self.send("Input.dispatchDragEvent", params));
        }
        true
    }
}

fn bits(modifiers: Modifiers) -> u8 {
    let Modifiers { alt, control, meta, shift } = modifiers;
    u8::from(alt) | u8::from(control) << 1 | u8::from(meta) << 2 | u8::from(shift) << 3
}

fn button(kind: &str, press: &Press) -> Value {
    let (name, bit) = match press.button {
        Button::Left => ("left", 1),
        Button::Right => ("right", 2),
        Button::Middle => ("middle", 4),
    };
    let held = if kind == "mouseReleased" { 0 } else { bit };
    json!({
        "type": kind, "x": press.at.x, "y": press.at.y, "button": name, "buttons": held,
        "clickCount": press.count, "modifiers": bits(press.modifiers), "force": if held == 0 { 0.0 } else { 0.5 },
    })
}

fn key(event: &KeyEvent) -> Value {
    let key = &event.key;
    let text = key.text.as_ref().filter(|_| event.down);
    let kind = match (event.down, text) {
        (false, _) => "keyUp",
        (true, None) => "rawKeyDown",
        (true, Some(_)) => "keyDown",
    };
    let mut params = json!({
        "type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code,
        "location": key.location, "modifiers": bits(event.modifiers),
    });
    if let Some(text) = text {
        params["text"] = text.as_str().into();
    }
    if let Some(command) = menu_command(event) {
        params["commands"] = json!([command]);
    }
    params
}

/// On macOS these shortcuts belong to the menu bar, which synthetic keys never reach.
fn menu_command(event: &KeyEvent) -> Option<&'static str> {
    match event.key.code {
        _ if !event.down || !event.modifiers.meta => None,
        "KeyA" => Some("selectAll"),
        "KeyC" => Some("copy"),
        "KeyV" => Some("paste"),
        "KeyX" => Some("cut"),
        "KeyZ" if event.modifiers.shift => Some("redo"),
        "KeyZ" => Some("undo"),
        _ => None,
    }
}
