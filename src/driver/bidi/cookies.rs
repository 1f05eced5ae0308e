//! Cookies in BiDi's form, and their partitions.
//!
//! Firefox lists the cookies of all partitions together, and does not say which is in which. Asked for one origin, it
//! gives that site's partition and its cookies that are in none. So the partitions are found by subtraction.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use serde_json::{Value, json};

use super::network::BytesValue;
use super::{Bidi, OWN_PROFILE};
use crate::content::hosts::Site;
use crate::driver::fields::{ReadFields, messages};
use crate::engine::{ContextId, Cookie, CookiePartition, SameSite};
use crate::error::Result;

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

pub(super) fn partition(context: Option<&ContextId>, top_site: Option<&str>) -> Value {
    let mut key = json!({"type": "storageKey", "userContext": context.map_or(OWN_PROFILE, String::as_str)});
    if let Some(site) = top_site {
        key["sourceOrigin"] = site.into();
    }
    key
}

fn read(cookie: BidiCookie) -> Cookie {
    let BidiCookie { name, domain, path, expiry: expires, http_only, secure, .. } = cookie;
    let (text, same_site) = (cookie.value.into_text(), SameSite::named(&cookie.same_site));
    // Firefox gives a character for each byte.
    let bytes: Option<Vec<u8>> = text.chars().map(|c| u8::try_from(c).ok()).collect();
    let value = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(text);
    Cookie { name, value, domain, path, expires, http_only, secure, same_site, partition: None }
}

/// Takes out one of them, if there is one.
fn take(cookies: &mut Vec<Cookie>, is_it: impl Fn(&Cookie) -> bool) -> Option<Cookie> {
    Some(cookies.remove(cookies.iter().position(is_it)?))
}

fn host_of(cookie: &Cookie) -> &str {
    cookie.domain.trim_start_matches('.')
}

impl Bidi {
    async fn cookies_under(
        &self,
        context: Option<&ContextId>,
        origin: Option<String>,
    ) -> Result<Vec<Cookie>> {
        let params = json!({"partition": partition(context, origin.as_deref())});
        let reply: BidiCookies = self.send("storage.getCookies", params).fields().await?;
        Ok(reply.cookies.into_iter().map(read).collect())
    }

    /// No page is ever at a `wss:` origin, so its partition is empty. It counts as secure, so none is held back.
    async fn plain_cookies(&self, context: Option<&ContextId>, domain: &str) -> Result<Vec<Cookie>> {
        let origin = format!("wss://{}", domain.trim_start_matches('.'));
        let mut cookies = self.cookies_under(context, Some(origin)).await?;
        cookies.retain(|cookie| cookie.domain == domain);
        Ok(cookies)
    }

    pub(super) async fn cookies_with_partitions(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>> {
        // Firefox cannot be asked for an IPv6 address, or for the cookies of files.
        let can_be_asked =
            |cookie: &Cookie| !cookie.domain.contains(':') && url::Host::parse(host_of(cookie)).is_ok();
        let (mut rest, mut found): (Vec<_>, Vec<_>) =
            self.cookies_under(context, None).await?.into_iter().partition(can_be_asked);
        let domains: BTreeSet<_> = rest.iter().map(|cookie| cookie.domain.clone()).collect();
        let plain =
            try_join_all(domains.iter().map(|domain| self.plain_cookies(context, domain))).await?.concat();
        for cookie in &plain {
            // Its value may have changed since the first list.
            let is_namesake = |other: &Cookie| {
                (&other.name, &other.domain, &other.path) == (&cookie.name, &cookie.domain, &cookie.path)
            };
            take(&mut rest, |other| other == cookie).or_else(|| take(&mut rest, is_namesake));
        }
        found.extend(plain);
        if rest.is_empty() {
            return Ok(found);
        }
        let mut sites = self.registry.lock().top_sites.clone();
        let of_cookies = domains.iter().map(|domain| Site::of_host(domain.trim_start_matches('.')));
        sites
            .extend(of_cookies.flat_map(|site| ["https", "http"].map(|scheme| format!("{scheme}://{site}"))));
        let lists =
            try_join_all(sites.iter().map(|site| self.cookies_under(context, Some(site.clone())))).await?;
        let mut partitioned = Vec::new();
        for (site, mut list) in sites.into_iter().zip(lists) {
            let is_own = |cookie: &Cookie| Site::of(&site) == Some(Site::of_host(host_of(cookie)));
            for cookie in found.iter().filter(|cookie| is_own(cookie)) {
                take(&mut list, |other| other == cookie);
            }
            for cookie in list.iter().filter_map(|cookie| take(&mut rest, |other| other == cookie)) {
                let partition =
                    CookiePartition { top_site: Some(site.clone()), is_cross_site: !is_own(&cookie) };
                partitioned.push(Cookie { partition: Some(partition), ..cookie });
            }
        }
        let unknown = Some(CookiePartition { top_site: None, is_cross_site: true });
        found.extend(partitioned);
        found.extend(rest.into_iter().map(|cookie| Cookie { partition: unknown.clone(), ..cookie }));
        Ok(found)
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
