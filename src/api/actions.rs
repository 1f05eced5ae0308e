//! The actions, each both as a method of [`Tab`] and as a [`Step`] of a batch.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{
    ClickOptions, DragOptions, DropPosition, Error, Outcome, ScrollOptions, Tab, Target, TypeOptions,
    WaitOptions,
};
use crate::render::json::merged;

/// An action for [`Tab::batch`]. Each constructor takes what the method of [`Tab`] with its name does.
#[derive(Clone, Debug)]
#[must_use]
pub struct Step {
    tool: &'static str,
    arguments: Map<String, Value>,
}

/// Each action names its tool, and the objects whose fields are the tool's arguments.
macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $tool:literal [$($fields:expr),*];)*) => {
        impl Step {$(
            $(#[$doc])*
            pub fn $name($($argument: $type),*) -> Self {
                Self { tool: $tool, arguments: merged([$(Value::from($fields)),*]) }
            }
        )*}

        impl Tab {$(
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $type),*) -> Result<Outcome, Error> {
                self.act(Step::$name($($argument),*)).await
            }
        )*}
    };
}

fn on(target: impl Into<Target>) -> Value {
    target.into().argument("")
}

actions! {
    /// Opens a URL.
    goto(url: &str) => "goto" [json!({"url": url})];
    /// Goes back one page.
    back() => "back" [];
    /// Goes forward one page.
    forward() => "forward" [];
    /// Loads the page again.
    refresh() => "refresh" [];
    /// Clicks an element, once it is visible, still, enabled and not covered.
    click_on(target: impl Into<Target>, options: ClickOptions) => "click" [on(target), options.0];
    /// Clicks a point, in CSS pixels of the viewport.
    click_at(x: f64, y: f64, options: ClickOptions) => "click" [json!({"x": x, "y": y}), options.0];
    /// Replaces the text of a field or editor, and reads it back. `{{NAME}}` is a secret.
    type_into(target: impl Into<Target>, text: &str, options: TypeOptions) => "type" [on(target), json!({"text": text}), options.0];
    /// The same for the field that has the focus.
    type_text(text: &str, options: TypeOptions) => "type" [json!({"text": text}), options.0];
    /// Presses a key where the focus is, such as `Enter` or `Control+a`.
    press(key: &str) => "press" [json!({"key": key})];
    /// Presses a key that many times.
    press_times(key: &str, count: u32) => "press" [json!({"key": key, "count": count})];
    /// Scrolls the page, or the area that a target lies in.
    scroll(options: ScrollOptions) => "scroll" [options.0];
    /// Chooses options in a list, by their labels or values.
    select(target: impl Into<Target>, values: &[&str]) => "select" [on(target), json!({"values": values})];
    /// Moves the pointer over an element.
    hover(target: impl Into<Target>) => "hover" [on(target)];
    /// Moves the pointer to a point, in CSS pixels of the viewport.
    hover_at(x: f64, y: f64) => "hover" [json!({"x": x, "y": y})];
    /// Drags from an element or a point to another.
    drag_with(options: DragOptions) => "drag" [options.0];
    /// Drags an element onto, before or after another.
    drag(from: impl Into<Target>, position: DropPosition, to: impl Into<Target>) =>
        "drag" [on(from), to.into().argument("to_"), json!({"position": position})];
    /// Gives files to a file input, or to whatever opens a file chooser.
    upload(target: impl Into<Target>, paths: &[&Path]) =>
        "upload" [on(target), json!({"paths": paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>()})];
    /// Answers the open dialog, with `text` for a prompt, and gives the outcome of the action that it held up.
    /// As a step, it answers the dialog of the step before it.
    answer_dialog(accept: bool, text: Option<&str>) => "dialog" [json!({"accept": accept, "text": text})];
    /// Waits until conditions hold, and gives what has changed since the last outcome or tree.
    wait(options: WaitOptions) => "wait" [options.0];
}

impl Tab {
    /// Runs steps in order, across pages too, and gives their one effect. It stops at the first failure.
    pub async fn batch(&self, steps: impl IntoIterator<Item = Step>) -> Result<Outcome, Error> {
        let steps: Value =
            steps.into_iter().map(|step| json!({"tool": step.tool, "args": step.arguments})).collect();
        self.act(Step { tool: "batch", arguments: merged([json!({"steps": steps})]) }).await
    }

    async fn act(&self, step: Step) -> Result<Outcome, Error> {
        self.ask(step.tool, [step.arguments.into()]).await.map(|reply| Outcome::of(reply.text, reply.facts))
    }
}
