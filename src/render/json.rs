//! The answers that are JSON, cut to fit.

use serde_json::{Map, Value, json};

use super::reading::{excerpt, fitting};
use crate::browser::page::replies::Link;
use crate::browser::read::{Body, RequestDetail, RequestList, RequestSummary};
use crate::content::state::Stored;
use crate::content::text::{self, ANSWER_CHARS, clip};
use crate::engine::{Cookie, Emulation, Headers};
use crate::error::{Error, Result};
use crate::policy::mask::MASK;

/// Kept free for the fields around a list or a text.
const FRAME_CHARS: usize = 200;
const REQUEST_BODY_CHARS: usize = 4000;
const COOKIES_LISTED: usize = 100;

/// `{name: [...], "pagination": {...}}`, with fewer than `limit` items if no more fit into an answer.
fn paginate(name: &str, items: impl ExactSizeIterator<Item = Value>, offset: usize, limit: usize) -> Value {
    let (total, mut fits) = (items.len(), fitting(ANSWER_CHARS - FRAME_CHARS));
    let shown: Vec<_> = items.skip(offset).take(limit).take_while(|item| fits(&item.to_string())).collect();
    let next = offset.saturating_add(shown.len());
    let mut pagination = json!({"total": total, "offset": offset, "limit": limit, "has_more": next < total});
    if next < total {
        pagination["next_offset"] = next.into();
    }
    json!({name: shown, "pagination": pagination})
}

pub fn links(links: &[Link], offset: usize, limit: usize) -> Value {
    paginate(
        "links",
        links.iter().map(|link| json!({"url": clip(&link.url, 4000), "text": link.text})),
        offset,
        limit,
    )
}

/// Without their values.
pub fn cookies(mut cookies: Vec<Cookie>, offset: usize) -> Value {
    cookies.sort_by(|a, b| (&a.domain, &a.name).cmp(&(&b.domain, &b.name)));
    cookies.iter_mut().for_each(|cookie| cookie.value = MASK.into());
    let stored = Stored { cookies, ..Stored::default() }.to_json();
    paginate(
        "cookies",
        stored["cookies"].as_array().map_or(&[][..], Vec::as_slice).iter().cloned(),
        offset,
        COOKIES_LISTED,
    )
}

pub fn emulation(set: &Emulation) -> Value {
    let mut said = json!({
        "width": set.viewport.map(|size| size.0), "height": set.viewport.map(|size| size.1),
        "color_scheme": set.dark.map(|dark| if dark { "dark" } else { "light" }),
        "locale": set.locale, "timezone": set.timezone, "user_agent": set.user_agent, "offline": set.offline,
        "device": set.device.map(|device| device.name), "throttle": set.throttle.map(|throttle| throttle.name),
        "location": set.location.map(|(north, east)| format!("{north},{east}")), "permissions": set.permissions,
        // Their values may be credentials.
        "headers": set.headers.as_ref().map(|headers| headers.iter().map(|(name, _)| name).collect::<Vec<_>>()),
    });
    said.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    said
}

/// `json` is the value of a script. One that is too long is given as the start of its text.
pub fn script_result(json: String) -> Value {
    if json.chars().count() <= ANSWER_CHARS - 20
        && let Ok(result) = serde_json::from_str::<Value>(&json)
    {
        return json!({"result": result});
    }
    let text =
        json.starts_with('"').then(|| serde_json::from_str::<String>(&json).ok()).flatten().unwrap_or(json);
    // Escapes make the answer longer than the text in it.
    let mut room = ANSWER_CHARS - 300;
    let width = |c: char| if c.is_control() { 6 } else { 1 + usize::from(matches!(c, '"' | '\\')) };
    let start: String =
        text.chars().take_while(|&c| room.checked_sub(width(c)).map(|left| room = left).is_some()).collect();
    let note = "This is the start of the result as text. Return less, or a slice of it.";
    json!({"result": start, "truncated": true, "total_chars": text.chars().count(), "note": note})
}

fn summary(request: &RequestSummary, url_chars: usize) -> Value {
    let mut row = json!({
        "id": request.id, "method": request.method, "url": clip(&request.url, url_chars), "status": request.status,
        "type": request.kind, "size": request.size, "ms": request.milliseconds,
    });
    if request.opens_page {
        row["new_page"] = true.into();
    }
    if let Some(error) = &request.error {
        row["error"] = error.as_str().into();
    }
    row
}

pub fn requests(list: &RequestList, offset: usize, limit: usize) -> Value {
    let mut said =
        paginate("requests", list.requests.iter().map(|request| summary(request, 300)), offset, limit);
    if list.dropped > 0 {
        said["dropped"] = list.dropped.into();
    }
    said
}

fn body(body: Body) -> String {
    match body {
        Body::Text(text) => text,
        Body::Binary { bytes } => format!("({bytes} bytes that are not text)"),
        Body::Unavailable => {
            "(not available: the browser keeps a body only once the page has read it, and while that page is open)".into()
        }
    }
}

/// `offset` counts characters of the response's body.
pub fn request(detail: RequestDetail, offset: usize) -> Result<Value> {
    let headers = |headers: Headers| {
        headers.into_iter().map(|(name, value)| (name, clip(&value, 500).into())).collect::<Map<_, _>>()
    };
    let mut said = summary(&detail.summary, 2000);
    said["request_headers"] = headers(detail.request_headers).into();
    said["response_headers"] = headers(detail.response_headers).into();
    if let Some(sent) = detail.request_body {
        said["request_body"] = clip(&body(sent), REQUEST_BODY_CHARS).into();
    }
    let Some(got) = detail.response_body.map(body) else { return Ok(said) };
    let past_end = || Error::Input(format!("offset {offset} is past the end of the response's body."));
    // Escapes and headers take an unknown share of the answer.
    let mut room = ANSWER_CHARS;
    loop {
        said["response_body"] = excerpt(&text::excerpt(&got, offset, room).ok_or_else(past_end)?).into();
        if said.to_string().chars().count() <= ANSWER_CHARS || room < 1000 {
            return Ok(said);
        }
        room = room * 3 / 4;
    }
}
