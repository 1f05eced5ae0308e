//! Mouse, keyboard and drag events.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OwnedMutexGuard;
use tokio::time::timeout;

use super::command::Command;
use super::page::JugglerPage;
use crate::engine::{Button, Input, Key, Modifiers, Point, Press};
use crate::error::{Error, Result};

const TURN_PATIENCE: Duration = Duration::from_secs(5);
const MOUSE: &str = "Page.dispatchMouseEvent";

/// The browser runs mouse commands, reloads and tab switches one at a time for all its pages, and a click
/// that opens a dialog keeps its turn. Commands wait here instead, where one that is given up is not run later.
#[derive(Default)]
pub(super) struct MouseQueue {
    turn: Arc<tokio::sync::Mutex<()>>,
    holder: Mutex<Weak<JugglerPage>>,
}

impl MouseQueue {
    async fn take_turn(&self, page: &JugglerPage) -> Result<OwnedMutexGuard<()>> {
        let mut waiting = std::pin::pin!(self.turn.clone().lock_owned());
        loop {
            if let Ok(turn) = timeout(TURN_PATIENCE, &mut waiting).await {
                *self.holder.lock() = page.me.clone();
                return Ok(turn);
            }
            let holder = self.holder.lock().upgrade().filter(|holder| !std::ptr::eq(&**holder, page));
            if holder.is_some_and(|holder| holder.read(|state| state.dialog.is_some())) {
                return Err(Error::Refused(
                    "This browser has one mouse for all its tabs, and a click in another tab waits on a dialog. \
                     Answer that dialog or close its tab, then call again."
                        .into(),
                ));
            }
        }
    }
}

impl JugglerPage {
    pub(super) async fn dispatch(&self, events: &[Input]) -> Result<()> {
        let is_typed = |event: &Input| matches!(event, Input::Key(_) | Input::Text(_));
        for run in events.chunk_by(|one, next| is_typed(one) && is_typed(next)) {
            self.change(|state| state.last_input = Some(Instant::now()));
            let outcome = match run {
                [event] if !is_typed(event) => self.point(event).await,
                typed => self.type_run(typed).await,
            };
            match outcome {
                // The input replaced the document that was getting it.
                Err(Error::Stale) => break,
                other => other?,
            }
        }
        Ok(())
    }

    async fn type_run(&self, run: &[Input]) -> Result<()> {
        let send = |event: &Input| match event {
            Input::Key(event) => Some(self.send_key(&event.key, event.down)),
            Input::Text(text) => Some(self.send_text(text)),
            _ => None,
        };
        let sent: Vec<_> = run.iter().filter_map(send).map(Command::done).collect();
        self.unless_process_changes(try_join_all(sent)).await.map(drop)
    }

    /// The browser works out the text of a key, and the modifiers, from the keys that are down.
    fn send_key(&self, key: &Key, down: bool) -> Command {
        self.send("Page.dispatchKeyEvent", key_params(key, down))
    }

    /// Camoufox's `Page.insertText` assigns a field's value, past its limits and the page's `beforeinput`.
    /// A key with a text of its own is committed as an input method's.
    fn send_text(&self, text: &str) -> Command {
        let name = if text == "Process" { "Unidentified" } else { "Process" };
        let mut params =
            key_params(&Key { key: name.into(), code: "", key_code: 229, location: 0, text: None }, true);
        params["text"] = text.into();
        self.send("Page.dispatchKeyEvent", params)
    }

    /// The browser turns the moves of a held button into a native drag by itself.
    async fn point(&self, event: &Input) -> Result<()> {
        let left = |at: &Point, count| Press { at: *at, count, ..Press::default() };
        let params = match event {
            Input::Move(at) => mouse("mousemove", &left(at, 0), false),
            Input::Drag(at) => mouse("mousemove", &left(at, 0), true),
            Input::Down(press) => mouse("mousedown", press, true),
            Input::Up(press) => mouse("mouseup", press, false),
            Input::Grab(at) => mouse("mousedown", &left(at, 1), true),
            Input::Drop(at) => mouse("mouseup", &left(at, 1), false),
            Input::Abandon(at) => {
                let escape =
                    Key { key: "Escape".into(), code: "Escape", key_code: 27, location: 0, text: None };
                let sent = [true, false].map(|down| self.send_key(&escape, down).done());
                self.unless_process_changes(try_join_all(sent)).await?;
                mouse("mouseup", &left(at, 1), false)
            }
            Input::Wheel { at, by } => {
                let params = json!({
                    "x": at.x.floor(), "y": at.y.floor(), "deltaX": by.x, "deltaY": by.y, "deltaZ": 0, "modifiers": 0,
                });
                return self.send_in_turn("Page.dispatchWheelEvent", params).await;
            }
            Input::Key(_) | Input::Text(_) => return Ok(()),
        };
        self.send_in_turn(MOUSE, params).await
    }

    /// For the commands of the [`MouseQueue`].
    pub(super) async fn send_in_turn(&self, method: &'static str, params: Value) -> Result<()> {
        let turn = self.juggler()?.mouse.take_turn(self).await?;
        let (page, command) = (self.me.upgrade().ok_or(Error::Stale)?, self.send(method, params));
        // The browser keeps the turn until it replies, even if the caller gives up.
        let waiting = tokio::spawn(async move {
            let _turn = turn;
            page.unless_process_changes(command.done()).await
        });
        match waiting.await.unwrap_or(Err(Error::Stale)) {
            // A reload can be the cause of the change.
            Err(Error::Stale) if method != MOUSE => Ok(()),
            other => other,
        }
    }

    /// A process that is left does not confirm the input that it got.
    async fn unless_process_changes<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let process = self.read(|state| state.worlds.process);
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.until(|state| state.worlds.process != process) => Err(Error::Stale),
        }
    }
}

fn key_params(key: &Key, down: bool) -> Value {
    json!({
        "type": if down { "keydown" } else { "keyup" }, "key": key.key, "code": key.code,
        "keyCode": gecko_key_code(key.key_code), "location": key.location, "repeat": false,
    })
}

/// The keys that Firefox numbers in its own way: `;`, `=`, `-` and the two Meta keys.
fn gecko_key_code(code: u32) -> u32 {
    match code {
        186 => 59,
        187 => 61,
        189 => 173,
        91 | 92 if cfg!(target_os = "macos") => 224,
        other => other,
    }
}

fn mouse(kind: &str, press: &Press, is_held: bool) -> Value {
    let (button, bit) = match press.button {
        Button::Left => (0, 1),
        Button::Middle => (1, 4),
        Button::Right => (2, 2),
    };
    let Modifiers { alt, control, shift, meta } = press.modifiers;
    let modifiers = u8::from(alt) | u8::from(control) << 1 | u8::from(shift) << 2 | u8::from(meta) << 3;
    json!({
        "type": kind, "x": press.at.x.floor(), "y": press.at.y.floor(), "button": button,
        "buttons": if is_held { bit } else { 0 }, "modifiers": modifiers, "clickCount": press.count,
    })
}
