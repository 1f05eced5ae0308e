//! Console messages and uncaught errors. An object comes as a handle, so its text takes another call.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use super::page::JugglerPage;
use super::world::Returned;
use super::{list, text};
use crate::engine::{ConsoleMessage, Event, Level};

const PREVIEW: &str = include_str!("js/preview.js");
const PREVIEW_PATIENCE: Duration = Duration::from_secs(1);
/// In a flood of messages, objects are only named.
const MAX_WAITING: usize = 200;

/// The messages that wait for their text, or behind one that does.
#[derive(Default)]
pub(super) struct Backlog {
    waiting: VecDeque<Option<ConsoleMessage>>,
    told: usize,
}

impl Backlog {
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
    pub(super) fn uncaught_error(&self, params: &Value) {
        let message = ConsoleMessage {
            level: Level::Error,
            uncaught: true,
            text: text(&params["message"]),
            source: source(params),
        };
        self.tell(self.change(|state| state.console.reserve()), message);
    }

    pub(super) fn console_message(&self, params: &Value) {
        let level = match params["type"].as_str() {
            Some("error" | "assert") => Level::Error,
            Some("warning" | "warn") => Level::Warning,
            Some("debug" | "trace") => Level::Debug,
            _ => Level::Info,
        };
        let (context, arguments) = (&params["executionContextId"], list(&params["args"]).to_vec());
        let (place, is_flood) =
            self.change(|state| (state.console.reserve(), state.console.waiting.len() > MAX_WAITING));
        let objects: Vec<_> = arguments.iter().filter(|value| has_preview(value)).collect();
        let asking = (!objects.is_empty() && !is_flood).then(|| {
            let pair =
                |object: &&Value| [json!({"value": kind(object)}), json!({"objectId": object["objectId"]})];
            self.call_function(context, PREVIEW, objects.iter().flat_map(pair).collect(), Returned::Value)
        });
        arguments.iter().for_each(|value| self.dispose(context, value));
        let source = source(params);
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
            let reply = asking.within(PREVIEW_PATIENCE).await.and_then(Result::ok).unwrap_or_default();
            page.tell(place, message(list(&reply["result"]["value"])));
        });
    }

    fn tell(&self, place: usize, message: ConsoleMessage) {
        for message in self.change(|state| state.console.fill(place, message)) {
            self.emit(Event::Console(message));
        }
    }
}

fn kind(value: &Value) -> &str {
    value["subtype"].as_str().or(value["type"].as_str()).unwrap_or("undefined")
}

/// Looking into anything else could run the page's code, and so show that somebody is reading.
fn has_preview(value: &Value) -> bool {
    value["objectId"].is_string() && ["object", "array", "error"].contains(&kind(value))
}

fn line(arguments: &[Value], previews: &[Value]) -> String {
    let mut previews = previews.iter();
    let word = |argument: &Value| {
        let preview = has_preview(argument).then(|| previews.next()).flatten();
        match preview.or(argument.get("value")).or(argument.get("unserializableValue")) {
            Some(Value::String(said)) => said.clone(),
            Some(other) => other.to_string(),
            None => kind(argument).into(),
        }
    };
    arguments.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn source(params: &Value) -> String {
    match (text(&params["location"]["url"]), params["location"]["lineNumber"].as_u64()) {
        (url, Some(line)) if !url.is_empty() => format!("{url}:{}", line.saturating_add(1)),
        (url, _) => url,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_waits_for_the_text_of_an_earlier_one() {
        let message = |text: &str| ConsoleMessage {
            level: Level::Info,
            uncaught: false,
            text: text.into(),
            source: String::new(),
        };
        let mut backlog = Backlog::default();
        let (first, second) = (backlog.reserve(), backlog.reserve());
        assert!(backlog.fill(second, message("b")).is_empty());
        let told: Vec<_> = backlog.fill(first, message("a")).into_iter().map(|told| told.text).collect();
        assert_eq!(told, ["a", "b"]);
    }

    #[test]
    fn a_line_takes_previews_in_order_and_names_the_rest() {
        let object = |subtype| json!({"objectId": "1", "type": "object", "subtype": subtype});
        let arguments = [json!({"value": 1}), object("proxy"), object("array"), json!({}), object("error")];
        assert_eq!(line(&arguments, &[json!("[2]")]), "1 proxy [2] undefined error");
    }
}
