//! Mouse, keyboard and drag events.

use std::sync::{Arc, Weak};
use std::time::Instant;

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OwnedMutexGuard;
use tokio::time::timeout;

use super::command::SentCommand;
use super::navigation::TOP;
use super::page::JugglerPage;
use crate::engine::{Button, Input, Key, Modifiers, Point, Press};
use crate::error::{Error, ErrorKind, Result};
use crate::timing::TIMING;

const MOUSE: &str = "Page.dispatchMouseEvent";

/// The browser runs mouse commands, reloads and tab switches one at a time for all its pages, and a click
/// that opens a dialog keeps its turn. Commands wait here instead, where one that is given up is not run later.
#[derive(Default)]
pub(super) struct MouseQueue {
    turn: Arc<tokio::sync::Mutex<()>>,
    holder: Mutex<Weak<JugglerPage>>,
    /// The last holder, until a new tab takes the focus.
    front: Mutex<Weak<JugglerPage>>,
}

impl MouseQueue {
    pub fn tab_opened(&self) {
        *self.front.lock() = Weak::new();
    }

    async fn take_turn(&self, page: &JugglerPage) -> Result<OwnedMutexGuard<()>> {
        let mut waiting = std::pin::pin!(self.turn.clone().lock_owned());
        loop {
            if let Ok(turn) = timeout(TIMING.mouse_queue_poll, &mut waiting).await {
                *self.holder.lock() = page.me.clone();
                *self.front.lock() = page.me.clone();
                return Ok(turn);
            }
            let holder = self.holder.lock().upgrade().filter(|holder| !std::ptr::eq(&**holder, page));
            if holder.is_some_and(|holder| holder.read(|state| state.dialog.is_some())) {
                return Err(ErrorKind::DialogOpen.error(
                    "This browser has one mouse for all its tabs, and a click in another tab waits on a dialog. \
                     Answer that dialog or close its tab, then call again.",
                ));
            }
        }
    }
}

impl JugglerPage {
    pub(super) async fn dispatch(&self, events: &[Input]) -> Result<()> {
        let is_key = |event: &Input| matches!(event, Input::Key(_));
        if events.first().is_none_or(|first| is_key(first) || matches!(first, Input::Text(_))) {
            self.come_forward().await;
        }
        for run in events.chunk_by(|one, next| is_key(one) && is_key(next)) {
            self.change(|state| state.last_input = Some(Instant::now()));
            let outcome = match run {
                [Input::Text(text)] => self.insert_text(text).await,
                [event] if !is_key(event) => self.point(event).await,
                keys => self.press_keys(keys).await,
            };
            match outcome {
                // The input replaced the document that was getting it.
                Err(Error::Stale) => break,
                other => other?,
            }
        }
        Ok(())
    }

    /// A mouse command brings its tab forward by itself. A tab behind another gets no focus events, and takes no new size.
    pub(super) async fn come_forward(&self) {
        if self.juggler().is_ok_and(|juggler| !juggler.mouse.front.lock().ptr_eq(&self.me)) {
            let _ =
                timeout(TIMING.camoufox_tab_activation, self.send_in_turn("Page.bringToFront", json!({})))
                    .await;
        }
    }

    async fn press_keys(&self, run: &[Input]) -> Result<()> {
        let send = |event: &Input| match event {
            Input::Key(event) => Some(self.send_key(&event.key, event.down).done()),
            _ => None,
        };
        let sent: Vec<_> = run.iter().filter_map(send).collect();
        self.unless_process_changes(try_join_all(sent)).await.map(drop)
    }

    /// The browser works out the text of a key, and the modifiers, from the keys that are down.
    fn send_key(&self, key: &Key, down: bool) -> SentCommand {
        let params = json!({
            "type": if down { "keydown" } else { "keyup" }, "key": key.key, "code": key.code,
            "keyCode": gecko_key_code(key.key_code), "location": key.location, "repeat": false,
        });
        self.send("Page.dispatchKeyEvent", params)
    }

    /// In a field of the top document, Camoufox's `Page.insertText` assigns the value, past `maxlength` and at
    /// times past the selection. There the editing command is used instead.
    async fn insert_text(&self, text: &str) -> Result<()> {
        if self.ask(&TOP.into(), "insertIntoField", vec![text.into()]).await? == true {
            return Ok(());
        }
        self.unless_process_changes(self.send("Page.insertText", json!({"text": text})).done()).await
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
