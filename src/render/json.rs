//! The answers that are JSON, cut to fit.

use serde_json::{Map, Value, json};

use super::reading::{excerpt, fitting};
use super::{Cookie, Data, Format, Reply, RequestDetail, SavedFile, joined};
use crate::browser::answer::{Canned, Capabilities, Health, Paging, RouteRule, Saved, Structured};
use crate::browser::read::{Exchange, Payload, Request};
use crate::content::state::cookie_json;
use crate::content::text::{self, ANSWER_CHARS, clip};
use crate::engine::{self, Emulation, Headers, SameSite};
use crate::policy::headers::ExtraHeaders;
use crate::policy::mask::MASK;

/// Kept free for the fields around a list or a text.
const FRAME_CHARS: usize = 200;
const REQUEST_BODY_CHARS: usize = 4000;
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MISSES_WORKERS: &str = "On this engine that does not hold for the requests of a service worker.";
const LACKS_TOUCH: &str = "This engine has no touch, so clicks stay those of a mouse.";

pub(super) fn reply(answer: Structured) -> Reply {
    let is_own = matches!(answer, Structured::Capabilities(_) | Structured::Verified(_));
    let (said, data) = match answer {
        Structured::Links(links, paging) => {
            let items = links.iter().map(|link| json!({"url": clip(&link.url, 4000), "text": link.text}));
            (paginate("links", items, paging), Data::Links(links))
        }
        Structured::Requests(list, paging) => {
            let said = paginate("requests", list.requests.iter().map(|one| summary(one, 300)), paging);
            let dropped = json!({"dropped": (list.dropped > 0).then_some(list.dropped)});
            (extended(said, dropped), Data::Requests(list.requests))
        }
        Structured::Cookies(all, paging) => cookies(all, paging),
        Structured::Request(exchange) => request(*exchange),
        Structured::Script(json) => script_result(json),
        Structured::Saved(path, contents) => {
            let left_out = match &contents {
                Saved::State { left_out, .. } => super::state::omissions("not saved", left_out),
                _ => Vec::new(),
            };
            let said = extended(json!({"saved_to": path.to_string_lossy()}), json!(contents));
            let said = extended(said, json!({"left_out": Some(&left_out).filter(|lines| !lines.is_empty())}));
            (said, Data::Saved(SavedFile { path, left_out }))
        }
        Structured::Routes { rules, misses_workers } => {
            (extended(routes(&rules), note(&[(misses_workers, MISSES_WORKERS)])), Data::None)
        }
        Structured::Emulated { set, headers, misses_workers, lacks_touch } => {
            let note = note(&[(misses_workers, MISSES_WORKERS), (lacks_touch, LACKS_TOUCH)]);
            (extended(emulation(&set, &headers), note), Data::None)
        }
        Structured::Tabs(tabs) => (json!({"tabs": tabs}), Data::Tabs(tabs)),
        Structured::Stats(stats) => (json!(stats), Data::Stats(stats)),
        Structured::Health(server) => (health(&server), Data::None),
        Structured::Capabilities(server) => (capabilities(&server), Data::None),
        Structured::Verified(evidence) => {
            let mut said = merged([json!({"status": "passed", "network": "disabled"}), json!(evidence)]);
            said.insert("jmcpVersion".into(), VERSION.into());
            (said.into(), Data::None)
        }
    };
    Reply { data, format: if is_own { Format::OwnJson } else { Format::Json }, ..Reply::json(&said) }
}

/// The fields of all these objects. A later one's win.
pub fn merged(objects: impl IntoIterator<Item = Value>) -> Map<String, Value> {
    objects
        .into_iter()
        .filter_map(|object| if let Value::Object(fields) = object { Some(fields) } else { None })
        .flatten()
        .collect()
}

pub fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// `object`, and then those fields of `optional` that are not null.
fn extended(object: Value, optional: Value) -> Value {
    merged([object, without_nulls(optional)]).into()
}

/// The field `note`, with the sentences that apply.
fn note(sentences: &[(bool, &str)]) -> Value {
    let note = joined(sentences.iter().filter(|(applies, _)| *applies).map(|(_, text)| (*text).into()), " ");
    json!({"note": Some(note).filter(|note| !note.is_empty())})
}

/// `{name: [...], "pagination": {...}}`, with fewer than `limit` items if no more fit into an answer.
fn paginate(name: &str, items: impl ExactSizeIterator<Item = Value>, paging: Paging) -> Value {
    let Paging { offset, limit } = paging;
    let (total, mut fits) = (items.len(), fitting(ANSWER_CHARS - FRAME_CHARS));
    let shown: Vec<_> = items.skip(offset).take(limit).take_while(|item| fits(&item.to_string())).collect();
    let next = offset.saturating_add(shown.len());
    let pagination = without_nulls(json!({
        "total": total, "offset": offset, "limit": limit, "has_more": next < total,
        "next_offset": (next < total).then_some(next),
    }));
    json!({name: shown, "pagination": pagination})
}

/// Without their values.
fn cookies(mut cookies: Vec<engine::Cookie>, paging: Paging) -> (Value, Data) {
    cookies.sort_by(|a, b| (&a.domain, &a.name).cmp(&(&b.domain, &b.name)));
    cookies.iter_mut().for_each(|cookie| cookie.value = MASK.into());
    let items: Vec<_> = cookies.iter().map(cookie_json).collect();
    let public =
        |engine::Cookie { name, domain, path, expires, http_only, secure, same_site, partition, .. }| {
            let same_site = same_site.unwrap_or(SameSite::Lax).name().into();
            let partition_key = partition.and_then(|partition| partition.top_site);
            Cookie {
                name,
                domain,
                path,
                expires: expires.unwrap_or(-1.0),
                http_only,
                secure,
                same_site,
                partition_key,
            }
        };
    let data = Data::Cookies(cookies.into_iter().map(public).collect());
    (paginate("cookies", items.into_iter(), paging), data)
}

pub fn routes(rules: &[RouteRule]) -> Value {
    let rule = |RouteRule { pattern, answer }: &RouteRule| match answer {
        None => json!({"pattern": pattern, "action": "block"}),
        Some(Canned { status, content_type, body }) => json!({
            "pattern": pattern, "action": "fulfill", "status": status, "content_type": content_type,
            "size": body.len(),
        }),
    };
    json!({"rules": rules.iter().map(rule).collect::<Value>()})
}

fn emulation(set: &Emulation, extra: &ExtraHeaders) -> Value {
    let has_headers = !extra.headers.is_empty();
    let site =
        extra.site.as_ref().map_or("the site of the next page that is opened".into(), ToString::to_string);
    let places: Vec<_> =
        [site].into_iter().chain(extra.hosts.iter().map(|(given, _)| given.clone())).collect();
    without_nulls(json!({
        "width": set.viewport.map(|size| size.0), "height": set.viewport.map(|size| size.1),
        "color_scheme": set.dark.map(|dark| if dark { "dark" } else { "light" }),
        "locale": set.locale, "timezone": set.timezone, "user_agent": set.user_agent, "offline": set.offline,
        "device": set.device.map(|device| device.name), "throttle": set.throttle.map(|throttle| throttle.name),
        "location": set.location.map(|(north, east)| format!("{north},{east}")), "permissions": set.permissions,
        // Their values may be credentials.
        "headers": has_headers.then(|| extra.headers.iter().map(|(name, _)| name).collect::<Vec<_>>()),
        "headers_go_to": has_headers.then_some(places),
    }))
}

fn health(server: &Health) -> Value {
    let said = json!({
        "ok": true, "engine": server.engine, "version": server.version, "identity": server.identity,
        "connected": server.is_running && !server.is_silent, "tabs": server.tabs,
        "memory_mb": server.memory_mb, "tasks": server.tasks, "jmcp_version": VERSION,
    });
    extended(said, json!({"connection": server.is_silent.then_some("silent")}))
}

fn capabilities(server: &Capabilities) -> Value {
    without_nulls(json!({
        "engine": server.engine.unwrap_or("unknown until connected"),
        "platform": std::env::consts::OS,
        "supported": server.supported,
        "unsupported": server.unsupported,
        "verify": {
            "browser": "fresh and separate, never the user's own or an attached one",
            "network": "disabled, which a probe from the page proves",
            "input": server.verify_input,
            "checks": ["title", "DOM", "trusted input", "PNG screenshot", "clean-up"],
            "limits": server.verify_limits,
        },
        "depends_on_engine": Some(&server.depends_on_engine).filter(|names| !names.is_empty()),
    }))
}

/// `json` is the value of a script. One that is too long is given as the start of its text.
fn script_result(json: String) -> (Value, Data) {
    if json.chars().count() <= ANSWER_CHARS - 20
        && let Ok(result) = serde_json::from_str::<Value>(&json)
    {
        return (json!({"result": result}), Data::Script(Some(result)));
    }
    let text =
        json.starts_with('"').then(|| serde_json::from_str::<String>(&json).ok()).flatten().unwrap_or(json);
    // Escapes make the answer longer than the text in it.
    let mut room = ANSWER_CHARS - 300;
    let width = |c: char| if c.is_control() { 6 } else { 1 + usize::from(matches!(c, '"' | '\\')) };
    let start: String =
        text.chars().take_while(|&c| room.checked_sub(width(c)).map(|left| room = left).is_some()).collect();
    let note = "This is the start of the result as text. Return less, or a slice of it.";
    let said = json!({"result": start, "truncated": true, "total_chars": text.chars().count(), "note": note});
    (said, Data::Script(None))
}

fn summary(request: &Request, url_chars: usize) -> Value {
    json!(Request { url: clip(&request.url, url_chars).into(), ..request.clone() })
}

fn body(body: Payload) -> String {
    match body {
        Payload::Text(text) => text,
        Payload::Binary { bytes } => format!("({bytes} bytes that are not text)"),
        Payload::Unavailable => {
            "(not available: the browser keeps a body only once the page has read it, and while that page is open)".into()
        }
    }
}

fn request(exchange: Exchange) -> (Value, Data) {
    let clipped = |headers: Headers| -> Headers {
        headers.into_iter().map(|(name, value)| (name, clip(&value, 500).into())).collect()
    };
    let (sent, got) = (clipped(exchange.request_headers), clipped(exchange.response_headers));
    let request_body = exchange.request_body.map(|sent| clip(&body(sent), REQUEST_BODY_CHARS).into_owned());
    let fields = json!({
        "request_headers": Value::from_iter(sent.clone()), "response_headers": Value::from_iter(got.clone()),
        "request_body": request_body,
    });
    let mut said = extended(summary(&exchange.summary, 2000), fields);
    let response_body = exchange.response_body.map(body).map(|whole| {
        // Escapes and headers take an unknown share of the answer.
        let mut room = ANSWER_CHARS;
        loop {
            let part = text::excerpt(&whole, exchange.offset, room)
                .map_or_else(|| whole.clone(), |part| excerpt(&part));
            said["response_body"] = part.as_str().into();
            if said.to_string().chars().count() <= ANSWER_CHARS || room < 1000 {
                return part;
            }
            room = room * 3 / 4;
        }
    });
    let (request, request_headers, response_headers) =
        (exchange.summary, sent.into_iter().collect(), got.into_iter().collect());
    let detail = RequestDetail { request, request_headers, response_headers, request_body, response_body };
    (said, Data::Request(detail))
}
