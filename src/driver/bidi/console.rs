//! Turns console messages and uncaught errors into the seam's.

use serde_json::Value;

use crate::driver::fields::{Mixed, StackTrace, messages, spelled};
use crate::driver::own_scripts::without_own_frames;
use crate::engine::{ConsoleMessage, Level};

const PREVIEWED_ITEMS: usize = 100;
const PREVIEWED_LEVELS: u8 = 2;

messages! {
    pub(super) struct LogEntry {
        r#type: String,
        level: String,
        text: String,
        args: Vec<LoggedValue>,
        stack_trace: StackTrace,
    }

    pub(super) struct LoggedValue {
        r#type: Option<String>,
        value: Mixed<LoggedMember, ()>,
    }
}

/// An array's item, or an object's property as a list of its name and its value.
type LoggedMember = Mixed<Mixed<(), LoggedValue>, LoggedValue>;

pub(super) fn message(entry: LogEntry) -> ConsoleMessage {
    let level = match entry.level.as_str() {
        "error" => Level::Error,
        "warn" => Level::Warning,
        "debug" => Level::Debug,
        _ => Level::Info,
    };
    // The browser's own text says only `[object Object]` of data, but is all there is of an error.
    let words: Option<Vec<_>> = entry.args.iter().map(|value| preview(value, PREVIEWED_LEVELS)).collect();
    ConsoleMessage {
        level,
        uncaught: entry.r#type == "javascript" && level == Level::Error,
        text: without_own_frames(
            words.filter(|words| !words.is_empty()).map_or(entry.text, |words| words.join(" ")),
        ),
        source: entry.stack_trace.source(),
    }
}

/// Plain data as a console would show it, to `depth` levels. `None` for anything else.
fn preview(value: &LoggedValue, depth: u8) -> Option<String> {
    let inner = |value: Option<&LoggedValue>| {
        value.and_then(|value| preview(value, depth - 1).or_else(|| value.r#type.clone())).unwrap_or_default()
    };
    let show = |member: &LoggedMember| match member {
        Mixed::List(property) => {
            let name = property.first().and_then(Mixed::text).unwrap_or_default();
            format!("{name}: {}", inner(property.get(1).and_then(Mixed::object)))
        }
        item => inner(item.object()),
    };
    let joined = |members: &[LoggedMember]| {
        let more = (members.len() > PREVIEWED_ITEMS).then(|| "…".to_owned());
        members.iter().take(PREVIEWED_ITEMS).map(show).chain(more).collect::<Vec<_>>().join(", ")
    };
    match (value.r#type.as_deref()?, &value.value) {
        (kind @ ("null" | "undefined"), _) => Some(kind.into()),
        (_, Mixed::Scalar(Value::Null)) => None,
        (_, Mixed::Scalar(scalar)) => Some(spelled(scalar)),
        ("array", Mixed::List(items)) if depth > 0 => Some(format!("[{}]", joined(items))),
        ("object", Mixed::List(properties)) if depth > 0 => Some(format!("{{{}}}", joined(properties))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::driver::fields::parse;

    #[test]
    fn data_is_spelled_out_and_an_error_keeps_the_browsers_text() {
        let console_message = |entry: &Value| message(parse(&entry.to_string()).unwrap());
        let items = json!({"type": "array", "value": [{"type": "number", "value": 1}, {"type": "null"}]});
        let args = json!([{"type": "string", "value": "got"}, {"type": "object", "value": [["a", items]]}]);
        assert_eq!(console_message(&json!({"args": args, "text": "x"})).text, "got {a: [1, null]}");
        assert_eq!(
            console_message(&json!({"args": [{"type": "error"}], "text": "Error: x"})).text,
            "Error: x"
        );
    }
}
