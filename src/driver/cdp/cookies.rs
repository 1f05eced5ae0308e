//! Cookies in CDP's form.

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    CookieParam, CookiePartitionKey, CookieSameSite, TimeSinceEpoch,
};
use serde_json::Value;

use crate::driver::fields::messages;
use crate::engine::{Cookie, CookiePartition, SameSite};

messages! {
    pub(super) struct CdpCookies {
        cookies: Vec<CdpCookie>,
    }

    pub(super) struct CdpCookie {
        name: String,
        value: String,
        domain: String,
        path: String,
        expires: Option<f64>,
        http_only: bool,
        secure: bool,
        same_site: String,
        /// A string or an object, by the browser's version.
        partition_key: Value,
        partition_key_opaque: bool,
    }
}

pub(super) fn read(cookie: CdpCookie) -> Cookie {
    let CdpCookie { name, value, domain, path, http_only, secure, .. } = cookie;
    let (expires, same_site) = (cookie.expires.filter(|at| *at > 0.0), SameSite::named(&cookie.same_site));
    let key = &cookie.partition_key;
    let partition = (!key.is_null() || cookie.partition_key_opaque).then(|| CookiePartition {
        top_site: key.as_str().or(key["topLevelSite"].as_str()).map(Into::into),
        is_cross_site: key["hasCrossSiteAncestor"].as_bool().unwrap_or(true),
    });
    Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition }
}

pub(super) fn write(cookie: &Cookie) -> CookieParam {
    CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        http_only: Some(cookie.http_only),
        secure: Some(cookie.secure),
        expires: cookie.expires.map(TimeSinceEpoch::new),
        same_site: cookie.same_site.map(|policy| match policy {
            SameSite::Strict => CookieSameSite::Strict,
            SameSite::Lax => CookieSameSite::Lax,
            SameSite::None => CookieSameSite::None,
        }),
        partition_key: cookie.partition.as_ref().map(|partition| {
            CookiePartitionKey::new(partition.top_site.clone().unwrap_or_default(), partition.is_cross_site)
        }),
        ..CookieParam::new(&cookie.name, &cookie.value)
    }
}
