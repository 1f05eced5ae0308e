//! Cookies in BiDi's form.

use serde_json::{Value, json};

use super::OWN_PROFILE;
use super::network::BytesValue;
use crate::driver::fields::messages;
use crate::engine::{ContextId, Cookie, SameSite};

messages! {
    pub(super) struct BidiCookies {
        cookies: Vec<BidiCookie>,
    }

    pub(super) struct BidiCookie {
        name: String,
        value: BytesValue,
        domain: String,
        path: String,
        expiry: Option<f64>,
        http_only: bool,
        secure: bool,
        same_site: String,
    }
}

pub(super) fn partition(context: Option<&ContextId>) -> Value {
    json!({"type": "storageKey", "userContext": context.map_or(OWN_PROFILE, String::as_str)})
}

pub(super) fn read(cookie: BidiCookie) -> Cookie {
    let BidiCookie { name, domain, path, expiry: expires, http_only, secure, .. } = cookie;
    let (value, same_site) = (cookie.value.into_text(), SameSite::named(&cookie.same_site));
    Cookie { name, value, domain, path, expires, http_only, secure, same_site }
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
