//! Writes Playwright's `storageState`. What that has no field for goes into fields that Playwright skips.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::storage::Entries;
use super::{Contents, Place, Stored};
use crate::engine::{Cookie, SameSite};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    cookies: Vec<Value>,
    origins: Vec<Origin<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_partitions: Vec<Origin<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Origin<'a> {
    origin: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    embedded_in: &'a [String],
    local_storage: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    session_storage: Vec<Value>,
    #[serde(rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    databases: Vec<&'a RawValue>,
}

pub fn cookie_json(cookie: &Cookie) -> Value {
    let mut fields = json!({
        "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "path": cookie.path,
        "expires": cookie.expires.map_or(json!(-1), Value::from),
        "httpOnly": cookie.http_only, "secure": cookie.secure,
        "sameSite": cookie.same_site.unwrap_or(SameSite::Lax).name(),
    });
    if let Some(partition) = &cookie.partition {
        fields["partitionKey"] = json!(partition.top_site);
        fields["_crHasCrossSiteAncestor"] = partition.is_cross_site.into();
    }
    fields
}

/// Playwright demands a `sameSite`, but Firefox sends a frame's cookie that has none, and not one that is `Lax`.
fn saved_cookie(cookie: &Cookie) -> Value {
    let mut fields = cookie_json(cookie);
    if cookie.same_site.is_none() {
        fields["sameSiteUnset"] = true.into();
    }
    fields
}

fn origin<'a>(place: &'a Place, contents: &'a Contents) -> serde_json::Result<Origin<'a>> {
    let list = |entries: &Entries| {
        entries.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
    };
    let databases = contents.databases.iter().map(|database| serde_json::from_str(&database.json));
    Ok(Origin {
        origin: &place.origin,
        embedded_in: &place.ancestors,
        local_storage: list(&contents.local),
        session_storage: list(&contents.session),
        databases: databases.collect::<Result<_, _>>()?,
    })
}

impl Stored {
    /// Playwright has one storage for each origin, so `origins` gets only the first partition of each.
    pub fn to_json(&self) -> serde_json::Result<String> {
        let all: Vec<_> =
            self.storage.iter().map(|(place, held)| origin(place, held)).collect::<Result<_, _>>()?;
        let mut named = HashSet::new();
        let (origins, other_partitions) = all.into_iter().partition(|one| named.insert(one.origin));
        let file =
            File { cookies: self.cookies.iter().map(saved_cookie).collect(), origins, other_partitions };
        serde_json::to_string_pretty(&file).map(|text| text + "\n")
    }
}
