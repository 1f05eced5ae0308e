//! Cookies in Juggler's form.

use serde_json::{Value, json};

use super::text;
use crate::engine::{Cookie, SameSite};

pub(super) fn read(cookie: &Value) -> Cookie {
    let secure = cookie["secure"] == true;
    let same_site = cookie["sameSite"].as_str().and_then(SameSite::named);
    Cookie {
        name: text(&cookie["name"]),
        value: text(&cookie["value"]),
        domain: text(&cookie["domain"]),
        path: text(&cookie["path"]),
        expires: cookie["expires"].as_f64().filter(|seconds| *seconds >= 0.0),
        http_only: cookie["httpOnly"] == true,
        secure,
        // One that names no policy is told as `None` too, which other browsers refuse unless it is secure.
        same_site: same_site.filter(|policy| secure || *policy != SameSite::None),
    }
}

pub(super) fn write(cookie: &Cookie) -> Value {
    let mut fields = json!({
        "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "path": cookie.path,
        "httpOnly": cookie.http_only, "secure": cookie.secure,
    });
    if let Some(expires) = cookie.expires {
        fields["expires"] = (expires as u64).into();
    }
    if let Some(same_site) = cookie.same_site {
        fields["sameSite"] = same_site.name().into();
    }
    fields
}
