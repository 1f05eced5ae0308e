//! Turns a page's CDP events into the seam's.

use std::time::Instant;

use serde_json::Value;

use super::page::CdpPage;
use super::{SessionId, list, script, text};
use crate::engine::{ConsoleMessage, Dialog, Event, FrameId, Headers, Level, NetworkEvent, NodeId, Request};
use crate::error::Error;

/// Whether an event is worth parsing.
pub(super) fn is_read(method: &str) -> bool {
    !method.starts_with("Accessibility.")
        && !method.starts_with("Runtime.executionContext")
        && method != "Target.targetInfoChanged"
}

pub(super) fn translate(page: &CdpPage, session: &SessionId, method: &str, params: &Value) {
    match method.split_once('.') {
        Some(("Page", name)) => page_event(page, name, params),
        Some(("Network", name)) => network_event(page, session, name, params),
        Some(("Runtime" | "Log", name)) => {
            if let Some(message) = console_message(name, params) {
                page.emit(Event::Console(message));
            }
        }
        Some(("Fetch", "requestPaused")) => page.request_paused(session, params),
        Some(("Fetch", "authRequired")) => page.password_asked(session, params),
        Some(("Input", "dragIntercepted")) => {
            let mut state = page.state.lock();
            state.drag_data = Some(params["data"].clone());
            state.drag_entered = false;
        }
        Some(("Inspector", "targetCrashed")) if *session == page.session => {
            page.state.lock().worlds.clear();
            page.emit(Event::Crashed);
            page.connection.fail_session(session, &Error::Crashed);
        }
        Some(("Inspector", "targetCrashed")) => page.connection.fail_session(session, &Error::Stale),
        _ => {}
    }
}

fn page_event(page: &CdpPage, name: &str, params: &Value) {
    let frame: FrameId = text(&params["frameId"]).into();
    match name {
        "frameRequestedNavigation" | "windowOpen" => {
            let new_tab =
                name == "windowOpen" || params["disposition"].as_str().is_some_and(|d| d.starts_with("new"));
            if new_tab {
                page.state.lock().new_tab_intent = Some(Instant::now());
            }
            page.emit(Event::Intent { new_tab });
        }
        "frameStartedNavigating"
            if !text(&params["navigationType"]).to_lowercase().contains("samedocument") =>
        {
            started(page, frame, text(&params["loaderId"]), text(&params["url"]));
        }
        "frameNavigated" => committed(page, &params["frame"]),
        "navigatedWithinDocument" if frame == page.target => {
            page.emit(Event::UrlChanged { url: text(&params["url"]) });
        }
        "frameStoppedLoading" => dropped(page, frame),
        "frameAttached" => {
            page.state.lock().parents.insert(frame, text(&params["parentFrameId"]).into());
        }
        "frameDetached" => {
            let mut state = page.state.lock();
            state.worlds.remove(&frame);
            // A swapped frame lives on in another process.
            if params["reason"] != "swap" {
                state.parents.remove(&frame);
                state.loading.remove(&frame);
                drop(state);
                page.emit(Event::FrameDetached { frame });
            }
        }
        "javascriptDialogOpening" => page.emit(Event::DialogOpened(Dialog {
            kind: text(&params["type"]),
            message: text(&params["message"]),
            default_text: text(&params["defaultPrompt"]),
        })),
        "javascriptDialogClosed" => page.emit(Event::DialogClosed),
        "fileChooserOpened" => {
            if let Some(input) = params["backendNodeId"].as_i64().map(NodeId) {
                page.emit(Event::FileChooser { frame, input, multiple: params["mode"] == "selectMultiple" });
            }
        }
        _ => {}
    }
}

fn started(page: &CdpPage, frame: FrameId, loader: String, url: String) {
    page.state.lock().loading.insert(frame.clone(), loader);
    page.emit(Event::NavigationStarted { top: frame == page.target, frame, url });
}

fn dropped(page: &CdpPage, frame: FrameId) {
    if page.state.lock().loading.remove(&frame).is_some() {
        page.emit(Event::NavigationDropped { top: frame == page.target, frame });
    }
}

fn committed(page: &CdpPage, info: &Value) {
    let frame: FrameId = text(&info["id"]).into();
    let top = frame == page.target;
    let mut state = page.state.lock();
    state.loading.remove(&frame);
    state.worlds.remove(&frame);
    if top {
        state.worlds.clear();
        state.parents.clear();
        state.loading.clear();
    }
    drop(state);
    if top {
        page.drop_tree();
    }
    let unreachable = info["unreachableUrl"].as_str();
    let url = unreachable.map_or_else(|| text(&info["url"]) + &text(&info["urlFragment"]), Into::into);
    let request = info["loaderId"].as_str().map(Into::into);
    page.emit(Event::Committed { frame, top, url, request, error_page: unreachable.is_some() });
}

fn network_event(page: &CdpPage, session: &SessionId, name: &str, params: &Value) {
    let id = text(&params["requestId"]);
    let emit = |event| page.emit(Event::Network(event));
    match name {
        "requestWillBeSent" => {
            if let Some(response) = params.get("redirectResponse") {
                emit(responded(id.clone(), response));
                emit(NetworkEvent::Finished { id: id.clone() });
            }
            let request = &params["request"];
            let frame = params["frameId"].as_str().map(FrameId::from);
            if let Some(frame) = frame.filter(|_| params["type"] == "Document") {
                started(page, frame, id.clone(), text(&request["url"]));
            }
            emit(NetworkEvent::Request(Request {
                id,
                method: text(&request["method"]),
                url: text(&request["url"]),
                kind: params["type"].as_str().unwrap_or("other").to_lowercase(),
                headers: headers(&request["headers"]),
                has_body: request["hasPostData"] == true,
                body: request["postData"].as_str().map(Into::into),
            }));
        }
        "responseReceived" => emit(responded(id, &params["response"])),
        "requestWillBeSentExtraInfo" | "responseReceivedExtraInfo" => {
            let response = name.starts_with("response");
            emit(NetworkEvent::RawHeaders { id, response, headers: headers(&params["headers"]) });
        }
        "dataReceived" => {
            emit(NetworkEvent::Data { id, bytes: params["dataLength"].as_u64().unwrap_or_default() })
        }
        "loadingFinished" => {
            page.note_request(&id, session);
            if page.state.lock().counts_bytes_at_end {
                emit(NetworkEvent::Data {
                    id: id.clone(),
                    bytes: params["encodedDataLength"].as_u64().unwrap_or_default(),
                });
            }
            emit(NetworkEvent::Finished { id });
        }
        "loadingFailed" => {
            let cancelled = params["canceled"] == true;
            let reason = text(&params["errorText"]);
            let navigating =
                page.state.lock().loading.iter().find(|(_, loader)| **loader == id).map(|(f, _)| f.clone());
            emit(NetworkEvent::Failed { id, reason, cancelled });
            // Any other failure commits an error page.
            if let Some(frame) = navigating.filter(|_| cancelled) {
                dropped(page, frame);
            }
        }
        _ => {}
    }
}

fn responded(id: String, response: &Value) -> NetworkEvent {
    NetworkEvent::Response {
        id,
        status: response["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default(),
        headers: headers(&response["headers"]),
        mime: text(&response["mimeType"]),
    }
}

fn headers(map: &Value) -> Headers {
    map.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value))).collect()
}

fn console_message(name: &str, params: &Value) -> Option<ConsoleMessage> {
    let (level, text, place) = match name {
        "consoleAPICalled" => {
            let said: Vec<_> = list(&params["args"]).iter().map(preview).collect();
            (&params["type"], said.join(" "), &params["stackTrace"]["callFrames"][0])
        }
        "exceptionThrown" => {
            (&Value::Null, script::thrown(&params["exceptionDetails"]), &params["exceptionDetails"])
        }
        "entryAdded" => (&params["entry"]["level"], text(&params["entry"]["text"]), &params["entry"]),
        _ => return None,
    };
    let level = match level.as_str() {
        None | Some("error" | "assert") => Level::Error,
        Some("warning") => Level::Warning,
        Some("debug" | "verbose" | "trace") => Level::Debug,
        Some(_) => Level::Info,
    };
    let source = match (place["url"].as_str().unwrap_or_default(), place["lineNumber"].as_u64()) {
        (url, Some(line)) if !url.is_empty() => format!("{url}:{}", line.saturating_add(1)),
        (url, _) => url.into(),
    };
    Some(ConsoleMessage { level, uncaught: name == "exceptionThrown", text, source })
}

/// A logged value as a console would show it, without asking the page for more.
fn preview(value: &Value) -> String {
    let properties = list(&value["preview"]["properties"]);
    if value["type"] == "object"
        && !properties.is_empty()
        && (value["subtype"].is_null() || value["subtype"] == "array")
    {
        let array = value["subtype"] == "array";
        let show = |p: &Value| {
            if array { text(&p["value"]) } else { format!("{}: {}", text(&p["name"]), text(&p["value"])) }
        };
        let mut parts: Vec<_> = properties.iter().map(show).collect();
        parts.extend((value["preview"]["overflow"] == true).then(|| "…".into()));
        return if array { format!("[{}]", parts.join(", ")) } else { format!("{{{}}}", parts.join(", ")) };
    }
    match (value.get("value"), value["description"].as_str()) {
        (Some(Value::String(said)), _) => said.clone(),
        (_, Some(description)) => description.into(),
        (Some(other), None) => other.to_string(),
        (None, None) => text(&value["type"]),
    }
}
