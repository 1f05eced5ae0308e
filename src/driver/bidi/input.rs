//! Mouse, keyboard and drag events.

use serde_json::{Value, json};

use super::page::BidiPage;
use super::route::InputRoute;
use super::script::string;
use super::{keys, says};
use crate::engine::{Button, Input, KeyEvent, Point};
use crate::error::{Error, Result};

const INSERT_TEXT: &str = include_str!("js/insert_text.js");
const NATIVE_DRAG: &str = include_str!("js/native_drag.js");

impl BidiPage {
    pub(super) async fn dispatch(&self, events: &[Input]) -> Result<()> {
        let same_run = |one: &Input, next: &Input| match (one, next) {
            (Input::Text(_), next) => matches!(next, Input::Key(event) if !event.down),
            (_, next) => !matches!(next, Input::Text(_)),
        };
        for run in events.chunk_by(same_run) {
            match self.dispatch_run(run).await {
                // The input closed or replaced the document that was getting it.
                Err(Error::Stale) => break,
                other => other?,
            }
        }
        Ok(())
    }

    /// A run goes to one frame. Only its first event can be a text.
    async fn dispatch_run(&self, run: &[Input]) -> Result<()> {
        let drag_route = match run.first() {
            Some(Input::Drag(_) | Input::Drop(_) | Input::Abandon(_)) => self.state.lock().drag_route.clone(),
            _ => None,
        };
        let route = match drag_route {
            Some(route) => route,
            None => self.route(run.iter().find_map(point_of)).await,
        };
        let at = route.place(run.iter().rev().find_map(point_of).unwrap_or_default());
        let [x, y] = [at.x, at.y].map(|value| json!({"type": "number", "value": value}));
        let drag_step = |step: &str| self.run(&route.frame, NATIVE_DRAG, json!([string(step), x, y]));
        if let [Input::Text(text), rest @ ..] = run {
            return self.insert_text(&route, text, rest).await;
        }
        match run.last() {
            Some(Input::Grab(_)) => {
                self.state.lock().drag_route = Some(route.clone());
                drag_step("watch").await?;
                self.perform(&route, run).await
            }
            Some(Input::Drag(_)) => {
                drag_step("aim").await?;
                self.perform(&route, run).await
            }
            Some(last @ (Input::Drop(_) | Input::Abandon(_))) => {
                self.state.lock().drag_route = None;
                // The button is let go whatever becomes of the drop.
                let dropped =
                    if matches!(last, Input::Drop(_)) { drag_step("drop").await.err() } else { None };
                self.perform(&route, run).await?;
                drag_step("end").await?;
                dropped.map_or(Ok(()), Err)
            }
            _ => self.perform(&route, run).await,
        }
    }

    async fn insert_text(&self, route: &InputRoute, text: &str, then: &[Input]) -> Result<()> {
        let (released, rest) = match then {
            [Input::Key(KeyEvent { key, .. }), rest @ ..] => {
                (json!({"key": key.key, "code": key.code, "keyCode": key.key_code}).to_string(), rest)
            }
            _ => (String::new(), then),
        };
        self.run(&route.frame, INSERT_TEXT, json!([string(text), string(released)])).await?;
        if rest.is_empty() { Ok(()) } else { self.perform(route, rest).await }
    }

    async fn perform(&self, route: &InputRoute, run: &[Input]) -> Result<()> {
        let params = json!({"actions": sources(route, run)?});
        let Err(error) = self.send_to(&route.frame, "input.performActions", params).await else {
            return Ok(());
        };
        // Without a release, a key or button would stay down.
        let _ = self.send_to(&route.frame, "input.releaseActions", json!({})).await;
        let is_gone = ["no such frame", "AbortError", "Discarded"].iter().any(|words| says(&error, words));
        Err(if is_gone { Error::Stale } else { error })
    }
}

fn point_of(event: &Input) -> Option<Point> {
    match event {
        Input::Move(at) | Input::Grab(at) | Input::Drag(at) | Input::Drop(at) | Input::Abandon(at) => {
            Some(*at)
        }
        Input::Wheel { at, .. } => Some(*at),
        Input::Down(press) | Input::Up(press) => Some(press.at),
        Input::Key(_) | Input::Text(_) => None,
    }
}

/// The devices act in step, so each pauses while another has its turn.
fn sources(route: &InputRoute, run: &[Input]) -> Result<Vec<Value>> {
    let button = |kind: &str, button: Button| {
        let number = match button {
            Button::Left => 0,
            Button::Middle => 1,
            Button::Right => 2,
        };
        ("pointer", json!({"type": kind, "button": number}))
    };
    let mut steps = Vec::new();
    let mut pointer = None;
    for event in run {
        // A needless move would break a double click in two.
        let at = point_of(event).map(|at| route.place(at));
        if let Some(at) = at.filter(|at| pointer.replace(*at) != Some(*at)) {
            steps.push(("pointer", json!({"type": "pointerMove", "x": at.x, "y": at.y})));
        }
        steps.extend(match event {
            Input::Down(press) => Some(button("pointerDown", press.button)),
            Input::Up(press) => Some(button("pointerUp", press.button)),
            Input::Grab(_) => Some(button("pointerDown", Button::Left)),
            Input::Drop(_) | Input::Abandon(_) => Some(button("pointerUp", Button::Left)),
            Input::Wheel { by, .. } => {
                let at = at.unwrap_or_default();
                let [x, y, across, down] = [at.x, at.y, by.x, by.y].map(|pixels| pixels.round() as i64);
                Some(("wheel", json!({"type": "scroll", "x": x, "y": y, "deltaX": across, "deltaY": down})))
            }
            Input::Key(event) => {
                let kind = if event.down { "keyDown" } else { "keyUp" };
                Some(("key", json!({"type": kind, "value": keys::value(&event.key)?})))
            }
            Input::Move(_) | Input::Drag(_) | Input::Text(_) => None,
        });
    }
    let used =
        ["key", "pointer", "wheel"].into_iter().filter(|device| steps.iter().any(|(by, _)| by == device));
    let source = |device| {
        let turn =
            |(by, action): &(_, Value)| if *by == device { action.clone() } else { json!({"type": "pause"}) };
        json!({"type": device, "id": device, "actions": steps.iter().map(turn).collect::<Value>()})
    };
    Ok(used.map(source).collect())
}
