//! Turns network and console events into the seam's.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use super::{list, text};
use crate::engine::{ConsoleMessage, Headers, Level, NetworkEvent, Request};

pub(super) const ABORTED: &str = "NS_BINDING_ABORTED";
const PREVIEWED_ITEMS: usize = 100;

pub(super) fn network_events(name: &str, params: &Value) -> Vec<NetworkEvent> {
    let (request, response) = (&params["request"], &params["response"]);
    let (id, url) = (text(&request["request"]), text(&request["url"]));
    match name {
        // The parts of the browser's own pages.
        _ if url.starts_with("chrome:") || url.starts_with("resource:") => Vec::new(),
        "beforeRequestSent" => vec![NetworkEvent::Request(Request {
            id,
            method: text(&request["method"]),
            url,
            kind: kind(params).into(),
            headers: headers(&request["headers"]),
            has_body: request["bodySize"].as_u64().is_some_and(|size| size > 0),
            body: None,
        })],
        "responseStarted" => vec![NetworkEvent::Response {
            id,
            status: response["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default(),
            headers: headers(&response["headers"]),
            mime: text(&response["mimeType"]).split(';').next().unwrap_or_default().into(),
        }],
        "responseCompleted" => {
            // The decoded size of a document is often not known yet.
            let decoded = response["content"]["size"].as_u64().filter(|size| *size > 0);
            let bytes = decoded.or(response["bodySize"].as_u64()).unwrap_or_default();
            vec![NetworkEvent::Data { id: id.clone(), bytes }, NetworkEvent::Finished { id }]
        }
        "fetchError" => {
            let reason = text(&params["errorText"]);
            vec![NetworkEvent::Failed { id, cancelled: reason == ABORTED, reason }]
        }
        _ => Vec::new(),
    }
}

fn kind(params: &Value) -> &'static str {
    let field = |name| params["request"][name].as_str().unwrap_or_default();
    match (field("destination"), field("initiatorType")) {
        _ if !params["navigation"].is_null() => "document",
        ("script" | "worker" | "sharedworker" | "serviceworker", _) => "script",
        ("style", _) => "stylesheet",
        ("image", _) => "image",
        ("font", _) => "font",
        ("audio" | "video" | "track", _) => "media",
        (_, "fetch") => "fetch",
        (_, "xmlhttprequest") => "xhr",
        (_, "beacon" | "ping") => "ping",
        _ => "other",
    }
}

pub(super) fn headers(headers: &Value) -> Headers {
    let value = |header: &Value| String::from_utf8_lossy(&bytes(&header["value"])).into_owned();
    list(headers).iter().map(|header| (text(&header["name"]), value(header))).collect()
}

/// Reads a `network.BytesValue`.
pub(super) fn bytes(value: &Value) -> Vec<u8> {
    let data = text(&value["value"]);
    if value["type"] == "base64" { BASE64_STANDARD.decode(data).unwrap_or_default() } else { data.into() }
}

pub(super) fn console_message(entry: &Value) -> ConsoleMessage {
    let level = match entry["level"].as_str() {
        Some("error") => Level::Error,
        Some("warn") => Level::Warning,
        Some("debug") => Level::Debug,
        _ => Level::Info,
    };
    // The browser's own text says only `[object Object]` of data, but is all there is of an error.
    let said: Option<Vec<_>> = list(&entry["args"]).iter().map(|value| preview(value, 2)).collect();
    let said = said.filter(|said| !said.is_empty());
    let place = &entry["stackTrace"]["callFrames"][0];
    let source = match (text(&place["url"]), place["lineNumber"].as_u64()) {
        (url, Some(line)) if !url.is_empty() => format!("{url}:{}", line.saturating_add(1)),
        (url, _) => url,
    };
    ConsoleMessage {
        level,
        uncaught: entry["type"] == "javascript" && level == Level::Error,
        text: said.map_or_else(|| text(&entry["text"]), |said| said.join(" ")),
        source,
    }
}

/// Plain data as a console would show it, to `depth` levels. `None` for anything else.
fn preview(value: &Value, depth: u8) -> Option<String> {
    let inner =
        |value: &Value| preview(value, depth.saturating_sub(1)).unwrap_or_else(|| text(&value["type"]));
    let joined = |show: &dyn Fn(&Value) -> String| {
        let items = list(&value["value"]);
        let more = (items.len() > PREVIEWED_ITEMS).then(|| "…".to_owned());
        items.iter().take(PREVIEWED_ITEMS).map(show).chain(more).collect::<Vec<_>>().join(", ")
    };
    match (value["type"].as_str()?, &value["value"]) {
        (kind @ ("null" | "undefined"), _) => Some(kind.into()),
        (_, Value::String(said)) => Some(said.clone()),
        (_, plain @ (Value::Number(_) | Value::Bool(_))) => Some(plain.to_string()),
        ("array", Value::Array(_)) if depth > 0 => Some(format!("[{}]", joined(&inner))),
        ("object", Value::Array(_)) if depth > 0 => {
            Some(format!("{{{}}}", joined(&|pair| format!("{}: {}", text(&pair[0]), inner(&pair[1])))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn data_is_spelled_out_and_an_error_keeps_the_browsers_text() {
        let items = json!({"type": "array", "value": [{"type": "number", "value": 1}, {"type": "null"}]});
        let args = json!([{"type": "string", "value": "got"}, {"type": "object", "value": [["a", items]]}]);
        assert_eq!(console_message(&json!({"args": args, "text": "x"})).text, "got {a: [1, null]}");
        assert_eq!(
            console_message(&json!({"args": [{"type": "error"}], "text": "Error: x"})).text,
            "Error: x"
        );
    }
}
