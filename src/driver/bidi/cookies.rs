//! Cookies in BiDi's form.

use serde_json::{Value, json};

use super::{OWN_PROFILE, logs, text};
use crate::engine::{ContextId, Cookie, SameSite};

pub(super) fn partition(context: Option<&ContextId>) -> Value {
    json!({"type": "storageKey", "userContext": context.map_or(OWN_PROFILE, String::as_str)})
}

pub(super) fn read(cookie: &Value) -> Cookie {
    Cookie {
        name: text(&cookie["name"]),
        value: String::from_utf8_lossy(&logs::bytes(&cookie["value"])).into_owned(),
        domain: text(&cookie["domain"]),
        path: text(&cookie["path"]),
        expires: cookie["expiry"].as_f64(),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: cookie["sameSite"].as_str().and_then(SameSite::named),
    }
}

pub(super) fn write(cookie: &Cookie) -> Value {
    let mut fields = json!({
        "name": cookie.name, "value": {"type": "string", "value": cookie.value}, "domain": cookie.domain,
        "path": cookie.path, "httpOnly": cookie.http_only, "secure": cookie.secure,
    });
    if let Some(expires) = cookie.expires {
        fields["expiry"] = (expires as u64).into();
    }
    if let Some(same_site) = cookie.same_site {
        fields["sameSite"] = same_site.name().to_lowercase().into();
    }
    fields
}
