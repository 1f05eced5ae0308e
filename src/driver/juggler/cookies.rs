//! Cookies in Juggler's form.

use serde_json::{Value, json};

use crate::driver::fields::messages;
use crate::engine::{Cookie, SameSite};

messages! {
    pub(super) struct JugglerCookies {
        cookies: Vec<JugglerCookie>,
    }

    pub(super) struct JugglerCookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        expires: Option<f64>,
        http_only: bool,
        secure: bool,
        same_site: String,
    }
}

pub(super) fn read(cookie: JugglerCookie) -> Cookie {
    let JugglerCookie { name, value, domain, path, http_only, secure, .. } = cookie;
    let expires = cookie.expires.filter(|seconds| *seconds >= 0.0);
    // A cookie that names no policy is told as `None` too, which other browsers refuse unless it is secure.
    let same_site = SameSite::named(&cookie.same_site).filter(|policy| secure || *policy != SameSite::None);
    Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition: None }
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
