//! Console messages and uncaught errors. An object comes as a handle, so its text takes another call.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::page::JugglerPage;
use super::remote_object::{CallResult, JugglerObject};
use super::world::ReturnAs;
use crate::driver::fields::{SourcePosition, messages, source, spelled};
use crate::engine::{ConsoleMessage, Event, Level};
use crate::timing::TIMING;

const PREVIEW: &str = include_str!("js/preview.js");
/// In a flood of messages, objects are only named.
const MAX_WAITING: usize = 200;

messages! {
    pub(super) struct UncaughtError {
        message: String,
        location: SourcePosition,
    }

    pub(super) struct ConsoleCall {
        execution_context_id: String,
        r#type: String,
        args: Vec<JugglerObject>,
        location: SourcePosition,
    }
}

/// The messages that wait for their text, or behind one that does.
#[derive(Default)]
pub(super) struct ConsoleBacklog {
    waiting: VecDeque<Option<ConsoleMessage>>,
    told: usize,
}

impl ConsoleBacklog {
    fn reserve(&mut self) -> usize {
        self.waiting.push_back(None);
        self.told + self.waiting.len() - 1
    }

    /// Gives the messages that can now be told.
    fn fill(&mut self, place: usize, message: ConsoleMessage) -> Vec<ConsoleMessage> {
        if let Some(slot) = place.checked_sub(self.told).and_then(|at| self.waiting.get_mut(at)) {
            *slot = Some(message);
        }
        let ready = self.waiting.iter().take_while(|slot| slot.is_some()).count();
        self.told += ready;
        self.waiting.drain(..ready).flatten().collect()
    }
}

impl JugglerPage {
    pub(super) fn uncaught_error(&self, error: UncaughtError) {
        let message = ConsoleMessage {
            level: Level::Error,
            uncaught: true,
            text: error.message,
            source: source(&error.location.url, error.location.line_number),
        };
        self.tell(self.change(|state| state.console.reserve()), message);
    }

    pub(super) fn console_message(&self, call: ConsoleCall) {
        let level = match call.r#type.as_str() {
            "error" | "assert" => Level::Error,
            "warning" | "warn" => Level::Warning,
            "debug" | "trace" => Level::Debug,
            _ => Level::Info,
        };
        let (context, arguments) = (&call.execution_context_id, call.args);
        let (place, is_flood) =
            self.change(|state| (state.console.reserve(), state.console.waiting.len() > MAX_WAITING));
        let objects: Vec<_> = arguments.iter().filter(|value| has_preview(value)).collect();
        let asking = (!objects.is_empty() && !is_flood).then(|| {
            let pair = |object: &&JugglerObject| {
                [json!({"value": object.kind()}), json!({"objectId": object.object_id})]
            };
            self.call_function(context, PREVIEW, objects.iter().flat_map(pair).collect(), ReturnAs::Value)
        });
        arguments.iter().for_each(|value| self.dispose(context, value));
        let source = source(&call.location.url, call.location.line_number);
        let message = move |previews: &[Value]| ConsoleMessage {
            level,
            uncaught: false,
            text: line(&arguments, previews),
            source,
        };
        let (Some(asking), Some(page)) = (asking, self.me.upgrade()) else {
            return self.tell(place, message(&[]));
        };
        tokio::spawn(async move {
            let reply: CallResult =
                asking.within(TIMING.console_preview).await.and_then(Result::ok).unwrap_or_default();
            let previews = reply.result.value.as_ref().and_then(Value::as_array);
            page.tell(place, message(previews.map_or(&[], Vec::as_slice)));
        });
    }

    fn tell(&self, place: usize, message: ConsoleMessage) {
        for message in self.change(|state| state.console.fill(place, message)) {
            self.emit(Event::Console(message));
        }
    }
}

/// Looking into anything else could run the page's code, and so show that somebody is reading.
fn has_preview(value: &JugglerObject) -> bool {
    value.object_id.is_some() && ["object", "array", "error"].contains(&value.kind())
}

fn line(arguments: &[JugglerObject], previews: &[Value]) -> String {
    let mut previews = previews.iter();
    let word = |argument: &JugglerObject| {
        let preview = has_preview(argument).then(|| previews.next()).flatten();
        let value = preview.or(argument.value.as_ref()).or(argument.unserializable_value.as_ref());
        value.map_or_else(|| argument.kind().into(), spelled)
    };
    arguments.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::fields::parse;

    #[test]
    fn a_message_waits_for_the_text_of_an_earlier_one() {
        let message = |text: &str| ConsoleMessage {
            level: Level::Info,
            uncaught: false,
            text: text.into(),
            source: String::new(),
        };
        let mut backlog = ConsoleBacklog::default();
        let (first, second) = (backlog.reserve(), backlog.reserve());
        assert!(backlog.fill(second, message("b")).is_empty());
        let told: Vec<_> = backlog.fill(first, message("a")).into_iter().map(|told| told.text).collect();
        assert_eq!(told, ["a", "b"]);
    }

    #[test]
    fn a_line_takes_previews_in_order_and_names_the_rest() {
        let object = |subtype| json!({"objectId": "1", "type": "object", "subtype": subtype});
        let arguments = [json!({"value": 1}), object("proxy"), object("array"), json!({}), object("error")];
        let arguments = arguments.map(|argument| parse(&argument.to_string()).unwrap());
        assert_eq!(line(&arguments, &[json!("[2]")]), "1 proxy [2] undefined error");
    }
}
