//! Mouse, touch, keyboard and drag events.

use std::path::PathBuf;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType as DragStep, DispatchKeyEventParams, DispatchKeyEventType,
    DispatchMouseEventParams, DispatchMouseEventType as MouseStep, DispatchTouchEventParams,
    DispatchTouchEventType as TouchStep, DragData, InsertTextParams, MouseButton, SetInterceptDragsParams,
    TouchPoint,
};
use futures::future::try_join_all;

use super::command::RawCommand;
use super::editing;
use super::page::CdpPage;
use crate::engine::{Button, FileDrag, Input, KeyEvent, Modifiers, Point, Press};
use crate::error::Result;
use crate::wire::Pending;

impl CdpPage {
    /// Sends everything before awaiting anything: a mouse move alone would wait for a frame.
    pub(super) async fn dispatch(&self, events: &[Input]) -> Result<()> {
        let mut sent = Vec::new();
        let is_plain_press = |event: &Input| matches!(event, Input::Down(press) if press.button == Button::Left && press.modifiers == Modifiers::default());
        let taps = self.touch_device().is_some() && events.iter().any(is_plain_press);
        for event in events {
            match event {
                Input::Move(_) if taps => {}
                Input::Down(Press { at, .. }) if taps => {
                    sent.push(self.touch(TouchStep::TouchStart, Some(*at)))
                }
                Input::Up(_) if taps => sent.push(self.touch(TouchStep::TouchEnd, None)),
                _ => self.send_input(event, &mut sent),
            }
        }
        try_join_all(sent).await.map(drop)
    }

    fn touch(&self, step: TouchStep, at: Option<Point>) -> Pending {
        let points = at.map(|at| TouchPoint::new(at.x, at.y)).into_iter().collect();
        self.send(
            RawCommand::based_on(DispatchTouchEventParams::new(step, points))
                .with_required_list("touchPoints"),
        )
    }

    pub(super) async fn dispatch_file_drag(
        &self,
        step: FileDrag,
        at: Point,
        paths: &[PathBuf],
    ) -> Result<()> {
        const COPY_LINK_OR_MOVE: i64 = 1 | 2 | 16;
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let data = serde_json::json!({"items": [], "files": files, "dragOperationsMask": COPY_LINK_OR_MOVE});
        let steps = match step {
            FileDrag::Enter => vec![DragStep::DragEnter, DragStep::DragOver],
            FileDrag::Drop => vec![DragStep::Drop],
            FileDrag::Cancel => vec![DragStep::DragCancel],
        };
        try_join_all(steps.into_iter().map(|step| self.drag_event(step, at, data.clone()))).await.map(drop)
    }

    /// `DragData` would leave out empty `items`, which the browser requires.
    fn drag_event(&self, step: DragStep, at: Point, data: serde_json::Value) -> Pending {
        let command = DispatchDragEventParams::new(step, at.x, at.y, DragData::new(Vec::new(), 0));
        self.send(RawCommand::based_on(command).with("data", data))
    }

    fn send_input(&self, event: &Input, sent: &mut Vec<Pending>) {
        let mouse = |command: DispatchMouseEventParams| self.send(command);
        let left = |at| Press { at, count: 1, ..Press::default() };
        match event {
            Input::Move(at) => {
                sent.push(mouse(DispatchMouseEventParams::new(MouseStep::MouseMoved, at.x, at.y)))
            }
            Input::Down(press) => sent.push(mouse(button(MouseStep::MousePressed, press))),
            Input::Up(press) => sent.push(mouse(button(MouseStep::MouseReleased, press))),
            Input::Wheel { at, by } => {
                let wheel = DispatchMouseEventParams::new(MouseStep::MouseWheel, at.x, at.y);
                sent.push(mouse(DispatchMouseEventParams {
                    delta_x: Some(by.x),
                    delta_y: Some(by.y),
                    ..wheel
                }));
            }
            Input::Key(event) => sent.push(self.send(key(event, self.product.is_on_macos))),
            Input::Text(text) => sent.push(self.send(InsertTextParams::new(text))),
            Input::Grab(at) => {
                // Otherwise a native drag goes to the window system, which knows nothing of this mouse.
                sent.push(self.send(SetInterceptDragsParams::new(true)));
                sent.push(mouse(button(MouseStep::MousePressed, &left(*at))));
            }
            Input::Drag(at) => {
                if !self.advance_drag(*at, DragStep::DragOver, sent) {
                    sent.push(mouse(button(MouseStep::MouseMoved, &Press { at: *at, ..Press::default() })));
                }
            }
            Input::Drop(at) | Input::Abandon(at) => {
                let end = if matches!(event, Input::Drop(_)) { DragStep::Drop } else { DragStep::DragCancel };
                if !self.advance_drag(*at, end, sent) {
                    sent.push(mouse(button(MouseStep::MouseReleased, &left(*at))));
                }
                self.state.lock().drag_data = None;
                sent.push(self.send(SetInterceptDragsParams::new(false)));
            }
        }
    }

    /// Moves the native drag on, if the page has begun one.
    fn advance_drag(&self, at: Point, step: DragStep, sent: &mut Vec<Pending>) -> bool {
        let mut state = self.state.lock();
        let Some(data) = state.drag_data.clone() else { return false };
        let entering = !std::mem::replace(&mut state.drag_entered, true);
        drop(state);
        for step in entering.then_some(DragStep::DragEnter).into_iter().chain([step]) {
            sent.push(self.drag_event(step, at, data.clone()));
        }
        true
    }
}

fn bits(modifiers: Modifiers) -> i64 {
    let Modifiers { alt, control, meta, shift } = modifiers;
    i64::from(alt) | i64::from(control) << 1 | i64::from(meta) << 2 | i64::from(shift) << 3
}

fn button(kind: MouseStep, press: &Press) -> DispatchMouseEventParams {
    let (name, bit) = match press.button {
        Button::Left => (MouseButton::Left, 1),
        Button::Right => (MouseButton::Right, 2),
        Button::Middle => (MouseButton::Middle, 4),
    };
    let held = if kind == MouseStep::MouseReleased { 0 } else { bit };
    DispatchMouseEventParams {
        button: Some(name),
        buttons: Some(held),
        click_count: Some(press.count.into()),
        modifiers: Some(bits(press.modifiers)),
        force: Some(if held == 0 { 0.0 } else { 0.5 }),
        ..DispatchMouseEventParams::new(kind, press.at.x, press.at.y)
    }
}

fn key(event: &KeyEvent, on_macos: bool) -> DispatchKeyEventParams {
    let key = &event.key;
    let text = key.text.as_ref().filter(|_| event.down);
    let kind = match (event.down, text) {
        (false, _) => DispatchKeyEventType::KeyUp,
        (true, None) => DispatchKeyEventType::RawKeyDown,
        (true, Some(_)) => DispatchKeyEventType::KeyDown,
    };
    DispatchKeyEventParams {
        key: Some(key.key.clone()),
        code: Some(key.code.into()),
        windows_virtual_key_code: Some(key.key_code.into()),
        location: Some(key.location.into()),
        modifiers: Some(bits(event.modifiers)),
        text: text.cloned(),
        commands: editing::command(event, on_macos).map(|command| vec![command]),
        ..DispatchKeyEventParams::new(kind)
    }
}
